"""The units of a gate's work. Each is done by one worker, in whichever process or machine that is."""

import shlex
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Any

from ..config.task import Task
from ..core.errors import VoloError
from ..faults import CleanStep
from ..judge.results import Run, Shortened
from ..runner.plan import CLEAN_RUN, PlannedRun
from ..runner.runner import Runner, Survey
from ..runner.settings import Settings
from .supervisor import AgentLost, Worker


@dataclass(frozen=True)
class Job:
    task: Task
    settings: Settings
    live: bool = False
    shown_as: Task | None = None
    """The task as the user named it, if this is a copy on another machine."""

    def survey(self, worker: Worker, like: Sequence[CleanStep] = (), sample: int = 0) -> Survey:
        self.prepare(worker)
        try:
            survey = worker.call(Runner.survey, live=self.live, like=like, sample=sample)
        except AgentLost as lost:
            survey = Survey(lost_run(lost, replace(CLEAN_RUN, repeat=sample)))
        self._with_fix(survey.clean).reproduce = self.command([], sample)
        return survey

    def prepare(self, worker: Worker) -> None:
        try:
            worker.on(self.task, self.settings).call(Runner.prepare, live=self.live)
        except AgentLost as lost:
            raise VoloError(f"cannot import the agent {self.task.agent}: {lost}") from lost

    def run(self, worker: Worker, planned: PlannedRun, steps: Sequence[CleanStep]) -> Run:
        run = self.run_once(worker, planned, steps)
        can_shrink = run.outcome in ("fail", "unsafe") and run.struck and not self.live
        fewest = self._shrunk(worker, planned, steps, run) if can_shrink else run
        if len(fewest.faults) < len(run.faults):
            run.shortened, run.film = Shortened.model_validate(fewest, from_attributes=True), fewest.film
        run.reproduce = self.command(fewest.faults if run.struck or run.outcome == "gap" else [], planned.repeat)
        return run

    def run_once(self, worker: Worker, planned: PlannedRun, steps: Sequence[CleanStep]) -> Run:
        try:
            return self._with_fix(worker.on(self.task, self.settings).call(Runner.run, planned, steps, live=self.live))
        except AgentLost as lost:
            return lost_run(lost, planned)

    def command(self, faults: Sequence[str], repeat: int = 0) -> str:
        words = self._words("replay")
        words += ["--faults", ",".join(faults)] if faults else []
        words += ["--seed", str(self.settings.seed)] if self.settings.seed else []
        words += ["--repeat", str(repeat)] if repeat else []
        words += ["--model", "live"] if self.settings.model == "live" else []
        return shlex.join([*words, *(["--live"] if self.live else [])])

    def _words(self, command: str) -> list[str]:
        task = self.shown_as or self.task
        flags = [word for name, value in task.overrides.items() for word in (f"--{name.replace('_', '-')}", value)]
        return ["volo", command, task.path.as_posix(), *flags, *task.variable_flags]

    def record_command(self) -> str:
        seed = ["--seed", str(self.settings.seed)] if self.settings.seed else []
        return shlex.join([*self._words("record"), *seed, *(["--thorough"] if self.settings.thorough else [])])

    def _with_fix(self, run: Run) -> Run:
        run.gap = run.gap and run.gap.replace("volo record TASK", self.record_command())
        return run

    def _shrunk(self, worker: Worker, planned: PlannedRun, steps: Sequence[CleanStep], failed: Run) -> Run:
        """The run with the fewest of these faults that ends the same way. Four faults have only 14 subsets."""
        for size in range(1, len(planned.placements)):
            for subset in combinations(planned.placements, size):
                run = self.run_once(worker, replace(planned, placements=subset), steps)
                failed.cost += run.cost
                if run.outcome == failed.outcome and run.struck:
                    return run
        return failed


def lost_run(lost: AgentLost, planned: PlannedRun) -> Run:
    """With no word from the worker, the faults are taken to have struck."""
    return lost.foretold or Run.of(lost.finding, **planned.unstruck | {"struck": bool(planned.placements)})


Work = tuple[Callable[..., Any], Job, tuple[Any, ...]]
"""A method of `Job`, the job, and the arguments that follow the worker."""
