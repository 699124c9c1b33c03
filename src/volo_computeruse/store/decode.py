"""Plain data, trusted in nothing, as a recording's contents."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache, cached_property
from itertools import pairwise
from operator import le
from typing import Any, TypeVar, overload

from pydantic import ValidationError

from ..core.errors import PageError, RecordingError
from ..core.events import Failure, Outcome
from ..core.hashes import HASH_VERSION, Identity
from ..core.noise import Noise
from ..core.screen import Screen, Tab
from ..core.script_values import from_json
from ..core.tree import COMMENT, DOCUMENT, TEXT, Node
from ..dom.locators import resolve
from ..writes.reader import writes_of
from . import format_1, limits
from .contents import Contents, Episode, Frame, HashedEpisode, HashedStep, Step
from .pictures import PictureReader, check_png
from .schema import (
    FORMAT,
    VERSION,
    Document,
    Parts,
    StoredEpisode,
    StoredHashedStep,
    StoredNoise,
    StoredScreen,
    StoredStep,
    numbers,
)
from .unpack import check_nesting

T = TypeVar("T")
MIGRATIONS: dict[int, Callable[[dict[str, Any]], dict[str, Any]]] = {1: format_1.migrated}
"""For each past version, a function from its raw data to the next version's."""


def decode(data: object) -> Contents:
    document = _validate(_migrate(data))
    total = sum(len(screen.nodes) for screen in document.screens) // 4
    limits.at_most(total, limits.MAX_TOTAL_NODES, "nodes in all screens")
    if any(row[5] >= len(document.styles) for row in document.nodes):
        raise RecordingError("a node names a style that is not there")
    pictures = PictureReader(document.packs)
    table = _NodeTable(document)
    screens = [_screen(stored, document, pictures, table) for stored in document.screens]
    _check_messages(document)
    episodes = [_episode(stored, screens, document) for stored in document.episodes]
    noise = tuple(_noise(stored, episodes) for stored in document.noise)
    if episodes:
        episodes.insert(0, _at(episodes, document.reference, "reference"))
        del episodes[document.reference + 1]
    hashed = [
        HashedEpisode([_hashed_step(step, document) for step in each.steps], each.origin, each.opened)
        for each in document.hashed
    ]
    parts = {name: getattr(document, name) for name in Parts.model_fields}
    return Contents(episodes=episodes, hashed=hashed, noise=noise, **parts)


def _at(table: Sequence[T], index: int, what: str) -> T:
    if index >= len(table):
        raise RecordingError(f"it names a {what} that is not there")
    return table[index]


def _migrate(data: object) -> dict[str, Any]:
    if not isinstance(data, dict) or data.get("format") != FORMAT or type(data.get("version")) is not int:
        raise RecordingError("it is not a volo recording")
    if data["version"] > VERSION:
        raise RecordingError(
            f"its format version is {data['version']} and this volo reads up to {VERSION}; upgrade volo-computeruse"
        )
    for version in range(data["version"], VERSION):
        if version not in MIGRATIONS:
            raise RecordingError(f"there never was a format version {version}")
        data = MIGRATIONS[version](data)
    return data


def _validate(data: dict[str, Any]) -> Document:
    check_nesting([data.get(key) for key in ("episodes", "hashed", "elements", "network")])
    try:
        return Document.model_validate(data)
    except ValidationError as error:
        first = error.errors(include_input=False, include_url=False)[0]
        raise RecordingError(f"it is damaged at {'.'.join(map(str, first['loc']))}: {first['msg']}") from error


class _NodeTable:
    """Screens have most of their nodes in common, so each is looked at and made once."""

    def __init__(self, document: Document) -> None:
        @cache
        def node_at(row: int, box: int) -> Node:
            depth, tag, text, attrs, flags, style, state = document.nodes[row]
            return Node(depth, tag, text, attrs, flags, document.boxes[box], document.styles[style], state)

        self.node_at = node_at
        self.depths = [row[0] for row in document.nodes]
        self.deepest_next = [row[0] + (row[1] not in (TEXT, COMMENT)) for row in document.nodes]


class StoredNodes(Sequence[Node]):
    """A screen's nodes, checked at once but put together only when first read."""

    def __init__(self, stored: StoredScreen, document: Document, table: _NodeTable) -> None:
        self._stored, self._node_at = stored, table.node_at
        rows, boxes = numbers(stored.nodes), numbers(stored.boxes)
        if not rows or len(rows) != len(boxes) or max(rows) >= len(document.nodes) or max(boxes) >= len(document.boxes):
            raise RecordingError("a screen names nodes that are not there")
        depths = list(map(table.depths.__getitem__, rows[1:]))
        fits = min(depths, default=1) > 0 and all(map(le, depths, map(table.deepest_next.__getitem__, rows)))
        if document.nodes[rows[0]][:2] != (0, DOCUMENT) or not fits:
            raise RecordingError("a screen's nodes do not form a tree")

    @cached_property
    def _nodes(self) -> tuple[Node, ...]:
        return tuple(map(self._node_at, numbers(self._stored.nodes), numbers(self._stored.boxes)))

    def __len__(self) -> int:
        return len(self._stored.nodes) // 4

    def __iter__(self) -> Iterator[Node]:
        return iter(self._nodes)

    @overload
    def __getitem__(self, index: int) -> Node: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[Node]: ...
    def __getitem__(self, index: int | slice) -> Node | Sequence[Node]:
        return self._nodes[index]


def _screen(stored: StoredScreen, document: Document, pictures: PictureReader, table: _NodeTable) -> Screen:
    limits.at_most(stored.viewport[0] * stored.viewport[1], limits.MAX_IMAGE_PIXELS, "pixels in a viewport")
    return Screen(
        url=stored.url,
        title=stored.title,
        nodes=StoredNodes(stored, document, table),
        viewport=stored.viewport,
        scroll=stored.scroll,
        tabs=tuple(Tab(*tab) for tab in stored.tabs),
        tab=stored.tab,
        origin=stored.origin,
        pixels=pictures.pixels(stored.picture) if stored.picture else None,
        known_identity=Identity(*stored.identity) if document.hash_version == HASH_VERSION else None,
    )


def _check_messages(document: Document) -> None:
    """A small file could name one large message a million times."""
    steps: list[StoredHashedStep] = [step for each in document.episodes for step in each.steps]
    steps += [step for each in document.hashed for step in each.steps]
    sent = (_at(document.messages, index, "message") for step in steps for index, _ in step.messages)
    limits.at_most(sum(len(each.fields) + len(each.reply) for each in sent), limits.MAX_VALUES, "values in messages")


def _outcome(step: StoredHashedStep, document: Document) -> Outcome:
    stored, messages = step.outcome, tuple(replace(document.messages[at], date=date) for at, date in step.messages)
    if stored.image is not None:
        check_png(stored.image)
    failure = stored.failure and Failure.of_playwright(stored.failure.message, stored.failure.timeout)
    try:
        return replace(stored, failure=failure, value=from_json(stored.value), messages=messages)
    except (ValueError, AttributeError, TypeError) as error:
        raise RecordingError("a script's result is damaged") from error


def _hashed_step(stored: StoredHashedStep, document: Document) -> HashedStep:
    outcome = _outcome(stored, document)
    writes = tuple(write for message in outcome.messages for write in writes_of(message))
    return HashedStep(stored.event, stored.result, replace(outcome, writes=writes))


def _step(stored: StoredStep, before: Screen, screens: Sequence[Screen], document: Document) -> Step:
    after, event = _at(screens, stored.after, "screen"), stored.event
    if document.hash_version != HASH_VERSION:
        event = event.model_copy(update={"screen": before.hash, "screen_after": after.hash})
    elif (event.screen, event.screen_after) != (before.hash, after.hash):
        raise RecordingError("a step's hashes are not those of its screens")
    passing = tuple(Frame(seconds, _at(screens, at, "screen"), answered) for seconds, at, answered in stored.passing)
    if stored.returns is not None:
        _at(passing, stored.returns, "frame")
    moments = [(each.seconds, each.answered) for each in passing] + [(stored.seconds, len(stored.messages))]
    if any(early[0] > late[0] or early[1] > late[1] for early, late in pairwise(moments)):
        raise RecordingError("a step's frames are out of order")
    step = Step(**{name: value for name, value in stored if name not in ("messages", "rest")})
    return replace(step, event=event, after=after, passing=passing, outcome=_outcome(stored, document))


def _episode(stored: StoredEpisode, screens: Sequence[Screen], document: Document) -> Episode:
    start, steps = _at(screens, stored.start, "screen"), list[Step]()
    for step in stored.steps:
        steps.append(_step(step, steps[-1].after if steps else start, screens, document))
    return replace(Episode(**vars(stored)), start=start, steps=steps).with_writes()


def _noise(stored: StoredNoise, episodes: Sequence[Episode]) -> Noise:
    first, second = (_at(episodes, place, "run").id for place in stored.episodes)
    try:
        if stored.place == "element":
            resolve(Screen(), stored.name)
        return replace(Noise(**vars(stored)), episodes=(first, second))
    except (ValueError, PageError) as error:
        raise RecordingError(f"its noise is damaged: {error}") from error
