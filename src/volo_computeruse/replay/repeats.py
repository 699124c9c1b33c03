"""Recognising a second try at a write that has landed, although what it would do was never recorded."""

from collections.abc import Hashable, Sequence

from ..core.screen import Screen
from ..core.tree import Element, Flag
from ..core.urls import relative_to
from ..core.volatile import is_token_name
from ..core.writes import Write
from ..dom.forms import form_of, is_submit_button
from ..dom.text import normalize, wording
from .graph import Edge
from .keys import Key


def repeated_writes(key: Key, screen: Screen, taken: Sequence[Edge]) -> tuple[Write, ...]:
    """What landed when this run last did the same to the same control, with the same values in its form."""
    attempt = _attempt(key, screen)
    for edge in reversed(taken if attempt else ()):
        landed = tuple(write for write in edge.outcome.writes if write.landed)
        if landed and _attempt(edge.alias, edge.before.screen) == attempt:
            return landed
    return ()


def _attempt(key: Key, screen: Screen) -> Hashable:
    control = screen.tree.at(key.element)
    if control is None or key.kind not in ("click", "key"):
        return None
    form = form_of(control)
    destination = (form and form.attrs.get("action")) or relative_to(screen.origin, screen.url)
    fields = tuple(
        (field.attrs.get("name"), field.value, field.has(Flag.CHECKED))
        for field in (form or screen.tree.body).descendants()
        if field.tag in ("input", "textarea", "select") and not is_token_name(field.attrs.get("name", ""))
    )
    if form and _submits(key, control):
        return (
            destination,
            fields,
            control.attrs.get("name") if key.kind == "click" else None,
            control.attrs.get("value"),
        )
    row = next((element for element in control.lineage() if element.tag in ("li", "tr", "article")), control)
    names = tuple(pair for pair in control.node.attrs if pair[0] not in ("class", "style"))
    return key.kind, key.value, destination, fields, control.path, names, normalize(wording(row))


def _submits(key: Key, control: Element) -> bool:
    if key.kind == "key":
        return key.value == "Enter" and control.tag == "input"
    return is_submit_button(control)
