"""Speed, size and memory beside the peers: `make bench`, or `python benchmarks/speed.py [--rounds 3] [FLOW ...]`.

In each round every contestant takes a turn in one browser, and ratios are taken within the round. The first round only
warms up. The peers are bare Playwright, Playwright's HAR replay, and a recorder that only hashes screenshots.
"""

import argparse
import hashlib
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from timeit import timeit
from typing import Any

import msgpack
from measuring import VOLO, command_seconds, seconds_and_megabytes, spread, timed
from playwright.sync_api import Browser, Locator, sync_playwright
from recorded_flows import FLOWS, ROOT, Flow, copy_of_task

from volo_computeruse import ComputerUseReplayServer, PlaywrightDriver, Recording
from volo_computeruse.config.task import Task
from volo_computeruse.core.tree import Tree
from volo_computeruse.live.launch import launch_options
from volo_computeruse.runner.plan import CLEAN_RUN
from volo_computeruse.runner.settings import Settings
from volo_computeruse.runner.user_code import load_callable
from volo_computeruse.store.limits import MAX_UNPACKED_BYTES
from volo_computeruse.store.schema import Document
from volo_computeruse.store.unpack import decompress, uncollected
from volo_computeruse.workers.job import Job
from volo_computeruse.workers.supervisor import Worker

EMPTY_TYPER_APP = "import typer; app = typer.Typer(); app.command()(lambda: None); app()"
ROWS = (
    ("Recording, against bare Playwright", "recorded", "bare", "s"),
    ("The same, with the file saved", "recorded and saved", "bare", "s"),
    ("Hash-only recording, against bare Playwright", "hash-only", "bare", "s"),
    ("Recording, against hash-only recording", "recorded", "hash-only", "s"),
    ("HAR replay, against the script offline", "HAR replay", "offline", "s"),
    ("HAR replay, against a first offline run with its loading", "HAR replay", "offline afresh", "s"),
    ("The same, if only unpacking, its schema, the trees and a warm run took time", "HAR replay", "offline floor", "s"),
    ("`server.step`, against a dictionary", "step", "lookup", "µs"),
    ("`volo gate --jobs 2`, against one live run of its agent", "gate", "live run", "s"),
    ("`replay: browser`, against a live run of volo's", "in browser", "on the site", "s"),
    ("`volo --help`, against an empty typer app", "help", "empty app", "s"),
    ("The recording, against the HAR", "file", "HAR", "KB"),
)


class HashOnly:
    """A page or locator that hashes a screenshot before and after each action."""

    def __init__(self, inner: Any, page: Any, seen: dict[object, str]) -> None:
        self._inner, self._page, self._seen = inner, page, seen

    def __getattr__(self, name: str) -> Callable[..., Any]:
        def call(*arguments: Any, **options: Any) -> Any:
            before = self._hash() if name in ("goto", "click", "fill", "check", "press") else None
            result = getattr(self._inner, name)(*arguments, **options)
            if before:
                self._page.wait_for_load_state()  # a screenshot during a navigation raises
                self._seen[name, arguments, before] = self._hash()
            return HashOnly(result, self._page, self._seen) if isinstance(result, Locator) else result

        return call

    def _hash(self) -> str:
        return hashlib.sha256(self._page.screenshot()).hexdigest()


class Contest:
    def __init__(self, name: str, browser: Browser, base_url: str, folder: Path) -> None:
        self.flow: Flow = FLOWS[name]
        self.task = Task.load(ROOT / "scenarios" / f"{name}.yaml")
        self.browser, self.base_url = browser, base_url
        self.gate = (*VOLO, "gate", self.task.path, "--jobs", "2")
        self.har, self.file, self.journal = (folder / f"{name}.{suffix}" for suffix in ("har", "volo", "journal"))
        self.in_browser(lambda tab: tab, record_har_path=self.har)

    def round(self) -> dict[str, float]:
        careful = load_callable(str(self.task.agent), self.task.folder, "agent")
        return {
            "bare": self.in_browser(lambda tab: tab),
            "hash-only": self.in_browser(lambda tab: HashOnly(tab, tab, {})),
            **self.recorded(),
            "HAR replay": self.in_browser(self.on_har),
            **self.offline(),
            "live run": self.in_browser(lambda tab: tab, agent=careful),
            "gate": command_seconds(*self.gate),
            "help": command_seconds(*VOLO, "--help"),
            "empty app": command_seconds(sys.executable, "-c", EMPTY_TYPER_APP, "--help"),
            "file": self.file.stat().st_size / 1000,
            "HAR": self.har.stat().st_size / 1000,
        }

    def in_browser(self, wrap: Callable[[Any], Any], agent: Any = None, **context_options: Any) -> float:
        """The time of the steps alone: the browser and its tab are open already."""
        self.flow.reset(self.base_url)
        with self.browser.new_context(**context_options) as context:
            page = wrap(context.new_page())
            return timed(lambda: self.play(page, agent))

    def play(self, page: Any, agent: Any = None) -> None:
        page.goto(self.base_url + self.flow.start)
        (agent or self.flow.agent)(page, "")
        page.wait_for_load_state()

    def on_har(self, tab: Any) -> Any:
        tab.route_from_har(self.har)
        return tab

    def recorded(self) -> dict[str, float]:
        drivers: list[PlaywrightDriver] = []

        def wrap(tab: Any) -> Any:
            drivers.append(
                PlaywrightDriver(tab, secrets=self.flow.secrets(), mask=self.flow.mask, journal=self.journal)
            )
            return drivers[0].page

        seconds = self.in_browser(wrap)
        return {"recorded": seconds, "recorded and saved": seconds + timed(lambda: drivers[0].save(self.file))}

    def offline(self) -> dict[str, float]:
        def load() -> ComputerUseReplayServer:
            return ComputerUseReplayServer(Recording.load(self.file), secrets=self.flow.secrets())

        server, events = load(), Recording.load(self.file).events
        self.play(server.page())
        table = {(each.kind, each.target, each.value, each.screen): each.screen_after for each in events}

        def steps() -> None:
            server.reset()
            for each in events:
                server.step(each)

        def lookups() -> None:
            for each in events:
                table[each.kind, each.target, each.value, each.screen]

        searched = {screen.identity.detail: screen for screen in Recording.load(self.file).reference.screens()}

        def unavoidable() -> None:
            """The file unpacked and held to its schema, and the tree of each screen that a step searches."""
            with uncollected():
                Document.model_validate(msgpack.unpackb(decompress(self.file.read_bytes(), MAX_UNPACKED_BYTES)))
                [Tree(screen.nodes) for screen in list(searched.values())[:-1]]

        figures = {
            "offline afresh": timed(lambda: self.play(load().page())),
            "offline": timeit(lambda: self.play(server.page()), number=20) / 20,
            "step": timeit(steps, number=1000) * 1000 / len(events),
            "lookup": timeit(lookups, number=1000) * 1000 / len(events),
        }
        assert not server.gaps, server.gaps[0]
        return figures | {"offline floor": timed(unavoidable) + figures["offline"]}


def browser_replay(name: str, base_url: str, folder: Path, rounds: int) -> dict[str, list[float]]:
    """The clean run of the task's own agent, in a browser that is open already."""
    path = copy_of_task(name, folder, replay="browser", scenarios=["clean"])
    command_seconds(*VOLO, "record", path, "--base-url", base_url)
    task, figures = Task.load(path, base_url=base_url), defaultdict(list)
    with Worker(quiet=True) as one, Worker(quiet=True) as other:
        sides = {"in browser": (Job(task, Settings()), one), "on the site": (Job(task, Settings(), live=True), other)}
        for _ in range(rounds + 1):
            for side, (job, worker) in sides.items():
                began, run = time.perf_counter(), job.run_once(worker, CLEAN_RUN, ())
                figures[side].append(time.perf_counter() - began)
                assert run.outcome == "pass", run.reason
    return {side: seconds[1:] for side, seconds in figures.items()}


def print_table(name: str, figures: dict[str, list[float]]) -> None:
    print(f"\n| {name} | Ratio | First | Second |\n|---|---|---|---|")
    for title, first, second, unit in ROWS:
        ratios = [one / other for one, other in zip(figures[first], figures[second], strict=True)]
        cells = (spread(ratios, "x"), *(spread(figures[each], f" {unit}") for each in (first, second)))
        print(f"| {title} | {' | '.join(cells)} |")
    print(f"| Peak memory of that gate | | {spread(figures['gate memory'], ' MB')} | |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("flows", nargs="*", metavar="FLOW", default=["django-admin", "todo"])
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()
    with sync_playwright() as playwright, tempfile.TemporaryDirectory() as folder:
        browser = playwright.chromium.launch(**launch_options())
        for name in arguments.flows:
            figures = defaultdict(list)
            with FLOWS[name].site() as base_url:
                contest = Contest(name, browser, base_url, Path(folder))
                for measured in [contest.round() for _ in range(arguments.rounds + 1)][1:]:
                    for measure, value in measured.items():
                        figures[measure].append(value)
                figures |= browser_replay(name, base_url, Path(folder, "browser"), arguments.rounds)
            figures["gate memory"] = [seconds_and_megabytes(*contest.gate)[1]]
            print_table(name, figures)


if __name__ == "__main__":
    main()
