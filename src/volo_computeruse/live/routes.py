"""Putting a live page's requests to the agent's route handlers, and doing as they say."""

import asyncio
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from ..core.signals import (
    Answer,
    Ask,
    Fetch,
    Routed,
    RouteHandler,
    Ruling,
    Signal,
    changed_headers,
    joined_headers,
    packed,
    unpacked,
)
from ..redaction.calls import digest_of
from .api_requests import Sender
from .playwright_calls import browser_error, done, handler_for
from .signals import SignalWatch
from .tabs import Tabs
from .traffic import Traffic

_EVERY_URL = re.compile("")
_OF_THE_WIRE = ("content-length", "content-encoding", "transfer-encoding")


@dataclass(eq=False)
class _Turn:
    route: Any
    signal: Signal
    rulings: list[Ruling] = field(default_factory=list)
    is_decided: bool = False


class Router:
    def __init__(
        self, tabs: Tabs, traffic: Traffic, signals: SignalWatch, sender: Sender, named: Mapping[str, str]
    ) -> None:
        self._tabs, self._traffic, self._signals, self._sender, self._named = tabs, traffic, signals, sender, named
        self.handler: RouteHandler | None = None
        self._contexts: set[int] = set()
        self._turns: list[_Turn] = []
        """In the order in which the handlers met them, on which one that counts its calls depends."""
        self._held: list[_Turn] = []

    @property
    def has_news(self) -> bool:
        return any(turn.is_decided for turn in self._turns)

    async def start(self, number: int) -> None:
        async def routed(route: Any) -> None:
            await self._route(route, number)

        if number not in self._contexts:
            self._contexts.add(number)
            await done(self._tabs.contexts[number].route(_EVERY_URL, handler_for(self._tabs.current.page, routed)))

    def take(self) -> tuple[Routed, ...]:
        decided = [turn for turn in self._turns if turn.is_decided]
        self._turns = [turn for turn in self._turns if not turn.is_decided]
        return tuple(Routed(turn.signal, tuple(turn.rulings)) for turn in decided)

    async def release(self, method: str, url: str, place: int, ruling: Ruling) -> None:
        """Decide a request that its handler left open. `place` counts those still held for this address."""
        alike = [each for each in self._held if (ask := each.signal.request) and (ask.method, ask.url) == (method, url)]
        if place >= len(alike):
            raise browser_error()("the page has sent no such request")
        self._held.remove(turn := alike[place])
        await self._obey(turn, ruling)

    async def _route(self, route: Any, number: int) -> None:
        turn = _Turn(route, self._signals.signal("request", number, route.request))
        self._turns.append(turn)

        async def fetch(ruling: Ruling) -> Answer:
            ask = _changed(turn, ruling)
            try:
                reply = await self._sender.send(self._tabs.contexts[number], ask, ruling.max_redirects)
            except browser_error() as error:
                reply = Answer(ask.url, error=str(error))
            turn.rulings.append(replace(ruling, reply=reply, digest=digest_of(ruling, self._named)))
            return reply

        handler = partial(_aside, self.handler) if self.handler and self._sender.interceptor else self.handler
        # Where recorded calls are repeated with no agent, replay must later put every request to the agent's handlers.
        if ruling := await handler(turn.signal, fetch) if handler else Ruling("continue"):
            turn.rulings.append(replace(ruling, digest=digest_of(ruling, self._named)))
            turn.is_decided = True
        else:
            self._turns.remove(turn)
        await self._obey(turn, ruling or Ruling("continue"))

    async def _obey(self, turn: _Turn, ruling: Ruling) -> None:
        route = turn.route
        ask = _changed(turn, ruling) if ruling.verb == "continue" else None
        self._traffic.note_routed(route.request, ask, is_held=ruling.verb == "hold")
        with suppress(browser_error()):  # its page has gone
            if ruling.verb == "hold":
                self._held.append(turn)
            elif ruling.verb == "abort":
                await done(route.abort(ruling.error))
            elif ask is None:
                await done(route.fulfill(**_reply(ruling, turn.rulings)))
            else:
                headers = dict(ask.headers) if ruling.headers else None
                body = None if ruling.body is None else unpacked(ruling.body)
                # Not `continue_`, which would pass over the route by which other browsers than Chromium are guarded.
                await done(
                    route.fallback(
                        url=ruling.url or None, method=ruling.method or None, headers=headers, post_data=body
                    )
                )


async def _aside(handler: RouteHandler, signal: Signal, fetch: Fetch) -> Ruling | None:
    """A browser of our own has its own thread, which a sync agent's handler would block as it fetches or sleeps."""
    loop = asyncio.get_running_loop()

    async def blocking(ruling: Ruling) -> Answer:
        reply: Answer = asyncio.run_coroutine_threadsafe(done(fetch(ruling)), loop).result()
        return reply

    ruling: Ruling | None = await asyncio.to_thread(lambda: asyncio.run(done(handler(signal, blocking))))
    return ruling


def _changed(turn: _Turn, ruling: Ruling) -> Ask:
    ask = turn.signal.request
    assert ask
    own = packed(turn.route.request.post_data_buffer or b"") if ask.body is None else ask.body
    return Ask(
        ruling.method or ask.method,
        ruling.url or ask.url,
        tuple(changed_headers(ask.headers, ruling).items()),
        own if ruling.body is None else ruling.body,
    )


def _reply(ruling: Ruling, earlier: Sequence[Ruling]) -> dict[str, Any]:
    base = (None if ruling.like is None else earlier[ruling.like].reply) or Answer("", 200)
    headers = changed_headers(joined_headers(base.headers), ruling)
    return {
        "status": ruling.status or base.status,
        "headers": {name: value for name, value in headers.items() if name not in _OF_THE_WIRE},
        "body": unpacked(base.body or "" if ruling.body is None else ruling.body),
    }
