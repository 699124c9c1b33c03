"""What faults put on the screen. One description gives the elements, the pixels and the real DOM."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass
from functools import lru_cache, partial
from importlib.resources import files
from typing import TYPE_CHECKING, Any

from ..core.pixels import Pixels
from ..core.screen import Screen
from ..core.tree import DOCUMENT, TEXT, Box, Flag, Node, Pairs
from .base import Browser

if TYPE_CHECKING:
    from PIL.Image import Image
    from PIL.ImageFont import FreeTypeFont, ImageFont

Colour = tuple[int, int, int, int]
WHITE: Colour = (255, 255, 255, 255)
INK: Colour = (30, 35, 45, 255)


@dataclass(frozen=True)
class Prop:
    tag: str
    box: Box
    text: str = ""
    attrs: Pairs = ()
    fill: Colour | None = None
    ink: Colour = INK
    size: int = 16
    children: tuple["Prop", ...] = ()
    solid: bool = True
    """Whether it takes clicks."""

    def nodes(self, depth: int) -> Iterator[Node]:
        flags = Flag.VISIBLE | Flag.STAGED | (Flag.EXPOSED if self.tag == "button" else 0)
        style = (("display", "block"), ("visibility", "visible"), ("pointer-events", "auto" if self.solid else "none"))
        yield Node(depth, self.tag, "", self.attrs, flags, self.box, style)
        if self.text:
            yield Node(depth + 1, TEXT, self.text)
        for child in self.children:
            yield from child.nodes(depth + 1)

    def paint(self, image: "Image") -> None:
        from PIL import ImageDraw

        x, y, width, height = self.box
        canvas = ImageDraw.Draw(image, "RGBA")
        if self.fill:
            canvas.rectangle((x, y, x + width - 1, y + height - 1), self.fill)
        if self.text:
            font, lines = _font(self.size), [""]
            for word in self.text.split():
                if lines[-1] and font.getlength(f"{lines[-1]} {word}") > width - 16:
                    lines.append("")
                lines[-1] = f"{lines[-1]} {word}".lstrip()
            canvas.multiline_text(
                (x + width / 2, y + height / 2), "\n".join(lines), self.ink, font, "mm", align="center"
            )
        for child in self.children:
            child.paint(image)


@lru_cache(maxsize=8)
def _font(size: int) -> "FreeTypeFont | ImageFont":
    from PIL import ImageFont

    return ImageFont.load_default(size)


def whole(screen: Screen) -> Box:
    return 0, 0, *screen.viewport


def with_prop(screen: Screen, prop: Prop) -> Screen:
    """The prop goes last in the body, so that the site's elements keep their paths."""
    body, nodes = screen.tree.body, screen.nodes
    end = next(
        (index for index in range(body.index + 1, len(nodes)) if nodes[index].depth <= body.node.depth), len(nodes)
    )
    pixels = screen.pixels and screen.pixels.painted(prop.paint)
    return screen.changed(nodes=(*nodes[:end], *prop.nodes(body.node.depth + 1), *nodes[end:]), pixels=pixels)


def in_place_of(screen: Screen, prop: Prop, *, url: str, title: str) -> Screen:
    """A page with nothing on it but the prop."""
    shell = (
        Node(0, DOCUMENT, attrs=(("url", url), ("title", title), ("base", url))),
        Node(1, "html", flags=Flag.VISIBLE, box=whole(screen)),
        Node(2, "body", flags=Flag.VISIBLE, box=whole(screen)),
    )
    tabs = tuple(tab._replace(url=url, title=title) if tab.id == screen.tab else tab for tab in screen.tabs)
    pixels = Pixels(partial(_blank, screen.viewport)).painted(prop.paint)
    return screen.changed(nodes=(*shell, *prop.nodes(3)), url=url, title=title, tabs=tabs, scroll=(0, 0), pixels=pixels)


def _blank(size: tuple[int, int]) -> "Image":
    from PIL import Image

    return Image.new("RGB", size, "white")


async def stage(browser: Browser, prop: Prop, **behaviour: Any) -> None:
    """Put the prop into the real DOM. stage.js lists the behaviours."""
    await browser.run(files(__package__).joinpath("stage.js").read_text("utf-8"), {"prop": asdict(prop), **behaviour})
