"""One task's runs. A runner lives in a worker, and keeps the recording and any browser from run to run."""

import os
from collections.abc import Sequence
from contextlib import AbstractContextManager, ExitStack, nullcontext
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

from ..config.task import Task
from ..core.errors import PageError
from ..core.gap import UnseenAction
from ..core.screen import Screen
from ..dom.locators import resolve
from ..faults import CleanStep
from ..judge.results import Run
from ..judge.rules import Finding, Rule
from ..judge.run import Judge
from ..replay.timings import Timing
from ..store.draws import Draws
from ..tape.connections import CONNECTIONS
from . import unseen_trouble
from .agents import load_agent
from .filmstrip import make_film
from .live_site import LiveSite
from .models import Models
from .offline_site import OfflineSite
from .other_timings import Attempt, furthest
from .outside_agents import ByHand, OutsideAgent
from .plan import CLEAN_RUN, PlannedRun, Scenarios
from .planner import Plan, Planner
from .recorded_task import changed_parts, changed_task, check_site, check_variables, other_variables, suspect_variables
from .referee import Limits
from .route import Route, acting_scripts, clean_steps
from .settings import Settings
from .task_recording import TaskRecording
from .trial import OpenSite, Trial
from .user_code import load_callable, noting_imports

if TYPE_CHECKING:
    from .recorded_site import RecordedSite


@dataclass(frozen=True)
class Survey:
    """The clean run, and the runs that follow from it."""

    clean: Run
    steps: Sequence[CleanStep] = ()
    plan: Plan = field(default_factory=Plan)

    @property
    def planned(self) -> Sequence[PlannedRun]:
        return self.plan.runs


class Runner:
    def __init__(self, task: Task, settings: Settings) -> None:
        self.task, self.settings = task, settings
        # First, since importing the user's code may build a model's client.
        self.models = Models(task, settings, lambda: self.recorded)
        for index, entry in enumerate(task.forbidden):
            try:
                resolve(Screen(), entry.selector)
            except PageError as error:
                raise task.error(("forbid", index), str(error)) from error
        with CONNECTIONS.of_agent(), noting_imports():  # a custom fault or the check may be in the agent's file
            self.scenarios = Scenarios(task)
        named = task.expect.check
        with noting_imports():
            check = self.models.imported(lambda: load_callable(named, task.folder, "check")) if named else None
        self.recorded = TaskRecording(task, check and self.models.watched(check), is_growing=bool(settings.taping))
        self.site = LiveSite(task, settings, lambda: self.recorded)
        if settings.attach:
            from .attached_site import AttachedSite

            self.site = AttachedSite(task, settings.attach, settings, lambda: self.recorded)
        self._imported_agent = self._used_agent = None  # type: Any
        self.draws = Draws()
        """The latest run's."""
        self._browsers = ExitStack()
        self._browsers.callback(self.site.close)
        self.close = self._browsers.close

    @cached_property
    def agent(self) -> Any:
        # An agent's file may read its secrets as it is imported.
        os.environ.update(self.models.guarded(self.recorded.secrets))
        agent = ByHand(self.task) if self.settings.by_hand else self.models.imported(lambda: load_agent(self.task))
        self._imported_agent = None if self.task.flow_file or isinstance(agent, OutsideAgent) else agent
        return agent

    def fresh_agent(self) -> Any:
        """A function is imported anew for each run, so that no run depends on those that its worker made before."""
        if self.agent is self._imported_agent is self._used_agent:
            del self.agent
            self._used_agent = None
        return self.agent

    def prepare(self, *, live: bool = False) -> None:
        """Meet any bad input now, where it cannot be taken for the agent's failure."""
        self.models.hosts.offline &= not live
        self.recorded.check_reference()
        self.recorded.check_expect()
        for own in self.scenarios.own_files:
            self.scenarios.renderings.get(own)
        if not live:
            self.recorded.check_context()
            check_site(self.task, self.recorded.recording)
        elif self.recorded.reference.landed:
            check_variables(self.task, self.recorded.recording)
        _ = self.agent
        if live:
            self.site.check_usable()

    def survey(self, *, live: bool = False, like: Sequence[CleanStep] = (), sample: int = 0) -> Survey:
        """If the run takes the same steps as `like`, it gets the same plan, whatever the site's labels say today."""
        trial, run = self._run(replace(CLEAN_RUN, repeat=sample), (), live=live)
        steps = clean_steps(trial.referee, self.recorded.judge) if trial else ()
        if trial is None or run.outcome != "pass":
            if not live or self.recorded.reference.landed:
                self._explain(run)
            return Survey(run, steps)
        scripts = acting_scripts(trial.referee, self.recorded.judge)
        if [step.action.kind for step in like] == [step.action.kind for step in steps]:
            steps = [replace(step, identity=other.identity) for step, other in zip(steps, like, strict=True)]
        budget = None if self.settings.thorough else self.task.budget
        calls = (run.cost.live_calls + run.cost.replayed_calls) * (self.task.model.samples or 1)
        return Survey(run, steps, Planner(self.scenarios, steps, self.settings.seed).plan(budget, calls, scripts))

    def run(self, planned: PlannedRun, steps: Sequence[CleanStep] = (), *, live: bool = False) -> Run:
        if planned.by_script:
            return Run.of(Finding(Rule.BY_SCRIPT), step=planned.placements[0].step, **planned.unstruck)
        run = self._run(planned, steps, live=live)[1]
        self.models.latest.let_go()
        return run

    def last_reads(self) -> set[str]:
        """The paths of the elements whose text the agent takes after its last step, in a clean run that passes."""
        trial, run = self._run(CLEAN_RUN, (), live=False)
        return trial.reads.get(run.step, set()) if trial and run.outcome == "pass" else set()

    def parse_faults(self, faults: str) -> PlannedRun:
        placements = self.scenarios.parse(faults)
        return PlannedRun(placements[0].name, placements) if placements else CLEAN_RUN

    def play(
        self, opened: OpenSite, limits: Limits, planned: PlannedRun, route: Route, *, is_reference: bool = False
    ) -> Trial:
        opened = replace(opened, secrets=self.models.guarded(opened.secrets))
        agent = self._used_agent = self.fresh_agent()
        route.recorded = self.recorded
        if limits.judge:
            opened.log.leave_out(self.recorded.reference.policy)
        with self.models.during(opened.base_url, planned.repeat) as calls, noting_imports():
            trial = Trial(self.task, self.scenarios, opened, limits, planned, route, calls, self.settings.seed)
            self.draws = Draws() if is_reference else Draws(lambda: self.recorded.recording.reference.draws)
            with self.draws.taken():
                self.models.play(trial, agent)
        self.models.withdraw(trial.referee.redactor.secrets)
        return trial

    def finish(self, trial: Trial, judge: Judge, *, live: bool = False) -> Run:
        run = trial.result(judge)
        if self.settings.log:
            run.log = trial.log()
        went_wrong = run.outcome != "pass"
        if self.settings.film and (self.settings.film_passes or went_wrong or not trial.faults):
            reference = self.recorded.recording.reference if went_wrong and not trial.faults else None
            run.film = make_film(trial, pictures=self.settings.live_pictures or not live, reference=reference)
        return run

    def _explain(self, clean: Run) -> None:
        """An agent that does what the task now says is not to blame for an old recording."""
        if names := suspect_variables(self.task, self.recorded.recording):
            raise other_variables(self.task, self.recorded.recording, names)
        if changed := changed_parts(self.task, self.recorded.recording):
            clean.notes.append(changed_task(changed))

    def _run(self, planned: PlannedRun, steps: Sequence[CleanStep], *, live: bool) -> Attempt:
        self.models.hosts.offline = not live
        if isinstance(self.agent, OutsideAgent):  # a client or a person makes a run once
            return self._attempt(planned, steps, None, live=live)
        return furthest(lambda timing: self._attempt(planned, steps, timing, live=live))

    def _attempt(
        self, planned: PlannedRun, steps: Sequence[CleanStep], timing: Timing | None, *, live: bool
    ) -> Attempt:
        self.fresh_agent()  # before `reset`, which may share its file, and before the page's clock starts
        with ExitStack() as stack:
            try:
                opened = stack.enter_context(self._open(planned, timing, live=live))
            except UnseenAction as unseen:
                finding = Finding(Rule.UNRECORDED, what="the task's `start` was never recorded")
                return None, Run.of(finding, gap=str(unseen), **planned.unstruck)
            trial = self.play(opened, self.recorded.limits, planned, Route(steps))
        run = self.finish(trial, self.recorded.judge, live=live)
        if not live:
            unseen_trouble.explain(run, trial.faults, self.task, self.site, is_recording=bool(self.settings.taping))
        if not live and (run.outcome == "gap" or not planned.placements):
            run.calls = self.models.live_calls(trial.referee.redactor.secrets)
        return trial, run

    def _open(self, planned: PlannedRun, timing: Timing | None, *, live: bool) -> AbstractContextManager[OpenSite]:
        if live:
            return self.site.open(self.site.recorder(), in_browser_faults=True, run=planned)
        if isinstance(site := self._replayed_site, OfflineSite):
            return nullcontext(site.open(self.recorded, timing))
        recorded, settings = self.recorded, self.settings
        has_model = recorded.recording.samples or settings.model == "live" or settings.taping
        pictures = bool(settings.film or has_model)  # the tape knows a picture in a prompt by its screen
        return site.open(recorded.network, recorded.base_url, recorded.secrets, planned, pictures=pictures)

    @cached_property
    def _replayed_site(self) -> "OfflineSite | RecordedSite":
        if not self.task.in_browser:
            return OfflineSite(self.task, self.recorded.secrets)
        from .recorded_site import RecordedSite

        site = RecordedSite(self.task, self.settings.artifacts)
        self._browsers.callback(site.close)
        return site
