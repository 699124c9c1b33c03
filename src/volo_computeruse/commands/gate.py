"""The main job: every task, through every planned run, to a report."""

import time
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import count

from ..config.task import Task
from ..core.hashes import screenshot_hash
from ..faults import CleanStep
from ..judge.changes import Basis
from ..judge.results import CLEAN, Cost, Report, Run, ScenarioResult, Shard, TaskResult
from ..judge.verdict import decide, filled, overall
from ..runner.filmstrip.packing import pack_films
from ..runner.plan import not_tested, scenario_names
from ..runner.planner import Plan
from ..runner.runner import Survey
from ..runner.settings import Settings
from ..workers.bundle import code_digest
from ..workers.job import Job, Work
from ..workers.pool import Pool
from ..workers.samples import SampleSurvey, run_tries, survey_samples, tries_of, whole_ones
from ..workers.supervisor import Worker
from .basis import basis_of
from .strays import note_strays

Progress = Callable[[int, int], None]
"""Told how many runs are done, and how many are expected."""
_TASKS_AT_ONCE = 4
"""Workers keep a task's recording loaded from its clean run to its last, if few others come between."""


@dataclass(frozen=True)
class GateOptions:
    threshold: float | None = None
    repeats: int = 1
    live: bool = False
    shard: tuple[int, int] = (1, 1)


def run_gate(
    tasks: Sequence[Task],
    settings: Settings,
    options: GateOptions,
    pool: Pool,
    progress: Progress = lambda *_: None,
    routes: dict[str, Sequence[CleanStep]] | None = None,
) -> Report:
    """Gates that are given one `routes` plan alike, as far as their clean runs take the same steps."""
    began, done, known = time.monotonic(), 0, len(tasks)
    cost = Cost()
    (index, shards), turn = options.shard, count()
    results, plans = list[TaskResult](), list[str]()
    names = _distinct_names(tasks)
    for first in range(0, len(tasks), _TASKS_AT_ONCE):
        jobs = [Job(task, settings, options.live) for task in tasks[first : first + _TASKS_AT_ONCE]]
        own_names = names[first : first + _TASKS_AT_ONCE]
        followed = [(routes or {}).get(name, ()) for name in own_names]
        found = list(pool.map([(_survey, job, (steps,)) for job, steps in zip(jobs, followed, strict=True)]))
        surveys = [_first_pass(samples) for samples, _ in found]
        if routes is not None:
            routes |= {name: survey.steps for name, survey in zip(own_names, surveys, strict=True)}
        plan = [tries_of(samples, options.repeats) for samples, _ in found]
        mine = [[tries for tries in each if next(turn) % shards == index - 1] for each in plan]
        work: list[Work] = [(run_tries, job, (tries,)) for job, each in zip(jobs, mine, strict=True) for tries in each]
        known, done = known + len(work), done + len(jobs)
        # The tasks that have not been surveyed yet are taken to be like those that have.
        to_come = (known - len(tasks)) * (len(tasks) - first - len(jobs)) // (first + len(jobs))
        finished = pool.map(work)
        for job, (samples, basis), survey, share in zip(jobs, found, surveys, mine, strict=True):
            runs = [(CLEAN, each.survey.clean) for each in samples]
            for tries in share:
                runs += [(tries.scenario, run) for run in next(finished)]
                progress(done := done + 1, known + to_come)
            note_strays(job, survey.clean, [run for _, run in runs])
            cost = sum((run.cost for _, run in runs), cost)  # a run that counts for nothing was still paid for
            results.append(_task_result(job.task, names[len(results)], survey.plan, runs, options))
            results[-1].basis = basis
            plans.append(_fingerprint(job.task, samples) if shards > 1 else "")
    progress(known, known)
    plans.append(code_digest(tasks) if shards > 1 else "")
    fingerprint = screenshot_hash(
        repr((plans, settings.seed, settings.model, settings.thorough, replace(options, shard=(0, shards))))
    )
    return Report(
        verdict=overall(result.verdict for result in results),
        cost=cost,
        tasks=results,
        seed=settings.seed,
        repeats=options.repeats,
        live=options.live,
        thorough=settings.thorough,
        shard=Shard(index=index, count=shards, fingerprint=fingerprint, films=pack_films(results))
        if shards > 1
        else None,
        seconds=round(time.monotonic() - began, 2),
    )


def _survey(job: Job, worker: Worker, steps: Sequence[CleanStep]) -> tuple[list[SampleSurvey], Basis]:
    samples = survey_samples(job, worker, steps)
    return samples, worker.on(job.task, job.settings).call(basis_of, _first_pass(samples))


def _first_pass(samples: Sequence[SampleSurvey]) -> Survey:
    return (whole_ones(samples) or samples)[0].survey


def _task_result(
    task: Task, name: str, plan: Plan, runs: Sequence[tuple[str, Run]], options: GateOptions
) -> TaskResult:
    scenarios = []
    for each in scenario_names(task):
        made = [run for scenario, run in runs if scenario == each]
        counted = [run for run in made if run.faults or each == CLEAN]  # a pass with no fault in it says nothing
        outline = plan.scenarios.get(each) or ScenarioResult(name=each, score=None, runs=[])
        outline.threshold = task.thresholds.get(each) if options.threshold is None else None
        scenarios.append(filled(outline, counted, options.repeats, unmet=len(made) - len(counted)))
    threshold = task.threshold if options.threshold is None else options.threshold
    verdict, reasons = decide(scenarios, threshold, partial=options.shard[1] > 1)
    return TaskResult(
        name=name,
        path=task.path.as_posix(),
        case=task.case,
        agent=str(task.agent),
        threshold=threshold,
        verdict=verdict,
        reasons=reasons,
        scenarios=scenarios,
        not_tested=not_tested(task),
        budget=plan.budget,
    )


def _distinct_names(tasks: Sequence[Task]) -> list[str]:
    uses = Counter(task.name for task in tasks)
    return [
        task.name if uses[task.name] == 1 else task.path.as_posix() + task.name.removeprefix(task.path.stem)
        for task in tasks
    ]


def _fingerprint(task: Task, samples: Sequence[SampleSurvey]) -> str:
    plans = [(each.is_whole, each.survey.clean.outcome, each.survey.planned) for each in samples]
    return repr((task.model_dump_json(), task.overrides, plans))
