"""`volo record --prune`: dropping the taped calls that no run uses. It needs no site and no model."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from ...config.suites import load_tasks
from ...config.task import Task
from ...config.task_files import YAML_SUFFIXES
from ...core.errors import VoloError
from ...judge.chance import NO_ANSWER
from ...judge.results import Run
from ...judge.rules import Rule
from ...runner.runner import Runner
from ...runner.settings import Settings
from ...store.samples import Sample
from ...workers.job import Job
from ...workers.samples import made_tries, survey_samples, tries_of, whole_ones
from ...workers.supervisor import Worker
from .lock import sole_writer

Used = set[tuple[int, str]]
"""Each a sample's number and an answer's id."""
_UNCLEAR = (*NO_ANSWER, Rule.CRASHED, Rule.HUNG)
"""Such a run does not tell which calls it needs."""


def prune_tapes(tasks: Sequence[Task], settings: Settings, say: Callable[[str], None]) -> None:
    """Tasks beside these that share a recording with them keep their calls too."""
    settings = Settings(seed=settings.seed, thorough=settings.thorough)
    known = {(each.path.resolve(), each.case, str(each.agent)): each for each in [*_beside(tasks), *tasks]}
    for path, task in {task.recording_path.resolve(): task for task in tasks}.items():
        kept: set[tuple[int, int]] = set()
        with sole_writer(task), Worker(quiet=True) as worker:
            for each in (each for each in known.values() if each.recording_path.resolve() == path):
                used = _used_by(Job(each, settings), worker)
                kept |= worker.call(_places, used)
            dropped, total = worker.call(_keep, kept)
        found = f"dropped {dropped:,} of {total:,} taped calls, which no run uses" if dropped else "nothing to drop"
        say(f"{task.recording_path}: {found}.")


def offer(job: Job, worker: Worker, runs: Sequence[Run]) -> str | None:
    """For the end of `volo record`, which has made these runs."""
    if any(run.rule in _UNCLEAR for run in runs) or not any(run.answers for run in runs):
        return None
    total = worker.call(_total)
    if (unused := total - len(worker.call(_places, _answers(runs)))) <= 0:
        return None
    return (
        f"This task does not use {unused:,} of the {total:,} taped calls. To drop those that no run uses, at no cost:"
        f" {job.record_command()} --prune"
    )


def _beside(tasks: Sequence[Task]) -> Iterator[Task]:
    paths = (path for folder in {task.folder for task in tasks} for path in folder.iterdir())
    for path in sorted(path for path in paths if path.name.lower().endswith(YAML_SUFFIXES)):
        with suppress(VoloError):  # it may be a flow, or no task at all
            yield from load_tasks([path])


def _used_by(job: Job, worker: Worker) -> Used:
    samples = survey_samples(job, worker)
    runs = [each.survey.clean for each in samples]
    for tries in tries_of(samples):
        runs += [run for some in made_tries(lambda *each: job.run_once(worker, *each), tries) for run in some]
    if unclear := next((run for run in runs if run.rule in _UNCLEAR), None):
        raise VoloError(
            f"nothing was dropped, since it is not clear which calls {job.task.path} needs: in"
            f" {','.join(unclear.faults) or 'its clean run'}, {unclear.reason}\n{unclear.rule and unclear.rule.advice}"
        )
    if not whole_ones(samples):
        raise VoloError(f"nothing was dropped, since the clean run of {job.task.path} does not pass: {runs[0].reason}")
    return _answers(runs)


def _answers(runs: Sequence[Run]) -> Used:
    return {(run.sample, answer) for run in runs for answer in run.answers}


def _total(runner: Runner) -> int:
    return sum(len(sample.calls) for sample in runner.recorded.recording.samples)


def _places(runner: Runner, used: Used) -> set[tuple[int, int]]:
    """In the saved samples. An answer's id depends on what the task ignores, and its place does not."""
    from ...tape.calls import Tape
    from ...tape.storage import decode

    used = used | {(0, answer) for answer in runner.models.answers_on_import}
    ignore = list(map(re.compile, runner.task.model.ignore))
    tapes = enumerate(Tape(decode(sample), ignore) for sample in runner.recorded.recording.samples)
    return {(n, place) for n, tape in tapes for place in range(len(tape.calls)) if (n, tape.answer(place)) in used}


def _keep(runner: Runner, kept: set[tuple[int, int]]) -> tuple[int, int]:
    """Returns how many calls were dropped, and how many there were."""
    from ...tape.storage import decode, encode

    recording, total = runner.recorded.recording, _total(runner)
    samples: list[Sample] = [
        encode(call for place, call in enumerate(decode(sample)) if (number, place) in kept)
        for number, sample in enumerate(recording.samples)
    ]
    while samples and not samples[-1].calls:
        samples.pop()
    if len(kept) < total:
        replace(recording, samples=samples).save(runner.task.recording_path)
    return total - len(kept), total
