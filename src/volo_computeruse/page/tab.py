"""One tab's way to the environment: looking, waiting until the screen is ready, and acting."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, TypeVar

from ..core.errors import PageError
from ..core.events import ActionEvent, Failure, Outcome
from ..core.screen import Screen, Tab
from .api import Api, message_of, read_only, unsupported
from .call import CLOSED, Call, NotYet, Timeout
from .listeners import Handler, Listeners, run_handler

if TYPE_CHECKING:
    from .context_link import ContextLink
    from .locator import Locator
    from .page import AsyncPage
    from .routes import RouteEntry
    from .session import Session

T = TypeVar("T")


@dataclass(eq=False)
class LocatorHandler:
    locator: "Locator"
    handler: Handler
    times: int | None
    wait_until_hidden: bool


class TabLink:
    def __init__(self, context: "ContextLink", tab: Tab) -> None:
        self.context = context
        self.session: Session = context.session
        self.environment = self.session.environment
        self.id = tab.id
        self.opener = tab.opener
        self.last_url = tab.url
        self.closed = False
        self.loads = 0
        """How many documents have loaded. An element handle dies with its document."""
        self.pointer: tuple[float, float] | None = None
        self.timeout: Timeout | None = None
        self.navigation_timeout: Timeout | None = None
        self.listeners = Listeners()
        self.routes: list[RouteEntry] = []
        self.locator_handlers: list[LocatorHandler] = []
        self._in_locator_handler = False
        self._last_screen: Screen | None = None

    @cached_property
    def page(self) -> "AsyncPage":
        return self.session.page_for(self)

    @property
    def url(self) -> str:
        screen = self.environment.screen
        if screen.tab == self.id and not self.closed:
            return screen.url
        return next((tab.url for tab in screen.tabs if tab.id == self.id), self.last_url)

    @property
    def screen(self) -> Screen:
        """This tab as last seen, for properties that cannot await."""
        if (screen := self.environment.screen).tab == self.id:
            return screen
        if self._last_screen is None:
            raise unsupported("Reading a tab that was never looked at", "call its wait_for_load_state() first")
        return self._last_screen

    def call(self, name: str, timeout: Timeout | None = None) -> Call:
        return Call(self.environment, name, timeout, self.timeout, self.context.timeout)

    def untimed_call(self, name: str) -> Call:
        """For calls that take no timeout in Playwright, and so ignore a short default one."""
        return Call(self.environment, name)

    def navigation_call(self, name: str, timeout: Timeout | None, wait_until: str | None) -> Call:
        context = self.context
        defaults = self.navigation_timeout, self.timeout, context.navigation_timeout, context.timeout
        call = Call(self.environment, name, timeout, *defaults)
        call.choice("wait_until", wait_until, "load", "domcontentloaded", "networkidle", "commit")
        return call

    async def observe(self, call: Call) -> Screen:
        screen = await self.session.observe()
        if screen.tab != self.id and not self.closed:
            if behind := self.session.tabs.get(screen.tab):
                behind._last_screen = screen
            await self.session.act(call, ActionEvent(kind="switch_tab", value=str(self.id)))
            screen = await self.session.observe()
        if self.closed:
            raise call.error(CLOSED)
        if screen.tab != self.id:
            raise unsupported("Using two tabs at once", "let a call on one tab finish before calling another")
        return screen

    async def observe_unobstructed(self, call: Call) -> Screen:
        """The screen, once the handlers from `add_locator_handler` have dealt with whatever they watch for."""
        for entry in () if self._in_locator_handler else tuple(self.locator_handlers):
            if await self.until(call, entry.locator._shows):
                await self._run_locator_handler(call, entry)
        return await self.observe(call)

    async def is_obstructed(self, call: Call) -> bool:
        for entry in () if self._in_locator_handler else self.locator_handlers:
            if await self.until(call, entry.locator._shows):
                return True
        return False

    async def until(
        self, call: Call, probe: Callable[[Screen], T], *, action: ActionEvent | None = None, unobstructed: bool = False
    ) -> T:
        """What `probe` makes of the first screen for which it does not raise `NotYet`.

        It is a read, unless it only finds the target of an `action` that the environment will then answer.
        """
        observe = self.observe_unobstructed if unobstructed and self.locator_handlers else self.observe
        while True:
            screen = await observe(call)
            if action is None:
                self.environment.note_read(call.name)
            try:
                return probe(screen)
            except PageError as error:
                failure = call.failure(message_of(error))
                break
            except NotYet as awaited:
                if (left := call.left) <= 0:
                    failure = call.timed_out(str(awaited))
                    break
            await self.session.wait(left)
        if action and not action.is_step:
            self.environment.note_read(call.name)
        raise await self.refuse(action, failure)

    def passed(self, holds: Callable[[Screen], bool], *, holds_now: bool) -> Screen | None:
        """The passing frame of the last step on which a wait for this would have ended."""

        def holds_here(screen: Screen) -> bool:
            try:
                return screen.tab == self.id and holds(screen)
            except (PageError, NotYet):
                return False

        return self.session.passing.find(holds_here, holds_now=holds_now)

    async def refuse(self, action: ActionEvent | None, failure: Failure) -> PageError:
        """Tells the environment of a step that never began, and returns the error to raise."""
        if action and action.is_step:
            await self.environment.refuse(action, failure)
        return failure.exception()

    async def perform(self, call: Call, action: ActionEvent) -> Outcome:
        """Do an action that waits for no element."""
        await self.observe(call)
        return await self.session.act(call, action)

    async def _run_locator_handler(self, call: Call, entry: LocatorHandler) -> None:
        def gone(screen: Screen) -> None:
            if entry.locator._shows(screen):
                raise NotYet(f"{entry.locator._label} to be hidden after its handler ran")

        if entry.times is not None:
            entry.times -= 1
            if entry.times == 0:
                self.locator_handlers.remove(entry)
        self._in_locator_handler = True
        try:
            await run_handler(entry.handler, self.session.present(entry.locator))
        finally:
            self._in_locator_handler = False
        if entry.wait_until_hidden:
            await self.until(call, gone)


class InTab(Api):
    """What belongs to one tab, and can name its page."""

    _tab: TabLink
    page: "AsyncPage" = read_only("_tab.page")
