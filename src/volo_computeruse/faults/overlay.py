"""Faults that add something to the site's own screen, until the next page load."""

from ..core.events import ActionEvent, Failure, Outcome
from ..core.screen import Screen
from .base import Fault
from .props import Prop, with_prop

NAVIGATIONS = frozenset({"navigate", "reload", "back", "forward"})


class Overlay(Fault):
    prop: Prop | None = None
    """What is showing offline. In a browser it is part of the real page, and this stays None."""
    _drawn: tuple[Screen, Screen] | None = None
    _tab = 0

    def show(self, prop: Prop) -> None:
        self.prop, self._tab = prop, self.inner.screen.tab

    def draw(self, site: Screen, prop: Prop) -> Screen:
        return with_prop(site, prop)

    @property
    def showing(self) -> bool:
        return self.prop is not None and self.inner.screen.tab == self._tab

    @property
    def screen(self) -> Screen:
        site = self.inner.screen
        if self.prop is None or site.tab != self._tab:
            return site
        if self._drawn is None or self._drawn[0] is not site:
            self._drawn = site, self.draw(site, self.prop)
        return self._drawn[1]

    def is_on_prop(self, action: ActionEvent) -> bool:
        """Whether the action names an element that is ours, and so unknown to the site."""
        return self.showing and action.element is not None and self.inner.screen.tree.at(action.element) is None

    async def pass_on(self, action: ActionEvent, timeout: float) -> Outcome:
        return self._until_load(await self.inner.act(action, timeout))

    async def afterwards(self, action: ActionEvent, timeout: float) -> Outcome:
        return Outcome() if self.is_on_prop(action) else await self.pass_on(action, timeout)

    async def refuse(self, action: ActionEvent, failure: Failure) -> None:
        if not self.showing:  # otherwise the agent was looking at our screen, which says nothing about the site
            await self.inner.refuse(action, failure)

    async def wait(self, seconds: float) -> Outcome:
        return self._until_load(await self.inner.wait(seconds))

    def _until_load(self, outcome: Outcome) -> Outcome:
        if outcome.loaded and self.showing:
            self.prop = None
        return outcome


def own_picture(screen: Screen) -> Outcome:
    """The answer to a full-page or element screenshot of a screen that is wholly ours."""
    return Outcome(image=screen.pixels.png() if screen.pixels else None)
