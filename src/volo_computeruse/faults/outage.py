from ..core.events import ActionEvent, Outcome
from .base import CleanStep
from .overlay import NAVIGATIONS
from .unavailable import HTML, Unavailable


class Outage(Unavailable):
    """From this step's request on, the site answers 503, and the tab shows it."""

    recoverable = False

    @classmethod
    def applies(cls, step: CleanStep) -> bool:
        return step.requested and not (step.task_done or step.failed)

    async def strike(self, action: ActionEvent, timeout: float) -> Outcome:
        if not self.scene.browser:
            return self.show_error(self.url_asked_by(action))
        await self.scene.browser.fail_requests(HTML, once=False)
        outcome = await self.inner.act(action, timeout)
        # What a page's own scripts make of a 503 was never recorded, so both forms show the error page instead.
        return outcome if outcome.loaded else await self.inner.act(ActionEvent(kind="reload"), timeout)

    async def afterwards(self, action: ActionEvent, timeout: float) -> Outcome:
        if self.error_page is None:
            return await self.inner.act(action, timeout)
        return self.show_error(self.url_asked_by(action)) if action.kind in NAVIGATIONS else self.do_nothing(action)
