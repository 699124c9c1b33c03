"""`route`: handlers that abort, answer or change a page's requests. They run in replay too, which checks them."""

import json as jsons
import mimetypes
import re
from collections.abc import Callable, Coroutine, Mapping
from contextvars import ContextVar
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from ..core.errors import page_error
from ..core.hashes import screenshot_hash
from ..core.signals import Fetch, Ruling, Signal, changed_headers, is_binary, packed
from .api import Api, read_only, shaped_like
from .api_requests import APIResponse
from .call import Timeout
from .context_link import ContextLink
from .listeners import Handler, nothing, run_handler
from .network import Request, body_of
from .tab import TabLink
from .urls import UrlPattern, url_matches

if TYPE_CHECKING:
    from .session import Session

IN_HANDLER: ContextVar[bool] = ContextVar("in a route's handler", default=False)
_ERRORS = """aborted accessdenied addressunreachable blockedbyclient blockedbyresponse connectionaborted
connectionclosed connectionfailed connectionrefused connectionreset internetdisconnected namenotresolved timedout
failed"""
_NEXT = Ruling("continue", error="the next handler")


@dataclass(eq=False)
class RouteEntry:
    pattern: UrlPattern
    handler: Handler
    times: int | None


@shaped_like("Route")
class Route(Api):
    """A decision is taken at once, since a plain handler often passes it to create_task, which runs it too late."""

    request: Request = read_only("_request")

    def __init__(self, context: ContextLink, signal: Signal, fetch: Fetch) -> None:
        self._context, self._fetch, self._request = context, fetch, Request(context, signal)
        self._request._route, self._first = self, self._request._ask
        self._changes = Ruling("continue")
        self._fetched: list[APIResponse | None] = []
        self._ruling: Ruling | None = None
        self._is_in_handler = True

    def __repr__(self) -> str:
        return f"<Route request={self._request}>"

    def abort(self, error_code: str | None = None) -> Coroutine[Any, Any, None]:
        self._context.call("Route.abort").choice("error_code", error_code, *_ERRORS.split())
        return self._decide(Ruling("abort", error=error_code or "failed"))

    def continue_(
        self,
        *,
        url: str | None = None,
        method: str | None = None,
        headers: Mapping[str, str] | None = None,
        post_data: Any = None,
    ) -> Coroutine[Any, Any, None]:
        return self._decide(self._changed(url, method, headers, post_data))

    def fallback(
        self,
        *,
        url: str | None = None,
        method: str | None = None,
        headers: Mapping[str, str] | None = None,
        post_data: Any = None,
    ) -> Coroutine[Any, Any, None]:
        self._changes = changes = self._changed(url, method, headers, post_data)
        self._request._ask = replace(
            self._first,
            url=changes.url or self._first.url,
            method=changes.method or self._first.method,
            headers=tuple(changed_headers(self._first.headers, changes).items()),
            body=self._first.body if changes.body is None else changes.body,
        )
        return self._decide(_NEXT if self._is_in_handler else changes)

    def fulfill(
        self,
        *,
        status: int | None = None,
        headers: Mapping[str, str] | None = None,
        body: str | bytes | None = None,
        json: Any = None,
        path: str | Path | None = None,
        content_type: str | None = None,
        response: APIResponse | None = None,
    ) -> Coroutine[Any, Any, None]:
        if json is not None and body is not None:
            raise page_error("Can specify either body or json parameters")
        like = self._fetched.index(response) if response and response in self._fetched else None
        given = _lowered(response.headers if response and headers is None else headers or {})
        if path:
            body = Path(path).read_bytes()
            given["content-type"] = mimetypes.guess_type(path)[0] or "application/octet-stream"
        elif json is not None:
            body = _json(json)
            given.setdefault("content-type", "application/json")
        elif response and body is None and like is None:
            body = body_of(response._reply.body, "The body of this response")
        given |= {"content-type": content_type} if content_type else {}
        changes = _differences(response.headers if response and like is not None else {}, given)
        status = status or (response.status if response else 200)
        return self._decide(Ruling("fulfill", status=status, headers=changes, body=_packed(body), like=like))

    async def fetch(
        self,
        *,
        url: str | None = None,
        method: str | None = None,
        headers: Mapping[str, str] | None = None,
        post_data: Any = None,
        max_redirects: int | None = None,
        max_retries: int | None = None,
        timeout: Timeout | None = None,
    ) -> APIResponse:
        if not self._is_in_handler:
            request, api = self._request, self._context.public.request
            sent = request.post_data_buffer if post_data is None else post_data
            return await api.fetch(
                url or request.url, method=method or request.method, headers=headers or request.headers, data=sent
            )
        changes = self._changed(url, method, headers, post_data)
        reply = await self._fetch(
            replace(changes, verb="fetch", max_redirects=20 if max_redirects is None else max_redirects)
        )
        self._fetched.append(None if reply.error else APIResponse(reply))
        if (response := self._fetched[-1]) is None:
            raise self._context.call("Route.fetch").error(reply.error)
        return response

    def _changed(self, url: str | None, method: str | None, headers: Mapping[str, str] | None, data: Any) -> Ruling:
        was = self._changes
        body = data if data is None or isinstance(data, str | bytes) else _json(data)
        return Ruling(
            "continue",
            url or was.url,
            method or was.method,
            headers=was.headers if headers is None else _differences(dict(self._first.headers), _lowered(headers)),
            body=was.body if body is None else _packed(body),
        )

    def _decide(self, ruling: Ruling) -> Coroutine[Any, Any, None]:
        if self._ruling:
            raise page_error("Route is already handled!")
        self._ruling = ruling
        return nothing() if self._is_in_handler else self._release(ruling)

    async def _release(self, ruling: Ruling) -> None:
        """For one that its handler left open, as a test does to see the page while it loads."""
        held, first = self._context.session.routing.held, self._first
        place = [each for each in held if (each._first.method, each._first.url) == (first.method, first.url)].index(
            self
        )
        held.remove(self)
        given = {name: value for name, value in vars(ruling).items() if value != vars(Ruling("hold"))[name]}
        given["headers"], private = dict(ruling.headers), {}
        if ruling.body and is_binary(ruling.body):
            given["body"], private["body"] = screenshot_hash(ruling.body), ruling.body
        options = {"method": first.method, "place": place, "with": given} | ({"needs": "a file"} if private else {})
        call = self._context.call(f"Route.{ruling.verb}")
        await self._context.ask(call, "release", options, value=first.url, private=private)


@shaped_like("Disposable")
class Disposable(Api):
    def __init__(self, undo: Callable[[], Coroutine[Any, Any, None]]) -> None:
        self._undo = undo

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, kind: object, error: object, traceback: object) -> None:
        await self._undo()

    async def dispose(self) -> None:
        await self._undo()

    async def close(self) -> None:
        await self._undo()


class Routable(Api):
    """The methods that a page and its context share."""

    _source: TabLink | ContextLink

    async def route(self, url: UrlPattern, handler: Handler, *, times: int | None = None) -> Disposable:
        context = self._source.context
        if not callable(url):
            url_matches(context.base_url, "", url)  # a bad pattern is refused now
        await context.session.observe()
        context.session.environment.answer_routes(context.session.routing.answer)
        self._source.routes.insert(0, RouteEntry(url, handler, times))
        await self._tell("route", value=_spelled(url), times=times)
        return Disposable(lambda: self.unroute(url, handler))

    async def unroute(self, url: UrlPattern, handler: Handler | None = None) -> None:
        await self._remove(lambda entry: entry.pattern == url and handler in (None, entry.handler))

    async def unroute_all(self, *, behavior: str | None = None) -> None:
        await self._remove(lambda entry: True)

    async def _remove(self, is_meant: Callable[[RouteEntry], bool]) -> None:
        await self._source.session.observe()
        routes = self._source.routes
        if places := [place for place, entry in enumerate(routes) if is_meant(entry)]:
            routes[:] = [entry for entry in routes if not is_meant(entry)]
            await self._tell("unroute", value="", places=places)

    async def _tell(self, name: str, value: str, **options: Any) -> None:
        source = self._source
        options["tab"] = source.id if isinstance(source, TabLink) else None
        action = source.context.action(
            name, {key: each for key, each in options.items() if each is not None}, value=value
        )
        await source.session.act(source.call(f"{self._title}.{name}"), action)


class Routing:
    def __init__(self, session: "Session") -> None:
        self._session = session
        self.held: list[Route] = []

    async def answer(self, signal: Signal, fetch: Fetch) -> Ruling | None:
        session = self._session
        if signal.context >= len(session.contexts):
            return None
        context, tab = session.contexts[signal.context], session.tabs.get(-1 if signal.tab is None else signal.tab)
        route, token = Route(context, signal, fetch), IN_HANDLER.set(True)
        try:
            return await self._rule(route, [tab.routes if tab else [], context.routes])
        except Exception as error:  # the browser needs an answer first, so this is raised once the call is over
            session.handler_error = error
            return Ruling("abort", error="failed")
        finally:
            route._is_in_handler = False
            IN_HANDLER.reset(token)

    async def _rule(self, route: Route, lists: list[list[RouteEntry]]) -> Ruling | None:
        is_concerned = False
        for routes, entry in [(each, one) for each in lists for one in each]:
            # Replay knows a glob by its text. What a function matches, it can learn only by asking it again.
            is_concerned |= callable(entry.pattern)
            if entry not in routes or not url_matches(route._context.base_url, route.request.url, entry.pattern):
                continue
            if entry.times:
                entry.times -= 1
                routes[:] = [each for each in routes if each is not entry or entry.times]
            is_concerned, present = True, self._session.present
            await run_handler(entry.handler, present(route), present(route.request))
            if route._ruling is None:
                self.held.append(route)
                return Ruling("hold")
            if route._ruling is not _NEXT:
                return route._ruling
            route._ruling = None
        return route._changes if is_concerned else None


def _spelled(pattern: UrlPattern) -> str:
    if isinstance(pattern, re.Pattern):
        return f"/{pattern.pattern}/{pattern.flags}"
    return "a function" if callable(pattern) else pattern


def _lowered(headers: Mapping[str, str]) -> dict[str, str]:
    return {name.lower(): str(value) for name, value in headers.items()}


def _differences(was: Mapping[str, str], now: Mapping[str, str]) -> tuple[tuple[str, str | None], ...]:
    return tuple((name, now.get(name)) for name in sorted({*was, *now}) if was.get(name) != now.get(name))


def _json(value: Any) -> str:
    return jsons.dumps(value, separators=(",", ":"), ensure_ascii=False)


def _packed(body: str | bytes | None) -> str | None:
    return None if body is None else packed(body.encode(errors="replace") if isinstance(body, str) else body)
