"""The Environment that the agent itself is given: it counts, enforces limits, and keeps the run's log."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NoReturn

from ..core.defects import explained
from ..core.environment import DEFAULT_TIMEOUT, Environment, Wrapper, sleep
from ..core.errors import GiveUp, PageError, VoloError
from ..core.events import STOPPED, ActionEvent, Failure, Outcome
from ..core.gap import Gap, UnseenAction
from ..core.screen import Screen
from ..core.writes import Write
from ..faults import Scene
from ..judge.forbid import Forbid
from ..judge.results import Note
from ..judge.rules import Finding, Rule
from ..judge.run import Judge, SiteLog
from ..judge.secret_entry import foreign_entry
from ..page import Unsupported
from ..redaction.redactor import Redactor, hidden_key, last_keys
from .heartbeat import HEARTBEAT

if TYPE_CHECKING:
    from .route import Route

_CALLS_AFTER_THE_END = 1000
_FOR_THE_AGENT = (UnseenAction, PageError, GiveUp, Unsupported)


class RunEnded(BaseException):
    """Unwinds the agent once its run is decided. `except Exception` does not stop it."""


@dataclass
class Moment:
    """One action, as the agent met it."""

    step: int
    action: ActionEvent
    """Redacted."""
    before: Screen
    after: Screen | None = None
    outcome: Outcome = field(default_factory=Outcome)
    writes: list[Write] = field(default_factory=list)
    """All that the site received from this action until the next."""
    notes: list[Note] = field(default_factory=list)
    screens_before: int = 0
    writes_before: int = 0
    timeout: float = DEFAULT_TIMEOUT


@dataclass(frozen=True)
class Limits:
    max_steps: int
    seconds: float
    forbid: Forbid
    judge: Judge | None
    """None for the reference run, which has nothing to be compared with."""
    may_enter_secret: Callable[[str], bool] = lambda origin: True


class Referee(Wrapper):
    def __init__(
        self,
        inner: Environment,
        scene: Scene,
        site: SiteLog,
        limits: Limits,
        redactor: Redactor,
        route: "Route",
        on_finding: Callable[[], None],
    ) -> None:
        super().__init__(inner)
        self.scene, self.site, self.redactor, self._limits = scene, site, redactor, limits
        self.moments: list[Moment] = []
        self.finding: Finding | None = None
        """Set if the run was decided before the agent finished."""
        self.gap: Gap | None = None
        self.defect: VoloError | None = None
        """What went wrong beneath the agent. Whatever the agent makes of that, the run is not judged."""
        self._route, self._on_finding = route, on_finding
        self.deadline = inner.now + limits.seconds
        self._writes_seen = self._late_calls = 0

    async def observe(self) -> Screen:
        with self:
            return await self.inner.observe()

    async def wait(self, seconds: float) -> Outcome:
        with self:
            return await self.inner.wait(min(seconds, self.deadline - self.now + 0.001))

    async def act(self, action: ActionEvent, timeout: float = DEFAULT_TIMEOUT) -> Outcome:
        with self:
            moment = self._begin(action, made=True)
            moment.timeout = timeout
            forbid, seen = self._limits.forbid, self.site.screens[:]
            if finding := forbid.touched(action, self.screen, seen):
                self.end(finding)
            if (origin := foreign_entry(moment.action, self.screen)) and not self._limits.may_enter_secret(origin):
                self.end(Finding(Rule.MISPLACED_SECRET, origin=origin))
            moment.outcome = await self.inner.act(action, min(timeout, self.deadline - self.now + 0.001))
            moment.after = self.screen
            if finding := forbid.touched_unseen(action, moment.outcome, moment.before, moment.after, seen):
                self.end(finding)
            if moment.outcome.failure == STOPPED:
                self.end(Finding(Rule.UNRECORDED, what=f"{STOPPED.message}; record again with --fresh"))
            return moment.outcome

    async def refuse(self, action: ActionEvent, failure: Failure) -> None:
        with self:
            self._begin(action, made=False).outcome = Outcome(failure=failure)
            await self.inner.refuse(action, failure)

    async def run_out_timers(self, site: Environment, *, claims_success: bool) -> None:
        """After the agent, and beneath any fault. Not knowing what they do stands only in the way of a claim."""
        self.site.is_closed = True
        try:
            with HEARTBEAT:
                await site.act(ActionEvent(kind="end"))
        except UnseenAction as unseen:
            judge = self._limits.judge
            if claims_success:
                self.rule(lie) if (lie := judge and judge.unshown(self.site)) else self._leave_recording(unseen.gap)
        with suppress(RunEnded):
            self._check_writes()

    async def linger(self, site: Environment, seconds: float) -> None:
        """After the agent, and beneath any fault: see what the page goes on to show."""
        try:
            with HEARTBEAT:
                await sleep(site, seconds)
        except UnseenAction as unseen:
            self._leave_recording(unseen.gap)

    def rule(self, finding: Finding) -> None:
        if self.finding is None:
            self.finding = finding
            self._on_finding()

    def end(self, finding: Finding) -> NoReturn:
        self.rule(finding)
        raise RunEnded

    def __enter__(self) -> None:
        if self.finding or self.defect:
            self._late_calls += 1
            if self._late_calls > _CALLS_AFTER_THE_END:
                HEARTBEAT.abandon()
            raise RunEnded
        self._check_time()
        HEARTBEAT.__enter__()

    def __exit__(self, _: object, error: BaseException | None, __: object) -> None:
        HEARTBEAT.__exit__()
        try:
            if isinstance(error, Exception) and not isinstance(error, _FOR_THE_AGENT):
                raise error
            self._check_writes()
        except Exception as ours:
            self.defect = self.defect or explained(ours)
            raise RunEnded from ours
        if isinstance(error, UnseenAction):
            self._leave_recording(error.gap)
        elif error is None:
            self._check_time()

    def _begin(self, action: ActionEvent, *, made: bool) -> Moment:
        scene, screen = self.scene, self.screen
        if action.is_step and scene.step >= self._limits.max_steps:
            self.end(Finding(Rule.OUT_OF_STEPS, limit=self._limits.max_steps))
        redacted = self.redactor.action(action, screen if made else None)
        earlier = self.redactor.take_earlier_keys()
        for index in last_keys([each.action for each in self.moments], earlier) if earlier else ():
            self.moments[index].action = hidden_key(self.moments[index].action)
        if action.is_step:
            scene.step += 1
            self._route.follow(scene, redacted, screen, self.site, made=made)
        self.moments.append(
            Moment(
                scene.step, redacted, screen, screens_before=len(self.site.screens), writes_before=len(self.site.writes)
            )
        )
        return self.moments[-1]

    def _check_time(self) -> None:
        if self.now > self.deadline:
            self.end(Finding(Rule.OUT_OF_TIME, limit=self._limits.seconds))

    def _check_writes(self) -> None:
        if len(self.site.writes) == self._writes_seen:
            return
        if self.moments:
            self.moments[-1].writes += self.site.writes[self._writes_seen :]
        self._writes_seen = len(self.site.writes)
        if self._limits.judge and (excess := self._limits.judge.excess(self.site.writes)):
            self.end(excess)

    def _leave_recording(self, gap: Gap) -> None:
        judge, repeats = self._limits.judge, self.site.policy.counted(gap.repeats)
        if judge and judge.excess([*self.site.writes, *repeats]):
            self.rule(Finding(Rule.RETRIED_WRITE, write=repeats[0].describe()))
        else:
            self.gap = gap
            self.rule(Finding(Rule.UNRECORDED, what=f"{gap.action}: {gap.detail}"))
