"""Something planted among a page's own elements: drawn, or in the real page. It stays until the next page load."""

from dataclasses import dataclass, replace
from functools import partial

from ...core.environment import DEFAULT_TIMEOUT, Environment, Wrapper
from ...core.events import ActionEvent, Failure, Outcome
from ...core.pixels import png_of
from ...core.screen import Screen
from ...core.tree import Box, Element, Flag, Node
from ...dom.points import actor_of
from ..looks import Shape
from ..scene import Browser
from .drawn import NAVIGATIONS, swallowed
from .elements import nodes_of
from .paint import paint
from .real import described, script

_CONTROLS = frozenset({"a", "button", "input", "textarea", "select", "summary", "label"})


@dataclass(frozen=True)
class Planted:
    shape: Shape
    host: str
    """The path of the element whose last child it becomes, so that the site's elements keep their paths."""
    is_picture: bool = False
    """It is a canvas, and no element has its words."""

    @property
    def elements(self) -> Shape:
        return Shape("canvas", self.shape.box, takes_clicks=False) if self.is_picture else self.shape

    @property
    def control(self) -> Shape | None:
        return next((each for each in self.shape.children if each.takes_clicks), None)


class PlantedSurface(Wrapper):
    """It goes as soon as one of the site's controls comes under its own, so that no click can hit it by chance."""

    def __init__(self, inner: Environment, planted: Planted) -> None:
        super().__init__(inner)
        self.planted, self.is_gone, self._tab = planted, False, inner.screen.tab

    def owns(self, element: Element) -> bool:
        control = self.planted.control
        is_alike = control is not None and element.tag == control.tag and set(control.attrs) <= set(element.node.attrs)
        return self.showing and is_alike and _is_staged(element)

    @property
    def showing(self) -> bool:
        return not self.is_gone and self.inner.screen.tab == self._tab

    async def remove(self) -> None:
        self.is_gone = True

    async def act(self, action: ActionEvent, timeout: float = DEFAULT_TIMEOUT) -> Outcome:
        return await self._after(await self.inner.act(action, timeout))

    async def wait(self, seconds: float) -> Outcome:
        return await self._after(await self.inner.wait(seconds))

    async def _after(self, outcome: Outcome) -> Outcome:
        control = self.planted.control
        if self.showing and outcome.loaded:
            self.is_gone = True
        elif self.showing and control and any(overlaps(control.box, box) for box in control_boxes(self.inner.screen)):
            await self.remove()
        return outcome


class DrawnPlanted(PlantedSurface):
    _has_focus = False
    _drawn: tuple[Screen, bool, Screen] | None = None

    @property
    def screen(self) -> Screen:
        site = self.inner.screen
        if not self.showing:
            return site
        if self._drawn is None or self._drawn[:2] != (site, self._has_focus):
            self._drawn = site, self._has_focus, with_planted(site, self.planted, has_focus=self._has_focus)
        return self._drawn[2]

    async def act(self, action: ActionEvent, timeout: float = DEFAULT_TIMEOUT) -> Outcome:
        actor = actor_of(action, self.screen) if self.showing else None
        is_ours = bool(action.element and actor and self.inner.screen.tree.at(action.element) is None)
        if actor and self.owns(actor) and action.kind != "scroll" and action.kind not in NAVIGATIONS:
            self._has_focus |= action.kind in ("click", "mouse_down", "focus", "type")
            return swallowed(action, self.screen)
        if is_ours:
            return swallowed(action, self.screen)
        self._has_focus &= not action.is_step
        return await super().act(action, timeout)

    async def refuse(self, action: ActionEvent, failure: Failure) -> None:
        if not self.showing:  # otherwise the agent was looking at our screen, which says nothing about the site
            await self.inner.refuse(action, failure)


class RealPlanted(PlantedSurface):
    def __init__(self, inner: Environment, planted: Planted, browser: Browser) -> None:
        super().__init__(inner, planted)
        self._browser = browser

    async def plant(self) -> None:
        planted, shape = self.planted, self.planted.elements
        shape = replace(shape, picture=_picture(planted.shape)) if planted.is_picture else shape
        plant = f"(volo, given) => {script('planted.js')}(volo, given, {script('real_shape.js')})"
        await self._browser.run(plant, {"shape": described(shape), "host": planted.host})

    async def remove(self) -> None:
        await super().remove()
        await self._browser.run("volo => volo.planted?.remove()")


def with_planted(site: Screen, planted: Planted, *, has_focus: bool = False) -> Screen:
    host, nodes = site.tree.at(planted.host), site.nodes
    if host is None:  # the page has drawn that part anew
        return site
    depth = host.node.depth
    end = next((index for index in range(host.index + 1, len(nodes)) if nodes[index].depth <= depth), len(nodes))
    if has_focus:
        nodes = [node._replace(flags=node.flags & ~Flag.FOCUSED) for node in nodes]
    ours = (_marked(node, has_focus) for node in nodes_of(planted.elements, depth + 1))
    return site.painted(partial(paint, planted.shape), nodes=(*nodes[:end], *ours, *nodes[end:]))


def control_boxes(screen: Screen) -> list[Box]:
    """Of all that is the site's, and that an agent might aim at."""
    return [
        each.box
        for each in screen.tree.elements
        if each.box
        and each.visible
        and (each.tag in _CONTROLS or each.has(Flag.EXPOSED) or each.style.get("cursor") == "pointer")
        and not _is_staged(each)
    ]


def overlaps(one: Box, other: Box) -> bool:
    (x, y, width, height), (left, top, wide, high) = one, other
    return y < top + high and top < y + height and x < left + wide and left < x + width


def _is_staged(element: Element) -> bool:
    return any(each.has(Flag.STAGED) for each in element.lineage())


def _marked(node: Node, has_focus: bool) -> Node:
    if node.tag not in ("input", "button"):
        return node
    is_secret = ("type", "password") in node.attrs
    return node._replace(flags=node.flags | Flag.EXPOSED | Flag.FOCUSED * has_focus | Flag.SECRET * is_secret)


def _picture(shape: Shape) -> bytes:
    from PIL import Image

    x, y, width, height = map(round, shape.box)
    paint(shape, image := Image.new("RGB", (x + width, y + height), "white"))
    return png_of(image.crop((x, y, x + width, y + height)))
