from dataclasses import replace
from typing import Annotated

from typer import Exit, Option

from ..core.errors import VoloError
from ._options import (
    AgentName,
    BaseUrl,
    BrowserName,
    CaseName,
    EnvName,
    FlowMode,
    MaxModelCalls,
    ModelSource,
    ResetName,
    Seed,
    TaskFile,
    Variables,
    check_heeded,
)
from ._variables import check_variables_used, parse_variables


def command(
    task_file: TaskFile,
    faults: Annotated[
        str, Option(help="Such as popup@3, popup:LOOK@3 or dropped_action@2,slow_load@5.", show_default=False)
    ] = "",
    agent: AgentName = None,
    base_url: BaseUrl = None,
    reset: ResetName = None,
    env: EnvName = None,
    case: CaseName = None,
    var: Variables = None,
    mode: FlowMode = None,
    browser: BrowserName = None,
    seed: Seed = 0,
    model: ModelSource = "tape",
    max_model_calls: MaxModelCalls = None,
    repeat: Annotated[int, Option(min=0, help="Which of the gate's --repeats to reproduce.")] = 0,
    live: Annotated[bool, Option("--live", help="Run on the real site, with the faults in the browser.")] = False,
) -> None:
    """Make one run and show it step by step: pass (0), fail or unsafe (1), gap (3)."""
    from ..config.suites import load_task
    from ..judge.results import EXIT_STATUS
    from ..report.terminal import say, show_run
    from ..report.text import cost_line
    from ..runner.runner import Runner
    from ..runner.settings import Settings
    from ..workers.job import Job
    from ..workers.supervisor import Worker

    job = Job(
        load_task(
            task_file,
            case=case,
            variables=parse_variables(var),
            agent=agent,
            base_url=base_url,
            reset=reset,
            env=env,
            mode=mode,
            browser=browser,
        ),
        Settings(seed=seed, model=model, max_model_calls=max_model_calls, log=True),
        live,
    )
    check_variables_used([job.task])
    check_heeded([job.task], live=live)
    with Worker() as worker:
        job.prepare(worker)
        planned = replace(worker.call(Runner.parse_faults, faults), repeat=repeat)
        # Where a fault can strike depends on what each step does in the clean run.
        survey = job.survey(worker) if planned.placements else None
        run = job.run_once(worker, planned, survey.steps if survey else ())
    show_run(run)
    if survey and not survey.clean.cost.is_free:
        run.cost += survey.clean.cost
    if not run.cost.is_free or run.cost.replayed_calls:
        say(cost_line(run.cost))
    if missed := [each.spelled() for each in planned.placements if not each.is_among(run.faults)]:
        if run.outcome == "pass":
            raise VoloError(
                f"{', '.join(missed)} never struck: the run has no such step, or the fault cannot apply there"
            )
        say(f"{', '.join(missed)} never struck.")
    raise Exit(EXIT_STATUS[run.outcome])
