"""The second pytest run of a tryout. It reports to no other plugin, and reaches no server that it did not start."""

import json
import os
import sys
import threading
from collections.abc import Generator
from contextlib import suppress
from pathlib import Path
from time import time
from typing import Any

import pytest

from ..store.recording import Recording
from . import obstacles
from .attempt import ATTEMPT, DRAFT, Attempt
from .reruns import Attempts, Made
from .tryout import ORDERS_VARIABLE, Result, is_local

_NOT_DATA = (".pyc", ".py", ".volo")
_REFUSAL = "an offline test cannot reach"


class TryoutRun:
    def __init__(self, config: pytest.Config) -> None:
        self._orders = json.loads(Path(os.environ.pop(ORDERS_VARIABLE)).read_text())
        config.option.usepdb = config.option.trace = False
        self._began, self._refused, self._is_in_a_test = time(), "", False
        self._opened: set[str] = set()
        self._left_over: list[str] = []
        sys.addaudithook(self._audit)

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtestloop(self, session: pytest.Session) -> bool:
        spares = self._orders["spares"]
        items = [item for item in session.items if item.nodeid in spares]
        for item, following in zip(items, [*items[1:], None], strict=False):
            attempts = Attempts(item)
            result, needs_the_spare = self._result(made := self._try(attempts)), False
            if result.obstacle and spares[item.nodeid]:
                item.stash[DRAFT] = Recording.load(spares[item.nodeid])
                if needs_the_spare := not self._result(self._try(attempts)).obstacle:
                    result = Result()
                del item.stash[DRAFT]
            attempts.finish(made, following)
            line = {"test": item.nodeid, "needs_the_spare": needs_the_spare, **result._asdict()}
            with open(self._orders["results"], "a") as results:
                print(json.dumps(line), file=results)
        return True

    @pytest.hookimpl(wrapper=True, trylast=True)
    def pytest_runtest_call(self, item: pytest.Item) -> Generator[None, None, None]:
        self._is_in_a_test = True
        try:
            return (yield)
        finally:
            self._is_in_a_test, witness = False, item.stash[ATTEMPT].witness
            self._left_over = (
                sorted(filter(self._is_left_over, self._opened)) if witness and witness.site.landed else []
            )

    def _try(self, attempts: Attempts) -> Made:
        self._refused, self._opened, self._left_over = "", set(), []
        return attempts.make(Attempt(live=False))

    def _result(self, made: Made) -> Result:
        report, gap = made.deciding, next(iter(made.attempt.gaps), None)
        if not (report.failed or made.attempt.failure):
            read = (f"it reads {os.path.relpath(each)} as the live run left it" for each in self._left_over)
            return next((Result(obstacles.OUTSIDE, each) for each in read), Result())
        crash = getattr(report.longrepr, "reprcrash", None)
        said = (crash.message if crash else report.longreprtext).partition("\n")[0]
        if made.attempt.obstacle:
            return Result(made.attempt.obstacle, said)
        if self._refused or _REFUSAL in report.longreprtext:  # a wider fixture fails once, for all of its tests
            return Result(obstacles.OUTSIDE, self._refused or said)
        if gap and not gap.action.startswith("wait"):
            return Result(obstacles.VARIES, f"{gap.action}: {gap.detail}")
        return Result(obstacles.NEEDS_THE_APP, "it waits for something that does not come" if gap else said)

    def _is_left_over(self, path: str) -> bool:
        """Written while the tests ran live, and not since."""
        times = []
        for name in (path, f"{path}-wal"):
            with suppress(OSError, ValueError):
                times += [os.stat(name).st_mtime] * (os.path.getsize(name) > 0)
        return bool(times) and self._orders["live_since"] <= max(times) < self._began

    def _audit(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event == "socket.connect" and isinstance(address := arguments[1], tuple):
            if not is_local(address) or address[1] in self._orders["outside_ports"]:
                self._refused = f"it connects to {address[0]}:{address[1]}"
                raise ConnectionRefusedError(f"{_REFUSAL} {address[0]}:{address[1]}")
        elif event == "sqlite3.connect" or (event == "open" and self._is_in_a_test and "r" in (arguments[1] or "")):
            name = str(arguments[0]).removeprefix("file:").partition("?")[0]
            if threading.current_thread() is threading.main_thread() and not name.endswith(_NOT_DATA):
                self._opened.add(name)
