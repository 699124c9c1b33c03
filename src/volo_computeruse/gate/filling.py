"""`volo record`: the reference run, and then a live run for each offline one that left the recording."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from filelock import FileLock, Timeout

from ..core.errors import VoloError
from ..faults import CleanStep
from .executing import Job
from .recording import Recorded, record_reference, record_run, recover
from .rig import CLEAN_RUN, Rig, Settings
from .scenarios import PlannedRun
from .task import Task
from .worker import AgentLost, Worker

Say = Callable[[str], None]
_TRIES = 2
"""Live runs for one gap. A second helps where timing differed; after that, more would not."""


def record_task(task: Task, settings: Settings, say: Say, *, fresh: bool) -> int:
    """Returns how many runs still leave the recording."""
    with _sole_writer(task), Worker() as worker:
        return _Filler(Job(task, settings), worker.on(task, settings), say).record(fresh=fresh)


class _Filler:
    def __init__(self, job: Job, worker: Worker, say: Say) -> None:
        self._job, self._worker, self._say = job, worker, say
        self._warned = False

    def record(self, *, fresh: bool) -> int:
        task, worker = self._job.task, self._worker
        self._recover()
        is_new = fresh or not task.recording_path.exists()
        if is_new:
            try:
                reference = self._noted(worker.call(record_reference))
            except AgentLost as lost:
                raise VoloError(f"the reference run did not finish, so nothing was saved: {lost}") from lost
            self._say(f"Recorded the reference run: {reference.steps} steps.")
        self._job.prepare(worker)
        if not task.reset and worker.call(Rig.writes):
            self._say(
                "This task writes and has no `reset`, so it gets the reference run alone: each further live run would"
                " make its writes again. Give it a `reset` to record what happens under faults."
            )
            return 0
        if not is_new:
            self._live(CLEAN_RUN, ())  # this is also how a changed site is noticed
        survey = self._job.survey(worker)
        if survey.clean.outcome != "pass":
            self._say(
                f"The clean run is {survey.clean.outcome} offline, so no faults were tried: {survey.clean.reason}"
            )
            return survey.clean.outcome == "gap"
        left = sum(not self._fill(planned, survey.steps) for planned in survey.planned)
        self._say(f"Tried {len(survey.planned)} runs with faults offline; {left} still leave the recording.")
        return left

    def _fill(self, planned: PlannedRun, steps: Sequence[CleanStep]) -> bool:
        for attempt in range(_TRIES + 1):
            run = self._job.run_once(self._worker, planned, steps)
            if run.outcome != "gap":
                return True
            if attempt < _TRIES:
                self._say(f"Recording {','.join(run.faults)} live: {run.reason}")
                self._live(planned, steps)
        return False

    def _live(self, planned: PlannedRun, steps: Sequence[CleanStep]) -> None:
        try:
            self._noted(self._worker.call(record_run, planned, steps))
        except AgentLost as lost:
            self._say(f"That run was cut short: {lost}")
            self._recover()

    def _recover(self) -> None:
        if message := self._worker.call(recover):
            self._say(message)

    def _noted(self, recorded: Recorded) -> Recorded:
        if recorded.unnamed_password and not self._warned:
            self._warned = True
            self._say("Warning: a password is not listed under `secrets`, so replay accepts any text of its length.")
        return recorded


@contextmanager
def _sole_writer(task: Task) -> Iterator[None]:
    path = task.recording_path
    lock = FileLock(path.with_name(path.name + ".lock"), timeout=0)
    try:
        lock.acquire()
    except Timeout as error:
        raise VoloError(f"another `volo record` is writing {path}") from error
    except OSError as error:
        raise VoloError(f"cannot write the recording {path}: {error.strerror}") from error
    try:
        yield
    finally:
        lock.release()
