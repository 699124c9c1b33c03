"""What a page tells its listeners, and what route handlers make of its requests."""

from collections.abc import Awaitable, Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Literal

from pydantic import JsonValue

from .messages import FIXED
from .tree import Pairs

SignalKind = Literal["console", "pageerror", "request", "response", "requestfinished", "requestfailed", "unknown"]
"""`unknown`: a fault has drawn a page in the site's place, and nobody knows the requests that would have brought it."""
NETWORK: frozenset[str] = frozenset({"request", "response", "requestfinished", "requestfailed"})
MAX_BODY_BYTES = 2 << 20
_BINARY = "\0"


def topic_of(kind: str) -> str:
    """What is listened to, and so recorded, as a whole."""
    return "network" if kind in NETWORK else kind


def packed(body: bytes) -> str:
    """A body as text, in which redaction can search. One that is not UTF-8 has a character for each byte."""
    try:
        if not (text := body.decode()).startswith(_BINARY):
            return text
    except UnicodeDecodeError:
        pass
    return _BINARY + body.decode("latin-1")


def unpacked(body: str) -> bytes:
    return body[1:].encode("latin-1", "replace") if is_binary(body) else body.encode("utf-8", "replace")


def is_binary(body: str) -> bool:
    return body.startswith(_BINARY)


@dataclass(frozen=True)
class Ask:
    """A request."""

    method: str
    url: str
    headers: Pairs = ()
    body: str | None = ""
    """None, here and below, if it was not kept."""
    resource_type: str = "fetch"
    is_navigation: bool = False
    frame: str | None = ""
    """The address of the child frame that sent it. Empty for a tab's own, and None for a worker."""
    redirected_from: str = ""


@dataclass(frozen=True)
class Answer:
    url: str
    status: int = 0
    phrase: str = ""
    headers: Pairs = ()
    body: str | None = None
    error: str = ""


@dataclass(frozen=True)
class Signal:
    kind: SignalKind = field(metadata=FIXED)
    tab: int | None = None
    context: int = 0
    text: str = ""
    """A console message, an error's message, or why a request failed."""
    about: dict[str, JsonValue] = field(default_factory=dict)
    """Of a console message, its `type`, `location` and number of `args`. Of an error, its `name` and `stack`."""
    request: Ask | None = None
    reply: Answer | None = None
    details: dict[str, JsonValue] = field(default_factory=dict)
    """Kept only once somebody reads them: the `body`, all `headers` or the `args`, each a `value` or an `error`."""
    ref: int = field(default=0, compare=False)
    """By which a live browser finds the details."""


@dataclass(frozen=True)
class Ruling:
    """One call of a route's handler. It holds only what the handler changed."""

    verb: Literal["continue", "abort", "fulfill", "fetch", "hold"] = field(metadata=FIXED)
    url: str = ""
    method: str = ""
    status: int = 0
    headers: tuple[tuple[str, str | None], ...] = ()
    """None removes one."""
    body: str | None = None
    lacks_its_body: bool = False
    """It had one, which was not kept."""
    error: str = ""
    like: int | None = None
    """The place of the `fetch` whose reply a `fulfill` begins from."""
    max_redirects: int = 20
    reply: Answer | None = None
    """What a `fetch` got."""
    digest: str = field(default="", compare=False)
    """Of the rest as the handler gave it, and too short to test a guess at a secret by."""


@dataclass(frozen=True)
class Routed:
    """A request that was put to the route handlers."""

    signal: Signal
    rulings: tuple[Ruling, ...]
    """Each `fetch`, and then the decision."""


Fetch = Callable[[Ruling], Awaitable[Answer]]
RouteHandler = Callable[[Signal, Fetch], Awaitable[Ruling | None]]
"""None: no route's pattern is concerned with this request."""


def changed_headers(headers: Pairs, ruling: Ruling) -> dict[str, str]:
    return {name: value for name, value in (dict(headers) | dict(ruling.headers)).items() if value is not None}


def joined_headers(headers: Iterable[Sequence[str]]) -> Pairs:
    """One value for each name, in lower case, as Playwright gives them."""
    values: dict[str, list[str]] = {}
    for name, value in headers:
        values.setdefault(name.lower(), []).append(value)
    return tuple((name, ("\n" if name == "set-cookie" else ", ").join(each)) for name, each in values.items())
