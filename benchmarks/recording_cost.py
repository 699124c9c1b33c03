"""How much slower is a recorded run than a bare one? `python benchmarks/recording_cost.py [--pairs 5] [FLOW]`

Bare and recorded runs take turns in one browser. The time is that of the agent's steps, with the journal on.
"""

import argparse
import tempfile
import time
from pathlib import Path
from statistics import median

from playwright.sync_api import Browser, sync_playwright
from recorded_flows import FLOWS, Flow

from volo_computeruse import PlaywrightDriver
from volo_computeruse.live.launch import launch_options


def seconds(flow: Flow, base_url: str, browser: Browser, *, recorded: bool) -> float:
    flow.reset(base_url)
    with browser.new_context() as context, tempfile.TemporaryDirectory() as folder:
        page = context.new_page()
        if recorded:
            page = PlaywrightDriver(page, secrets=flow.secrets(), mask=flow.mask, journal=Path(folder, "journal")).page
        began = time.perf_counter()
        page.goto(base_url + flow.start)
        flow.agent(page, "")
        page.wait_for_load_state()
        return time.perf_counter() - began


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("flow", nargs="?", choices=FLOWS, default="django-admin")
    parser.add_argument("--pairs", type=int, default=5)
    arguments = parser.parse_args()
    flow = FLOWS[arguments.flow]
    with sync_playwright() as playwright, flow.site() as base_url:
        browser = playwright.chromium.launch(**launch_options())
        pairs = [
            [seconds(flow, base_url, browser, recorded=recorded) for recorded in (False, True)]
            for _ in range(arguments.pairs + 1)
        ][1:]  # the first warms up
    ratios = sorted(recorded / bare for bare, recorded in pairs)
    bare, recorded = map(median, zip(*pairs, strict=True))
    print(f"bare {bare:.2f} s, recorded {recorded:.2f} s: {median(ratios):.2f}x ({ratios[0]:.2f} to {ratios[-1]:.2f})")


if __name__ == "__main__":
    main()
