"""A page's calls about its requests, console messages and errors."""

import re
from collections.abc import Sequence
from typing import Any

from ..core.errors import PageError
from ..core.events import ActionEvent
from ..core.signals import Signal
from .api_requests import APIRequestContext
from .call import Timeout
from .console import ConsoleMessage, error_of
from .emitter import Emitter
from .network import Request, Response
from .tab import TabLink
from .urls import url_matches
from .waiter import Predicate, Waiter


class PageTraffic(Emitter):
    _tab: TabLink

    @property
    def request(self) -> APIRequestContext:
        return self._tab.context.public.request

    def expect_request(
        self, url_or_predicate: str | re.Pattern[str] | Predicate, *, timeout: Timeout | None = None
    ) -> Waiter[Request]:
        return self._waiter("expect_request", "request", self._by_url(url_or_predicate), timeout)

    def expect_response(
        self, url_or_predicate: str | re.Pattern[str] | Predicate, *, timeout: Timeout | None = None
    ) -> Waiter[Response]:
        return self._waiter("expect_response", "response", self._by_url(url_or_predicate), timeout)

    def expect_request_finished(
        self, predicate: Predicate | None = None, *, timeout: Timeout | None = None
    ) -> Waiter[Request]:
        return self._waiter("expect_request_finished", "requestfinished", predicate, timeout)

    async def console_messages(self, *, filter: str | None = None) -> list[ConsoleMessage]:
        return [ConsoleMessage(self._session, each) for each in await self._so_far("console_messages", filter)]

    async def page_errors(self, *, filter: str | None = None) -> list[PageError]:
        return list(map(error_of, await self._so_far("page_errors", filter)))

    async def requests(self) -> list[Request]:
        return [Request(self._tab.context, each) for each in await self._so_far("requests", None)]

    async def _so_far(self, method: str, chosen: str | None) -> Sequence[Signal]:
        call = self._tab.untimed_call(f"Page.{method}")
        call.choice("filter", chosen, "all", "since-navigation")
        options: dict[str, Any] = {"call": method} | ({"filter": chosen} if chosen else {})
        return (await self._tab.perform(call, ActionEvent(kind="evaluate", options=options))).signals

    def _by_url(self, wanted: str | re.Pattern[str] | Predicate) -> Predicate:
        return wanted if callable(wanted) else lambda each: url_matches(self._tab.context.base_url, each.url, wanted)
