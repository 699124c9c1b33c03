"""Playwright's calls that are recorded as scripts are: each asks the browser something, or sets it up."""

import json
import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any

from ..core.events import UNRECORDED_SETTINGS, ActionEvent, Outcome
from ..core.signals import Ruling, is_binary, packed
from ..page.api import unsupported
from .api_requests import Sender, ask_of
from .interception import interceptor_of
from .playwright_calls import browser_error, done
from .routes import Router
from .signals import SignalWatch
from .tabs import Tabs
from .traffic import Traffic

# `volo verify` makes the calls that a recording names, so one can name only these, and none that reads a file.
_SETTINGS = {
    "context.add_cookies": "cookies",
    "context.clear_cookies": "name domain path",
    "context.set_extra_http_headers": "headers",
    "context.grant_permissions": "permissions origin",
    "context.clear_permissions": "",
    "context.set_geolocation": "geolocation",
    "context.set_offline": "offline",
    "page.set_extra_http_headers": "headers",
    "page.emulate_media": "color_scheme contrast forced_colors media reduced_motion",
    "page.add_style_tag": "content url",
    "page.add_script_tag": "content url type",
    "page.clear_console_messages": "",
    "page.clear_page_errors": "",
}
_READS = frozenset({"cookies", "storage_state", "body", "headers", "request"})
ContextMaker = Callable[[dict[str, Any], bool], Any]
"""Given its options, and whether it also has those of the first context, returns Playwright's new one."""


class Calls:
    def __init__(self, tabs: Tabs, traffic: Traffic, named: Mapping[str, str], watch: Callable[[Any], Any]) -> None:
        """`watch` is awaited with each further context."""
        self._tabs, self._watch = tabs, watch
        self.signals, self.sender = SignalWatch(tabs), Sender(traffic, interceptor_of(tabs.contexts[0]))
        self.router = Router(tabs, traffic, self.signals, self.sender, named)
        self.make_context: ContextMaker = lambda options, _: tabs.contexts[0].browser.new_context(**options)
        self.documents: dict[Any, Any] = {}
        """Playwright's response for each page's document."""
        self.signals.watch(tabs.contexts[0], 0)

    @property
    def has_news(self) -> bool:
        return self.signals.has_news or self.router.has_news

    async def make(self, action: ActionEvent, timeout: float) -> Outcome:
        options: dict[str, Any] = action.options
        milliseconds = min(max(timeout * 1000, 1), 2**31 - 1)
        call, given = action.call, options.get("with", {})
        page, context = self._tabs.current.page, self._tabs.context_for(action)
        match call:
            case "cookies":
                return Outcome(value=await done(context.cookies(options.get("urls"))))
            case "storage_state":
                return Outcome(value=await done(context.storage_state()))
            case "body" | "headers":
                if (document := self.documents.get(page)) is None:
                    raise browser_error()("the page's response is gone")
                if call == "body":
                    return Outcome(value=packed(await done(document.body())))
                return Outcome(value=[[each["name"], each["value"]] for each in await done(document.headers_array())])
            case "request":
                return await self._request(action, context, milliseconds)
            case "late" | "console_messages" | "page_errors" | "requests":
                return Outcome(signals=await self.signals.earlier(call, page, options))
            case "listen":
                self.signals.topics.update(options["to"])
            case "route":
                await self.router.start(options.get("context", 0))
            case "unroute":
                pass
            case "release":
                ruling = Ruling(**given | action.private | {"headers": tuple(given.get("headers", {}).items())})
                await self.router.release(options["method"], action.value, options["place"], ruling)
            case "page_script" | "context_script":
                await done((page if call == "page_script" else context).add_init_script(action.value))
            case "set_content":
                await done(page.set_content(action.value, timeout=milliseconds))
            case "new_context":
                await self._add_context(given, action.private, inherits=options.get("inherits", False))
            case "close_context":
                await done(context.close())
            case "set_storage_state":
                await done(context.set_storage_state(action.private["storage_state"]))
            case _:
                if call not in _SETTINGS or given.keys() - set(_SETTINGS[call].split()):
                    raise browser_error()(f"`{call}` is no call that a recording may make")
                owner, _, method = call.partition(".")
                arguments = {name: _argument(value) for name, value in given.items()}
                await done(getattr(page if owner == "page" else context, method)(**arguments))
        return Outcome()

    async def _add_context(self, given: dict[str, Any], private: dict[str, Any], *, inherits: bool) -> None:
        if any(name.startswith(UNRECORDED_SETTINGS) for name in given):
            raise browser_error()("a recording may not name a file or a proxy for a new context")
        if self.sender.interceptor and self.sender.interceptor.has_one_context:
            raise unsupported("A second context under `replay: browser`", "use `replay: screens`")
        context = await done(self.make_context(given | private, inherits))
        if self.sender.interceptor:
            await self.sender.interceptor.join(context)
        self.signals.watch(context, len(self._tabs.contexts))
        self._tabs.contexts.append(context)
        await self._watch(context)

    async def _request(self, action: ActionEvent, context: Any, milliseconds: float) -> Outcome:
        options: dict[str, Any] = action.options
        how = {name: options[name] for name in ("ignore_https_errors", "max_retries") if name in options}
        reply = await self.sender.send(
            context, ask_of(action), options.get("max_redirects", 20), timeout=milliseconds, **how
        )
        value = {"url": reply.url, "status": reply.status, "phrase": reply.phrase, "body": reply.body}
        return Outcome(value=value, headers=reply.headers)


def changes_later_pages(action: ActionEvent) -> bool:
    """What is listened to counts, so that a run which listens is never answered from one that did not."""
    return bool(action.call) and action.call not in _READS and not action.asks_for_history


def with_names(call: str, value: Any) -> Any:
    """A result as data, in which a credential is known by its key."""
    if call == "storage_state" and value:
        items = (item for origin in value["origins"] for item in origin["localStorage"])
        return [{item["name"]: with_names("body", item["value"])} for item in items]
    if call == "headers" and value:
        return [{name: each} for name, each in value]
    if call in ("body", "request") and value:
        if not (body := value["body"] if call == "request" else value) or is_binary(body):
            return None
        with suppress(ValueError, RecursionError):
            return [body, json.loads(body)]
    return value


def _argument(value: Any) -> Any:
    is_pattern = isinstance(value, dict) and value.keys() == {"pattern", "flags"}
    return re.compile(value["pattern"], value["flags"]) if is_pattern else value
