"""Waiting for a step's effects to be over. Every wait is on a signal, within a limit."""

import math
import re
import time
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from ..core.errors import VoloError
from ..store.limits import MAX_SCREEN_NODES, MAX_TREE_DEPTH
from .capture import Capture, capture
from .foreign_pictures import ForeignPictures
from .messages import is_message
from .playwright_calls import browser_error, done, sleep
from .tabs import Tabs
from .traffic import Traffic

STILLNESS_LIMIT = 3.0
"""Seconds of timers, DOM changes and new requests, after which they are taken to be endless."""
REQUEST_LIMIT = 10.0
"""Seconds for which one open request is awaited."""
_LAST_LOOK = 0.04
_MAX_PASSING, _FIRST_PEEK = 4, 0.1
_SMALLER = "Give the site less to show there, such as fewer rows, or take a route that avoids this page"


class Glimpse(NamedTuple):
    """A page that was still at work."""

    seconds: float
    seen: Capture
    answered: int


class Settler:
    def __init__(
        self, tabs: Tabs, traffic: Traffic, masks: Sequence[str], place: Callable[[str], str], ready: str | None = None
    ) -> None:
        """`place` words an address, and the step, for an error. No step ends until the selector `ready` matches."""
        self._ready, self._never_ready = ready, ""
        self.passing: list[Glimpse] = []
        """Those of the last settling."""
        self.seconds = 0.0
        self._awaits_return = False
        self._latest: Capture | None = None
        self._suspects: set[str] = set()
        self._tabs, self._traffic, self._masks, self._place = tabs, traffic, masks, place
        self._endless_timers: set[str] = set()
        self._idle_timers: set[str] = set()
        """Those that went round with nothing to show, and were still going when the page last settled."""
        self._has_stores = False
        """Some page has used IndexedDB or its like, which is too slow to read on every site."""
        self._foreign_pictures = ForeignPictures()
        self.watch(tabs.current.page.context)

    def watch(self, context: Any) -> None:
        context.on("response", self._foreign_pictures.note)

    async def glance(self, previous: Capture | None, budget: float = 0, peek: float | None = None) -> Capture | None:
        """The current tab, or None if every tab has closed.

        A navigation that cuts the reading short is sat out within the same `budget`, as a page may reload for ever.
        """
        began = time.monotonic()
        while True:
            try:
                await self._tabs.prepare()
                if not self._tabs.open:
                    return None
                page, endless = self._tabs.current.page, self._endless_timers
                seen = await capture(
                    page,
                    masks=self._masks,
                    budget=max(began + budget - time.monotonic(), 0),
                    endless=endless,
                    idle=self._idle_timers,
                    previous=previous,
                    held=self._latest,
                    stores=self._has_stores,
                    peek=peek,
                    is_first=self._awaits_return,
                )
                self._has_stores |= any("stores" in view.data for view in seen.root.family())
                if not (previous and seen.nodes is previous.nodes):
                    self._check_size(seen)
                    await self._foreign_pictures.fill_in(seen.nodes, page)
                    self._latest = seen
                    if previous and seen.shows_the_same_as(previous):  # a timer ran, and changed nothing
                        seen.nodes = previous.nodes
                return seen
            except browser_error() as error:
                if "is not a valid selector" in str(error):
                    raise VoloError(f"a mask must be a CSS selector, and one of these is not: {self._masks}") from error
                if re.search("crashed|call stack size", str(error)):
                    raise self._unreadable(
                        f"it crashed the browser's tab, as very deep or large pages do. {_SMALLER}"
                    ) from error
                if time.monotonic() > began + REQUEST_LIMIT:
                    raise self._unreadable(str(error).splitlines()[0]) from error
                await self.pause(0.01)

    async def settle(self, *, after_step: bool = False) -> Capture | None:
        """With `after_step`, the first of `passing` is the page as it was when Playwright's call returned."""
        self._awaits_return = after_step
        start, seen = time.monotonic(), None
        limit, scripts = start + STILLNESS_LIMIT, len(self._traffic.scripts)
        busy: set[str] = set()
        self.passing, next_peek, peeks = [], start, 0

        def note(seen: Capture | None) -> None:
            """Each peek comes later than the last, so that a slow page is not read all the time."""
            nonlocal next_peek, peeks
            now, peeks, self._awaits_return = time.monotonic(), peeks + 1, False
            next_peek = now + max(_FIRST_PEEK, now - start) if peeks < _MAX_PASSING else math.inf
            if seen and seen.root.data["parsed"]:  # half a table is no state of the site, and must satisfy no wait
                answered = sum(is_message(each) and each.status is not None for each in self._traffic.unreported)
                self.passing.append(Glimpse(now - start, seen, answered))

        while True:
            while self._is_loading(limit) and time.monotonic() < start + REQUEST_LIMIT:
                is_leaving = any(each.kind == "document" for each in self._traffic.awaited(limit))
                if time.monotonic() >= next_peek and not is_leaving:
                    note(await self.glance(self.passing[-1].seen if self.passing else None))
                await self.pause(0.004)
            if scripts < (scripts := len(self._traffic.scripts)):
                limit = min(time.monotonic() + STILLNESS_LIMIT, start + REQUEST_LIMIT)
            activity, left = self._traffic.activity, limit - time.monotonic()
            # After a slow request, its handlers still get their short timers.
            peek = max(next_peek - time.monotonic(), 0) if left > 0 and next_peek < math.inf else None
            seen = await self.glance(seen, left if left > 0 else _LAST_LOOK if seen else STILLNESS_LIMIT, peek)
            if seen is None:
                return None
            if seen.is_early:
                note(seen)
                seen = None  # an animation may end with nothing to say that the page has changed
                continue
            busy |= {site for view in seen.root.family() for site in view.data["endless"]}
            self._endless_timers.update(site for site in busy if not site.startswith("answer"))
            if left <= 0:
                self._traffic.give_up()
                self._tabs.opening = 0
            if left <= 0 or (activity == self._traffic.activity and not self._is_loading(limit)):
                # One slow load must not stop us from ever awaiting a socket again.
                self._endless_timers |= busy & self._suspects
                self._idle_timers = {site for view in seen.root.family() for site in view.data["idle"]}
                self._suspects, self.seconds = busy, time.monotonic() - start
                return await self._once_ready(seen)

    async def _once_ready(self, seen: Capture) -> Capture | None:
        """A document that never matches is waited for once."""
        if not self._ready or seen.root.data["url"] == "about:blank":
            return seen
        document, target = seen.root.data["document"], self._tabs.current.page.locator(self._ready).first
        try:
            if await done(target.count()):
                self._never_ready = ""
                return seen
            if document == self._never_ready:
                return seen
            await done(target.wait_for(state="attached", timeout=REQUEST_LIMIT * 1000))
        except browser_error() as error:
            if re.search("while parsing|not a valid selector|Unknown engine", str(error)):
                raise VoloError(f"the task's `ready` is not a selector: {self._ready}") from error
            self._never_ready = document
        return await self.glance(None, STILLNESS_LIMIT)

    async def pause(self, seconds: float) -> None:
        if self._tabs.open:
            try:
                await sleep(self._tabs.open[0].page, seconds)
            except browser_error():
                return  # the tab closed, and the next look will find that

    def _is_loading(self, limit: float) -> bool:
        is_opening = self._tabs.opening > 0 and time.monotonic() < limit
        return bool(self._tabs.open) and (is_opening or bool(self._traffic.awaited(limit)))

    def _check_size(self, seen: Capture) -> None:
        """Now, while the page and the step are known, and not when the recording is saved."""
        if (size := len(seen.nodes)) > MAX_SCREEN_NODES:
            raise self._unreadable(
                f"it has {size:,} elements and texts, and the limit is {MAX_SCREEN_NODES:,}. {_SMALLER}"
            )
        if (depth := max((node.depth for node in seen.nodes), default=0)) > MAX_TREE_DEPTH:
            raise self._unreadable(f"its elements nest {depth:,} deep, and the limit is {MAX_TREE_DEPTH:,}. {_SMALLER}")

    def _unreadable(self, why: str) -> VoloError:
        return VoloError(f"cannot record the page {self._place(self._tabs.current.page.url)}: {why}")
