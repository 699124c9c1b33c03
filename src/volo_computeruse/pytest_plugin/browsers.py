"""A live test's real context, from pytest-playwright, so that the user's options, markers and fixtures for it apply."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import pytest

from ..core.environment import run_sync
from ..live.launch import launch_options
from ..live.playwright_calls import done

Run = Callable[[Any], Any]
"""Finishes a call of Playwright's, sync or async, from a fixture that is not a coroutine."""


class RealContext(NamedTuple):
    context: Any
    base_url: str
    run: Run


def run_now(result: Any) -> Any:
    return run_sync(done(result))


@pytest.fixture(scope="session")
def _volo_run() -> Run:
    return run_now


@pytest.fixture(scope="session")
def _volo_browser(launch_browser: Any) -> Iterator[Any]:
    with launch_browser() as browser:
        yield browser


@pytest.fixture(scope="session")
def browser_type_launch_args(browser_type_launch_args: dict[str, Any], browser_name: str) -> dict[str, Any]:
    is_plain_chromium = browser_name == "chromium" and "channel" not in browser_type_launch_args
    # A fixture of the user's may yet ask for a window.
    return (launch_options(with_window=True) if is_plain_chromium else {}) | browser_type_launch_args


@pytest.fixture
def _volo_real_context(request: pytest.FixtureRequest, browser_name: str, _volo_run: Run) -> RealContext:
    if browser_name != "chromium":
        pytest.fail(f"volo records in Chromium only, not in {browser_name}", pytrace=False)
    marker = request.node.get_closest_marker("browser_context_args")
    options = request.getfixturevalue("browser_context_args") | (marker.kwargs if marker else {})
    context = _volo_run(request.getfixturevalue("new_context")())
    return RealContext(context, options.get("base_url") or "", _volo_run)
