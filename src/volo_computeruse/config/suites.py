"""From files and folders to tasks: one for each file, or for each of its `cases`."""

from collections.abc import Iterable, Mapping, Sequence
from difflib import get_close_matches
from pathlib import Path

from ..core.errors import VoloError
from .cases import MAX_CASES, Row, named, read_rows, slug
from .task import Task
from .task_files import find_tasks
from .variables import fill, names_in
from .yaml_file import did_you_mean


def load_tasks(
    places: Iterable[Path],
    *,
    case: str | None = None,
    variables: Mapping[str, str] | None = None,
    **options: str | None,
) -> list[Task]:
    """`options` are those of `Task.load`. With `case`, only the cases of that name."""
    unfilled = (Task.unfilled(path, **options).with_variables(variables or {}) for path in find_tasks(places))
    tasks = [task for each in unfilled for task in _cases_of(each)]
    if case is None:
        return tasks
    if not (chosen := [task for task in tasks if task.case in (case, slug(case))]):
        raise VoloError(f"there is no case `{case}`; {did_you_mean(case, {task.case for task in tasks if task.case})}")
    return chosen


def load_task(
    path: Path, *, case: str | None = None, variables: Mapping[str, str] | None = None, **options: str | None
) -> Task:
    """For a command that makes one run."""
    if path.is_dir():
        raise VoloError(f"cannot read the task {path}: it is a folder, and this command takes one task file")
    first, *others = load_tasks([path], case=case, variables=variables, **options)
    if others:
        raise VoloError(f"{path} has {len(others) + 1} cases; choose one, as with --case {first.case}")
    return first


def _cases_of(task: Task) -> list[Task]:
    if task.cases is None:
        recording = _named_file(task, task.variables) if task.variables else task.recording
        return [task.model_copy(update={"recording": recording}).filled()]
    used = task.used_variables
    needed = used - task.variables.keys() - set(task.secrets)
    if isinstance(task.cases, str):
        rows = read_rows(task.folder / task.cases, used | task.variables.keys(), needed)
    else:
        rows = [Row(task.place_of(["cases", index]), values) for index, values in enumerate(task.cases)]
    if not 0 < len(rows) <= MAX_CASES:
        raise task.error(["cases"], f"`cases` must have 1 to {MAX_CASES:,} rows, and has {len(rows):,}")
    if not task.flow_file:  # a flow has variables of its own
        _check_columns(task, rows)
    cases: dict[Path, Task] = {}
    for name, row in named(rows, names_in(task.goal)).items():
        # An empty value leaves the task's own in place.
        values = {key: value for key, value in row.values.items() if value.strip() or key not in task.variables}
        values |= task.given_variables
        if missing := sorted(key for key in needed if not values.get(key, "").strip()):
            advice = "if that is meant, give it one under `variables`"
            raise VoloError(f"{row.place}: this case has no value for `{missing[0]}`; {advice}")
        case = task.as_case(name, values, _recording(task, name, task.variables | values))
        if (other := cases.setdefault(case.recording_path, case)) is not case:
            raise task.error(["recording"], f"the cases `{other.case}` and `{name}` would share {case.recording}")
    return list(cases.values())


def _check_columns(task: Task, rows: Sequence[Row]) -> None:
    """Under a misspelt heading, every case would fall back on the task's own value, and pass for tested."""
    columns, used = {name for row in rows for name in row.values}, task.used_variables
    unset = {slug(name): name for name in (used & task.variables.keys()) - columns}
    for column in sorted(columns - used - task.variables.keys()):
        if meant := get_close_matches(slug(column), unset, n=1, cutoff=0.8):
            raise task.error(["cases"], f"the task has no variable `{column}`; did you mean `{unset[meant[0]]}`?")
    if unset and columns.isdisjoint(used):
        names = ", ".join(f"`{name}`" for name in sorted(unset.values()))
        raise task.error(["cases"], f"no case gives a value to {names}, so each would be the task as it stands")


def _named_file(task: Task, values: dict[str, str]) -> str:
    for name in sorted(set(names_in(task.recording)) - values.keys()):
        why = f"the secret `{name}` cannot name a file" if name in task.secrets else task.unknown_variable(name, values)
        raise task.error(["recording"], why)
    return fill(task.recording, values, lambda value, _: slug(value))


def _recording(task: Task, case: str, values: dict[str, str]) -> str:
    if names_in(task.recording):
        return _named_file(task, values)
    path = Path(task.recording)
    return (path.parent / f"{path.stem}-{case}{path.suffix}").as_posix()
