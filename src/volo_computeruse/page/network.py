"""Requests and responses, as listeners, route handlers and navigations hand them over."""

import json
from typing import TYPE_CHECKING, Any
from urllib.parse import parse_qsl

from ..core.errors import page_error
from ..core.events import ActionEvent, Outcome
from ..core.signals import Answer, Ask, Signal, joined_headers, unpacked
from .api import Api, read_only, shaped_like, unsupported
from .context_link import ContextLink
from .tab import TabLink

if TYPE_CHECKING:
    from .frame import Frame
    from .routes import Route


def body_of(kept: str | None, what: str) -> bytes:
    if kept is None:
        raise unsupported(
            what, "it was not kept, being a file that was sent, over 2 MiB, or binary with a secret in it"
        )
    return unpacked(kept)


class WithHeaders(Api):
    async def _all_headers(self) -> list[list[str]]:
        raise NotImplementedError

    async def headers_array(self) -> list[dict[str, str]]:
        return [{"name": name, "value": value} for name, value in await self._all_headers()]

    async def all_headers(self) -> dict[str, str]:
        return dict(joined_headers(await self._all_headers()))

    async def header_value(self, name: str) -> str | None:
        return (await self.all_headers()).get(name.lower())


class WithBody(Api):
    _reply: Answer
    url: str = read_only("_reply.url")
    status: int = read_only("_reply.status")

    def __repr__(self) -> str:
        return f"<{self._title} url={self.url!r} status={self.status}>"

    @property
    def ok(self) -> bool:
        return self.status == 0 or 200 <= self.status < 300

    async def body(self) -> bytes:
        raise NotImplementedError

    async def text(self) -> str:
        return (await self.body()).decode()

    async def json(self) -> Any:
        return json.loads(await self.text())


@shaped_like("Request", lacks="sizes", lacks_properties="service_worker timing")
class Request(WithHeaders):
    url: str = read_only("_ask.url")
    method: str = read_only("_ask.method")
    resource_type: str = read_only("_ask.resource_type")
    failure: str | None = read_only("_failure")
    redirected_to: "Request | None" = read_only("_next")
    existing_response: "Response | None" = read_only("_response")

    def __init__(self, context: ContextLink, signal: Signal) -> None:
        self._context, self._signal, self._ask = context, signal, signal.request or Ask("", "")
        self._failure: str | None = None
        self._response: Response | None = None
        self._earlier: Request | None = None
        self._next: Request | None = None
        self._route: Route | None = None
        self._is_over = False

    def __repr__(self) -> str:
        return f"<Request url={self.url!r} method={self.method!r}>"

    @property
    def headers(self) -> dict[str, str]:
        return dict(self._ask.headers)

    @property
    def post_data_buffer(self) -> bytes | None:
        return body_of(self._ask.body, "The body of this request") or None

    @property
    def post_data(self) -> str | None:
        return body.decode() if (body := self.post_data_buffer) else None

    @property
    def post_data_json(self) -> Any:
        if not (text := self.post_data):
            return None
        if "application/x-www-form-urlencoded" in self.headers.get("content-type", ""):
            return dict(parse_qsl(text, keep_blank_values=True))
        try:
            return json.loads(text)
        except ValueError:
            raise page_error(f"POST data is not a valid JSON object: {text}") from None

    @property
    def redirected_from(self) -> "Request | None":
        if self._ask.redirected_from and not self._earlier:
            raise unsupported("Request.redirected_from here", "the earlier request came before any listener")
        return self._earlier

    @property
    def frame(self) -> "Frame":
        tab = self._context.session.tabs.get(-1 if self._signal.tab is None else self._signal.tab)
        if tab is None or self._ask.frame is None:
            raise page_error("Frame for this request is not available")
        if not self._ask.frame:
            return tab.page.main_frame
        frames = [each for each in tab.page.frames[1:] if each.url in (self._ask.frame, self.url)]
        if len(frames) != 1:
            raise unsupported("Request.frame of this child frame", "no frame, or several, now have its address")
        return frames[0]

    def is_navigation_request(self) -> bool:
        return self._ask.is_navigation

    async def response(self) -> "Response | None":
        await self._until("Request.response", answered=True)
        return self._response

    async def _until(self, name: str, *, answered: bool) -> None:
        call, session = self._context.call(name), self._context.session
        while not (self._is_over or (answered and self._response)):
            if self._route or not session.hearing.awaits(self):
                raise unsupported(f"{name} of this request", "take it from the `response` event, or `expect_response`")
            if call.left <= 0:
                raise call.timed_out("the response").exception()
            await session.wait(call.left)

    async def _all_headers(self) -> list[list[str]]:
        if self._route:  # it has not been sent, so the browser has added none yet
            return [list(pair) for pair in self._ask.headers]
        pairs: list[list[str]] = await self._context.session.hearing.detail(self._signal, "headers", "Request")
        return pairs


@shaped_like("Response", lacks="http_version security_details server_addr", lacks_properties="from_service_worker")
class Response(WithBody, WithHeaders):
    request: Request = read_only("_request")
    status_text: str = read_only("_reply.phrase")

    def __init__(self, request: Request, signal: Signal) -> None:
        self._request, self._signal, self._reply = request, signal, signal.reply or Answer("")

    @property
    def headers(self) -> dict[str, str]:
        return dict(self._reply.headers)

    @property
    def frame(self) -> "Frame":
        return self._request.frame

    async def body(self) -> bytes:
        return body_of(await self._detail("body"), "The body of this response")

    async def header_values(self, name: str) -> list[str]:
        return [value for each, value in await self._all_headers() if each.lower() == name.lower()]

    async def finished(self) -> None:
        await self._request._until("Response.finished", answered=False)

    async def _all_headers(self) -> list[list[str]]:
        pairs: list[list[str]] = await self._detail("headers")
        return pairs

    async def _detail(self, name: str) -> Any:
        return await self._request._context.session.hearing.detail(self._signal, name, "Response")


class _Document(Response):
    """What a navigation returns while nobody listens to the network, when little of it is kept."""

    def __init__(self, tab: TabLink, outcome: Outcome) -> None:
        self._tab, self._load, self._headers = tab, tab.loads, outcome.headers
        self._reply = Answer(tab.url.partition("#")[0], outcome.status or 0)

    @property
    def headers(self) -> dict[str, str]:
        if self._headers is None:
            raise unsupported("Response.headers of this page", "they were not recorded")
        return dict(self._headers)

    @property
    def frame(self) -> "Frame":
        return self._tab.page.main_frame

    @property
    def request(self) -> Request:  # type: ignore[override]
        raise unsupported("Response.request of a navigation", "make it inside `expect_response`")

    @property
    def status_text(self) -> str:  # type: ignore[override]
        raise unsupported("Response.status_text of a navigation", "make it inside `expect_response`")

    async def finished(self) -> None:
        """An action returns only once its document has loaded."""

    async def _detail(self, name: str) -> Any:
        call = self._tab.untimed_call(f"Response.{name}")
        await self._tab.observe(call)
        if self._tab.loads != self._load:
            raise unsupported("Reading a response after its page was left", "read it first")
        return (await self._tab.session.act(call, ActionEvent(kind="evaluate", options={"call": name}))).value


def response_to(tab: TabLink, outcome: Outcome) -> Response | None:
    if not outcome.loaded or outcome.status is None:
        return None
    heard = tab.session.hearing.documents.get(tab.id)
    return heard if heard and heard.status == outcome.status else _Document(tab, outcome)
