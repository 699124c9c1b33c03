"""Choosing among the recordings of one action, when a run's history is not exactly a recorded one."""

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from itertools import combinations

from ..core.messages import UNSEEN
from ..core.screen import Screen
from ..core.urls import relative_to
from .graph import Edge
from .moments import same_step
from .trails import Trail, ignores_the_trail


def agree(edges: Sequence[Edge]) -> bool:
    """Whether they are one outcome, though perhaps caught at several moments."""
    results = {edge.result for edge in edges}
    return all(_are_moments_of_one_step(edges, {one, other}) for one, other in combinations(results, 2))


def _are_moments_of_one_step(edges: Sequence[Edge], results: set[Hashable]) -> bool:
    """Only runs with the same history can show that."""
    pairs = (pair for pair in combinations(edges, 2) if {pair[0].result, pair[1].result} == results)
    return any(one.before is other.before and same_step(one, other) for one, other in pairs)


def on_trail(edges: Sequence[Edge], trail: Trail) -> list[Edge]:
    """Those recorded when the page's scripts could remember just what they can now."""
    return [edge for edge in edges if edge.before.trail == trail or ignores_the_trail(edge)]


def as_fresh(edges: Sequence[Edge], taken: Sequence[Edge], start: Screen) -> list[Edge]:
    """A page may be shown only once, so a first load never answers for a later one, nor a later one for a first."""
    first = relative_to(start.origin, start.url).partition("#")[0]

    def fits(edge: Edge) -> bool:
        if not edge.outcome.loaded or any(write.method != UNSEEN for write in edge.outcome.writes):
            return True
        return _loaded_before(edge, edge.before.history(), first) == _loaded_before(edge, taken, first)

    return [edge for edge in edges if fits(edge)]


def _loaded_before(load: Edge, history: Iterable[Edge], first: str) -> tuple[bool, bool]:
    """Ever, and since the last write."""
    states = {edge.after.writes for edge in history if edge.outcome.loaded and edge.address == load.address}
    if load.address == first:
        states.add(0)
    return bool(states), load.before.writes in states


def in_order(edges: Sequence[Edge], asked: Counter[str]) -> list[Edge]:
    """Those recorded after the server was asked just what this run has asked it."""

    def fits(edge: Edge) -> bool:
        then = Counter(resource for earlier in edge.before.history() for resource in earlier.asks)
        same_count = all(then[resource] == asked[resource] for resource in edge.asks)
        return bool(edge.asks) and same_count and then.keys() == asked.keys()

    return [edge for edge in edges if fits(edge)]


def other_route(edge: Edge, trail: Trail, taken: Sequence[Edge]) -> str:
    """In words, how the way to a recorded edge differs from this run's."""
    for marks, others, history, phrase in (
        (edge.before.trail, trail, edge.before.history(), "only after `{}`, with what the page held then"),
        (trail, edge.before.trail, reversed(taken), "never after `{}`"),
    ):
        unshared = {(mark.content, mark.action) for mark in marks if mark not in others}
        for earlier in history:
            if (earlier.content, earlier.alias) in unshared:
                return phrase.format(earlier.step.event.describe())
    return "only after the same steps in another order"
