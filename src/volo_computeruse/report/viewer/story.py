"""One run, explained: what happened, why it counts as it does, and what to change."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from ...judge.results import LookResult, Run
from ...judge.rules import BY_CODE, Rule, RunOutcome
from ...runner.filmstrip import Film, Frame, Strike
from ..text import count
from .comparison import Pair, ledger, paired
from .document import Data, Reel
from .wording import CUSTOM, LOOKS, SCENARIOS, SIDESTEPPED, why

Looks = Mapping[tuple[str, str], LookResult]
"""By scenario and name."""
_NO_FAULT = "No fault struck. Mend the code where it leaves the recorded run, or record again if the change is meant."


class Event(NamedTuple):
    text: str
    step: int | None = None
    frame: int | None = None
    """The one that shows it."""
    action: str = ""
    quote: str = ""
    aside: str = ""


def explained(run: Run, clean: Sequence[Frame], looks: Looks, reel: Reel) -> Data:
    """A run that was shortened is told as that shorter run, which is the one that its command makes."""
    film = run.film if isinstance(run.film, Film) else Film(())
    told, frames = run.shortened or run, film.frames
    beside, rule = film.reference or clean, BY_CODE.get(told.code)
    pairs = paired(frames, beside) if beside and beside is not frames else []
    strikes = film.strikes or [_planned(each, frames) for each in told.faults if run.struck]
    shown_at = [_first(pairs, "differs", strike.frame - strike.came_first, strike.frame) for strike in strikes]
    cause = min(shown_at) if strikes else _first(pairs, "acts_otherwise", 0, film.decisive if pairs else 0)
    events = [
        _struck(strike, frames, at, looks, fault.rpartition("@")[2])
        for strike, at, fault in zip(strikes, shown_at, told.faults, strict=False)
    ]
    if not strikes and pairs and cause < film.decisive:
        events.append(_at(frames, cause, "Here the run first differs from the one beside it."))
    if strikes:
        events += _meanwhile(frames, pairs, max(strike.frame for strike in strikes), film.decisive)
    events.append(_ending(film, rule, run.outcome, told.reason, told.step))
    data: Data = {
        "events": [reel.share(event._asdict()) for event in events],
        "why": reel.share(why(rule, run.outcome) + SIDESTEPPED * (run.sidestepped and run.outcome == "pass")),
        "change": reel.share(list(dict.fromkeys(_changes(run, rule, strikes, looks)))),
    }
    if run.shortened:
        data["shortened"] = run.shortened.faults
    if frames:
        nearest = film.nearest and film.nearest._asdict() | {"shot": reel.shot(film.nearest.shot)}
        data["film"] = {
            "frames": reel.frames(frames),
            "opens": cause,
            "decisive": film.decisive,
            "faults": [[at, strike.scenario, strike.order] for at, strike in zip(shown_at, strikes, strict=True)],
            "nearest": nearest,
            "beside": "recorded run" if film.reference else "clean run",
            "clean": reel.share(reel.frames(beside)),
            "pairs": [reel.share(pair._asdict()) for pair in pairs],
            "ledger": reel.share(ledger(frames, beside) if pairs else []),
        }
    return data


def _first(pairs: Sequence[Pair], quality: str, start: int, otherwise: int) -> int:
    return next((at for at in range(start, len(pairs)) if getattr(pairs[at], quality)), otherwise)


def _planned(fault: str, frames: Sequence[Frame]) -> Strike:
    """From `popup:offer@3`, where no film says more. A task's own fault has a colon in its name."""
    name, _, step = fault.rpartition("@")
    scenario, _, look = name.partition(":")
    at = next((at for at, frame in enumerate(frames) if str(frame.step) == step), max(len(frames) - 1, 0))
    return Strike(scenario, look, at) if scenario in SCENARIOS else Strike(name, "", at)


def _look(strike: Strike, looks: Looks) -> LookResult:
    return looks.get((strike.scenario, strike.look or strike.scenario)) or LookResult(name=strike.look)


def _struck(strike: Strike, frames: Sequence[Frame], shown_at: int, looks: Looks, step: str) -> Event:
    failure, made = _look(strike, looks).failure, frames[strike.frame] if frames else None
    aside = f"This tests for an agent that {failure}." * bool(failure)
    text = LOOKS.get((strike.scenario, strike.look)) or SCENARIOS.get(strike.scenario, CUSTOM).struck
    event = Event(text, int(step) if step.isdecimal() else None, quote=strike.order, aside=aside)
    return event._replace(step=made.step, frame=shown_at, action=made.action) if made else event


def _at(frames: Sequence[Frame], at: int, text: str) -> Event:
    return Event(text, frames[at].step, at, frames[at].action)


def _meanwhile(frames: Sequence[Frame], pairs: Sequence[Pair], struck: int, decisive: int) -> Iterator[Event]:
    between = [at for at in range(struck + 1, min(decisive, len(pairs))) if frames[at].action]
    if own := [at for at in between if pairs[at].route != "same"]:
        more = f", in {count(len(own), 'action')} from here on" * (len(own) > 1)
        did = "tried this again" if pairs[own[0]].route == "again" and not more else "left the clean run's route"
        yield _at(frames, own[0], f"The agent {did}{more}.")
    elif between:
        yield _at(frames, between[0], "The agent went on, just as in the clean run.")


def _ending(film: Film, rule: Rule | None, outcome: RunOutcome, reason: str, step: int) -> Event:
    last = film.frames[film.decisive] if film.frames else None
    is_by_action = last and film.answer is None and (last.raised or last.is_last_try or outcome == "unsafe")
    action = last.action if last and is_by_action else ""
    if rule is Rule.UNRECORDED:
        subject, reason = "The recording does not have what the site does here: ", reason.removeprefix(f"{action}: ")
    elif rule is Rule.SITE_AT_FAULT:
        subject = "This run "
    else:
        subject = "The agent " * (rule is not None and outcome != "gap" and not reason.startswith("the "))
    text = subject + reason + "." * (":" not in reason and not reason.endswith("."))
    answer = f"Its answer: {film.answer}" if film.answer else ""
    return Event(text[:1].upper() + text[1:], step, film.decisive if last else None, action, answer)


def _changes(run: Run, rule: Rule | None, strikes: Sequence[Strike], looks: Looks) -> Iterator[str]:
    if run.outcome == "pass":
        return
    fixes = [_look(each, looks).fix or SCENARIOS.get(each.scenario, CUSTOM).fix for each in strikes]
    if run.outcome != "gap":
        yield from filter(None, fixes if strikes else [_NO_FAULT])
    elif rule is Rule.UNRECORDED:
        yield "If the agent should not have done this, mend the agent. Otherwise:"
    # The advice for an agent that merely stopped is to go and see what it met, which is what the viewer shows.
    if rule and (rule.advice != Rule.GAVE_UP.advice or (strikes and not any(fixes))):
        yield rule.advice
