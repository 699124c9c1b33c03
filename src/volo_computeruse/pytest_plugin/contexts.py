"""The fixtures `browser` and `new_context`. The contexts that a test makes with them are part of its recording."""

import sys
from collections.abc import Callable
from typing import Any

import pytest

from ..core.environment import run_sync
from ..page.sync import to_async, to_sync
from .attempt import ASYNC_PLUGIN, ATTEMPT, Attempt, is_marked_live
from .offline import refuse

_ITEM = pytest.StashKey[Any]()
_FIXTURES = frozenset({"browser", "new_context"})


class _Browser:
    """It lasts for the session, since a fixture that logs in once may use it. That one, a test that is marked live and
    pytest-playwright itself get the real browser, which starts only then."""

    def __init__(self, config: pytest.Config) -> None:
        self._config = config

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        item = self._config.stash[_ITEM]
        attempt = item.stash.get(ATTEMPT, None) or Attempt(live=False)
        if attempt.page and not sys._getframe(1).f_globals["__name__"].startswith("pytest_playwright"):
            return getattr(attempt.page.context.browser, name)
        if not attempt.live:
            refuse(f"`browser.{name}`, outside a test that requests it,")
        return getattr(item._request.getfixturevalue("_volo_browser"), name)


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup(item: pytest.Item) -> None:
    item.config.stash[_ITEM] = item


@pytest.fixture(scope="session")
def browser(request: pytest.FixtureRequest) -> Any:
    """Makes further contexts, recorded or replayed."""
    attempt = request.config.stash[_ITEM].stash[ATTEMPT]
    if attempt.live and request.config.pluginmanager.has_plugin(ASYNC_PLUGIN):
        request.getfixturevalue("_volo_browser")  # no fixture can be set up once the event loop runs
    return _Browser(request.config)


@pytest.fixture
def new_context(request: pytest.FixtureRequest) -> Callable[..., Any]:
    """Makes further contexts that have the options of `context`, recorded or replayed."""
    attempt = request.node.stash[ATTEMPT]
    if attempt.live:
        request.getfixturevalue("_volo_browser")
        is_ours = not hasattr(request.config.option, "browser_channel")
        attempt.real_contexts = request.getfixturevalue("_volo_new_context" if is_ours else "new_context")

    def make(**options: Any) -> Any:
        if not attempt.page:  # it is for the first page, or for a test that is marked live
            return attempt.real_contexts(**options) if attempt.real_contexts else refuse("`new_context`")
        ours = to_async(attempt.page)
        making = ours.context.browser._new_context(options, inherits=True)
        return making if ours is attempt.page else to_sync(run_sync(making))

    return make


@pytest.fixture(autouse=True)
def _volo_contexts(request: pytest.FixtureRequest) -> None:
    if not (_FIXTURES.isdisjoint(request.fixturenames) or is_marked_live(request.node)):
        request.getfixturevalue("_volo_page")
