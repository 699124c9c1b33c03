"""One run of one test, and whether it is made on the real site."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pytest

from ..core.errors import VoloError
from ..core.gap import Gap
from ..runner.witness import Witness
from ..store.draws import Draws
from ..store.parts import PytestSetup
from ..store.recording import Recording
from .recordings import recording_path

LIVE = "volo_live"
ASYNC_PLUGIN = "playwright-asyncio"
_PAGE_FIXTURES = frozenset({"page", "context", "new_context", "browser"})


@dataclass
class Attempt:
    live: bool
    faults: str = ""
    adds: bool = False
    """What it records joins the recording that there is."""
    is_the_only_one: bool = True
    gaps: list[Gap] = field(default_factory=list)
    gaps_reported: int = 0
    finished: bool = False
    """The test came to a result, and was not interrupted."""
    failure: str = ""
    """The first thing that it raised, and where."""
    skipped: bool = False
    is_doubted: bool = False
    """It passed offline, under faults that it failed under on the site."""
    obstacle: str = ""
    """One of `obstacles`, if this run showed it."""
    used_a_browser: bool = False
    witness: Witness | None = None
    """Set once it has a page of ours."""
    page: Any = None
    real_contexts: Callable[..., Any] | None = None
    """pytest-playwright's `new_context`, in a live run."""
    draws: Draws | None = None
    replayed: Recording | None = None
    recorded: Recording | None = None
    output: Path | None = None
    """Where a failure's screenshot goes."""


ATTEMPT = pytest.StashKey[Attempt]()
DRAFT = pytest.StashKey[Recording]()
"""What a test's attempts have recorded so far. It stands in for the file until the last has ended."""
DRAWN = pytest.StashKey[list[str]]()
"""The texts of the values that its live attempts drew."""


def is_marked_live(item: pytest.Item) -> bool:
    return item.get_closest_marker(LIVE) is not None


def is_async(item: pytest.Item) -> bool:
    return item.config.pluginmanager.has_plugin(ASYNC_PLUGIN) or inspect.iscoroutinefunction(getattr(item, "obj", None))


def has_a_page(item: pytest.Item) -> bool:
    return not _PAGE_FIXTURES.isdisjoint(getattr(item, "fixturenames", ()))


def may_go_live(config: pytest.Config) -> bool:
    return bool(config.option.volo_verify or config.option.volo_record != "none")


def starts_live(item: pytest.Item) -> bool:
    option = item.config.option
    if option.volo_verify or option.volo_record == "all":
        return True
    return may_go_live(item.config) and (is_marked_live(item) or _lacks_a_pass(recording_path(item)))


def _lacks_a_pass(path: Path) -> bool:
    try:
        return not path.exists() or (Recording.load(path).pytest or PytestSetup()).failed
    except VoloError:  # replaying it will say what is wrong
        return False
