"""The live runs of `volo record`, and what must hold before one joins the recording. This runs in the worker."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from ...config.task import Task
from ...core.errors import RecordingError, SiteDown, VoloError
from ...core.urls import origin_of
from ...core.writes import WritePolicy
from ...dom.noise import path_of
from ...dom.text import visible_text
from ...faults import CleanStep
from ...judge.forbid import Forbid
from ...judge.results import Run
from ...redaction.secrets import Secrets
from ...replay.graph import Graph
from ...runner.agents import known_elements
from ...runner.lingering import AtReplaysPace, Lingering, Outwaiting
from ...runner.outside_agents import CommandAgent
from ...runner.plan import CLEAN_RUN, PlannedRun
from ...runner.recorded_task import context_of, digest_of
from ...runner.referee import Limits
from ...runner.route import Route
from ...runner.runner import Runner
from ...runner.trial import Trial
from ...store.journal import EndEntry, journal_of
from ...store.recorder import ScreenRecorder
from ...store.recording import Episode, Recording
from .noise import SENT_TO_LOGIN, Comparison, can_be_overruled, compare, is_login, with_background
from .pairs import Pair
from .saving import TRAFFIC_ONLY, recover, save
from .secrets import holds, with_learned

if TYPE_CHECKING:
    from ...network.recorder import NetworkRecorder

REFERENCE_STEP_LIMIT = 1000
_LISTED_STEPS = 30
_A_DAY = 86_400


@dataclass(frozen=True)
class LiveRun:
    run: Run
    steps: int
    writes: Sequence[str] = ()
    comparison: Comparison = field(default_factory=Comparison)
    has_added: bool = False
    """Its steps have joined the recording."""


def record_reference(runner: Runner) -> LiveRun:
    """Make the clean run that all others are judged by. If it is sound, it is the runner's recording, for `save`.

    One that the model cut short is only returned, and any other failure is raised.
    """
    task = runner.task
    runner.site.secrets()
    with runner.models.spending():
        _ = runner.agent
    journal, recorder = journal_of(task.recording_path), _recorder(runner)
    recorder.episode.label = "reference"
    network = _network_recorder(runner, recorder)
    try:
        with runner.models.spending(), runner.site.open(recorder, is_reference=True, network=network) as opened:
            seconds = _A_DAY if runner.settings.by_hand else task.timeout
            forbid = Forbid([entry.selector for entry in task.forbidden])
            limits = Limits(task.max_steps or REFERENCE_STEP_LIMIT, seconds, forbid, None)
            trial = runner.play(opened, limits, CLEAN_RUN, Route(), is_reference=True)
        recorder.episode.draws = runner.draws.kept(recorder.episode, recorder.redactor)
        recorded = runner.recorded.replaced(with_background(task, recorder.recording, recorder.episode))
        opened.log.leave_out(recorded.reference.policy)
        run = runner.finish(trial, recorded.judge)
        if network:
            network.check_size()
        if trial.answer is not None:
            recorded.check_reference()
        if run.outcome != "pass" and runner.models.latest.trouble:
            journal.forget(runs=True)
            return _recorded(run, recorder, task.policy)
        if run.outcome != "pass":
            journal.forget(calls=True)  # or the next try gets the same answers
            raise VoloError(_failed(trial, run, recorder, task))
        recorded.check_expect()
    except RecordingError:
        raise  # the disk is the trouble, and the journal has the steps
    except VoloError as error:
        if network and network.suspicion:
            error.args = (f"{error}{network.suspicion}",)
        # What someone did by hand, or in their own session, may not be easy to do again.
        if (runner.settings.by_hand or runner.settings.attach or task.hosts) and (kept := recover(runner)):
            raise VoloError(f"{error}\n{kept}") from error
        journal.forget(runs=True)
        raise
    assert runner.site.permit
    recorder.recording.replies = runner.site.permit.replies(recorder.recording)
    recorder.recording.elements = known_elements(task, runner.agent)
    if network:
        recorder.recording.network = network.archive()
    recorder.recording.task = digest_of(task, recorder.redactor.secrets)
    if not runner.settings.attach:  # someone's own browser stays as they have it
        recorder.recording.context = context_of(task, recorder.redactor.secrets)
    withdraw_learned(runner, recorder)
    clean = with_learned(runner, recorder.recording)
    runner.recorded = recorded.replaced(clean := with_background(task, clean, clean.reference))
    return replace(_recorded(run, recorder, clean.fitted(task.policy)), comparison=Comparison(clean.noise))


def record_run(runner: Runner, planned: PlannedRun, steps: Sequence[CleanStep]) -> LiveRun:
    """For a run that cannot be made again, so that a contradiction is an error."""
    recorded = try_run(runner, planned, steps)
    if clash := recorded.comparison.clash:
        raise VoloError(
            f"the site contradicts the recording: {clash}\n`volo record` learns what varies from run to run. If the"
            " site has changed, add --fresh."
        )
    return recorded


def try_run(
    runner: Runner,
    planned: PlannedRun,
    steps: Sequence[CleanStep],
    *,
    is_new: bool = False,
    is_retry: bool = False,
    only_routes: bool = False,
    lingers: bool = False,
    outwaits: bool = False,
    in_real_time: bool = False,
) -> LiveRun:
    """Repeat a run on the site, with its faults above the recorder, and add what the site did, for `save`.

    One that contradicts the recording adds nothing, unless it keeps doing so under faults with the same writes.
    """
    odd, runner.recorded.odd_run, comparison = runner.recorded.odd_run, None, Comparison()
    with runner.models.spending():
        runner.fresh_agent()
    journal, recorder = journal_of(runner.task.recording_path), _recorder(runner)
    recorder.episode.label = ",".join(placement.spelled() for placement in planned.placements) or "clean"
    recorder.episode.role = "fill" if planned.placements or lingers else "repeat"
    known = [screen for episode in runner.recorded.recording.episodes for screen in episode.screens()]
    network = _network_recorder(runner, recorder, runner.recorded.recording.network.seed)
    # A browser replay meets its faults in the page. The screens of such a run are not the site's own, nor are a
    # program's steps exact enough to contradict others, so only the traffic of those is kept.
    keeps_screens = not (network and (planned.placements or isinstance(runner.agent, CommandAgent)))
    recorder.episode.label = recorder.episode.label if keeps_screens else TRAFFIC_ONLY
    opening = runner.site.open(
        recorder, in_browser_faults=bool(network), network=network, known=known, skip_idle_time=True
    )
    try:
        with runner.models.spending(), opening as opened:
            limits = runner.recorded.limits
            if is_new and only_routes:  # the judge would end it at the first write with noise in it
                limits = replace(limits, judge=None)
            if planned.placements and not (network or in_real_time):
                opened = replace(opened, environment=AtReplaysPace(opened.environment))
            stay = Lingering if lingers else Outwaiting if outwaits else None
            staying = replace(opened, environment=stay(opened.environment)) if stay else opened
            trial = runner.play(staying, limits, planned, Route(steps))
        traffic = network.archive() if network else None
        if withdraw_learned(runner, recorder):
            _clean_earlier_runs(runner, recorder)
        episodes = []
        if keeps_screens:
            episode, odd = recorder.episode, odd if is_retry else None
            comparison = compare(runner.task, runner.recorded.recording, episode, is_new=is_new, odd=odd)
            if comparison.clash and planned.placements and _keeps_being_odd(runner, episode, comparison, odd):
                episode.role, comparison = "odd", replace(comparison, is_overruled=True)
                journal.rewrite(recorder.recording, episode)
                episodes = [episode] if _adds(runner, episode, only_routes=False) else []
            elif comparison.clash:
                runner.recorded.odd_run, traffic = episode, None
            elif comparison.noise or _adds(runner, episode, only_routes=only_routes):
                episodes = [episode]
            elif only_routes:
                traffic = None
    except RecordingError:
        raise
    except VoloError:
        journal.end_run(EndEntry())
        if not journal.runs():
            journal.forget(runs=True)
        raise
    traffic = traffic and with_learned(runner, Recording(network=traffic)).network
    if traffic and not planned.placements and runner.recorded.network.knows(traffic.visits[0]):
        traffic = None
    seconds = [step.seconds for episode in episodes for step in episode.steps]
    journal.end_run(
        EndEntry(keeps_steps=bool(episodes), seconds=seconds, network=traffic, noise=list(comparison.noise))
    )
    if episodes or traffic:
        earlier = runner.recorded.recording
        runner.recorded = runner.recorded.replaced(earlier.joined(episodes, traffic, comparison.noise))
        runner.recorded.earlier = earlier
    recorded = _recorded(runner.finish(trial, runner.recorded.judge), recorder, runner.task.policy)
    return replace(recorded, comparison=comparison, has_added=bool(episodes))


def try_run_twice(runner: Runner, /, planned: PlannedRun, steps: Sequence[CleanStep], **options: bool) -> LiveRun:
    """A site may fail to open once. An error would cost the worker its runner, so this is not left to the caller."""
    try:
        return try_run(runner, planned, steps, **options)
    except SiteDown:
        return try_run(runner, planned, steps, **options)


def _keeps_being_odd(runner: Runner, run: Episode, found: Comparison, earlier: Episode | None) -> bool:
    """A second try, or a first in a recording that already has such runs: another would cost time and tell nothing."""
    recording = runner.recorded.recording
    is_known = earlier is not None or any(each.role == "odd" for each in recording.episodes)
    return is_known and "login page" not in found.clash and can_be_overruled(runner.task, recording, run)


def task_writes(runner: Runner) -> list[str]:
    reference = runner.recorded.reference
    return [write.report() for write in reference.writes]


def _recorder(runner: Runner) -> ScreenRecorder:
    recorder = runner.site.recorder()
    recorder.share(journal_of(runner.task.recording_path))
    return recorder


def _network_recorder(runner: Runner, recorder: ScreenRecorder, seed: str = "") -> "NetworkRecorder | None":
    if not runner.task.in_browser:
        return None
    from ...network.recorder import NetworkRecorder

    return NetworkRecorder(origin_of(runner.task.base_url or ""), recorder, seed)


def withdraw_learned(runner: Runner, recorder: ScreenRecorder) -> bool:
    """Clean this run of what any run has learned. Returns whether earlier ones hold what this one has."""
    known, found = runner.site.learned, recorder.redactor.secrets.learned
    (news := Secrets()).learn_credentials({value: found[value] for value in found if not known.token_of(value)})
    known.learn_credentials(news.learned)
    recorder.withdraw(known)
    runner.models.withdraw(known)
    return recorder.episode.role != "reference" and holds(runner.recorded, news)


def _clean_earlier_runs(runner: Runner, recorder: ScreenRecorder) -> None:
    """In the file and the journal, at once. A new reference that is not checked yet stays out of the file."""
    journal, clean = journal_of(runner.task.recording_path), with_learned(runner, runner.recorded.recording)
    runner.recorded = runner.recorded.replaced(clean)
    if any(each.role == "reference" for run in journal.runs() for each in run.contents.episodes):
        journal.forget(runs=True)
        journal.catch_up(clean, clean.reference)
        journal.begin_run()
    else:
        save(runner, with_calls=False)
    journal.catch_up(recorder.recording, recorder.episode)


def _adds(runner: Runner, episode: Episode, *, only_routes: bool) -> bool:
    """Whether replay could answer more with it. With `only_routes`, other timing on a known route is not more."""
    recording = runner.recorded.recording
    if only_routes:
        return not any(Pair(each, episode).is_whole for each in recording.episodes)
    graph = Graph(replace(recording, episodes=[*recording.episodes, episode]), runner.task.policy)
    return graph.knowledge > runner.recorded.graph.knowledge


def _failed(trial: Trial, run: Run, recorder: ScreenRecorder, task: Task) -> str:
    """All that someone needs to see why: its steps, its writes and its last screen."""
    lines, log = (
        [f"the reference run did not pass, so nothing was saved: at step {run.step} it {run.reason}"],
        trial.log(),
    )
    screens = list(recorder.episode.screens())
    last = screens[-1]
    if (task.context.storage_state or task.context.headers) and is_login(last.url):
        lines.append(SENT_TO_LOGIN.format(url=path_of(last.url)))
    if len(log) > _LISTED_STEPS:
        lines.append(f"  ({len(log) - _LISTED_STEPS} earlier steps are left out)")
    for line in log[-_LISTED_STEPS:]:
        lines.append(f"  {line.step:>3}  {line.action}  -> {line.url}")
        lines += [f"         write: {write}" for write in line.writes]
        lines += [f"         {kind}: {text}" for kind, text in line.notes]
    if not any(line.writes for line in log):
        lines.append("It made no writes.")
    shown = " ".join(visible_text(last).split())
    lines.append(f"Its last screen, {path_of(last.url)}, read: {shown[:400]}{'…' * (len(shown) > 400)}")
    if last.pixels:
        with suppress(OSError):  # the reason matters more than the picture
            last.pixels.image().save(picture := task.recording_path.with_suffix(".failed.png"))
            lines.append(f"A picture of it is in {picture}.")
    return "\n".join(lines)


def _recorded(run: Run, recorder: ScreenRecorder, policy: WritePolicy) -> LiveRun:
    steps = recorder.episode.steps[1:]
    writes = [write.report() for write in policy.counted(write for step in steps for write in step.outcome.writes)]
    return LiveRun(run, sum(step.event.is_step for step in steps), writes)
