"""How far offline runs agree with the same runs in a real browser: `python benchmarks/parity.py [TASK:AGENT ...]`.

Each scenario of each pairing gets a site of its own and a copy of the shipped recording. The agent's gaps are recorded
as a user would record them, and then `volo gate --parity` makes every run both ways.
"""

import argparse
import json
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from itertools import product
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
sys.path.insert(0, str(ROOT))

from examples.sites import running_site  # noqa: E402
from volo_computeruse.faults import BUILT_IN  # noqa: E402

SITES = {"checkout": "shop", "django-admin": "django_admin", "todo": "todo"}
PAIRINGS = (
    "todo:careful",
    "checkout:careful",
    "todo:blind",
    "checkout:blind",
    "checkout:pixel_agent",
    "todo:gullible",
    "todo:liar",
    "checkout:liar",
    "django-admin:careful",
)
COUNTS = ("pairs", "agreed", "false_passes")


def measure(pairing: str, scenario: str) -> dict[str, Any]:
    task, agent = pairing.split(":")
    site = SITES[task]
    with tempfile.TemporaryDirectory() as scratch:
        for folder in ("examples", "scenarios", "recordings"):
            shutil.copytree(ROOT / folder, Path(scratch, folder))
        path, report = Path(scratch, f"scenarios/{task}.yaml"), Path(scratch, "report.json")
        path.write_text(f"{path.read_text()}scenarios: [{scenario}]\n")

        def volo(command: str, *options: object) -> None:
            words = [sys.executable, "-m", "volo_computeruse", command, path, *options]
            words += ["--agent", f"examples/{site}/agents.py:{agent}"]
            done = subprocess.run(list(map(str, words)), cwd=scratch, capture_output=True, text=True)
            if done.returncode not in (0, 1, 3) or "Traceback" in done.stderr:
                raise SystemExit(f"{pairing}, {scenario}: {done.stderr}")

        def gate(*options: object) -> dict[str, Any]:
            volo("gate", "--json", report, *options)
            return json.loads(report.read_text())["tasks"][0]

        clean, faulted = gate()["scenarios"]
        if clean["score"] == 1 and not faulted["runs"]:
            return dict.fromkeys(COUNTS, 0)
        with running_site(site) as base_url:
            there = ("--base-url", base_url, "--reset", f"../examples/{site}/app.py:reset")
            if any(run["outcome"] == "gap" for run in clean["runs"] + faulted["runs"]):
                volo("record", *there)
            parity: dict[str, Any] = gate("--parity", *there)["parity"]
    print("|", " | ".join(map(str, (task, agent, scenario, *map(parity.get, COUNTS)))), "|", flush=True)
    for each in parity["disagreements"]:
        print(pairing, json.dumps(each, indent=1), file=sys.stderr, flush=True)
    return parity


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pairings", nargs="*", default=PAIRINGS)
    parser.add_argument("--scenario", action="append", help="only this one; may be repeated")
    parser.add_argument("--jobs", type=int, default=4, help="gates at once; live runs spend much of their time waiting")
    options = parser.parse_args()
    print("| Task | Agent | Scenario | Paired runs | Agree | Pass offline only |\n|---|---|---|---|---|---|")
    parts = list(product(options.pairings, options.scenario or [*BUILT_IN, "long_haul"]))
    with ThreadPoolExecutor(options.jobs) as threads:
        results = list(threads.map(measure, *zip(*parts, strict=True)))
    pairs, agreed, false_passes = (sum(each[key] for each in results) for key in COUNTS)
    print(f"| all | | | {pairs} | {agreed} ({agreed / pairs:.1%}) | {false_passes} |")
    return 0 if agreed >= 0.99 * pairs and not false_passes else 1


if __name__ == "__main__":
    sys.exit(main())
