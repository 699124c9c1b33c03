"""The tabs being recorded: the given page and those that it opens, with their dialogs and downloads."""

import asyncio
import base64
from collections.abc import Callable, Coroutine
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from ..core.environment import DialogHandler
from ..core.errors import VoloError
from ..core.events import WITHHELD, ActionEvent, Dialog, Download
from ..core.screen import Tab
from .capture import install_script
from .playwright_calls import browser_error, done, handler_for, is_async

MAX_DOWNLOAD_BYTES = 2 << 20
_PICTURE_TRIES, _PICTURE_PATIENCE = 10, 2.0


@dataclass
class OpenTab:
    id: int
    page: Any
    opener: int | None
    cdp: Any = None
    prepared: bool = False


class Tabs:
    def __init__(self, page: Any) -> None:
        self._all: list[OpenTab] = []
        self._dialogs: list[Dialog] = []
        self._downloads: list[Any] = []
        self._last_answer: dict[str, Any] = {}
        self.dialog_handler: DialogHandler | None = None
        self.opening = 0
        """Tabs that the page has asked for and Playwright has not announced yet."""
        self.contexts: list[Any] = [page.context]
        self.current = self.add(page, None)

    @property
    def open(self) -> list[OpenTab]:
        return [tab for tab in self._all if not tab.page.is_closed()]

    @property
    def has_news(self) -> bool:
        return bool(self._dialogs or self._downloads)

    def owns(self, page: Any) -> bool:
        return any(tab.page is page for tab in self._all)

    def id_of(self, page: Any) -> int | None:
        return next((tab.id for tab in self._all if tab.page is page), None)

    def context_of(self, page: Any) -> int:
        return self.contexts.index(page.context)

    def context_for(self, action: ActionEvent | None) -> Any:
        """The one that the action names, or else the current tab's."""
        number = action.options.get("context", 0 if action.kind == "new_tab" else None) if action else None
        if number is None:
            return self.current.page.context
        if not (isinstance(number, int) and 0 <= number < len(self.contexts)):
            raise VoloError(f"there is no browser context {number}")
        return self.contexts[number]

    def add(self, page: Any, opener: int | None) -> OpenTab:
        if known := next((tab for tab in self._all if tab.page is page), None):
            known.opener = known.opener if opener is None else opener
            return known
        tab = OpenTab(len(self._all), page, opener)
        self._all.append(tab)

        def opened(popup: Any) -> None:
            self.opening = max(self.opening - 1, 0)
            self.add(popup, tab.id)

        page.on("popup", opened)
        page.on("dialog", handler_for(page, self._answer))
        page.on("download", lambda download: self._downloads.append(download))
        return tab

    async def prepare(self) -> None:
        """Watch any new tab, and fall back to another if the current one has closed."""
        if self.current.page.is_closed() and self.open:
            self.current = next((tab for tab in self.open if tab.id == self.current.opener), self.open[-1])
        for tab in self.open:
            if not tab.prepared:
                tab.prepared = True
                await done(tab.page.add_init_script(install_script()))
                with suppress(browser_error()):  # only Chromium has CDP, and it is only a fast path
                    await self._connect(tab)

    async def _connect(self, tab: OpenTab) -> None:
        def window_opens(_: object) -> None:
            self.opening += 1

        tab.cdp = await done(tab.page.context.new_cdp_session(tab.page))
        tab.cdp.on("Page.windowOpen", window_opens)
        tab.cdp.on("Page.javascriptDialogClosed", lambda answer: self._last_answer.update(answer))
        await done(tab.cdp.send("Page.enable"))
        adopt = f"{install_script()}; window[Symbol.for('volo')].adopt(getEventListeners)"
        await done(tab.cdp.send("Runtime.evaluate", {"expression": adopt, "includeCommandLineAPI": True}))

    async def listing(self, url: str, title: str) -> tuple[Tab, ...]:
        """All open tabs, given the current one's URL and title."""
        tabs = []
        for tab in self.open:
            if tab is self.current:
                tabs.append(Tab(tab.id, url, title, tab.opener))
            else:
                await done(tab.page.wait_for_load_state("domcontentloaded"))
                tabs.append(Tab(tab.id, tab.page.url, await done(tab.page.title()), tab.opener))
        return tuple(tabs)

    async def screenshot(self, scale: float) -> bytes:
        tab = self.current
        if tab.cdp and scale == 1:
            ask = partial(tab.cdp.send, "Page.captureScreenshot", {"optimizeForSpeed": True})
            reply = await _insisting(ask) if is_async(tab.page) else ask()
            return base64.b64decode(reply["data"])
        png: bytes = await done(tab.page.screenshot(scale="css", caret="initial"))
        return png

    def take_dialogs(self) -> tuple[Dialog, ...]:
        dialogs, self._dialogs = tuple(self._dialogs), []
        return dialogs

    async def take_downloads(self) -> tuple[Download, ...]:
        taken, self._downloads = self._downloads, []
        return tuple([Download(each.url, each.suggested_filename, await _content(each)) for each in taken])

    async def _answer(self, box: Any) -> None:
        dialog = Dialog(box.type, box.message, box.default_value, accepted=box.type == "beforeunload")
        position = len(self._dialogs)
        self._dialogs.append(dialog)
        try:
            if self.dialog_handler:
                dialog = await self.dialog_handler(dialog)
            else:
                await done(box.page.wait_for_timeout(1))  # the user's own listener on the real page goes first
        finally:
            try:
                await done(box.accept(dialog.text) if dialog.accepted else box.dismiss())
            except browser_error():
                text = self._last_answer.get("userInput") or None
                dialog = replace(dialog, accepted=self._last_answer.get("result", True), text=text)
            self._dialogs[position : position + 1] = [dialog]


async def _insisting(ask: Callable[[], Coroutine[Any, Any, Any]]) -> Any:
    """A tab that is hidden or navigating may never draw the frame that one request waits for. Another wakes it."""
    tries: set[asyncio.Task[Any]] = set()
    try:
        for _ in range(_PICTURE_TRIES):
            tries.add(asyncio.create_task(ask()))
            if answered := (await asyncio.wait(tries, timeout=_PICTURE_PATIENCE, return_when="FIRST_COMPLETED"))[0]:
                return answered.pop().result()
    finally:
        for each in tries:
            each.cancel()
    raise browser_error()("the tab draws nothing")


async def _content(download: Any) -> bytes | None:
    with suppress(browser_error(), OSError):  # it failed, or the browser is not ours and saved it elsewhere
        path = Path(await done(download.path()))
        if path.stat().st_size <= MAX_DOWNLOAD_BYTES:
            return None if (content := path.read_bytes()) == WITHHELD else content
    return None
