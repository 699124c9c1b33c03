"""Requests that the agent sends itself, by `page.request` or `route.fetch`.

Playwright sends those past the browser. So each hop is first put to the handlers that the browser's own requests meet,
and is noted as the page's traffic: what guards, records and judges those does the same for these.
"""

import json
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from http.cookies import CookieError, SimpleCookie
from typing import Any
from urllib.parse import urlencode, urljoin

from ..core.events import ActionEvent, Upload
from ..core.signals import Answer, Ask, packed, unpacked
from ..core.urls import origin_of
from .interception import Carrier, Interceptor, Reply
from .playwright_calls import browser_error, done
from .traffic import Exchange, Traffic, may_say_no

_REDIRECTS = (301, 302, 303, 307, 308)
_BOUNDARY = "----volo7MA4YWxkTrZu0gW"


class Sender:
    def __init__(self, traffic: Traffic, interceptor: Interceptor | None) -> None:
        self._traffic, self.interceptor = traffic, interceptor

    async def send(self, context: Any, ask: Ask, max_redirects: int, **options: Any) -> Answer:
        """Raises Playwright's error. With `max_redirects` at 0, a redirect is the answer."""
        first: Exchange | None = None
        for _ in range(max_redirects + 1):
            reply, exchange = await self._hop(context, ask, options, is_repeat=bool(first))
            first = first or exchange
            if (first.status or 0) in (307, 308):  # the same write was sent on, and the last answer counts
                first.status, first.reply = exchange.status, exchange.reply
            location = next((value for name, value in reply.headers if name.lower() == "location"), "")
            if not (reply.status in _REDIRECTS and location and max_redirects):
                return Answer(ask.url, reply.status, reply.phrase or "", reply.headers, packed(reply.body))
            ask = _redirected(ask, reply.status, urljoin(ask.url, location))
        raise browser_error()("Max redirect count exceeded")

    async def _hop(
        self, context: Any, ask: Ask, options: Mapping[str, Any], *, is_repeat: bool
    ) -> tuple[Reply, Exchange]:
        if not origin_of(ask.url):
            raise browser_error()(f'Protocol "{ask.url.partition(":")[0]}:" not supported. Expected "http:"')
        own, body = dict(ask.headers), unpacked(ask.body or "")
        cookies = "; ".join(f"{each['name']}={each['value']}" for each in await done(context.cookies(ask.url)))
        exchange = Exchange(ask.method, ask.url, "fetch", ({"cookie": cookies} if cookies else {}) | own, body)
        exchange.is_own, exchange.is_repeat = True, is_repeat
        failure: list[Exception] = []

        async def really(headers: Mapping[str, str] | None) -> Reply:
            sent = {name: value for name, value in (headers or own).items() if name != "cookie" or name in own}
            try:
                got = await done(
                    context.request.fetch(
                        ask.url, method=ask.method, headers=sent, data=body or None, max_redirects=0, **options
                    )
                )
                pairs = tuple((each["name"], each["value"]) for each in got.headers_array)
                reply = Reply(got.status, pairs, await done(got.body()), phrase=got.status_text)
                await done(got.dispose())
                return reply
            except browser_error() as error:
                failure.append(error)
                return Reply(error="ConnectionRefused" if "ECONNREFUSED" in str(error) else "Failed")

        reply = await self._noted(exchange, body, really, context)
        if reply.error:
            # Playwright's message goes on to list the request's headers.
            error = failure[0] if failure else browser_error()(f"net::{reply.error}")
            raise type(error)(str(error).partition("\nCall log:")[0])
        return reply, exchange

    async def _noted(self, exchange: Exchange, body: bytes, really: Carrier, context: Any) -> Reply:
        self._traffic.begin(exchange, exchange)
        try:
            if self.interceptor:
                reply, was_sent = await self.interceptor.carry(
                    exchange.method, exchange.url, exchange.headers, body, really
                )
            else:
                reply, was_sent = await really(None), True
        finally:
            self._traffic.end(exchange)
        headers = {name.lower(): value for name, value in reply.headers}
        exchange.status, exchange.error, exchange.answered = reply.status or None, reply.error, time.monotonic()
        exchange.location = headers.get("location", "")
        exchange.reply = reply.body if exchange.method != "GET" and may_say_no(exchange, headers) else b""
        lines = [value for name, value in reply.headers if name.lower() == "set-cookie"]
        self._traffic.served_cookies += lines
        for line in () if was_sent else lines:
            with suppress(CookieError, browser_error()):
                jar = [{"name": name, "value": each.value} for name, each in SimpleCookie(line).items()]
                await done(context.add_cookies([each | {"url": origin_of(exchange.url)} for each in jar]))
        return reply


def ask_of(action: ActionEvent) -> Ask:
    """The request that a `request` call describes."""
    given: Any = action.options.get("with", {})
    kind, body = "", b""
    if "json" in given:
        kind, body = "application/json", json.dumps(given["json"], separators=(",", ":"), ensure_ascii=False).encode()
    elif "form" in given:
        kind, body = "application/x-www-form-urlencoded", urlencode(given["form"]).encode()
    elif "multipart" in given:
        kind, body = f"multipart/form-data; boundary={_BOUNDARY}", _multipart(given["multipart"], action.files)
    elif "text" in given or action.files:
        kind, body = "application/octet-stream", action.files[0].content if action.files else given["text"].encode()
    headers = ({"content-type": kind} if kind else {}) | given.get("headers", {})
    return Ask(str(action.options["method"]), action.value, tuple(headers.items()), packed(body))


def _multipart(fields: Mapping[str, Any], files: Sequence[Upload]) -> bytes:
    def quoted(text: str) -> str:
        return text.replace('"', "%22").replace("\r", "%0D").replace("\n", "%0A")

    parts, uploads = [], iter(files)
    for name, value in fields.items():
        head = f'--{_BOUNDARY}\r\ncontent-disposition: form-data; name="{quoted(name)}"'
        if file := None if isinstance(value, str) else next(uploads):
            head += f'; filename="{quoted(file.name)}"\r\ncontent-type: {quoted(file.mime_type)}'
        parts.append(f"{head}\r\n\r\n".encode() + (file.content if file else value.encode()) + b"\r\n")
    return b"".join(parts) + f"--{_BOUNDARY}--\r\n".encode()


def _redirected(ask: Ask, status: int, url: str) -> Ask:
    dropped = {"cookie"} | ({"authorization"} if origin_of(url) != origin_of(ask.url) else set())
    if (status in (301, 302) and ask.method == "POST") or (status == 303 and ask.method != "HEAD"):
        ask, dropped = replace(ask, method="GET", body=""), dropped | {"content-type", "content-length"}
    return replace(ask, url=url, headers=tuple(pair for pair in ask.headers if pair[0] not in dropped))
