"""When two actions are the same action."""

from typing import NamedTuple

from ..core.events import ActionEvent
from ..core.screen import Screen
from ..core.urls import relative_to
from ..core.volatile import without_address
from ..dom.points import control_at, field_at, part_at

_TO_THE_FOCUS = frozenset({"key", "keystrokes"})
_TRIPLE = '{"click_count": 3}'


class Key(NamedTuple):
    """An action on an element, whatever selector found it."""

    kind: str
    element: str | None
    point: tuple[float, float] | None
    value: str
    options: str
    under: str = ""
    """The fault that the site is under."""


def key_of(action: ActionEvent, origin: str) -> Key:
    if action.call:  # the site may be at another address in each run
        value, options = (without_address(each, origin) for each in (action.value, action.options_key))
        return Key(action.kind, None, None, value, options)
    value = relative_to(origin, action.value) if action.kind == "navigate" else action.value
    return Key(action.kind, action.element, action.point, "" if action.kind == "select" else value, action.options_key)


def alias_of(key: Key, screen: Screen) -> Key:
    """The same action addressed by element, where it came by point or went to the focus."""
    if key.element is None and key.kind in _TO_THE_FOCUS and (focused := screen.tree.focused):
        return key._replace(element=focused.path)
    if not (key.point and key.kind == "click"):
        return key
    if control := control_at(screen, key.point):
        return key._replace(element=control.path, point=None)
    if part := part_at(screen, key.point):
        return key._replace(element=part[0].path, point=None, value=" ".join(each.path for each in part[1]) or "itself")
    if key.options == _TRIPLE and (field := field_at(screen, key.point)) and field.tag == "input":  # it selects all
        return key._replace(element=field.path, point=None)
    return key
