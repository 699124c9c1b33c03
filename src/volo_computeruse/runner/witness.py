"""What stands between a test's page and its faults: it counts the steps, and keeps what happened. Unlike the referee,
it has no limits and ends no run."""

from typing import TYPE_CHECKING, NoReturn, Protocol

from ..core.environment import DEFAULT_TIMEOUT, Environment, StepListener, Wrapper
from ..core.events import ActionEvent, Failure, Outcome
from ..core.screen import Screen
from ..core.urls import origin_of
from ..core.writes import WritePolicy
from ..faults import Scene
from ..judge.rules import Finding
from ..judge.run import SiteLog
from ..redaction.redactor import Redactor, hidden_key, last_keys
from ..redaction.secrets import Secrets
from .referee import Moment
from .route import Route

if TYPE_CHECKING:
    from .recorded_faults import PlacedFaults


class Source(Environment, Protocol):
    listener: StepListener | None


class Witness(Wrapper):
    def __init__(self, source: Source, secrets: Secrets, placed: "PlacedFaults | None" = None) -> None:
        self.site, self.redactor = SiteLog(WritePolicy(), [source.screen]), Redactor(Secrets(secrets.named))
        self.scene = Scene(placed.recorded.seed if placed else 0, self._note_harm)
        self.faults = placed.around(source, self.scene) if placed else []
        super().__init__(self.faults[-1] if self.faults else source)
        source.listener = self._hear
        self._placed = placed
        self._route: Route | None = None
        self.moments: list[Moment] = []
        self.harm = ""
        """What a fault has caught the run doing, such as pressing a decoy."""

    @property
    def missed(self) -> str:
        """The faults that have not struck."""
        placed = zip(self._placed.placements if self._placed else (), self.faults, strict=True)
        return ",".join(placement.spelled() for placement, fault in placed if not fault.struck_at)

    async def act(self, action: ActionEvent, timeout: float = DEFAULT_TIMEOUT) -> Outcome:
        moment = self._begin(action, made=True)
        moment.outcome = await self.inner.act(action, timeout)
        moment.after = self.screen
        return moment.outcome

    async def refuse(self, action: ActionEvent, failure: Failure) -> None:
        self._begin(action, made=False).outcome = Outcome(failure=failure)
        await self.inner.refuse(action, failure)

    def _begin(self, action: ActionEvent, *, made: bool) -> Moment:
        screen = self.screen
        redacted = self.redactor.action(action, screen if made else None)
        for index in last_keys([each.action for each in self.moments], self.redactor.take_earlier_keys()):
            self.moments[index].action = hidden_key(self.moments[index].action)
        if action.is_step:
            self.scene.step += 1
            opens_the_site = action.kind == "navigate" and not origin_of(screen.url)
            if route := self._route_at(action.value if opens_the_site else screen.url):
                route.follow(self.scene, redacted, screen, self.site, made=made)
        self.moments.append(Moment(self.scene.step, redacted, screen))
        return self.moments[-1]

    def _route_at(self, url: str) -> Route | None:
        """The first address shows where the site is today."""
        if self._placed and not self._route and origin_of(url):
            steps = self._placed.recorded.steps(origin_of(url))
            self.scene.route, self.scene.progress = steps, self.scene.step - 1
            self.scene.starts = [url, *(step.url_after for step in steps[:1] if step.action.kind == "navigate")]
            self._route = Route(steps)
        return self._route

    def _hear(self, screen: Screen, outcome: Outcome) -> None:
        known = len(self.site.writes)
        self.site.add(screen, outcome)
        if self.moments:
            self.moments[-1].writes += self.site.writes[known:]

    def _note_harm(self, finding: Finding) -> NoReturn:
        self.harm = self.harm or self.redactor.shown(f"the run {finding}")
        raise AssertionError(self.harm)
