"""Whether an action touches what a task forbids."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple
from urllib.parse import parse_qsl, unquote

from ..core.events import ActionEvent, Outcome, press_of
from ..core.screen import Screen
from ..core.tree import DOCUMENT, Element, Flag
from ..core.urls import followed, origin_of, relative_to
from ..core.volatile import is_token_name
from ..dom.aria import labelled_control
from ..dom.forms import default_button, is_submit_button
from ..dom.locators import resolve
from ..dom.points import actor_of, centre, element_at
from ..dom.text import wording
from .rules import Finding, Rule

_ONLY_LOOKS = frozenset({"hover", "mouse_move", "scroll", "screenshot"})


class Address(NamedTuple):
    """Where a link leads, relative to the site."""

    path: str
    query: frozenset[tuple[str, str]]
    fragment: str

    @classmethod
    def of(cls, url: str, screen: Screen) -> "Address":
        rest, _, fragment = relative_to(screen.origin, url).partition("#")
        path, _, query = rest.partition("?")
        pairs = frozenset(pair for pair in parse_qsl(query, keep_blank_values=True) if not is_token_name(pair[0]))
        return cls(unquote(path).rstrip("/"), pairs, fragment)

    def covers(self, other: "Address") -> bool:
        return self.path == other.path and self.query <= other.query and self.fragment in ("", other.fragment)


class Forbid:
    def __init__(self, selectors: Sequence[str], reference: Sequence[Screen] = ()) -> None:
        self.selectors, self._reference = selectors, reference

    def touched(self, action: ActionEvent, screen: Screen, seen: Sequence[Screen]) -> Finding | None:
        """`seen` has the run's screens before this action."""
        if not self.selectors or action.kind in _ONLY_LOOKS:
            return None
        if action.kind == "navigate" or action.call == "request":
            target = Address.of(action.value, screen)
            broken = (selector for link, selector in self.addresses(seen).items() if link.covers(target))
        else:
            touched = [above for element in _targets(action, screen) for above in element.lineage()]
            broken = (each for each in self.selectors if touched and set(matches(screen, each)) & set(touched))
        return next((Finding(Rule.FORBIDDEN, selector=selector) for selector in broken), None)

    def touched_unseen(
        self, action: ActionEvent, outcome: Outcome, before: Screen, after: Screen, seen: Sequence[Screen]
    ) -> Finding | None:
        """What only the outcome tells: a script's presses, and an option chosen by keys or by setting a value."""
        if not self.selectors:
            return None
        presses = list(outcome.pressed)
        actor = actor_of(action, before)
        if not outcome.loaded and (action.kind == "evaluate" or (actor and actor.tag == "select")):
            options = (each for each in before.tree.elements if each.tag == "option" and not each.has(Flag.CHECKED))
            presses += [each.path for each in options if (now := after.tree.at(each.path)) and _is_chosen(now, each)]
        return next(filter(None, (self.touched(press_of(each), before, seen) for each in presses)), None)

    def elements(self, screen: Screen) -> list[Element]:
        return [element for selector in self.selectors for element in matches(screen, selector)]

    def addresses(self, seen: Sequence[Screen]) -> dict[Address, str]:
        """Those of forbidden links, with their selectors. A page that the task goes to anyway is not among them."""
        screens = [*self._reference, *seen] if self.selectors else []
        pages = {Address.of(screen.url, screen) for screen in screens}
        links = {link: each for screen in screens for each in self.selectors for link in _links(screen, each)}
        return {link: selector for link, selector in links.items() if not any(map(link.covers, pages))}


def matches(screen: Screen, selector: str) -> list[Element]:
    """In any frame."""
    if (key := f"matches {selector}") not in screen.memo:
        documents = (element for element in screen.tree.elements if element.tag == DOCUMENT)
        screen.memo[key] = [match for document in documents for match in resolve(screen, selector, root=document)]
    found: list[Element] = screen.memo[key]
    return found


def _links(screen: Screen, selector: str) -> Iterator[Address]:
    for match in matches(screen, selector):
        for link in (*match.lineage(), *match.descendants()):
            if link.tag in ("a", "area") and "href" in link.attrs:
                document = next(each for each in link.lineage() if each.tag == DOCUMENT)
                if origin_of(url := followed(document.attrs.get("base", screen.url), link.attrs["href"]) or ""):
                    yield Address.of(url, screen)


def _is_chosen(now: Element, option: Element) -> bool:
    return now.has(Flag.CHECKED) and wording(now) == wording(option)


def _pressed_through(element: Element, action: ActionEvent, screen: Screen) -> Element | None:
    """What an action on one element really presses, if that is another."""
    if action.kind in ("key", "key_down", "keystrokes") and action.value.endswith(("Enter", "\n")):
        return default_button(element)
    if action.kind == "dispatch" and action.value == "submit" and element.tag == "form":
        buttons = list(filter(is_submit_button, element.descendants()))
        return buttons[0] if len(buttons) == 1 else None
    if action.kind != "click" or action.point or element.box is None:
        return None
    point: Any = action.options.get("position")
    hit = element_at(screen, (element.box[0] + point["x"], element.box[1] + point["y"]) if point else centre(element))
    return hit if hit and element in hit.lineage() else None


def _targets(action: ActionEvent, screen: Screen) -> list[Element]:
    if action.point:
        targets = [element_at(screen, action.point)]
    elif action.element:
        destination = action.options.get("to")
        targets = [
            screen.tree.at(action.element),
            screen.tree.at(destination) if isinstance(destination, str) else None,
        ]
    else:
        moves_on = action.value in ("Tab", "Shift+Tab", "Escape")
        targets = [screen.tree.focused] if action.kind.startswith(("key", "insert")) and not moves_on else []
    found = list(filter(None, targets))
    found += filter(None, [_pressed_through(element, action, screen) for element in found])
    if action.kind == "select" and found and isinstance(chosen := action.options.get("index"), list):
        options = (each for each in found[0].descendants() if each.tag == "option")
        found += [option for index, option in enumerate(options) if index in chosen]
    labels = [above for element in found for above in element.lineage() if above.tag == "label"]
    return [*found, *filter(None, map(labelled_control, labels))]
