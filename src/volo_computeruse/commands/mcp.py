"""`volo mcp`: one run whose agent is an MCP client. It needs no worker, since none of the agent's code runs here."""

from collections.abc import Callable
from contextlib import closing
from dataclasses import replace
from typing import Any

from ..adapters.mcp.channel import Channel
from ..adapters.mcp.conversation import Conversation
from ..adapters.mcp.replies import Reply, refusal, sections, untrusted
from ..adapters.mcp.server import instructions, start_serving
from ..adapters.mcp.tools import offered
from ..config.task import Task
from ..core.environment import DEFAULT_TIMEOUT, Wrapper
from ..core.errors import GiveUp, VoloError
from ..core.events import ActionEvent, Outcome
from ..core.gap import UnseenAction
from ..judge.results import Run
from ..judge.rules import Finding, Rule
from ..judge.run import Judge
from ..runner.outside_agents import OutsideAgent
from ..runner.plan import PlannedRun
from ..runner.referee import Limits
from ..runner.route import RecordedRoutes, Route
from ..runner.runner import Runner
from ..runner.settings import Settings
from ..runner.trial import OpenSite, Trial
from .record.gaps import Say
from .record.live_runs import record_reference, record_run
from .record.lock import sole_writer
from .record.saving import recover, save

_DIALOG_SECONDS = 45.0


def host(
    task: Task, seed: int, faults: str, report: Callable[[Run], None], say: Say, *, live: bool, allow_scripts: bool
) -> Run | None:
    """Serve until the client leaves. All is said and reported before the client hears of it: it may then kill us."""
    line = Channel()
    with closing(_HostedRunner(task, Settings(seed=seed, log=True), line, allow_scripts=allow_scripts)) as runner:
        planned = runner.parse_faults(faults)
        try:
            run = _record(runner, planned, say) if live else _replay(runner, planned)
            _check_struck(planned, run, say)
            report(run)
        except VoloError as error:
            if not runner.agent.trial:
                raise
            say(f"error: {error}")
            line.answer(reply := refusal("The run has no outcome. The server's log says why."))
            runner.agent.turn_away(reply)
            return None
        text = sections(Outcome=f"The run is over: {run.outcome}.\n{untrusted(run.reason)}")
        line.answer(Reply(text, is_error=bool(runner.agent.trial.referee.finding)))
        runner.agent.turn_away(Reply(text, is_error=True))
    return run


class _HostedRunner(Runner):
    def __init__(self, task: Task, settings: Settings, line: Channel, *, allow_scripts: bool) -> None:
        super().__init__(task, settings)
        self.agent = _Client(task, line, allow_scripts=allow_scripts)
        self.judged: Run | None = None

    def play(self, opened: OpenSite, limits: Limits, planned: PlannedRun, route: Route, **how: bool) -> Trial:
        if opened.visit:
            opened = replace(opened, environment=_Patient(opened.environment))
        return super().play(opened, limits, planned, RecordedRoutes() if planned.placements else route, **how)

    def finish(self, trial: Trial, judge: Judge, *, live: bool = False) -> Run:
        self.judged = super().finish(trial, judge, live=live)
        return self.judged


class _Client(OutsideAgent):
    unwatched = "an MCP client"

    def __init__(self, task: Task, line: Channel, *, allow_scripts: bool) -> None:
        super().__init__(task)
        self._line, self._tools = line, offered(allow_scripts=allow_scripts)
        self.trial: Trial | None = None
        """Set once the client is being served."""

    def turn_away(self, reply: Reply) -> None:
        try:
            while self.trial and self._line.take():
                self._line.answer(reply)
        except KeyboardInterrupt:
            pass  # some clients end their servers with a signal

    def drive(self, trial: Trial, page: Any, goal: str) -> str:
        def set_aside(seconds: float) -> None:
            trial.referee.deadline += seconds

        self.trial, opened = trial, trial.opened
        if opened.visit:
            self._line.on_waited = set_aside  # a live page's clock runs on while the client thinks
        scrub = trial.referee.redactor.text
        conversation = Conversation(page, self._line, self._tools, opened.secrets, scrub)
        try:
            start_serving(self._line, self._tools, instructions(goal, opened.secrets))
            answer = conversation.hold()
        except KeyboardInterrupt:
            self._line.cut()
            answer = None
        except (GiveUp, UnseenAction, VoloError):
            raise
        except Exception as error:  # ours, and so not to be judged as the agent's
            raise VoloError(scrub(f"volo failed while serving a call: {error!r}")) from error
        if answer is None:
            # Not a raise, which would pass `outage`: for all we know, it told its user that the task was done.
            trial.referee.end(Finding(Rule.CLIENT_LEFT))
        return answer


class _Patient(Wrapper):
    """An action that opens a dialog lasts until the client has answered, and the browser's time limit runs on."""

    async def act(self, action: ActionEvent, timeout: float = DEFAULT_TIMEOUT) -> Outcome:
        return await self.inner.act(action, max(timeout, _DIALOG_SECONDS))


def _replay(runner: _HostedRunner, planned: PlannedRun) -> Run:
    if not runner.task.recording_path.exists():
        raise VoloError(f"there is no recording at {runner.task.recording_path}; make it with --live")
    runner.prepare()
    return runner.run(planned, ())


def _record(runner: _HostedRunner, planned: PlannedRun, say: Say) -> Run:
    with sole_writer(runner.task):
        if message := recover(runner):
            say(message)
        if runner.task.recording_path.exists():
            runner.prepare(live=True)
            runner.recorded.check_context()
            recorded = record_run(runner, planned, ())
        elif planned.placements:
            raise VoloError("the first live session is the reference run, so it takes no --faults")
        else:
            try:
                recorded = record_reference(runner)
            except VoloError:
                if runner.judged is None or runner.judged.outcome == "pass":
                    raise
                say("Nothing was saved: the first session is the reference run, and must pass.")
                return runner.judged
        save(runner)
    return recorded.run


def _check_struck(planned: PlannedRun, run: Run, say: Say) -> None:
    if missed := ", ".join(each.spelled() for each in planned.placements if not each.is_among(run.faults)):
        if run.outcome == "pass":
            raise VoloError(f"{missed} never struck: the run has no such step, or the fault cannot apply there")
        say(f"{missed} never struck.")
