"""The event and timeout methods that a page and its context share."""

from typing import Any, ClassVar

from .api import Api, unsupported
from .call import Timeout
from .console import ConsoleMessage
from .context_link import ContextLink
from .listeners import Handler
from .session import Session
from .tab import TabLink
from .waiter import Predicate, Waiter


class Emitter(Api):
    _events: ClassVar[tuple[str, ...]]
    _session: Session
    _source: TabLink | ContextLink

    def set_default_timeout(self, timeout: Timeout) -> None:
        self._source.timeout = timeout

    def set_default_navigation_timeout(self, timeout: Timeout) -> None:
        self._source.navigation_timeout = timeout

    def on(self, event: str, f: Handler) -> None:
        self._listen(event, f, once=False)

    def once(self, event: str, f: Handler) -> None:
        self._listen(event, f, once=True)

    def remove_listener(self, event: str, f: Handler) -> None:
        self._source.listeners.remove(event, f)
        if event == "dialog":
            self._session.route_dialogs()

    def expect_event(
        self, event: str, predicate: Predicate | None = None, *, timeout: Timeout | None = None
    ) -> Waiter[Any]:
        self._require_awaitable(event)
        return self._waiter("expect_event", event, predicate, timeout)

    def expect_console_message(
        self, predicate: Predicate | None = None, *, timeout: Timeout | None = None
    ) -> Waiter[ConsoleMessage]:
        return self._waiter("expect_console_message", "console", predicate, timeout)

    async def wait_for_event(
        self, event: str, predicate: Predicate | None = None, *, timeout: Timeout | None = None
    ) -> Any:
        self._require_awaitable(event)
        return await self._waiter("wait_for_event", event, predicate, timeout)._result_since_last_step()

    def _waiter(self, method: str, event: str, predicate: Predicate | None, timeout: Timeout | None) -> Waiter[Any]:
        call = self._source.call(f"{self._title}.{method}", timeout)
        return Waiter(self._source, call, event, predicate)

    def _listen(self, event: str, handler: Handler, *, once: bool) -> None:
        self._require(event)
        self._source.listeners.add(event, handler, once=once)
        self._session.hearing.want(event)
        if event == "dialog":
            self._session.route_dialogs()

    def _require_awaitable(self, event: str) -> None:
        if event == "dialog" and not self._session.hears(event):
            raise unsupported(
                'Waiting for the event "dialog" with no handler', 'answer it in a handler given to on("dialog", ...)'
            )
        self._require(event)

    def _require(self, event: str) -> None:
        if event not in self._events:
            raise unsupported(f'The {self._title} event "{event}"', f"its events are {', '.join(self._events)}")
