"""A recording's contents as plain data."""

from collections.abc import Hashable
from dataclasses import asdict, replace
from typing import Any, Generic, TypeVar

from ..core.errors import RecordingError
from ..core.hashes import HASH_VERSION
from ..core.messages import Message
from ..core.screen import Screen
from ..core.script_values import to_json
from ..core.tree import Box, Pairs
from . import limits
from .contents import Contents, Episode, HashedStep, Step
from .pictures import PictureWriter
from .schema import FORMAT, VERSION, NodeRow, Parts, Picture, StoredHashedStep, StoredStep, pack_numbers

T = TypeVar("T", bound=Hashable)


class Table(Generic[T], dict[T, int]):
    """Numbers each distinct value in order of first appearance."""

    def __missing__(self, value: T) -> int:
        self[value] = len(self)
        return self[value]


def encode(recording: Contents, *, with_pictures: bool = True) -> dict[str, Any]:
    screens: Table[Screen] = Table()
    nodes: Table[NodeRow] = Table()
    boxes: Table[Box | None] = Table()
    styles: Table[Pairs] = Table()
    messages: Table[Message] = Table()
    pictures = PictureWriter()
    resting = {screen for episode in recording.episodes for screen in episode.screens() if with_pictures}

    def encode_screen(screen: Screen) -> dict[str, Any]:
        # What the loader would refuse is refused now, while the old file is still there.
        limits.at_most(len(screen.nodes), limits.MAX_SCREEN_NODES, "nodes in a screen")
        limits.at_most(max(node.depth for node in screen.nodes), limits.MAX_TREE_DEPTH, "levels of elements")
        rows = [nodes[n.depth, n.tag, n.text, n.attrs, n.flags, styles[n.style], n.state] for n in screen.nodes]
        picture: Picture | None = pictures.add(screen.pixels) if screen in resting and screen.pixels else None
        return {
            **{name: getattr(screen, name) for name in ("url", "title", "viewport", "scroll", "tabs", "tab", "origin")},
            "identity": screen.identity,
            "nodes": pack_numbers(rows),
            "boxes": pack_numbers([boxes[node.box] for node in screen.nodes]),
            "picture": picture and picture.model_dump(),
        }

    return {
        "format": FORMAT,
        "version": VERSION,
        "hash_version": HASH_VERSION,
        **Parts(**{name: getattr(recording, name) for name in Parts.model_fields}).model_dump(),
        "reference": 0,
        "episodes": [_episode(episode, screens, messages) for episode in recording.episodes],
        "hashed": [
            vars(each) | {"steps": [_step(step, screens, messages) for step in each.steps]} for each in recording.hashed
        ],
        "noise": _noise(recording),
        "messages": [asdict(message) for message in messages],
        "screens": [encode_screen(screen) for screen in screens],
        "nodes": list(nodes),
        "boxes": list(boxes),
        "styles": list(styles),
        "packs": [pack.model_dump() for pack in pictures.finish()],
    }


def _episode(episode: Episode, screens: Table[Screen], messages: Table[Message]) -> dict[str, Any]:
    start = screens[episode.start]
    return {name: value for name, value in vars(episode).items() if value or name != "draws"} | {
        "start": start,
        "captured": sorted(episode.captured),
        "steps": [_step(step, screens, messages) for step in episode.steps],
    }


def _step(step: Step | HashedStep, screens: Table[Screen], messages: Table[Message]) -> dict[str, Any]:
    stored = vars(step) | {
        "outcome": replace(step.outcome, value=to_json(step.outcome.value)),
        "messages": [(messages[replace(each, date=0.0)], each.date) for each in step.outcome.messages],
    }
    if isinstance(step, Step):
        stored["passing"] = [(each.seconds, screens[each.screen], each.answered) for each in step.passing]
        stored["after"] = screens[step.after]
    shape = StoredStep if isinstance(step, Step) else StoredHashedStep
    unused = {name for name in ("signals", "routed") if not getattr(step.outcome, name)}
    left_out: dict[str, Any] = {"failure": {"covered"}, **dict.fromkeys(("writes", "messages", *unused), True)}
    rare = {name: True for name in ("late", "cycle") if not stored.get(name)}
    return shape.model_validate(stored).model_dump(exclude={"outcome": left_out, **rare})


def _noise(recording: Contents) -> list[dict[str, Any]]:
    """Episodes are named by their place, since an id changes with the version of the screen hash."""
    places = {episode.id: place for place, episode in enumerate(recording.episodes)} if recording.noise else {}
    if any(name not in places for each in recording.noise for name in each.episodes):
        raise RecordingError("its noise names an episode that is not there")
    return [vars(each) | {"episodes": [places[name] for name in each.episodes]} for each in recording.noise]
