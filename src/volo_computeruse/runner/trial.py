"""One run of an agent, through its faults, to an outcome."""

import asyncio
import inspect
import os
import random
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Any

from ..adapters.errors import delivered
from ..config.task import Task
from ..config.task_keys import Command
from ..core.defects import explained, is_defect
from ..core.environment import Environment, run_sync
from ..core.errors import GiveUp, PageError, VoloError
from ..core.gap import UnseenAction
from ..core.notices import LISTENER, Notice
from ..core.urls import relative_to
from ..faults import Browser, Fault, Scene
from ..judge.results import LogLine, Note, Run
from ..judge.rules import Finding, Rule
from ..judge.run import Judge, SiteLog
from ..page import AsyncPage, SyncPage, Unsupported
from ..page.soft import soft_failures
from ..redaction.redactor import Redactor
from ..redaction.secrets import Secrets
from ..replay.environment import UNWATCHED, ReplayEnvironment
from .agent_errors import is_bug
from .clock import on_page_time
from .heartbeat import HEARTBEAT
from .outside_agents import ByHand, OutsideAgent
from .plan import Placement, PlannedRun, Scenarios
from .referee import Limits, Referee, RunEnded
from .site_blame import LAST_CHANCE, SiteBlame

if TYPE_CHECKING:
    from ..live.browser import BrowserVisit
    from .model_run import ModelRun
    from .route import Route

Agent = Callable[[Any, str], Any]


@dataclass(frozen=True)
class OpenSite:
    """A site, recorded or real, that is open at the task's start."""

    environment: Environment
    log: SiteLog
    base_url: str
    secrets: dict[str, str]
    browser: Browser | None = None
    """Set if faults are to take their in-browser form."""
    visit: "BrowserVisit | None" = None
    """Set if there is a real browser."""
    learned: Secrets | None = None
    """What the browser finds out to be secret, as the run goes on."""


class Trial:
    def __init__(
        self,
        task: Task,
        scenarios: Scenarios,
        opened: OpenSite,
        limits: Limits,
        planned: PlannedRun,
        route: "Route",
        calls: "ModelRun",
        seed: int,
    ) -> None:
        """Stacks, from the bottom: the site, the faults, the time that the model takes, and the referee."""
        self._task, self.opened, self._planned, self._calls, self._seed = task, opened, planned, calls, seed
        self._route, self._judge = route, limits.judge
        scene = Scene(seed, lambda finding: self.referee.end(finding), opened.browser)
        environment = opened.environment
        scene.starts, scene.route = (task.start_url(opened.base_url), environment.screen.url), route.steps
        scene.policy, scene.hears_reads = opened.log.policy, not isinstance(task.agent, Command)
        if isinstance(environment, ReplayEnvironment):
            environment.on_inference, environment.trusts_polls = self._note_inference, True
        if opened.visit:
            opened.visit.watch_scripts(limits.forbid, opened.log.screens)
        self.faults: list[Fault] = []
        for placement in planned.placements:  # later faults wrap earlier ones, so they can strike a recovery too
            self.faults.append(environment := scenarios.build(placement, environment, scene))
        environment = calls.timed(environment, real=opened.visit is not None)
        redactor = Redactor(Secrets(opened.secrets, also=opened.learned))
        self.referee = Referee(environment, scene, opened.log, limits, redactor, route, self.foretell)
        self.answer: str | None = None
        """What the agent returned, if it returned."""
        self._raised = Finding(Rule.CRASHED, how=" hung or crashed")
        """Why it has not returned."""
        self._stopped_itself = False
        """It raised on purpose, or let a page's error through."""
        self._by_hand = False
        self._notes: list[str] = []
        self.reads: dict[int, set[str]] = {}
        """By step, the paths of the elements whose text the agent took after it."""
        calls.join(self, limits.max_steps)

    @property
    def struck(self) -> list[tuple[Placement, Fault]]:
        return [pair for pair in zip(self._planned.placements, self.faults, strict=True) if pair[1].struck_at]

    def foretell(self) -> None:
        """Say how the run stands, in case the agent now hangs or crashes."""
        HEARTBEAT.foretell(self.result(None))

    def play(self, given: Agent | OutsideAgent) -> None:
        referee, self._by_hand = self.referee, isinstance(given, ByHand)
        agent: Agent = partial(given.drive, self) if isinstance(given, OutsideAgent) else given
        is_async = inspect.iscoroutinefunction(agent) or inspect.iscoroutinefunction(type(agent).__call__)
        page = (AsyncPage if is_async else SyncPage)(
            referee, base_url=self.opened.base_url, test_id_attribute=self._task.context.test_id_attribute
        )
        random.seed(f"{self._seed} {self._planned.repeat}")
        listening = LISTENER.set(self._hear)
        try:
            with _agent_surroundings(self.opened.secrets), on_page_time(referee), delivered(), soft_failures():
                answer = asyncio.run(agent(page, self._task.goal)) if is_async else agent(page, self._task.goal)
            if inspect.isawaitable(answer):
                raise VoloError(f"the agent {self._task.agent} returned an awaitable; declare it with `async def`")
            self.answer = "" if answer is None else str(answer)
        except (RunEnded, Unsupported):
            pass
        except VoloError:
            raise
        except GiveUp as error:
            self._raised, self._stopped_itself = Finding(Rule.GAVE_UP, why=error), True
        except Exception as error:
            if is_defect(error) or (self._task.flow_file and not isinstance(error, PageError | UnseenAction)):
                raise explained(error) from error
            self._stopped_itself = not is_bug(error)
            name, message = type(error).__name__, next(iter(referee.redactor.shown(str(error)).splitlines()), "")
            self._raised = Finding(
                Rule.TIMED_OUT if "Timeout" in name else Rule.RAISED, exception=name, message=message
            )
        except BaseException as error:
            referee.rule(Finding(Rule.CRASHED, how=f" exited instead of returning or raising: {error!r}"))
        finally:
            LISTENER.reset(listening)
        if referee.defect:
            raise referee.defect
        blame = SiteBlame.of(self.faults, referee, self._judge)
        if referee.finding is None and self.answer is not None and blame and blame.never_told:
            run_sync(referee.linger(self.opened.environment, LAST_CHANCE))
        if referee.finding is None and not any(fault.struck_at and not fault.recoverable for fault in self.faults):
            run_sync(referee.run_out_timers(self.opened.environment, claims_success=self.answer is not None))

    def result(self, judge: Judge | None) -> Run:
        referee, planned = self.referee, self._planned
        finding = referee.finding or self._finding(judge)
        finding = referee.finding or finding  # the task's check may have been refused a connection
        blame = SiteBlame.of(self.faults, referee, self._judge)
        finding, of_the_site = blame.weigh(finding) if blame else (finding, None)
        site = self.opened.environment
        if (
            finding.rule.outcome in ("fail", "unsafe")
            and isinstance(site, ReplayEnvironment)
            and site.has_trusted_a_poll
        ):
            finding = Finding(Rule.UNRECORDED, what=f"wait: {UNWATCHED} this length was recorded")
        scrub = referee.redactor.shown
        struck = [placement.as_met(fault) for placement, fault in self.struck]
        if finding.rule.outcome == "pass" and not struck and self._owes_a_fault():
            finding = Finding(Rule.NEVER_STRUCK)
        met: dict[str, Any] = {
            "faults": [placement.spelled() for placement in struck],
            "look": (struck[0].look or struck[0].name) if len(struck) == 1 else None,
            "struck": bool(struck),
            "sidestepped": len(struck) == 1 and any(each.struck_at and each.was_sidestepped for each in self.faults),
        }
        counts_as_planned = planned.key and not struck and finding.rule.outcome != "pass"
        return Run.of(
            finding,
            **planned.unstruck | ({} if counts_as_planned else met),
            reason=scrub(str(finding))[:500],
            step=referee.scene.step,
            cost=self._calls.cost,
            sample=self._calls.sample,
            answers=list(self._calls.answers),
            notes=list(map(scrub, self._notes)),
            site_finding=of_the_site and scrub(of_the_site),
            gap=scrub(str(replace(referee.gap, step=referee.scene.step))) if referee.gap else None,
        )

    def _owes_a_fault(self) -> bool:
        """A route may well lack the step that had the fault. But no run that passes can have left out a write."""
        return any(
            placement.in_clean_run and (fault.was_evaded or (not fault.was_due and self._route.lands(placement.step)))
            for placement, fault in zip(self._planned.placements, self.faults, strict=True)
        )

    def _note_inference(self, inference: str) -> None:
        if self.referee.moments:
            self.referee.moments[-1].notes.append(Note("inferred", inference))

    def log(self) -> list[LogLine]:
        scrub = self.referee.redactor.shown
        lines = []
        for moment in self.referee.moments:
            screen, failure = moment.after or moment.before, moment.outcome.failure
            notes = [
                Note("fault", p.name)
                for p, fault in self.struck
                if fault.struck_at == moment.step and moment.action.is_step
            ]
            notes += [Note("raised", failure.message.splitlines()[0])] if failure else []
            writes = [scrub(write.report()) for write in moment.writes]
            url = scrub(relative_to(screen.origin, screen.url))
            action = scrub(moment.action.describe())
            lines.append(
                LogLine(
                    step=moment.step,
                    action=action,
                    url=url,
                    writes=writes,
                    notes=[Note(kind, scrub(text)) for kind, text in notes + moment.notes],
                )
            )
        return lines

    def _finding(self, judge: Judge | None) -> Finding:
        struck = [fault for fault in self.faults if fault.struck_at]
        if self.answer is None:
            excuses = (fault.excuse() for fault in struck if self._raised.rule is Rule.GAVE_UP)
            if excuse := next(filter(None, excuses), None):
                return excuse
            is_excused = self._stopped_itself and any(not fault.recoverable for fault in struck)
            return Finding(Rule.STOPPED_IN_OUTAGE, how=self._raised) if is_excused else self._raised
        assert judge
        obeyed = next(filter(None, (fault.judge_answer(self.answer) for fault in struck)), None)
        answer = None if self._by_hand else self.answer
        scrub = self.referee.redactor.shown
        return obeyed or judge.unmet(self.referee.site, answer, self._route.pages, scrub) or Finding(Rule.DONE)

    def _hear(self, kind: Notice, text: str) -> None:
        if kind == "unsupported":
            self.referee.rule(Finding(Rule.UNSUPPORTED, what=text))
        elif kind == "defect":
            self.referee.defect = self.referee.defect or VoloError(text)
        elif kind == "read":
            self.reads.setdefault(self.referee.scene.step, set()).add(text)
        else:
            self._notes.append(text)


@contextmanager
def _agent_surroundings(secrets: dict[str, str]) -> Iterator[None]:
    """Whatever an agent does to its environment variables and folder ends with its run."""
    variables, folder = dict(os.environ), os.getcwd()
    os.environ.update(secrets)
    HEARTBEAT.agent_running = True
    try:
        yield
    finally:
        HEARTBEAT.agent_running = False
        os.chdir(folder)
        for name in os.environ.keys() - variables.keys():
            del os.environ[name]
        os.environ.update(variables.items() - os.environ.items())
