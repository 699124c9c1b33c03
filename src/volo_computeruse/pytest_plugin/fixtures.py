"""The fixtures that `--volo` takes over."""

import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import pytest

from ..core.errors import VoloError
from ..core.writes import Write
from ..page.api import Api
from ..page.expectation import Expect
from ..page.sync import SyncApi
from ..runner.witness import Witness
from .attempt import ASYNC_PLUGIN, ATTEMPT, is_async, is_marked_live
from .browsers import run_now
from .failures import output_folder
from .obstacles import OwnBrowser
from .pages import recorded_page, replayed_page
from .settings import Settings, supply_placeholders


@pytest.fixture
def _volo_page(request: pytest.FixtureRequest) -> Iterator[Any]:
    """The test's first page. Every other belongs to the same run."""
    item, attempt = request.node, request.node.stash[ATTEMPT]
    with _said_plainly(), _playwrights_expect_on_our_pages(), ExitStack() as run:
        run.callback(setattr, attempt, "page", None)
        if not attempt.live:
            attempt.output = output_folder(request)
            attempt.page = replayed_page(item, _given_base_url(request))
        elif is_async(item) and not request.config.pluginmanager.has_plugin(ASYNC_PLUGIN):
            raise VoloError("recording an async test needs pytest-playwright-asyncio")
        else:
            attempt.page = run.enter_context(recorded_page(item, request.getfixturevalue("_volo_real_context")))
        yield attempt.page


@pytest.fixture
def context(request: pytest.FixtureRequest) -> Any:
    """The context of `page`, recorded or replayed."""
    return request.getfixturevalue("_volo_real_context" if is_marked_live(request.node) else "_volo_page").context


@pytest.fixture
def page(request: pytest.FixtureRequest, context: Any) -> Any:
    """A Playwright-shaped page, recorded or replayed."""
    if not (is_marked_live(request.node) or isinstance(context, SyncApi | Api)):
        advice = "make it with the fixture `browser` or `new_context`"
        raise OwnBrowser(f"--volo cannot record or replay a context that it did not make: {advice}", pytrace=False)
    if context.pages and not is_marked_live(request.node):
        return context.pages[0]
    is_awaited = request.node.stash[ATTEMPT].live and is_async(request.node)
    return (request.getfixturevalue("_volo_run") if is_awaited else run_now)(context.new_page())


@pytest.fixture
def volo_writes(request: pytest.FixtureRequest, context: Any) -> list[Write]:
    """The writes that the test's page has sent so far."""
    witness: Witness | None = request.node.stash[ATTEMPT].witness
    if not witness:
        pytest.fail("`volo_writes` needs a page of volo's, and this test has Playwright's own", pytrace=False)
    return witness.site.writes


@pytest.fixture(autouse=True)
def _volo_placeholders(request: pytest.FixtureRequest) -> Iterator[None]:
    with _said_plainly(), pytest.MonkeyPatch.context() as patch:
        supply_placeholders(Settings.of(request.node).secret_names, patch)
        yield


def _given_base_url(request: pytest.FixtureRequest) -> str:
    """A `base_url` fixture may start the site, so it is used only if the test has asked for it anyway."""
    if "base_url" in request.fixturenames:
        return request.getfixturevalue("base_url") or ""
    config = request.config
    return (config.option.base_url or config.getini("base_url")) if hasattr(config.option, "base_url") else ""


@contextmanager
def _said_plainly() -> Iterator[None]:
    try:
        yield
    except VoloError as error:
        raise pytest.fail.Exception(str(error), pytrace=False) from None


@contextmanager
def _playwrights_expect_on_our_pages() -> Iterator[None]:
    """Playwright's `expect` refuses any other page, and a suite that imports it should not have to change."""

    def for_ours_too(name: str, original: Any) -> Any:
        def call(theirs: Any, actual: Any, message: str | None = None) -> Any:
            if not isinstance(actual, SyncApi | Api):
                return original(theirs, actual, message)
            ours = Expect()
            ours.set_options(timeout=theirs._timeout)  # what `set_options` was given has no public getter
            return getattr(ours, name)(actual, message)

        return call

    with pytest.MonkeyPatch.context() as patch:
        for api in filter(None, map(sys.modules.get, ("playwright.sync_api", "playwright.async_api"))):
            for name in ("__call__", "soft"):
                patch.setattr(api.Expect, name, for_ours_too(name, getattr(api.Expect, name)))
        yield
