"""Where a run got the ids in its writes. Noise overlooks an id's value, and must not overlook a choice of row."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from ..core.noise import Noise
from ..core.screen import Screen
from ..core.templates import without_clocks
from ..core.tree import TEXT, Element, Flag, Node
from ..core.urls import relative_to
from ..core.writes import Write, WritePolicy
from .noise import steady

UNSHOWN = "one that no screen showed"
_ROWS = ("tr", "li", "article", "row", "listitem")


class IdSources:
    """Follows one run."""

    def __init__(self, screens: Iterable[Screen] = ()) -> None:
        self._seen = [(screen, False) for screen in screens]
        """Each with whether it answered a write."""

    def counted(self, policy: WritePolicy, writes: Iterable[Write], after: Screen) -> tuple[Write, ...]:
        """A step's writes that count, with their `sources`. Replayed ones have those of the run that made them."""
        counted = tuple(
            replace(write, sources=write.sources or tuple(self._source(each, policy.noise) for each in ids))
            if (ids := policy.noisy_ids(write))
            else write
            for write in policy.counted(writes)
        )
        self._seen.append((after, any(write.landed for write in counted)))
        return counted

    def _source(self, word: str, noise: tuple[Noise, ...]) -> str:
        for screen, is_answer in self._seen:
            if found := _place_among_ids(screen, word):
                place, path = found
                if is_answer and not place:
                    return "a new one"
                # Two searches each have a first result, so its place alone does not tell the row.
                name = _name_of_row(steady(screen, noise).tree.at(path), word)
                which = "shown after a write" if is_answer else "that were there"
                return f"number {place + 1} of those {which}" + f" ({name!r})" * bool(name)
        return UNSHOWN


def _name_of_row(holder: Element | None, word: str) -> str:
    """The first text of the row or list item that holds an id, or with none, of the element itself."""
    if holder is None or any(each.has(Flag.MASKED) for each in holder.lineage()):
        return ""
    row = next((each for each in holder.lineage() if each.attrs.get("role", each.tag) in _ROWS), holder)
    if row is holder and row.tag not in (*_ROWS, "a", "option"):
        return ""
    texts = (without_clocks(" ".join(text.replace(word, "").split())) for text in _texts(row))
    return next((text for text in texts if re.search(r"[^\W\d]", text)), "")[:80]


def _texts(element: Element) -> Iterator[str]:
    for each in () if element.has(Flag.MASKED) or element.tag in ("script", "style") else element.content:
        if not isinstance(each, Node):
            yield from _texts(each)
        elif each.tag == TEXT:
            yield each.text


def _place_among_ids(screen: Screen, word: str) -> tuple[int, str] | None:
    """Where an id stands among those that the screen offers in like places, from 0, and its element's path."""
    alone = re.compile(rf"(?<![^\W_]){re.escape(word)}(?![^\W_])")
    if alone.search(relative_to(screen.origin, screen.url)):
        return 0, ""
    held = [
        (node.tag, node.depth, name, text, index)
        for index, node in enumerate(screen.nodes)
        for name, text in node.attrs
        if name in ("href", "action", "formaction", "value", "id") or name.startswith(("data-", "hx-", "on"))
    ]
    if not (first := next((each for each in held if alone.search(each[3])), None)):
        return None
    like = re.compile(r"[\w-]+".join(map(re.escape, alone.split(first[3], maxsplit=1))))
    peers = dict.fromkeys(each[3] for each in held if each[:3] == first[:3] and like.fullmatch(each[3]))
    path = next(each.path for each in screen.tree.elements if each.index == first[4])
    return list(peers).index(first[3]) if first[3] in peers else 0, path
