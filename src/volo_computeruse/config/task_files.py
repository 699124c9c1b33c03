"""Telling tasks, flows and code apart, by a file's name or keys."""

from collections.abc import Iterable
from pathlib import Path

from ..core.errors import VoloError
from .yaml_file import YamlData

YAML_SUFFIXES = (".yaml", ".yml")
_OF_FLOWS = {"steps", "plan", "include", "elements", "modules", "handlers", "ways_out", "variables"}


def find_tasks(places: Iterable[Path]) -> list[Path]:
    """Each file given, and the task files under each folder given. Flows are not tasks."""
    found: dict[Path, Path] = {}
    for place in places:
        files = [place]
        if place.is_dir():
            files = sorted(path for path in place.rglob("*") if _may_be_task(path))
            if not files:
                raise VoloError(f"there are no task files (*.yaml) in {place}")
        found.update({path.resolve(): path for path in files})
    return list(found.values())


def _may_be_task(path: Path) -> bool:
    name = path.name.lower()
    if not name.endswith(YAML_SUFFIXES) or name.endswith((".flow.yaml", ".flow.yml")) or name.startswith("."):
        return False
    try:
        return not is_flow(YamlData.read(path, "task"))
    except VoloError:
        return True  # loading it will say what is wrong


def is_flow(file: YamlData) -> bool:
    keys = set(file.data) if isinstance(file.data, dict) else set()
    return bool(keys & _OF_FLOWS) and not keys & {"goal", "agent", "recording", "expect"}


def file_of(reference: str) -> str | None:
    """The file in `file.py:name`, or a flow's."""
    if reference.lower().endswith(YAML_SUFFIXES):
        return reference
    place = reference.rpartition(":")[0]
    return place if place.endswith(".py") else None
