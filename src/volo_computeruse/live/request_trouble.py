"""Holding back or failing a step's own fetch and XHR requests.

It is the handler nearest the page. So the site, the judge and a recorded network never hear of a request that it
fails, and hear the true reply to one whose reply it delays or loses.
"""

import asyncio
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager, suppress

from ..core.messages import READ_METHODS
from ..core.trouble import DROPPED, ERROR_STATUS, HELD, LOST, QUEUED, Trouble
from ..core.urls import origin_of
from ..writes.beacons import is_pages_request
from ..writes.reader import writes_of
from .interception import Handler, Reply, Request
from .messages import message_of
from .traffic import Exchange, Traffic, body_of

_KINDS = ("XHR", "Fetch")
_HOLDS = (HELD, QUEUED)
_LONGEST_BLOCK = 8.0
"""Seconds. A page that waits for a synchronous XMLHttpRequest never ends its step otherwise."""
_ERROR_PAGE = b"<!doctype html><title>503 Service Unavailable</title><h1>503 Service Unavailable</h1>"


class RequestTrouble(Handler):
    patterns = tuple(
        {"urlPattern": "*", "resourceType": kind, "requestStage": stage}
        for kind in _KINDS
        for stage in ("Request", "Response")
    )

    def __init__(self, origin: str) -> None:
        self._origin = origin
        self.traffic: Traffic | None = None
        self._trouble: Trouble | None = None
        """None between steps."""
        self._polls: set[str] = set()
        self._met: set[tuple[str, str]] = set()
        self._chosen: dict[str, Trouble] = {}
        self._released = asyncio.Event()
        self._has_spoiled = False

    @property
    def is_holding(self) -> bool:
        return bool(self.traffic and self.traffic.held)

    @property
    def has_struck(self) -> bool:
        """In the latest step."""
        return self._has_spoiled or self.is_holding

    @contextmanager
    def during(self, trouble: Trouble, *, ends_by_itself: bool) -> Iterator[None]:
        """One step. Held replies wait for `release`, unless the agent is a program that we may not hear from."""
        self._trouble, self._met, self._has_spoiled = trouble, set(), False
        if trouble.name in _HOLDS and self.traffic:
            self._released = asyncio.Event()
            self.traffic.hold_from_now()
        try:
            yield
        finally:
            self._trouble = None
            if trouble.name in _HOLDS and self.traffic:
                self.traffic.hold_no_more()
                if ends_by_itself and trouble.name == HELD:
                    asyncio.get_running_loop().call_later(trouble.seconds, self.release)

    def release(self) -> None:
        self._released.set()
        if self.traffic:
            self.traffic.held.clear()

    def takes_the_reply(self, request: Request) -> bool:
        return request.event.get("requestId") in self._chosen

    async def on_request(self, request: Request) -> Reply | None:
        event, asked, trouble = request.event, request.event["request"], self._trouble
        if event["resourceType"] not in _KINDS or (trouble is not None and not trouble.name):
            return None
        headers = {name.lower(): value for name, value in asked["headers"].items()}
        exchange = Exchange(asked["method"], asked["url"], "fetch", headers, body_of(asked))
        if trouble is None:
            self._polls.update([exchange.endpoint] * (exchange.method == "GET"))
            return None
        if moved := self._chosen.pop(event.get("redirectedRequestId", ""), None):
            self._chosen[event["requestId"]] = moved
        if "redirectedRequestId" in event or not self._is_a_target(exchange, trouble):
            return None
        self._met.add((exchange.method, exchange.url))
        if trouble.name in (HELD, LOST):
            self._chosen[event["requestId"]] = trouble
            return None
        if trouble.name == QUEUED:
            await self._hold(exchange.method, exchange.url, trouble)
            return None if self._trouble is trouble else Reply(error="ConnectionRefused")  # its page has gone
        self._has_spoiled = True
        if trouble.name == DROPPED:
            return Reply(error="ConnectionRefused")
        assert trouble.name == ERROR_STATUS
        sharing = (
            ("access-control-allow-origin", headers.get("origin", self._origin)),
            ("access-control-allow-credentials", "true"),
        )
        return Reply(503, (("content-type", "text/html"), *sharing), _ERROR_PAGE, phrase="Service Unavailable")

    async def on_reply(self, request: Request, reply: Reply, read_body: Callable[[], Awaitable[bytes]]) -> None:
        trouble = self._chosen.pop(request.event.get("requestId", ""), None)
        if trouble is None or trouble is not self._trouble or reply.error or not self.traffic:
            return
        method = request.event["request"]["method"]
        if reply.status in (307, 308):  # the site has not acted yet
            self._chosen[request.event["requestId"]] = trouble
            return
        if trouble.name == LOST:
            reply.error, self._has_spoiled = "ConnectionReset", True
            self.traffic.note_lost(method, request.url)
            return
        await self._hold(method, request.url, trouble)

    async def _hold(self, method: str, url: str, trouble: Trouble) -> None:
        assert self.traffic
        self.traffic.held.add((method, url))
        released = self._released
        with suppress(TimeoutError):
            await asyncio.wait_for(released.wait(), _LONGEST_BLOCK)
        if self._trouble is trouble:
            self.release()
        await released.wait()

    def _is_a_target(self, exchange: Exchange, trouble: Trouble) -> bool:
        """Each request fails once, so that a page's own second try does not depend on when the step ends."""
        is_stream = exchange.headers.get("accept") == "text/event-stream" and exchange.method == "GET"
        if is_stream or exchange.method in ("HEAD", "OPTIONS") or not origin_of(exchange.url):
            return False
        if exchange.endpoint in self._polls or (trouble.name != HELD and (exchange.method, exchange.url) in self._met):
            return False
        message = message_of(exchange, self._origin)
        is_write = exchange.method not in READ_METHODS and bool(writes_of(message))
        return is_pages_request(message) and (trouble.name not in (LOST, QUEUED) or is_write)
