"""Taking known secrets out of a screen's nodes, and finding the pixels that showed them."""

import html
import re
from bisect import bisect_right
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache, partial
from itertools import accumulate
from typing import TYPE_CHECKING

from ..core.events import ActionEvent
from ..core.pixels import Pixels
from ..core.screen import Screen
from ..core.tree import DOCUMENT, TEXT, Box, Flag, Node, Pairs
from ..core.volatile import is_token_name
from .secrets import ISSUED, Secrets

if TYPE_CHECKING:
    from PIL.Image import Image

_SHOWN_ATTRS = frozenset({"placeholder", "alt", "label"})
_SHORTEST_SPLIT = 8
"""A shorter secret could be spelled by chance, by the end of one text and the start of the next."""
_MARKUP_FIELD = re.compile(r"""<(?:input|meta)\s(?:[^>"']|"[^"]*"|'[^']*')*>""", re.I)
_MARKUP_ATTR = re.compile(r"""([\w-]+)=("[^"]*"|'[^']*'|[^\s>]+)""")


def scrub_screen(
    screen: Screen, secrets: Secrets, scrub: Callable[[str], str], fields: Mapping[int, str] | None = None
) -> tuple[Screen, list[Box]]:
    """The clean screen, and the boxes to black out. `fields` has what each secret field keeps, by its index."""
    fields = fields or {}
    nodes, hidden, parents = list[Node](), list[Box](), dict[int, Node]()
    rejoined = _split_secrets(screen.nodes, secrets)
    # Only a URL or generated content can hold a page's text.
    scrub_style = lru_cache(maxsize=None)(
        partial(_scrubbed, scrub=lambda value: scrub(value) if '"' in value else value)
    )
    for index, node in enumerate(screen.nodes):
        parents[node.depth] = node
        text, attrs, flags, state = rejoined.get(index, node.text), node.attrs, node.flags, node.state
        if index in fields:
            text, attrs = fields[index], _with_value(attrs, secrets.token_for)
        elif node.tag in ("input", "meta") and _holds_token(dict(attrs)):
            text, attrs = text and ISSUED, _with_value(attrs, lambda _: ISSUED)
        elif node.tag == "template" or (node.tag == TEXT and parents[node.depth - 1].tag == "noscript"):
            text, state = _markup(text, secrets), tuple((name, _markup(value, secrets)) for name, value in state)
        text = text and scrub(text)
        if index in fields or (node.tag == "input" and text != node.text and text.startswith("<password:")):
            flags |= Flag.SECRET
        attrs = attrs and _scrubbed(attrs, scrub)
        style = node.style and scrub_style(node.style)
        drawn = dict(state).get("drawn", "") if state else ""
        state = state and tuple((name, scrub(value)) for name, value in state if name != "drawn")
        if drawn and scrub(drawn) != drawn:
            state = (("pixels", ISSUED),)
        changed_attrs = set() if attrs == node.attrs else {name for name, _ in set(attrs) - set(node.attrs)}
        is_shown = changed_attrs & _SHOWN_ATTRS or (drawn and scrub(drawn) != drawn)
        if node.tag != DOCUMENT and (is_shown or text != node.text or style != node.style):
            hidden += _boxes_showing(node, parents)
        box = None if node.tag == TEXT else node.box  # a text's box served only for blacking it out
        clean = Node(node.depth, node.tag, text, attrs, flags, box, style, state)
        nodes.append(node if clean == node else clean)
    tabs = tuple(tab._replace(url=scrub(tab.url), title=scrub(tab.title)) for tab in screen.tabs)
    return screen.changed(nodes=tuple(nodes), url=scrub(screen.url), title=scrub(screen.title), tabs=tabs), hidden


def black_out(boxes: Sequence[Box]) -> "partial[None]":
    return partial(_fill, boxes)


def black_out_shot(png: bytes, screen: Screen, action: ActionEvent, boxes: Sequence[Box]) -> bytes:
    """For a full-page or element screenshot, whose corner is not the viewport's."""
    element = screen.tree.at(action.element)
    left, top = element.box[:2] if element and element.box else (-screen.scroll[0], -screen.scroll[1])
    if not element and not action.options.get("full_page"):
        left = top = 0
    moved = [(x - left, y - top, width, height) for x, y, width, height in boxes]
    return Pixels(png).painted(black_out(moved)).png() if boxes else png


def _scrubbed(pairs: Pairs, scrub: Callable[[str], str]) -> Pairs:
    """The same object if it holds no secret, so that screens go on sharing it."""
    clean = tuple([(name, scrub(value)) for name, value in pairs])
    return pairs if clean == pairs else clean


def _fill(boxes: Sequence[Box], image: "Image") -> None:
    for x, y, width, height in boxes:
        image.paste((40, 40, 40), (int(x), int(y), int(x + width) + 1, int(y + height) + 1))


def _boxes_showing(node: Node, parents: dict[int, Node]) -> list[Box]:
    """An option has no box, but its select shows it. Nor has a stored text, but its parent has."""
    above = [parents[depth] for depth in range(node.depth - 1, 0, -1)]
    holders = [parent for parent in above if parent.tag == "select"] + above[: node.tag == TEXT]
    return [each.box for each in (node, *holders) if each.box][:1]


def _split_secrets(nodes: Sequence[Node], secrets: Secrets) -> dict[int, str]:
    """New text for the nodes that a secret runs across, as when a search highlights a part of it."""
    every = [index for index, node in enumerate(nodes) if node.tag == TEXT]
    indexes = [index for index in every if nodes[index].box] or every  # a stored text has no box
    texts = [nodes[index].text for index in indexes]
    starts, whole = [0, *accumulate(map(len, texts))], "".join(texts)
    changed: dict[int, str] = {}
    for begin, end in reversed(secrets.find(whole)):
        first, last = bisect_right(starts, begin) - 1, bisect_right(starts, end - 1) - 1
        if first != last and end - begin >= _SHORTEST_SPLIT:
            for place in range(first, last + 1):
                text, start = changed.get(indexes[place], texts[place]), starts[place]
                head = text[: begin - start] + secrets.scrub(whole[begin:end]) if place == first else ""
                changed[indexes[place]] = head + (text[end - start :] if place == last else "")
    return changed


def _markup(source: str, secrets: Secrets) -> str:
    """HTML that is kept as text, without the values of its password and token fields."""

    def clean(field: re.Match[str]) -> str:
        attrs = {name.lower(): html.unescape(value.strip("\"'")) for name, value in _MARKUP_ATTR.findall(field[0])}
        if attrs.get("type", "").lower() == "password":
            token = secrets.token_for(attrs.get("value", ""))
        elif _holds_token(attrs):
            token = ISSUED
        else:
            return field[0]
        return _MARKUP_ATTR.sub(
            lambda attr: f'{attr[1]}="{token}"' if attr[1].lower() in ("value", "content") else attr[0], field[0]
        )

    return _MARKUP_FIELD.sub(clean, source)


def _with_value(attrs: Pairs, change: Callable[[str], str]) -> Pairs:
    return tuple((name, change(value) if name in ("value", "content") else value) for name, value in attrs)


def _holds_token(attrs: dict[str, str]) -> bool:
    return (
        attrs.get("type", "hidden") == "hidden"
        and is_token_name(attrs.get("name", ""))
        and ("type" in attrs or "content" in attrs)
    )
