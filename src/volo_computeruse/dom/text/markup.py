"""`textContent`, `innerHTML` and `outerHTML`."""

from collections.abc import Sequence

from ...core.errors import PageError, page_error
from ...core.tree import COMMENT, DOCUMENT, TEXT, Element, Flag, Node
from .relations import ROOTS, fact, foreign_kind, words
from .traversal import preorder

_VOID = words("area base basefont bgsound br col embed frame hr img input keygen link meta param source track wbr")
_RAW_TEXT = words("iframe noembed noframes noscript plaintext script style xmp")
_TEXT_ESCAPES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;", "\xa0": "&nbsp;"})
_ATTRIBUTE_ESCAPES = _TEXT_ESCAPES | {ord('"'): "&quot;"}


def text_content(element: Element) -> str:
    below = preorder(_content(element), lambda item: _content(item) if isinstance(item, Element) else ())
    return "".join(item.text for item in below if isinstance(item, Node) and item.tag == TEXT)


def wording(element: Element) -> str:
    """Its `textContent` less scripts and styles. A long one is not kept, so only this can be read of every element."""

    def content(item: Element | Node) -> Sequence[Element | Node]:
        return item.content if isinstance(item, Element) and item.tag not in ("script", "style") else ()

    return "".join(
        item.text for item in preorder(content(element), content) if isinstance(item, Node) and item.tag == TEXT
    )


def inner_html(element: Element) -> str:
    return _serialize(_inner_pieces(element))


def outer_html(element: Element) -> str:
    """For a document, what `page.content()` gives."""
    if element.tag == DOCUMENT:
        return _serialize([element.attrs.get("doctype", ""), *element.children])
    return inner_html(element) if element.tag in ROOTS else _serialize([element])


def _serialize(pieces: list[Element | str]) -> str:
    return "".join(piece for piece in preorder(pieces, _outer_pieces) if isinstance(piece, str))


def _outer_pieces(item: Element | str) -> list[Element | str]:
    if isinstance(item, str):
        return []
    attributes = "".join(f' {name}="{value.translate(_ATTRIBUTE_ESCAPES)}"' for name, value in item.node.attrs)
    return [f"<{item.tag}{attributes}>", *([] if _is_html(item, _VOID) else [*_inner_pieces(item), f"</{item.tag}>"])]


def _inner_pieces(element: Element) -> list[Element | str]:
    if element.tag == "template":
        if (markup := fact(element, "html")) is None:
            raise _not_kept("the content of a <template>")
        return [markup]
    if _is_html(element, _VOID):
        return []
    escapes = {} if _is_html(element, _RAW_TEXT) else _TEXT_ESCAPES
    return [
        item
        if isinstance(item, Element)
        else f"<!--{item.text}-->"
        if item.tag == COMMENT
        else item.text.translate(escapes)
        for item in _content(element)
    ]


def _is_html(element: Element, tags: frozenset[str]) -> bool:
    return element.tag in tags and not foreign_kind(element)


def _content(element: Element) -> list[Element | Node]:
    if element.has(Flag.OMITTED):
        raise _not_kept(f"the text of a long <{element.tag}>")
    return element.content


def _not_kept(what: str) -> PageError:
    return page_error(f"Unsupported offline: this read includes {what}, which the recording does not keep")
