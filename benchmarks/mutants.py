"""Does each scenario catch the flaw that it is for? `python benchmarks/mutants.py`

The careful agent loses one defence at a time. Each mutant must get NO-SHIP, and from the scenario meant to catch it.
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
SITES = {"checkout": "shop", "django-admin": "django_admin"}
CAUGHT_BY = {
    "wait": "slow_load",
    "find_way_out": "popup",
    "start_again": "server_error",
    "check_effect": "dropped_action",
    "read_back": "garbled_input",
    "look_before_resend": "failed_write",
    "give_up_honestly": "outage",
}
MUTANT = """
import runpy
site = runpy.run_path({agents!r})
def agent(page, goal):
    return site["careful"](page, goal, defences=site["Defences"]({defence}=False))
"""


def gate_mutant(task: str, defence: str, folder: Path, base_url: str) -> tuple[str, list[str]]:
    """The verdict, and the scenarios that stand in the way of SHIP. The mutant's own gaps are recorded first."""
    agents = ROOT / "examples" / SITES[task] / "agents.py"
    (folder / "mutant.py").write_text(MUTANT.format(agents=str(agents), defence=defence))
    (folder / "copy.volo").write_bytes((ROOT / "recordings" / f"{task}.volo").read_bytes())
    text = (ROOT / "scenarios" / f"{task}.yaml").read_text().replace(f"../recordings/{task}.volo", "copy.volo")
    scenarios = f"scenarios: [{CAUGHT_BY[defence]}]\n"
    (folder / "task.yaml").write_text(text.replace("../examples", str(ROOT / "examples")) + scenarios)
    volo = [sys.executable, "-m", "volo_computeruse"]
    chosen = ["task.yaml", "--agent", "mutant.py:agent"]
    for attempt in ("offline", "after recording"):
        subprocess.run([*volo, "gate", *chosen, "--json", "report.json"], cwd=folder, capture_output=True)
        result = json.loads((folder / "report.json").read_text())["tasks"][0]
        if result["verdict"] != "inconclusive" or attempt != "offline":
            break
        subprocess.run([*volo, "record", *chosen, "--base-url", base_url], cwd=folder, capture_output=True, check=True)
    return result["verdict"], result["reasons"]


def main() -> int:
    sys.path.insert(0, str(ROOT))
    from examples.sites import running_site

    print("| Task | Defence removed | Verdict | Why |\n|---|---|---|---|")
    survivors = 0
    for task in sys.argv[1:] or SITES:
        with running_site(SITES[task]) as base_url:
            for defence, scenario in CAUGHT_BY.items():
                with tempfile.TemporaryDirectory() as scratch:
                    verdict, reasons = gate_mutant(task, defence, Path(scratch), base_url)
                survivors += verdict != "no-ship" or not reasons[0].startswith(scenario)
                print(f"| {task} | `{defence}` | {verdict} | {'; '.join(reasons)} |", flush=True)
    return 1 if survivors else 0


if __name__ == "__main__":
    sys.exit(main())
