"""One screen as a picture and as lines of text. Each distinct band of a picture is encoded once."""

from collections.abc import Callable, Iterator
from functools import partial
from io import BytesIO
from itertools import islice, pairwise
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

import xxhash

from ...core.pixels import Pixels
from ...core.screen import Screen
from ...core.tree import TEXT, Element, Flag, Node
from ...core.urls import relative_to
from ...dom.aria.names import accessible_name
from ...faults.looks import WHITE, Shape
from ...faults.surfaces.paint import paint
from .film import Picture, Shot

if TYPE_CHECKING:
    from PIL.Image import Image

_BAND_HEIGHT = 96
_LOSSLESS_BYTES = 12_000
"""Pages of text and boxes are smallest without loss. Past this size a band has photographs, which are not."""
_REMEMBERED = 8192
_MOST_LINES = 2000


def shot_of(screen: Screen, scrub: Callable[[str], str], *, picture: bool = True, text: bool = True) -> Shot:
    pixels = (screen.pixels or _drawn(screen, scrub)) if picture else None
    return Shot(
        scrub(relative_to(screen.origin, screen.url)),
        scrub(screen.title),
        screen.viewport,
        f"{screen.hash} {len(screen.tree.staged)}",
        _picture(pixels) if pixels else None,
        is_drawn=bool(pixels and not screen.pixels),
        text=_text(screen, scrub) if text else None,
    )


def _text(screen: Screen, scrub: Callable[[str], str]) -> str:
    """A secret may have line breaks, so they go only once it has."""
    lines = scrub(screen.cached("lines", lambda: "\0".join(islice(_lines(screen), _MOST_LINES)))).split("\0")
    return "\n".join(" ".join(line.split()) for line in lines)


def _lines(screen: Screen) -> Iterator[str]:
    for element in screen.tree.elements:
        if not element.visible or any(each.has(Flag.MASKED) for each in element.lineage()):
            continue
        words = " ".join(each.text for each in element.content if isinstance(each, Node) and each.tag == TEXT)
        if element.input_type in ("checkbox", "radio"):
            yield f"{_name(element)}: {'checked' if element.has(Flag.CHECKED) else 'not checked'}"
        elif element.is_text_field or element.tag == "select":
            yield f"{_name(element)}: {_held(element) or '(empty)'}"
        elif words.strip():
            yield words


def _name(field: Element) -> str:
    return f"[{accessible_name(field) or field.attrs.get('name') or field.tag}]"


def _held(field: Element) -> str:
    return "*" * 6 if field.has(Flag.SECRET) and field.value else field.value


def _drawn(screen: Screen, scrub: Callable[[str], str]) -> Pixels | None:
    """The recorded form, then the text in its fields, and then whatever faults have laid over it."""
    if not (screen.sketch and (pixels := screen.sketch.base.pixels)):
        return None
    for recorded in screen.sketch.base.tree.elements:
        field = screen.tree.at(recorded.path) if recorded.is_text_field else None
        if field and recorded.box and (text := scrub(_held(field))) != _held(recorded):
            x, y, width, height = recorded.box
            fits = int(width // 8 * max(height // 24, 1))
            words = Shape("div", (x + 8, y + 3, width - 16, height - 6), text[:fits], size=15, align="left")
            paper = Shape("div", (x + 3, y + 3, width - 6, height - 6), fill=WHITE, children=(words,))
            pixels = pixels.painted(partial(paint, paper))
    for coat in screen.sketch.coats:
        pixels = pixels.painted(coat)
    return pixels


_by_source: WeakKeyDictionary[Pixels, Picture] = WeakKeyDictionary()
_by_content: dict[tuple[int, bytes], bytes] = {}


def _picture(pixels: Pixels) -> Picture:
    if pixels not in _by_source:
        image = pixels.image()
        edges = pairwise([*range(0, image.height, _BAND_HEIGHT), image.height])
        _by_source[pixels] = Picture(tuple(_band(image.crop((0, top, image.width, end))) for top, end in edges))
    return _by_source[pixels]


def _band(image: "Image") -> bytes:
    key = image.width, xxhash.xxh3_128_digest(image.tobytes())
    _by_content[key] = _by_content.pop(key, b"") or _encoded(image)  # now the newest
    if len(_by_content) > _REMEMBERED:
        del _by_content[next(iter(_by_content))]
    return _by_content[key]


def _encoded(image: "Image") -> bytes:
    image.save(exact := BytesIO(), "WEBP", lossless=True, method=2, quality=20)
    if exact.tell() <= _LOSSLESS_BYTES:
        return exact.getvalue()
    image.save(rough := BytesIO(), "WEBP", method=2, quality=70)
    return min(exact.getvalue(), rough.getvalue(), key=len)
