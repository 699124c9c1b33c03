"""The refs of an `ai` snapshot. Each is a digest of what its element is and where, so it needs no history."""

from xxhash import xxh3_64_intdigest

from ..screen import Screen
from ..text.dom import ROOTS, parent_or_host
from ..text.javascript import normalize
from ..text.styles import inherited
from ..text.traversal import nearest, remembered
from ..tree import TEXT, Element, Flag, Node
from .names import accessible_name
from .roles import role

_SMALLEST = 10**9
_enclosing_item = nearest(lambda element: role(element) in ("article", "listitem", "row"), parent_or_host)


@remembered
def ref_of(element: Element) -> str | None:
    """None for an element that a pointer could not act on."""
    if element.tag in ROOTS or not element.visible:
        return None
    if element.tag not in ("iframe", "frame") and inherited(element, "pointer-events") == "none":
        return None
    # When a row is deleted the next takes its path, and its buttons have the same names. Its first words differ.
    item = _enclosing_item(element)
    facts = (element.path, role(element) or "", accessible_name(element), _first_words(item) if item else "")
    digest = xxh3_64_intdigest("\0".join(facts).encode("utf-8", "replace"))
    return f"e{_SMALLEST + digest % (9 * _SMALLEST)}"


def element_with_ref(screen: Screen, ref: str) -> Element | None:
    if "aria_refs" not in screen.memo:
        screen.memo["aria_refs"] = {ref_of(element): element for element in screen.tree.elements}
    found: Element | None = screen.memo["aria_refs"].get(ref)
    return found


@remembered
def _first_words(item: Element) -> str:
    stack: list[Element | Node] = [item]
    while stack:
        each = stack.pop()
        if isinstance(each, Element):
            if not each.has(Flag.MASKED | Flag.UNRENDERED | Flag.CONTENT_EDITABLE):
                stack += reversed(each.content)
        elif each.tag == TEXT and (text := normalize(each.text)):
            return text
    return ""
