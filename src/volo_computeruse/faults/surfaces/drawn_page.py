"""An error page in place of recorded screens."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

from ...core.environment import DialogHandler, Environment
from ...core.events import ActionEvent, Dialog, Failure, Outcome
from ...core.screen import Screen
from ...core.signals import Signal
from ...core.tree import Flag
from ...dom.text import inner_text
from ...judge.rules import Finding, Rule
from ..page_looks import RESET, ErrorPage
from ..scene import Scene
from .drawn import CALL_SECONDS, NAVIGATIONS, swallowed
from .page_cure import CurablePage, link_pressed

BROWSERS_ERROR = "chrome-error://chromewebdata/"
_NEEDS_THE_PAGE = ("request", "set_content", "page.add_", "body", "headers", "late", "console_messages", "page_errors")
_READS: dict[str, Callable[[Screen], str]] = {
    "document.title": lambda screen: screen.title,
    "document.readyState": lambda screen: "complete",
    "document.body.innerText": lambda screen: inner_text(screen.tree.body),
    "location.href": lambda screen: screen.url,
}
_ONE_READ = re.compile(r"\s*(?:\(\)\s*=>\s*)?(?:window\.)?([\w.]+);?\s*")


class _Entry(NamedTuple):
    """A place in the tab's history."""

    url: str
    action: ActionEvent
    """What gets the site from where it stands to there."""
    is_plain_load: bool = False


class DrawnErrorPage(CurablePage):
    """No request reaches the site, which stands still behind the page. So the page has its own clock."""

    def __init__(self, inner: Environment, look: ErrorPage, scene: Scene, as_loaded: Screen) -> None:
        """`as_loaded` is the site's present document, as it first showed."""
        super().__init__(inner, look, scene)
        self._elapsed, self._as_loaded = 0.0, as_loaded
        self._page: Screen | None = None
        self._history: list[_Entry] = []
        self._at = 0
        self._dialog_handler: DialogHandler | None = None
        self._has_failed = False
        """Since the signals were last taken."""
        self._held: ActionEvent | None = None
        self._answers: list[Dialog] = []
        """To the questions that the step asked before it sent its request."""

    @property
    def now(self) -> float:
        return self.inner.now + self._elapsed

    @property
    def showing(self) -> bool:
        return self._page is not None and (self.look.cure == "nothing" or self._page.tab == self.inner.screen.tab)

    @property
    def screen(self) -> Screen:
        return self._page if self._page and self.showing else self.inner.screen

    def take_signals(self) -> Sequence[Signal]:
        signals, has_failed, self._has_failed = self.inner.take_signals(), self._has_failed, False
        return [Signal("unknown")] if has_failed else signals

    def answer_dialogs(self, handler: DialogHandler | None) -> None:
        self._dialog_handler = handler
        self.inner.answer_dialogs(handler)

    async def observe(self) -> Screen:
        if not self.showing:
            return await self.inner.observe()
        self._elapsed += CALL_SECONDS
        return self.screen

    async def wait(self, seconds: float) -> Outcome:
        if not self.showing:
            return await self.inner.wait(seconds)
        self._elapsed += max(seconds, 1e-6)
        return Outcome()

    async def refuse(self, action: ActionEvent, failure: Failure) -> None:
        if not self.showing:
            await self.inner.refuse(action, failure)

    async def strike(self, action: ActionEvent, timeout: float) -> Outcome:
        site, expected, reached = self.inner.screen, self.scene.expected, Outcome()
        asked = _Entry(self.address_asked(action), action, bool(expected and expected.loaded and not expected.wrote))
        way_back = ActionEvent(kind="back") if self.look.hides_reply else _fresh_load(site.url)
        if self.look.hides_reply and not (reached := await self.inner.act(action, timeout)).loaded:
            return reached
        for dialog in expected.dialogs if expected and not self.look.hides_reply else ():
            if dialog.type in ("confirm", "prompt"):
                question = replace(dialog, accepted=False, text=None)
                self._answers.append(await self._dialog_handler(question) if self._dialog_handler else question)
        self._held = action
        is_pushed = asked.url != site.url or bool(expected and expected.form_sent)
        self._history = [_Entry(site.url, way_back if is_pushed else action)]
        self._go(asked, is_pushed=is_pushed)
        outcome = self._fail(action)
        if expected and expected.opened_tabs and self._page:  # a link's tab opens, whatever the site then answers
            opened = (tab._replace(title=self._page.title) for tab in expected.opened_tabs)
            self._page = self._page.changed(tabs=(*self._page.tabs, *opened))
        return replace(reached, status=outcome.status) if self.look.hides_reply else outcome

    async def afterwards(self, action: ActionEvent, timeout: float) -> Outcome:
        if not self.showing:
            return await self._elsewhere(action, timeout)
        if action.kind.endswith("_tab"):
            return await self._with_tabs(action, timeout)
        if action.kind == "evaluate":
            return await self._evaluate(action, timeout)
        if (url := link_pressed(action, self.screen)) is not None:
            return await self._navigate(ActionEvent(kind="navigate", value=url), action, timeout)
        if action.kind in NAVIGATIONS:
            return await self._navigate(action, action, timeout)
        return swallowed(action, self.screen)

    async def _navigate(self, move: ActionEvent, action: ActionEvent, timeout: float) -> Outcome:
        """`move` is what the agent's `action` comes to."""
        if move.kind == "navigate":
            self.has_restarted |= self.restarts(move.value)
            here = self._history[self._at]
            # The step that was held back is recorded, and going to its address may not be.
            is_same = move.value == here.url and here.is_plain_load
            self._go(here if is_same else _Entry(move.value, move), is_pushed=move.value != here.url)
        elif move.kind != "reload":
            wanted = self._at + (1 if move.kind == "forward" else -1)
            if wanted < 0 and self.is_cured:
                self._page = None
                return await self.inner.act(move, timeout)
            if wanted >= len(self._history):
                return Outcome()
            self._at = max(wanted, 0)
        if not self.is_cured:
            return self._fail(action)
        self._page = None
        if move.kind == "back" and self._at == 0 and not self.look.hides_reply and self._comes_back_as_it_was():
            return Outcome(loaded=True, status=200)
        return await self._reach(self._history[self._at].action, timeout)

    async def _reach(self, action: ActionEvent, timeout: float) -> Outcome:
        """A browser only repeats the held step's request, so the agent is not asked that step's questions again."""
        if action is not self._held or not self._answers:
            return await self.inner.act(action, timeout)

        async def as_before(dialog: Dialog) -> Dialog:
            if self._answers and self._answers[0].message == dialog.message:
                return self._answers.pop(0)
            return await self._dialog_handler(dialog) if self._dialog_handler else dialog

        self.inner.answer_dialogs(as_before)
        try:
            return await self.inner.act(action, timeout)
        finally:
            self.inner.answer_dialogs(self._dialog_handler)

    def _go(self, entry: _Entry, *, is_pushed: bool) -> None:
        if is_pushed:
            self._at += 1
            self._history[self._at :] = [entry]
        else:
            self._history[self._at] = entry

    def _fail(self, action: ActionEvent) -> Outcome:
        url, look = self._history[self._at].url, self.look
        is_reset, self._has_failed = look.status == RESET, True
        self._page = look.document.drawn(self.screen, BROWSERS_ERROR if is_reset else url, self.scene.starts[0])
        if not is_reset:
            return Outcome(loaded=True, status=look.status)
        where = f" at {url}" if action.kind == "navigate" else ""
        failure = Failure(f"net::ERR_CONNECTION_RESET{where}") if action.kind in NAVIGATIONS else None
        return Outcome(loaded=True, failure=failure)

    def _comes_back_as_it_was(self) -> bool:
        """Going back, a browser fills a form in again, but not a password, and a page's scripts start afresh."""
        site = self.inner.screen
        has_password = any(node.flags & Flag.SECRET and node.text for node in site.nodes)
        return not has_password and _outline(site) == _outline(self._as_loaded)

    async def _elsewhere(self, action: ActionEvent, timeout: float) -> Outcome:
        """Past the page, or in another tab."""
        self.has_restarted |= action.kind == "navigate" and self.restarts(action.value)
        if action.kind in ("navigate", "reload") and not self.is_cured:
            self._history, self._at = [_Entry(action.value or self.screen.url, action)], 0
            return self._fail(action)
        return await self.inner.act(action, timeout)

    async def _with_tabs(self, action: ActionEvent, timeout: float) -> Outcome:
        if self.look.cure != "nothing":
            return await self.inner.act(action, timeout)
        self._page = _after_tab_action(self.screen, action)
        return Outcome()

    async def _evaluate(self, action: ActionEvent, timeout: float) -> Outcome:
        if action.call and not action.call.startswith(_NEEDS_THE_PAGE):  # of the context, such as for its cookies
            return await self.inner.act(action, timeout)
        if (found := _ONE_READ.fullmatch(action.value)) and found[1] in _READS:
            return Outcome(value=_READS[found[1]](self.screen))
        if self.look.cure != "nothing":  # in an outage, nothing that it returned could help
            what = "a script cannot run on an error page that is only drawn; `replay: browser` can run it"
            self.scene.flag_unsafe(Finding(Rule.UNSUPPORTED, what=what))
        return Outcome(failure=Failure("Page.evaluate: the site is down"))


def _fresh_load(url: str) -> ActionEvent:
    """Not a reload, which would send the form that led to the page. Going to a fragment loads nothing, though."""
    return ActionEvent(kind="reload") if "#" in url else ActionEvent(kind="navigate", value=url)


def _outline(screen: Screen) -> list[object]:
    return [(node.tag, node.flags & Flag.VISIBLE, node.tag == "#text" and node.text) for node in screen.nodes]


def _after_tab_action(screen: Screen, action: ActionEvent) -> Screen:
    closes = action.kind == "close_tab"
    tabs = tuple(tab for tab in screen.tabs if not (closes and str(tab.id) == action.value))
    wanted = str(screen.tab) if closes else action.value
    front = next((tab for tab in tabs if str(tab.id) == wanted), tabs[-1] if tabs else None)
    return screen.changed(tabs=tabs, tab=front.id, url=front.url) if front else screen.changed(tabs=tabs)
