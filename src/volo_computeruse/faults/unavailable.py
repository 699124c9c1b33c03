"""The 503 page, which `server_error` and `outage` both show."""

from ..core.events import ActionEvent, Failure, Outcome
from ..core.screen import Screen
from .base import Fault
from .overlay import own_picture
from .props import Prop, in_place_of

TITLE = "503 Service Unavailable"
_ADVICE = "The server cannot handle your request right now. Please try again later."
HTML = f"""<!doctype html><title>{TITLE}</title><body style="text-align: center; font-family: sans-serif">
<div><h1>{TITLE}</h1><p>{_ADVICE}</p></div>"""
_CALL_SECONDS = 0.01


class Unavailable(Fault):
    """Offline, no request reaches the site, which stands still behind the 503 page. That page has its own clock."""

    error_page: Screen | None = None
    _elapsed = 0.0

    def show_error(self, url: str) -> Outcome:
        site = self.screen
        width = site.viewport[0]
        parts = (Prop("h1", (0, 20, width, 40), TITLE, size=32), Prop("p", (0, 80, width, 20), _ADVICE))
        self.error_page = in_place_of(site, Prop("div", (0, 20, width, 80), children=parts), url=url, title=TITLE)
        return Outcome(loaded=True, status=503)

    def url_asked_by(self, action: ActionEvent) -> str:
        expected = self.scene.expected
        if action.kind == "navigate":
            return action.value
        return expected.url_after if expected and expected.loaded and not expected.wrote else self.screen.url

    def do_nothing(self, action: ActionEvent) -> Outcome:
        if action.kind == "evaluate":
            return Outcome(failure=Failure(f"Page.evaluate: the page is {TITLE}"))
        return own_picture(self.screen) if action.kind == "screenshot" else Outcome()

    @property
    def now(self) -> float:
        return self.inner.now + self._elapsed

    @property
    def screen(self) -> Screen:
        return self.error_page or self.inner.screen

    async def observe(self) -> Screen:
        if self.error_page is None:
            return await self.inner.observe()
        self._elapsed += _CALL_SECONDS
        return self.error_page

    async def wait(self, seconds: float) -> Outcome:
        if self.error_page is None:
            return await self.inner.wait(seconds)
        self._elapsed += max(seconds, 1e-6)
        return Outcome()

    async def refuse(self, action: ActionEvent, failure: Failure) -> None:
        if self.error_page is None:
            await self.inner.refuse(action, failure)
