"""`volo record` over several tasks."""

import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from ...config.task import Task
from ...core.errors import VoloError
from ...runner.settings import Settings
from ...workers.supervisor import Worker
from .gaps import record_task
from .lanes import lanes_of
from .taper import TapeOptions

Say = Callable[[str], None]
_NEEDS = (
    "Each live run begins with its task's `reset`, so tasks can be recorded at once only if each has a site of its own:"
    " its own `base_url` and data, and a `reset` that restores only the site at the address that it is given."
)


class Recorded(NamedTuple):
    with_gaps: list[str]
    failed: list[str]


def record_tasks(tasks: Sequence[Task], settings: Settings, say: Say, *, fresh: bool, options: TapeOptions) -> Recorded:
    """One that cannot be recorded does not stop the rest. Tasks that share a recording start it over only once."""
    suite, lanes = _Suite(tasks, settings, fresh=fresh), [list(tasks)]
    if options.jobs > 1 and len(tasks) > 1:
        lanes = lanes_of(tasks, settings, offline=options.offline)
        if not options.offline:
            say(f"{_NEEDS}\n{_arrangement(lanes, options.jobs)}")
    # With no site, a few tasks are done sooner if each in turn tapes its runs side by side.
    if len(lanes) >= (max(options.jobs, 2) if options.offline else 2):
        suite.side_by_side(lanes, say, options)
    else:
        for number, task in enumerate(tasks, 1):
            if len(tasks) > 1:
                say("\n" * (number > 1) + f"Task {number} of {len(tasks)}: {_name(task)}")
            suite.record(task, say, options)
    names = [_name(task) for task in tasks]
    found = Recorded(*(sorted(each, key=names.index) for each in suite.found))
    if len(tasks) > 1:
        gaps = f" Gaps remain in {', '.join(found.with_gaps)}." * bool(found.with_gaps)
        say(f"\nRecorded {len(tasks) - len(found.failed)} of {len(tasks)} tasks.{gaps}")
    return found


class _Suite:
    def __init__(self, tasks: Sequence[Task], settings: Settings, *, fresh: bool) -> None:
        self._settings, self._fresh, self._is_alone = settings, fresh, len(tasks) == 1
        self._workers = {id(task): Worker() for task in tasks}
        self._made: set[Path] = set()
        self.found = Recorded([], [])

    def record(self, task: Task, say: Say, options: TapeOptions) -> None:
        path, worker = task.recording_path, self._workers[id(task)]
        fresh = self._fresh and path.resolve() not in self._made
        try:
            if record_task(task, self._settings, say, worker, fresh=fresh, options=options):
                self.found.with_gaps.append(_name(task))
        except VoloError as error:
            if self._is_alone:
                raise
            self.found.failed.append(_name(task))
            say(f"error: {error}")
            return
        self._made.add(path.resolve())
        if path.exists():
            say(f"{path} is {path.stat().st_size / 1000:,.0f} KB.")

    def side_by_side(self, lanes: Sequence[Sequence[Task]], say: Say, options: TapeOptions) -> None:
        saying, is_stopped = threading.Lock(), threading.Event()

        def labelled(task: Task) -> Say:
            def say_lines(text: str) -> None:
                with saying:
                    for line in () if is_stopped.is_set() else text.splitlines():
                        say(f"{_name(task)}: {line}")

            return say_lines

        def follow(lane: Sequence[Task]) -> None:
            for task in lane:
                self.record(task, labelled(task), replace(options, jobs=1))

        with ThreadPoolExecutor(options.jobs) as threads:
            try:
                list(threads.map(follow, lanes))
            finally:  # after Ctrl-C, each thread ends at its next call of a worker
                is_stopped.set()
                for worker in self._workers.values():
                    worker.close(gently=False)


def _arrangement(lanes: Sequence[Sequence[Task]], jobs: int) -> str:
    if len(lanes) == 1:
        return "These tasks share a site, a `reset` or a recording, so they are recorded one at a time."
    shared = sum(len(lane) for lane in lanes if len(lane) > 1)
    rest = f" The {shared} that share a site, a `reset` or a recording take turns with each other." * bool(shared)
    return f"Recording {min(jobs, len(lanes))} tasks at a time.{rest}"


def _name(task: Task) -> str:
    return task.path.as_posix() + task.name.removeprefix(task.path.stem)
