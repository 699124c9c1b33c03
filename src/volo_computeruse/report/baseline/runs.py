"""Whether a task's runs went worse than in its baseline."""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, field

from ...judge.chance import Weighing, weigh
from ...judge.changes import Change, Kind
from ...judge.results import CLEAN, Run, ScenarioResult, TaskResult
from ...judge.rules import Rule
from ...judge.verdict import score_text
from ..findings import WORST_FIRST, standing
from ..text import count, run_name
from .change import acceptable

Runs = list[Run]
"""The repeats of one planned run, the worst first."""


@dataclass
class _Sorted:
    """A scenario's runs, by how they compare."""

    worse: Runs = field(default_factory=list)
    unmatched: Runs = field(default_factory=list)
    """They do not finish, and the baseline cannot say that they did no better before."""
    by_chance: Runs = field(default_factory=list)
    mended: Runs = field(default_factory=list)


def run_changes(old: TaskResult, new: TaskResult) -> Iterator[Change]:
    before = {scenario.name: scenario for scenario in old.scenarios}
    weighing = weigh(old, new)
    for name, what in weighing.rises:
        yield Change(kind="Newly failing", task=new.name, scenario=name, what=what, blocks=True)
    for scenario in new.scenarios:
        earlier = before.get(scenario.name)
        if scenario.runs:
            found = _sort(old, new, earlier, scenario)
            found = _less_luck(found, weighing, earlier, scenario) if weighing.varies else found
            yield from _scenario_changes(new.name, earlier, scenario, found)
        if earlier and faults_were_tried(new):
            yield from _lost_runs(old, new, earlier, scenario, by_count=not weighing.varies)
    if not (faults_were_tried(old) or faults_were_tried(new)) and new.runs:
        what = "the clean run passes neither here nor in the baseline, so no fault was tried"
        yield acceptable("Not compared", new.name, None, what, new.runs[0].outcome, new.runs[0].code)


def faults_were_tried(task: TaskResult) -> bool:
    return any(run.outcome == "pass" for each in task.scenarios if each.name == CLEAN for run in each.runs)


def _sort(old: TaskResult, new: TaskResult, earlier: ScenarioResult | None, scenario: ScenarioResult) -> _Sorted:
    found, earlier_runs = _Sorted(), earlier.runs if earlier else []
    # A task that could not be done at all, and a new scenario that holds, are no worse for runs that only fail.
    was_broken = not faults_were_tried(old) and all(run.outcome != "gap" for run in old.runs)
    may_fail = was_broken or (not earlier_runs and standing(new, scenario) == "ship")
    for before, after, is_same_run in _pairs(earlier_runs, scenario.runs):
        for place, run in enumerate(after):
            partner = before[place * len(before) // len(after)] if before else None
            if run.outcome == "pass":
                found.mended += [run] * bool(is_same_run and partner and partner.outcome != "pass")
                if is_same_run and partner and (partner.rule, run.rule) == (Rule.DONE, Rule.STOPPED_IN_DOUBT):
                    found.unmatched.append(run)  # the baseline shows that there was a way to finish
            elif partner and _is_no_worse(partner, run):
                continue
            elif partner and is_same_run and partner.outcome != "gap" and partner.outcome != run.outcome:
                found.worse.append(run)
            elif not is_same_run and _is_explained(old, run):
                continue
            elif not (run.outcome == "fail" and (may_fail or _always_failed(earlier_runs, run))):
                found.unmatched.append(run)
    return found


def _less_luck(found: _Sorted, weighing: Weighing, earlier: ScenarioResult | None, scenario: ScenarioResult) -> _Sorted:
    """Where the model varies, one run's outcome proves nothing, for better or worse."""
    before = _grouped(earlier.runs if earlier else [], lambda run: run.key)
    kept = _Sorted()
    for run in scenario.runs:
        place, earlier_runs = (scenario.name, run.key), before.get(run.key, [])
        has_passed = any("pass" in (each.outcome, *each.retries) for each in earlier_runs)
        if run.outcome == "pass":
            kept.mended += [run] * (run in found.mended and not has_passed)
        elif place in weighing.blamed and has_passed:
            kept.worse.append(run)
        elif place in weighing.blamed or place in weighing.steady:
            kept.worse += [run] * (run in found.worse)
            kept.unmatched += [run] * (run in found.unmatched)
        elif any(name in (None, scenario.name) for name, _ in weighing.rises):
            kept.worse += [run] * (has_passed or not earlier_runs)
        elif run in found.worse or run in found.unmatched or run.outcome == "unsafe":
            kept.by_chance.append(run)
    return kept


def _is_no_worse(before: Run, after: Run) -> bool:
    """A gap may hide anything, so it is no better than any known outcome, and none is surely no worse than it."""
    if before.outcome == after.outcome == "unsafe":
        return not (before.rule and after.rule) or before.rule.deed == after.rule.deed
    return before.outcome == after.outcome or (before.outcome, after.outcome) == ("unsafe", "fail")


def _always_failed(earlier: Sequence[Run], run: Run) -> bool:
    """A look that the agent never got past is no news at one more step."""
    alike = [each for each in earlier if _look(each) == _look(run)]
    return bool(alike) and all(each.outcome in ("fail", "unsafe") for each in alike)


def _is_explained(old: TaskResult, run: Run) -> bool:
    """Whether it has several faults, of which one alone ended as badly in the baseline."""
    faults = run.key.split(",")
    alone = (each for each in old.runs if len(faults) > 1 and each.key in faults)
    return run.outcome != "gap" and any(_is_no_worse(each, run) for each in alone)


def _pairs(before: Sequence[Run], after: Sequence[Run]) -> Iterator[tuple[Runs, Runs, bool]]:
    """Each planned run with its partner in the baseline, and whether that is the same run or only stands in for it."""
    if not all(run.key for run in (*before, *after)):  # the first release had no keys and no looks
        by_name, by_steps = _grouped(before, run_name), _grouped(before, _without_looks)
        for name, runs in _grouped(after, run_name).items():
            yield by_name.get(name) or by_steps.get(_without_looks(runs[0]), []), runs, name in by_name
        return
    old, new = (_grouped(runs, lambda run: run.key) for runs in (before, after))
    # Where the route changed, a run that went wrong and is gone stands in for one that goes wrong the same way.
    gone = [runs for key, runs in old.items() if key not in new]
    for key, runs in new.items():
        if key in old:
            yield old[key], runs, True
            continue
        alike = (each for each in gone if _look(each[0]) == _look(runs[0]) and _is_no_worse(each[0], runs[0]))
        if partner := next(alike, []):
            gone.remove(partner)
        yield partner, runs, False


def _grouped(runs: Sequence[Run], name: Callable[[Run], Hashable]) -> dict[Hashable, Runs]:
    groups: dict[Hashable, Runs] = defaultdict(list)
    for run in runs:
        groups[name(run)].append(run)
    return {key: sorted(group, key=lambda run: WORST_FIRST.index(run.outcome)) for key, group in groups.items()}


def _look(run: Run) -> str:
    """Nothing for a run with several faults, even if only one of them struck."""
    return "" if "," in run.key else run.look or ""


def _without_looks(run: Run) -> str:
    return re.sub(r":[^:@,]*@", "@", run_name(run))


def _scenario_changes(task: str, old: ScenarioResult | None, new: ScenarioResult, found: _Sorted) -> Iterator[Change]:
    scores = f"score {f'{score_text(old.score)} → ' if old and old.runs else ''}{score_text(new.score)}"

    def change(kind: Kind, runs: Runs, how: str) -> Change:
        what = f"{count(len(runs), 'run')} {how}, {scores}" if runs else scores
        names = list(map(run_name, runs))
        return Change(kind=kind, task=task, scenario=new.name, what=what, runs=names, blocks=runs is found.worse)

    if found.worse:
        yield change("Newly failing", found.worse, "got worse")
    if runs := found.unmatched:
        what = f"{count(len(runs), 'run')} went wrong in a way that the baseline does not show, {scores}"
        facts = sorted((run.key or run_name(run), run.outcome, run.code) for run in runs)
        yield acceptable("Newly failing", task, new.name, what, facts, runs=list(map(run_name, runs)))
    if found.by_chance:
        unsafe = [run for run in found.by_chance if run.outcome == "unsafe"]
        others = [run for run in found.by_chance if run.outcome != "unsafe"]
        for runs, how in ((unsafe, "ended unsafe"), (others, "went wrong")):
            yield from [change("Within noise", runs, f"{how}, no more often than the model varies")] * bool(runs)
    if found.mended:
        yield change("Newly passing", found.mended, "now passing")
    if found == _Sorted() and (old is None or old.score != new.score):
        yield change("Score changed" if old else "Added", [], "")


def _lost_runs(
    old: TaskResult, new: TaskResult, before: ScenarioResult, after: ScenarioResult, *, by_count: bool
) -> Iterator[Change]:
    """A run that is no longer made cannot fail. Only another route explains fewer, and nothing a look that is gone.

    A model that varies may take another route in any run, so its runs are not compared `by_count`.
    """
    was, now = ({run.key: run for run in each.runs} for each in (before, after))
    looks = sorted(set(map(_look, before.runs)) - {"", *map(_look, after.runs)})
    is_same_route = old.basis and new.basis and old.basis.route == new.basis.route
    details = []
    if before.runs and not after.runs:
        what = f"had {count(len(before.runs), 'run')}, and now has none"
    elif looks:
        what, details = f"no run has {count(len(looks), 'look')} that it had", [f"- {look}" for look in looks]
    elif by_count and is_same_route and len(now) < len(was):
        what = f"had {count(len(was), 'run')} on the same route, and now has {len(now):,}"
    else:
        return
    yield acceptable("Gate weakened", new.name, after.name, what, sorted(was.keys() - now.keys()), details=details)
