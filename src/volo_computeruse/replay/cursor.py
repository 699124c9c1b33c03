"""Where one run stands in the graph, and which recorded edges can answer its next action."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from ..core.gap import GapReason
from ..core.screen import Screen
from ..core.tree import Flag
from ..core.urls import relative_to
from ..dom.noise import path_of
from .back import Departure, backs
from .candidates import agree, as_fresh, in_order, on_trail, other_route
from .forms import Form
from .graph import END, WAIT, Edge, Graph, Vertex
from .keys import Key, alias_of
from .moments import same_load
from .near_clicks import near_clicks, needs_a_caret, still_lost
from .timings import Timing
from .trails import Trail, trail_after

ANOTHER_ADDRESS = "the same element by another address"
ABSENT_TARGET = "the target is absent, hidden or disabled"
STORED_SCREEN = "reads answered from the stored screen"
LOADED_ELSEWHERE = "a load of this URL by another step"
PLAIN_FIELD = "a plain field filled another way"
BACK_ELSEWHERE = "back, as recorded after leaving this page the same way"
NEAR_CLICK = "a click near a recorded one, which only moved the focus"
STEADY_POLL = "a longer wait, on a poll that was seen to change nothing"
_SHORTEST_WATCH = 2.0
_TAKES_THE_FOCUS = frozenset({"click", "check", "uncheck", "type", "key", "keystrokes", "focus"})


@dataclass(frozen=True)
class Miss:
    reason: GapReason
    detail: str


@dataclass(frozen=True)
class Found:
    edges: Sequence[Edge]
    exact: bool = False
    """They were recorded after just this run's history."""
    inference: str | None = None


class Cursor:
    def __init__(self, graph: Graph, *, infer: bool, timing: Timing | None = None) -> None:
        self.graph, self.infer, self._timing = graph, infer, timing or {}
        self.vertex = graph.root
        self.draft: Screen | None = None
        """The vertex's form, filled as it was never seen."""
        self.exact = True
        self.taken: list[Edge] = []
        self._asked: Counter[str] = Counter()
        self._trail: Trail = ()
        self._departure: Departure | None = None
        self.lost_carets: frozenset[str] = frozenset()
        """The fields in whose text a click that was recorded at another point has put the caret."""

    @property
    def screen(self) -> Screen:
        return self.draft or self.vertex.screen

    @property
    def trail(self) -> Trail:
        return self.vertex.trail if self.exact else self._trail

    @property
    def upcoming(self) -> Edge | None:
        """What came next for the recorded run whose timing this one has."""
        return self._timing.get(self.vertex) if self.exact else None

    def follow(self, edge: Edge, kind: str, *, exact: bool, inference: str | None = None) -> None:
        """`kind` is what the run did, which a load by another step may answer."""
        if kind != "wait":
            by_address, is_known = kind == "navigate", not self.draft and kind != "reload"
            self._departure = Departure.of(edge, self.vertex, self.trail, by_address=by_address) if is_known else None
        if self.lost_carets or inference == NEAR_CLICK:
            self.lost_carets = still_lost(self.lost_carets, edge, is_elsewhere=inference == NEAR_CLICK)
        if not exact:
            self._trail = trail_after(self.trail, edge)
        self.vertex, self.draft, self.exact = edge.after, None, exact
        self._asked.update(edge.asks)
        self.taken.append(edge)

    def find(self, key: Key, target: str, *, asks_for_history: bool = False) -> Found | None:
        own = self.vertex.edges.get(key, []) if self.exact else []
        if own and (self.infer or any(target in edge.targets for edge in own)):
            return self._found(own, key, target, exact=True)
        if asks_for_history:  # only a run with the same actions can answer, however its waits fell
            edges = self.vertex.edges.get(key, [])
            is_alike = not self.draft and _causes(self.taken) == _causes(self.vertex.history())[::-1]
            return Found(edges[:1]) if edges and is_alike else None
        if key == END and self.exact and not own and self.vertex.due is None:
            return None  # nothing is pending, whatever was for a peer
        if key.kind in ("back", "forward"):
            found = backs(self.graph, self.vertex, key, self._departure) if self.infer and not self.draft else []
            return Found(found, inference=BACK_ELSEWHERE) if found else None
        if self.lost_carets and needs_a_caret(key, self.screen, self.lost_carets):
            return None
        alias = alias_of(key, self.screen)
        edges = [] if self.draft else self.graph.edges_from(self.vertex.state, alias)
        if not self.infer:
            edges = [edge for edge in edges if edge.key == key and target in edge.targets]
        if edges:
            own = [edge for edge in edges if edge.before is self.vertex and self.exact]
            return self._found(own or edges, key, target, exact=bool(own))
        if self.infer and self.exact and not self.draft and (via := self.vertex.via):
            twins = (edge.after for edge in self.graph.edges if key in edge.after.edges and same_load(via, edge))
            if twin := next(twins, None):
                return self._found(twin.edges[key], key, target, exact=True)
        if self.infer and (loads := self._loads(key)):
            return Found(loads, inference=LOADED_ELSEWHERE)
        if self.infer and not self.draft and (clicks := near_clicks(self.graph, self.vertex, alias)):
            return Found(clicks, inference=NEAR_CLICK)
        return self._with_other_focus(alias) if self.infer else None

    def choose(self, found: Found) -> Edge | Miss:
        edges = found.edges
        if found.exact:
            timed = (edge for edge in edges if self.upcoming and edge.after is self.upcoming.after)
            return (
                next(timed, edges[0])
                if agree(edges)
                else Miss("diverged", "the site did different things after this history")
            )
        if found.inference != LOADED_ELSEWHERE and edges[0].key.kind in ("navigate", "reload"):
            edges = [*edges, *self._loads(edges[0].key)]  # another load of it may be the one whose turn it is
        if not (edges := as_fresh(edges, self.taken, self.graph.root.screen)):
            return Miss("unrecorded", "no second load of this page was recorded, and it may be shown only once")
        if not (edges := on_trail(edges, self.trail)):
            route = other_route(found.edges[0], self.trail, self.taken)
            return Miss("unrecorded", f"it was recorded on this screen, but {route}; the page may remember that")
        if not agree(edges) or any(map(self.graph.may_vary, edges)):
            if not (edges := in_order(edges, self._asked)):
                return Miss("exhausted", "its answer changes, and none was recorded after what this run has asked")
            if not agree(edges):
                return Miss("diverged", "it had several outcomes, and their order cannot decide between them")
        # Noise that is learned later adds peers. The run stays on the screens that its model calls were taped on.
        detail = self.vertex.screen.identity.detail
        return min(
            edges, key=lambda edge: (edge.before is not self.vertex, edge.before.screen.identity.detail != detail)
        )

    def fill_plain_field(self, key: Key) -> bool:
        if not (self.infer and key.kind == "type" and key.element and not (key.options or key.under)):
            return False
        reached = Form.around(self.graph, self.vertex).fill(self.screen, key.element, key.value)
        if reached is None:
            return False
        self._trail, self._departure, self.lost_carets = self.trail, None, self.lost_carets - {key.element}
        self.exact = self.exact and reached is self.vertex
        self.vertex, self.draft = (reached, None) if isinstance(reached, Vertex) else (self.vertex, reached)
        return True

    def changes(self) -> list[Edge]:
        """What this screen was seen to become by waiting."""
        if upcoming := self.upcoming:
            return [upcoming] if upcoming.key == WAIT else []
        if own := self.vertex.edges.get(WAIT):
            return own[:1] if self.exact else own
        if self.vertex.due is None:  # a peer's timer was started by steps that this run did not take
            return []
        return [edge for peer in self._peers_in_time() for edge in peer.edges.get(WAIT, ())]

    def quiet(self) -> float:
        """The longest wait on this screen in which nothing was seen to change."""
        return max(peer.quiet for peer in self._peers_in_time())

    def only_polls(self) -> bool:
        """Whether all that is pending went round twice here, and no wait was ever seen to change this page."""
        polling = (peer for peer in self._peers_in_time() if peer.cycle and not peer.is_troubled)
        is_watched = any(peer.quiet >= max(2 * peer.cycle, _SHORTEST_WATCH) for peer in polling)
        pages = (edge.before.steady.url for edge in self.graph.edges if edge.key == WAIT)
        return self.infer and is_watched and path_of(self.vertex.steady.url) not in map(path_of, pages)

    def _peers_in_time(self) -> list[Vertex]:
        """Peers that were reached by the same action, and so have the same timers running."""
        arrival = self.vertex.via and self.vertex.via.alias
        return [peer for peer in self.graph.peers(self.vertex) if (peer.via and peer.via.alias) == arrival]

    def _found(self, edges: Sequence[Edge], key: Key, target: str, *, exact: bool) -> Found:
        as_recorded = any(edge.key == key and target in edge.targets for edge in edges)
        return Found(edges, exact, None if as_recorded else ANOTHER_ADDRESS)

    def _loads(self, key: Key) -> list[Edge]:
        screen = self.screen
        here = relative_to(screen.origin, screen.url)
        is_reload = key.kind == "reload" and not self.vertex.posted
        stays_in_document = "#" in key.value and key.value.partition("#")[0] == here.partition("#")[0]
        if key.under:
            return []
        if not is_reload and (key.kind != "navigate" or stays_in_document):
            return []

        def fits(edge: Edge) -> bool:
            after = edge.after.screen
            others = [[tab.id for tab in each.tabs if tab.id != each.tab] for each in (screen, after)]
            # A reload keeps the scroll position, and a fresh load has its own.
            scroll = screen.scroll if is_reload else (0, 0) if edge.key.kind == "reload" else after.scroll
            return others[0] == others[1] and (after.tab, after.viewport, after.scroll) == (
                screen.tab,
                screen.viewport,
                scroll,
            )

        return [edge for edge in self.graph.loads(self.vertex.writes, here if is_reload else key.value) if fits(edge)]

    def _with_other_focus(self, alias: Key) -> Found | None:
        """The action as recorded with these very values in the form, when another plain field had the focus."""
        if alias.kind not in _TAKES_THE_FOCUS or alias.element is None:
            return None
        form = Form.around(self.graph, self.vertex)
        vertices = form.vertices_with(form.values_on(self.screen))
        edges = [edge for vertex in vertices for edge in self.graph.edges_from(vertex.state, alias)]
        edges = [edge for edge in edges if not _depends_on_the_caret(edge, self.screen)]
        return Found(edges, inference=PLAIN_FIELD) if edges else None


def _causes(edges: Iterable[Edge]) -> list[Key]:
    return [edge.key for edge in edges if edge.step.event.starts_something]


def _depends_on_the_caret(edge: Edge, screen: Screen) -> bool:
    """Keys go to the end of a field that has the focus, and to the start of one that they first have to focus."""
    key = edge.alias
    if key.kind not in ("key", "keystrokes") or (key.kind == "key" and key.value in ("Tab", "Shift+Tab")):
        return False
    then, now = (each.tree.at(key.element) for each in (edge.before.screen, screen))
    if not (then and now):
        return True
    submits = key.kind == "key" and key.value == "Enter" and now.tag == "input"
    return then.has(Flag.FOCUSED) != now.has(Flag.FOCUSED) and not (submits and (edge.asks or edge.outcome.writes))
