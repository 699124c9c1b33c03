"""Trying each test offline as soon as it has been recorded, so that one which cannot move is told so then.

That is a second pytest run, since session fixtures must be set up as they would be offline. This is the first's side.
"""

import json
import os
import shutil
import signal
import socket
import subprocess
import sys
from collections.abc import Generator, Mapping
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from time import time
from typing import Any, NamedTuple
from urllib.parse import urlsplit

import pytest

from ..core.errors import VoloError
from ..core.urls import is_loopback
from ..store.recording import Recording
from .attempt import ATTEMPT
from .recordings import note

ORDERS_VARIABLE = "VOLO_TRYOUT"
_PROGRAM = (
    "import json, os, sys; "
    f"orders = json.load(open(os.environ[{ORDERS_VARIABLE!r}])); sys.path[:] = orders['path']; "
    "import pytest; sys.exit(pytest.main(orders['arguments']))"
)
_OUTPUTS = {
    "xmlpath": "--junitxml",
    "log_file": "--log-file",
    "output": "--output",
    "htmlpath": "--html",
    "report_log": "--report-log",
    "allure_report_dir": "--alluredir",
}
"""Options that name files of the first run, which the second must leave alone."""


class Result(NamedTuple):
    obstacle: str = ""
    detail: str = ""


class Ports:
    """Notes the ports on this machine that live tests use."""

    def __init__(self) -> None:
        self._used: set[int] = set()
        sys.addaudithook(self._audit)

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_makereport(self, item: pytest.Item) -> Generator[None, pytest.TestReport, pytest.TestReport]:
        report, witness = (yield), item.stash[ATTEMPT].witness
        if report.when == "teardown":
            origins = {screen.origin for screen in witness.site.screens} if witness else ()
            self._used.update(urlsplit(each).port or 80 for each in origins if is_loopback(each))
            note(report, ports=list(self._used))
            self._used.clear()
        return report

    def _audit(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event == "socket.connect" and is_local(address := arguments[1]):
            self._used.add(address[1])


def is_local(address: object) -> bool:
    if not isinstance(address, tuple):
        return False
    host = str(address[0])
    return host in ("", "0.0.0.0", "::", "::1") or is_loopback(f"http://{host}")


class Tryout:
    def __init__(self, config: pytest.Config) -> None:
        self._config, self._began = config, time()
        self._variables, self._path = dict(os.environ), list(sys.path)
        self.trouble = ""
        """Why some tests were not tried."""

    def run(self, tests: Mapping[str, dict[str, Any]], ports: set[int]) -> dict[str, Result]:
        """`tests` has the facts of each, by its id. Gives those that fail, and notes that in their files."""
        with TemporaryDirectory(prefix="volo-") as scratch:
            orders, results = Path(scratch, "orders.json"), Path(scratch, "results.jsonl")
            results.touch()
            asked = {
                "path": self._path,
                "arguments": self._arguments(Path(scratch)),
                "spares": {test: facts.get("spare") for test, facts in tests.items()},
                "outside_ports": list(filter(_is_listening, ports)),
                "live_since": self._began,
                "results": str(results),
            }
            orders.write_text(json.dumps(asked))
            output = self._wait_for(orders)
            lines = [json.loads(line) for line in results.read_text().splitlines()]
        if untried := len(tests) - len(lines):
            self.trouble = f"{untried} could not be tried offline; that run ended with:\n{output[-1000:].strip()}"
        for line in lines:
            with suppress(VoloError, OSError):  # replaying it will say what is wrong with the file
                _update(tests[line["test"]], line)
        return {line["test"]: Result(line["obstacle"], line["detail"]) for line in lines if line["obstacle"]}

    def _arguments(self, scratch: Path) -> list[str]:
        option, given = self._config.option, list(self._config.invocation_params.args)
        ours = ["--volo", "--volo-record=none", "--volo-faults=", f"--basetemp={scratch / 'tests'}"]
        ours += [f"{flag}={scratch / name}" for name, flag in _OUTPUTS.items() if hasattr(option, name)]
        ours += ["-o", f"cache_dir={scratch / 'cache'}"] * hasattr(option, "cacheclear")
        ours += ["-n0"] * hasattr(option, "numprocesses") + ["--no-cov"] * hasattr(option, "no_cov")
        end = given.index("--") if "--" in given else len(given)
        return [*given[:end], *ours, *given[end:]]

    def _wait_for(self, orders: Path) -> str:
        """A test that polls the database may never end offline."""
        log = orders.with_name("output.txt")
        with (
            log.open("w") as output,
            subprocess.Popen(
                [sys.executable, "-c", _PROGRAM],
                cwd=self._config.invocation_params.dir,
                env=self._variables | {ORDERS_VARIABLE: str(orders)},
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
            ) as process,
        ):
            try:
                process.wait(120 + 10 * (time() - self._began))
            except subprocess.TimeoutExpired:
                process.send_signal(signal.SIGTERM if os.name == "nt" else signal.SIGINT)  # so that fixtures tidy up
                with suppress(subprocess.TimeoutExpired):
                    process.wait(30)
                process.kill()
        return log.read_text(errors="replace")


def _update(facts: dict[str, Any], line: Mapping[str, Any]) -> None:
    if line["needs_the_spare"]:
        shutil.copyfile(facts["spare"], facts["path"])
        facts["use"] = "recorded"
    recording = Recording.load(facts["path"])
    if recording.pytest and recording.pytest.obstacle != line["obstacle"]:
        recording.pytest.obstacle = line["obstacle"]
        recording.save(facts["path"])


def _is_listening(port: int) -> bool:
    """With every fixture torn down, such a server is not one that the suite starts."""
    try:
        socket.create_connection(("localhost", port), timeout=1).close()
    except OSError:
        return False
    return True
