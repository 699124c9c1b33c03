"""A pytest plugin that keeps a suite on loopback, runs the chosen tests, and writes down how each went.

In plain Playwright it also notes the first sign that a test, having opened a page, reaches the app some other way.
"""

import json
import os
import socket
import sys
import threading
from collections.abc import Iterator
from pathlib import Path
from types import FrameType
from typing import Any

import pytest
from playwright.sync_api import BrowserType, Page

from volo_computeruse.live.launch import launch_options

ORDERS = json.loads(os.environ["REAL_SUITE"])
_ONLY_LOOPBACK = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.0.0.1"
_LOOPBACK = {"": "127.0.0.1", "0.0.0.0": "127.0.0.1", "::": "::1"}
_launch, _goto, _bind = BrowserType.launch, Page.goto, socket.socket.bind
_result: dict[str, Any] = {}
_browsers: list[Any] = []


class _Evidence:
    """Of one test, from its first `goto` to its return."""

    def __init__(self, item: pytest.Function) -> None:
        self._item, self.is_watching = item, False
        self._shared: dict[str, tuple[Any, str]] = {}

    def begin(self) -> None:
        if self.is_watching:
            return
        frame: FrameType | None = sys._getframe()
        while frame and frame.f_code is not self._item.function.__code__:
            frame = frame.f_back
        values = {name: frame.f_locals.get(name) for name in frame.f_code.co_cellvars} if frame else {}
        self._shared = {
            name: (each, repr(each)) for name, each in values.items() if isinstance(each, list | dict | set)
        }
        self.is_watching = True
        sys.settrace(self._called)

    def end(self) -> None:
        sys.settrace(None)
        self.is_watching = False
        if any(repr(value) != before for value, before in self._shared.values()):
            self.note("shares a variable with the app's callbacks")

    def note(self, sign: str) -> None:
        _result.setdefault("beyond_the_browser", sign)

    def _called(self, frame: FrameType, *_: object) -> None:
        if frame.f_back and frame.f_back.f_code.co_filename == str(self._item.path):
            package, *inner = frame.f_globals.get("__name__", "").split(".")
            if package in ORDERS["own_code"] and "tests" not in inner:
                self.note("uses the app's Python objects")


_evidence: list[_Evidence] = []


def _launch_on_loopback(browser_type: BrowserType, **options: Any) -> Any:
    ours = launch_options()
    _browsers.append(browser_type)
    return _launch(browser_type, **options | ours | {"args": [*ours["args"], _ONLY_LOOPBACK, "--no-proxy-server"]})


def _watched_goto(page: Page, *arguments: Any, **options: Any) -> Any:
    response = _goto(page, *arguments, **options)
    for each in _evidence:
        each.begin()
    return response


def _bind_to_loopback(own: socket.socket, address: Any) -> None:
    _bind(own, (_LOOPBACK.get(address[0], address[0]), *address[1:]) if isinstance(address, tuple) else address)


def _audit(event: str, arguments: tuple[Any, ...]) -> None:
    if event not in ("socket.connect", "sqlite3.connect"):
        return
    address = arguments[-1]
    if isinstance(address, tuple) and address[0] not in ("localhost", *_LOOPBACK.values()):
        raise ConnectionRefusedError(f"the benchmark stays on loopback, and {address[0]} is not there")
    if _evidence and _evidence[0].is_watching and threading.current_thread() is threading.main_thread():
        _evidence[0].note("opens a connection of its own")


def pytest_configure() -> None:
    BrowserType.launch, Page.goto, socket.socket.bind = _launch_on_loopback, _watched_goto, _bind_to_loopback
    sys.addaudithook(_audit)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item: pytest.Function) -> Iterator[None]:
    _evidence[:] = [_Evidence(item)] if ORDERS["stage"] == "plain" else []
    try:
        return (yield)
    finally:
        while _evidence:
            _evidence.pop().end()


def pytest_runtest_logreport(report: pytest.TestReport) -> None:
    _result["seconds"] = _result.get("seconds", 0) + report.duration
    if not report.passed and "outcome" not in _result:
        _result.update(outcome=report.outcome, said=report.longreprtext[-3000:])


def pytest_runtest_logfinish(nodeid: str) -> None:
    line = {"test": nodeid, "outcome": "passed", "had_browser": bool(_browsers), **_result}
    with Path(ORDERS["results"]).open("a") as file:
        print(json.dumps(line), file=file)
    _result.clear()
