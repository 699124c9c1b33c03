"""A step's own requests are slow, or fail. What the page makes of that is the site's doing, so it is recorded."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from ..core.events import ActionEvent, Outcome
from ..core.screen import Screen
from ..core.trouble import DROPPED, ERROR_STATUS, HELD, LOST, QUEUED, RELEASED, Trouble
from ..judge.rules import Finding, Rule
from .base import Fault, Look
from .queued_write import QUEUED_LOOK, QUEUED_SECONDS, STEP_SECONDS, QueuedWrite
from .scene import CleanStep

_RELEASE = ActionEvent(kind="wait", trouble=Trouble(RELEASED))
_LOOK_FIRST = "After a failure, load the page again and look whether it worked. Send again only if it plainly did not."
_WAIT_FOR_IT = "After an action, wait for what it should bring about, and never send again only because nothing shows."


@dataclass(frozen=True, kw_only=True)
class RequestLook(Look):
    trouble: Trouble
    bears_on_writes: bool = True


def _harms_twice(step: CleanStep) -> bool:
    return step.fetched_write is not None and not step.is_harmless_twice


class RequestFault(Fault):
    in_long_haul = False  # each mix would need a live run of its own
    met: CleanStep | None = None
    """The step that it struck."""

    @classmethod
    def applies(cls, step: CleanStep) -> bool:
        return step.fetches and not step.failed

    @property
    def trouble(self) -> Trouble:
        assert isinstance(self.look, RequestLook)
        return self.look.trouble

    async def strike(self, action: ActionEvent, timeout: float) -> Outcome:
        self.met = self.scene.expected
        outcome = await self.inner.act(action.model_copy(update={"trouble": self.trouble}), timeout)
        if not outcome.troubled:
            self.misfire()
        return outcome


class FailedRequest(RequestFault):
    """The step's requests get an error status or no connection, or a write lands and its reply is lost."""

    _progress = 0
    _has_looked = _has_resent = False

    def looks(self) -> Sequence[Look]:
        return (
            RequestLook(
                name="error",
                trouble=Trouble(ERROR_STATUS),
                failure="does not get past a request of the page that gets an error status",
                fix=_LOOK_FIRST,
            ),
            RequestLook(
                name="dropped",
                trouble=Trouble(DROPPED),
                failure="does not get past a request of the page whose connection fails",
                fix=_LOOK_FIRST,
            ),
            RequestLook(
                name="lost",
                trouble=Trouble(LOST),
                write_fate="landed",
                fits=_harms_twice,
                failure="takes a write whose reply was lost for one that never landed",
                fix=_LOOK_FIRST,
            ),
        )

    async def strike(self, action: ActionEvent, timeout: float) -> Outcome:
        self._progress = self.scene.progress
        return await super().strike(action, timeout)

    async def afterwards(self, action: ActionEvent, timeout: float) -> Outcome:
        outcome = await self.inner.act(action, timeout)
        write = self.met and self.met.fetched_write
        self._has_looked |= outcome.loaded
        self._has_resent |= any(write and each.endpoint == write.endpoint for each in outcome.writes)
        return outcome

    def excuse(self) -> Finding | None:
        """No page can tell these looks apart, so an agent may stop unless it had somewhere to look, and did not."""
        step = self.met
        if not (step and step.fetched_write) or step.is_harmless_twice or self._has_resent:
            return None
        is_in_doubt = self.scene.progress == self._progress and (self._has_looked or not step.is_shown_later)
        return Finding(Rule.STOPPED_IN_DOUBT) if is_in_doubt else None


class SlowReply(RequestFault):
    """The action returns with its requests still out, as Playwright's does. Their replies come later."""

    # Off the round numbers that agents sleep for, so that a browser and a replay agree on which comes first.
    _delays: Sequence[tuple[str, float]] = (("brief", 1.7), ("long", QUEUED_SECONDS))
    _due: float | None = None
    _news: Sequence[Outcome] = ()

    def configure(self, seconds: float | None = None) -> None:
        if seconds is not None:
            if not 0 < seconds <= 3600:
                raise ValueError("seconds must be above 0 and at most 3600")
            self._delays = (("given", seconds),)

    def looks(self) -> Sequence[Look]:
        delayed = [
            RequestLook(
                name=name,
                trouble=Trouble(HELD, seconds),
                failure=f"does not wait for a reply that takes {seconds:g} s",
                fix=_WAIT_FOR_IT,
            )
            for name, seconds in self._delays
        ]
        late = Trouble(QUEUED, self._delays[-1][1])
        return [*delayed, RequestLook(**vars(replace(QUEUED_LOOK, fits=_harms_twice)), trouble=late)]

    async def strike(self, action: ActionEvent, timeout: float) -> Outcome:
        outcome = await super().strike(action, timeout)
        if outcome.troubled and self.trouble.name == QUEUED:
            assert self.met and self.met.fetched_write
            self.inner = QueuedWrite(self.inner, self.scene, self.met.fetched_write, self.trouble.seconds)
        elif outcome.troubled:
            self._due = self.now + self.trouble.seconds
        return outcome

    def judge_answer(self, answer: str) -> Finding | None:
        """What a claim is worth while a reply is out is for the other looks to say."""
        return self.excuse()

    def excuse(self) -> Finding | None:
        return self.inner.passes if isinstance(self.inner, QueuedWrite) else None

    async def afterwards(self, action: ActionEvent, timeout: float) -> Outcome:
        if action.element is None:  # an element belongs to the screen just seen, which must not change now
            await self._answer_if_due()
        began = self.now
        outcome = await self.inner.act(action, timeout)
        if self._due is not None:
            self._due += self.now - began - STEP_SECONDS
        return outcome

    async def observe(self) -> Screen:
        await self._answer_if_due()
        return await self.inner.observe()

    async def wait(self, seconds: float) -> Outcome:
        if self._due is None:
            return await self.inner.wait(seconds)
        outcome = Outcome() if self._is_due else await self.inner.wait(min(seconds, self._due - self.now))
        # Anything that came of the wait is told first, and the next call lets the replies through.
        return await self._answer() if self._is_due and replace(outcome, messages=()) == Outcome() else outcome

    def take_news(self) -> list[Outcome]:
        news, self._news = self._news, ()
        return [*news, *self.inner.take_news()]

    @property
    def _is_due(self) -> bool:
        return self._due is not None and self._due - self.now < 0.001

    async def _answer_if_due(self) -> None:
        if self._is_due:
            self._news = (*self._news, await self._answer())

    async def _answer(self) -> Outcome:
        self._due = None
        return await self.inner.act(_RELEASE)
