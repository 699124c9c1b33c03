"""Choosing among the recordings of one action, when a run's history is not exactly a recorded one."""

from collections import Counter
from collections.abc import Iterable, Sequence

from ..core.screen import Screen
from .graph import Edge

_ENTERS_A_VALUE = frozenset({"type", "keystrokes", "check", "uncheck", "select", "upload"})


def agree(edges: Sequence[Edge]) -> bool:
    return all(edge.result == edges[0].result for edge in edges)


def in_order(edges: Sequence[Edge], taken: Sequence[Edge]) -> list[Edge]:
    """Of several outcomes, those recorded after the server was asked just what this run has asked it."""
    asked = _tally(taken)

    def fits(edge: Edge) -> bool:
        history = list(edge.before.history())
        then = _tally(history)
        same_count = all(then[resource] == asked[resource] for resource in edge.asks)
        return bool(edge.asks) and same_count and then.keys() == asked.keys()

    return [edge for edge in edges if fits(edge)]


def missing_input(edge: Edge, taken: Sequence[Edge], screen: Screen) -> str | None:
    """An input that went into the edge's writes from a field no longer on screen, and that this run never gave.

    The last page of a wizard looks the same whatever was entered on the first.
    """
    sent = {value for write in edge.outcome.writes for _, value in write.fields}
    given = _last_inputs(reversed(taken))
    for element, earlier in _last_inputs(edge.before.history()).items():
        matters = earlier.key.value in sent or earlier.key.kind not in ("type", "keystrokes")
        field, then = screen.tree.at(element), earlier.after.screen.tree.at(element)
        still_shown = field and then and (field.node.attrs, field.value) == (then.node.attrs, then.value)
        if matters and not still_shown and (element not in given or given[element].alias[3:] != earlier.alias[3:]):
            return earlier.step.event.describe()
    return None


def _last_inputs(latest_first: Iterable[Edge]) -> dict[str | None, Edge]:
    inputs: dict[str | None, Edge] = {}
    for edge in latest_first:
        if edge.outcome.loaded:
            break
        if edge.key.kind in _ENTERS_A_VALUE:
            inputs.setdefault(edge.alias.element, edge)
    return inputs


def _tally(edges: Iterable[Edge]) -> Counter[str]:
    return Counter(resource for edge in edges for resource in edge.asks)
