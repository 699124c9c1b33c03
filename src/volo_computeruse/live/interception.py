"""Stopping a browser's requests, so that a chain of handlers can pass, change, fail or answer each.

CDP's Fetch is used. Unlike Playwright's `route`, it stops at every hop of a redirect, and never loses a body.
"""

import asyncio
import base64
from collections.abc import Awaitable, Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import count
from typing import Any
from weakref import WeakValueDictionary

from ..core.errors import VoloError
from ..core.tree import Pairs
from .playwright_calls import browser_error

Send = Callable[[str, Any], Awaitable[Any]]


@dataclass
class Request:
    event: Mapping[str, Any]
    """As `Fetch.requestPaused` has it."""
    is_for_tab: Callable[[], Awaitable[bool]]
    """Whether it belongs to a tab's own frame, and not to one inside."""
    new_headers: Mapping[str, str] | None = None
    """Set to be sent in place of its own, for this hop alone."""
    is_taken: bool = False
    """The page will get its reply late, or not at all."""

    @property
    def url(self) -> str:
        return str(self.event["request"]["url"])

    @property
    def is_navigation(self) -> bool:
        return bool(self.event["resourceType"] == "Document")


@dataclass
class Reply:
    status: int = 0
    headers: Pairs = ()
    body: bytes = b""
    error: str = ""
    """One of CDP's reasons for a failure. A navigation that is `Aborted` leaves the page as it was."""
    phrase: str | None = None
    """The status text."""


Carrier = Callable[[Mapping[str, str] | None], Awaitable[Reply]]
"""Sends a request to the site, with these headers in place of its own."""


class Handler:
    """One link of the chain. It also gets the requests that others asked for, and must pass those by."""

    patterns: Sequence[Mapping[str, str]] = ()
    """The requests that it needs, as Fetch names them. With a `requestStage` of `Response`, their replies."""
    needs_chromium = "intercepting requests needs Chromium"
    outlasts_the_run = False
    """It also gets what pages send as they close."""
    has_one_context = False
    """It could not tell two users' requests apart."""

    async def start(self, context: Any) -> None:
        """Called before the browser context has a tab."""

    async def join(self, context: Any) -> None:
        """Called with each further context that the agent makes, before it has a tab."""

    def stop(self) -> None:
        """Called before the context closes."""

    async def on_request(self, request: Request) -> Reply | None:
        """None passes it on. It may take its time, which delays this request alone."""
        return None

    async def on_reply(self, request: Request, reply: Reply, read_body: Callable[[], Awaitable[bytes]]) -> None:
        """It may set other headers, or an error. A reply that a later handler made comes too."""

    def takes_the_reply(self, request: Request) -> bool:
        """Whether its `on_reply` is going to delay or fail this one."""
        return False


class Interceptor:
    """A request goes down `handlers`, from the page to the network, and its reply comes back up."""

    def __init__(self, handlers: Sequence[Handler]) -> None:
        self._handlers = list(handlers)
        self._context = self._session = None  # type: Any
        self._tasks: set[asyncio.Task[None]] = set()
        self._others: list[Any] = []
        self._is_routing, self._carried = False, count()

    async def start(self, context: Any) -> None:
        """Fetch holds for the whole browser, so that has one context at a time."""
        self._context, _BY_CONTEXT[context] = context, self
        if needy := next((each for each in self._handlers if each.patterns), None):
            if context.browser.browser_type.name != "chromium":
                raise VoloError(needy.needs_chromium)
            self._session = await context.browser.new_browser_cdp_session()
            self._session.on("Fetch.requestPaused", self._begin)
            await self.enable(self._session.send)
        for handler in self._handlers:
            await handler.start(context)

    async def add(self, handler: Handler) -> None:
        """In mid-run, nearest the page. Fetch cannot start on a page that is open, and other browsers lack it, so
        unless it is on, `route` stands in. That shows no replies, and only the first hop of a redirect."""
        self._handlers.insert(0, handler)
        if self._session:
            await self.enable(self._session.send)
        else:
            self._is_routing = True
            for context in (self._context, *self._others):
                await context.unroute("**/*")
                await context.route("**/*", self._routed)

    @property
    def has_one_context(self) -> bool:
        return any(each.has_one_context for each in self._handlers)

    async def join(self, context: Any) -> None:
        for handler in self._handlers:
            await handler.join(context)
        self._others.append(context)
        if self._is_routing:
            await context.route("**/*", self._routed)

    async def carry(
        self, method: str, url: str, headers: Mapping[str, str], body: bytes, send: Carrier
    ) -> tuple[Reply, bool]:
        """For a request that does not go through the browser. Returns its reply, and whether the site gave that."""
        entries = [{"bytes": base64.b64encode(body).decode()}]
        asked = {"url": url, "method": method, "headers": headers, "postDataEntries": entries}
        event = {"request": asked, "resourceType": "Fetch", "requestId": f"own {next(self._carried)}", "isOwn": True}
        if reply := await self._answer(request := Request(event, lambda: asyncio.sleep(0, False))):
            return reply, False
        reply = await send(request.new_headers)
        for handler in reversed(self._handlers):
            await handler.on_reply(request, reply, _giving(reply.body))
        return reply, True

    async def stop(self) -> None:
        for context in self._others:
            with suppress(browser_error()):
                await context.close()
        for handler in self._handlers:
            handler.stop()
        self._handlers = [each for each in self._handlers if each.outlasts_the_run]

    async def close(self) -> None:
        """After the context has closed, since until then a page could still navigate."""
        for task in self._tasks:
            task.cancel()
        if self._session:
            await self._session.detach()

    async def enable(self, send: Send) -> None:
        await send("Fetch.enable", {"patterns": [pattern for each in self._handlers for pattern in each.patterns]})

    async def paused(self, event: Mapping[str, Any], send: Send) -> None:
        """Rule on a `Fetch.requestPaused`, over the connection that it came by."""
        which = {"requestId": event["requestId"]}

        async def is_for_tab() -> bool:
            targets = (await send("Target.getTargets", {}))["targetInfos"]
            return any((each["type"], each["targetId"]) == ("page", event["frameId"]) for each in targets)

        async def read_body() -> bytes:
            got = await send("Fetch.getResponseBody", which)
            return base64.b64decode(got["body"]) if got["base64Encoded"] else str(got["body"]).encode()

        request = Request(event, is_for_tab)
        if "responseStatusCode" in event or "responseErrorReason" in event:
            headers = tuple((each["name"], each["value"]) for each in event.get("responseHeaders", ()))
            real = Reply(event.get("responseStatusCode", 0), headers, error=event.get("responseErrorReason", ""))
            real.phrase = event.get("responseStatusText")
            request.is_taken = any(handler.takes_the_reply(request) for handler in self._handlers)
            for handler in reversed(self._handlers):
                await handler.on_reply(request, real, read_body)
            if real.error != event.get("responseErrorReason", ""):
                await send("Fetch.failRequest", which | {"errorReason": real.error})
            elif real.headers == headers:
                await send("Fetch.continueRequest", which)
            else:
                await send("Fetch.continueResponse", which | _head(real))
        elif (reply := await self._answer(request)) is None:
            changes = {"headers": _listed(tuple(request.new_headers.items()))} if request.new_headers else {}
            await send("Fetch.continueRequest", which | changes)
        elif reply.error:
            await send("Fetch.failRequest", which | {"errorReason": reply.error})
        else:
            await send("Fetch.fulfillRequest", which | _head(reply) | {"body": base64.b64encode(reply.body).decode()})

    async def _answer(self, request: Request) -> Reply | None:
        passed: list[Handler] = []
        for handler in tuple(self._handlers):
            if reply := await handler.on_request(request):
                for earlier in reversed(passed):
                    await earlier.on_reply(request, reply, _giving(reply.body))
                return reply
            passed.append(handler)
        return None

    def _begin(self, event: Mapping[str, Any]) -> None:
        async def rule() -> None:
            with suppress(browser_error()):  # the request was abandoned meanwhile
                await self.paused(event, self._session.send)

        self._tasks.add(task := asyncio.create_task(rule()))
        task.add_done_callback(self._tasks.discard)

    async def _routed(self, route: Any) -> None:
        asked = route.request
        is_navigation = asked.is_navigation_request()
        body = [{"bytes": base64.b64encode(asked.post_data_buffer or b"").decode()}]
        event = {
            "request": {"url": asked.url, "method": asked.method, "headers": asked.headers, "postDataEntries": body},
            "resourceType": "Document" if is_navigation else "Other",
        }

        async def is_for_tab() -> bool:
            return not asked.frame.parent_frame

        if (reply := await self._answer(request := Request(event, is_for_tab))) is None:
            await route.fallback(headers=request.new_headers)
        elif reply.error:
            await route.abort(reply.error.lower())
        else:
            await route.fulfill(status=reply.status, headers=dict(reply.headers), body=reply.body)


_BY_CONTEXT: "WeakValueDictionary[Any, Interceptor]" = WeakValueDictionary()


def interceptor_of(context: Any) -> Interceptor | None:
    """Only a browser of our own has one."""
    return _BY_CONTEXT.get(context)


def _giving(body: bytes) -> Callable[[], Awaitable[bytes]]:
    return lambda: asyncio.sleep(0, body)


def _head(reply: Reply) -> dict[str, Any]:
    usual = "OK" if reply.status < 400 else "Error"
    phrase = usual if reply.phrase is None else reply.phrase or " "  # for an empty one, Chromium would put its own
    return {"responseCode": reply.status, "responsePhrase": phrase, "responseHeaders": _listed(reply.headers)}


def _listed(headers: Pairs) -> list[dict[str, str]]:
    return [{"name": name, "value": value} for name, value in headers]
