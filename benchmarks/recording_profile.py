"""Where a recording's time goes: `python benchmarks/recording_profile.py [--rounds 5] [--replay] [FLOW]`.

Each part's wall time is taken without that of the parts inside it, and is shown as a share of the bare run.
"""

import argparse
import inspect
import os
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from measuring import VOLO, command_seconds, spread
from playwright.sync_api import sync_playwright
from recorded_flows import FLOWS, copy_of_task
from speed import Contest

from volo_computeruse.config.task import Task
from volo_computeruse.live import capture, environment, settle, tabs
from volo_computeruse.live.launch import launch_options
from volo_computeruse.runner.plan import CLEAN_RUN
from volo_computeruse.runner.runner import Runner
from volo_computeruse.runner.settings import Settings
from volo_computeruse.runner.site import GIVEN_VARIABLES

PARTS = {
    "The actions themselves": (environment, "perform"),
    "Waiting for requests to end": (settle.Settler, "pause"),
    "Waiting for two still frames, and reading the elements and their styles": (capture, "_look"),
    "Screenshots": (tabs.Tabs, "screenshot"),
}
REST = "Locators, hashing, redaction and the journal"
spent: Counter[str] = Counter()


@contextmanager
def clocked(part: str) -> Iterator[None]:
    began = time.perf_counter() - spent.total()
    yield
    spent[part] += time.perf_counter() - spent.total() - began


def clock(part: str, owner: Any, name: str) -> None:
    original = getattr(owner, name)
    assert inspect.iscoroutinefunction(original)

    async def with_clock(*arguments: Any, **options: Any) -> Any:
        with clocked(part):
            return await original(*arguments, **options)

    setattr(owner, name, with_clock)


def parts_of(seconds: float, whole: float) -> dict[str, float]:
    parts = dict(spent) | {REST: seconds - spent.total(), "All": seconds}
    spent.clear()
    return {part: each / whole for part, each in parts.items()}


def recording(flow: str, url: str, folder: Path, rounds: int) -> dict[str, list[dict[str, float]]]:
    with sync_playwright() as playwright:
        contest, found = Contest(flow, playwright.chromium.launch(**launch_options()), url, folder), []
        for _ in range(rounds):
            bare = contest.in_browser(lambda tab: tab)
            found.append(parts_of(contest.recorded()["recorded"], bare))
    return {"Against the bare run": found}


def browser_replay(flow: str, url: str, folder: Path, rounds: int) -> dict[str, list[dict[str, float]]]:
    path = copy_of_task(flow, folder, replay="browser", scenarios=["clean"])
    command_seconds(*VOLO, "record", path, "--base-url", url)
    GIVEN_VARIABLES.update(os.environ)  # the site has made up its passwords since volo was imported
    (runner := Runner(Task.load(path, base_url=url), Settings())).prepare(live=True)

    def seconds(*, live: bool) -> float:
        began, run = time.perf_counter(), runner.run(CLEAN_RUN, live=live)
        assert run.outcome == "pass", run.reason
        return time.perf_counter() - began

    live, replayed = [], []
    for _ in range(rounds + 1):
        whole = seconds(live=True)
        live.append(parts_of(whole, whole))
        replayed.append(parts_of(seconds(live=False), whole))
    return {"The live run": live[1:], "`replay: browser`, against it": replayed[1:]}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("flow", nargs="?", default="django-admin")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--replay", action="store_true", help="split a run with `replay: browser`, and a live one")
    arguments = parser.parse_args()
    for part, place in PARTS.items():
        clock(part, *place)
    with FLOWS[arguments.flow].site() as url, tempfile.TemporaryDirectory() as folder:
        measure = browser_replay if arguments.replay else recording
        columns = measure(arguments.flow, url, Path(folder), arguments.rounds)
    print(f"| Part | {' | '.join(columns)} |\n|---{'|---' * len(columns)}|")
    for part in (*PARTS, REST, "All"):
        cells = (spread([each.get(part, 0) for each in rounds], "x") for rounds in columns.values())
        print(f"| {part} | {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
