"""What to make of a live run that differs from the recording: noise, one odd run, or a changed site."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise, takewhile

from ...config.task import Task
from ...core.noise import Noise
from ...core.trouble import HELD
from ...dom.diff import differences
from ...dom.noise import path_of
from ...replay.graph import Edge, Graph
from ...store.recording import Episode, Recording
from .background import background_noise
from .clocks import a_minute_later, recent_minutes
from .pairs import Lesson, Pair
from .screen_noise import ScreenNoise
from .write_noise import WriteNoise

_LISTED = 6
_FEWEST_TICKS, _MOST_TICKS = 3, 8
_LOGIN = re.compile(r"(?<![a-z])(?:log[_-]?[io]n|sign[_-]?in|sso|saml|authorize)(?![a-z])", re.I)
SENT_TO_LOGIN = (
    "It was sent to a login page, {url}. The login in `context.storage_state` or `context.headers` has probably"
    " expired: renew it, and run the same command again."
)


@dataclass(frozen=True)
class Comparison:
    noise: tuple[Noise, ...] = ()
    """What the run teaches."""
    clash: str = ""
    """How it contradicts the recording even so."""
    refusals: Sequence[str] = ()
    is_change: bool = False
    """Two new runs agree on that."""
    is_overruled: bool = False
    """It is kept all the same, as an `odd` run."""


def lesson_of(task: Task, recording: Recording, pair: Pair, *moments: tuple[Edge, Edge]) -> Lesson:
    lesson = screen_lesson(task, recording, pair, *moments)
    WriteNoise(pair, recording.fitted(task.policy), task.goal, lesson).compare()
    return lesson


def screen_lesson(task: Task, recording: Recording, pair: Pair, *moments: tuple[Edge, Edge]) -> Lesson:
    screens = _screen_noise(task, recording, pair, lesson := Lesson())
    for one, other in pair.moves:
        screens.compare(one.screen, other.screen)
    for ours, theirs in moments:
        screens.compare(ours.after.screen, theirs.after.screen, at_rest=False)
    for one, other in pair.moves:
        screens.compare(one.steps[0].after, other.steps[0].after, at_rest=False)
        screens.compare_answers(one.steps[0], other.steps[0])
    minutes = recent_minutes(task.context.timezone)
    for _, move in pair.moves:
        if later := a_minute_later(move.screen, minutes):
            screens.compare(move.screen, later, at_rest=False)
    return lesson


def compare(
    task: Task, recording: Recording, run: Episode, *, is_new: bool = False, odd: Episode | None = None
) -> Comparison:
    """A recording that `is_new` was made moments ago, so what differs from it is noise. An older one may be out of
    date: then only time passing is, and what also differs from the `odd` run just before this one."""
    known = len(recording.noise)
    grown = replace(recording, episodes=[*recording.episodes, run])
    grown = with_background(task, with_background(task, grown, recording.reference), run)
    if is_new and (run.role, run.label) == ("fill", "clean"):
        grown = _with_early_keys(task, grown, run)
    grown = _with_tickers(task, grown, run)
    refusals, unlike_writes, seen = list[str](), list[str](), list[Episode]()
    unsteady = lesson_of(task, recording, Pair(odd, run)).noise if odd else []
    other = recording.reference if is_new and run.role == "repeat" else None
    while True:
        clash = Graph(grown, task.policy).contradiction(run)
        if other is None and clash:
            other = next(each for each in grown.episodes if any(step is clash[0].step for step in each.steps))
        if other is None or any(other is each for each in seen):
            break
        lesson = lesson_of(task, grown, Pair(other, run), *filter(None, [clash]))
        taken = (n for n in lesson.noise if is_new or n in lesson.clocks or _place(n) in map(_place, unsteady))
        grown = replace(grown, noise=(*grown.noise, *(each for each in taken if each not in grown.noise)))
        refusals += lesson.screens + lesson.writes
        unlike_writes += lesson.writes
        seen.append(other)
        other = None
    if not clash and is_new and run.role == "repeat" and unlike_writes:  # they came during a wait
        return Comparison((), unlike_writes[0], unlike_writes)
    if not clash:
        return Comparison(grown.noise[known:])
    agreeing = replace(grown, episodes=[odd or run, run], noise=(*grown.noise, *unsteady))
    again = odd is not None and Graph(agreeing, task.policy).contradiction(run)
    is_change = odd is not None and (not again or _depth(again[1]) > _depth(clash[1]))
    return Comparison((), _explain(*clash), list(dict.fromkeys(refusals)), is_change)


def with_background(task: Task, recording: Recording, run: Episode) -> Recording:
    """`run` is one of its episodes."""
    found = background_noise(run, recording.reference, recording.fitted(task.policy))
    return replace(recording, noise=(*recording.noise, *found))


def _with_early_keys(task: Task, recording: Recording, lingering: Episode) -> Recording:
    """A timer from the page's load stores its key within some step of a brisk run, and before any of a slow one."""
    pair, lesson = Pair(recording.reference, lingering), Lesson()
    if pair.is_whole:
        WriteNoise(pair, recording.fitted(task.policy), task.goal, lesson).compare()
    return replace(recording, noise=(*recording.noise, *(each for each in lesson.noise if each.place == "key")))


def _with_tickers(task: Task, recording: Recording, run: Episode) -> Recording:
    """What goes on changing while the page's replies are held back only shows the time passing, as a spinner does."""
    lesson = Lesson()
    screens = _screen_noise(task, recording, Pair(run, run), lesson)
    for place in (place for place, step in enumerate(run.steps) if step.under == HELD):
        waits = takewhile(lambda step: step.event.kind == "wait" and not step.under, run.steps[place + 1 :])
        shown = list({step.after.hash: step.after for step in waits}.values())
        for one, other in pairwise(shown[:_MOST_TICKS] if len(shown) >= _FEWEST_TICKS else ()):
            screens.compare(one, other, at_rest=False)
    return replace(recording, noise=(*recording.noise, *lesson.noise))


def _screen_noise(task: Task, recording: Recording, pair: Pair, lesson: Lesson) -> ScreenNoise:
    expect = task.expect
    return ScreenNoise(pair, recording.noise, [*expect.text, *filter(None, [expect.answer_text])], lesson)


def can_be_overruled(task: Task, recording: Recording, run: Episode) -> bool:
    """Whether a run that contradicts the recording fits once the earlier outcomes are replayed in place of its own."""
    grown = replace(recording, episodes=[*recording.episodes, odd := replace(run, role="odd")])
    return not Graph(grown, task.policy).contradiction(odd)


def is_login(url: str) -> bool:
    return bool(_LOGIN.search(url.partition("//")[2].partition("?")[0]))


def _depth(edge: Edge) -> int:
    return sum(each.key.kind != "wait" for each in edge.after.history())


def _place(noise: Noise) -> tuple[str, ...]:
    return noise.place, noise.name or noise.path, noise.method, noise.operation


def _explain(recorded: Edge, fresh: Edge) -> str:
    if is_login(url := fresh.after.screen.url) and not is_login(recorded.after.screen.url):
        return f"`{fresh.step.event.describe()}` ended otherwise. {SENT_TO_LOGIN.format(url=path_of(url))}"
    lines = [str(change) for change in differences(recorded.after.steady, fresh.after.steady)[:_LISTED]]
    was, now = ({e.policy.essence(write).describe() for write in e.outcome.writes} for e in (recorded, fresh))
    lines += [f"it sent {write}" for write in sorted(was - now)]
    lines += [f"it now sends {write}" for write in sorted(now - was)]
    heading = f"after equal steps, `{fresh.step.event.describe()}` ended otherwise"
    return "\n  ".join([heading, *(lines or ["its dialogs, downloads, result or number of writes differ"])])
