from typing import Annotated

from typer import Exit, Option

from ._options import AgentName, BaseUrl, BrowserName, EnvName, FlowMode, MaxModelCalls, ModelSource, Seed, TaskFile


def command(
    task_file: TaskFile,
    agent: AgentName = None,
    base_url: BaseUrl = None,
    env: EnvName = None,
    mode: FlowMode = None,
    browser: BrowserName = None,
    seed: Seed = 0,
    model: ModelSource = "tape",
    max_model_calls: MaxModelCalls = None,
    fresh: Annotated[bool, Option("--fresh", help="Start over, instead of adding to the recording.")] = False,
) -> None:
    """Record the agent on the live site, then record whatever the gate's faults lead it to."""
    from ..gate.filling import record_task
    from ..gate.ledger import Ledger
    from ..gate.results import EXIT_STATUS
    from ..gate.rig import Settings
    from ..gate.task import Task
    from ..report.terminal import say
    from ..report.text import cost_line

    task = Task.load(task_file, agent=agent, base_url=base_url, env=env, mode=mode, browser=browser)
    ledger = Ledger.open()
    settings = Settings(seed=seed, model=model, max_model_calls=max_model_calls, ledger=ledger)
    try:
        gaps = record_task(task, settings, say, fresh=fresh)
    finally:
        if (cost := ledger.total()).live_calls or cost.replayed_calls:
            say(cost_line(cost))
    if task.recording_path.exists():
        say(f"{task.recording_path} is {task.recording_path.stat().st_size / 1000:,.0f} KB.")
    raise Exit(EXIT_STATUS["gap"] if gaps else 0)
