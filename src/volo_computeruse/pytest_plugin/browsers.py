"""A live test's real context, from pytest-playwright, so that the user's options, markers and fixtures for it apply."""

from typing import Any, NamedTuple

import pytest

from ..live.launch import launch_options


class RealContext(NamedTuple):
    context: Any
    base_url: str


@pytest.fixture(scope="session")
def browser_type_launch_args(browser_type_launch_args: dict[str, Any], browser_name: str) -> dict[str, Any]:
    is_plain_chromium = browser_name == "chromium" and "channel" not in browser_type_launch_args
    # A fixture of the user's may yet ask for a window.
    return (launch_options(with_window=True) if is_plain_chromium else {}) | browser_type_launch_args


@pytest.fixture
def _volo_real_context(request: pytest.FixtureRequest, browser_name: str) -> RealContext:
    if browser_name != "chromium":
        pytest.fail(f"volo records in Chromium only, not in {browser_name}", pytrace=False)
    marker = request.node.get_closest_marker("browser_context_args")
    options = request.getfixturevalue("browser_context_args") | (marker.kwargs if marker else {})
    return RealContext(request.getfixturevalue("new_context")(), options.get("base_url") or "")
