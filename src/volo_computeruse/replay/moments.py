"""When two recordings of a step differ only in the moment at which each was caught."""

from collections import Counter
from collections.abc import Hashable, Iterator
from typing import TYPE_CHECKING, NamedTuple

from ..core.screen import Screen
from ..dom.noise import identity_less

if TYPE_CHECKING:
    from .graph import Edge


class Moment(NamedTuple):
    """A screen on which the step, or a wait after it, settled."""

    edge: "Edge"
    writes: Counter[Hashable]
    """All since the step began."""


def same_step(one: "Edge", other: "Edge") -> bool:
    """For two edges of one action after one history: whether one went through the moment at which the other ends."""
    is_alike = _ends_within(one, other) or _ends_within(other, one) or _scrolled_apart(one, other)
    return one.answer == other.answer and is_alike


def _scrolled_apart(one: "Edge", other: "Edge") -> bool:
    """Playwright brings an element into view another way each time that it has to try again, as on a busy machine."""
    if one.key.element is None or one.key.kind == "scroll" or one.outcome.loaded or one.sent != other.sent:
        return False
    ours, theirs = one.after.steady, other.after.steady
    return ours.identity.content == theirs.identity.content and _unscrolled(ours).hash == _unscrolled(theirs).hash


def _unscrolled(screen: Screen) -> Screen:
    nodes = (node._replace(state=tuple(pair for pair in node.state if pair[0] != "scroll")) for node in screen.nodes)
    return screen.cached("unscrolled", lambda: screen.changed(scroll=(0, 0), nodes=tuple(nodes)))


def same_load(one: "Edge", other: "Edge") -> bool:
    """Whether two runs did the same, with other timing, and have each just loaded the same page.

    Had they been caught at the same moments they would share a vertex, whatever their pages hold unseen.
    """
    is_alike = one.outcome.loaded and other.outcome.loaded and one.result == other.result
    return is_alike and one.after.writes == other.after.writes and _deeds(one) == _deeds(other)


def _deeds(last: "Edge") -> list[Hashable]:
    return [(edge.key, edge.answer) for edge in last.after.history() if edge.key.kind != "wait" or edge.key.under]


def passed_through(edge: "Edge", screen: str) -> bool:
    """Whether a screen with this hash, less noise, was one of the edge's passing frames."""
    frames = (frame for step in edge.steps for frame in step.passing)
    return any(identity_less(frame.screen, edge.policy.noise).hash == screen for frame in frames)


def _ends_within(early: "Edge", late: "Edge") -> bool:
    ends = [moment for moment in _moments(early) if not moment.edge.after.waits]
    return any(_is_at_or_before(end, moment) for moment in _moments(late) for end in ends)


def _is_at_or_before(end: Moment, moment: Moment) -> bool:
    last, other = end.edge.after, moment.edge.after
    is_pending = last.due is not None
    if (last.steady.hash, end.writes) == (other.steady.hash, moment.writes):
        return is_pending or not other.waits
    return is_pending and end.writes <= moment.writes and passed_through(moment.edge, last.steady.hash)


def _moments(edge: "Edge") -> Iterator[Moment]:
    todo = [Moment(edge, edge.sent)]
    while todo:
        yield (moment := todo.pop())
        todo += [Moment(wait, moment.writes + wait.sent) for wait in moment.edge.after.waits]
