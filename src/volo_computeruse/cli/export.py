from pathlib import Path
from typing import Annotated

from typer import Exit, Option

from ..core.errors import VoloError
from ._options import BaseUrl, BrowserName, CaseName, EnvName, Force, ResetName, TaskFile, Variables, check_heeded
from ._outputs import check_not_input, check_writable, write
from ._variables import check_variables_used, parse_variables


def command(
    task_file: TaskFile,
    flow: Annotated[Path | None, Option(metavar="OUT.yaml", help="Write a strict flow here.")] = None,
    python: Annotated[Path | None, Option(metavar="OUT.py", help="Write a Playwright function here.")] = None,
    live: Annotated[bool, Option("--live", help="Verify it on the site, instead of in replay.")] = False,
    answer_from: Annotated[
        int | None, Option(min=1, metavar="NUMBER", help="Which of several elements that show the answer to read.")
    ] = None,
    force: Force = False,
    base_url: BaseUrl = None,
    reset: ResetName = None,
    env: EnvName = None,
    case: CaseName = None,
    var: Variables = None,
    browser: BrowserName = None,
) -> None:
    """Turn the task's reference run into a flow or a function. Nothing is written unless that passes the task."""
    from ..commands.export import as_flow, as_python, traced, tried
    from ..config.suites import load_task
    from ..judge.results import EXIT_STATUS
    from ..report.terminal import say, show_run

    forms = ((flow, as_flow, ".yaml"), (python, as_python, ".py"))
    wanted = [(path, spell, suffix) for path, spell, suffix in forms if path]
    if not wanted:
        raise VoloError("say what to write: --flow OUT.yaml, --python OUT.py, or both")
    if (flow and flow.suffix not in (".yaml", ".yml")) or (python and python.suffix != ".py"):
        raise VoloError("--flow takes a .yaml file, and --python a .py file")
    for path, _, _ in wanted:
        if path.exists() and not force:
            raise VoloError(f"{path} exists; --force replaces it")
        check_not_input(path, task_file, "task")
    check_writable(flow, python)
    task = load_task(
        task_file, case=case, variables=parse_variables(var), base_url=base_url, reset=reset, env=env, browser=browser
    )
    check_variables_used([task])
    check_heeded([task], live=live)
    steps, sources = traced(task, answer_from), {}
    for path, spell, suffix in wanted:
        sources[path] = spell(task, steps)
        if (run := tried(task, sources[path], suffix, live=live)).outcome != "pass":
            show_run(run)
            advice = " With --live it is tried on the site instead." if run.outcome == "gap" else ""
            say(f"Nothing was written: what would have been {path} does not pass the task.{advice}")
            raise Exit(EXIT_STATUS[run.outcome])
    for path, source in sources.items():
        write(path, source)
        say(f"Wrote {path}: {len(steps)} steps, which pass the task {'on the site' if live else 'in replay'}.")
