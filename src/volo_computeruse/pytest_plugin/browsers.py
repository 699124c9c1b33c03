"""Where a test that is being recorded gets its real browser context. Replay requests none of these fixtures."""

import os
from collections.abc import Iterator
from importlib.util import find_spec
from typing import Any, NamedTuple

import pytest

from ..core.extras import how_to_install
from ..live.launch import launch_options


class RealContext(NamedTuple):
    context: Any
    base_url: str


class PytestPlaywrights:
    """From pytest-playwright, so that the user's options, markers and fixtures for it apply."""

    @staticmethod
    @pytest.fixture(scope="session")
    def browser_type_launch_args(browser_type_launch_args: dict[str, Any], browser_name: str) -> dict[str, Any]:
        is_plain_chromium = browser_name == "chromium" and "channel" not in browser_type_launch_args
        # A fixture of the user's may yet ask for a window.
        return (launch_options(with_window=True) if is_plain_chromium else {}) | browser_type_launch_args

    @pytest.fixture
    def _volo_real_context(self, request: pytest.FixtureRequest, browser_name: str) -> RealContext:
        if browser_name != "chromium":
            pytest.fail(f"volo records in Chromium only, not in {browser_name}", pytrace=False)
        marker = request.node.get_closest_marker("browser_context_args")
        options = request.getfixturevalue("browser_context_args") | (marker.kwargs if marker else {})
        return RealContext(request.getfixturevalue("new_context")(), options.get("base_url") or "")


class OurOwn:
    @staticmethod
    @pytest.fixture(scope="session")
    def _volo_browser() -> Iterator[Any]:
        if find_spec("playwright") is None:
            pytest.fail(f"recording needs Playwright; {how_to_install('playwright')}", pytrace=False)
        from playwright.sync_api import sync_playwright

        with sync_playwright() as playwright, playwright.chromium.launch(**launch_options()) as browser:
            yield browser

    @pytest.fixture
    def _volo_real_context(self, _volo_browser: Any, base_url: str | None) -> Iterator[RealContext]:
        with _volo_browser.new_context() as context:
            yield RealContext(context, base_url or "")


class BaseUrl:
    """For when neither pytest-playwright nor pytest-base-url is there to provide it."""

    @staticmethod
    @pytest.fixture(scope="session")
    def base_url() -> str | None:
        return os.environ.get("PYTEST_BASE_URL")
