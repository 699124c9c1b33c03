"""A page's calls that change how it behaves from then on."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ..core.events import ActionEvent
from ..core.screen import Screen
from .api import Api
from .call import Call, Timeout
from .handle import ElementHandle
from .scripts import init_script, setting
from .tab import TabLink


class PageSetup(Api):
    _tab: TabLink

    async def add_init_script(self, script: str | None = None, *, path: str | Path | None = None) -> None:
        call = self._tab.untimed_call("Page.add_init_script")
        await self._make(call, {"call": "page_script"}, init_script(call, script, path))

    async def set_content(self, html: str, *, timeout: Timeout | None = None, wait_until: str | None = None) -> None:
        call = self._tab.navigation_call("Page.set_content", timeout, wait_until)
        await self._make(call, {"call": "set_content"}, call.text("html", html))

    async def set_extra_http_headers(self, headers: Mapping[str, str]) -> None:
        await self._set("set_extra_http_headers", headers=headers)

    async def emulate_media(
        self,
        *,
        media: str | None = None,
        color_scheme: str | None = None,
        reduced_motion: str | None = None,
        forced_colors: str | None = None,
        contrast: str | None = None,
    ) -> None:
        colours = {"color_scheme": color_scheme, "forced_colors": forced_colors, "contrast": contrast}
        await self._set("emulate_media", media=media, reduced_motion=reduced_motion, **colours)

    async def add_style_tag(
        self, *, url: str | None = None, path: str | Path | None = None, content: str | None = None
    ) -> ElementHandle:
        await self._set("add_style_tag", url=url, content=Path(path).read_text("utf-8") if path else content)
        return await self._last_in_head("link" if url else "style")

    async def add_script_tag(
        self,
        *,
        url: str | None = None,
        path: str | Path | None = None,
        content: str | None = None,
        type: str | None = None,
    ) -> ElementHandle:
        await self._set(
            "add_script_tag", url=url, content=Path(path).read_text("utf-8") if path else content, type=type
        )
        return await self._last_in_head("script")

    async def clear_console_messages(self) -> None:
        await self._set("clear_console_messages")

    async def clear_page_errors(self) -> None:
        await self._set("clear_page_errors")

    async def _set(self, method: str, **arguments: object) -> None:
        call = self._tab.untimed_call(f"Page.{method}")
        await self._make(call, {"call": f"page.{method}", **setting(call, **arguments)})

    async def _make(self, call: Call, options: dict[str, Any], value: str = "") -> None:
        await self._tab.perform(call, ActionEvent(kind="evaluate", value=value, options=options))

    async def _last_in_head(self, tag: str) -> ElementHandle:
        def find(screen: Screen) -> ElementHandle:
            added = [
                each for each in screen.tree.elements if each.tag == tag and each.parent and each.parent.tag == "head"
            ]
            handle = ElementHandle(self._tab, tag, added[-1] if added else screen.tree.document)
            handle._disposed = not added  # the page has removed it
            return handle

        return await self._tab.until(self._tab.untimed_call("Page.add_tag"), find)
