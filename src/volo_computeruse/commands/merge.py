"""Putting the shards of one gate back together."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from pydantic import ValidationError

from ..core.errors import VoloError
from ..judge.results import Cost, Report, TaskResult
from ..judge.verdict import decide, filled, overall
from ..runner.filmstrip.packing import unpack_films


def read_report(path: Path) -> Report:
    try:
        return Report.model_validate_json(path.read_text("utf-8-sig", "replace"))
    except OSError as error:
        raise VoloError(f"cannot read the report {path}: {error.strerror}") from error
    except ValidationError as error:
        first = error.errors()[0]
        raise VoloError(f"{path} is not a volo report: {'.'.join(map(str, first['loc']))} {first['msg']}") from error


def merge(reports: Sequence[Report], *, with_films: bool = False) -> Report:
    shards = [report.shard for report in reports if report.shard]
    if len(reports) == 1 and not shards:
        return reports[0]  # the only shard of one
    if len(shards) != len(reports):
        raise VoloError("one of these is a whole report, not a shard made with --shard I/N")
    if len({(shard.count, shard.fingerprint) for shard in shards}) > 1:
        raise VoloError("these shards are not of one gate: their tasks, recordings, agents, settings or runs differ")
    seen = Counter(shard.index for shard in shards)
    if wrong := [index for index in range(1, shards[0].count + 1) if seen[index] != 1]:
        raise VoloError(
            "; ".join(
                f"shard {index}/{shards[0].count} is {'repeated' if seen[index] else 'missing'}" for index in wrong[:20]
            )
        )
    for report, shard in zip(reports, shards, strict=True):
        if with_films and shard.films:
            unpack_films(shard.films, report.tasks)
    tasks = [
        _merge_task(parts, reports[0].repeats) for parts in zip(*(report.tasks for report in reports), strict=True)
    ]
    whole = {
        "verdict": overall(task.verdict for task in tasks),
        "tasks": tasks,
        "cost": _cost(reports),
        "shard": None,
    }
    return reports[0].model_copy(update=whole | {"seconds": max(report.seconds for report in reports)})


def _cost(reports: Sequence[Report]) -> Cost:
    """Each shard made the clean runs again. What that spent counts, and what it replayed is counted once."""
    total = sum((report.cost for report in reports), Cost())
    for report in reports[1:]:
        for run in (run for task in report.tasks for run in task.runs if not run.number and run.repeat == run.sample):
            total.replayed_calls -= run.cost.replayed_calls
            total.replayed_tokens -= run.cost.replayed_tokens
    return total


def _merge_task(parts: Sequence[TaskResult], repeats: int) -> TaskResult:
    scenarios = []
    for pieces in zip(*(part.scenarios for part in parts), strict=True):
        # Every shard made each sample's first clean run for itself.
        runs = {(run.number, run.repeat, run.outcome): run for piece in pieces for run in piece.runs}
        unmet = sum(piece.left_out.unmet for piece in pieces)
        scenarios.append(filled(pieces[0], list(runs.values()), repeats, unmet=unmet))
    verdict, reasons = decide(scenarios, parts[0].threshold)
    return parts[0].model_copy(update={"scenarios": scenarios, "verdict": verdict, "reasons": reasons})
