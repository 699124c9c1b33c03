"""The pace of a live run that fills gaps, so that it goes where offline runs go, and answers the waits of many."""

from collections.abc import Iterator
from contextlib import contextmanager

from ..core.environment import DEFAULT_TIMEOUT, Environment, Wrapper, sleep
from ..core.events import ActionEvent, Outcome
from ..core.screen import Screen
from ..replay.environment import LOOK_SECONDS, STEP_SECONDS

SECONDS = 5.5
"""Past the 5 s for which Playwright's `expect` waits."""


class AtReplaysPace(Wrapper):
    """No call takes longer on the agent's clock than it does offline.

    On a large page or a busy machine, a few looks would else use up a fault's delay, and the run take another route.
    """

    def __init__(self, inner: Environment) -> None:
        super().__init__(inner)
        self._overrun = 0.0

    @property
    def now(self) -> float:
        return self.inner.now - self._overrun

    async def observe(self) -> Screen:
        with self._within(LOOK_SECONDS):
            return await self.inner.observe()

    async def act(self, action: ActionEvent, timeout: float = DEFAULT_TIMEOUT) -> Outcome:
        with self._within(STEP_SECONDS):
            return await self.inner.act(action, timeout)

    async def wait(self, seconds: float) -> Outcome:
        with self._within(seconds + LOOK_SECONDS):
            return await self.inner.wait(seconds)

    @contextmanager
    def _within(self, seconds: float) -> Iterator[None]:
        began = self.inner.now
        try:
            yield
        finally:
            self._overrun += max(self.inner.now - began - seconds, 0)


class Lingering(Wrapper):
    """A page with nothing pending is not really waited on."""

    def __init__(self, inner: Environment) -> None:
        super().__init__(inner)
        self._lingered = 0.0
        self._is_new = True

    @property
    def now(self) -> float:
        """The agent's deadlines do not pay for it."""
        return self.inner.now - self._lingered

    async def observe(self) -> Screen:
        await self._linger()
        return await self.inner.observe()

    async def act(self, action: ActionEvent, timeout: float = DEFAULT_TIMEOUT) -> Outcome:
        outcome = await self.inner.act(action, timeout)
        self._is_new |= action.is_step
        return outcome

    async def _linger(self) -> None:
        if self._is_new:
            self._is_new, began = False, self.inner.now
            await sleep(self.inner, SECONDS)
            self._lingered += self.inner.now - began


class Outwaiting(Wrapper):
    """Waits twice as long as it is asked to. Live, reading the page takes part of a wait, which offline it does not."""

    def __init__(self, inner: Environment) -> None:
        super().__init__(inner)
        self._extra = 0.0

    @property
    def now(self) -> float:
        return self.inner.now - self._extra

    async def wait(self, seconds: float) -> Outcome:
        began = self.inner.now
        outcome = await self.inner.wait(2 * seconds)
        self._extra += (self.inner.now - began) / 2
        return outcome
