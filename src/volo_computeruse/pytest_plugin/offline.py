"""Keeping a test that is not marked live away from real browsers, which would reach real sites."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NoReturn

import pytest

from .attempt import Attempt, is_marked_live
from .obstacles import OwnBrowser

_CALLS = {
    "BrowserType": ("launch", "launch_persistent_context", "connect", "connect_over_cdp"),
    "Browser": ("new_context", "new_page"),
    "BrowserContext": ("new_page",),
    "Page": ("goto",),
    "APIRequest": ("new_context",),
    "APIRequestContext": ("fetch", "get", "head", "post", "put", "patch", "delete"),
}


def refuse_real_fixtures(item: pytest.Item) -> None:
    """Also while recording, since such a test could never be replayed."""
    if "launch_browser" in getattr(item, "fixturenames", ()) and not is_marked_live(item):
        refuse("the fixture `launch_browser`")


@contextmanager
def without_real_browsers() -> Iterator[None]:
    """For what a test reaches by other ways than a fixture's name."""
    with pytest.MonkeyPatch.context() as patch:
        for module in filter(None, map(sys.modules.get, ("playwright.sync_api", "playwright.async_api"))):
            for kind, name in ((kind, name) for kind, names in _CALLS.items() for name in names):
                patch.setattr(getattr(module, kind), name, lambda *_, _call=f"{kind}.{name}", **__: refuse(_call))
        yield


@contextmanager
def noting_real_pages(attempt: Attempt) -> Iterator[None]:
    """A live test that goes somewhere, and has no page of ours, will be refused offline."""
    with pytest.MonkeyPatch.context() as patch:
        if module := sys.modules.get("playwright.sync_api"):
            real_goto = module.Page.goto

            def goto(*arguments: Any, **options: Any) -> Any:
                attempt.used_a_browser = True
                return real_goto(*arguments, **options)

            patch.setattr(module.Page, "goto", goto)
        yield


def refuse(what: str) -> NoReturn:
    raise OwnBrowser(
        f"{what} would reach the real site, and --volo replays only the pages that it makes", pytrace=False
    )
