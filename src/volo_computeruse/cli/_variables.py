"""The option --var."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from ..core.errors import VoloError

if TYPE_CHECKING:
    from ..config.task import Task
    from ..flows.files import Program


def parse_variables(pairs: Sequence[str] | None) -> dict[str, str]:
    """No error shows a value, which may be a password."""
    from ..config.variables import NAME

    variables: dict[str, str] = {}
    for name, equals, value in (pair.partition("=") for pair in pairs or ()):
        if not (equals and NAME.fullmatch(name)):
            raise VoloError("--var takes NAME=VALUE, such as --var coupon=SAVE10, with no space around the =")
        if name in variables:
            raise VoloError(f"--var sets `{name}` twice; run volo once for each value")
        if value.encode(errors="replace").decode() != value:
            raise VoloError(f"the value of --var {name} is not UTF-8")
        variables[name] = value
    return variables


def check_variables_used(tasks: Sequence["Task"]) -> None:
    """A misspelt name would leave the verdict on another value than the one that was asked for."""
    from ..config.yaml_file import did_you_mean

    if not (given := tasks[0].given_variables):
        return
    known: set[str] = set()
    for task in {task.path: task for task in tasks}.values():
        flow = flow_of(task)
        known |= task.own_variables.union(*((flow.variables, flow.defaults) if flow else ()))
    if unused := sorted(given.keys() - known):
        raise VoloError(f"--var: no task or flow here has the variable `{unused[0]}`; {did_you_mean(unused[0], known)}")


def flow_of(task: "Task") -> "Program | None":
    if not (task.flow_file and task.flow_file.is_file()):  # a task that is recorded by hand may have none yet
        return None
    from ..runner.flows import load_flow

    return load_flow(task, task.flow_file)
