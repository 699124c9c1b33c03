"""The one protocol between an agent's page and whatever stands behind it: a browser, a recording or a fault."""

from collections.abc import Awaitable, Callable, Coroutine, Sequence
from typing import Any, Protocol, TypeVar

from .events import ActionEvent, Dialog, Failure, Outcome
from .screen import Screen
from .signals import RouteHandler, Signal

T = TypeVar("T")
DialogHandler = Callable[[Dialog], Awaitable[Dialog]]
StepListener = Callable[[Screen, Outcome], None]
"""Told of each thing that the site does, with the redacted screen after it, whether or not an action caused it."""
DEFAULT_TIMEOUT = 30.0


class Environment(Protocol):
    """Times are in seconds. Offline, any call may raise `UnseenAction`."""

    @property
    def now(self) -> float:
        """The page's clock. Every call moves it, so that polling loops end."""

    @property
    def screen(self) -> Screen:
        """The screen as last seen, for properties such as `page.url` that cannot await."""

    async def observe(self) -> Screen:
        """The screen now."""

    async def act(self, action: ActionEvent, timeout: float = DEFAULT_TIMEOUT) -> Outcome:
        """Do one action on the screen last observed, and let its effects finish. A failure is returned, not raised."""

    async def refuse(self, action: ActionEvent, failure: Failure) -> None:
        """Take note of an action that never began, since its target was absent, ambiguous or not ready."""

    async def wait(self, seconds: float) -> Outcome:
        """Let time pass, returning early if the screen changes."""

    def take_news(self) -> list[Outcome]:
        """The outcomes of what the page did by itself during looks, which `observe` has no way to return."""

    def take_passing(self) -> Sequence[Screen]:
        """The screen before the last action or change, and those that it passed through. Empty if there were none."""

    def answer_dialogs(self, handler: DialogHandler | None) -> None:
        """Have `handler` answer dialogs as they open, during `act` or `wait`. With none, they are dismissed."""

    def take_signals(self) -> Sequence[Signal]:
        """Those that have come since this was last called, on the topics of the `listen` calls so far."""

    def answer_routes(self, handler: RouteHandler) -> None:
        """Have `handler` rule on the requests of each context in which a `route` call has been made."""

    def note_read(self, call: str) -> None:
        """Say that `call` is answered from the screen last observed. Looking for an action's target is not a read."""


class Wrapper:
    """An Environment that passes everything on. Subclasses override what they change."""

    def __init__(self, inner: Environment) -> None:
        self.inner = inner

    @property
    def now(self) -> float:
        return self.inner.now

    @property
    def screen(self) -> Screen:
        return self.inner.screen

    async def observe(self) -> Screen:
        await self.inner.observe()
        return self.screen

    async def act(self, action: ActionEvent, timeout: float = DEFAULT_TIMEOUT) -> Outcome:
        return await self.inner.act(action, timeout)

    async def refuse(self, action: ActionEvent, failure: Failure) -> None:
        await self.inner.refuse(action, failure)

    async def wait(self, seconds: float) -> Outcome:
        return await self.inner.wait(seconds)

    def take_news(self) -> list[Outcome]:
        return self.inner.take_news()

    def take_passing(self) -> Sequence[Screen]:
        return self.inner.take_passing()

    def answer_dialogs(self, handler: DialogHandler | None) -> None:
        self.inner.answer_dialogs(handler)

    def take_signals(self) -> Sequence[Signal]:
        return self.inner.take_signals()

    def answer_routes(self, handler: RouteHandler) -> None:
        self.inner.answer_routes(handler)

    def note_read(self, call: str) -> None:
        self.inner.note_read(call)


async def sleep(environment: Environment, seconds: float) -> None:
    """Let the whole time pass, whatever the screen does."""
    deadline = environment.now + seconds
    while (left := deadline - environment.now) > 0:
        await environment.wait(left)


def run_sync(coroutine: Coroutine[Any, Any, T]) -> T:
    """Run shared async code over a blocking environment, which never suspends. No event loop is involved."""
    try:
        coroutine.send(None)
    except StopIteration as finished:
        result: T = finished.value
        return result
    coroutine.close()
    raise RuntimeError("a sync page cannot await: use the async page with async Playwright")
