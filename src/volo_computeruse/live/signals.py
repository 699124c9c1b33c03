"""The console messages, errors and network events of a live browser. Only those that are listened to are kept."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Any, NamedTuple, get_args

from pydantic import JsonValue

from ..core.script_values import to_json
from ..core.signals import MAX_BODY_BYTES, Answer, Ask, Signal, SignalKind, packed, topic_of
from ..core.urls import origin_of
from .playwright_calls import browser_error, done, handler_for
from .tabs import Tabs

_KINDS: tuple[SignalKind, ...] = tuple(kind for kind in get_args(SignalKind) if kind != "unknown")
_DATA = ("document", "fetch", "xhr")


class _Event(NamedTuple):
    kind: SignalKind
    context: int
    source: Any
    """Playwright's object."""


class SignalWatch:
    def __init__(self, tabs: Tabs) -> None:
        self._tabs = tabs
        self.topics: set[str] = set()
        self._new: list[_Event] = []
        self._late: list[_Event] = []
        self._sources: list[Any] = [None]
        """By a signal's `ref`."""
        self._bodies: dict[Any, bytes] = {}
        self.uploads: list[bytes] = []
        """The contents of the files that the agent has given to the page."""

    @property
    def has_news(self) -> bool:
        return bool(self._new)

    def watch(self, context: Any, number: int) -> None:
        def noting(kind: SignalKind) -> Callable[[Any], None]:
            def note(source: Any) -> None:
                self._late.append(event := _Event(kind, number, source))
                self._new += [event] * (topic_of(kind) in self.topics)

            return note

        for kind in _KINDS:
            context.on("weberror" if kind == "pageerror" else kind, noting(kind))
        context.on("requestfinished", handler_for(self._tabs.current.page, self._keep_body))

    def call_returned(self) -> None:
        """Plain Playwright would deliver what comes from now on only after the call."""
        self._late = []

    def take(self) -> tuple[Signal, ...]:
        new, self._new = self._new, []
        return self._signals(new)

    async def earlier(self, call: str, page: Any, options: dict[str, Any]) -> tuple[Signal, ...]:
        """For the calls that ask what has already happened."""
        if call == "late":
            return self._signals(self._late)
        context, chosen = self._tabs.context_of(page), options.get("filter")
        sources = await done(getattr(page, call)(**{"filter": chosen} if chosen else {}))
        kind: SignalKind = "console" if call == "console_messages" else "request" if call == "requests" else "pageerror"
        return tuple(self.signal(kind, context, each) for each in sources)

    async def detail(self, ref: int, name: str) -> JsonValue:
        source = self._sources[ref]
        if name == "body":
            return packed(self._bodies[source] if source in self._bodies else await done(source.body()))
        if name == "headers":
            return [[each["name"], each["value"]] for each in await done(source.headers_array())]
        return to_json([await done(each.json_value()) for each in source.args])

    def signal(self, kind: SignalKind, context: int, source: Any) -> Signal:
        self._sources.append(source)
        said: dict[str, Any] = {"ref": len(self._sources) - 1}
        if kind == "console":
            about = {"type": source.type, "location": dict(source.location), "args": len(source.args)}
            said |= {"text": to_json(source.text), "about": about}
        elif kind == "pageerror":
            error = getattr(source, "error", source)
            said |= {"text": to_json(error.message), "about": to_json({"name": error.name, "stack": error.stack})}
        elif kind == "response":
            reply = Answer(source.url, source.status, source.status_text, tuple(source.headers.items()))
            said |= {"request": self._ask(source.request), "reply": reply}
        else:
            said |= {"request": self._ask(source), "text": source.failure or "" if kind == "requestfailed" else ""}
        return Signal(kind, self._tabs.id_of(_page_of(kind, source)), context, **said)

    def _signals(self, events: Iterable[_Event]) -> tuple[Signal, ...]:
        pages = ((each, _page_of(each.kind, each.source)) for each in events)
        return tuple(self.signal(*each) for each, page in pages if page is None or self._tabs.owns(page))

    def _ask(self, request: Any) -> Ask:
        frame = None
        with suppress(browser_error()):  # a service worker's request, or the first of a tab that is still opening
            frame = request.frame.url or "about:blank" if request.frame.parent_frame else ""
        body, earlier = request.post_data_buffer or b"", request.redirected_from
        is_a_file = any(each and (each in body or (body in each and len(body) > 64)) for each in self.uploads)
        return Ask(
            request.method,
            request.url,
            tuple(request.headers.items()),
            None if is_a_file else packed(body),
            request.resource_type,
            request.is_navigation_request(),
            frame,
            earlier.url if earlier else "",
        )

    async def _keep_body(self, request: Any) -> None:
        """Listeners run once the step is over, by when the page may have left and taken the body with it."""
        if "network" in self.topics and request.resource_type in _DATA and origin_of(request.url):
            with suppress(browser_error()):
                response = await done(request.response())
                length = response.headers.get("content-length", "") if response else ""
                if response and not (length.isdecimal() and int(length) > MAX_BODY_BYTES):
                    self._bodies[response] = await done(response.body())


def _page_of(kind: SignalKind, source: Any) -> Any:
    if topic_of(kind) != "network":
        return getattr(source, "page", None)
    try:
        return source.frame.page
    except browser_error():
        return None
