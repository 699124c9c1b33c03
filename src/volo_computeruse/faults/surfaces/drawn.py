"""Looks on recorded screens. Each wraps the site, and does with an action what a browser would."""

from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from ...core.environment import DEFAULT_TIMEOUT, Environment
from ...core.events import ActionEvent, Failure, Outcome
from ...core.pixels import Pixels, png_of
from ...core.screen import Screen
from ...core.tree import DOCUMENT, Flag, Node
from ..looks import Cover, Overlay, Shape
from .elements import nodes_of
from .paint import paint
from .timing import Timed

if TYPE_CHECKING:
    from PIL.Image import Image

NAVIGATIONS = frozenset({"navigate", "reload", "back", "forward"})
CALL_SECONDS = 0.01


class DrawnOverlay(Timed):
    def __init__(self, inner: Environment, look: Overlay) -> None:
        super().__init__(inner, getattr(look, "seconds", None))
        self.look, self.gone = look, False
        self._tab = inner.screen.tab
        self._drawn: tuple[Screen, Screen] | None = None

    def draw(self, site: Screen) -> Screen:
        """The shape goes last in the body, so that the site's elements keep their paths."""
        nodes, end = site.nodes, end_of_body(site)
        ours = nodes_of(self.look.shape, site.tree.body.node.depth + 1)
        return site.painted(partial(paint, self.look.shape), nodes=(*nodes[:end], *ours, *nodes[end:]))

    @property
    def showing(self) -> bool:
        return not self.gone and self.inner.screen.tab == self._tab

    @property
    def screen(self) -> Screen:
        site = self.inner.screen
        if self.gone or site.tab != self._tab:
            return site
        if self._drawn is None or self._drawn[0] is not site:
            self._drawn = site, self.draw(site)
        return self._drawn[1]

    @property
    def last_drawn(self) -> Screen | None:
        return self._drawn[1] if self._drawn else None

    def is_ours(self, path: str | None) -> bool:
        return path is not None and self.inner.screen.tree.at(path) is None

    async def intercept(self, action: ActionEvent, timeout: float) -> Outcome | ActionEvent:
        """While it shows: the outcome of an action that stops here, or else the action that reaches the site."""
        return Outcome() if self.is_ours(action.element) else action

    async def act(self, action: ActionEvent, timeout: float = DEFAULT_TIMEOUT) -> Outcome:
        result = await self.intercept(action, timeout) if self.showing else action
        if isinstance(result, Outcome):
            return result
        outcome = self._until_load(await self.inner.act(result, timeout))
        if outcome.image and action.element is None and self.showing:
            offset = self.screen.scroll if action.options.get("full_page") else (0, 0)
            paint(self.look.shape, image := Pixels(outcome.image).image(), offset)
            return replace(outcome, image=png_of(image))
        return outcome

    async def refuse(self, action: ActionEvent, failure: Failure) -> None:
        if not self.showing:  # otherwise the agent was looking at our screen, which says nothing about the site
            await self.inner.refuse(action, failure)

    async def wait(self, seconds: float) -> Outcome:
        return self._until_load(await self.inner.wait(seconds))

    def take_news(self) -> list[Outcome]:
        return [self._until_load(outcome) for outcome in self.inner.take_news()]

    def _until_load(self, outcome: Outcome) -> Outcome:
        self.gone |= outcome.loaded and self.showing
        return outcome


class DrawnCover(DrawnOverlay):
    """The site stands still behind it."""

    look: Cover

    def draw(self, site: Screen) -> Screen:
        if self.look.disables:
            return super().draw(site.changed(nodes=tuple(map(_disabled, site.nodes))))
        return only_shape(site, self.look.shape, url=site.url, title=site.title)

    async def observe(self) -> Screen:
        if self.showing:
            self.skip(CALL_SECONDS)
        else:
            await self.inner.observe()
        self.gone |= not self.seconds_left
        return self.screen

    async def wait(self, seconds: float) -> Outcome:
        outcome = Outcome()
        if self.showing:
            self.skip(seconds)
        else:
            outcome = await super().wait(seconds)
        self.gone |= not self.seconds_left
        return outcome

    async def intercept(self, action: ActionEvent, timeout: float) -> Outcome | ActionEvent:
        self.gone |= action.element is None and not self.seconds_left
        if self.gone or action.kind in NAVIGATIONS or action.kind.endswith("_tab") or action.kind == "evaluate":
            return action
        if self.look.disables and action.kind in ("upload", "scroll", "screenshot") and not action.point:
            return Outcome() if self.is_ours(action.element) else action
        return swallowed(action, self.screen)


class DrawnBanner(DrawnOverlay):
    _missed = False

    def draw(self, site: Screen) -> Screen:
        down = round(self.look.shape.box[3])
        nodes = tuple(n._replace(box=(n.box[0], n.box[1] + down, *n.box[2:])) if n.box else n for n in site.nodes)
        return super().draw(site.painted(partial(_push, down), nodes=nodes))

    async def intercept(self, action: ActionEvent, timeout: float) -> Outcome | ActionEvent:
        height = self.look.shape.box[3]
        if not self._missed or (action.point and action.point[1] < height):
            self._missed = True
            return Outcome()
        if action.point:
            action = action.model_copy(update={"point": (action.point[0], action.point[1] - height)})
        return await super().intercept(action, timeout)


def end_of_body(screen: Screen) -> int:
    body, nodes = screen.tree.body, screen.nodes
    return next((at for at in range(body.index + 1, len(nodes)) if nodes[at].depth <= body.node.depth), len(nodes))


def with_attribute(node: Node, name: str, value: str) -> Node:
    return node._replace(attrs=tuple((dict(node.attrs) | {name: value}).items()))


def _disabled(node: Node) -> Node:
    node = node._replace(flags=node.flags & ~Flag.FOCUSED) if node.flags & Flag.FOCUSED else node
    if node.tag in ("button", "input", "select", "textarea"):
        return with_attribute(node, "disabled", "")
    is_control = node.tag == "a" or node.flags & Flag.CONTENT_EDITABLE or any(name == "role" for name, _ in node.attrs)
    return with_attribute(node, "aria-disabled", "true") if is_control else node


def swallowed(action: ActionEvent, screen: Screen) -> Outcome:
    """The outcome of an action on a screen that is wholly ours."""
    return Outcome(image=screen.pixels.png() if action.kind == "screenshot" and screen.pixels else None)


def only_shape(screen: Screen, shape: Shape, *, url: str, title: str) -> Screen:
    """A page with nothing else on it."""
    nodes = (
        Node(0, DOCUMENT, attrs=(("url", url), ("title", title), ("base", url))),
        Node(1, "html", flags=Flag.VISIBLE, box=(0, 0, *screen.viewport)),
        Node(2, "body", flags=Flag.VISIBLE, box=(0, 0, *screen.viewport)),
        *nodes_of(shape, 3),
    )
    tabs = tuple(tab._replace(url=url, title=title) if tab.id == screen.tab else tab for tab in screen.tabs)
    pixels = Pixels(partial(_blank, screen.viewport)).painted(partial(paint, shape))
    return screen.changed(nodes=nodes, url=url, title=title, tabs=tabs, scroll=(0, 0), pixels=pixels)


def _push(distance: int, image: "Image") -> None:
    image.paste(image.crop((0, 0, image.width, image.height - distance)), (0, distance))


def _blank(size: tuple[int, int]) -> "Image":
    from PIL import Image

    return Image.new("RGB", size, "white")
