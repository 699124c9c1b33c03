"""Reading a run as if it had drawn the same unique values as the recorded one."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from ...core.events import ActionEvent
from ...core.screen import Screen
from ...redaction.secrets import map_text
from ...store.recording import Episode

_WORD = re.compile(r"[^\W_]+")


def renamed(live: Episode, pairs: Iterable[tuple[ActionEvent, ActionEvent]], drawn: Iterable[str]) -> Episode:
    """`pairs` has each recorded action with the live one in its place, and `drawn` the texts of the live draws."""
    texts = "\0".join(drawn)
    words = {new: old for pair in pairs for old, new in _differing(*pair) if _drawn_part(old, new) in texts}
    if not (texts and words):
        return live

    def as_recorded(text: str) -> str:
        return _WORD.sub(lambda word: words.get(word[0], word[0]), text)

    def screen(shown: Screen) -> Screen:
        parts = {"nodes": tuple(shown.nodes), "url": shown.url, "title": shown.title, "tabs": shown.tabs}
        return shown.changed(**{name: map_text(part, as_recorded) for name, part in parts.items()})

    def event(action: ActionEvent) -> ActionEvent:
        parts = {name: getattr(action, name) for name in ("target", "value", "options", "element")}
        return action.model_copy(update=map_text(parts, as_recorded))

    steps = [
        replace(step, event=event(step.event), after=screen(step.after), outcome=map_text(step.outcome, as_recorded))
        for step in live.steps
    ]
    return replace(live, steps=steps).with_writes()


def _differing(recorded: ActionEvent, live: ActionEvent) -> Iterator[tuple[str, str]]:
    was, now = (_WORD.findall(f"{each.value} {each.options_key}") for each in (recorded, live))
    return ((old, new) for old, new in zip(was, now, strict=False) if old != new and len(was) == len(now))


def _drawn_part(old: str, new: str) -> str:
    """What is left of `user3f2a` beside `user9c1d`."""
    start = _shared_start(old, new)
    end = _shared_start(old[start:][::-1], new[start:][::-1])
    return new[start : len(new) - end].lower() or new.lower()


def _shared_start(one: str, other: str) -> int:
    return next((at for at, (a, b) in enumerate(zip(one, other, strict=False)) if a != b), min(len(one), len(other)))
