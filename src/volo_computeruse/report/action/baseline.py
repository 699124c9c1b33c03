"""Gating the base commit's files, with this volo, so that an upgrade never reads as a regression."""

import json
import os
import sys
from collections.abc import Iterator
from importlib.metadata import distributions
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

from ...config.task_files import find_tasks
from ...core.errors import VoloError
from ...judge.results import Cost, Report
from .command import gate_options, run_gate, task_places, without_comparison
from .runner import annotate, folded


def make_baseline(base: Path, path: Path) -> None:
    """With no tasks there, or none that can be gated, it is a report of no tasks whose verdict says which."""
    places = [place for place in task_places(base) if _has_tasks(base / place)]
    empty = Report(verdict="ship", cost=Cost(), tasks=[])
    if places:
        words = [*without_comparison(gate_options()), f"--json={path}", "--", *places]
        search = os.pathsep.join(filter(None, [*map(str, _own_code(base)), os.environ.get("PYTHONPATH")]))
        try:
            with folded("The base commit's gate"):
                run_gate(words, [path], folder=base, variables={"PYTHONPATH": search})
            return
        except VoloError as error:
            annotate("warning", f"The base commit could not be gated: {error}")
            empty.verdict = "inconclusive"
    path.write_text(empty.model_dump_json(), "utf-8")


def _has_tasks(place: Path) -> bool:
    try:
        return place.exists() and bool(find_tasks([place]))
    except VoloError:
        return False


def _own_code(base: Path) -> Iterator[Path]:
    """Where the base has what Python finds in the checkout. Otherwise both gates could import the same agent."""
    here = Path.cwd()
    top = next((folder for folder in (here, *here.parents) if (folder / ".git").exists()), here)
    tree = (base, *base.parents)[len(here.relative_to(top).parts)]
    places = [Path(entry) for entry in sys.path if entry]
    for package in distributions():
        url = json.loads(package.read_text("direct_url.json") or "{}").get("url", "")
        if url.startswith("file:"):
            source = Path(url2pathname(urlsplit(url).path))
            source = here if source.suffix in (".whl", ".gz") and source.is_relative_to(top) else source
            places += (source, source / "src")
    for place in dict.fromkeys(place.resolve() for place in places):
        twin = tree / place.relative_to(top) if place.is_relative_to(top) else None
        if twin and twin.is_dir() and not (twin / "volo_computeruse").exists():
            yield twin
