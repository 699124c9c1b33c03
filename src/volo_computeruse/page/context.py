"""`page.context`: the tabs that share cookies and storage."""

import re
from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from ..core.events import ActionEvent
from .api import decline, shaped_like
from .api_requests import APIRequestContext
from .browser import Browser
from .call import CLOSED, Timeout
from .context_link import ContextLink
from .emitter import Emitter
from .routes import Routable
from .scripts import as_json, init_script, setting
from .selectors import Text
from .waiter import Predicate, Waiter

if TYPE_CHECKING:
    from .page import AsyncPage


@shaped_like(
    "BrowserContext",
    lacks="expose_binding expose_function new_cdp_session route_from_har route_web_socket set_http_credentials",
    lacks_properties="background_pages clock credentials debugger service_workers tracing",
)
class BrowserContext(Emitter, Routable):
    _events = (
        *("close", "console", "dialog", "page", "weberror"),
        *("request", "requestfailed", "requestfinished", "response"),
    )

    def __init__(self, link: ContextLink) -> None:
        self._link = self._source = link
        self._session = link.session

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, kind: object, error: object, traceback: object) -> None:
        await self.close()

    @property
    def pages(self) -> "list[AsyncPage]":
        return [tab.page for tab in self._session.tabs.values() if tab.context is self._link and not tab.closed]

    @property
    def browser(self) -> Browser:
        return self._session.browser

    @property
    def request(self) -> APIRequestContext:
        return self._request

    @cached_property
    def _request(self) -> APIRequestContext:
        return APIRequestContext(self._link)

    async def new_page(self, *, background: bool | None = None) -> "AsyncPage":
        call, session = self._link.call("BrowserContext.new_page"), self._session
        decline(call.name, background=background)
        await session.observe()
        if self._link.closed:
            raise call.error(CLOSED)
        known, session.opening_in = set(session.tabs), self._link
        which = {"context": self._link.number} if self._link.number else {}
        await session.act(call, ActionEvent(kind="new_tab", options=dict(which)))
        for tab in session.tabs.values():
            if tab.id not in known:
                return tab.page
        raise call.error("no tab opened")

    def is_closed(self) -> bool:
        return self._link.closed

    async def close(self, *, reason: str | None = None) -> None:
        if self._link.closed:
            return
        for page in self.pages:
            await page.close()
        if self._link.number:  # the first is its owner's to close
            await self._link.ask(self._link.call("BrowserContext.close"), "close_context")
        self._link.closed = True
        await self._session.emit(self._link.listeners, "close", self)

    async def cookies(self, urls: str | Sequence[str] | None = None) -> list[dict[str, Any]]:
        call = self._link.call("BrowserContext.cookies")
        outcome = await self._link.ask(
            call, "cookies", {"urls": as_json(call, [urls] if isinstance(urls, str) else urls)}
        )
        self._session.states.give_out(cookies := [dict(cookie) for cookie in outcome.value])
        return cookies

    async def add_cookies(self, cookies: Sequence[Mapping[str, Any]]) -> None:
        call = self._link.call("BrowserContext.add_cookies")
        for place, cookie in enumerate(cookies):
            for key in ("name", "value"):
                call.text(f"cookies[{place}].{key}", cookie.get(key))
        options = setting(call, cookies=cookies) | self._session.states.source_of(cookies)
        await self._link.ask(call, "context.add_cookies", options)

    async def clear_cookies(
        self, *, name: Text | None = None, domain: Text | None = None, path: Text | None = None
    ) -> None:
        await self._set("clear_cookies", name=_filter(name), domain=_filter(domain), path=_filter(path))

    async def storage_state(
        self,
        *,
        path: str | Path | None = None,
        indexed_db: bool | None = None,
        credentials: bool | None = None,
        opfs: bool | None = None,
    ) -> dict[str, Any]:
        call = self._link.call("BrowserContext.storage_state")
        decline(call.name, indexed_db=indexed_db, credentials=credentials, opfs=opfs)
        state: Any = as_json(call, (await self._link.ask(call, "storage_state")).value)
        self._session.states.give_out(state, path)
        return state  # type: ignore[no-any-return]

    async def set_storage_state(self, storage_state: str | Path | Mapping[str, Any]) -> None:
        call = self._link.call("BrowserContext.set_storage_state")
        options, value = self._session.states.describe(call, storage_state)
        await self._link.ask(call, "set_storage_state", options, value=value, private={"storage_state": storage_state})

    async def set_extra_http_headers(self, headers: Mapping[str, str]) -> None:
        await self._set("set_extra_http_headers", headers=headers)

    async def grant_permissions(self, permissions: Sequence[str], *, origin: str | None = None) -> None:
        await self._set("grant_permissions", permissions=permissions, origin=origin)

    async def clear_permissions(self) -> None:
        await self._set("clear_permissions")

    async def set_geolocation(self, geolocation: Mapping[str, float] | None = None) -> None:
        await self._set("set_geolocation", geolocation=geolocation)

    async def set_offline(self, offline: bool) -> None:
        await self._set("set_offline", offline=offline)

    async def add_init_script(self, script: str | None = None, *, path: str | Path | None = None) -> None:
        call = self._link.call("BrowserContext.add_init_script")
        await self._link.ask(call, "context_script", value=init_script(call, script, path))

    def expect_page(self, predicate: Predicate | None = None, *, timeout: Timeout | None = None) -> "Waiter[AsyncPage]":
        return self._waiter("expect_page", "page", predicate, timeout)

    async def _set(self, method: str, **arguments: object) -> None:
        call = self._link.call(f"BrowserContext.{method}")
        await self._link.ask(call, f"context.{method}", setting(call, **arguments))


def _filter(text: Text | None) -> object:
    return {"pattern": text.pattern, "flags": text.flags} if isinstance(text, re.Pattern) else text
