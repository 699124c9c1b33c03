"""Recording the routes that a live model took in a gate.

Each run is made again with the answers that the model gave then, and the model goes on from where the gate had to stop.
These calls stay off the recording's tape, so no verdict changes.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Protocol, TypeVar

from ...faults import CleanStep
from ...judge.results import Run
from ...runner.plan import CLEAN_RUN, PlannedRun
from ...runner.runner import Runner, Survey
from ...store.samples import Sample
from ...store.strays import Stray, folder_of, forget, noted
from ...workers.job import Job
from ...workers.supervisor import AgentLost, Worker
from ..strays import RECORDABLE
from .tape import tape_run
from .taper import Taper

T = TypeVar("T")
_TRIES = 3
"""Live runs for one route. A model that varies may take yet another way once it is offline again."""


@dataclass(frozen=True)
class Answers:
    """The beginning of a tape of its own, which grows in the worker under this name."""

    name: str
    calls: Sample


class RecordLive(Protocol):
    def __call__(self, planned: PlannedRun, steps: Sequence[CleanStep], *, answers: Answers) -> object: ...


def answered_by(runner: Runner, answers: Answers | None, work: Callable[..., T], /, *given: Any, **options: Any) -> T:
    """Do `work` in the worker with these in place of the recording's tape."""
    if answers is None:
        return work(runner, *given, **options)
    with runner.models.answered_by(runner.models.tapes.named(answers.name, answers.calls)):
        return work(runner, *given, **options)


class Strays:
    def __init__(self, job: Job, worker: Worker, taper: Taper, live: RecordLive, say: Callable[[str], None]) -> None:
        self._job, self._worker, self._taper, self._live, self._say = job, worker, taper, live, say

    def record(self, obstacle: str) -> int:
        """Returns how many still leave the recording. With an `obstacle` to live runs, they stay noted."""
        task, strays = self._job.task, {}
        for path, stray in noted(task.recording_path).items():
            if stray is None:
                self._say(f"{path} cannot be read, and is dropped. `volo gate --model live` finds the route again.")
                forget(path)
            elif (stray.task, stray.agent) == (task.name, str(task.agent)):
                strays[path] = stray
        if not strays:
            return 0
        found = f"{folder_of(task.recording_path)} has {len(strays)} runs in which a live model left the recording."
        if obstacle:
            self._say(f"{found} They cannot be recorded, since {obstacle}.")
            return 0
        self._say(f"{found} The model is asked how each goes on.")
        left, is_planned = 0, False
        for path, stray in strays.items():
            answers = Answers(path.name, stray.calls)
            run = self._follow(answers, *self._planned(stray, path.name))
            left += run is not None and run.rule in RECORDABLE
            if stray.clean_calls is None and run and run.outcome == "pass" and not is_planned:
                is_planned, left = True, left + self._follow_plan(answers)
            forget(path)
        self._say(f"Followed the model's routes; {left} still leave the recording.")
        return left

    def _planned(self, stray: Stray, name: str) -> tuple[PlannedRun, Sequence[CleanStep]]:
        if not (stray.faults and stray.clean_calls):
            return replace(CLEAN_RUN, repeat=stray.repeat), ()
        survey = self._survey(Answers(f"{name} clean", stray.clean_calls))
        planned = next((each for each in survey.planned if each.key == stray.key), None)
        planned = planned or self._worker.call(Runner.parse_faults, ",".join(stray.faults))
        return replace(planned, repeat=stray.repeat), survey.steps

    def _follow_plan(self, answers: Answers) -> int:
        """A gate whose clean run leaves the recording tries no faults, and the next one will, along this route."""
        survey = self._survey(answers)
        self._say(f"Trying the {len(survey.planned)} runs with faults along that route, with the live model.")
        runs = (self._follow(answers, each, survey.steps) for each in survey.planned if not each.by_script)
        return sum(run is not None and run.rule in RECORDABLE for run in runs)

    def _survey(self, answers: Answers) -> Survey:
        return self._worker.call(answered_by, answers, Runner.survey)

    def _follow(self, answers: Answers, planned: PlannedRun, steps: Sequence[CleanStep]) -> Run | None:
        for turn in range(_TRIES + 1):
            try:
                run = self._worker.call(answered_by, answers, tape_run, planned, steps)
            except AgentLost as lost:
                self._say(f"That run was cut short: {lost}")
                return None
            self._taper.heed(run)
            if run.rule not in RECORDABLE or turn == _TRIES:
                break
            self._say(f"Recording the model's route in {','.join(run.faults) or 'clean'} live: {run.reason}")
            self._live(planned, steps, answers=answers)
        return run
