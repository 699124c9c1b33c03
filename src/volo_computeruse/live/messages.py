"""From a request that the browser made to a message."""

import re
from collections.abc import Iterator, Mapping
from typing import Literal
from urllib.parse import urljoin

from ..core.messages import Cause, Channel, Field, Message
from ..core.volatile import is_token_name, without_address, without_tokens
from ..writes.bodies import body_fields, reply_outline, request_fields, site_path, socket_fields
from .traffic import Exchange

HELD = "AccessDenied"
"""The error that a page gets for a request that was held back."""
_CHANNELS: dict[str, Channel] = {"document": "document", "ping": "beacon", "websocket": "socket"}
_UNSENT = re.compile("refused|notresolved|blockedbyclient|unreachable|disconnected|unsafeport")
# The browser's own headers, and credentials.
_NOT_THE_PAGES = re.compile(
    r"accept.*|user-agent|origin|referer|sec-.*|content-(?:type|length|encoding)|cookie|cache-control|pragma|priority"
    r"|upgrade-insecure-requests|host|connection|dnt|ping-.*|x-devtools.*|:.*"
    r"|.*(?:authorization|auth(?!or)|token|api.?key|secret|signature|password|session).*"
)


def is_message(exchange: Exchange) -> bool:
    """Scripts, pictures and the like are not."""
    is_data = (
        exchange.kind in ("document", "fetch", "xhr") if exchange.method == "GET" else "report" not in exchange.kind
    )
    return is_data and not (exchange.is_repeat or exchange.is_mocked) and exchange.method not in ("HEAD", "OPTIONS")


def message_of(exchange: Exchange, origin: str, cause: Cause = "action") -> Message:
    """Without its headers and cookies, and not yet redacted."""
    url, method, body, reply = exchange.url, exchange.method, exchange.body or b"", exchange.reply
    channel = _CHANNELS.get(exchange.kind, "fetch")
    if "EIO=" in url and method != "GET":  # Socket.IO sends the same by POST until its socket is open
        url, method, channel = url.partition("?")[0], "WebSocket", "socket"
        body = body if isinstance(body, str) else body.decode("utf-8", "backslashreplace")
    if channel == "socket" or isinstance(body, str):
        url = without_tokens(url)  # each connection has an id of its own
        said = (Field(each.path, without_address(each.value, origin), each.type) for each in socket_fields(body))
        fields, answer = (*request_fields(url, {}, b"", origin), *said), socket_fields(reply)
    else:
        fields, answer = request_fields(url, exchange.headers, body, origin), body_fields(_bytes(reply))
    return Message(
        channel,
        method,
        site_path(url, origin),
        tuple(each for each in fields if not any(isinstance(step, str) and is_token_name(step) for step in each.path)),
        cause,
        exchange.date,
        exchange.status,
        _location(exchange, origin),
        "lost" if exchange.is_lost else _failure(re.sub(r"[\W_]", "", exchange.error.lower())),
        reply_outline(answer),
        is_whole=exchange.body is not None,
    )


def page_headers(headers: Mapping[str, str]) -> Iterator[tuple[str, str]]:
    return (pair for pair in headers.items() if not (_NOT_THE_PAGES.fullmatch(pair[0]) or is_token_name(pair[0])))


def _failure(error: str) -> Literal["", "unsent", "cut", "held"]:
    if not error or "abort" in error or "cancel" in error:
        return ""  # one that the page abandoned, as by leaving, had most likely arrived
    return "held" if HELD.lower() in error else "unsent" if _UNSENT.search(error) else "cut"


def _location(exchange: Exchange, origin: str) -> str:
    """Only a link's matters, and another's may hold a login's code."""
    if exchange.method != "GET" or not exchange.location:
        return ""
    try:
        url = urljoin(exchange.url, exchange.location)
    except ValueError:
        return ""
    return site_path(url, origin) + without_tokens("".join(url.partition("#")[0].partition("?")[1:]))


def _bytes(data: bytes | str) -> bytes:
    return data if isinstance(data, bytes) else data.encode("utf-8", "replace")
