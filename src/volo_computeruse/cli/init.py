import os
import re
import shlex
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ..core.errors import VoloError
from ._outputs import check_writable

STARTER = Path(__file__).with_name("_starter")
FILES = {
    "scenarios/booking.yaml": "booking.yaml",
    "agent.py": "agent.py",
    "recordings/booking.volo": "booking.volo",
    "demo_site.py": "demo_site.py",
}
_ADDRESS = re.compile(r"\w+://|(?:localhost|[\w-]+(?:\.[\w-]+)+):\d+(?:/|$)")


def command(
    place: Annotated[
        str, Argument(metavar="[DIR or URL]", help="Default: the current folder.", show_default=False)
    ] = ".",
    url: Annotated[
        str | None, Option(help="Start from this page of your own app, instead of the demo. It is only read.")
    ] = None,
) -> None:
    """Write a first task, its agent and a GitHub workflow: a demo, or for your own app. Nothing is overwritten."""
    from ..report.terminal import say
    from ._source import own_source
    from ._workflow import Workflow

    if _ADDRESS.match(place):
        if url is not None:
            raise VoloError("give one address, and with --url a folder before it")
        place, url = ".", place
    folder = Path(place)
    check_writable(folder, folders=True)
    workflow = Workflow(folder)
    is_kept = workflow.is_there
    also = [] if is_kept else [workflow.path]
    files = _demo(folder, also) if url is None else _own_app(folder, url, also)
    task = next(iter(files)).relative_to(folder).as_posix()
    tasks = task if _holds_other_yaml(folder / "scenarios") else "scenarios"
    if not is_kept:
        template, source = (STARTER / "workflow.yml").read_text("utf-8"), own_source()
        files[workflow.path] = workflow.text(template, source, tasks).encode()
    _write(files)
    if is_kept:
        say(f"Kept {workflow.path}, which gates this task if INPUT_TASKS covers {task}")
    elif not source:
        say("Before you push, set VOLO_SOURCE in the workflow to where CI can get volo: git+https://HOST/PATH@COMMIT")
    if workflow.ignores(folder / "recordings" / f"{Path(task).stem}.volo"):
        say(f"Git ignores the recordings in {folder / 'recordings'}, and CI needs them: change .gitignore")
    steps = [["cd", str(folder)]] * (folder != Path()) + [["volo", "record", task]] * (url is not None)
    steps.append(["volo", "gate", *[task] * (tasks == task), "--html", "report.html"])
    say("Next: ", (" && ".join(map(shlex.join, steps)), "bold"))


def _demo(folder: Path, also: list[Path]) -> dict[Path, bytes]:
    """The task comes first."""
    _check_free([*(folder / name for name in FILES), *also])
    return {folder / name: (STARTER / source).read_bytes() for name, source in FILES.items()}


def _own_app(folder: Path, url: str, also: list[Path]) -> dict[Path, bytes]:
    from ..commands.first_task import FirstTask
    from ..page.selectors import quoted

    first = FirstTask(url)
    task, agent = (folder / "scenarios" / f"{first.name}{ending}" for ending in (".yaml", "_agent.py"))
    _check_free([task, agent, folder / "recordings" / f"{first.name}.volo", *also])
    shown = first.look()
    code = (STARTER / "first_agent.py").read_text("utf-8").replace('SHOWN = ""', f"SHOWN = {quoted(shown)}")
    return {task: first.text(shown).encode(), agent: code.encode()}


def _check_free(paths: list[Path]) -> None:
    if taken := [str(path) for path in paths if os.path.lexists(path)]:
        advice = "`volo init DIR` writes into a folder of its own"
        raise VoloError(f"nothing was written, since there is already {', '.join(taken)}; {advice}")
    check_writable(*paths)


def _holds_other_yaml(folder: Path) -> bool:
    """Another tool may have a folder of that name, and the gate would take its files for tasks."""
    from ..config.task import Task
    from ..config.task_files import find_tasks

    try:
        found = find_tasks([folder]) if folder.is_dir() else []
    except VoloError:  # it has none
        return False
    try:
        for path in found:
            Task.unfilled(path)
    except VoloError:
        return True
    return False


def _write(files: Mapping[Path, bytes]) -> None:
    from ..report.terminal import say

    for path, content in files.items():
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            with path.open("xb") as file:
                file.write(content)
        except OSError as error:
            raise VoloError(f"cannot write {path}: {error.strerror}") from error
        say(f"Wrote {path}")
