"""How time and memory grow with steps, elements and tasks: `python benchmarks/growth.py [--tasks 1000]`.

Steps and elements are varied on a generated single-page app, recorded in Chromium. Tasks are copies of the shop's,
and are gated only with --tasks.
"""

import argparse
import json
import shutil
import tempfile
from pathlib import Path

from measuring import VOLO, seconds_and_megabytes, timed
from playwright.sync_api import Browser, sync_playwright
from recorded_flows import ROOT

from tests.support.site import Site
from volo_computeruse import PlaywrightDriver
from volo_computeruse.live.launch import launch_options
from volo_computeruse.runner.user_code import load_callable

SIZES = ((20, 300), (200, 300), (20, 3000))
FULL_BUDGET = {"budget": 80, "scenarios": ["dropped_action", "slow_load", "prompt_injection", "long_haul"]}
"""Twenty steps fill it, and the agent gets through these with no more recorded than its clean run."""
AGENT = """
import sys
sys.path.insert(0, {examples!r})
from caution import Careful

def count(page, goal):
    agent = Careful(page)
    for number in range(1, {steps} + 1):
        agent.click(page.get_by_role("button", name="Next"), until=page.get_by_text(f"Page {{number}}.", exact=True))
"""


def page_with(elements: int) -> str:
    rows = "".join(f"<li><a href=#{number}>Item {number}</a> <b>in stock</b></li>" for number in range(elements // 3))
    script = "document.querySelector('h1').textContent = `Page ${++window.n}.`"
    return f'<script>n = 0</script><h1>Page 0.</h1><button onclick="{script}">Next</button><ul>{rows}</ul>'


def measure(browser: Browser, steps: int, elements: int) -> list[float]:
    site = Site({"/": page_with(elements)})
    with tempfile.TemporaryDirectory() as scratch, browser.new_context() as context:
        folder = Path(scratch)
        (folder / "agent.py").write_text(AGENT.format(examples=str(ROOT / "examples"), steps=steps))
        task = {"goal": "Turn the pages", "agent": "agent.py:count", "recording": "task.volo"} | FULL_BUDGET
        (folder / "task.yaml").write_text(json.dumps(task | {"expect": {"text": f"Page {steps}."}}))
        agent, driver = load_callable("agent.py:count", folder, "agent"), PlaywrightDriver(context.new_page())
        driver.navigate(site.url)
        recording = timed(lambda: (agent(driver.page, ""), driver.save(folder / "task.volo")))
        site.stop()
        size = (folder / "task.volo").stat().st_size / 1000
        return [recording, size, *gate(folder, "task.yaml")]


def gate(folder: Path, *arguments: str) -> tuple[float, float, float]:
    """Its runs, seconds and megabytes."""
    measured = seconds_and_megabytes(*VOLO, "gate", *arguments, "--json", "report.json", cwd=folder)
    tasks = json.loads((folder / "report.json").read_text())["tasks"]
    return sum(len(scenario["runs"]) for task in tasks for scenario in task["scenarios"]), *measured


def gate_copies(count: int, jobs: int) -> tuple[float, float, float]:
    text = (ROOT / "scenarios/checkout.yaml").read_text().replace("../examples", str(ROOT / "examples"))
    with tempfile.TemporaryDirectory() as scratch:
        for number in range(count):
            shutil.copy(ROOT / "recordings/checkout.volo", Path(scratch, f"{number}.volo"))
            Path(scratch, f"{number}.yaml").write_text(text.replace("../recordings/checkout", str(number)))
        return gate(Path(scratch), ".", "--jobs", str(jobs))


def print_row(*cells: float) -> None:
    print("|", " | ".join(f"{cell:,.0f}" if cell >= 100 else f"{cell:.3g}" for cell in cells), "|", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tasks", type=int, default=0)
    tasks = parser.parse_args().tasks
    print("| Steps | Elements | Recording, s | KB | Gate's runs | Gate, s | MB | Against the first |")
    print("|---" * 8 + "|")
    with sync_playwright() as playwright, playwright.chromium.launch(**launch_options()) as browser:
        first = 0.0
        for size in SIZES:
            *others, seconds, megabytes = measure(browser, *size)
            print_row(*size, *others, seconds, megabytes, seconds / (first := first or seconds))
    if tasks:
        print("\n| Tasks | Processes | Runs | Seconds | MB |\n|---|---|---|---|---|")
    for count, jobs in ((tasks // 100, 1), (tasks // 10, 1), (tasks, 1), (tasks, 2)):
        if count:
            print_row(count, jobs, *gate_copies(count, jobs))


if __name__ == "__main__":
    main()
