"""An element's ARIA states, and the roles that can have each."""

from typing import Literal

from ...core.tree import Element, Flag
from ..text.javascript import to_number, trim
from ..text.relations import parent_or_host, words
from ..text.traversal import nearest, remembered
from .roles import is_natively_disabled, role

Tristate = bool | Literal["mixed"]
_FIELDS = words("input select textarea")
_ENTRY_ROLES = words(
    "checkbox columnheader combobox gridcell listbox radiogroup rowheader searchbox spinbutton switch textbox"
)
_READONLY_ROLES = _ENTRY_ROLES | words("grid slider treegrid")
ROLES_WITH = {
    "checked": words("checkbox menuitemcheckbox menuitemradio option radio switch treeitem"),
    "disabled": _READONLY_ROLES
    | words("""application button group link menu menubar menuitem menuitemcheckbox menuitemradio option radio row
    scrollbar separator tab tablist toolbar tree treeitem"""),
    "expanded": words("""application button checkbox columnheader combobox gridcell link listbox menuitem
    menuitemcheckbox menuitemradio row rowheader switch tab treeitem"""),
    "invalid": _ENTRY_ROLES | words("application slider tree"),
    "level": words("heading listitem row treeitem"),
    "pressed": words("button"),
    "required": _ENTRY_ROLES | words("tree treegrid"),
    "selected": words("columnheader gridcell option row rowheader tab treeitem"),
}
_HEADING_LEVELS = {f"h{number}": number for number in range(1, 7)}
_nearest_deciding_disabled = nearest(
    lambda element: element.attrs.get("aria-disabled", "").lower() in ("true", "false"), parent_or_host
)


@remembered
def is_disabled(element: Element) -> bool:
    if is_natively_disabled(element):
        return True
    decider = _nearest_deciding_disabled(element) if role(element) in ROLES_WITH["disabled"] else None
    return decider is not None and _aria(decider, "disabled") == "true"


def is_readonly(element: Element) -> bool | None:
    """None for an element that cannot be edited at all."""
    if element.tag in _FIELDS:
        return "readonly" in element.attrs
    if role(element) in _READONLY_ROLES:
        return _aria(element, "readonly") == "true"
    return False if element.has(Flag.CONTENT_EDITABLE) else None


def is_checked(element: Element) -> Tristate | None:
    """None for an element that cannot be checked."""
    if element.tag == "input" and element.has(Flag.INDETERMINATE):
        return "mixed"
    if element.input_type in ("checkbox", "radio"):
        return element.has(Flag.CHECKED)
    return _tristate(element, "checked") if role(element) in ROLES_WITH["checked"] else None


def state(element: Element, name: str) -> bool | int | str | None:
    """A state named in ROLES_WITH, of an element whose role has it."""
    match name:
        case "checked":
            return is_checked(element) or False
        case "disabled":
            return is_disabled(element)
        case "expanded" if element.tag == "details":
            return "open" in element.attrs
        case "expanded" if "aria-expanded" not in element.attrs:
            return None
        case "invalid":
            kind = _aria(element, "invalid")
            return kind if kind in ("grammar", "spelling") else bool(trim(kind)) and kind != "false"
        case "level":
            level = to_number(_aria(element, "level"))
            return _HEADING_LEVELS.get(element.tag) or (int(level) if level >= 1 and level.is_integer() else 0)
        case "pressed":
            return _tristate(element, "pressed")
        case "required" if element.tag in _FIELDS and "required" in element.attrs:
            return True
        case "selected" if element.tag == "option":
            return element.has(Flag.CHECKED)
    return _aria(element, name) == "true"


def _aria(element: Element, name: str) -> str:
    return element.attrs.get(f"aria-{name}", "").lower()


def _tristate(element: Element, name: str) -> Tristate:
    value = _aria(element, name)
    return "mixed" if value == "mixed" else value == "true"
