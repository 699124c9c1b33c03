"""A run that leaves the recording is made again with the other timings that were recorded for its actions."""

from collections.abc import Callable, Iterator

from ..judge.results import Run
from ..judge.rules import Rule
from ..replay.environment import ReplayEnvironment
from ..replay.timings import Actions, Timing, begins_with
from .trial import Trial

Attempt = tuple[Trial | None, Run]
OTHER_TIMING = "The agent races the page's timers, so this run has the timing of another recorded run."
_MOST_TRIES = 6


def furthest(attempt: Callable[[Timing | None], Attempt]) -> Attempt:
    """Only a run that first does all the same counts: an agent that acts otherwise by luck must not lose its gap."""
    trial, run = attempt(None)
    timings = _timings(trial, run)
    for _ in range(_MOST_TRIES):
        if run.cost.live_calls or (timing := next(timings, None)) is None:  # no model is paid twice for one run
            break
        other_trial, other = attempt(timing)
        is_further = other.outcome != "gap" or other.step > run.step
        if is_further and begins_with([asked for asked, *_ in _actions(other_trial)], _actions(trial)):
            trial, run, timings = other_trial, other, _timings(other_trial, other)
            run.notes.append(OTHER_TIMING)
        elif other.cost.live_calls:
            run.cost += other.cost
    return trial, run


def _timings(trial: Trial | None, run: Run) -> Iterator[Timing]:
    site = _site(trial)
    return site.other_timings() if site and run.rule in (Rule.UNRECORDED, Rule.UNSEEN_TROUBLE) else iter(())


def _actions(trial: Trial | None) -> Actions:
    return site.actions if (site := _site(trial)) else ()


def _site(trial: Trial | None) -> ReplayEnvironment | None:
    site = trial and trial.opened.environment
    return site if isinstance(site, ReplayEnvironment) else None
