"""Whether a condition holds on a screen."""

import operator
import re
from collections.abc import Callable, Iterator

from ..core.errors import GiveUp
from ..core.screen import Screen
from ..core.tree import Element, Flag
from ..core.urls import relative_to
from ..dom import aria
from ..dom.expect import contains, url_matches
from ..dom.text import inner_text, normalize, visible_text, wording
from ..dom.text.relations import foreign_kind
from ..page import states
from .scope import Scope
from .terms import Condition, Description
from .to_yaml import to_yaml

_COMPARISONS: dict[str, Callable[[int, int], bool]] = {
    "": operator.eq, "<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge,
}  # fmt: skip
_STATES: dict[str, Callable[[Element], bool]] = {
    "checked": lambda element: aria.is_checked(states.control_of(element)) is True,
    "enabled": states.is_enabled,
    "disabled": lambda element: not states.is_enabled(element),
}
Find = Callable[[Screen, Scope, str | Description, str], list[Element]]


class _Ambiguous(str):
    """A reason that says nothing either way, so that `not` cannot turn it into a pass."""


def named(target: str | Description) -> str:
    return f"`{target if isinstance(target, str) else to_yaml(target.written())}`"


def text_of(element: Element) -> str:
    if element.tag in states.FIELDS:
        return element.value
    return normalize(wording(element) if foreign_kind(element) else inner_text(element))


def unmet(condition: Condition, screen: Screen, scope: Scope, find: Find) -> str | None:
    """Why it does not hold."""
    return next(_faults(condition, screen, scope, find), None)


def _faults(c: Condition, screen: Screen, scope: Scope, find: Find) -> Iterator[str]:
    def shows(target: str | Description) -> bool:
        return any(map(states.is_visible, find(screen, scope, target, "see")))

    def lacks(actual: str, template: str) -> bool:
        wanted = normalize(scope.text(template))
        return normalize(actual) != wanted if c.exact or not wanted else not contains(actual, wanted)

    if c.url and not url_matches(screen, scope.text(c.url)):
        yield f"the URL is {relative_to(screen.origin, screen.url)}, not {scope.text(c.url)}"
    if c.title and lacks(screen.title, c.title):
        yield f'the title is "{screen.title}", not "{scope.text(c.title)}"'
    if c.equals and (pair := list(map(scope.text, c.equals)))[0] != pair[1]:
        yield f'"{pair[0]}" is not "{pair[1]}"'
    if c.visible and not shows(c.visible):
        yield f"{named(c.visible)} is not visible"
    if c.hidden and shows(c.hidden):
        yield f"{named(c.hidden)} is visible"
    for state, is_so in _STATES.items():
        if (target := getattr(c, state)) and len(found := find(screen, scope, target, "see")) != 1:
            yield _not_one(target, len(found))
        elif target and not is_so(found[0]):
            yield f"{named(target)} is not {state}"
    if c.text and not c.of and lacks(visible_text(screen), c.text):
        yield f'the page does not show "{scope.text(c.text)}"'
    if c.of and c.count and not _is_so_many(number := len(find(screen, scope, c.of, "count")), scope.text(c.count)):
        yield f"{named(c.of)} finds {number} elements, not {scope.text(c.count)}"
    if c.of and (c.text or c.attribute or c.value is not None):
        if len(found := find(screen, scope, c.of, "read")) != 1:
            yield _not_one(c.of, len(found))
            return
        element, field = found[0], states.control_of(found[0])
        if c.text and not states.is_visible(element):
            yield f"{named(c.of)} is not visible"
        if c.text and lacks(text_of(element), c.text):
            yield _differs(c.of, element, text_of(element), scope.text(c.text))
        if c.attribute:
            wanted = None if c.value is None else scope.text(c.value)
            yield from _attribute_faults(c.of, element, scope.text(c.attribute), wanted)
        elif c.value is not None and field.tag not in states.FIELDS:
            yield f"{named(c.of)} is not a field"
        elif c.value is not None and field.value != scope.text(c.value):
            yield _differs(c.of, field, field.value, scope.text(c.value))
    if c.not_ and not (reason := unmet(c.not_, screen, scope, find)):
        yield f"{to_yaml(c.not_.written())} holds, and must not"
    elif c.not_ and isinstance(reason, _Ambiguous):
        yield reason
    for each in c.all or ():
        yield from _faults(each, screen, scope, find)
    if c.any and all(reasons := [unmet(each, screen, scope, find) for each in c.any]):
        kind = _Ambiguous if any(isinstance(each, _Ambiguous) for each in reasons) else str
        yield kind(", and ".join(filter(None, reasons)))


def _attribute_faults(target: str | Description, element: Element, name: str, wanted: str | None) -> Iterator[str]:
    if (actual := states.attribute(element, name)) is None:
        yield f"{named(target)} has no attribute `{name}`"
    elif wanted not in (None, actual):
        yield f"the attribute `{name}` of {_differs(target, element, actual, wanted or '')}"


def _not_one(target: str | Description, count: int) -> str:
    return (_Ambiguous if count else str)(f"{named(target)} finds {count} elements")


def _differs(target: str | Description, element: Element, actual: str, wanted: str) -> str:
    if element.has(Flag.SECRET):
        return f"{named(target)} holds something else"
    return f'{named(target)} holds "{actual}", not "{wanted}"'


def _is_so_many(number: int, wanted: str) -> bool:
    if not (found := re.fullmatch(r"([<>]=?|)\s*([0-9]{1,9})", wanted.strip())):
        raise GiveUp(f'the count "{wanted}" is not a number')
    return _COMPARISONS[found[1]](number, int(found[2]))
