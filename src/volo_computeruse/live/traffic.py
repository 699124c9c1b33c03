"""The requests and socket messages of the tabs being recorded: which are still open, and what each step sent."""

import base64
import math
import time
from collections import Counter
from collections.abc import Awaitable, Callable, Hashable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from ..core.messages import READ_METHODS
from ..core.signals import Ask
from ..core.urls import origin_of
from .interception import Handler, Reply, Request
from .playwright_calls import browser_error, done

MAX_REPLY_BYTES = 1 << 20
_OPEN_ENDED = frozenset({"eventsource", "websocket", "media"})
_BODY_PATIENCE = 0.5
"""A body that nobody reads, or that streams, may never finish. What it brings later is recorded as a wait."""


@dataclass(eq=False)
class Exchange:
    """A request, or a message on a socket, before it is redacted."""

    method: str
    url: str
    kind: str
    """The browser's type of resource, in lower case."""
    headers: Mapping[str, str] = field(default_factory=dict)
    body: bytes | str | None = b""
    """None if the browser does not reveal it."""
    began: float = field(default_factory=time.monotonic)
    """For a message, when its socket was opened."""
    date: float = field(default_factory=time.time)
    request: Any = None
    """Playwright's, unless a `RequestWatch` saw it."""
    page: Any = None
    is_repeat: bool = False
    """It only follows a redirect, or a `RequestWatch` reports it too."""
    response: Any = None
    status: int | None = None
    location: str = ""
    error: str = ""
    reply: bytes | str = b""
    answered: float | None = None
    is_finished: bool = False
    is_lost: bool = False
    """A fault kept its reply from the page."""
    is_own: bool = False
    """The agent sent it, and not a page."""
    is_mocked: bool = False
    """A route's handler has kept it from the site."""

    @property
    def is_for_tab(self) -> bool:
        return bool(self.page and self.request.is_navigation_request() and not self.request.frame.parent_frame)

    @property
    def endpoint(self) -> str:
        return f"{self.method} {self.url.partition('?')[0]}"


class RequestWatch(Handler):
    """Sees what Playwright misses: a shared worker's requests, those sent as a page is left, and every body."""

    patterns = tuple(
        {"urlPattern": "*", "resourceType": kind, "requestStage": stage}
        for kind in ("Document", "XHR", "Fetch", "Ping", "Other")
        for stage in ("Request", "Response")
    )

    def __init__(self) -> None:
        self.traffic: Traffic | None = None
        self._exchanges: dict[str, Exchange] = {}

    async def on_request(self, request: Request) -> None:
        event, asked = request.event, request.event["request"]
        if self.traffic is None or asked["method"] in READ_METHODS or "requestId" not in event or "isOwn" in event:
            return
        first = self._exchanges.get(event.get("redirectedRequestId", ""))  # a 307 sends the same write on
        headers = {name.lower(): value for name, value in asked["headers"].items()}
        exchange = first or Exchange(
            asked["method"], asked["url"], event["resourceType"].lower(), headers, body_of(asked)
        )
        self._exchanges[event["requestId"]] = exchange
        self.traffic.begin(exchange, exchange, is_new=not first)

    async def on_reply(self, request: Request, reply: Reply, read_body: Callable[[], Awaitable[bytes]]) -> None:
        if self.traffic:
            self.traffic.served_cookies += [line for name, line in reply.headers if name.lower() == "set-cookie"]
        if self.traffic and (exchange := self._exchanges.get(request.event.get("requestId", ""))):
            headers = {name.lower(): value for name, value in reply.headers}
            exchange.status, exchange.error = reply.status or None, reply.error
            exchange.location = headers.get("location", "")
            if may_say_no(exchange, headers):
                with suppress(browser_error()):  # it broke off
                    exchange.reply = await read_body()
            self.traffic.end(exchange)
        elif self.traffic and request.event["resourceType"] == "Other":
            self.traffic.end_script(request.url)


def body_of(request: Mapping[str, Any]) -> bytes | None:
    """`request` is as CDP gives it."""
    entries = request.get("postDataEntries", ())
    if request.get("hasPostData") and not (entries and all("bytes" in entry for entry in entries)):
        return None
    return b"".join(base64.b64decode(entry["bytes"]) for entry in entries)


def may_say_no(exchange: Exchange, headers: Mapping[str, str]) -> bool:
    """Whether a reply's body is worth reading. One of unknown length that is not JSON may be an endless stream."""
    length, kind = headers.get("content-length", ""), headers.get("content-type", "").partition(";")[0]
    is_short = 0 < int(length) <= MAX_REPLY_BYTES if length.isdecimal() else kind.endswith(("/json", "+json"))
    return is_short and exchange.kind in ("fetch", "xhr") and 200 <= (exchange.status or 0) < 300


class Traffic:
    def __init__(self, page: Any, owns: Callable[[Any], bool], watch: RequestWatch | None) -> None:
        self._owns, self._is_watched = owns, watch is not None
        self._open: dict[Hashable, Exchange] = {}
        self._parked: dict[Hashable, Exchange] = {}
        self._endless: set[str] = set()
        self.unreported: list[Exchange] = []
        self._responses: list[Any] = []
        self.served_cookies: list[str] = []
        """The Set-Cookie lines of replies that a handler made, which Playwright does not show."""
        self.activity = 0
        """Grows whenever a request that settling waits for begins or ends."""
        self.scripts: set[str] = set()
        """Those asked for so far. A page that is still fetching new ones is starting up, and not polling."""
        self.held: set[tuple[str, str]] = set()
        """The methods and URLs of requests whose replies a fault holds back. No step waits for those."""
        self._held_between = (0.0, 0.0)
        self.watch(page.context)
        self._hear_sockets(page)
        if watch:
            watch.traffic = self

    def watch(self, context: Any) -> None:
        context.on("request", self._began)
        context.on("response", self._answered)
        context.on("requestfinished", self._finished)
        context.on("requestfailed", self._failed)
        context.on("page", self._hear_sockets)

    @property
    def is_open(self) -> bool:
        return not all(map(self._is_held, self._open.values()))

    def hold_from_now(self) -> None:
        self._held_between = time.monotonic(), math.inf

    def hold_no_more(self) -> None:
        self._held_between = self._held_between[0], time.monotonic()

    def note_lost(self, method: str, url: str) -> None:
        alike = (each for each in reversed(self.unreported) if (each.method, each.url) == (method, url))
        if exchange := next((each for each in alike if not each.is_repeat), None):
            exchange.is_lost = True

    def note_routed(self, request: Any, sent: Ask | None, *, is_held: bool) -> None:
        """`sent` is what a route's handler lets through, if anything. No step waits for one that is held."""
        if exchange := self._parked.pop(request, None):
            self.begin(request, exchange, is_new=exchange not in self.unreported)
        if exchange := self._open.get(request):
            exchange.is_mocked = sent is None
            if sent:
                exchange.method, exchange.url, exchange.headers = sent.method, sent.url, dict(sent.headers)
            if is_held:
                self._parked[request] = exchange
                self.end(request)

    def awaited(self, begun_before: float) -> list[Exchange]:
        now = time.monotonic()
        return [
            exchange
            for exchange in self._open.values()
            if self._is_awaited(exchange)
            and exchange.began < begun_before
            and (exchange.answered is None or now - exchange.answered < _BODY_PATIENCE)
        ]

    def give_up(self) -> None:
        """Stop waiting, now and later, for what is still open and for what keeps being asked."""
        asked = Counter(exchange.endpoint for exchange in self.unreported if exchange.request)
        self._endless.update(endpoint for endpoint, count in asked.items() if count >= 3)
        slow = (each for each in self._open.values() if time.monotonic() - each.began > 5)
        self._endless.update(each.endpoint for each in slow if not self._is_held(each))

    def take(self) -> list[Exchange]:
        taken, self.unreported = self.unreported, []
        return taken

    async def take_served_cookies(self, *, needed: bool) -> set[str]:
        """The names of those that the site set since this was last called. Asking for them takes time."""
        responses, lines, self._responses, self.served_cookies = self._responses, self.served_cookies, [], []
        for response in responses if needed else ():
            with suppress(browser_error()):  # its tab has closed
                lines += await done(response.header_values("set-cookie"))
        return {line.partition("=")[0].strip() for line in lines}

    def begin(self, key: Hashable, exchange: Exchange, *, is_new: bool = True) -> None:
        self._open[key] = exchange
        self.unreported += [exchange] * is_new
        self.scripts.update([exchange.endpoint] * (exchange.kind == "script"))
        self.activity += self._is_awaited(exchange)

    def end(self, key: Hashable) -> None:
        if exchange := self._open.pop(key, None):
            self.activity += self._is_awaited(exchange)

    def end_script(self, url: str) -> None:
        """Playwright never hears that a shared worker's script has come."""
        for key in [key for key, each in self._open.items() if (each.kind, each.url) == ("script", url)]:
            self.end(key)

    def socket(self, url: str) -> tuple[Callable[[bytes | str], None], Callable[[bytes | str], None]]:
        """What to call with each message that the page sends on a new socket, and with each that it receives."""
        opened, unanswered = time.monotonic(), list[Exchange]()

        def sent(data: bytes | str) -> None:
            unanswered.append(Exchange("WebSocket", url.replace("ws", "http", 1), "websocket", body=data, began=opened))
            self.unreported.append(unanswered[-1])

        def received(data: bytes | str) -> None:
            if len(unanswered) == 1:  # of several, nothing says which one this answers
                unanswered[0].reply = data
            unanswered.clear()

        return sent, received

    def _hear_sockets(self, page: Any) -> None:
        def opened(socket: Any) -> None:
            if self._owns(page):
                sent, received = self.socket(socket.url)
                socket.on("framesent", sent)
                socket.on("framereceived", received)

        page.on("websocket", opened)

    def _is_awaited(self, exchange: Exchange) -> bool:
        return not (exchange.kind in _OPEN_ENDED or exchange.endpoint in self._endless or self._is_held(exchange))

    def _is_held(self, exchange: Exchange) -> bool:
        first, last = self._held_between
        return (exchange.method, exchange.url.partition("#")[0]) in self.held and first <= exchange.began <= last

    def _began(self, request: Any) -> None:
        try:
            page = request.frame.page
        except browser_error():  # a service worker's request, or the first of a tab that is still opening
            page = None
        if (page is not None and not self._owns(page)) or not origin_of(request.url):
            return
        exchange = Exchange(
            request.method, request.url, request.resource_type, request.headers, request=request, page=page
        )
        if earlier := next(
            (each for each in self.unreported if each.request and each.request is request.redirected_from), None
        ):
            # A page that has only moved has not done its work yet.
            exchange.is_repeat = earlier.is_repeat or earlier.method != "GET" or earlier.status in (302, 303)
        exchange.is_repeat |= self._is_watched and request.method not in READ_METHODS
        self.begin(request, exchange)

    def _answered(self, response: Any) -> None:
        self._responses.append(response)
        if not (exchange := self._open.get(response.request)):
            return
        exchange.response, exchange.status, exchange.answered = response, response.status, time.monotonic()
        exchange.location = response.headers.get("location", "")
        for earlier in self.unreported if exchange.method not in READ_METHODS else ():
            if earlier.request and earlier.request is exchange.request.redirected_from:
                earlier.status = exchange.status  # a 307 sends the same write on, and the last answer counts
        if exchange.is_for_tab:  # the old document's requests are dropped, at times with no word
            for key, other in list(self._open.items()):
                if other.page in (exchange.page, None) and other.began < exchange.began:
                    del self._open[key]

    def _finished(self, request: Any) -> None:
        if exchange := self._open.get(request):
            exchange.is_finished = True
        self.end(request)

    def _failed(self, request: Any) -> None:
        if exchange := self._open.get(request):
            exchange.error = "" if exchange.status else request.failure or ""
            for key, other in list(self._open.items()):  # a watch is not told of one that the page abandons
                if other.request is None and (other.method, other.url) == (exchange.method, exchange.url):
                    self.end(key)
        self.end(request)
