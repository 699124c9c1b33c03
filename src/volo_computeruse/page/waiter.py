"""`expect_*` blocks, which catch an event that their body causes."""

from collections.abc import Awaitable, Callable, Coroutine
from typing import Any, Generic, Self, TypeVar

from ..core.signals import NETWORK
from .api import Api, shaped_like, unsupported
from .call import CLOSED, Call
from .context_link import ContextLink
from .event_objects import Navigation
from .sync import to_async
from .tab import TabLink

T = TypeVar("T")
Predicate = Callable[[Any], bool | Awaitable[bool]]


@shaped_like("EventInfo")
class Waiter(Api, Generic[T]):
    """Listens from the moment it is made, and waits on leaving the block if the event has not come by then."""

    def __init__(self, source: TabLink | ContextLink, call: Call, event: str, predicate: Predicate | None) -> None:
        self._session = source.session
        self._tab = source if isinstance(source, TabLink) else None
        self._listeners = source.listeners
        self._call = call
        self._event = event
        self._predicate = predicate
        self._caught: list[T] = []
        self._listeners.add(event, self._offer)
        self._session.hearing.want(event)
        self._began_at = self._session.actions

    async def __aenter__(self) -> Self:
        await self._session.observe()
        self._caught.clear()  # whatever that look turned up came before the block
        return self

    async def __aexit__(self, kind: object, error: object, traceback: object) -> None:
        if error is None:
            if self._began_at == self._session.actions:  # so the block is about what the call before it began
                await self._offer_late_signals()
            await self._result()
        self._listeners.remove(self._event, self._offer)

    @property
    def value(self) -> Coroutine[Any, Any, T]:
        return self._result()

    def is_done(self) -> bool:
        return bool(self._caught)

    async def _offer(self, value: Any) -> None:
        if self._caught:
            return
        wanted = self._predicate is None or self._predicate(value)
        if await wanted if isinstance(wanted, Awaitable) else wanted:
            caught: Any = value.response if isinstance(value, Navigation) else to_async(value)
            self._caught.append(caught)
            self._session.hearing.claim()
            self._session.unclaimed[:] = [
                entry for entry in self._session.unclaimed if entry != (self._listeners, self._event, caught)
            ]

    async def _result_since_last_step(self) -> T:
        for listeners, event, value in tuple(self._session.unclaimed):
            if listeners is self._listeners and event == self._event:
                await self._offer(self._session.present(value))
        await self._offer_late_signals()
        return await self._result()

    async def _offer_late_signals(self) -> None:
        for value in () if self._caught else await self._session.hearing.late(self._listeners, self._event):
            await self._offer(self._session.present(value))

    async def _result(self) -> T:
        try:
            while not self._caught:
                await self._look()
                if not self._caught:
                    await self._session.wait(self._time_left())
        finally:
            self._listeners.remove(self._event, self._offer)
        return self._caught[0]

    async def _look(self) -> None:
        # Loads and downloads are reported for the current tab only.
        if self._tab and self._event not in ("close", "popup", "console", "pageerror", *NETWORK):
            await self._tab.observe(self._call)
        else:
            await self._session.observe()

    def _time_left(self) -> float:
        if self._event == "filechooser":
            raise unsupported(
                "A file chooser that no click on a file input or its label opened", "use set_input_files on the input"
            )
        if self._tab and self._tab.closed:
            raise self._call.error(CLOSED)
        if (left := self._call.left) <= 0:
            awaited = "." if self._event == "navigation" else f' while waiting for event "{self._event}"'
            raise self._call.failure(self._call.exceeded + awaited, timeout=True).exception()
        return left
