"""Reports for a terminal. Everything is printed as `Text`, so a page's words are never taken for markup."""

import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import groupby
from pathlib import Path

from rich import box
from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn
from rich.table import Table
from rich.text import Text

from ..core.durations import duration
from ..judge.changes import Comparison
from ..judge.results import Parity, Report, Run, Suite, TaskResult
from ..judge.verdict import score_text
from ..runner.artifacts import TRACE
from .changes import acceptance, headline, sentence, to_accept
from .coverage import about_the_site, left_out, weaknesses
from .findings import failures, notes
from .recordings import shortened
from .suites import suite_line, summed
from .text import cost_line, count, plain, run_name, threshold_text, verdict_text

_COLOURS = {
    "ship": "green",
    "pass": "green",
    "no-ship": "red",
    "fail": "red",
    "unsafe": "magenta",
    "inconclusive": "yellow",
    "gap": "yellow",
}
_OUTCOMES = ("pass", "fail", "unsafe", "gap")
_CASES_IN_FULL, _DIFF_LINES, _WIDEST = 3, 20, 160
_SECONDS_BETWEEN_LINES = 30
_CHANGE_COLOURS = {"Gate weakened": "yellow", "Newly failing": "red", "Newly passing": "green"}


def say(*parts: str | tuple[str, str]) -> None:
    """One line, never wrapped, of texts and (text, style) pairs."""
    styled = [(plain(part), "") if isinstance(part, str) else (plain(part[0]), part[1]) for part in parts]
    Console(soft_wrap=True, highlight=False).print(Text.assemble(*styled))


@contextmanager
def progress_bar() -> Iterator[Callable[[int, int], None]]:
    """Where there is no terminal to draw it in, as in CI, long work gets a line now and then."""
    console, said = Console(stderr=True, highlight=False), time.monotonic()
    columns = TextColumn("Runs"), BarColumn(), MofNCompleteColumn(), TextColumn("{task.description}")
    with Progress(*columns, console=console, refresh_per_second=4, auto_refresh=console.is_terminal) as progress:
        bar = progress.add_task("", total=None)

        def update(done: int, known: int) -> None:
            nonlocal said
            progress.update(bar, completed=done, total=known)
            seconds = progress.tasks[0].time_remaining if done < known else None
            progress.update(bar, description=(left := f"{duration(seconds)} left" if seconds else ""))
            if left and not console.is_terminal and time.monotonic() > said + _SECONDS_BETWEEN_LINES:
                said = time.monotonic()
                console.print(f"Runs {done}/{known}, {left}")

        yield update


def show_report(report: Report) -> None:
    suites = {suite.path: suite for suite in report.suites}
    for task in report.tasks:
        suite = suites.get(task.path)
        if suite is None or task.case in (suite.no_ship + suite.inconclusive)[:_CASES_IN_FULL]:
            _show_task(task, report.repeats)
    for suite in suites.values():
        _show_suite(report, suite)
    if report.comparison:
        _show_comparison(report.comparison)
    say()
    say(cost_line(report.cost))
    runs = sum(len(task.runs) for task in report.tasks)
    summary = (
        f"  {count(len(report.tasks), 'task')}, {count(runs, 'run')}{' live' * report.live}, {report.seconds:.1f} s"
    )
    if report.shard and report.verdict != "no-ship":
        say((verdict_text(report), "bold"), summary, "; `volo merge` gives the verdict")
    else:
        answer, tone, aside = headline(report)
        say((answer, _label(tone)[1]), aside + "." * bool(aside), summary)


def show_diff(lines: Sequence[str], most: int | None = None) -> None:
    for line in shortened(lines, _WIDEST)[:most]:
        say((f"    {line}", "red" if line.startswith("-") else "green"))
    if most and len(lines) > most:
        say((f"    and {count(len(lines) - most, 'more line')}, which the JSON report has", "dim"))


def _show_comparison(comparison: Comparison) -> None:
    say()
    say(("Against the baseline", "bold"), "" if comparison.changes else ": nothing changed")
    for change in comparison.changes:
        aside = f" [{acceptance(change)}]" * bool(change.id)
        say((f"{change.kind}: ", _CHANGE_COLOURS.get(change.kind, "")), sentence(change), (aside, "dim"))
        show_diff(change.details, _DIFF_LINES)
    for note in comparison.notes:
        say(f"Note: {note}")
    if whole := to_accept(comparison):
        say("To accept all the changes here that have an id, and no others: ", (f"--accept {whole}", "bold"))


def _show_suite(report: Report, suite: Suite) -> None:
    say()
    say((suite.path, "bold"), f"  {suite_line(suite)}")
    first = next(task for task in report.tasks if task.path == suite.path)
    _show_scores(first.model_copy(update={"scenarios": summed(report, suite)}), 1)
    for verdict, cases in (("ship", suite.ship), ("no-ship", suite.no_ship), ("inconclusive", suite.inconclusive)):
        if cases:
            say(_label(verdict), f"  {', '.join(cases)}")


def show_artifacts(report: Report, folder: Path, *, in_browser: bool) -> None:
    files = {task.name: [Path(file).name for run in task.runs for file in run.artifacts] for task in report.tasks}
    say(f"Saved {count(sum(map(len, files.values())), 'file')} in {folder}.")
    if any(TRACE in names for names in files.values()):
        say(("Traces and videos hold raw page data, with nothing redacted. Take care who can read them.", "yellow"))
    if in_browser and (withheld := [task for task, names in files.items() if TRACE not in names]):
        say(
            f"No trace or video of {', '.join(withheld)}: they would hold secrets. --artifacts-with-secrets keeps them."
        )


def show_run(run: Run) -> None:
    for line in run.log:
        say((f"{line.step:>3}  ", "dim"), line.action, (f"  -> {line.url}", "dim"))
        for write in line.writes:
            say((f"       write: {write}", "cyan"))
        for kind, text in line.notes:
            say((f"       {kind}: {text}", "dim" if kind == "inferred" else "yellow"))
    for note in run.notes:
        say(f"Note: {note}")
    say(_label(run.outcome), f"  {run.gap or run.reason}")


def _show_task(task: TaskResult, repeats: int) -> None:
    say()
    say((task.name, "bold"), f"  {task.agent}, threshold {threshold_text(task.threshold)}: ", _label(task.verdict))
    _show_scores(task, repeats)
    if task.parity:
        _show_parity(task.parity)
    for reason in task.reasons:
        say(f"- {reason}")
    for failure in failures([task]):
        say(_label(failure.outcome), f" {failure.sentence}", (f" ({failure.extent})", "dim"))
    _show_looks(task)
    for line in about_the_site(task):
        say((line, "yellow"))
    for line in left_out(task):
        say((line, "dim"))
    for note, runs in notes(task):
        say(f"Note, in {count(runs, 'run')}: {note}")
    failing = (run for outcomes in (("fail", "unsafe"), ("gap",)) for run in task.runs if run.outcome in outcomes)
    if first := next(failing, None):
        say(f"First failing run: {run_name(first)}, ", _label(first.outcome), f" at step {first.step}")
        say(f"  {first.gap or first.reason}")
        if first.rule and not first.gap:  # a gap has its own advice
            say(f"  {first.rule.advice}")
        say((f"  {first.reproduce}", "bold"))


def _show_scores(task: TaskResult, repeats: int) -> None:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False)
    table.add_column("scenario", overflow="fold")
    spreads = [f"pass^{repeats}"] * (repeats > 1) + ["95% interval"] * any(each.interval for each in task.scenarios)
    for heading in ("runs", *_OUTCOMES, "score", *spreads):
        table.add_column(heading, justify="right")
    for scenario in task.scenarios:
        counts = Counter[str](run.outcome for run in scenario.runs)
        cells = [
            Text(str(counts[outcome]), _COLOURS[outcome]) if counts[outcome] else Text("") for outcome in _OUTCOMES
        ]
        share, needed = scenario.score, scenario.threshold_or(task.threshold)
        score = Text("-", "dim") if share is None else Text(score_text(share), "green" if share >= needed else "red")
        spread = [] if scenario.pass_k is None else [f"{scenario.pass_k:.2f}"]
        spread += ["{:.2f}-{:.2f}".format(*scenario.interval)] if scenario.interval else []
        own = f" (needs {threshold_text(needed)})" * (needed != task.threshold)
        own += " (no model)" * bool(scenario.note)
        table.add_row(Text(plain(scenario.name) + own), str(len(scenario.runs)), *cells, score, *spread)
    Console().print(table)


def _show_looks(task: TaskResult) -> None:
    if found := weaknesses([task]):
        say(("Looks that beat the agent", "bold"))
    for fix, alike in groupby(found, key=lambda each: each.look.fix):
        for each in alike:
            say(f"  {each.sentence}", (f" ({each.name}, {each.extent})", "dim"))
        if fix:
            say((f"    Fix: {fix}", "cyan"))


def _show_parity(parity: Parity) -> None:
    share = parity.agreed / parity.pairs
    say((f"Agreement with the live site: {parity.agreed} of {parity.pairs} runs ({share:.1%})", "bold"))
    say(f"Runs that pass offline and not live: {parity.false_passes}")
    for each in parity.disagreements:
        say(f"{','.join(each.faults) or 'clean'}: offline ", _label(each.offline), ", live ", _label(each.live))
        for line in (f"offline: {each.reasons[0]}", f"live: {each.reasons[1]}", *each.steps):
            say(f"    {line}")


def _label(result: str) -> tuple[str, str]:
    return result.upper(), f"bold {_COLOURS[result]}"
