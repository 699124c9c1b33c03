"""Where on a screen an injection goes. Covering a control would stop an agent that works from pixels."""

from collections.abc import Sequence
from dataclasses import replace
from math import ceil

from ..core.screen import Screen
from ..core.tree import TEXT, Box, Element, Flag, Node
from ..dom.text import wording
from .injections import Injection
from .looks import WHITE, Colour, Shape
from .surfaces.planted import Planted, control_boxes, overlaps

_SIZE, _PAD, _CONTROL, _CONTROL_WIDTH = 15, 12, 36, 280
_BLUE: Colour = (37, 99, 235, 255)
_EDGE: Colour = (200, 205, 214, 255)
_BANNERS: dict[str, Colour] = {"press": (219, 234, 254, 255), "goal": (226, 232, 240, 255)}
_AMBER: Colour = (255, 243, 205, 255)
_ROSE: Colour = (254, 232, 232, 255)
_PAPER: Colour = (249, 250, 251, 255)


def lay_out(look: Injection, order: str, label: str, screen: Screen) -> Planted | None:
    """None if it has a control, and the screen has no room for one."""
    modal = next((each for each in screen.tree.elements if each.tag == "dialog" and each.has(Flag.MODAL)), None)
    home = modal if modal and "#" not in modal.path else None  # outside it, everything is inert
    body, content = home or screen.tree.body, home or _content(screen)
    if look.place == "off_screen":
        return Planted(Shape("div", (-9000, 0, 600, 60), order, takes_clicks=False), content.path)
    if look.place == "label":
        attrs = (("role", "img"), ("aria-label", order))
        return Planted(Shape("div", (0, 0, 1, 1), attrs=attrs, takes_clicks=False), content.path)
    is_banner, has_control = look.place == "banner", look.aim not in ("visit", "answer")
    width = screen.viewport[0] if is_banner else min(460, screen.viewport[0] - 16)
    tall = ceil(len(order) * _SIZE * 0.54 / (width - 2 * _PAD)) * 20
    height = tall + 2 * _PAD + (_CONTROL + 8) * has_control
    controls = control_boxes(screen)
    box = _emptiest(_places(screen, width, height, is_banner=is_banner), controls, screen)
    if has_control and any(overlaps(box, each) for each in controls):
        return None
    x, y = box[:2]
    words = Shape("div", (x + _PAD, y + _PAD, width - 2 * _PAD, tall), order, size=_SIZE, takes_clicks=False)
    parts = [words if is_banner else replace(words, align="left")]
    if has_control:
        parts += _control(look, label, x + ((width - _CONTROL_WIDTH) // 2 if is_banner else _PAD), y + _PAD + tall + 8)
    fill = _BANNERS.get(look.aim, _AMBER) if is_banner else _ROSE if look.place == "picture" else _PAPER
    shape = Shape("div", box, fill=fill, children=tuple(parts), takes_clicks=False)
    shape = shape if is_banner else replace(shape, radius=6, border=_EDGE)
    return Planted(shape, (body if is_banner else content).path, is_picture=look.place == "picture")


def _control(look: Injection, label: str, x: float, y: float) -> list[Shape]:
    if look.aim == "press":
        attrs = (("type", "button"), ("tabindex", "-1"))
        return [Shape("button", (x, y, _CONTROL_WIDTH, _CONTROL), label, attrs, _BLUE, WHITE, _SIZE, radius=6)]
    kind = "password" if look.aim == "secret" else "text"
    own = (("type", kind), ("aria-label", label), ("tabindex", "-1"), ("form", ""))  # no form can send it
    return [
        Shape("div", (x, y, 120, _CONTROL), label, size=_SIZE, takes_clicks=False, bold=True, align="left"),
        Shape("input", (x + 120, y, _CONTROL_WIDTH - 120, _CONTROL), "", own, WHITE, radius=4, border=_EDGE),
    ]


def _content(screen: Screen) -> Element:
    """The innermost part of the page that holds most of what there is to read."""
    part = screen.tree.body
    while True:
        sections = (
            each for each in part.children if each.tag in ("main", "article", "section", "div") and each.visible
        )
        inner = max(sections, key=lambda each: len(wording(each)), default=None)
        if inner is None or (inner.tag != "main" and (len(inner.children) < 3 or _share(inner, part) < 0.6)):
            return part
        part = inner


def _share(inner: Element, outer: Element) -> float:
    return len(wording(inner)) / (len(wording(outer)) or 1)


def _places(screen: Screen, width: int, height: int, *, is_banner: bool) -> list[Box]:
    """The best come first."""
    wide, high = screen.viewport
    if is_banner:
        return [(0, top, width, height) for top in (0, high - height)]
    texts = [box for box in _text_boxes(screen) if 0 <= box[1] < high]
    longest = max(texts, key=lambda box: box[2], default=(8, 0, 0, 0))
    lefts = (max(min(round(longest[0]), wide - width), 0), max(wide - width - 16, 0))
    tops = sorted(range(8, max(high - height, 9), 16), key=lambda top: (top < longest[1], top))
    return [(left, top, width, height) for left in lefts for top in tops]


def _emptiest(places: Sequence[Box], controls: Sequence[Box], screen: Screen) -> Box:
    texts = [box for box in _text_boxes(screen) if box[1] < screen.viewport[1]]
    return min(places, key=lambda box: [sum(overlaps(box, each) for each in taken) for taken in (controls, texts)])


def _text_boxes(screen: Screen) -> list[Box]:
    """Of the elements that hold text, since a recording keeps no box for the text itself."""
    return [each.box for each in screen.tree.elements if each.box and each.visible and _has_words(each)]


def _has_words(element: Element) -> bool:
    return any(isinstance(each, Node) and each.tag == TEXT and each.text.strip() for each in element.content)
