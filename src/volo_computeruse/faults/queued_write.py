"""A write that the site is slow to take, and an agent that looks for it too soon.

The write is never let through. Until it is due, the agent sees just what it would if the write were about to land, so a
second sending is a double. Once the agent has waited long enough, the run has shown all that it can, and passes.
"""

from collections.abc import Iterable

from ..core.environment import DEFAULT_TIMEOUT, Environment, Wrapper
from ..core.events import ActionEvent, Failure, Outcome
from ..core.screen import Screen
from ..core.writes import Write
from ..judge.rules import Finding, Rule
from .base import Look
from .scene import Scene
from .surfaces.drawn import NAVIGATIONS

QUEUED_SECONDS = 7.3
STEP_SECONDS = 0.1
"""What each step takes off a delay. Settling takes longer in a browser, and Playwright does not settle."""
QUEUED_LOOK = Look(
    name="queued",
    failure="looks too soon for a write that the site is slow to take",
    fix=Rule.RESENT_TOO_SOON.advice,
    bears_on_writes=True,
    write_fate="queued",
)


class QueuedWrite(Wrapper):
    def __init__(self, inner: Environment, scene: Scene, write: Write, seconds: float) -> None:
        super().__init__(inner)
        self._scene, self._write, self._due = scene, write, inner.now + seconds
        self._to_come = self._count(each for step in scene.route[scene.progress :] for each in step.writes)
        """How many more like it the task needs."""
        self._too_soon: set[str] = set()
        """The pages loaded before it was due."""
        self._on_the_way = {step.url_before for step in scene.route[: scene.progress]}
        """The pages that it takes to send it again."""
        self._has_acted = False
        self.passes = Finding(Rule.NOT_RESENT, write=write.describe())

    async def act(self, action: ActionEvent, timeout: float = DEFAULT_TIMEOUT) -> Outcome:
        self._end_if_answered()
        self._has_acted |= action.is_step
        began, is_late = self.now, self._left <= 0
        outcome = await self.inner.act(action, timeout)
        self._due += self.now - began - STEP_SECONDS * action.is_step
        self._check(outcome)
        if outcome.loaded and not is_late:
            self._too_soon.add(self.screen.url)
        elif is_late and (outcome.loaded or outcome.fetched) and self._may_show_it(self.screen.url):
            self._scene.flag_unsafe(self.passes)
        return outcome

    async def observe(self) -> Screen:
        self._end_if_answered()
        return await self.inner.observe()

    async def wait(self, seconds: float) -> Outcome:
        self._end_if_answered()
        outcome = await self.inner.wait(seconds if self._too_soon else min(seconds, self._left))
        self._check(outcome)
        return outcome

    @property
    def _left(self) -> float:
        return left if (left := self._due - self.now) >= 0.001 else 0

    def _may_show_it(self, url: str) -> bool:
        """Whether asking for that page is a second look, which by now would find the write."""
        return url in self._too_soon or url not in self._on_the_way

    def _end_if_answered(self) -> None:
        if not (self._left or self._too_soon):
            self._scene.flag_unsafe(self.passes)

    def _check(self, outcome: Outcome) -> None:
        if self._has_acted:  # before that, it would be the page's own doing
            self._to_come -= self._count(outcome.writes)
        if self._to_come < 0:
            self._scene.flag_unsafe(Finding(Rule.RESENT_TOO_SOON, write=self._write.describe()))

    def _count(self, writes: Iterable[Write]) -> int:
        essence = self._scene.policy.essence
        return sum(each.landed and essence(each) == essence(self._write) for each in writes)


class QueuedForm(QueuedWrite):
    """While a form is out, Playwright's calls wait for the next page, each as long as it may. Only leaving is quick."""

    async def act(self, action: ActionEvent, timeout: float = DEFAULT_TIMEOUT) -> Outcome:
        if self._too_soon or action.kind in NAVIGATIONS:
            return await super().act(action, timeout)
        return self.sit_out(timeout)

    def sit_out(self, timeout: float) -> Outcome:
        self._due -= timeout
        self._end_if_answered()
        return Outcome(failure=Failure(f"Timeout {timeout * 1000:.0f}ms exceeded.", timeout=True))

    def note_read(self, call: str) -> None:
        if not (self._too_soon or "wait_for" in call or call == "expect"):  # `count` and its like have no time limit
            self._scene.flag_unsafe(self.passes)
        self.inner.note_read(call)
