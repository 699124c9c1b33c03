"""A recording's episodes as one graph. docs/adr/0002-state-and-writes.md explains what a state is.

Episodes that begin alike share vertices, so the vertices form a tree of exact histories. Vertices with equal states are
peers: what was done at one can be answered at another.
"""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import permutations, takewhile

from ..core.events import ActionEvent, Outcome
from ..core.messages import UNSEEN
from ..core.noise import steady_words
from ..core.screen import Screen
from ..core.signals import Signal
from ..core.trouble import HELD, RELEASED
from ..core.urls import relative_to
from ..core.writes import Write, WritePolicy
from ..dom.ids import IdSources
from ..dom.noise import identity_less, steady
from ..store.contents import Role
from ..store.recording import Episode, Recording, Step
from .blinks import Blinks
from .keys import Key, alias_of, key_of
from .moments import passed_through, same_step
from .odd_runs import overruling
from .signals import rulings_of, with_all_details
from .trails import Trail, leaves_a_mark, trail_after

WAIT = Key("wait", None, None, "", "")
END = WAIT._replace(kind="end")
RELEASE = WAIT._replace(under=RELEASED)
_SOON = 0.3
_CAN_ACT_UNSEEN = frozenset(
    {"click", "key", "key_down", "key_up", "keystrokes", "mouse_down", "mouse_up", "drag", "dispatch"}
)


@dataclass(eq=False)
class Vertex:
    screen: Screen
    steady: Screen
    """The screen less its noise, by which it is compared."""
    writes: int
    """A number for the sequence of writes that have landed, and of other steps that changed the state."""
    unseen: int
    """A number for the actions and timers since the last load that showed no effect, and so may have a hidden one."""
    due: float | None
    via: "Edge | None" = None
    posted: tuple[Write, ...] = ()
    """The writes that this document was the answer to. Reloading it would send them again."""
    edges: dict[Key, list["Edge"]] = field(default_factory=dict)
    quiet: float = 0
    """The longest recorded wait here in which nothing changed."""
    cycle: float = 0
    """If only polls are pending here, the slowest one's period."""
    is_troubled: bool = False
    """A request of this document was held back or failed."""
    is_held: bool = False
    """It is still waiting for that reply."""
    refusals: set[tuple[str, str]] = field(default_factory=set)
    _trail: Trail | None = None

    @cached_property
    def state(self) -> Hashable:
        return self.steady.identity.detail, self.writes, self.unseen, self.posted

    @property
    def waits(self) -> list["Edge"]:
        return self.edges.get(WAIT, [])

    @property
    def trail(self) -> Trail:
        """Worked out on demand: a run that keeps to a recorded history never needs it."""
        if self._trail is None:
            unknown = list(takewhile(lambda edge: edge.after._trail is None, self.history()))
            for edge in reversed(unknown):
                edge.after._trail = trail_after(edge.before._trail or (), edge)
        return self._trail or ()

    def history(self) -> Iterator["Edge"]:
        """The edges that led here, last first."""
        edge = self.via
        while edge:
            yield edge
            edge = edge.before.via


@dataclass(eq=False)
class Edge:
    key: Key
    step: Step
    outcome: Outcome
    """The step's outcome, without the writes that the task ignores."""
    before: Vertex
    after: Vertex
    policy: WritePolicy
    blinks: Blinks
    targets: set[str] = field(default_factory=set)
    """The selectors by which it was recorded."""
    steps: list[Step] = field(default_factory=list)
    """Every recording of it. They may have caught other passing frames."""

    @cached_property
    def alias(self) -> Key:
        return alias_of(self.key, self.before.screen)

    @property
    def content(self) -> str:
        """What the page said and held when it was done."""
        return self.blinks.content_of(self.before.steady)

    @cached_property
    def leaves_a_mark(self) -> bool:
        return leaves_a_mark(self)

    @cached_property
    def result(self) -> Hashable:
        """Equal for two edges if an agent, and the judge, could not tell them apart."""
        return self.after.steady.hash, frozenset(self.sent.items()), self.answer

    @property
    def signals(self) -> tuple[Signal, ...]:
        return with_all_details([step.outcome for step in self.steps])

    @cached_property
    def sent(self) -> Counter[Hashable]:
        return Counter(self.policy.of_a_step(self.outcome.writes))

    @cached_property
    def answer(self) -> Hashable:
        """All of its result but the screen and the writes."""
        outcome = self.outcome
        files = tuple((download.suggested_filename, download.content) for download in outcome.downloads)
        failed = outcome.failure and outcome.failure.timeout
        noise = self.policy.noise
        dialogs = tuple(replace(each, message=steady_words(each.message, "dialog", noise)) for each in outcome.dialogs)
        value = steady_words(repr(outcome.value), "result", noise, self.step.event.value)
        return failed, dialogs, files, value, rulings_of(outcome)

    @cached_property
    def address(self) -> str:
        """Of the document that it led to."""
        screen = self.after.screen
        return relative_to(screen.origin, screen.url).partition("#")[0]

    @property
    def asks(self) -> tuple[str, ...]:
        """What it asked of the server, which may answer otherwise the next time."""
        return (*self.outcome.fetched, *(write.path for write in self.outcome.writes if not write.landed))


class Graph:
    def __init__(self, recording: Recording, policy: WritePolicy) -> None:
        self.policy = recording.fitted(policy)
        self.edges: list[Edge] = []
        self.episodes = list(recording.episodes)
        self.origins = list(dict.fromkeys(episode.origin for episode in recording.episodes if episode.origin))
        self._sequences: dict[Hashable, int] = {}
        self._peers: dict[Hashable, list[Vertex]] = defaultdict(list)
        self._loads: dict[tuple[int, str], list[Edge]] = defaultdict(list)
        self._by_alias: dict[Hashable, dict[Key, list[Edge]]] = {}
        self._blinks = Blinks()
        self._roots: dict[str, Vertex] = {}
        probes_last = sorted(recording.episodes, key=lambda episode: episode.role == "explore")  # so that they give way
        self._ends = {id(episode): self._add_episode(episode) for episode in probes_last}
        self._join_moments()
        self.root = next(iter(self._roots.values()))
        self.reference = self.course(recording.episodes[0])
        self.memo: dict[Hashable, object] = {}

    @property
    def knowledge(self) -> tuple[int, float]:
        """Grows whenever an episode adds something that replay can use."""
        vertices = [vertex for peers in self._peers.values() for vertex in peers]
        facts = sum(len(each.refusals) for each in vertices)
        facts += sum(len(each.details) for edge in self.edges if edge.outcome.signals for each in edge.signals)
        return len(self.edges) + facts, sum(each.quiet for each in vertices)

    def extend(self, probe: Episode) -> None:
        """Add an `explore` episode, as if the recording had ended with it."""
        self._add_episode(probe)
        self._join_moments()
        self._by_alias.clear()
        self.memo.clear()
        self.__dict__.pop("_changeable", None)

    def course(self, episode: Episode) -> list[Edge]:
        return list(self._ends[id(episode)].history())[::-1]

    def contradiction(self, episode: Episode) -> "tuple[Edge, Edge] | None":
        """The first step where the site did one thing before and another in this episode, after the same history."""
        for edge in self.course(episode):
            if edge.key.kind in (WAIT.kind, END.kind):  # which of its changes a busy page is caught in is timing
                continue
            siblings = edge.before.edges[edge.key]
            for other in siblings[: siblings.index(edge)]:
                if _answers(other) == _answers(edge) and not same_step(other, edge):
                    return other, edge
        return None

    def peers(self, vertex: Vertex) -> list[Vertex]:
        return self._peers[vertex.state]

    def edges_from(self, state: Hashable, alias: Key) -> list[Edge]:
        """Every recording of this action in this state."""
        if state not in self._by_alias:
            index = self._by_alias[state] = defaultdict(list)
            for edge in (edge for peer in self._peers[state] for edges in peer.edges.values() for edge in edges):
                index[edge.alias].append(edge)
        return self._by_alias[state].get(alias, [])

    def loads(self, writes: int, url: str) -> list[Edge]:
        """Every full load of a URL, by a step that wrote nothing, with these writes behind it."""
        return self._loads.get((writes, url), [])

    def may_vary(self, edge: Edge) -> bool:
        """Whether it asks the server for something that was seen to change with no write to explain it."""
        return any((edge.before.writes, resource) in self._changeable for resource in edge.asks)

    @cached_property
    def _changeable(self) -> set[tuple[int, str]]:
        repeats: dict[Hashable, list[Edge]] = defaultdict(list)
        for edge in self.edges:
            if edge.outcome.fetched and not (edge.outcome.loaded or edge.outcome.writes or edge.after.is_troubled):
                screen = edge.before.screen
                repeats[edge.before.writes, edge.asks, edge.alias, relative_to(screen.origin, screen.url)].append(edge)
        return {
            (edge.before.writes, resource)
            for edges in (*repeats.values(), *self._loads.values())
            if len({edge.after.steady.identity.content for edge in edges}) > 1
            for edge in edges
            for resource in edge.asks
        }

    def _add_episode(self, episode: Episode) -> Vertex:
        start = steady(episode.start, self.policy.noise)
        if start.hash not in self._roots:
            root = self._roots[start.hash] = Vertex(episode.start, start, 0, 0, episode.due)
            self._peers[root.state].append(root)
        vertex = self._roots[start.hash]
        ids, is_odd = IdSources([episode.start]), episode.role in ("odd", "explore")
        stood = 0.0
        for step, own in zip(episode.steps, episode.screens(), strict=False):
            writes = ids.counted(self.policy, step.outcome.writes, step.after)
            if step.refused and not step.under:
                vertex.refusals.add((step.event.kind, step.event.target))
            elif not step.under and _is_quiet_wait(
                step, replace(vertex, steady=steady(own, self.policy.noise)) if is_odd else vertex, self.policy
            ):
                vertex.quiet = max(vertex.quiet, watched := stood + step.seconds + step.late)
                vertex.cycle = max(vertex.cycle, step.cycle)
                # A clock's tick or a poll changes nothing that counts, and yet the next wait is timed from it.
                if step.outcome.messages or step.after.identity.detail != own.identity.detail:
                    stood = watched
            elif after := self._add_step(vertex, step, episode.origin, writes, episode.role):
                # The vertex may be another run's, caught sooner. This run then stood on the later screen throughout.
                if not step.under and _is_quiet_wait(
                    step, replace(vertex, steady=steady(own, self.policy.noise)), self.policy
                ):
                    after.quiet = max(after.quiet, step.seconds)
                vertex, stood = after, 0
            else:
                break
        return vertex

    def _join_moments(self) -> None:
        """A run that left a half-drawn screen at once never saw the rest, which another run of the step may have."""
        groups = [edge.before.edges[edge.key] for edge in self.edges if edge.before.edges[edge.key][0] is edge]
        for early, late in (pair for group in groups for pair in permutations(group, 2)):
            half, whole = early.after, late.after
            if half.waits or half.due is None or early.sent != late.sent or early.answer != late.answer:
                continue
            if passed_through(late, half.steady.hash) and not passed_through(early, whole.steady.hash):
                event = ActionEvent(kind="wait", screen=half.screen.hash, screen_after=whole.screen.hash)
                seconds = half.quiet + max(late.step.seconds - early.step.seconds, _SOON)
                self._add_step(half, Step(event, {"ok": True}, whole.screen, due=whole.due, seconds=seconds), "", ())

    def _add_step(
        self, before: Vertex, step: Step, origin: str, writes: tuple[Write, ...], role: Role = "fill"
    ) -> Vertex | None:
        """None where a probe has to give way."""
        key = key_of(step.event, origin)._replace(under=step.under)
        outcome = replace(step.outcome, writes=writes)
        after = Vertex(step.after, steady(step.after, self.policy.noise), before.writes, 0, step.due)
        edge = after.via = Edge(key, step, outcome, before, after, self.policy, self._blinks)
        if key == WAIT and not (outcome.loaded or outcome.messages or outcome.fetched):
            self._blinks.note_wait(before.steady, after.steady)
        after.writes = self._writes_after(edge)
        if outcome.loaded:
            shown = relative_to(step.after.origin, step.after.url).partition("#")[0].partition("?")[0]
            after.posted = tuple(
                w
                for w in outcome.writes
                if w.channel != "socket" and w.path == shown and not 300 <= (w.status or 0) < 400
            )
        else:
            after.posted, after.is_troubled = before.posted, before.is_troubled
            after.is_held = before.is_held and step.under != RELEASED
            after.unseen = self._number((before.unseen, edge.alias)) if _had_no_visible_effect(edge) else before.unseen
        if rulings := rulings_of(outcome):  # a page may remember a made-up reply without showing it
            after.unseen = self._number((after.unseen, rulings))
        if step.under:  # a page that looks as ever may remember the fault
            after.unseen, after.is_troubled = self._number((before.unseen, edge.alias)), True
            after.is_held |= step.under == HELD and outcome.troubled
        if role == "explore" and self._is_needlessly_held(edge):
            return None
        siblings = before.edges.setdefault(key, [])
        if not (twin := next((other for other in siblings if other.result == edge.result), None)):
            if role in ("odd", "explore") and (earlier := overruling(siblings, edge)):
                earlier.targets.add(step.event.target)
                return earlier.after
            if role == "explore" and any(_answers(other) == _answers(edge) for other in siblings):
                return None
            siblings.append(twin := edge)
            self.edges.append(edge)
            self._peers[after.state].append(after)
            self._index_load(edge)
        twin.targets.add(step.event.target)
        twin.steps.append(step)
        return twin.after

    def _is_needlessly_held(self, probe: Edge) -> bool:
        """The task has come to ignore its write, or another run has seen what the site really does."""
        if not any(write.was_held for write in probe.step.outcome.writes):
            return False
        others = (edge for peer in self._peers[probe.before.state] for each in peer.edges.values() for edge in each)
        return not _is_held(probe) or any(
            other.alias == probe.alias and _answers(other) == _answers(probe) and not _is_held(other)
            for other in others
        )

    def _index_load(self, edge: Edge) -> None:
        outcome, screen = edge.outcome, edge.after.screen
        # Any dialog but an alert on a plain load may have come from the page that was left.
        is_plain = edge.key.kind in ("navigate", "reload")
        if edge.key.under or any(not is_plain or dialog.type == "beforeunload" for dialog in outcome.dialogs):
            return
        if (
            outcome.loaded
            and all(write.method == UNSEEN for write in outcome.writes)
            and not outcome.failure
            and edge.key.kind not in ("back", "forward")
        ):
            asked = {edge.key.value} if edge.key.kind == "navigate" else set()
            # A click, or an address that redirects, may be what made the change. Loading its landing page would not.
            is_indirect = outcome.changed_state or any(
                each.channel == "document" and each.status in (302, 303) for each in outcome.messages
            )
            landed = set() if is_indirect and not is_plain else {relative_to(screen.origin, screen.url)}
            for url in asked if asked and is_indirect else asked | landed:
                self._loads[edge.before.writes, url].append(edge)

    def _writes_after(self, edge: Edge) -> int:
        before = edge.before
        taken = (write for write in edge.outcome.writes if (write.landed or write.was_cut) and write.method != UNSEEN)
        if landed := Counter(map(self.policy.identity, taken)):
            return self._number((before.writes, frozenset(landed.items())))
        if edge.outcome.changed_state:
            # What an address does is the same from any page, as `loads` has it too.
            page = "" if edge.key.kind == "navigate" and edge.outcome.loaded else before.steady.identity.content
            return self._number((before.writes, page, edge.alias))
        return before.writes

    def _number(self, sequence: Hashable) -> int:
        return self._sequences.setdefault(sequence, len(self._sequences) + 1)


def _is_held(edge: Edge) -> bool:
    return any(write.was_held for write in edge.outcome.writes)


def _answers(edge: Edge) -> object:
    """What the agent's handlers said in the middle of it."""
    dialogs = [(dialog.accepted, dialog.text) for dialog in edge.outcome.dialogs if dialog.type != "alert"]
    return dialogs, rulings_of(edge.outcome)


def _is_quiet_wait(step: Step, before: Vertex, policy: WritePolicy) -> bool:
    outcome = step.outcome
    happened = outcome.loaded or outcome.dialogs or outcome.downloads or policy.counted(outcome.writes)
    unchanged = identity_less(step.after, policy.noise).detail == before.steady.identity.detail
    outlasted_the_timers = before.due is not None and step.due is None
    was_heard = outcome.signals or outcome.routed
    is_news = happened or was_heard or outlasted_the_timers or outcome.changed_state
    return step.event.kind == "wait" and unchanged and not is_news


def _had_no_visible_effect(edge: Edge) -> bool:
    before, key = edge.before.steady, edge.key
    if key == WAIT:
        return before.identity.detail == edge.after.steady.identity.detail and edge.after.due is None
    if key.kind not in _CAN_ACT_UNSEEN or edge.outcome.failure or edge.after.writes != edge.before.writes:
        return False
    if before.identity.content != edge.after.steady.identity.content or key.value in ("Escape", "Tab", "Shift+Tab"):
        return False
    target = before.tree.at(edge.alias.element)
    only_focuses = key.kind == "click" and target is not None and target.is_text_field and not target.value
    return not only_focuses
