"""`volo export`: the reference run as a flow or a function, which must pass the task before it is written."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from textwrap import wrap

from ..config.suites import load_task
from ..config.task import Task
from ..core.errors import VoloError
from ..flows.from_recording import Keys, Move, Tracer
from ..flows.targets import Finder
from ..flows.to_python import PythonWriter
from ..flows.to_yaml import to_yaml
from ..judge.results import Run
from ..runner.plan import CLEAN_RUN
from ..runner.runner import Runner
from ..runner.settings import Settings
from ..runner.task_recording import TaskRecording
from ..store.recording import Episode
from ..workers.job import Job
from ..workers.supervisor import Worker

FUNCTION = "run"


def traced(task: Task, answer_from: int | None = None) -> list[Keys]:
    """`answer_from` picks one of several elements that show the answer, from 1."""
    episode = TaskRecording(task).recording.episodes[0]
    choice = answer_from or partial(_read_by_agent, task)
    tracer, expect = Tracer(Finder(task.context.test_id_attribute), task.variables, choice), task.expect
    *_, last = episode.screens()
    steps = list(tracer.steps(moves := list(_moves(episode))))
    awaited = [{"assert": step.get("until")} for step in steps[-1:]]
    acted = [move.outcome for move in moves if move.action.is_step]
    late = any(not outcome.loaded for outcome in acted[-1:])
    ending = tracer.ending(last, expect.text, expect.url, expect.answer_text, arrives_late=late)
    steps += [step for step in ending if step not in awaited]
    if not steps:
        raise VoloError(f"the recording {task.recording_path} has no steps to export")
    return steps


def as_flow(task: Task, steps: list[Keys]) -> str:
    return (
        "".join(f"# {line}\n" for line in wrap(" ".join(task.goal.split()), 118))
        + f"{to_yaml({'steps': steps}, block_levels=2)}\n"
    )


def as_python(task: Task, steps: list[Keys]) -> str:
    return PythonWriter(task.variables).source(steps, task.goal)


def tried(task: Task, source: str, suffix: str, *, live: bool) -> Run:
    """The task's clean run, with the source as its agent."""
    with TemporaryDirectory(prefix="volo-") as scratch, Worker() as worker:
        (path := Path(scratch, f"exported{suffix}")).write_text(source, "utf-8")
        agent = f"{path}:{FUNCTION}" if suffix == ".py" else str(path)
        exported = load_task(task.path, variables=task.given_variables, **task.overrides | {"agent": agent})
        job = Job(exported, Settings(log=True), live)
        job.prepare(worker)
        return job.run_once(worker, CLEAN_RUN, ()).model_copy(update={"gap": None})  # its advice would name this file


def _read_by_agent(task: Task) -> set[str]:
    """Nothing, if the agent cannot be replayed here: a task that was recorded by hand may have none yet."""
    with suppress(VoloError), Worker(quiet=True) as worker:
        Job(task, Settings()).prepare(worker)
        return worker.call(Runner.last_reads)
    return set()


def _moves(episode: Episode) -> Iterator[Move]:
    move, screen = None, episode.start
    for index, step in enumerate(episode.steps):
        if step.event.kind in ("wait", "end"):
            move = move and replace(move, after=step.after)
        elif not (step.refused or (index == 0 and episode.opened)):
            yield from filter(None, [move])
            move = Move(screen, step.event, step.outcome, step.after)
        screen = step.after
    yield from filter(None, [move])
