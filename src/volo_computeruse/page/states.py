"""An element's states, as Playwright judges them before it acts."""

from collections.abc import Callable, Iterator
from itertools import takewhile

from ..core.errors import page_error
from ..core.tree import DOCUMENT, Element, Flag
from ..dom import aria
from ..dom.text.relations import document_of, foreign_kind
from ..dom.text.traversal import remembered

FIELDS = ("input", "textarea", "select")
_CONTROL_ROLES = ("button", "checkbox", "radio")
_OWN_TARGETS = (*FIELDS, "a", "button", "option", "optgroup")


@remembered
def control_of(element: Element) -> Element:
    """The element whose state counts: the button or checkbox around this one, or the control of its label."""
    if element.tag in FIELDS or element.has(Flag.CONTENT_EDITABLE):
        return element
    for above in _closest_first(element):
        if above.tag == "button" or above.attrs.get("role") in _CONTROL_ROLES:
            return above
    if element.tag in _OWN_TARGETS or element.attrs.get("role") == "link":
        return element
    label = next((above for above in _closest_first(element) if above.tag == "label"), None)
    return (label and aria.labelled_control(label)) or element


@remembered
def is_visible(element: Element) -> bool:
    if not element.visible:
        return False
    return DOCUMENT not in element.path or all(above.visible for above in element.lineage() if above.content_document)


def is_rendered(element: Element) -> bool:
    return not element.has(Flag.UNRENDERED)


@remembered
def is_enabled(element: Element) -> bool:
    return not aria.is_disabled(control_of(element))


def is_editable(element: Element) -> bool:
    control = control_of(element)
    if (readonly := aria.is_readonly(control)) is None:
        raise page_error("Error: Element is not an <input>, <textarea>, <select> or [contenteditable], by tag or role")
    return not readonly and not aria.is_disabled(control)


@remembered
def is_interactive(element: Element) -> bool:
    in_its_document = takewhile(lambda above: above.tag != DOCUMENT, control_of(element).lineage())
    return not any("inert" in above.attrs for above in in_its_document)


def checked_state(element: Element) -> bool | str:
    """True, False or "mixed"."""
    if (state := aria.is_checked(control_of(element))) is None:
        raise page_error("Error: Not a checkbox or radio button")
    return state


def is_checked(element: Element) -> bool:
    state, control = checked_state(element), control_of(element)
    # A native box that shows as mixed is still checked or not underneath.
    return control.has(Flag.CHECKED) if control.tag == "input" and state == "mixed" else state is True


def is_focused(element: Element, focused: Element | None) -> bool:
    """A shadow host or frame element counts as focused along with what is inside it."""
    if element.tag == "body" and document_of(element).parent is focused:  # nothing inside its document has the focus
        return True
    if focused is None:
        return False
    if element is focused:
        return True
    return any(above.parent is element and above.tag.startswith("#") for above in focused.lineage())


def field_value(element: Element) -> str:
    control = control_of(element)
    if control.tag not in FIELDS:
        raise page_error("Error: Node is not an <input>, <textarea> or <select> element")
    return control.value


def attribute(element: Element, name: str) -> str | None:
    return element.attrs.get(name if foreign_kind(element) else name.lower())


def _closest_first(element: Element) -> Iterator[Element]:
    """The element and its ancestors, as far as the DOM's `closest` looks."""
    return takewhile(lambda above: not above.tag.startswith("#"), element.lineage())


CHECKS: dict[str, Callable[[Element], bool]] = {
    "visible": is_visible,
    "rendered": is_rendered,
    "enabled": is_enabled,
    "editable": is_editable,
    "interactive": is_interactive,
}
