"""Going back, for a run whose whole history was never recorded.

What comes back depends on the page that was left: its address, what it held, and how far it was scrolled. It does not
depend on how the run came to that page.
"""

from collections.abc import Hashable
from typing import NamedTuple

from ..core.tree import Flag
from ..core.urls import relative_to
from .graph import WAIT, Edge, Graph, Vertex
from .keys import Key
from .trails import Trail


class Departure(NamedTuple):
    """A run's last step, if that led to another address in the same tab."""

    state: Hashable
    trail: Trail
    address: str
    way: Key | None
    """None for a load that left the page just as it stood. A click may scroll first, or run a script."""

    @classmethod
    def of(cls, edge: Edge, left: Vertex, trail: Trail, *, by_address: bool) -> "Departure | None":
        before, after = left.screen, edge.after.screen
        if (before.url, before.origin) == (after.url, after.origin):  # most steps, and quicker to tell
            return None
        if _address(left) == _address(edge.after) or before.tab != after.tab or edge.outcome.writes or edge.key.under:
            return None
        link = before.tree.at(edge.alias.element) if edge.key.kind == "click" and not by_address else None
        if not (by_address or link):
            return None
        is_plain = by_address or bool(link and link.tag == "a" and link.has(Flag.EXPOSED))
        return cls(left.state, trail, _address(left), None if is_plain and edge.outcome.loaded else edge.alias)


def backs(graph: Graph, vertex: Vertex, key: Key, departure: Departure | None) -> list[Edge]:
    """The recordings of `back` here that came straight after such a departure, and returned to its page."""
    if departure is None or key.kind != "back":
        return []
    edges = graph.edges_from(vertex.state, key)
    return [edge for edge in edges if _address(edge.after) == departure.address and _came_by(edge) == departure]


def _came_by(back: Edge) -> Departure | None:
    last = next((edge for edge in back.before.history() if edge.key != WAIT), None)
    if last is None:
        return None
    return Departure.of(last, last.before, last.before.trail, by_address=last.key.kind == "navigate")


def _address(vertex: Vertex) -> str:
    return relative_to(vertex.screen.origin, vertex.screen.url)
