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
    MaxModelCalls,
    ModelSource,
    ResetName,
    Seed,
    Thorough,
    Variables,
)
from ._variables import check_variables_used, parse_variables

_PROBES = 150


def command(
    places: Annotated[list[Path], Argument(metavar="TASK or DIR...", show_default=False)],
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
    fresh: Annotated[bool, Option("--fresh", help="Start over, instead of adding to the recording.")] = False,
    offline: Annotated[bool, Option("--offline", help="Only tape model calls, with no site or browser.")] = False,
    jobs: Annotated[
        int, Option(min=1, max=256, help="Tasks with sites of their own to record at once, or else runs to tape.")
    ] = 1,
    prune: Annotated[bool, Option("--prune", help="Drop the taped calls that no run uses, at no cost.")] = False,
    explore: Annotated[
        bool,
        Option("--explore", help="Also record the links and harmless controls beside the path, and the ways back."),
    ] = False,
    max_probes: Annotated[
        int | None, Option(min=1, help=f"With --explore: the most controls to try. Default: {_PROBES}.")
    ] = None,
    by_hand: Annotated[bool, Option("--by-hand", help="Open a window, and record you as the reference.")] = False,
    cdp_url: Annotated[str | None, Option(metavar="URL", help="Record in this running Chrome.")] = None,
    identity: Annotated[str | None, Option(help="With --cdp-url: what the probe tab's title or URL must show.")] = None,
    probe: Annotated[
        str | None, Option(help="Text in the probe tab's title or URL. Default: a tab on `hosts`.")
    ] = None,
    deadline: Annotated[float | None, Option(help="With --cdp-url: seconds for each operation. Default: 45.")] = None,
    dry_run: Annotated[
        bool, Option("--dry-run", help="Touch nothing, and show the plan (--cdp-url) or the cost (--offline).")
    ] = False,
) -> None:
    """Record the agent on the live site, then record whatever the gate's faults lead it to."""
    from ..commands.record.prune import prune_tapes
    from ..commands.record.suite import record_tasks
    from ..commands.record.taper import TapeOptions
    from ..config.suites import load_tasks
    from ..judge.results import EXIT_STATUS
    from ..report.terminal import say
    from ..report.text import cost_line
    from ..runner.model_spend import Spend
    from ..runner.settings import Settings

    given = {"agent": agent, "base_url": base_url, "reset": reset, "env": env, "mode": mode, "browser": browser}
    task, *others = tasks = load_tasks(places, case=case, variables=parse_variables(var), **given)
    check_variables_used(tasks)
    if others and (by_hand or cdp_url is not None):
        raise VoloError("--by-hand and --cdp-url record one task at a time; give one file, and --case if it has cases")
    if (offline or prune) and (fresh or by_hand or cdp_url):
        raise VoloError("--offline and --prune use no site, so they take no --fresh, --by-hand or --cdp-url")
    if prune and (dry_run or (model == "live" and not offline)):
        raise VoloError("--prune takes no --dry-run, and --model live only with --offline")
    if explore and (offline or prune or by_hand or cdp_url):
        raise VoloError(
            "--explore uses the site in a browser of its own, so it takes no --offline, --prune, --by-hand or --cdp-url"
        )
    if max_probes and not explore:
        raise VoloError("--max-probes goes with --explore")
    options, plan = TapeOptions(offline, jobs, dry_run, (max_probes or _PROBES) * explore), None
    if cdp_url is not None:
        from ..live.attach.plan import DEADLINE, Plan
        from ..runner.attached_site import plan_lines

        if identity is None or browser:
            raise VoloError("--cdp-url needs --identity, and takes no --browser")
        plan = Plan(cdp_url, identity, task.hosts, probe, DEADLINE if deadline is None else deadline)
        lines = plan_lines(task, plan, by_hand=by_hand)
        if dry_run:
            for line in lines:
                say(line)
            return
    elif (dry_run and not offline) or (identity, probe, deadline) != (None, None, None):
        raise VoloError(
            "--identity, --probe, --deadline and --dry-run go with --cdp-url; --dry-run also with --offline"
        )
    spend = Spend.open()
    settings = Settings(
        seed=seed,
        thorough=thorough,
        model=model,
        max_model_calls=0 if dry_run else max_model_calls,
        spend=spend,
        attach=plan,
        by_hand=by_hand,
    )
    if prune and not offline:
        prune_tapes(tasks, settings, say)
        return
    try:
        recorded = record_tasks(tasks, settings, say, fresh=fresh, options=options)
    finally:
        if not (cost := spend.total()).is_free or cost.replayed_calls:
            say(cost_line(cost))
    if recorded.failed:
        raise VoloError(f"could not record {', '.join(recorded.failed)}; the reasons are above")
    if prune:
        prune_tapes(tasks, settings, say)
    raise Exit(EXIT_STATUS["gap"] if recorded.with_gaps else 0)
