"""What the tabs of one environment share: settings, the list of tabs, and the events that outcomes bring."""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

from ..core import events
from ..core.environment import Environment
from ..core.events import ActionEvent, Outcome
from ..core.screen import Screen, Tab
from .api import unsupported
from .browser import Browser
from .call import Call
from .context_link import ContextLink
from .event_objects import Dialog, Download, Navigation
from .hearing import Hearing
from .listeners import Listeners, run_handler
from .network import response_to
from .passing import Passing
from .routes import IN_HANDLER, Routing
from .storage_states import StorageStates
from .tab import TabLink

if TYPE_CHECKING:
    from .context import BrowserContext
    from .page import AsyncPage

# However long the checks took, the action itself gets a fair chance.
_LEAST_ACTION_SECONDS = 0.25
_LATE_EVENTS = frozenset({"download", "popup", "page", "close"})


class Session:
    def __init__(
        self,
        environment: Environment,
        base_url: str,
        test_id_attribute: str,
        page_for: "Callable[[TabLink], AsyncPage]",
        context_for: "Callable[[ContextLink], BrowserContext]",
    ) -> None:
        self.environment = environment
        self.test_id_attribute = test_id_attribute
        self.page_for, self.context_for = page_for, context_for
        self.present: Callable[[Any], Any] = lambda value: value
        """Turns one of our objects into what the user's callbacks expect: the sync page sets this."""
        self.contexts = [ContextLink(self, 0, base_url)]
        self.opening_in = self.contexts[0]
        """The context of the next tab that no other opens."""
        self.browser, self.hearing, self.routing = Browser(self), Hearing(self), Routing(self)
        self.states = StorageStates()
        self.actions = 0
        """How many there have been that may make the page do something."""
        self.passing = Passing()
        self.tabs = {tab.id: TabLink(self.contexts[0], tab) for tab in environment.screen.tabs}
        self.unclaimed: list[tuple[Listeners, str, Any]] = []
        """Events of the last step that Playwright, which does not settle, would deliver only after the step."""
        self._listed: tuple[Tab, ...] = environment.screen.tabs
        self.handler_error: Exception | None = None

    @cached_property
    def download_folder(self) -> "TemporaryDirectory[str]":
        return TemporaryDirectory(prefix="volo-downloads-")

    async def observe(self) -> Screen:
        if IN_HANDLER.get():
            raise unsupported("Using the page inside a route's handler", "the handler has only its route and request")
        await self.hearing.begin()
        screen = await self.environment.observe()
        await self.hearing.deliver()
        screen = self.environment.screen if self.hearing.is_on else screen  # a handler may have acted
        has_looked_again = False
        while (news := self.environment.take_news()) or screen.tabs != self._listed:
            actions = self.actions
            if passing := self.environment.take_passing():
                self.passing.begin(passing)
            for outcome in news:
                await self._announce(screen.tab, outcome)
            await self._follow_tabs(self.environment.screen)
            if has_looked_again and actions == self.actions:  # a page may change faster than it can be read
                return self.environment.screen
            screen, has_looked_again = await self.environment.observe(), True  # a handler may have acted
        return screen

    async def act(self, call: Call, action: ActionEvent) -> Outcome:
        tab = self.environment.screen.tab
        if action.is_step:
            self.unclaimed.clear()
        if action.starts_something:
            self.actions += 1
            self.hearing.new_step()
        outcome = await self.environment.act(action, max(call.left, min(call.seconds, _LEAST_ACTION_SECONDS)))
        passing = self.environment.take_passing()
        if passing or not action.call:
            self.passing.begin(passing)
        await self._announce(tab, outcome)
        if outcome.failure:
            raise replace(outcome.failure, message=call.failure(outcome.failure.message).message).exception()
        return outcome

    async def wait(self, seconds: float) -> None:
        tab = self.environment.screen.tab
        outcome = await self.environment.wait(seconds)
        self.passing.begin(self.environment.take_passing())
        await self._announce(tab, outcome)

    async def emit(self, listeners: Listeners, event: str, value: object) -> None:
        if event in _LATE_EVENTS:
            self.unclaimed.append((listeners, event, value))
        for handler in listeners.take(event):
            await run_handler(handler, self.present(value))

    def hears(self, event: str) -> bool:
        sources: list[ContextLink | TabLink] = [*self.contexts, *self.tabs.values()]
        return any(each.listeners.hear(event) for each in sources)

    def route_dialogs(self) -> None:
        self.environment.answer_dialogs(self._answer if self.hears("dialog") else None)

    async def _answer(self, asked: events.Dialog) -> events.Dialog:
        tab = self.tabs[self.environment.screen.tab]
        dialog = Dialog(tab, asked)
        handlers = tab.context.listeners.take("dialog") + tab.listeners.take("dialog")
        try:
            for handler in handlers:
                await run_handler(handler, self.present(dialog))
            if handlers and dialog._answer is None:
                raise unsupported("Leaving a dialog open", "its handler must call accept() or dismiss()")
        except Exception as error:  # the browser needs an answer first, so this is raised once the call is over
            self.handler_error = error
        self.route_dialogs()
        return dialog._answer or asked

    async def _announce(self, tab_id: int, outcome: Outcome) -> None:
        screen, tab = self.environment.screen, self.tabs.get(tab_id)
        has_loaded = outcome.loaded and screen.tab == tab_id
        if tab and has_loaded:
            tab.loads += 1
            tab.last_url = screen.url
        if self.hearing.is_on:
            await self._open_tabs(screen)
            await self.hearing.deliver()
        if tab and has_loaded:
            await self.emit(tab.listeners, "navigation", Navigation(screen.url, response_to(tab, outcome)))
            await self.emit(tab.listeners, "domcontentloaded", tab.page)
            await self.emit(tab.listeners, "load", tab.page)
        if screen.tabs != self._listed:
            await self._follow_tabs(screen)
        if tab:
            for download in outcome.downloads:
                await self.emit(tab.listeners, "download", Download(tab, download))
        if error := self.handler_error:
            self.handler_error = None
            raise error

    async def _follow_tabs(self, screen: Screen) -> None:
        self._listed = screen.tabs
        await self._open_tabs(screen)
        for tab in list(self.tabs.values()):
            if all(listed.id != tab.id for listed in self._listed):
                if not tab.closed:
                    tab.closed = True
                    await self.emit(tab.listeners, "close", tab.page)
            elif tab.url != tab.last_url:
                tab.last_url = tab.url
                await self.emit(tab.listeners, "navigation", Navigation(tab.url, None))

    async def _open_tabs(self, screen: Screen) -> None:
        opened = [tab for tab in screen.tabs if tab.id not in self.tabs]
        for new in opened:
            opener = self.tabs.get(-1 if new.opener is None else new.opener)
            self.tabs[new.id] = TabLink(opener.context if opener else self.opening_in, new)
        for tab in (self.tabs[new.id] for new in opened):
            await self.emit(tab.context.listeners, "page", tab.page)
            if tab.opener in self.tabs:
                await self.emit(self.tabs[tab.opener].listeners, "popup", tab.page)
