"""A gate's report, as the viewer's data."""

from collections import Counter
from collections.abc import Iterator, Sequence

from ...judge.changes import Change
from ...judge.results import CLEAN, LONG_HAUL, Report, Run, TaskResult
from ...runner.filmstrip import Film, Frame, Shot
from ..changes import acceptance, headline, sentence
from ..coverage import about_the_site, left_out
from ..findings import Failure, failures
from ..suites import suite_line
from ..text import cost_line, extent_line, parity_line, run_name, threshold_text
from .document import Data, Reel, render
from .grid import budget_line, group
from .story import Looks, explained


def of_report(report: Report) -> str:
    tasks = sorted(report.tasks, key=lambda task: ("no-ship", "inconclusive", "ship").index(task.verdict))
    found = [failures([task]) for task in tasks]
    reel = Reel(_by_importance(tasks, [failure for each in found for failure in each]))
    data = {
        "kind": "report",
        "changes": report.comparison and list(map(_change, report.comparison.changes)),
        "tasks": [_task(report, task, each, reel) for task, each in zip(tasks, found, strict=True)],
    }
    answer, tone, aside = headline(report)
    sentences = [f"{answer}{aside}."] * bool(aside) + [extent_line(report), f"{cost_line(report.cost)}."]
    sentences += (f"{suite.path}: {suite_line(suite)}." for suite in report.suites)
    return render(answer, tone, " ".join(sentences), data, reel)


def of_run(title: str, run: Run, advice: str = "") -> str:
    """One run by itself, beside its film's `reference` if that has one. `advice` takes the place of the usual."""
    reel = Reel(_shots(run))
    told = _run(run, ",".join(run.faults) or title, (), {}, reel)
    if not run.rule:  # no rule of ours ended it, but a test's own assertion
        told["why"] = reel.share("")
    if advice:
        told["change"] = reel.share([advice])
    task = {
        "name": title,
        "groups": [],
        "failures": [],
        "runs": [told],
    }
    return render(run.outcome.upper(), run.outcome, title, {"kind": "run", "tasks": [task]}, reel)


def _change(change: Change) -> Data:
    text = sentence(change) + f" ({acceptance(change)})" * bool(change.id)
    return {"kind": change.kind, "text": text, "details": change.details}


def _by_importance(tasks: Sequence[TaskResult], found: Sequence[Failure]) -> Iterator[Shot]:
    """In a large suite, the pictures of passing runs are the ones to go."""
    examples = [failure.example.run for failure in found]
    for film in (run.film for run in examples if isinstance(run.film, Film)):
        yield from (film.frames[at].shot for at in (film.decisive, *(strike.frame for strike in film.strikes)))
    failing = [task for task in tasks if any(run.outcome != "pass" for run in task.runs)]
    others = sorted(
        (run for task in tasks for run in task.runs), key=lambda run: (run.outcome == "pass", bool(run.faults))
    )
    yield from (shot for run in (*examples, *(task.runs[0] for task in failing), *others) for shot in _shots(run))


def _shots(run: Run) -> Iterator[Shot]:
    if isinstance(film := run.film, Film):
        yield from (each.shot for each in (*film.frames, *film.reference, film.nearest) if each)


def _task(report: Report, task: TaskResult, found: Sequence[Failure], reel: Reel) -> Data:
    places = {id(run): place for place, run in enumerate(task.runs)}
    remarks = about_the_site(task)
    if task.parity:
        remarks.append(parity_line(task.parity))
        remarks += [
            f"{','.join(each.faults) or 'clean'}: {each.offline} offline, {each.live} live: {each.reasons[1]}"
            for each in task.parity.disagreements
        ]
    return {
        "name": task.name,
        "verdict": task.verdict,
        "detail": f"{task.agent}, threshold {threshold_text(task.threshold)}",
        "reasons": task.reasons,
        "remarks": remarks,
        "budget": budget_line(report, task),
        "untried": left_out(task),
        "failures": [
            {
                "outcome": each.outcome,
                "text": each.sentence,
                "runs": list(dict.fromkeys(places[id(case.run)] for case in (each.example, *each.cases))),
            }
            for each in found
        ],
        "groups": [group(task, scenario, places, is_shard=bool(report.shard)) for scenario in task.scenarios],
        "runs": list(_runs(task, reel)),
    }


def _runs(task: TaskResult, reel: Reel) -> Iterator[Data]:
    looks = {(scenario.name, look.name): look for scenario in task.scenarios for look in scenario.looks}
    passed = (run for each in task.scenarios if each.name == CLEAN for run in each.runs if run.outcome == "pass")
    cleans = {run.sample: run.film.frames for run in reversed(list(passed)) if isinstance(run.film, Film)}
    uses = Counter[str]()
    for scenario in task.scenarios:
        for run in scenario.runs:
            name = f"{LONG_HAUL}: {run_name(run)}" if scenario.name == LONG_HAUL else run_name(run)
            uses[name] += 1
            clean = cleans.get(run.sample) or next(iter(cleans.values()), ())
            yield _run(run, name if uses[name] == 1 else f"{name} ({uses[name]})", clean, looks, reel)


def _run(run: Run, name: str, clean: Sequence[Frame], looks: Looks, reel: Reel) -> Data:
    shown = run.model_dump(include={"outcome", "reproduce", "notes", "gap", "site_finding"}, exclude_defaults=True)
    return {"name": name, **shown, **explained(run, clean, looks, reel)}
