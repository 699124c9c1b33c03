"""Writes: which count, and when two are the same."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase
from functools import cached_property
from typing import Literal

from .messages import FIXED, Cause, Channel, Fields
from .noise import BY_ITSELF, Noise, names_an_id, steady_path
from .templates import in_holes, is_clock, with_holes
from .tree import Pairs

_BRIEF = 200
_OF_A_VISIT = re.compile(r"session|nonce|token|signature|seed|random|elapsed|(?:^|[._?])sid$", re.I)
_WHOLE = ("key", "endpoint")
_CAUSES = {
    "load": "sent as the page opened",
    "timer": "sent later, by a timer",
    "end": "sent after the agent's last step",
}
Fate = Literal["landed", "refused", "cut", "held"]


@dataclass(frozen=True)
class Write:
    """A message, or one operation in it, that changes something."""

    method: str
    path: str
    fields: Pairs = ()
    """The query and body as plain text, without tokens and masked fields."""
    status: int | None = None
    landed: bool = True
    values: Fields = ()
    """The same with their types, and the headers and cookies that the page set."""
    operation: str = ""
    """Its name, where one address serves many."""
    channel: Channel = field(default="fetch", metadata=FIXED)
    cause: Cause = field(default="action", metadata=FIXED)
    was_cut: bool = False
    """Its connection broke. The task cannot count on it, and sending it again may do it twice."""
    was_held: bool = False
    """We kept it from a site that cannot be restored."""
    replaces: bool = False
    """It is kept in the browser, where only its last value matters."""
    is_whole: bool = True
    sources: tuple[str, ...] = ()
    """Where the run got each noisy id in it. An id that the site has just issued is not one picked from a list."""

    @property
    def endpoint(self) -> tuple[str, str, str]:
        return self.method, self.path, self.operation

    @property
    def shown(self) -> Pairs:
        """All of its values, by name."""
        return self.fields + tuple(
            (each.name, each.value) for each in self.values if each.part not in ("body", "query")
        )

    @property
    def fate(self) -> Fate:
        return "held" if self.was_held else "landed" if self.landed else "cut" if self.was_cut else "refused"

    @property
    def remarks(self) -> tuple[str, ...]:
        """What a reader should know besides its values and its fate."""
        status = f"status {self.status}" if self.status and not self.landed else ""
        partial = "" if self.is_whole else "the browser did not reveal its whole body"
        return tuple(filter(None, (status, _CAUSES.get(self.cause), partial)))

    def describe(self, *, in_full: bool = False) -> str:
        body = " ".join(f"{name}={value}" if name else value for name, value in self.shown)
        return f"{self.method} {self.path} {body if in_full or len(body) <= _BRIEF else body[:_BRIEF] + '…'}".rstrip()

    def report(self, *, in_full: bool = False) -> str:
        if self.was_held:
            return self.describe(in_full=in_full) + " (held back)"
        fate = "" if self.landed else " (its connection broke)" if self.was_cut else " (did not land)"
        return self.describe(in_full=in_full) + fate


@dataclass(frozen=True)
class WritePolicy:
    """A task's `writes`. It applies when a recording is read, so changing it needs no new recording."""

    ignore: tuple[str, ...] = ()
    repeatable: tuple[str, ...] = ()
    free_fields: tuple[str, ...] = ()
    any_order: tuple[str, ...] = ()
    meant_twice: tuple[str, ...] = ()
    meant_to_fail: tuple[str, ...] = ()
    read_only: bool = False
    lacks: frozenset[str] = frozenset()
    """What the reference cannot be compared on: `messages` in format 1, `end`, or `ports` once the site has moved."""
    noise: tuple[Noise, ...] = ()
    """The recording's."""
    opening: tuple[Write, ...] = ()
    """What the first page sent as the reference opened it. It sends that on every visit, so no run is to blame."""
    edits: tuple[Write, ...] = ()
    """What the reference's typing sent before its form was. Typing the same again is harmless."""

    def ignores(self, write: Write) -> bool:
        return matches(write, self.ignore)

    def endpoint(self, write: Write) -> tuple[str, str, str]:
        return write.method, steady_path(write.path, self.noise), write.operation

    def may_repeat(self, write: Write) -> bool:
        is_edit = bool(self.edits) and replace(self.essence(write), sources=()) in self._edits
        return is_edit or matches(write, self.repeatable)

    @cached_property
    def _edits(self) -> frozenset[Write]:
        return frozenset(map(self.essence, self.edits))

    def counted(self, writes: Iterable[Write]) -> list[Write]:
        """Where failing is the point, each try counts as if it had landed."""
        return [
            replace(write, landed=True, was_cut=False) if matches(write, self.meant_to_fail) else write
            for write in writes
            if not (self.ignores(write) or self._comes_and_goes(write) or self._opens(write))
        ]

    def can_compare(self, write: Write) -> bool:
        """Whether the reference would have been seen to make such a write."""
        is_new_kind = write.channel == "socket" or write.replaces or write.method == "GET"
        is_new_kind = is_new_kind or (write.channel == "beacon" and write.path.startswith("//"))
        return not (("messages" in self.lacks and is_new_kind) or (write.cause == "end" and "end" in self.lacks))

    def identity(self, write: Write) -> Write:
        """The write without how it came about and what came of it."""
        values = () if "messages" in self.lacks else write.values
        if "ports" in self.lacks:
            values = tuple(each for each in values if each.part != "port")
        fields = write.fields
        for noise in self._noise_of(write):
            if noise.place == "field" and noise.varies == "presence":
                fields = tuple(pair for pair in fields if not _is_the_field(noise, *pair))
                values = tuple(each for each in values if not _is_the_field(noise, each.name, each.value))
            elif noise.place in _WHOLE and not noise.part:
                fields, values = (), ()
            elif noise.place == "field" and not noise.part:
                fields = tuple((name, "*" if name == noise.name else text) for name, text in fields)
                values = tuple(replace(each, value="*") if each.name == noise.name else each for each in values)
        if worded := [each for each in self._noise_of(write) if each.place == "field" and each.part]:

            def steady(name: str, text: str) -> str:
                templates = [each.part for each in worded if each.name == name]
                return with_holes(text, templates) if templates else text

            fields = tuple((name, steady(name, text)) for name, text in fields)
            values = tuple(replace(each, value=steady(each.name, each.value)) for each in values)
        path = steady_path(write.path, self.noise)
        return Write(write.method, path, fields, values=values, operation=write.operation, sources=write.sources)

    def of_a_step(self, writes: Iterable[Write]) -> Counter[tuple[Write, bool]]:
        """What two like steps must agree on: each write's essence, whether it landed, and how often."""
        tally = Counter[tuple[Write, bool]]()
        for write in filter(self.can_compare, writes):
            if not self.may_repeat(write):
                tally[self.essence(write), write.landed] += 1
            elif write.cause == "action":
                tally[self.essence(write), write.landed] = 1
        return tally

    def noisy_ids(self, write: Write) -> list[str]:
        """Those that say which thing is written to, and that `identity` leaves out."""
        segments = zip(write.path.split("/"), steady_path(write.path, self.noise).split("/"), strict=False)
        ids = [own for own, steady in segments if own != steady]
        noise = [each for each in self._noise_of(write) if each.place == "field" and not _OF_A_VISIT.search(each.name)]
        for name, value in write.shown if noise else ():
            words = (word for each in noise if each.name == name for word in in_holes(value, each.part))
            ids += [
                word for word in dict.fromkeys(words) if names_an_id(name) or (len(word) > 4 and not is_clock(word))
            ]
        return ids

    def essence(self, write: Write) -> Write:
        """Its identity, less what may differ between two runs that did the same thing."""
        write = self.identity(write)
        if not self.free_fields:
            return write
        fields = tuple(pair for pair in write.fields if not self._is_free(pair[0]))
        return replace(write, fields=fields, values=tuple(v for v in write.values if not self._is_free(v.name)))

    def _noise_of(self, write: Write) -> list[Noise]:
        endpoint = write.method, write.operation
        return [each for each in self.noise if (each.method, each.operation) == endpoint and each.covers(write.path)]

    def _opens(self, write: Write) -> bool:
        return (
            write.cause == "load" and not write.was_held and any(_outline(write) == _outline(w) for w in self.opening)
        )

    def _comes_and_goes(self, write: Write) -> bool:
        whole = (each for each in self._noise_of(write) if each.place in _WHOLE and each.varies == "presence")
        return any(not each.part or _is_unasked(write, each.part) for each in whole)

    def _is_free(self, name: str) -> bool:
        if name.startswith("header "):
            return any(free.lower() in (name, name.removeprefix("header ")) for free in self.free_fields)
        bare = name.removeprefix("?").removeprefix("cookie ")
        return any(free in (name, bare) or free in bare.split(".") for free in self.free_fields)


def matches(write: Write, rules: tuple[str, ...]) -> bool:
    """A rule is a path, and may go on with values: `/api where op=ping and header x-auto=*`."""
    for rule in rules:
        path, _, conditions = rule.partition(" where ")
        wanted = (each.strip().partition("=") for each in conditions.split(" and ") if conditions)
        if (fnmatchcase(write.path.rstrip("/"), path.rstrip("/")) or fnmatchcase(write.path, path)) and all(
            _holds(write, name, value if equals else "*") for name, equals, value in wanted
        ):
            return True
    return False


def _is_the_field(noise: Noise, name: str, value: str) -> bool:
    return name == noise.name and noise.part in ("", value)


def _outline(write: Write) -> object:
    """Its address, names and short values. A longer value may be the id of a visit."""
    return write.endpoint, [(name, value if len(value) < 8 else "") for name, value in write.fields]


def _holds(write: Write, name: str, pattern: str) -> bool:
    name = name.lower() if name.startswith("header ") else name
    return any(own == name and fnmatchcase(value, pattern) for own, value in write.shown)


def _is_unasked(write: Write, part: str) -> bool:
    """`part` is `unasked` or a channel, and may go on `with NAME` or `without NAME`."""
    which, word, name = (*part.split(" ", 2), "", "")[:3]
    is_such = write.cause != "action" if which == BY_ITSELF else write.channel == which
    return is_such and (not word or _holds(write, name, "*") == (word == "with"))
