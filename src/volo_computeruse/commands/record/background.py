"""Writes that one run shows to be an editor's or a page's own, although every run may make them alike."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from ...core.noise import BY_ITSELF, Noise
from ...core.screen import Screen
from ...core.tree import Flag
from ...core.writes import Write, WritePolicy
from ...dom.aria.roles import role
from ...dom.text import wording
from ...store.incidental import TYPING
from ...store.recording import Episode
from ...writes.names import names_a_write, words_of
from .pairs import held_in

_SIGN_OF_LIFE = re.compile(r"(?<![a-z])(?:ping|heartbeat|keep-?alive|presence|telemetry)(?![a-z])", re.I)
_DRAFT = re.compile(r"draft|auto-?save", re.I)
_REVISION = frozenset({"revision", "rev", "version", "etag"})
_FAREWELL = frozenset({"release", "unlock", "leave", "left", "unload", "disconnect", "close", "end"})
_LEAVES_THE_FIELD_ALONE = ("hover", "scroll", "mouse_move")


class _Sent(NamedTuple):
    write: Write
    move: int
    follows_typing: bool
    """No other action can have caused it."""
    leaves: bool
    """The step loaded another page."""
    typed: dict[str, str]
    """The fields that hold what the agent typed, by the last part of their names."""


def background_noise(run: Episode, reference: Episode, policy: WritePolicy) -> list[Noise]:
    """Another run than the reference may be an agent's mistake, so only what no action caused is learned from it."""
    sent, standard = _sent_in(run, policy), _sent_in(reference, policy)
    is_reference = run is reference
    deeds = [each for each in standard if each.write.cause == "action" and not each.follows_typing]
    found = [*_signs_of_life(sent, deeds), *_autosaves(sent, deeds, is_reference=is_reference)]
    if is_reference:
        found += [*_farewells(sent), *_drafts(sent, policy)]
    else:
        found += [*_later_revisions(sent, deeds, policy), *_stamps(run, reference, deeds, policy)]
    return [replace(each, episodes=(reference.id, run.id)) for each in dict.fromkeys(found) if each not in policy.noise]


def mark_of(unasked: Sequence[Write], asked: Sequence[Write]) -> str | None:
    """What tells a page's own writes from an action's to the same address."""
    ours, theirs = ([{name for name, _ in each.shown} for each in side] for side in (unasked, asked))
    if names := set.intersection(*theirs) - set.union(*ours):
        return f"{BY_ITSELF} without {min(names)}"
    names = set.intersection(*ours) - set.union(*theirs)
    return f"{BY_ITSELF} with {min(names)}" if names else None


def _typed_in(run: Episode) -> set[str]:
    return {step.event.value for step in run.steps if step.event.kind in TYPING and step.event.value.strip()}


def _sent_in(run: Episode, policy: WritePolicy) -> list[_Sent]:
    typed = _typed_in(run)
    sent, move, is_typing = list[_Sent](), 0, False
    for step in run.steps:
        was_typing = is_typing
        if step.event.is_step and step.event.kind not in _LEAVES_THE_FIELD_ALONE and not step.refused:
            move, is_typing = move + 1, step.event.kind in TYPING
        for write in policy.counted(step.outcome.writes):
            if write.landed and write.channel not in ("storage", "cookie"):
                held = {name.rpartition(".")[2]: text for name, value in write.fields for text in held_in(value, typed)}
                follows = step.event.kind != "end" and (is_typing or (was_typing and write.cause == "timer"))
                sent.append(_Sent(write, move, follows, step.outcome.loaded, held))
    return sent


def _absent(write: Write, part: str = "", *, any_visit: bool = False) -> Noise:
    """`any_visit`: a number in its path may count the visits."""
    path = re.sub(r"(?<=/)\d+(?=/|$)", "*", write.path) if any_visit else write.path
    return Noise("endpoint", path, ("", ""), "presence", "", write.method, write.operation, part)


def _signs_of_life(sent: Sequence[_Sent], deeds: Sequence[_Sent]) -> Iterator[Noise]:
    for write in (each.write for each in sent if each.write.cause != "action" and not each.typed):
        name = f"{write.path} {write.operation}"
        if write.method in ("POST", "WebSocket") and (sign := _SIGN_OF_LIFE.search(name)):
            if names_a_write(name[sign.end() :]):
                continue
            # One may fall within an action. But if the task sends nothing else, an action's is the task's write.
            has_other_deeds = any(each.write.endpoint != write.endpoint for each in deeds)
            yield _absent(write, "" if has_other_deeds else BY_ITSELF, any_visit=True)


def _farewells(sent: Sequence[_Sent]) -> Iterator[Noise]:
    """An empty beacon as a form leaves the page, which gives up a lock."""
    forms = {each.move for each in sent if each.leaves and each.write.channel == "document"}
    for write in (each.write for each in sent if each.move in forms and each.write.channel == "beacon"):
        if not _FAREWELL.isdisjoint(words_of(write.path)) and not any(name for name, _ in write.fields):
            yield _absent(write, any_visit=True)


def _autosaves(sent: Sequence[_Sent], deeds: Sequence[_Sent], *, is_reference: bool) -> Iterator[Noise]:
    """What typing sends, where an action then sends the same fields."""
    for early in (each for each in sent if each.typed):
        write = early.write
        later = [
            each.write
            for each in deeds
            if early.typed.keys() <= each.typed.keys()
            and each is not early
            and (not is_reference or (each.move >= early.move and early.typed.items() <= each.typed.items()))
        ]
        if not later:
            continue
        same = [each.write for each in deeds if each.write.endpoint == write.endpoint and each.write != write]
        is_unasked = early.follows_typing and write.cause == "timer"
        if write.channel == "fetch" and any(each.channel == "document" and each in later for each in same):
            if is_reference or is_unasked:  # a copy of the form, which the page posts before the form itself is sent
                name = next(name for name, _ in write.fields if name.rpartition(".")[2] in early.typed)
                yield _absent(write, f"fetch with {name}")
                yield from _revisions([write, *same])
        elif same:
            if is_unasked and (mark := mark_of([write], same)):
                yield _absent(write, mark)
                yield from _revisions([write, *same])
        elif early.follows_typing and write.endpoint not in [each.write.endpoint for each in deeds]:
            is_so_named = bool(_DRAFT.search(f"{write.path} {write.operation}"))
            if (is_so_named and is_reference) or (is_unasked and (is_so_named or is_reference)):
                yield _absent(write, "" if is_so_named else BY_ITSELF)


def _revisions(writes: Sequence[Write]) -> Iterator[Noise]:
    """Whether a form names a revision, and which, depends on how often it was autosaved."""
    for write in writes:
        for name in (name for name, _ in write.fields if not _REVISION.isdisjoint(words_of(name))):
            yield Noise("field", write.path, ("", ""), "presence", name, write.method, write.operation)


def _later_revisions(sent: Sequence[_Sent], deeds: Sequence[_Sent], policy: WritePolicy) -> list[Noise]:
    """A form that is opened again after an autosave names a revision, where the reference's had none to name."""
    copies = (each for each in policy.noise if each.place == "endpoint" and " with" in each.part)
    autosaved = {(each.method, each.path, each.operation) for each in copies}
    known = list(_revisions([each.write for each in deeds]))
    found = _revisions([each.write for each in sent if each.write.endpoint in autosaved])
    return [each for each in found if each not in known]


def _stamps(run: Episode, reference: Episode, deeds: Sequence[_Sent], policy: WritePolicy) -> Iterator[Noise]:
    """What the site adds to a draft beside its revision, and the page sends back once the draft is opened again.

    The agent can have had no hand in it, and only the value that was seen is let through.
    """
    wanted = {policy.essence(each.write) for each in deeds}
    for write, drafted in _resumed(run, reference, policy):
        known = drafted | {name for each in wanted if each.path == policy.endpoint(write)[1] for name, _ in each.fields}
        added = replace(write, fields=tuple(pair for pair in write.fields if pair[0] not in known))
        if revisions := {each.name: each for each in _revisions([added])}:
            like = next(iter(revisions.values()))
            stamps = [revisions.get(name) or replace(like, name=name, part=value) for name, value in added.fields]
            is_pinned = all(value for _, value in added.fields)
            if is_pinned and replace(policy, noise=(*policy.noise, *stamps)).essence(write) in wanted:
                yield from stamps


def _resumed(run: Episode, reference: Episode, policy: WritePolicy) -> Iterator[tuple[Write, set[str]]]:
    """Each write that follows a draft, a load, links that lead to the editor, and the reference's own actions. With
    it come the names of all that was drafted before that load."""
    typed, usual = _typed_in(run), {step.event.describe() for step in reference.steps}
    drafted, is_resumed = set[str](), False
    for step, screen in zip(run.steps, run.screens(), strict=False):
        event, counted = step.event, policy.counted(step.outcome.writes)
        if event.is_step and event.kind not in _LEAVES_THE_FIELD_ALONE and event.describe() not in usual:
            target = screen.tree.at(event.element) if event.kind == "click" else None
            is_resumed &= target is not None and role(target) in ("link", "tab") and not _is_editing(screen, typed)
        for write in step.outcome.writes:
            if write in counted and is_resumed:
                yield write, drafted
            elif write not in counted and not is_resumed and any(held_in(write.describe(in_full=True), typed)):
                drafted = drafted | {name for name, _ in write.fields}
        is_resumed = bool(drafted) if step.outcome.loaded else is_resumed


def _is_editing(screen: Screen, typed: set[str]) -> bool:
    """A link beside the open draft may change it, as "Make public" does."""
    editors = (each for each in screen.tree.elements if each.is_text_field or each.has(Flag.CONTENT_EDITABLE))
    return any(any(held_in(each.value or wording(each), typed)) for each in editors)


def _drafts(sent: Sequence[_Sent], policy: WritePolicy) -> Iterator[Noise]:
    """What an editor puts on the site until the text is saved elsewhere: a draft that it then deletes, and its own
    state, which it overwrites and never sends alone."""
    sent = [each for each in sent if each.write.cause != "load"]
    paths = {each.write.path for each in sent}
    texts = {path: {text for each in sent if each.write.path == path for text in each.typed.values()} for path in paths}
    for path in dict.fromkeys(each.write.path for each in sent if each.write.method == "PUT"):
        own = [each for each in sent if (each.write.method, each.write.path) == ("PUT", path)]
        later = [each.write for each in sent if each.move >= own[-1].move]
        removals = [each for each in later if each.method == "DELETE" and _leaf(each.path) == _leaf(path)]
        saved = {text for each in later if each.path != path for text in texts[each.path]}
        is_draft = removals and texts[path] and texts[path] <= saved
        is_state = not texts[path] and len({policy.essence(each.write) for each in own}) > 1
        with_text = {each.move for each in sent if texts[each.write.path]}
        if is_draft or (is_state and with_text.issuperset(each.move for each in own)):
            yield from map(_absent, (own[0].write, *removals))


def _leaf(path: str) -> str:
    return path.rstrip("/").rpartition("/")[2]
