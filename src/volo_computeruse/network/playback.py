"""Answering a real browser from the archive."""

import asyncio
import base64
import math
import re
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any

from ..core.events import WITHHELD
from ..core.messages import READ_METHODS, Message
from ..core.urls import hostname_of, moved_text
from ..live import traffic
from ..live.capture import script
from ..live.interception import Handler, Reply, Request
from ..live.playwright_calls import browser_error
from ..redaction.redactor import Redactor
from ..redaction.secrets import map_text
from ..store.archive import Chunk, End, Exchange, RecordedVisit
from . import echoes, requests
from . import secrets as concealing
from .conversation import Conversation, News, Unrecorded
from .index import Answer, Cursor, Index, Miss, named, now

_DOMAIN = re.compile(r";\s*domain=[^;]*", re.I)
_NEVER_SHOWN = re.compile(r"zip|x-xz|octet-stream|officedocument")
_UNSEEN_BY_PAGES = frozenset({"Ping", "CSPViolationReport", "Prefetch"})
_STREAM_MARK = "volo-stream-"
_SLOW = 1.0
"""Seconds. A reply that took less is given at once."""
_USE_SCREENS = "use `replay: screens` for this task, which keeps no replies"

Hear = Callable[[str | bytes], None]
Restore = Callable[[RecordedVisit, Chunk], bytes]


class Playback(Handler):
    has_one_context = True
    patterns = ({"urlPattern": "*"},)

    def __init__(self, index: Index, origin: str, redactor: Redactor) -> None:
        self.cursor, self._origin, self._redactor = Cursor(index), origin, redactor
        self._first = index.archive.visits[0]
        self._news = News()
        self._streams: list[tuple[Message, Conversation, Restore]] = []
        self._tasks: set[asyncio.Task[None]] = set()
        self.socket: Callable[[str], tuple[Hear, Hear]] | None = None
        """Told of each socket, since the browser reports none that is replayed."""
        self.withholds_downloads = False
        """Whether a download may lack its content. Only our own page knows to refuse a read of one."""
        self.miss: Miss | None = None
        """The first request that had no answer."""
        self.clock_lag = (time.time_ns() / 1e9) - self._first.date

    def storage_state(self) -> dict[str, Any]:
        state = map_text(self._first.storage, lambda text: self._restored(text, self._first))
        was, now = hostname_of(self._first.origin), hostname_of(self._origin)
        moved = [each | {"domain": now} if each.get("domain") == was else each for each in state.get("cookies", ())]
        return state | {"cookies": moved}

    async def start(self, context: Any) -> None:
        await context.add_init_script(f"({script('steady.js', __package__)})({round(self.clock_lag * 1000)})")
        await context.expose_binding("__voloStream", self._next_chunk)
        await context.route_web_socket(re.compile(""), self._begin_socket)
        await context.add_init_script(f"({script('streams.js', __package__)})('{_STREAM_MARK}')")

    def stop(self) -> None:
        self._news.is_over = True
        self._news.tell()
        for task in self._tasks:
            task.cancel()

    async def on_request(self, request: Request) -> Reply:
        asked = requests.seen(event := request.event, self._date)
        message = self._message(asked)
        values = echoes.values_of(asked, message)

        def fits(exchange: Exchange) -> bool:
            varied = requests.varied(asked, dict(exchange.varies), self._origin, self._redactor)
            return varied == exchange.varies and echoes.replacements(exchange.echoes, values) is not None

        found = self.cursor.answer(message, "asset" if requests.is_asset(event) else "whole", fits)
        self._news.tell()
        if isinstance(found, Miss):
            is_icon = event["resourceType"] == "Other" and asked.headers.get("accept", "").startswith("image/")
            is_unseen = event["resourceType"] in _UNSEEN_BY_PAGES and (
                message.method in READ_METHODS or self.cursor.is_background(message)
            )
            return Reply(error="Failed") if is_icon or is_unseen else self._missed(found)
        await self._until_answered(found[0])
        if (exchange := found[0].exchange).error:
            return Reply(error=exchange.error)
        if exchange.lost == concealing.HELD_A_SECRET and self.withholds_downloads and _is_download(event, exchange):
            headers = tuple(each for each in exchange.headers if each[0] in ("content-type", "content-disposition"))
            return Reply(200, tuple((name, self._restored(value, found[0].visit)) for name, value in headers), WITHHELD)
        if exchange.lost:
            why = f"its reply was not kept: {exchange.lost}"
            return self._missed(Miss("unrecorded", named(message), why, _USE_SCREENS))
        return self._reply(message, found, values)

    @property
    def _date(self) -> float:
        return time.time() - self.clock_lag

    def _message(self, request: traffic.Exchange) -> Message:
        return requests.message_for(request, self._origin, self._redactor)

    def _restored(self, text: str, visit: RecordedVisit, kind: str = "") -> str:
        """With this run's secrets, and the site where it now is."""
        return moved_text(concealing.restored(text, self._redactor.secrets.named, kind), visit.origin, self._origin)

    def _missed(self, miss: Miss) -> Reply:
        self.miss = self.miss or miss
        return Reply(error="Failed")

    async def _until_answered(self, answer: Answer) -> None:
        """A long poll is answered after the write that it waited for, and never if it never was."""
        (visit, exchange), cursor, asked = answer, self.cursor, now()
        ended = exchange.end.at if exchange.end and exchange.kind != "stream" else exchange.answered
        if ended is None:
            await asyncio.Future()
        elif ended - exchange.began >= _SLOW and exchange.kind != "asset":
            while not cursor.index.begun(visit, ended) <= cursor.state:
                await self._news.wait(math.inf)
            then, here = max((exchange.began, asked), (cursor.index.last_write(visit, ended), cursor.changed))
            await asyncio.sleep(here + ended - then - now())

    def _reply(self, message: Message, answers: list[Answer], values: Mapping[str, str]) -> Reply:
        visit, exchange = answers[0]
        changes = echoes.replacements(exchange.echoes, values) or {}
        kind, bodies = concealing.content_type(exchange.headers), self.cursor.index.archive.bodies

        def restore(its: RecordedVisit, chunk: Chunk) -> bytes:
            text = echoes.with_echoes(concealing.as_text(bodies[chunk.body]), changes)
            return concealing.as_bytes(self._restored(text, its, "json" if "event-stream" in kind else kind))

        has_moved = visit.origin != self._origin and not exchange.message.path.startswith("//")
        kept = ((name, _DOMAIN.sub("", v) if name == "set-cookie" and has_moved else v) for name, v in exchange.headers)
        headers = [(name, self._restored(echoes.with_echoes(v, changes), visit, "urlencoded")) for name, v in kept]
        status = exchange.message.status or 0
        if exchange.kind == "stream":
            streams = [each for each in answers if each.exchange.kind == "stream" and not each.exchange.lost]
            self._streams.append((message, Conversation(self.cursor, self._news, streams), restore))
            return Reply(status, tuple(headers), phrase=f"{_STREAM_MARK}{len(self._streams) - 1} {exchange.phrase}")
        body = b"".join(restore(visit, chunk) for chunk in exchange.chunks)
        if body and "content-encoding" not in dict(headers):  # a secret or the address may have changed its length
            headers = [(name, str(len(body)) if name == "content-length" else value) for name, value in headers]
        return Reply(status, tuple(headers), body, phrase=exchange.phrase)

    async def _next_chunk(self, _: object, number: int, trouble: str = "") -> str | bool:
        """For streams.js: a chunk in base64, or at the end whether the reply was whole."""
        message, conversation, restore = self._streams[number]
        try:
            if trouble:
                why = "it is a stream, which an XMLHttpRequest cannot be given"
                raise Unrecorded(Miss("unrecorded", named(message), why, _USE_SCREENS))
            if found := await conversation.next():
                visit, piece = found
                return (
                    piece.code == 1000 if isinstance(piece, End) else base64.b64encode(restore(visit, piece)).decode()
                )
        except Unrecorded as error:
            self._missed(error.miss)
        return False

    def _begin_socket(self, route: Any) -> None:
        self._tasks.add(task := asyncio.create_task(self._serve(route)))
        task.add_done_callback(self._tasks.discard)

    async def _serve(self, route: Any) -> None:
        found = self.cursor.answer(self._message(requests.opening(route.url, self._date)), "socket", lambda _: True)
        if isinstance(found, Miss):
            self._missed(Miss(found.reason, found.request.replace("GET", "WebSocket", 1), found.detail))
            return
        assert self.socket
        conversation, (sent, received) = Conversation(self.cursor, self._news, found), self.socket(route.url)
        task = asyncio.current_task()

        def hear(data: str | bytes) -> None:
            sent(data)
            try:
                conversation.hear(self._message(requests.on_socket(route.url, data, self._date)))
            except Unrecorded as error:
                self._missed(error.miss)

        async def on_close(code: int | None, reason: str | None) -> None:
            assert task
            task.cancel()
            with suppress(browser_error()):
                await route.close(code=code, reason=reason)

        route.on_message(hear)
        route.on_close(lambda *how: self._tasks.add(asyncio.create_task(on_close(*how))))
        try:
            with suppress(browser_error()):
                while said := await conversation.next():
                    visit, piece = said
                    if isinstance(piece, End):
                        await route.close(code=piece.code, reason=self._restored(piece.reason, visit))
                        return
                    body = self.cursor.index.archive.bodies[piece.body]
                    data = body if piece.is_binary else self._restored(concealing.as_text(body), visit, "json")
                    received(data)
                    route.send(data)
        except Unrecorded as error:
            self._missed(error.miss)


def _is_download(event: Mapping[str, Any], exchange: Exchange) -> bool:
    """No script sees such a reply."""
    is_attached = dict(exchange.headers).get("content-disposition", "").lower().startswith("attachment")
    is_saved = is_attached or bool(_NEVER_SHOWN.search(concealing.content_type(exchange.headers)))
    return is_saved and exchange.message.status == 200 and event["resourceType"] in ("Document", "Other")
