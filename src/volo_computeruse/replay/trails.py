"""What a run has done in the documents that are open, which their scripts may remember without showing it.

The last page of a wizard looks the same whatever was chosen on the first. So an action recorded in one state answers
for another run in that state only if both have the same trail.
"""

from typing import TYPE_CHECKING, NamedTuple

from ..core.tree import Flag
from .keys import Key

if TYPE_CHECKING:
    from .graph import Edge

_LEAVES_NO_MARK = frozenset(
    {
        "wait",
        "end",
        "evaluate",
        "screenshot",
        "switch_tab",
        "hover",
        "mouse_move",
        "scroll",
        "focus",
        "blur",
        "select_text",
    }
)
_EDITS = frozenset({"type", "keystrokes", "insert_text", "check", "uncheck", "select", "click"})
_MOVES_THE_FOCUS = ("Tab", "Shift+Tab")


class Mark(NamedTuple):
    tab: int
    content: str
    """What the page said and held at the time, so that values which then left the screen are part of the mark."""
    action: Key


Trail = tuple[Mark, ...]
"""In order of last occurrence: going round a loop again adds nothing."""


def trail_after(trail: Trail, edge: "Edge") -> Trail:
    screen = edge.before.screen
    if edge.outcome.loaded:
        return tuple(mark for mark in trail if mark.tab != screen.tab)
    if not edge.leaves_a_mark:
        return trail
    new = Mark(screen.tab, edge.content, edge.alias)
    return (*(mark for mark in trail if mark != new), new)


def leaves_a_mark(edge: "Edge") -> bool:
    key = edge.alias
    if key.kind in _LEAVES_NO_MARK or (key.kind == "key" and key.value in _MOVES_THE_FOCUS):
        return False
    is_edit = key.kind in _EDITS or (key.kind == "key" and (len(key.value) == 1 or key.value == "Backspace"))
    return not (is_edit and _shows_in_its_field(edge))


def ignores_the_trail(edge: "Edge") -> bool:
    """Whether the action leaves the document for an address that does not depend on what was done in it."""
    if not edge.outcome.loaded or edge.outcome.writes:
        return False
    target = edge.before.screen.tree.at(edge.alias.element) if edge.key.kind == "click" else None
    address = target.attrs.get("href", "#") if target and target.tag == "a" else "#"
    return edge.key.kind in ("navigate", "reload") or not address.startswith(("#", "javascript:"))


def _shows_in_its_field(edge: "Edge") -> bool:
    key = edge.alias
    old, new = (vertex.steady.tree.at(key.element) for vertex in (edge.before, edge.after))
    if not (old and new and new.visible and new.tag == old.tag and new.tag in ("input", "textarea", "select")):
        return False
    if any(old.attrs.get(name) != new.attrs.get(name) for name in ("id", "name", "type", "placeholder")):
        return False
    if any(each.has(Flag.MASKED) for each in new.lineage()):
        return False  # no hash says what it holds
    if key.kind == "type":
        return new.value == key.value
    only_focused = key.kind == "click" and new.is_text_field
    return only_focused or (old.value, old.has(Flag.CHECKED)) != (new.value, new.has(Flag.CHECKED))
