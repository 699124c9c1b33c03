from ..core.events import ActionEvent, Outcome
from ..core.screen import Screen
from .overlay import NAVIGATIONS, Overlay, own_picture
from .props import Prop, in_place_of, stage, whole

_WORDS = ("Loading…", "Loading, please wait…", "Still loading…")


class SlowLoad(Overlay):
    """A loading screen stands in for the page. The site's own clock runs on behind it."""

    any_action = after_the_action = True
    _seconds = 5.0
    _until = 0.0

    def configure(self, seconds: float = 5.0) -> None:
        if not 0 < seconds <= 3600:
            raise ValueError("seconds must be above 0 and at most 3600")
        self._seconds = seconds

    async def strike(self, action: ActionEvent, timeout: float) -> Outcome:
        outcome = await self.inner.act(action, timeout)
        attrs = (("role", "status"), ("aria-busy", "true"))
        prop = Prop("div", whole(self.inner.screen), self.random.choice(_WORDS), attrs, (248, 249, 251, 255), size=22)
        if self.scene.browser:
            await stage(self.scene.browser, prop, curtainSeconds=self._seconds)
        else:
            self.show(prop)
            self._until = self.now + self._seconds
        return outcome

    def draw(self, site: Screen, prop: Prop) -> Screen:
        return in_place_of(site, prop, url=site.url, title=site.title)

    async def observe(self) -> Screen:
        await self.inner.observe()
        self._lift_if_due()
        return self.screen

    async def wait(self, seconds: float) -> Outcome:
        outcome = await super().wait(min(seconds, max(self._until - self.now, 0)) if self.prop else seconds)
        self._lift_if_due()
        return outcome

    async def afterwards(self, action: ActionEvent, timeout: float) -> Outcome:
        if action.element is None:
            self._lift_if_due()
        if not self.showing or action.kind in NAVIGATIONS or action.kind.endswith("_tab") or action.kind == "evaluate":
            return await self.pass_on(action, timeout)
        return own_picture(self.screen) if action.kind == "screenshot" else Outcome()

    def _lift_if_due(self) -> None:
        if self.now >= self._until:
            self.prop = None
