import os
import re
from contextlib import ExitStack
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from ..core.errors import VoloError
from ._options import (
    AgentName,
    BaseUrl,
    BrowserName,
    CaseName,
    EnvName,
    FlowMode,
    JsonPath,
    MaxModelCalls,
    ModelSource,
    ResetName,
    Seed,
    Thorough,
    Variables,
    check_heeded,
)
from ._outputs import (
    Accepted,
    BaselinePath,
    HtmlPath,
    JunitPath,
    MarkdownPath,
    NoWorse,
    Outputs,
    check_not_task_input,
    check_writable,
)
from ._variables import check_variables_used, parse_variables


def command(
    places: Annotated[list[Path] | None, Argument(metavar="[TASK or DIR]...", help="Default: scenarios/")] = None,
    agent: AgentName = None,
    base_url: BaseUrl = None,
    reset: ResetName = None,
    env: EnvName = None,
    case: CaseName = None,
    var: Variables = None,
    mode: FlowMode = None,
    browser: BrowserName = None,
    seed: Seed = 0,
    thorough: Thorough = False,
    model: ModelSource = "tape",
    max_model_calls: MaxModelCalls = None,
    threshold: Annotated[float | None, Option(min=0, max=1, help="The score that every scenario needs.")] = None,
    json: JsonPath = None,
    markdown: MarkdownPath = None,
    html: HtmlPath = None,
    junit: JunitPath = None,
    baseline: BaselinePath = None,
    no_worse: NoWorse = False,
    accept: Accepted = None,
    artifacts: Annotated[
        Path | None,
        Option(metavar="DIR", help="Save screenshots of failing runs and, live, traces and videos of raw page data."),
    ] = None,
    artifacts_with_secrets: Annotated[
        bool, Option("--artifacts-with-secrets", help="Save traces and videos even if they hold secrets.")
    ] = False,
    live_pictures: Annotated[bool, Option(help="Whether reports may hold pictures of the real site.")] = True,
    repeats: Annotated[int, Option(min=1, max=1000, help="Make every run this often, for agents that vary.")] = 1,
    live: Annotated[bool, Option("--live", help="Run on the real site, with the faults in the browser.")] = False,
    parity: Annotated[bool, Option("--parity", help="Run offline and live, and print how far they agree.")] = False,
    jobs: Annotated[int, Option(min=1, max=256, help="Local processes to use.")] = 1,
    shard: Annotated[str, Option(metavar="I/N", help="Make one share of the runs, for `volo merge`.")] = "1/1",
    scheduler: Annotated[str | None, Option(metavar="ADDRESS", help="Run on this Dask cluster.")] = None,
) -> None:
    """Run the agent under faults, and say SHIP (0), NO-SHIP (1) or INCONCLUSIVE (3)."""
    from ..workers.pool import open_pool

    if threshold is not None and not 0 <= threshold <= 1:  # nan
        raise VoloError("--threshold must be between 0 and 1")
    if (live or parity) and (jobs > 1 or scheduler):
        raise VoloError("live runs share one site and reset it, so they cannot use --jobs or --scheduler")
    with ExitStack() as stack:
        local = None if scheduler else stack.enter_context(open_pool(jobs))  # they start up while we import the rest
        from ..commands.gate import GateOptions, run_gate
        from ..config.suites import load_tasks
        from ..report.terminal import progress_bar, show_artifacts
        from ..runner.artifacts import Artifacts
        from ..runner.settings import Settings

        if artifacts_with_secrets and not artifacts:
            raise VoloError("--artifacts-with-secrets needs --artifacts DIR")
        outputs = Outputs(
            json=json, markdown=markdown, html=html, junit=junit, baseline=baseline, no_worse=no_worse, accept=accept
        )
        check_writable(artifacts, folders=True)
        options = GateOptions(threshold, repeats, live, _parse_shard(shard))
        if parity and options.shard[1] > 1:
            raise VoloError("--parity weighs two whole gates, so it cannot use --shard")
        if baseline and options.shard[1] > 1:
            raise VoloError("a shard has only some of the runs, so give --baseline to `volo merge` instead")
        if options.shard[1] > 1 and (json is None or json.resolve() == Path(os.devnull)):
            raise VoloError("a shard gives no verdict, so --shard needs --json PATH: the report for `volo merge`")
        if parity and no_worse:
            raise VoloError("--no-worse compares one gate's runs, and --parity makes two gates; use --live or neither")
        given = {"agent": agent, "base_url": base_url, "reset": reset, "env": env, "mode": mode, "browser": browser}
        tasks = load_tasks(places or [Path("scenarios")], case=case, variables=parse_variables(var), **given)
        check_variables_used(tasks)
        check_heeded(tasks, live=live or parity)
        check_not_task_input(outputs.paths, tasks)
        kept = Artifacts(artifacts, artifacts_with_secrets) if artifacts else None
        if kept and options.shard[1] == 1:  # shards may share the folder
            kept.clear([task.path for task in tasks])
        settings = Settings(
            seed=seed,
            thorough=thorough,
            model=model,
            max_model_calls=max_model_calls,
            log=parity,
            film=bool(html or kept) or options.shard[1] > 1,  # `volo merge` may be asked for a viewer
            film_passes=bool(html),
            live_pictures=live_pictures and bool(html or kept),
            artifacts=kept,
        )
        pool = local or stack.enter_context(open_pool(jobs, scheduler))
        with progress_bar() as progress:
            if parity:
                from ..commands.parity import run_parity

                report = run_parity(tasks, settings, options, pool, progress)
            else:
                report = run_gate(tasks, settings, options, pool, progress)
    try:
        if kept:
            kept.collect(report)
            show_artifacts(report, kept.folder, in_browser=live or parity)
    finally:
        outputs.deliver(report)
    raise Exit(report.exit_status)


def _parse_shard(text: str) -> tuple[int, int]:
    found = re.fullmatch(r"(\d{1,6})/(\d{1,6})", text)
    if not found or not 1 <= int(found[1]) <= int(found[2]):
        raise VoloError(f"--shard takes I/N with I from 1 to N, such as 2/4, and {text!r} is not that")
    return int(found[1]), int(found[2])
