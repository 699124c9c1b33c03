"""A live test's real context, where pytest-playwright is not installed."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack
from importlib.util import find_spec
from typing import Any

import pytest

from ..core.extras import how_to_install
from ..live.launch import launch_options
from .browsers import RealContext, run_now


@pytest.fixture(scope="session")
def _volo_browser() -> Iterator[Any]:
    if find_spec("playwright") is None:
        pytest.fail(f"recording needs Playwright; {how_to_install('playwright')}", pytrace=False)
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright, playwright.chromium.launch(**launch_options()) as browser:
        yield browser


@pytest.fixture
def _volo_new_context(_volo_browser: Any, base_url: str | None) -> Iterator[Callable[..., Any]]:
    with ExitStack() as made:
        yield lambda **options: made.enter_context(_volo_browser.new_context(**{"base_url": base_url} | options))


@pytest.fixture
def _volo_real_context(new_context: Any, base_url: str | None) -> RealContext:
    return RealContext(new_context(), base_url or "", run_now)
