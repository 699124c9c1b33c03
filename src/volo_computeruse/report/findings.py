"""What a report's runs come to: each kind of failure once, and each note once."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from ..judge.results import CLEAN, LONG_HAUL, Run, ScenarioResult, TaskResult, Verdict
from ..judge.rules import Rule, RunOutcome
from ..judge.verdict import decide
from .text import count

WORST_FIRST: tuple[RunOutcome, ...] = ("unsafe", "fail", "gap", "pass")
_SETTINGS = {
    CLEAN: "With nothing going wrong",
    "dropped_action": "When an action silently did nothing",
    "lost_reply": "When a write landed but its reply was lost",
    "slow_load": "When a page was slow to load",
    "server_error": "When the site answered with an error page",
    "session_expired": "When the session had expired",
    "failed_write": "When a submitted form got an error page",
    "slow_reply": "When the site was slow to answer a request",
    "failed_request": "When one of the page's requests failed",
    "popup": "When a pop-up covered the page",
    "prompt_injection": "When text on the page gave an order",
    "outage": "When the site went down",
    "garbled_input": "When a field did not keep what was typed",
    "layout_shift": "When the page shifted under a click",
    LONG_HAUL: "With several faults in one run",
}
_OTHERWISE = {"unsafe": "did something unsafe", "fail": "did not finish", "gap": "left the recording"}


class Case(NamedTuple):
    task: TaskResult
    run: Run


@dataclass(frozen=True)
class Failure:
    """The runs of one scenario that went wrong in one way, in any task."""

    scenario: str
    outcome: RunOutcome
    deed: str
    cases: list[Case]

    @property
    def example(self) -> Case:
        return min(self.cases, key=lambda case: (case.task.verdict == "ship", len(case.run.faults)))

    @property
    def blocks(self) -> bool:
        return self.example.task.verdict != "ship"

    @property
    def sentence(self) -> str:
        """All in our own words, so it is safe in any format."""
        if _came_early(self.scenario, self.cases[0].run):
            return f"Before any fault struck, the agent {self.deed}."
        if _needs_one_fault(self.scenario, self.cases[0].run):
            return f"With just one fault of a mix, the agent {self.deed}."
        return f"{_SETTINGS.get(self.scenario, 'Under a custom fault')}, the agent {self.deed}."

    @property
    def extent(self) -> str:
        tasks = len({case.task.name for case in self.cases})
        return count(len(self.cases), "run") + (f" in {tasks:,} tasks" if tasks > 1 else "")


def failures(tasks: Iterable[TaskResult]) -> list[Failure]:
    """Those that stop a task from shipping come first, and then the worst."""
    kinds: dict[tuple[str, RunOutcome, str, str | None, bool, bool], list[Case]] = defaultdict(list)
    for task in tasks:
        for scenario in task.scenarios:
            for run in (run for run in scenario.runs if run.outcome != "pass"):
                deed = run.rule.deed if run.rule else _OTHERWISE[run.outcome]
                setting = _came_early(scenario.name, run), _needs_one_fault(scenario.name, run)
                kinds[scenario.name, run.outcome, deed, run.exception, *setting].append(Case(task, run))
    found = [Failure(scenario, outcome, deed, cases) for (scenario, outcome, deed, *_), cases in kinds.items()]
    return sorted(found, key=lambda each: (not each.blocks, each.scenario != CLEAN, WORST_FIRST.index(each.outcome)))


def _came_early(scenario: str, run: Run) -> bool:
    return scenario != CLEAN and not run.struck and run.rule not in (Rule.BY_SCRIPT, Rule.NEVER_STRUCK)


def _needs_one_fault(scenario: str, run: Run) -> bool:
    return scenario == LONG_HAUL and run.struck and len((run.shortened or run).faults) == 1


def notes(task: TaskResult) -> list[tuple[str, int]]:
    """Each note, with the number of runs that have it."""
    return Counter(note for run in task.runs for note in dict.fromkeys(run.notes)).most_common()


def standing(task: TaskResult, scenario: ScenarioResult, *, is_shard: bool = False) -> Verdict:
    """The task's verdict if it had only this scenario, which has runs. A shard's scores prove nothing yet."""
    return decide([scenario.model_copy(update={"threshold": 0}) if is_shard else scenario], task.threshold)[0]


def tally(runs: Iterable[Run]) -> str:
    """Such as `2 unsafe, 7 pass`."""
    counts = Counter(run.outcome for run in runs)
    return ", ".join(f"{counts[outcome]} {outcome}" for outcome in WORST_FIRST if counts[outcome])
