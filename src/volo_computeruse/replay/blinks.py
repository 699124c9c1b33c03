"""An editor's caret blinks, and which half of a blink an action met is nothing that a page remembers."""

from collections.abc import Sequence
from itertools import islice, takewhile

from ..core.screen import Screen
from ..core.tree import TEXT, Flag, Node


class Blinks:
    """Screens that a page goes to and fro between by itself, and that differ only in whether something blank shows."""

    def __init__(self) -> None:
        self._seen: set[tuple[str, str]] = set()
        self._first_halves: dict[str, str] = {}

    def note_wait(self, before: Screen, after: Screen) -> None:
        """The page went from one to the other, and sent nothing."""
        one, other = before.identity.content, after.identity.content
        if one != other and (one, other) not in self._seen:
            self._seen.add((one, other))
            if (other, one) in self._seen and _only_blanks_differ(before.nodes, after.nodes):
                self._first_halves[max(one, other)] = min(one, other)

    def content_of(self, screen: Screen) -> str:
        """Its content's digest, which is the same for both halves of a blink."""
        return self._first_halves.get(screen.identity.content, screen.identity.content)


def _only_blanks_differ(before: Sequence[Node], after: Sequence[Node]) -> bool:
    return len(before) == len(after) and all(
        _apart_from_showing(one) == _apart_from_showing(other) and (one.flags == other.flags or _is_blank(before, at))
        for at, (one, other) in enumerate(zip(before, after, strict=True))
    )


def _apart_from_showing(node: Node) -> Node:
    attrs = tuple(pair for pair in node.attrs if pair[0] not in ("style", "class", "hidden"))
    return node._replace(attrs=attrs, flags=node.flags & ~(Flag.VISIBLE | Flag.UNRENDERED), box=None, style=())


def _is_blank(nodes: Sequence[Node], at: int) -> bool:
    inside = takewhile(lambda node: node.depth > nodes[at].depth, islice(nodes, at + 1, None))
    return all(node.tag in ("div", "span", TEXT) and not node.text.strip() for node in (nodes[at], *inside))
