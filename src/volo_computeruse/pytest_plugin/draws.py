"""Following what a test and its own fixtures draw from `uuid4` and `random`, and collecting its soft failures."""

from collections.abc import Generator
from contextlib import nullcontext, suppress
from typing import Any

import pytest

from ..core.errors import VoloError
from ..page.soft import soft_failures
from ..store.contents import Drawn
from ..store.draws import Draws
from .attempt import ATTEMPT, has_a_page, is_marked_live
from .pages import load

__tracebackhide__ = True


@pytest.hookimpl(wrapper=True)
def pytest_fixture_setup(fixturedef: Any, request: pytest.FixtureRequest) -> Generator[None, object, object]:
    """A wider fixture is set up for one test and serves many, so no one recording could hold its draws."""
    draws = _draws_of(request.node) if fixturedef.scope == "function" else None
    with draws.taken(fixturedef.argname) if draws else nullcontext():
        return (yield)


@pytest.hookimpl(wrapper=True, trylast=True)
def pytest_runtest_call(item: pytest.Item) -> Generator[None, None, None]:
    if not (draws := _draws_of(item)):
        return (yield)
    with draws.taken(), soft_failures():
        return (yield)


def _draws_of(item: pytest.Item) -> Draws | None:
    def recorded() -> dict[str, list[Drawn]]:
        with suppress(VoloError):  # there is no recording yet, or replay is about to say what is wrong with it
            return (attempt.replayed or load(item)).reference.draws
        return {}

    if is_marked_live(item) or not has_a_page(item):
        return None
    if not (attempt := item.stash[ATTEMPT]).draws:
        # A run under a fault joins the clean one in its recording, and so must type the same.
        attempt.draws = Draws(recorded, afresh=attempt.live and not attempt.faults, home=item.path.parent)
    return attempt.draws
