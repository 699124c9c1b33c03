"""The fixtures that `--volo` takes over."""

import inspect
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, cast

import pytest

from ..core.errors import VoloError
from ..core.writes import Write
from ..page.expectation import Expect
from ..page.sync import SyncApi
from ..runner.witness import Witness
from .attempt import ATTEMPT, is_marked_live
from .failures import output_folder
from .obstacles import OwnBrowser
from .pages import recorded_page, replayed_page
from .settings import Settings, supply_placeholders


@pytest.fixture
def context(request: pytest.FixtureRequest) -> Iterator[Any]:
    """The context of `page`, recorded or replayed."""
    attempt = request.node.stash[ATTEMPT]
    if is_marked_live(request.node):
        yield request.getfixturevalue("_volo_real_context").context
        return
    with _said_plainly(), _playwrights_expect_on_our_pages():
        if inspect.iscoroutinefunction(request.function):
            raise VoloError("--volo gives tests a sync page, and this test is async")
        if attempt.live:
            with recorded_page(request.node, request.getfixturevalue("_volo_real_context")) as page:
                yield page.context
        else:
            attempt.output = output_folder(request)
            yield replayed_page(request.node, _given_base_url(request)).context


@pytest.fixture
def page(request: pytest.FixtureRequest, context: Any) -> Any:
    """A Playwright-shaped page, recorded or replayed."""
    if is_marked_live(request.node):
        return context.new_page()
    if not isinstance(context, SyncApi):
        advice = "set its options in `browser_context_args`, and do not replace the `context` fixture"
        raise OwnBrowser(f"--volo cannot record or replay a context that it did not make: {advice}", pytrace=False)
    return cast(Any, context).pages[0]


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
    with pytest.MonkeyPatch.context() as patch:
        if playwright := sys.modules.get("playwright.sync_api"):
            original = playwright.Expect.__call__

            def call(theirs: Any, actual: Any, message: str | None = None) -> Any:
                if not isinstance(actual, SyncApi):
                    return original(theirs, actual, message)
                ours = Expect()
                ours.set_options(timeout=theirs._timeout)  # what `set_options` was given has no public getter
                return ours(actual, message)

            patch.setattr(playwright.Expect, "__call__", call)
        yield
