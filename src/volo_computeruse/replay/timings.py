"""Where an agent races the page's own timers, recorded runs with the same actions differ in which came first.

Replay keeps to the earliest of them. What a later one went on to do can be reached only with that run's timing.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from ..store.recording import Episode
from .graph import WAIT, Edge, Graph, Vertex
from .keys import Key

Timing = Mapping[Vertex, Edge]
"""What came next for one recorded run, wherever it stood. Each edge has that run's own step."""
Actions = Sequence[Sequence[Key]]
"""Each as it was asked, and then as it may have been recorded."""


def begins_with(keys: Sequence[Key], first: Actions) -> bool:
    return len(keys) >= len(first) and all(key in spellings for key, spellings in zip(keys, first, strict=False))


def other_timings(graph: Graph, actions: Actions, taken: Sequence[Edge]) -> Iterator[Timing]:
    """Of the runs that began with these actions and went another way. Latest first."""
    ways = {tuple(edge.after for edge in taken)}
    for episode in reversed(graph.episodes):
        edges = graph.course(episode)
        places = [place for place, edge in enumerate(edges) if edge.key.kind != WAIT.kind]
        if episode.role != "explore" and begins_with([edges[place].key for place in places], actions):
            way = tuple(edge.after for edge in edges[: [*places, None][len(actions)]])
            if not any(way == other[: len(way)] for other in ways):
                ways.add(way)
                yield _timing(episode, edges)


def _timing(episode: Episode, edges: Sequence[Edge]) -> Timing:
    own = set(map(id, episode.steps))
    return {
        edge.before: replace(edge, step=next((step for step in edge.steps if id(step) in own), edge.step))
        for edge in edges
    }
