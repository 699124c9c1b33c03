from ..core.events import ActionEvent, Outcome
from ..core.screen import Screen
from .base import CleanStep
from .overlay import NAVIGATIONS
from .unavailable import HTML, TITLE, Unavailable


class Outage(Unavailable):
    """From this step's request on, the site answers 503, and the tab shows it."""

    recoverable = False

    @classmethod
    def applies(cls, step: CleanStep) -> bool:
        return step.requested and not (step.task_done or step.failed)

    async def strike(self, action: ActionEvent, timeout: float) -> Outcome:
        if not self.scene.browser:
            outcome = self.show_error(self.url_asked_by(action))
            if self.scene.expected:  # the browser opens a link's tab, whatever the site then answers
                opened = (tab._replace(title=TITLE) for tab in self.scene.expected.opened_tabs)
                self.error_page = self.screen.changed(tabs=(*self.screen.tabs, *opened))
            return outcome
        await self.scene.browser.fail_requests(HTML, once=False)
        outcome = await self.inner.act(action, timeout)
        # What a page's own scripts make of a 503 was never recorded, so both forms show the error page instead.
        return outcome if outcome.loaded else await self.inner.act(ActionEvent(kind="reload"), timeout)

    async def afterwards(self, action: ActionEvent, timeout: float) -> Outcome:
        if self.error_page is None:
            return await self.inner.act(action, timeout)
        if action.kind in ("switch_tab", "close_tab"):
            self.error_page = _after_tab_action(self.error_page, action)
        return self.show_error(self.url_asked_by(action)) if action.kind in NAVIGATIONS else self.do_nothing(action)


def _after_tab_action(screen: Screen, action: ActionEvent) -> Screen:
    closes = action.kind == "close_tab"
    tabs = tuple(tab for tab in screen.tabs if not (closes and str(tab.id) == action.value))
    wanted = str(screen.tab) if closes else action.value
    front = next((tab for tab in tabs if str(tab.id) == wanted), tabs[-1] if tabs else None)
    return screen.changed(tabs=tabs, tab=front.id, url=front.url) if front else screen.changed(tabs=tabs)
