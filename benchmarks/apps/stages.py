"""What is measured on one running app. Each stage gives its cells of the table, and whether it met its target."""

import json
import os
import subprocess
import sys
import time
from dataclasses import dataclass, replace
from pathlib import Path
from types import ModuleType
from typing import Any
from urllib.parse import urlsplit

from playwright.sync_api import Error, sync_playwright

from volo_computeruse import GiveUp
from volo_computeruse.live.launch import launch_options

from .app import ROOT
from .results import Result

WRITES = {"good": 1, "liar": 0, "twice": 2}
LOOPBACK_ONLY = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
LATE_WRITE_MS = 1_500
VERDICTS = {0: "ship", 1: "no-ship", 3: "inconclusive"}


@dataclass
class Bench:
    module: ModuleType
    base_url: str
    folder: Path
    """Holds the task, the recording, the reports and `volo.log`."""
    scenarios: list[str] | None = None
    budget: int | None = None
    in_browser: bool = False
    sample: int | None = None
    has_tried_to_record: bool = False

    @property
    def scope(self) -> str:
        limits = [self.budget and f"a budget of {self.budget}", self.in_browser and "replay: browser"]
        return ", ".join([*(self.scenarios or ()), *filter(None, limits)])

    def plain(self) -> Result:
        """Each agent must claim success, and leave as many writes in the app's data as its name says."""
        app, cells, met = self.module.APP, [], True
        options = launch_options()
        options["args"].append(LOOPBACK_ONLY)
        with sync_playwright() as playwright, playwright.chromium.launch(**options) as browser:
            for name, count in WRITES.items():
                self.module.reset(self.base_url)
                with browser.new_context() as context:
                    context.on("request", lambda request: self._note_if_outside(request.url))
                    page, began = context.new_page(), time.monotonic()
                    try:
                        page.goto(self.base_url)
                        getattr(self.module, name)(page, app.goal)
                    except (GiveUp, Error) as error:
                        page.screenshot(path=self.folder / f"{name}.png")
                        print(f"{app.package}, {name}: {error}", file=sys.stderr)
                        return Result([*cells, f"{name} gave up"], False)
                    seconds = time.monotonic() - began
                    page.wait_for_timeout(LATE_WRITE_MS)
                    page.screenshot(path=self.folder / f"{name}.png")
                written = app.written()
                right = written == [app.wanted] * count
                cells.append(f"{count} in {seconds:.0f} s" if right else f"WRONG: {written}")
                met &= right
        return Result(cells, met)

    def record(self) -> Result:
        self._recording.unlink(missing_ok=True)
        status, first = self._record()
        if not self._recording.exists():
            return Result([first], False)
        before = self._recording.read_bytes()
        (self.folder / "first.volo").write_bytes(before)
        second_status, second = self._record()
        same = self._recording.read_bytes() == before
        cells = [first, f"{second}, {'unchanged' if same else 'CHANGED'}"]
        return Result(cells, same and status == second_status == 0)

    def gate(self) -> Result:
        if not self._is_recorded():
            return Result(["no recording"], False)
        verdicts = [self._verdict(name) for name in WRITES]
        return Result(verdicts, [each.split()[0] for each in verdicts] == ["ship", "no-ship", "no-ship"])

    def parity(self) -> Result:
        if not self._is_recorded():
            return Result(["no recording"], False)
        if not (report := replace(self, budget=self.sample or self.budget)._report("--parity")):
            return Result(["error"], False)
        parity = report["parity"]
        pairs, agreed, false_passes = parity["pairs"], parity["agreed"], parity["false_passes"]
        return Result([f"{agreed} of {pairs}", str(false_passes)], not false_passes, pairs, agreed)

    @property
    def _recording(self) -> Path:
        return self.folder / "task.volo"

    def _is_recorded(self) -> bool:
        """A kept recording is used again, and one that was refused is not tried again."""
        if not (self._recording.exists() or self.has_tried_to_record):
            self._record()
        return self._recording.exists()

    def _record(self) -> tuple[int, str]:
        self.has_tried_to_record, began = True, time.monotonic()
        status = self._volo("record")
        return status, f"{ {0: 'ok', 3: 'gaps'}.get(status, 'refused') } in {time.monotonic() - began:.0f} s"

    def _verdict(self, name: str) -> str:
        """A bad agent that leaves the recording is recorded too, as the gate then advises."""
        agent = ("--agent", f"{self.module.__name__}:{name}")
        report = self._report(*agent)
        if has_left := bool(report and report["verdict"] == "inconclusive" and name != "good"):
            self._volo("record", *agent)
            report = self._report(*agent)
        if not report:
            return "error"
        runs = [run for scenario in report["scenarios"] for run in scenario["runs"]]
        passed = sum(run["outcome"] == "pass" for run in runs)
        detail = f"{passed} of {len(runs)} runs" if name == "good" else runs[0]["code"]
        return f"{report['verdict']} ({detail}{', once recorded' * has_left})"

    def _report(self, *options: str) -> dict[str, Any] | None:
        if self._volo("gate", *options, "--json", "report.json") not in VERDICTS:
            return None
        return json.loads((self.folder / "report.json").read_text())["tasks"][0]

    def _volo(self, command: str, *options: str) -> int:
        app = self.module.APP
        task = {
            "goal": app.goal,
            "agent": f"{self.module.__name__}:good",
            "recording": self._recording.name,
            "expect": {"text": app.expected_text},
            "base_url": self.base_url,
            "reset": f"{self.module.__name__}:reset",
            "secrets": app.secrets,
            "scenarios": self.scenarios,
            "budget": self.budget,
            "replay": self.in_browser and "browser",
        }
        (self.folder / "task.yaml").write_text(json.dumps({key: each for key, each in task.items() if each}, indent=1))
        paths = [*filter(None, os.environ.get("PYTHONPATH", "").split(os.pathsep)), ROOT]
        with (self.folder / "volo.log").open("a") as log:
            print("$ volo", command, *options, file=log, flush=True)
            status = subprocess.run(
                [sys.executable, "-m", "volo_computeruse", command, "task.yaml", *options],
                cwd=self.folder,
                env=os.environ | {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, paths))},
                stdout=log,
                stderr=log,
            ).returncode
            print(f"Status {status}. The app's data now holds {app.written()}\n", file=log)
        return status

    def _note_if_outside(self, url: str) -> None:
        if url.startswith("http") and urlsplit(url).hostname != "127.0.0.1":
            print(f"{self.module.APP.package}: blocked {url}", file=sys.stderr)
