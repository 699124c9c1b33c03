import shlex
import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import Annotated

from typer import Exit, Option

from ..report.exits import ERROR
from ._options import BaseUrl, CaseName, EnvName, ResetName, Seed, TaskFile, Variables
from ._variables import check_variables_used, parse_variables


def command(
    task_file: TaskFile,
    live: Annotated[bool, Option("--live", help="Use the real site, and record what it does.")] = False,
    faults: Annotated[str, Option(help="Such as popup@3, or dropped_action@2,slow_load@5.", show_default=False)] = "",
    seed: Seed = 0,
    base_url: BaseUrl = None,
    reset: ResetName = None,
    env: EnvName = None,
    case: CaseName = None,
    var: Variables = None,
    json_path: Annotated[Path | None, Option("--json", help="Write the run's outcome here.")] = None,
    allow_scripts: Annotated[bool, Option("--allow-scripts", help="Offer browser_evaluate.")] = False,
) -> None:
    """Serve Playwright MCP's tools on stdio, and judge the client's run: pass (0), fail or unsafe (1), gap (3)."""
    from ..commands.mcp import host
    from ..config.suites import load_task
    from ..judge.results import EXIT_STATUS, Run
    from ..report import terminal
    from ..report.text import cost_line
    from ._outputs import check_not_input, check_not_task_input, check_report_paths, write

    words = ["volo", "mcp", task_file.as_posix()]
    for flag, value in (
        ("--base-url", base_url),
        ("--env", env),
        ("--case", case),
        ("--faults", faults),
        ("--seed", seed),
    ):
        words += [flag, str(value)] if value else []
    words += ["--allow-scripts"] * allow_scripts

    def say(text: str) -> None:
        with redirect_stdout(sys.stderr):  # standard output is the protocol's
            terminal.say(text)

    def report(run: Run) -> None:
        run.reproduce = shlex.join(words + ["--live"] * live)
        run.gap = run.gap and run.gap.replace("volo record TASK", shlex.join([*words, "--live"]))
        with redirect_stdout(sys.stderr):
            terminal.show_run(run)
        say(cost_line(run.cost))
        if json_path:
            write(json_path, run.model_dump_json(indent=2) + "\n")

    check_report_paths(json_path)
    check_not_input(json_path, task_file, "task")
    if json_path and json_path.is_file() and b'"outcome"' in json_path.read_bytes():
        write(json_path, "")  # an earlier pass must not outlive a run that has no outcome
    task = load_task(task_file, case=case, variables=parse_variables(var), base_url=base_url, reset=reset, env=env)
    check_variables_used([task])
    words += task.variable_flags
    check_not_task_input([json_path], [task])
    run = host(task, seed, faults, report, say, live=live, allow_scripts=allow_scripts)
    raise Exit(EXIT_STATUS[run.outcome] if run else ERROR)
