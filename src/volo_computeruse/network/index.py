"""Which recorded reply answers a request: the one to the same request, with the same writes behind it."""

import math
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from ..core.gap import GapReason
from ..core.messages import READ_METHODS, Field, Message
from ..core.noise import Noise, names_an_id
from ..core.templates import with_holes
from ..core.writes import Write, WritePolicy
from ..store.archive import Archive, Exchange, RecordedVisit, SocketMessage
from ..writes.operation import Context
from ..writes.reader import steady_fields, writes_of
from .echoes import CALLBACK, without_callback
from .secrets import content_type

State = Counter[Write]
_LISTED = 3
_DATA = ("query", "body")
_SOCKET_WRITE_SECONDS = 0.25
"""Nothing says when a message on a socket took effect."""


@dataclass(frozen=True)
class Miss:
    reason: GapReason
    request: str
    detail: str
    fix: str = ""
    """If recording again would not help."""


class Answer(NamedTuple):
    visit: RecordedVisit
    exchange: Exchange


class _Change(NamedTuple):
    write: Write
    began: float
    ended: float


def now() -> float:
    return time.monotonic_ns() / 1e9  # under the gate, time.monotonic follows the page's clock


class Index:
    """An archive, arranged for one task's `writes` and the recording's noise."""

    def __init__(self, archive: Archive, policy: WritePolicy, noise: tuple[Noise, ...] = ()) -> None:
        visits, self._noisy = archive.visits, replace(policy, noise=noise)
        # An id may say which thing is asked for, so another one never gets its reply.
        words = tuple(each for each in noise if each.place == "field" and each.part and not names_an_id(each.name))
        lacks = {"messages": not all(each.is_exact for each in visits), "ports": len({v.origin for v in visits}) > 1}
        self.archive, self.policy = archive, replace(policy, noise=words, lacks=frozenset(filter(lacks.get, lacks)))
        self._masked = {name for visit in visits for name in visit.masked}
        self._answers: dict[Hashable, list[Answer]] = defaultdict(list)
        self.by_path: dict[tuple[str, str], list[Answer]] = defaultdict(list)
        self._callbacks: dict[str, str] = {}
        self._writes: dict[int, list[Write]] = {}
        self._changes: dict[int, list[_Change]] = defaultdict(list)
        for visit in visits:
            context = Context(typed=set(visit.typed))
            for each in visit.exchanges:
                message = each.message
                self._answers[self._place(message, each.kind, is_exact=visit.is_exact)].append(Answer(visit, each))
                self.by_path[message.method, message.path].append(Answer(visit, each))
                self._callbacks.update((message.path, f.name) for f in message.fields if f.value == CALLBACK)
                context.page = each.page
                self._classify(visit, each, context)

    def _classify(self, visit: RecordedVisit, exchange: Exchange, context: Context) -> None:
        rows: list[tuple[Exchange | SocketMessage, float, float]] = [
            (each, each.at, each.at + _SOCKET_WRITE_SECONDS) for each in exchange.sent
        ]
        # A 307 sends the same write on, and a write that streams its reply may be at work until the end.
        if exchange.kind in ("whole", "stream") and exchange.message.status not in (307, 308):
            rows.append((exchange, exchange.began, exchange.end.at if exchange.end else exchange.answered or math.inf))
        for row, began, ended in rows:
            found = writes_of(row.message, context, self._masked)
            counted = (each for each in found if (each.landed or each.was_cut) and self._noisy.counted([each]))
            self._writes[id(row)] = writes = list(map(self.policy.essence, counted))
            self._changes[id(visit)] += [_Change(write, began, ended) for write in writes]

    def ignores(self, message: Message) -> bool:
        return not self._noisy.counted(writes_of(message) or [self.key(message, is_exact=True)])

    def writes(self, row: Exchange | SocketMessage) -> list[Write]:
        return self._writes.get(id(row), [])

    def key(self, message: Message, *, is_exact: bool, masked: Collection[str] = ()) -> Write:
        """A request, as far as it decides the answer. Format 1's are compared only on what it kept."""
        values = steady_fields(message.fields, message, {*self._masked, *masked})
        values = tuple(self._less_noise(each, message) for each in values) if self.policy.noise else values
        if is_exact:
            values = tuple(each for each in values if each.part != "port" or "ports" not in self.policy.lacks)
        else:
            values = tuple(
                replace(each, path=(each.name.removeprefix("?"),), type="unknown") if each.part in _DATA else each
                for each in values
                if each.part in _DATA or each.name == "header range" or (each.part, each.type) == ("cookie", "text")
            )
        return replace(self.policy, lacks=frozenset()).essence(Write(message.method, message.path, values=values))

    def _less_noise(self, field: Field, message: Message) -> Field:
        """What names the visit in a write names it in reads too. A message on a socket has no path of its own."""
        name = field.name.removeprefix("?")
        templates = [
            each.part
            for each in self.policy.noise
            if each.name.removeprefix("?") == name
            and ("session" in name or (each.method == message.method and each.covers(message.path or each.path)))
        ]
        return replace(field, value=with_holes(field.value, templates)) if templates else field

    def _place(self, message: Message, kind: str, *, is_exact: bool, masked: Collection[str] = ()) -> Hashable:
        if kind == "asset":
            message = replace(message, fields=tuple(each for each in message.fields if each.part != "cookie"))
        is_page = is_exact and message.channel == "document"
        sort = kind if kind in ("asset", "socket") else ""
        return is_exact, is_page, sort, self.key(message, is_exact=is_exact, masked=masked)

    def find(self, message: Message, kind: str, masked: Collection[str] = ()) -> tuple[Hashable, list[Answer]]:
        """The request's key, and all that was answered to it. `masked` is what format 1 would have left out."""
        old = self._answers.get(self._place(message, kind, is_exact=False, masked=masked), [])
        if kind == "asset" and (name := self._callbacks.get(message.path)):
            message, kind = without_callback(message, name), "whole"
        return (place := self._place(message, kind, is_exact=True)), old + self._answers.get(place, [])

    def tally(self, writes: Iterable[Write]) -> State:
        return Counter({write: 1 if self._is_once(write) else number for write, number in Counter(writes).items()})

    def _is_once(self, write: Write) -> bool:
        return write.method == "GET" or self.policy.may_repeat(write)

    def begun(self, visit: RecordedVisit, before: float = math.inf) -> State:
        return self.tally(each.write for each in self._changes[id(visit)] if each.began < before)

    def last_write(self, visit: RecordedVisit, before: float) -> float:
        return max((each.began for each in self._changes[id(visit)] if each.began < before), default=0)

    def had_behind(self, answer: Answer, state: State) -> bool:
        """A write that was on its way at the same time may or may not have been behind it."""
        began, answered = answer.exchange.began, answer.exchange.answered
        others = [each for each in self._changes[id(answer.visit)] if each.began != began]
        surely = self.tally(each.write for each in others if each.ended < began)
        return surely <= state <= self.tally(each.write for each in others if each.began < (answered or began))

    def knows(self, visit: RecordedVisit) -> bool:
        """Whether each of a new visit's requests could be answered already. Of streams that is not known."""
        cursor = Cursor(self)
        return not any(
            each.kind in ("stream", "socket")
            or isinstance(cursor.answer(each.message, each.kind, _varies_as(each)), Miss)
            for each in visit.exchanges
        )


def _varies_as(exchange: Exchange) -> Callable[[Exchange], bool]:
    return lambda other: set(other.varies) <= set(exchange.varies)


class Cursor:
    """One run's place in the archive."""

    def __init__(self, index: Index) -> None:
        self.index = index
        self.state: State = Counter()
        self.changed = 0.0
        """When the last write landed."""
        self.masked: set[str] = set()
        self._landed: list[Write] = []
        self._asked: Counter[Hashable] = Counter()
        self._visit: RecordedVisit | None = None

    def land(self, row: Exchange | SocketMessage) -> None:
        if writes := self.index.writes(row):
            self._landed += writes
            self.state, self.changed = self.index.tally(self._landed), now()

    def answer(self, message: Message, kind: str, fits: Callable[[Exchange], bool]) -> list[Answer] | Miss:
        """Each visit's answer, the best first. `fits` checks what the reply says that it depends on."""
        index = self.index
        key, alike = index.find(message, kind, self.masked)
        known = [each for each in alike if fits(each.exchange)]
        answered = [each for each in known if each.exchange.answered is not None]
        if answered and answered[0].exchange.kind == "asset" and _all_alike(answered):
            return answered[:1]
        here = [each for each in known if index.had_behind(each, self.state)]
        here = [each for each in here if each.exchange.answered is not None] or here
        if alike and not known:
            return Miss("unrecorded", named(message), "its reply depends on a header that now has another value")
        if not here:
            return self._unrecorded(message, is_known=bool(known))
        turn = self._asked[place := (key, here[0].exchange.varies, frozenset(self.state.items()))]
        self._asked[place] += 1
        if not (found := self._in_turn(here, turn)):
            return Miss("exhausted", named(message), f"this is request {turn + 1} of its kind, and fewer were recorded")
        self._visit = found[0].visit
        self.land(found[0].exchange)
        return found

    def _in_turn(self, candidates: Sequence[Answer], turn: int) -> list[Answer]:
        by_visit: dict[int, list[Answer]] = defaultdict(list)
        for each in sorted(candidates, key=lambda each: each.visit is not self._visit):
            by_visit[id(each.visit)].append(each)
        if found := [series[turn] for series in by_visit.values() if turn < len(series)]:
            return found
        # An answer is given again only if it was not seen to change. After a write, it may hold a one-time message.
        series = max(by_visit.values(), key=len)
        last = series[-1].exchange
        is_page = last.kind == "whole" and "html" in content_type(last.headers) and (last.message.status or 0) < 400
        if is_page and len(series) < 2 and last.message.method in READ_METHODS:
            return []  # it may be shown only once
        is_steady = _all_alike([each for each in series[-2:] if not each.exchange.follows_write])
        is_write = last.message.method not in READ_METHODS and self.index.writes(last)
        return series[-1:] if is_steady and not (last.follows_write or is_write or last.kind == "socket") else []

    def _unrecorded(self, message: Message, *, is_known: bool) -> list[Answer] | Miss:
        index, others = self.index, self.index.by_path.get((message.method, message.path), [])
        if message.method not in READ_METHODS and self.is_background(message) and _all_alike(others):
            is_mute = not any(index.archive.bodies[chunk.body] for chunk in others[0].exchange.chunks)
            if is_mute or (index.ignores(message) and len({named(e.message) for _, e in others}) > 1):
                return others[:1]  # analytics: the answer was seen not to depend on what is sent
        if is_known:
            behind = "; ".join(write.describe() for write in self.state) or "none"
            why = f"it was recorded only with other writes behind it than these: {behind}"
            return Miss("stale", named(message), why)
        own = set(index.key(message, is_exact=True).values)
        if same := [each.message for _, each in others if named(each.message) == named(message)]:
            other = min((set(index.key(each, is_exact=True).values) for each in same), key=lambda its: len(its ^ own))
            new = sorted(f"{each.name}={each.value}" for each in own - other)
            unlike = "; ".join(new or sorted(f"no {each.name}" for each in other - own)) or "sent in another way"
            return Miss("unrecorded", named(message), f"it was recorded only with other values than these: {unlike}")
        nearest = "; ".join(list(dict.fromkeys(named(each.message) for _, each in others))[:_LISTED])
        return Miss("unrecorded", named(message), "it was never recorded" + (f", unlike {nearest}" if nearest else ""))

    def is_background(self, message: Message) -> bool:
        """Analytics, or what the task ignores."""
        is_told = message.channel == "beacon" or message.path.startswith("//")
        return self.index.ignores(message) or (is_told and not writes_of(message))


def _all_alike(answers: Sequence[Answer]) -> bool:
    return len({(each.message.status, each.error, *(chunk.body for chunk in each.chunks)) for _, each in answers}) == 1


def named(message: Message) -> str:
    values = steady_fields(message.fields, message, ())
    return Write(message.method, message.path, tuple((e.name, e.value) for e in values if e.part in _DATA)).describe()
