"""What a step sent or stored, as messages."""

import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

from ..core.events import ActionEvent, Outcome, Upload
from ..core.hashes import screenshot_hash
from ..core.messages import READ_METHODS, Cause, Field, Message
from ..core.screen import Screen
from ..core.urls import relative_to
from ..core.volatile import without_address, without_tokens
from ..dom.points import actor_of
from ..writes.links import is_login_page, may_act
from ..writes.reader import writes_of
from .bodies import read_bodies, stand_ins
from .capture import Capture
from .cookies import CookieJar
from .current_screen import CurrentScreen
from .messages import is_message, message_of, page_headers
from .playwright_calls import browser_error, done
from .storage import StorageWatch
from .tabs import Tabs
from .traffic import Exchange, Traffic

_HOVERS = ("hover", "mouse_move", "screenshot", "end")


@dataclass
class Sent:
    """It comes before the screen after the step, which cannot be redacted until its credentials are known."""

    exchanges: Sequence[Exchange]
    cookies: list[Any]
    session_cookies: list[str]
    outcome: Callable[[Screen], Outcome]
    """The step's messages, given that screen."""


class MessageWatch:
    def __init__(
        self, tabs: Tabs, traffic: Traffic, screen: CurrentScreen, scrub: Callable[[str], str], clock_lag: float
    ) -> None:
        """`scrub` removes secrets. It goes before tokens are removed, which could leave half of one unknown."""
        self._tabs, self._traffic, self._screen, self._scrub, self._clock_lag = tabs, traffic, screen, scrub, clock_lag
        self._cookies, self._storage = CookieJar(), StorageWatch(scrub)
        self._jars: dict[Any, CookieJar] = {}
        """By context."""
        self._uploads: list[ActionEvent] = []
        self._is_touched = self._may_store_late = False
        """Whether the agent has acted on this document, and whether a timer's change to storage is still news."""
        self._is_only_hovered = True
        """The agent has done nothing in this document that it could store."""
        self._may_write = lru_cache(maxsize=1024)(self._classify)
        self._posted_to: set[str] = set()
        self._acted_at = 0.0

    def note_action(self) -> None:
        self._acted_at = time.monotonic()

    def has_news(self, seen: Capture | None) -> bool:
        return any(map(self._may_write, self._traffic.unreported)) or bool(self._stored(None, seen))

    async def take(self, action: ActionEvent | None, seen: Capture | None, *, loaded: bool = False) -> Sent:
        """All between the current screen and `seen`. With no action, the page did it by itself."""
        before, capture = self._screen.shown, self._screen.capture
        self._is_touched |= bool(action and (action.is_step or action.kind == "evaluate") and capture)
        self._is_only_hovered &= not action or action.kind in _HOVERS or not action.starts_something
        cause, stored = self._cause(action), self._stored(action, seen)
        # Once a step, since a heartbeat never ends.
        self._may_store_late = bool(action and action.is_step) or (self._may_store_late and not stored)
        self._uploads += [action] if action and action.kind == "upload" else []
        exchanges, uploads, was_touched = self._traffic.take(), self._uploads, self._is_touched
        if loaded:
            self._uploads, self._may_store_late, self._is_touched = [], False, False
            self._is_only_hovered = True
        await read_bodies(exchanges)
        context, cookies = self._tabs.context_for(action), []
        with suppress(browser_error()):  # it has been closed
            cookies = await done(context.cookies())
        is_new_jar, self._cookies = context not in self._jars, self._jars.setdefault(context, CookieJar())
        self._cookies.update(cookies, before, exchanges)
        # What the new document asked for by itself, as its own scripts report it.
        own = {each for view in seen.root.family() for each in view.data["asked"]} if seen and loaded else set()
        unasked = (
            {each for view in seen.root.family() for each in view.data["unasked"]} if seen and cause == "action" else ()
        )
        choices = await self._cookies.choices(
            exchanges, self._traffic, own, acted=was_touched and before.url != "about:blank" and not is_new_jar
        )
        documents = [each for each in exchanges if each.is_for_tab]
        drew = bool(seen and seen.has_more("draws", capture))

        def cause_of(exchange: Exchange) -> Cause:
            if exchange.is_own and action and action.call == "request":
                return cause
            if exchange.kind == "websocket":
                is_new = loaded and bool(documents) and exchange.began > documents[0].began
                return "load" if is_new or not was_touched else cause
            if action and exchange.began < self._acted_at and self._is_poll(exchange):
                return "timer"
            if exchange.method != "GET" and f"{exchange.method} {exchange.url}" in unasked:
                return "timer"
            is_frame = loaded and exchange.kind == "document" and exchange.method == "GET" and not exchange.is_for_tab
            # The page before may have written to the address that this one reads from.
            is_later = exchange.kind != "document" and not (documents and exchange.began < documents[0].began)
            is_own = is_later and f"{exchange.method} {exchange.url}" in own
            return "load" if is_frame or is_own or before.url == "about:blank" else cause

        def outcome(after: Screen) -> Outcome:
            wanted = list(filter(is_message, exchanges))
            messages = [self._message(each, cause_of(each), action, before, uploads, drew=drew) for each in wanted]
            chosen = [self._storage.cookie(name, value, cause) for name, value in choices.items()]
            if drew and not messages:
                self._storage.note_generated(before, after)
            has_acted = before.url != "about:blank" and any(
                each.status in (302, 303) and each.method == "GET" and not self._is_signed_in_at(each)
                for each in documents
            )
            self._posted_to.update(each.path for each in messages if each.method == "POST")
            return Outcome(
                loaded=loaded,
                status=documents[-1].status if loaded and documents else None,
                headers=tuple(documents[-1].response.headers.items())
                if loaded and documents and documents[-1].response
                else None,
                messages=(*messages, *stored, *chosen),
                fetched=self._fetched(exchanges, after.origin),
                changed_state=has_acted
                or bool(action and action.is_step and seen and seen.has_more("deposits", capture))
                or self._cookies.has_telling_change(is_plain_load=len(documents) == 1),
            )

        return Sent(exchanges, cookies, self._cookies.credentials, outcome)

    def _cause(self, action: ActionEvent | None) -> Cause:
        if action:
            return "end" if action.kind == "end" else "action"
        return "timer" if self._is_touched else "load"

    def _is_signed_in_at(self, redirect: Exchange) -> bool:
        """A login page that this run has sent nothing may itself be what signs a visitor in."""
        message = message_of(redirect, self._screen.origin)
        return message.path in self._posted_to and is_login_page(message)

    def _is_poll(self, exchange: Exchange) -> bool:
        """For a request that came before the action. One that may write stays the action's, and so always counts."""
        is_data = exchange.method == "GET" and exchange.kind in ("fetch", "xhr")
        return is_data and not may_act(message_of(exchange, self._screen.origin))

    def _classify(self, exchange: Exchange) -> bool:
        """Heartbeats and analytics are no reason to record a wait."""
        if not is_message(exchange) or exchange.method == "GET":
            return False
        body = exchange.request.post_data_buffer if exchange.request else exchange.body
        return bool(writes_of(message_of(replace(exchange, body=body), self._screen.origin, self._cause(None))))

    def _message(
        self,
        exchange: Exchange,
        cause: Cause,
        action: ActionEvent | None,
        before: Screen,
        uploads: Sequence[ActionEvent],
        *,
        drew: bool,
    ) -> Message:
        files: list[Upload] = [file for upload in (*uploads, *filter(None, [action])) for file in upload.files]
        origin = self._screen.origin
        if isinstance(body := exchange.body, bytes) and body and any(body in file.content for file in files):
            exchange = replace(exchange, body=screenshot_hash(body).encode())  # a file's contents are never stored
        message = message_of(
            replace(exchange, url=self._scrub_socket(exchange), location=self._scrub(exchange.location)), origin, cause
        )
        fields = list(message.fields)
        if not message.is_whole:
            fields += stand_ins(
                before, actor_of(action, before) if action else None, "".join(each.value for each in uploads)
            )
        if message.channel != "socket":
            for part, pairs in (
                ("header", page_headers(exchange.headers)),
                ("cookie", self._cookies.chosen_for(exchange)),
            ):
                steady = (
                    (name, self._storage.steady_header(without_address(value, origin), before, drew=drew))
                    for name, value in pairs
                )
                fields += [
                    Field((name,), value, part="header" if part == "header" else "cookie") for name, value in steady
                ]
        return replace(message, fields=tuple(fields), date=message.date - self._clock_lag)

    def _scrub_socket(self, exchange: Exchange) -> str:
        return self._scrub(exchange.url) if exchange.kind == "websocket" else exchange.url

    def _fetched(self, exchanges: Sequence[Exchange], origin: str) -> tuple[str, ...]:
        reads = (
            each for each in exchanges if each.method in READ_METHODS and each.kind in ("document", "fetch", "xhr")
        )
        return tuple(
            without_tokens(without_address(self._scrub(relative_to(origin, each.url)), origin)) for each in reads
        )

    def _stored(self, action: ActionEvent | None, seen: Capture | None) -> tuple[Message, ...]:
        before, capture = self._screen.shown, self._screen.capture
        closed = all(tab.id != before.tab for tab in self._tabs.open)
        switched = self._tabs.current.id != before.tab and not (closed and action and action.kind != "close_tab")
        is_news = self._is_touched if action and action.kind == "end" else bool(action) or self._may_store_late
        if switched or not is_news or self._is_only_hovered:
            return ()
        return self._storage.changes(capture, seen, before, self._cause(action), tab_closed=closed)
