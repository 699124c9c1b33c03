"""Handing the environment's signals to listeners. It keeps only those that are asked for, from then on."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from ..core.events import ActionEvent
from ..core.signals import NETWORK, Signal, topic_of
from .api import unsupported
from .call import Call
from .console import ConsoleMessage, WebError, error_of
from .listeners import Listeners
from .network import Request, Response

if TYPE_CHECKING:
    from .session import Session

_KINDS = {"weberror": "pageerror"} | {kind: kind for kind in ("console", "pageerror", *NETWORK)}
"""By the name of the event."""


class Hearing:
    def __init__(self, session: "Session") -> None:
        self._session = session
        self._wanted: set[str] = set()
        self._topics: set[str] = set()
        self._open: list[Request] = []
        self._redirected: dict[str, Request] = {}
        self._late: list[Signal] | None = None
        self._claimed: list[object] = []
        self._current: Signal | None = None
        self.documents: dict[int, Response] = {}
        """By tab, the response that brought a document in this step."""

    @property
    def is_on(self) -> bool:
        return bool(self._topics)

    def want(self, event: str) -> None:
        self._wanted.update([topic_of(_KINDS[event])] if event in _KINDS else ())

    def awaits(self, request: Request) -> bool:
        return request in self._open

    def new_step(self) -> None:
        self._late, self._claimed, self.documents = None, [], {}

    def claim(self) -> None:
        """The signal that is being handed over has ended a wait, and must not end the next."""
        self._claimed += [_essence(self._current)] if self._current else []

    async def begin(self) -> None:
        """`on` cannot await, so the environment is told at the next call."""
        if new := sorted(self._wanted - self._topics):
            if not self._topics:
                self._session.environment.take_signals()  # a fault's, from before anybody listened
            self._topics.update(new)
            await self._ask("Page.on", {"call": "listen", "to": new})

    async def deliver(self) -> None:
        for signal in self._session.environment.take_signals() if self._topics else ():
            if signal.kind == "unknown":
                self._refuse_the_unknown()
            for listeners, event, value in self._events(signal):
                self._current = signal
                await self._session.emit(listeners, event, value)
            self._current = None

    async def late(self, listeners: Listeners, event: str) -> Iterator[object]:
        """What plain Playwright, which does not settle, would deliver only after the last step."""
        if event in _KINDS and self._late is None:
            await self._session.observe()
            self._late = list((await self._ask("Page.wait_for_event", {"call": "late"})).signals)
        return self._unclaimed(listeners, event)

    def _unclaimed(self, listeners: Listeners, event: str) -> Iterator[object]:
        claimed, requests = list(self._claimed), list[Request]()
        for signal in self._late or ():
            for its_listeners, its_event, value in self._events(signal, requests):
                if (its_listeners, its_event) != (listeners, event):
                    continue
                if (essence := _essence(signal)) in claimed:
                    claimed.remove(essence)
                else:
                    self._current = signal
                    yield value
        self._current = None

    async def detail(self, signal: Signal, name: str, title: str) -> Any:
        """One that the signal lacks is asked for. A browser then adds it to the recording, and replay has a gap."""
        call = Call(self._session.environment, f"{title}.{name}")
        if not isinstance(kept := signal.details.get(name), dict):
            options = {"call": "detail", "read": name, "of": signal.request.url if signal.request else signal.text}
            return (await self._ask(call.name, options, private={"ref": signal.ref})).value
        if "error" in kept:
            raise call.error(str(kept["error"]))
        return kept.get("value")

    async def _ask(self, name: str, options: dict[str, Any], **fields: Any) -> Any:
        action = ActionEvent(kind="evaluate", options=options, **fields)
        return await self._session.act(Call(self._session.environment, name), action)

    def _events(self, signal: Signal, requests: list[Request] | None = None) -> list[tuple[Listeners, str, object]]:
        session = self._session
        if signal.kind == "unknown" or signal.context >= len(session.contexts):
            return []
        tab = session.tabs.get(-1 if signal.tab is None else signal.tab)
        if signal.kind == "pageerror":
            events = [(session.contexts[signal.context].listeners, "weberror", WebError(session, signal))]
            return [*events, *([(tab.listeners, "pageerror", error_of(signal))] if tab else [])]
        open_requests = self._open if requests is None else requests
        value = ConsoleMessage(session, signal) if signal.kind == "console" else self._follow(signal, open_requests)
        sources = (session.contexts[signal.context], tab)
        return [(each.listeners, signal.kind, value) for each in sources if each]

    def _follow(self, signal: Signal, requests: list[Request]) -> Request | Response:
        """Signals carry no ids, since replay may join steps of several runs. Alike requests end in order."""
        alike = (each for each in requests if _is_of(each, signal) and not (signal.reply and each._response))
        if signal.kind == "request" or not (request := next(alike, None)):
            requests.append(request := Request(self._session.contexts[signal.context], signal))
            if earlier := self._redirected.pop(request._ask.redirected_from, None):
                request._earlier, earlier._next = earlier, request
        if signal.kind == "response":
            request._response = response = Response(request, signal)
            if 300 <= response.status < 400 and "location" in response.headers:
                self._redirected[request.url] = request
            elif request._ask.is_navigation and request._ask.frame == "" and signal.tab is not None:
                self.documents[signal.tab] = response
            return response
        if signal.kind != "request":
            request._is_over, request._failure = True, signal.text or None
            requests.remove(request)
        return request

    def _refuse_the_unknown(self) -> None:
        if any(map(self._session.hears, NETWORK)):
            raise unsupported("Listening to the network on an error page that is only drawn", "use `replay: browser`")


def _is_of(request: Request, signal: Signal) -> bool:
    ask, first = signal.request, request._signal
    is_same_tab = first.context == signal.context and first.tab in (signal.tab, None)
    return bool(
        ask and is_same_tab and (ask.method, ask.url, ask.body) == (request.method, request.url, request._ask.body)
    )


def _essence(signal: Signal) -> object:
    return signal.kind, signal.tab, signal.text, signal.request and signal.request.url
