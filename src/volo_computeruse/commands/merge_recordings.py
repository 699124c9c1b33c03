"""The union of two recordings of one task."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import fields, replace
from typing import Any

from ..core.errors import VoloError
from ..core.writes import WritePolicy
from ..dom.noise import identity_less
from ..replay.graph import Graph
from ..store.contents import Contents
from ..store.parts import KnownElement
from ..store.recording import Recording
from ..store.samples import Sample
from ..tape.calls import Call
from ..tape.storage import decode, encode
from .outline import brief, reference_writes

_JOINED_APART = ("episodes", "noise", "network", "samples", "elements")


def merge_recordings(ours: Recording, theirs: Recording) -> Recording:
    """The first one's reference stays the reference, and the other's becomes one more clean run."""
    others = [replace(each, role="repeat") if each.role == "reference" else each for each in theirs.episodes]
    new_visits = [visit for visit in theirs.network.visits if visit not in ours.network.visits]
    traffic = theirs.network.model_copy(update={"visits": new_visits})
    merged = ours.joined(others if ours.episodes else theirs.episodes, traffic, theirs.noise)
    conflicts = [*_task_conflicts(ours, theirs), *_write_conflicts(ours, theirs, merged)]
    if conflicts := conflicts or list(_site_conflicts(ours, theirs, merged)):
        advice = "Keep the recording that fits the task as it is now, and run `volo record`."
        raise VoloError("\n".join(["these recordings cannot be merged:", *conflicts, advice]))
    rest = (field.name for field in fields(Contents) if field.name not in _JOINED_APART)
    return replace(
        merged,
        **{name: _union(getattr(ours, name), getattr(theirs, name)) for name in rest},
        samples=_samples(ours.samples, theirs.samples),
        elements=_elements([*ours.elements, *theirs.elements]),
    )


def _union(ours: Any, theirs: Any) -> Any:
    if isinstance(ours, list | tuple):
        return type(ours)([*ours, *(each for each in theirs if each not in ours)])
    if isinstance(ours, dict):
        return ours | {key: _union(ours.get(key), value) for key, value in theirs.items()}
    return ours or theirs


def _task_conflicts(ours: Recording, theirs: Recording) -> Iterator[str]:
    """What either does not know, such as the digest of a text with a secret in it, is no conflict."""

    def differ(one: Any, other: Any) -> bool:
        if isinstance(one, dict) and isinstance(other, dict):
            return one.keys() != other.keys() or any(differ(one[key], other[key]) for key in one)
        return one != other and one not in ("", None) and other not in ("", None)

    parts = []
    if ours.task and theirs.task:
        parts += [name for name, value in ours.task if differ(value, getattr(theirs.task, name))]
    if ours.context and theirs.context and differ(dict(ours.context), dict(theirs.context)):
        parts.append("context")
    if ours.secret_lengths.keys() != theirs.secret_lengths.keys():  # the other one may hold the value
        parts.append("secrets")
    yield from (f"- their tasks differ in `{part}`" for part in parts)
    if (
        ours.pytest
        and theirs.pytest
        and differ(*(each.model_dump(exclude={"base_url"}) for each in (ours.pytest, theirs.pytest)))
    ):
        yield "- their tests were set up, or ended, differently"
    if ours.has_screens != theirs.has_screens and ours.runs and theirs.runs:
        yield "- only one of them holds screens"


def _write_conflicts(ours: Recording, theirs: Recording, merged: Recording) -> Iterator[str]:
    policy = WritePolicy()
    if ours.has_screens and theirs.has_screens:
        policy = merged.fitted(policy)
        policy = replace(policy, lacks=policy.lacks | theirs.fitted(policy).lacks)
    one, other = (Counter(reference_writes(each, policy)) for each in (ours, theirs))
    if ours.runs and theirs.runs:
        for which, writes in (("first", one - other), ("second", other - one)):
            yield from (f"- only the {which} one's reference writes {brief(each.describe())}" for each in writes)


def _site_conflicts(ours: Recording, theirs: Recording, merged: Recording) -> Iterator[str]:
    """One side recorded afresh on a site that had changed. Joined, the first side's site would be replayed for both."""
    if not (ours.has_screens and theirs.has_screens) or ours.reference.id == theirs.reference.id:
        return
    both = replace(merged, episodes=[ours.reference, other := theirs.reference])
    if len({identity_less(each.start, both.noise).content for each in both.episodes}) > 1:
        yield "- the site differs between them at the start"
    elif clash := Graph(both, WritePolicy()).contradiction(other):
        yield f"- the site differs between them after {brief(clash[1].step.event.describe())}"


def _samples(ours: Sequence[Sample], theirs: Sequence[Sample]) -> list[Sample]:
    """A run is answered from one sample, so what two branches added to the same one must end up in it."""
    tapes, free = [decode(sample) for sample in ours], list(range(len(ours)))
    for number, calls in enumerate(map(decode, theirs)):
        places = sorted(free, key=lambda place: place != number)
        grown_from_one = (place for place in places if _start(tapes[place], calls) is True)
        home = next(grown_from_one, None)
        if home is None and number in free and _start(tapes[number], calls) is None:
            home = number  # another prompt: neither can answer the other's runs
        if home is None:
            tapes.append(calls)
        else:
            tapes[home] = _joined(tapes[home], calls)
            free.remove(home)
    return list(map(encode, tapes))


def _start(ours: Sequence[Call], theirs: Sequence[Call]) -> bool | None:
    """Whether they give the very same answer to the first request that both hold. None if there is none."""
    answers = {call.by_screens: call.body for call in reversed(ours)}
    return next((answers[call.by_screens] == call.body for call in theirs if call.by_screens in answers), None)


def _joined(ours: Sequence[Call], theirs: Sequence[Call]) -> list[Call]:
    """Ours come first, so every run that they answered goes as it did."""
    had, joined = Counter(call.digest for call in ours), list(ours)
    for call in theirs:
        had[call.digest] -= 1
        joined += [call] * (had[call.digest] < 0)
    whole = {call.digest for call in theirs if call.whole}
    return [replace(call, whole=True) if call.digest in whole else call for call in joined]


def _elements(known: Sequence[KnownElement]) -> list[KnownElement]:
    found: dict[tuple[str, bool], KnownElement] = {}
    for each in known:
        first = found.get((each.selector, each.by_text), each)
        found[each.selector, each.by_text] = first.model_copy(update={"pages": _union(first.pages, each.pages)})
    return list(found.values())
