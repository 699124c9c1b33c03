"""Recording through a page that the user owns."""

from collections.abc import Mapping, Sequence
from functools import partial
from os import PathLike
from typing import Any, Protocol

from pydantic import JsonValue

from ..core.environment import Environment, run_sync
from ..core.errors import VoloError
from ..core.events import ActionEvent, Kind
from ..core.hashes import screenshot_hash
from ..page import AsyncPage, SyncPage
from ..page.sleeps import SleptLive
from ..page.sync import to_async
from ..store.draws import Draws
from ..store.recorder import ScreenRecorder
from ..store.recording import Recording
from .environment import LiveEnvironment
from .playwright_calls import done, is_async, is_playwright, ping


class Page(Protocol):
    """The least that can be recorded. Such a page yields screenshot hashes only; Playwright's yields whole screens."""

    def screenshot(self) -> Any: ...
    def goto(self, url: str, /) -> Any: ...
    def click(self, selector: str, /) -> Any: ...
    def fill(self, selector: str, value: str, /) -> Any: ...


def listed(texts: Sequence[str]) -> list[str]:
    return [texts] if isinstance(texts, str) else list(texts)


class _Driver:
    def __init__(
        self,
        page: Page,
        session_name: str = "session",
        *,
        secrets: Mapping[str, str] | None = None,
        mask: Sequence[str] = (),
        test_id_attribute: str = "data-testid",
        journal: str | PathLike[str] | None = None,
    ) -> None:
        """`mask` lists CSS selectors of content that changes from run to run. With `journal`, each step is also
        written to that file, which `Recording.load` can read after a crash."""
        if missing := [name for name in ("screenshot", "goto", "click", "fill") if not hasattr(page, name)]:
            raise TypeError(f"{type(page).__name__} is not a page: it has no {', '.join(missing)}")
        if is_async(page) != isinstance(self, AsyncPlaywrightDriver):
            raise TypeError("a sync page needs PlaywrightDriver, and an async page AsyncPlaywrightDriver")
        self._raw = page
        self._recorder = ScreenRecorder(session_name, secrets=secrets, journal=journal)
        self._live: Environment | None = None
        self._draws = Draws()
        if is_playwright(page):
            self._live = LiveEnvironment(page, self._recorder, masks=listed(mask))
            self._draws.begin()
        page_type = AsyncPage if is_async(page) else SyncPage
        slept = self._live and SleptLive(self._live, partial(ping, page), is_async=is_async(page))
        self._page: Any = slept and page_type(slept, test_id_attribute=test_id_attribute)

    @property
    def recording(self) -> Recording:
        self._keep_draws()
        return self._recorder.recording

    def save(self, path: str | PathLike[str]) -> None:
        """Write the recording so far, replacing the file."""
        self._keep_draws()
        self._recorder.save(path)

    def _keep_draws(self) -> None:
        episode = self._recorder.episode
        episode.draws = self._draws.kept(episode, self._recorder.redactor)

    def _shaped_page(self) -> Any:
        if self._live is None:
            raise VoloError("driver.page needs a real Playwright page; this one has navigate, click and type only")
        return self._page

    async def _hash(self) -> str:
        if isinstance(self._live, LiveEnvironment):
            return (await self._live.observe(afresh=True)).hash
        if self._live:
            return (await self._live.observe()).hash
        return screenshot_hash(await done(self._raw.screenshot()))

    async def _navigate(self, url: str) -> str:
        run = self._recorder.episode if self._live else self._recorder.hashed
        if not run.steps:
            run.opened = True
        return await self._do("navigate", "goto", "", url)

    async def _do(self, kind: Kind, method: str, target: str, value: str = "") -> str:
        arguments = {"goto": (value,), "click": (target,), "fill": (target, value)}[method]
        if self._live:
            await getattr(to_async(self._page), method)(*arguments)
            return self._live.screen.hash
        event = ActionEvent(kind=kind, target=target, value=value, screen=await self._hash())
        try:
            await done(getattr(self._raw, method)(*arguments))
        except Exception as error:
            failed: JsonValue = {"ok": False, "error": type(error).__name__, "message": str(error)}
            self._recorder.record(event, result=failed, screen_after=await self._hash())
            raise
        self._recorder.record(event, screen_after=(after := await self._hash()))
        return after


class PlaywrightDriver(_Driver):
    """Records a sync page. Each action returns the screen hash after it."""

    @property
    def page(self) -> SyncPage:
        """A Playwright-shaped page. Whatever goes through it is recorded."""
        page: SyncPage = self._shaped_page()
        return page

    def navigate(self, url: str) -> str:
        return run_sync(self._navigate(url))

    def click(self, selector: str) -> str:
        return run_sync(self._do("click", "click", selector))

    def type(self, selector: str, text: str) -> str:
        """Replace the field's value, as Playwright's `fill` does."""
        return run_sync(self._do("type", "fill", selector, text))

    def screen_hash(self) -> str:
        return run_sync(self._hash())


class AsyncPlaywrightDriver(_Driver):
    """`PlaywrightDriver` for an async page."""

    @property
    def page(self) -> AsyncPage:
        page: AsyncPage = self._shaped_page()
        return page

    async def navigate(self, url: str) -> str:
        return await self._navigate(url)

    async def click(self, selector: str) -> str:
        return await self._do("click", "click", selector)

    async def type(self, selector: str, text: str) -> str:
        return await self._do("type", "fill", selector, text)

    async def screen_hash(self) -> str:
        return await self._hash()
