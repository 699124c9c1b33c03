"""What recording costs on other people's apps: `python benchmarks/recording_apps.py [--rounds 3] [APP ...]`.

Each app's good agent runs in plain Playwright and through the recorder, in one browser, after a run that warms the app.
The apps are those of real_apps.py, and are installed on first use. The floor is the ratio with screenshots and
volo's Python free: the actions, and the waits for the page to settle and be read.
"""

import argparse
import importlib
import os
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from statistics import median
from types import ModuleType
from typing import Any

from measuring import spread, timed
from playwright.sync_api import Browser, sync_playwright
from recording_profile import PARTS, REST, clock, parts_of, spent

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

from benchmarks.apps import NAMES
from benchmarks.apps.app import running
from benchmarks.apps.stages import LOOPBACK_ONLY
from volo_computeruse import PlaywrightDriver
from volo_computeruse.live.launch import launch_options


def seconds(browser: Browser, module: ModuleType, base_url: str, wrap: Callable[[Any], Any] = lambda tab: tab) -> float:
    module.reset(base_url)
    with browser.new_context() as context:
        page = wrap(context.new_page())
        return timed(lambda: (page.goto(base_url), module.good(page, module.APP.goal)))


def measure(browser: Browser, name: str, rounds: int) -> float:
    module = importlib.import_module(f"benchmarks.apps.{name}")

    def recorded(tab: Any) -> Any:
        secrets = {name: os.environ[name] for name in module.APP.secrets}
        return PlaywrightDriver(tab, secrets=secrets, journal=Path(tempfile.mkdtemp(dir=folder), "journal")).page

    pairs, floors = [], []
    with running(module.APP) as url, tempfile.TemporaryDirectory() as folder:
        seconds(browser, module, url)
        for _ in range(rounds):
            spent.clear()
            pairs.append((seconds(browser, module, url, recorded), seconds(browser, module, url)))
            parts = parts_of(*pairs[-1])
            floors.append(parts["All"] - parts["Screenshots"] - parts[REST])
    ratios, times = [ours / bare for ours, bare in pairs], (spread(each, " s") for each in zip(*pairs, strict=True))
    print(f"| {module.APP.package} | {spread(ratios, 'x')} | {spread(floors, 'x')} | {' | '.join(times)} |", flush=True)
    return median(ratios)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("apps", nargs="*", metavar="APP", default=NAMES, help=", ".join(NAMES))
    parser.add_argument("--rounds", type=int, default=3)
    arguments, options = parser.parse_args(), launch_options()
    options["args"].append(LOOPBACK_ONLY)
    for part, place in PARTS.items():
        clock(part, *place)
    print("\n| App | Recording, against bare Playwright | Its floor | Recorded | Bare |\n|---|---|---|---|---|")
    with sync_playwright() as playwright, playwright.chromium.launch(**options) as browser:
        ratios = [measure(browser, name, arguments.rounds) for name in arguments.apps]
    print(f"| The median app | {spread(ratios, 'x')} | | | |")


if __name__ == "__main__":
    main()
