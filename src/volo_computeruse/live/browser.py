"""A browser of our own, for `volo record`, `volo verify` and live gates.

Async Playwright runs on a thread of its own. So one browser serves sync and async agents alike, and pages keep
running while an agent thinks.
"""

import asyncio
import math
import threading
from collections.abc import Awaitable, Callable, Coroutine, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from ..core.environment import DEFAULT_TIMEOUT, Wrapper
from ..core.errors import VoloError
from ..core.events import ActionEvent, Outcome
from ..core.extras import how_to_install
from ..core.screen import Screen
from ..tape.connections import CONNECTIONS
from .environment import LiveEnvironment
from .handlers import ErrorPages
from .interception import Handler, Interceptor
from .playwright_calls import browser_error
from .presses import Limit, PressWatch

T = TypeVar("T")
Start = Callable[[Any], Awaitable[Any]]
"""Given Playwright, returns its Browser."""
_SAME_LOOK = 0.05
"""Seconds for which a look at a page with nothing pending answers the next ones too."""


class TraceFiles(NamedTuple):
    """Where to save a visit's Playwright trace, and the video of its first tab."""

    trace: Path
    video: Path


class OwnBrowser:
    def __init__(self, start: Start, debugging_port: int = 0) -> None:
        """`debugging_port` is the one that `start` opens, if any."""
        self.debugging_port = debugging_port
        if find_spec("playwright") is None:
            raise VoloError(f"a live run needs Playwright; {how_to_install('playwright')}")
        self._loop = asyncio.new_event_loop()
        CONNECTIONS.start_ours(threading.Thread(target=self._loop.run_forever, name="browser", daemon=True))
        self._playwright, self._browser = self.call(self._launch(start))

    def call(self, coroutine: Coroutine[Any, Any, T]) -> T:
        return asyncio.run_coroutine_threadsafe(coroutine, self._loop).result()

    def close(self) -> None:
        self.call(self._browser.close())
        self.call(self._playwright.stop())
        self._loop.call_soon_threadsafe(self._loop.stop)

    @contextmanager
    def visit(
        self,
        options: Mapping[str, Any],
        watch: Callable[[Any], LiveEnvironment],
        handlers: Sequence[Handler],
        trace_files: TraceFiles | None = None,
    ) -> Iterator["BrowserVisit"]:
        """A fresh context with one tab. `watch` makes the environment for that tab."""
        interceptor = Interceptor(handlers)

        async def begin() -> tuple[Any, Any, LiveEnvironment]:
            try:
                context = await self._browser.new_context(**options)
            except (browser_error(), OSError, ValueError) as error:
                raise VoloError(f"the task's `context` was refused: {str(error).splitlines()[0]}") from error
            await interceptor.start(context)
            page = await context.new_page()
            if trace_files:
                await page.screencast.start(path=trace_files.video, size=page.viewport_size)
                await context.tracing.start(screenshots=True, snapshots=True)
            return context, page, watch(page)

        async def save(context: Any, page: Any, trace_files: TraceFiles) -> None:
            await context.tracing.stop(path=trace_files.trace)
            with suppress(browser_error()):  # the agent closed this tab
                await page.screencast.stop()

        context, page, environment = self.call(begin())
        try:
            yield BrowserVisit(environment, context, self, interceptor)
        finally:
            if trace_files:
                self.call(save(context, page, trace_files))
            self._tidy(interceptor.stop())
            self._tidy(context.close())
            self._tidy(interceptor.close())

    def _tidy(self, coroutine: Coroutine[Any, Any, object]) -> None:
        self.call(coroutine)

    async def _launch(self, start: Start) -> tuple[Any, Any]:
        from playwright.async_api import async_playwright

        playwright = await async_playwright().start()
        try:
            return playwright, await start(playwright)
        except VoloError:
            await playwright.stop()
            raise


class BrowserVisit(Wrapper):
    """A live environment as the agent's thread uses it: each call blocks, and none suspends."""

    def __init__(self, live: LiveEnvironment, context: Any, browser: OwnBrowser, interceptor: Interceptor) -> None:
        super().__init__(live)
        self.live, self.context, self._browser = live, context, browser
        self._looked_at = -math.inf
        self.debugging_port, self._interceptor = browser.debugging_port, interceptor

    def call(self, coroutine: Coroutine[Any, Any, T]) -> T:
        self._looked_at = -math.inf
        return self._browser.call(coroutine)

    async def observe(self) -> Screen:
        """An agent checks several things in a row. With a debugging port, a program may act between them."""
        is_fresh = self.live.now - self._looked_at < _SAME_LOOK and not self.debugging_port
        if is_fresh and (screen := self.live.observe_if_idle()):
            return screen
        screen = self.call(self.live.observe())
        self._looked_at = self.live.now
        return screen

    async def act(self, action: ActionEvent, timeout: float = DEFAULT_TIMEOUT) -> Outcome:
        return self.call(self.live.act(action, timeout))

    async def wait(self, seconds: float) -> Outcome:
        return self.call(self.live.wait(seconds))

    async def run(self, script: str, argument: Any = None) -> Any:
        wrapped = f"argument => ({script}\n)(window[Symbol.for('volo')], argument)"
        result = self.call(self.live.tabs.current.page.evaluate(wrapped, argument))
        self.call(self.live.observe())
        return result

    def watch_scripts(self, forbid: Limit, seen: Sequence[Screen]) -> None:
        self.live.presses = PressWatch(self.live.current, forbid, seen)

    async def fail_requests(self, answer: Callable[[str, bool], tuple[int, str] | None]) -> None:
        self.intercept(ErrorPages(answer))

    def intercept(self, handler: Handler) -> None:
        self.call(self._interceptor.add(handler))
