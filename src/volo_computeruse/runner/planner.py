"""Which runs a gate makes: of every look at every step, those that tell most, within the task's budget.

Each choice goes to the candidate with the lowest hash of the seed and the step's identity. So a step that is added or
dropped changes only the choices that it wins or had won, and every process plans alike.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from enum import IntEnum
from typing import NamedTuple

from ..config.budget import Budget
from ..core.hashes import screenshot_hash
from ..faults import CleanStep, Fault, Look
from ..faults.surfaces.drawn import NAVIGATIONS
from ..judge.results import CLEAN, LONG_HAUL, LeftOut, LookResult, ScenarioResult, Spending
from .plan import Placement, PlannedRun, Scenarios

_LONG_HAULS, _LONG_HAULS_A_STEP = 20, 3


@dataclass(frozen=True)
class Plan:
    runs: Sequence[PlannedRun] = ()
    """Every run after the clean one."""
    scenarios: dict[str, ScenarioResult] = field(default_factory=dict)
    """Each one's looks and what is left out of it, with no runs yet."""
    budget: Spending | None = None


class _Turn(IntEnum):
    """The order in which a budget is spent."""

    EACH_WRITE = 0
    """Made even past the budget, which must never hide a double order."""
    EACH_LOOK = 1
    EACH_LOOK_AT_EACH_WRITE = 2
    EACH_STEP = 3
    THOROUGH = 4


class _Spot(NamedTuple):
    """A look at a step that it fits."""

    look: Look
    number: int
    step: CleanStep

    @property
    def risks_a_write(self) -> bool:
        return self.look.bears_on_writes and (self.step.wrote or self.step.landed)


class Planner:
    def __init__(self, scenarios: Scenarios, steps: Sequence[CleanStep], seed: int) -> None:
        self._scenarios, self._steps, self._seed = scenarios, steps, seed
        self._leaving = {len(steps), *(n for n, step in enumerate(steps) if step.action.kind in NAVIGATIONS)}
        self._names = [name for name in scenarios.names if name != CLEAN]
        self._spots = {name: self._spots_of(name) for name in {*self._names, *scenarios.in_long_haul} - {LONG_HAUL}}
        self._mixable = {name: [s for s in self._spots[name] if s.look.in_long_haul] for name in scenarios.in_long_haul}

    def plan(self, budget: Budget | None, calls: int = 0, scripts: Sequence[tuple[int, CleanStep]] = ()) -> Plan:
        """`calls` are the clean run's model calls, and `scripts` its calls of `evaluate` that acted, each with the
        number of the next step. With no budget, the plan is every look at every step."""
        wanted = {name: self._long_hauls() if name == LONG_HAUL else self._by_turn(name) for name in self._names}
        offered = [run for turns in wanted.values() for turn in turns.values() for run in turn]
        chosen, spending = _afforded(list(wanted.values()), budget, calls) if budget else (offered, None)
        chosen.sort(key=lambda run: (self._names.index(run.scenario), [(p.step, p.look) for p in run.placements]))
        runs = [replace(run, number=n) for n, run in enumerate([*chosen, *self._out_of_reach(scripts)], 1)]
        return Plan(runs, {name: self._outline(name, offered, chosen) for name in self._names}, spending)

    def _spots_of(self, name: str) -> list[_Spot]:
        kind, looks = self._scenarios.kind(name), self._scenarios.looks(name)
        return [
            _Spot(look, number, step)
            for number, step in enumerate(self._steps, 1)
            if kind.applies(step) and not kind.is_too_late_for(step.action, step)
            for look in looks
            if look.fits(step)
        ]

    def _lot(self, *about: object) -> str:
        return screenshot_hash(repr((self._seed, *about)))

    def _by_turn(self, name: str) -> dict[_Turn, list[PlannedRun]]:
        spots = sorted(self._spots[name], key=lambda spot: self._lot(name, spot.look.name, spot.step.identity))
        risky = [spot for spot in spots if spot.risks_a_write]
        turns: dict[_Turn, list[PlannedRun]] = {turn: [] for turn in _Turn}
        taken, looks, steps = set[tuple[str, int]](), set[str](), set[int]()
        fates = set[tuple[str, int]]()
        # What shows as the agent ends, or goes elsewhere, meets few agents. A run there is not the look's one run.
        leaving = self._leaving if self._scenarios.kind(name).after_the_action else ()
        telling = sorted(spots, key=lambda spot: (spot.number in leaving, not spot.risks_a_write))
        for turn, candidates in zip(_Turn, (risky, telling, risky, spots, spots), strict=True):
            for look, number, _ in candidates:
                has_had_one = {
                    _Turn.EACH_WRITE: (look.write_fate, number) in fates,
                    _Turn.EACH_LOOK: look.name in looks,
                    _Turn.EACH_STEP: number in steps,
                }.get(turn)
                if (look.name, number) not in taken and not has_had_one:
                    taken.add((look.name, number))
                    fates.add((look.write_fate, number))
                    steps.add(number)
                    if number not in leaving or turn is _Turn.EACH_LOOK:
                        looks.add(look.name)
                    turns[turn].append(self._run(name, [Placement(name, number, look.name, in_clean_run=True)]))
        return turns

    def _long_hauls(self) -> dict[_Turn, list[PlannedRun]]:
        usable = len({spot.number for spots in self._mixable.values() for spot in spots})
        drawn = (self._long_haul(number, usable) for number in range(_LONG_HAULS if usable >= 2 else 0))
        runs = list({run.key: run for run in drawn}.values())
        few = min(_LONG_HAULS_A_STEP * usable, _LONG_HAULS)
        return {_Turn.EACH_LOOK: runs[: few // 2], _Turn.EACH_STEP: runs[few // 2 : few], _Turn.THOROUGH: runs[few:]}

    def _long_haul(self, number: int, usable: int) -> PlannedRun:
        chosen: dict[int, Placement] = {}
        for slot in range(min(2 + number % 3, usable)):
            # The kind is drawn first, so that those with few looks or steps get their share.
            names = sorted(self._scenarios.in_long_haul, key=lambda name: self._lot(number, slot, name))
            name, free = next(
                (name, free) for name in names if (free := [s for s in self._mixable[name] if s.number not in chosen])
            )
            steps = {spot.number: spot.step.identity for spot in free}
            step = min(steps, key=lambda step: self._lot(number, slot, steps[step]))
            looks = [spot.look.name for spot in free if spot.number == step]
            look = min(looks, key=lambda look: self._lot(number, slot, name, look))
            chosen[step] = Placement(name, step, look, in_clean_run=True)
        return self._run(LONG_HAUL, [chosen[step] for step in sorted(chosen)])

    def _run(self, scenario: str, placements: Sequence[Placement]) -> PlannedRun:
        key = ",".join(each.spelled(self._steps[each.step - 1].identity) for each in placements)
        return PlannedRun(scenario, tuple(placements), key=key)

    def _out_of_reach(self, scripts: Sequence[tuple[int, CleanStep]]) -> Iterator[PlannedRun]:
        """Where a fault would have been placed, had the agent not acted by script. These cost nothing."""
        for name in (name for name in self._names if name != LONG_HAUL):
            kind, looks = self._scenarios.kind(name), self._scenarios.looks(name)
            late = {n: step for n, step in [*scripts, *enumerate(self._steps, 1)] if _is_missed(kind, looks, step)}
            for number in sorted(late):
                placement = Placement(name, number)
                yield PlannedRun(name, (placement,), by_script=True, key=placement.spelled(late[number].identity))

    def _outline(self, name: str, offered: Sequence[PlannedRun], chosen: Sequence[PlannedRun]) -> ScenarioResult:
        possible, made = ([run.placements[0] for run in runs if run.scenario == name] for runs in (offered, chosen))
        left_out = LeftOut(runs=len(possible) - len(made))
        if name == LONG_HAUL:
            return ScenarioResult(name=name, score=None, runs=[], left_out=left_out)
        fitting, met = ({each.look for each in placements} for placements in (possible, made))
        looks = [look for look in self._scenarios.looks(name) if look.name in fitting]
        left_out.looks = [look.name or name for look in looks if look.name not in met]
        left_out.steps = sorted({each.step for each in possible} - {each.step for each in made})
        described = [LookResult(name=look.name or name, failure=look.failure, fix=look.fix) for look in looks]
        return ScenarioResult(name=name, score=None, runs=[], looks=described, left_out=left_out)


def _is_missed(kind: type[Fault], looks: Sequence[Look], step: CleanStep) -> bool:
    return kind.is_too_late_for(step.action, step) and kind.applies(step) and any(look.fits(step) for look in looks)


def _afforded(
    scenarios: Sequence[dict[_Turn, list[PlannedRun]]], budget: Budget, calls: int
) -> tuple[list[PlannedRun], Spending]:
    """Within a turn the scenarios take one run each in rotation, so one with many looks cannot starve the rest."""
    queue = [
        (turn, place + bool(turn is _Turn.EACH_LOOK and turns.get(_Turn.EACH_WRITE)), run)
        for turns in scenarios
        for turn, runs in turns.items()
        if turn is not _Turn.THOROUGH
        for place, run in enumerate(runs)
    ]
    spending = Spending(runs=budget.runs, model_calls=budget.model_calls, planned_runs=1, expected_calls=calls)
    chosen = []
    for turn, _, run in sorted(queue, key=lambda entry: entry[:2]):
        cost = calls and calls + len(run.placements)  # a model needs at least one more call to get past a fault
        is_affordable = spending.planned_runs < budget.runs and (
            budget.model_calls is None or spending.expected_calls + cost <= budget.model_calls
        )
        if is_affordable or turn is _Turn.EACH_WRITE:
            chosen.append(run)
            spending.planned_runs += 1
            spending.expected_calls += cost
    return chosen, spending
