"""Watching one visit's traffic, without holding any of it up."""

import asyncio
import base64
import secrets
import time
from collections import Counter
from collections.abc import Awaitable, Callable
from contextlib import suppress
from hashlib import sha256
from typing import Any

from ..core.errors import VoloError
from ..core.messages import READ_METHODS
from ..live.capture import script
from ..live.interception import Handler, Reply, Request
from ..live.playwright_calls import browser_error
from ..store.archive import MAX_BODY_BYTES, Archive, End
from ..store.recorder import ScreenRecorder
from ..writes.bodies import site_path
from . import requests
from .index import now
from .secrets import content_type
from .transfers import TOO_LARGE, Transfer, archive_of

_BROKEN = 1006
_TAP_PATIENCE = 3.0
"""A page that waits for a synchronous XMLHttpRequest answers nothing meanwhile."""
_STREAMING = 0.5
_AT_THE_END = 0.1
"""Chromium may call a reply canceled that a page has just read to its end."""


class NetworkRecorder(Handler):
    has_one_context = True
    patterns = ({"urlPattern": "*"}, {"urlPattern": "*", "requestStage": "Response"})

    def __init__(self, origin: str, recorder: ScreenRecorder, seed: str = "") -> None:
        """With the `seed` of a recording, pages draw the random numbers that they drew there."""
        self._origin, self._recorder, self._seed = origin, recorder, seed or secrets.token_hex(16)
        self.masked: set[str] = set()
        """The names of fields under a mask, as far as they have been seen."""
        self._date, self._start, self._storage = time.time(), now(), dict[str, Any]()
        self._transfers: list[Transfer] = []
        self._by_request: dict[str, Transfer] = {}
        self._tapped: dict[str, Transfer] = {}
        self._sessions: list[Any] = []
        self._loads: Counter[str] = Counter()
        self._blocked_worker = ""

    async def start(self, context: Any) -> None:
        self._date, self._storage = time.time(), await context.storage_state(indexed_db=True)
        await context.add_init_script(f"({script('steady.js', __package__)})(0)")
        await context.expose_binding("__voloWitness", self._witnessed)
        await context.add_init_script(f"({script('witness.js', __package__)})()")
        context.on("response", self._note_cookies)
        context.on("console", self._note_worker)
        context.on("page", self._watch)

    def archive(self) -> Archive:
        visit, bodies = archive_of(
            self._transfers, self._origin, self._date, self._storage, self._recorder, self.masked
        )
        return Archive(seed=self._seed, visits=[visit], bodies=bodies)

    def check_size(self) -> None:
        """A reference that cannot be replayed is refused."""
        if large := next((each for each in self._transfers if each.lost == TOO_LARGE), None):
            what = self._recorder.redactor.text(f"{large.request.method} {site_path(large.request.url, self._origin)}")
            raise VoloError(
                f"the reply to {what}, asked for {large.where}, is over {MAX_BODY_BYTES >> 20} MB, the most that"
                " `replay: browser` keeps. Record with less data, or use `replay: screens`, which keeps no replies."
            )

    @property
    def suspicion(self) -> str:
        """What of our own doing may have made the run fail."""
        return self._blocked_worker and (
            f"\nA service worker was registered {self._blocked_worker}, and `replay: browser` blocks those, so the page"
            " may have been waiting for it. Use `replay: screens`, or a build of the site that works without one."
        )

    @property
    def _now(self) -> float:
        return now() - self._start

    def _where(self, url: str = "") -> str:
        episode = self._recorder.episode
        url = url or next((step.after.url for step in episode.steps[-1:] if step.after), "")
        page = (
            f"on the page {self._recorder.redactor.text(site_path(url, self._origin))}" if url else "by the first page"
        )
        return f"{page} at step {sum(step.event.is_step for step in episode.steps)}"

    def _note_worker(self, message: Any) -> None:
        if message.text == "Service Worker registration blocked by Playwright" and message.page:
            self._blocked_worker = self._blocked_worker or self._where(message.page.url)

    async def on_request(self, request: Request) -> None:
        event = request.event
        transfer = Transfer(
            requests.seen(event, time.time()), "asset" if requests.is_asset(event) else "whole", self._now
        )
        if before := self._by_request.get(event.get("redirectedRequestId", "")):
            transfer.follows_write = before.request.method not in READ_METHODS or before.follows_write
        transfer.where = self._where()
        self._by_request[event["requestId"]] = transfer
        self._transfers.append(transfer)

    async def on_reply(self, request: Request, reply: Reply, read_body: Callable[[], Awaitable[bytes]]) -> None:
        if not (transfer := self._by_request.get(request.event["requestId"])):
            return
        headers = tuple((name.lower(), value) for name, value in reply.headers)
        status, named = reply.status, dict(headers)
        has_moved = 300 <= status < 400 and "location" in named
        if request.is_navigation and status and not has_moved:
            headers += (seed := ("server-timing", f"volo;desc={self._seed_for(request.url)}"),)
            reply.headers += (seed,)
        transfer.request.status, transfer.request.error = status or None, reply.error
        transfer.request.location = named.get("location", "")
        transfer.headers, transfer.phrase, transfer.answered = headers, reply.phrase or "", self._now
        length = named.get("content-length", "")
        if not status or status in (204, 205, 304) or has_moved or transfer.request.method == "HEAD":
            transfer.end = End(at=self._now)
        elif length.isdecimal() and int(length) > MAX_BODY_BYTES:
            transfer.lost = TOO_LARGE
        elif not await self._tap(request, transfer):
            await self._read(transfer, read_body)

    def _seed_for(self, url: str) -> str:
        """For steady.js. Each load of a page has its own, and the same in every visit."""
        self._loads[path := site_path(url, self._origin)] += 1
        return sha256(f"{self._seed} {path} {self._loads[path]}".encode()).hexdigest()[:32]

    async def _tap(self, request: Request, transfer: Transfer) -> bool:
        """Have the tab report what may be a stream as it comes, since Fetch gives a body only once it is whole."""
        kind, key = content_type(transfer.headers), request.event.get("networkId")
        is_json = "content-length" in dict(transfer.headers) and kind.partition(";")[0].endswith(("/json", "+json"))
        if transfer.request.kind not in ("xhr", "fetch", "eventsource") or transfer.kind == "asset" or is_json:
            return False
        if request.is_taken and "event-stream" not in kind:
            return False  # the tab would report what the fault made of it
        for session in self._sessions if key and "responseStatusCode" in request.event else ():
            with suppress(browser_error(), TimeoutError):  # it is another tab's, or a worker's
                async with asyncio.timeout(None if "event-stream" in kind else _TAP_PATIENCE):
                    await session.send("Network.streamResourceContent", {"requestId": key})
                transfer.kind, transfer.answered, self._tapped[str(key)] = "stream", self._now, transfer
                return True
        return False

    async def _read(self, transfer: Transfer, read_body: Callable[[], Awaitable[bytes]]) -> None:
        unwatched = "it is a stream that a worker, or a frame of another site, reads"
        if "event-stream" in content_type(transfer.headers):
            transfer.lost = unwatched
            return
        began, transfer.answered = self._now, None
        try:
            body = await read_body()
        except browser_error():
            body, transfer.lost = b"", "it broke off"
        transfer.add(self._now, body)
        transfer.answered, transfer.end = self._now, End(at=self._now)
        is_open_ended = transfer.request.kind in ("xhr", "fetch") and "content-length" not in dict(transfer.headers)
        if is_open_ended and self._now - began > _STREAMING and "json" not in content_type(transfer.headers):
            transfer.lost = unwatched

    async def _note_cookies(self, response: Any) -> None:
        """Fetch leaves Set-Cookie out."""
        alike = (response.url.partition("#")[0], response.request.method, response.status)
        found = (
            each
            for each in reversed(self._transfers)
            if (each.request.url, each.request.method, each.request.status) == alike
        )
        if transfer := next(found, None):
            with suppress(browser_error()):  # the tab has closed
                lines = await response.header_values("set-cookie")
                transfer.headers += tuple(("set-cookie", line) for line in lines)

    async def _watch(self, page: Any) -> None:
        def on_tapped(note: Callable[[Transfer, dict[str, Any]], None]) -> Callable[[dict[str, Any]], None]:
            return lambda event: note(each, event) if (each := self._tapped.get(event["requestId"])) else None

        def began(transfer: Transfer, event: dict[str, Any]) -> None:
            transfer.is_xhr = event["type"] == "XHR"

        def came(transfer: Transfer, event: dict[str, Any]) -> None:
            if data := base64.b64decode(event.get("data", "")):
                transfer.add(self._now, data)

        def ended(transfer: Transfer, event: dict[str, Any]) -> None:
            if not event.get("canceled"):
                transfer.end = End(at=self._now, code=_BROKEN if "errorText" in event else 1000)
            elif transfer.pieces and self._now - transfer.pieces[-1][0] < _AT_THE_END:
                transfer.end = End(at=self._now)

        page.on("websocket", self._socket_opens)
        with suppress(browser_error()):  # the tab has closed
            session = await page.context.new_cdp_session(page)
            notes = {"responseReceived": began, "dataReceived": came, "loadingFinished": ended, "loadingFailed": ended}
            for name, note in notes.items():
                session.on(f"Network.{name}", on_tapped(note))
            self._sessions.insert(0, session)
            await session.send("Network.enable")

    def _socket_opens(self, socket: Any) -> None:
        transfer = Transfer(requests.opening(socket.url, time.time()), "socket", self._now, answered=self._now)
        self._transfers.append(transfer)
        socket.on("framereceived", lambda data: transfer.add(self._now, data))
        socket.on(
            "framesent",
            lambda data: transfer.sent.append((self._now, requests.on_socket(socket.url, data, time.time()))),
        )

    def _witnessed(self, _: object, what: str, url: str, code: int, reason: str) -> None:
        """For witness.js. A socket that the page closed itself has the code 0."""
        url = url.replace("ws", "http", 1) if what == "closed" else url
        alike = (each for each in reversed(self._transfers) if each.request.url == url)
        if what == "peeked" and (transfer := next(alike, None)):
            transfer.was_peeked = True
        elif transfer := next((each for each in alike if each.kind == "socket" and not each.is_closed), None):
            transfer.is_closed = True
            transfer.end = End(at=self._now, code=code, reason=reason) if code else None
