"""A task's runs by scenario, look and step, with what the budget left out."""

from collections.abc import Iterator, Mapping

from ...judge.results import CLEAN, LONG_HAUL, Report, ScenarioResult, TaskResult
from ...judge.verdict import score_text
from ..findings import standing, tally
from ..text import count, run_name, threshold_text
from .document import Data
from .wording import CUSTOM, SCENARIOS


def group(task: TaskResult, scenario: ScenarioResult, places: Mapping[int, int], *, is_shard: bool) -> Data:
    """`places` has each run's number in the task, by its `id`."""
    needed = threshold_text(scenario.threshold_or(task.threshold))
    return {
        "name": scenario.name,
        "gist": SCENARIOS.get(scenario.name, CUSTOM).gist,
        "score": score_text(scenario.score),
        "tone": standing(task, scenario, is_shard=is_shard) if scenario.runs else None,
        "tally": f"{tally(scenario.runs)}; it needs {needed}" if scenario.runs else "",
        "note": f"Says little: {scenario.note}" if scenario.note else None,
        "absence": _absence(scenario, is_shard=is_shard),
        "unplanned": scenario.left_out.steps,
        "more": scenario.left_out.runs,
        "rows": list(_rows(scenario, places)),
    }


def budget_line(report: Report, task: TaskResult) -> str:
    if report.thorough:
        return "No budget: every look was tried at every step."
    if not (budget := task.budget):
        return "No fault was tried, since the clean run did not pass." * (task.runs[0].outcome != "pass")
    calls = (
        f", and {budget.expected_calls:,} of {count(budget.model_calls, 'model call')}" if budget.model_calls else ""
    )
    more = sum(scenario.left_out.runs for scenario in task.scenarios)
    rest = f"--thorough makes {more:,} more." if more else "Nothing was left out."
    return f"Budget: {budget.planned_runs:,} of {count(budget.runs, 'run')} planned{calls}. {rest}"


def _absence(scenario: ScenarioResult, *, is_shard: bool) -> str:
    if scenario.left_out.unmet:
        return "found no place to strike"
    return (
        "no run in this shard" if is_shard else "left out by the budget" if scenario.left_out.runs else "fits no step"
    )


def _rows(scenario: ScenarioResult, places: Mapping[int, int]) -> Iterator[Data]:
    """One for each look. A cell with no step stands in no column."""
    cells: dict[str, list[Data]] = {look.name: [] for look in scenario.looks}
    for run in scenario.runs:
        form, _, step = run_name(run).rpartition("@")
        has_step = scenario.name not in (CLEAN, LONG_HAUL) and step.isdecimal()
        look = form.removeprefix(f"{scenario.name}:") if has_step else scenario.name
        cells.setdefault(look, []).append({"run": places[id(run)], "step": int(step) if has_step else None})
    failures = {look.name: f"Tests for an agent that {look.failure}" for look in scenario.looks if look.failure}
    for look, own in cells.items():
        if own or look in scenario.left_out.looks:
            yield {"name": look, "gist": failures.get(look), "cells": own}
