"""Report files."""

import os
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from ..core.errors import VoloError
from ._variables import flow_of

if TYPE_CHECKING:
    from ..config.task import Task
    from ..judge.results import Report

MarkdownPath = Annotated[Path | None, Option("--markdown", help="Write a pull request's comment here.")]
HtmlPath = Annotated[Path | None, Option("--html", help="Write the viewer here, as one self-contained file.")]
JunitPath = Annotated[Path | None, Option("--junit", help="Write JUnit XML here.")]
BaselinePath = Annotated[Path | None, Option("--baseline", help="Compare with this earlier JSON report.")]
NoWorse = Annotated[
    bool, Option("--no-worse", help="Exit 0 unless something is worse than in the baseline, or the gate was weakened.")
]
Accepted = Annotated[
    list[str] | None, Option("--accept", metavar="ID", help="Accept the change with this id. It can be repeated.")
]

_SOURCE_KINDS = {".yaml": "a task or a flow", ".yml": "a task or a flow", ".volo": "a recording", ".py": "code"}


class Outputs:
    """The reports that a command was asked for. Made before the runs, so that bad input costs none."""

    def __init__(
        self,
        *,
        json: Path | None,
        markdown: Path | None,
        html: Path | None,
        junit: Path | None,
        baseline: Path | None,
        no_worse: bool,
        accept: Sequence[str] | None,
    ) -> None:
        from ..commands.merge import read_report

        if (no_worse or accept) and not baseline:
            raise VoloError(f"{'--no-worse' if no_worse else '--accept'} needs --baseline FILE, an earlier JSON report")
        self._no_worse, self._accepted = no_worse, accept or ()
        self._replaces_baseline = _is_same_file(json, baseline)
        check_report_paths(json, markdown, html, junit)
        self.paths = json, markdown, html, junit
        for path in (markdown, html, junit):  # a JSON report may take its place, as the next baseline
            check_not_input(path, baseline, "baseline")
        self._json, self._markdown, self._html, self._junit = json, markdown, html, junit
        self._baseline = read_report(baseline) if baseline else None
        if self._baseline and self._baseline.shard:
            raise VoloError(f"the baseline {baseline} is one shard; give the report that `volo merge` writes")

    def deliver(self, report: "Report") -> None:
        from ..report import baseline, junit, markdown, terminal

        old = self._baseline
        report.comparison = baseline.compare(old, report, self._accepted, decides=self._no_worse) if old else None
        try:
            if report.comparison and self._no_worse and self._replaces_baseline and report.exit_status:
                report.comparison.notes.append("The baseline was not replaced, or the next try would pass.")
            elif self._json:
                write(self._json, report.model_dump_json(indent=2) + "\n")
            if self._markdown:
                write(self._markdown, markdown.render(report))
            if self._junit:
                write(self._junit, junit.render(report))
            if self._html:
                from ..report import viewer

                write(self._html, viewer.of_report(report))
        finally:  # a full disk must not cost the verdict too
            terminal.show_report(report)


def check_report_paths(*paths: Path | None) -> None:
    """In `volo gate --json a.yaml b.yaml` the first task is the option's value, and must not be lost."""
    check_writable(*paths)
    for path in filter(None, paths):
        if path.is_file() and (kind := _SOURCE_KINDS.get(path.resolve().suffix.lower())):
            raise VoloError(f"cannot write {path}: a report would replace what looks like {kind}")


def check_writable(*paths: Path | None, folders: bool = False) -> None:
    """Refuse a bad path before the runs, not after them."""
    for path in filter(None, paths):
        try:
            real = Path(os.path.realpath(path))
            existing = path if path.exists() else next(place for place in real.parents if place.exists())
            for name in real.parts:  # a name that is too long shows only in a folder that exists
                with suppress(FileNotFoundError):
                    (real.parents[-1] / name).lstat()
        except OSError as error:
            raise VoloError(f"cannot write {path}: {error.strerror}") from error
        if existing.is_dir() != (folders or existing != path):
            raise VoloError(f"cannot write {path}: {existing} is {'' if existing.is_dir() else 'not '}a folder")
        if not os.access(existing, os.W_OK):
            raise VoloError(f"cannot write {path}: {existing} is not writable")
    files = Counter(Path(os.path.realpath(path)) for path in filter(None, paths) if not path.is_char_device())
    for file, uses in files.items():
        if uses > 1 or any(parent in files for parent in file.parents):
            raise VoloError(f"cannot write {file}: another output has the same path, or that of its folder")


def check_not_input(output: Path | None, source: Path | None, kind: str) -> None:
    """An input that is not there yet counts too: it would be read later."""
    if _is_same_file(output, source):
        raise VoloError(f"cannot write {output}: it is the {kind}")


def _is_same_file(one: Path | None, other: Path | None) -> bool:
    if not (one and other):
        return False
    is_linked = os.path.isfile(one) and os.path.isfile(other) and one.samefile(other)
    return is_linked or os.path.realpath(one) == os.path.realpath(other)


def check_not_task_input(outputs: Sequence[Path | None], tasks: Iterable["Task"]) -> None:
    for task in tasks if any(outputs) else ():
        inputs = task.inputs
        with suppress(VoloError):  # a command that runs the flow will say what is wrong
            inputs = dict.fromkeys(flow.files if (flow := flow_of(task)) else (), "flow's file") | inputs
        for source, kind in inputs.items():
            for output in outputs:
                check_not_input(output, source, f"{kind} of {task.path}")


def write(path: Path, text: str) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, "utf-8")
    except OSError as error:
        raise VoloError(f"cannot write {path}: {error.strerror}") from error
