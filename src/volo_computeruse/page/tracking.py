"""Following one element from screen to screen. Screens do not say which node is which, so this goes by likeness."""

from collections import Counter
from collections.abc import Hashable

from ..core.screen import Screen
from ..core.text.dom import document_of
from ..core.tree import Element
from .surface import unsupported


class Tracked:
    def __init__(self, screen: Screen, element: Element) -> None:
        self._screen = screen
        self._element: Element | None = element

    def on(self, screen: Screen) -> Element | None:
        """The element on this screen, or None if it has gone. Raises if that cannot be told."""
        if self._element and screen is not self._screen:
            self._element = _successor(self._screen, self._element, screen)
            self._screen = screen
        return self._element


def _successor(before: Screen, element: Element, after: Screen) -> Element | None:
    in_place = after.tree.at(element.path)
    if in_place and before.hash == after.hash:
        return in_place
    old, new = _kin(before, element), _kin(after, element)
    for describe in (_names, _likeness):
        key = describe(element)
        twins = [each for each in new if describe(each) == key]
        if key and len(twins) == 1 and sum(describe(each) == key for each in old) == 1:
            return twins[0]
    # Like rows differ only by what is around them, such as the row that holds a Delete button.
    if (parent := element.parent) and not parent.tag.startswith("#"):
        if (new_parent := _successor(before, parent, after)) is None:
            if not _newcomers(old, new, element):
                return None
        elif found := _among_siblings(element, parent.children, new_parent.children):
            return found
    elif in_place and len(old) == len(new):
        return in_place
    if len(new) < len(old) and not _newcomers(old, new, element) and not any(_likeness(each) == key for each in new):
        return None
    raise unsupported(
        f"Following this <{element.tag}> handle across a change of the page", "use a locator, which is found afresh"
    )


def _among_siblings(element: Element, old: list[Element], new: list[Element]) -> Element | None:
    """The element in the same place, provided that none of its kind came, went or changed places."""
    old, new = ([each for each in row if each.tag == element.tag] for row in (old, new))
    if len(old) != len(new):
        return None
    was, now = list(map(_likeness, old)), list(map(_likeness, new))
    place = old.index(element)
    changed = [index for index in range(len(old)) if was[index] != now[index]]
    moved = any(now[index] == was[other] for index in changed for other in changed)
    return None if moved or (place in changed and len(changed) > 1) else new[place]


def _kin(screen: Screen, element: Element) -> list[Element]:
    """The elements with the same tag in the same frame's document."""
    document = document_of(element)
    address = (document.path, document.attrs.get("url") if document.parent else None)
    kin = [(each, document_of(each)) for each in screen.tree.elements if each.tag == element.tag]
    return [each for each, home in kin if (home.path, home.attrs.get("url") if home.parent else None) == address]


def _newcomers(old: list[Element], new: list[Element], element: Element) -> bool:
    """Whether anything in `new` could be the element, changed or not."""
    return bool(Counter(map(_likeness, new)) - Counter(_likeness(each) for each in old if each is not element))


def _names(element: Element) -> Hashable:
    return element.attrs.get("id")


def _likeness(element: Element) -> Hashable:
    content = tuple(_likeness(each) if isinstance(each, Element) else each.text for each in element.content)
    return element.tag, element.node.attrs, content
