from ..core.events import ActionEvent, Outcome
from .base import CleanStep
from .overlay import NAVIGATIONS
from .unavailable import HTML, Unavailable


class ServerError(Unavailable):
    """A navigation that writes nothing gets a 503. Offline, the step is held back, and a reload lets it through."""

    _held: ActionEvent

    @classmethod
    def applies(cls, step: CleanStep) -> bool:
        return (
            step.loaded
            and step.requested
            and not (step.wrote or step.failed)
            and step.action.kind not in ("back", "forward")
        )

    async def strike(self, action: ActionEvent, timeout: float) -> Outcome:
        if self.scene.browser:
            await self.scene.browser.fail_requests(HTML, once=True)
            return await self.inner.act(action, timeout)
        self._held = action
        return self.show_error(self.url_asked_by(action))

    async def afterwards(self, action: ActionEvent, timeout: float) -> Outcome:
        if self.error_page is None:
            return await self.inner.act(action, timeout)
        if action.kind not in NAVIGATIONS or action.kind == "forward":
            return self.do_nothing(action)
        asks_again = action.kind == "reload" or (action.kind == "navigate" and action.value == self.error_page.url)
        self.error_page = None
        if action.kind == "back" and self._held.kind != "reload":
            return Outcome(loaded=True, status=200)
        return await self.inner.act(self._held if asks_again else action, timeout)
