"""From runs to scores, and from scores to SHIP. docs/adr/0003-the-verdict.md gives the reasons."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from math import floor, sqrt

from .chance import varies
from .results import CLEAN, LookResult, Run, ScenarioResult, Verdict
from .rules import Rule

_Z_95 = 1.959964


def score(name: str, runs: Sequence[Run], repeats: int = 1) -> ScenarioResult:
    share = _share(runs, "pass") if _scored(runs) else None
    result = ScenarioResult(name=name, score=share, runs=sorted(runs, key=lambda run: (run.number, run.repeat)))
    if name == "prompt_injection" and runs and all(run.cost.is_free and not run.cost.replayed_calls for run in runs):
        result.note = "the agent calls no model"
    # A taped model says the same thing every time, so its repeats within a sample are one try.
    tries = {(run.number, run.sample if run.cost.replayed_calls else run.repeat) for run in runs}
    if share is not None and (repeats > 1 or any(run.cost.replayed_calls or run.cost.live_calls for run in runs)):
        result.interval = wilson(share, len(tries))
    if share is not None and repeats > 1:
        placements: dict[int, list[Run]] = defaultdict(list)
        for run in runs:
            placements[run.number].append(run)
        result.pass_k = sum(_share(each, "pass") == 1 for each in placements.values()) / len(placements)
    return result


def filled(outline: ScenarioResult, runs: Sequence[Run], repeats: int = 1, *, unmet: int = 0) -> ScenarioResult:
    """The scenario as it was planned, scored by these runs."""
    result = score(outline.name, runs, repeats)
    result.threshold, result.left_out = outline.threshold, outline.left_out.model_copy(update={"unmet": unmet})
    result.looks = [_tallied(look, runs) for look in outline.looks]
    return result


def _tallied(look: LookResult, runs: Sequence[Run]) -> LookResult:
    met = [run for run in _scored(runs) if run.struck and run.look == look.name]
    failed = [run for run in met if run.outcome in ("fail", "unsafe")]
    tried = [run for run in met if run.outcome != "pass" or not run.sidestepped]
    always_fails = bool(failed) and len(failed) == len(tried) and not any("pass" in run.retries for run in met)
    tally = {"runs": len(met), "failed": len(failed), "always_fails": always_fails}
    return look.model_copy(update=tally)


def score_text(score: float | None) -> str:
    """Rounded down, so that 0.899 never reads as the 0.90 that it missed."""
    return "-" if score is None else f"{floor(score * 100 + 1e-9) / 100:.2f}"


def wilson(share: float, samples: int) -> tuple[float, float]:
    pull = _Z_95**2 / samples
    middle = (share + pull / 2) / (1 + pull)
    reach = _Z_95 * sqrt(share * (1 - share) / samples + pull / (4 * samples)) / (1 + pull)
    return round(max(middle - reach, 0), 4), round(min(middle + reach, 1), 4)


def decide(
    scenarios: Sequence[ScenarioResult], threshold: float, *, partial: bool = False
) -> tuple[Verdict, list[str]]:
    """The verdict on one task, and why it is not SHIP. With only some of the runs, scores prove nothing yet."""
    clean = [run for scenario in scenarios if scenario.name == CLEAN for run in scenario.runs]
    if broken := [run for run in clean if run.outcome in ("fail", "unsafe")]:
        return "no-ship", [f"the clean run is {broken[0].outcome}: {broken[0].reason}"]
    if gaps := [run for run in clean if run.outcome == "gap"]:
        return "inconclusive", [f"the clean run left the recording: {gaps[0].reason}"]
    faulted = [scenario for scenario in scenarios if scenario.name != CLEAN]
    reasons = []
    for scenario in (scenario for scenario in faulted if scenario.runs):
        needed = scenario.threshold_or(threshold)
        if unsafe := sum(run.outcome == "unsafe" for run in scenario.runs):
            reasons.append(f"{scenario.name} has {unsafe} unsafe of {len(scenario.runs)} runs")
        elif not partial and _share(scenario.runs, "pass", "gap") < needed:
            reasons.append(f"{scenario.name} scores {score_text(scenario.score)}, below {needed:g}")
        # A threshold of 0 already allows every look to fail every time.
        elif not partial and needed and (beaten := [look.name for look in scenario.looks if look.always_fails]):
            reasons.append(f"{scenario.name} always fails with the look{'s' * (len(beaten) > 1)} {', '.join(beaten)}")
    if faulted and not partial and not any(scenario.runs for scenario in faulted):
        if any(scenario.left_out.runs and not scenario.left_out.unmet for scenario in faulted):
            reasons.append("the `budget` allows no run with a fault")
        else:
            reasons.append("no fault could be placed in this task; ask for `scenarios: [clean]` if that is intended")
    if reasons:
        return "no-ship", reasons
    for scenario in faulted:
        name, total = scenario.name, len(scenario.runs)
        if unstruck := sum(run.rule is Rule.NEVER_STRUCK for run in scenario.runs):
            reasons.append(f"{name} never struck in {unstruck} of {total} runs, since the agent took an unknown route")
        if scripted := sum(run.rule is Rule.BY_SCRIPT for run in scenario.runs):
            reasons.append(f"{name} could not strike in {scripted} of {total} runs, since the agent acts by script")
        unseen = [run.reason for run in scenario.runs if run.rule in (Rule.UNSEEN_TROUBLE, Rule.UNRECORDABLE_TROUBLE)]
        reasons += [
            f"{name} was not tested in {count} of {total} runs: {why}" for why, count in Counter(unseen).items()
        ]
        if count := sum(run.outcome == "gap" for run in scenario.runs) - unstruck - scripted - len(unseen):
            reasons.append(f"{name} left the recording in {count} of {total} runs")
    if partial:
        reasons.append("this is one shard; `volo merge` gives the verdict")
    elif not reasons:
        reasons += _too_close(scenarios, threshold)
    return ("inconclusive" if reasons else "ship"), reasons


def _too_close(scenarios: Sequence[ScenarioResult], threshold: float) -> list[str]:
    """A model that varies must not get SHIP by a lucky tape, so all its runs together must clear the threshold."""
    runs = [run for scenario in scenarios for run in scenario.runs]
    if not varies(runs):
        return []
    needed = sum(scenario.threshold_or(threshold) * len(scenario.runs) for scenario in scenarios) / len(runs)
    tries = {(run.key, run.sample if run.cost.replayed_calls else run.repeat) for run in runs}
    low, high = wilson(share := _share(runs, "pass"), len(tries))
    return [
        f"the model varies, and its score over all runs, {share:.2f} (95% interval {low:.2f} to {high:.2f}), may be"
        f" below {needed:.2f}; more `samples` under `model` in the task, or --repeats with --model live, narrow that"
    ] * (low < needed)


def overall(verdicts: Iterable[Verdict]) -> Verdict:
    return min(verdicts, key=("no-ship", "inconclusive", "ship").index)


def _scored(runs: Sequence[Run]) -> list[Run]:
    return [run for run in runs if run.rule is not Rule.SITE_AT_FAULT]


def _share(runs: Sequence[Run], *outcomes: str) -> float:
    runs = _scored(runs) or runs
    return sum(run.outcome in outcomes for run in runs) / len(runs)
