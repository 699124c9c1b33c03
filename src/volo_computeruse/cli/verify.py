import json
import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from ..core.errors import VoloError
from ._options import BaseUrl, BrowserName, CaseName, EnvName, ResetName, Variables
from ._variables import check_variables_used, parse_variables

if TYPE_CHECKING:
    from ..config.task import Task

_LISTED = 12


def command(
    task_file: Annotated[Path, Argument(metavar="TASK", help="A task file, or a .volo file.", show_default=False)],
    base_url: BaseUrl = None,
    reset: ResetName = None,
    env: EnvName = None,
    case: CaseName = None,
    var: Variables = None,
    browser: BrowserName = None,
    pictures: Annotated[Path, Option(help="The folder for the before and after pictures.")] = Path("volo-drift"),
) -> None:
    """Do the recorded actions on the live site, and show where it has drifted: nowhere (0), or the first place (1)."""
    from ..config.suites import load_tasks
    from ..report.terminal import say

    if task_file.suffix.lower() == ".volo":
        from ..commands.verify.recordings import task_of_recording

        if env or case or var:
            raise VoloError(f"--env, --case and --var need a task file, and {task_file} is a recording")
        raise Exit(
            _has_drifted(task_of_recording(task_file, base_url=base_url, reset=reset, browser=browser), pictures)
        )
    site = {"base_url": base_url, "reset": reset, "env": env, "browser": browser}
    tasks, status = load_tasks([task_file], case=case, variables=parse_variables(var), **site), 0
    check_variables_used(tasks)
    for task in tasks:
        if len(tasks) > 1:
            say((task.name, "bold"))
        status |= _has_drifted(task, pictures)
    raise Exit(status)


def _has_drifted(task: "Task", pictures: Path) -> bool:
    from ..commands.verify.drift import verify
    from ..report.terminal import say
    from ..runner.settings import Settings
    from ..workers.supervisor import Worker

    with Worker() as worker:
        verification = worker.on(task, Settings()).call(verify, pictures)
    if (drift := verification.drift) is None:
        routes = f" of {verification.routes} routes" * (verification.routes > 1)
        say(("No drift", "green"), f": the site answers all {verification.steps} steps{routes} as recorded.")
        return False
    route = f" of a later run ({verification.route})" * bool(verification.route)
    say(("Drift", "red"), f" at step {drift.step} of {verification.steps}{route}, after {drift.action}:")
    for change in drift.changes[:_LISTED]:
        say(f"  {change if len(change) <= 300 else change[:299] + '…'}")
    if len(drift.changes) > _LISTED:
        say(f"  and {len(drift.changes) - _LISTED} more")
    if drift.pictures:
        say(f"Pictures: {', '.join(map(str, drift.pictures))}")
    if task.is_bare:
        if drift.masks:
            say(f"This differs between two live runs too. Mask it: {json.dumps(drift.masks, ensure_ascii=False)}")
        say("To take the site as it is now, record it again as it was made.")
        return True
    if drift.masks:
        say(f"This differs between two live runs too, so `volo record {task.path}` can learn it as noise. Or set:")
        say(f"  mask: {json.dumps(list(dict.fromkeys([*task.mask, *drift.masks])), ensure_ascii=False)}")
    flags = [*(["--case", task.case] if task.case else []), *task.variable_flags, "--fresh"]
    say(f"To take the site as it is now: volo record {task.path} {shlex.join(flags)}")
    return True
