"""What varies on the screens of two runs that did the same things."""

import re
from collections.abc import Sequence
from dataclasses import replace

from ...core.noise import EVERY_PAGE, LOOK, Noise, name_of_script, steady_path
from ...core.screen import Screen
from ...core.templates import is_clock, template_of
from ...core.tree import DOCUMENT, TEXT, Element, Node
from ...core.urls import relative_to
from ...core.volatile import looks_random, without_address, without_tokens
from ...dom.diff import Difference, css_selector, differences
from ...dom.locators import resolve
from ...dom.noise import can_go, path_of, steady
from ...dom.text import wording
from ...store.recording import Step
from .pairs import Lesson, Pair, held_in

_STATES = re.compile(r"disabled|hidden|inert|open|readonly|required|aria-(?:checked|selected|pressed|disabled|invalid)")
_LOOKS = ("style", "class")


def is_drawn(one: str, other: str) -> bool:
    """Whether two words may be numbers, ids or times, which a site makes up."""
    return _are_clocks(one, other) or bool(re.search(r"\d", one + other)) or looks_random(one)


def _are_clocks(one: str, other: str) -> bool:
    return is_clock(one) and is_clock(other)


def segment_noise(one: str, other: str, pair: Pair) -> Noise | None:
    """For two paths that differ only in ids."""
    ours, theirs = one.split("/"), other.split("/")
    if one == other or len(ours) != len(theirs):
        return None
    both = list(zip(ours, theirs, strict=True))
    if any(a != b and (not (a and b and is_drawn(a, b)) or any(held_in(f"{a} {b}", pair.typed))) for a, b in both):
        return None
    return Noise("segment", "/".join(a if a == b else "*" for a, b in both), pair.ids)


class ScreenNoise:
    def __init__(self, pair: Pair, known: tuple[Noise, ...], expected: Sequence[str], lesson: Lesson) -> None:
        self._pair, self._known, self._expected, self._lesson = pair, known, expected, lesson

    def compare(self, one: Screen, other: Screen, *, at_rest: bool = True) -> None:
        """Screens that are not `at_rest` may be half drawn, so only single words are learned from them."""
        if segment := segment_noise(self._page(one), self._page(other), self._pair):
            self._lesson.add(segment)
        ours, theirs = steady(one, self._noise), steady(other, self._noise)
        if ours.hash == theirs.hash or path_of(ours.url) != path_of(theirs.url):
            return
        addresses = [relative_to(each.origin, each.url) for each in (ours, theirs)]
        if without_tokens(addresses[0]) != without_tokens(addresses[1]):
            self._words(Noise("address", EVERY_PAGE, self._pair.ids), *addresses)
        if ours.title != theirs.title:
            self._words(Noise("title", EVERY_PAGE, self._pair.ids), ours.title, theirs.title)
        for change in differences(ours, theirs):
            if (change.before or change.after) and not self._in_part(change, one, other) and at_rest:
                self._whole(change, one, other)

    def compare_answers(self, one: Step, other: Step) -> None:
        """What an action's dialogs said, and what a script returned."""
        ids, (ours, theirs) = self._pair.ids, (one.outcome, other.outcome)
        for was, now in zip(ours.dialogs, theirs.dialogs, strict=False):
            if was.message != now.message:
                self._words(Noise("dialog", EVERY_PAGE, ids), was.message, now.message)
        if repr(ours.value) != repr(theirs.value):
            noise = Noise("result", EVERY_PAGE, ids, operation=name_of_script(one.event.value))
            self._words(noise, repr(ours.value), repr(theirs.value))

    @property
    def _noise(self) -> tuple[Noise, ...]:
        return (*self._known, *self._lesson.noise)

    def _words(self, noise: Noise, one: str, other: str) -> bool:
        if not (template := template_of(one, other, is_drawn)):
            return False
        for kept in (self._expected, self._pair.typed):
            if set(held_in(f"{one}\n{other}", kept)) - set(held_in(template, kept)):
                return False
        self._lesson.add(replace(noise, part=template), is_clock=template_of(one, other, _are_clocks) is not None)
        return True

    def _in_part(self, change: Difference, one: Screen, other: Screen) -> bool:
        """Whether its words, attributes and look explain it, so that the rest of the element still counts."""
        if not (change.nodes and change.before and (selector := _selector(change.before, one))):
            return False
        (old, new), noise = change.nodes, Noise("element", EVERY_PAGE, self._pair.ids, name=selector)
        is_acted_on = self._is_acted_on(selector, one, inside=False)
        if old.flags != new.flags and change.what.startswith("is "):
            return "focused" in change.what  # where the focus is tells what a key does, so it is never overlooked
        if without_address(old.text, one.origin) != without_address(new.text, other.origin):
            # A control's label may have a time in it. With another number, it may be another control.
            may_vary = not is_acted_on or (old.tag == TEXT and template_of(old.text, new.text, _are_clocks))
            if not (may_vary and self._words(noise, old.text, new.text)):
                return False
        for name, was, now in _changed_attributes(old, new, one.origin, other.origin):
            if name in ("href", "action") and (segment := segment_noise(path_of(was), path_of(now), self._pair)):
                self._lesson.add(segment)
            elif _STATES.fullmatch(name) or (is_acted_on and name == "href"):
                return False
            elif not self._words(noise, f"@{name}={was}", f"@{name}={now}"):
                self._lesson.add(replace(noise, path=self._page(one), part=f"@{name}"))
        if (old.style, old.state, _placed(old)) != (new.style, new.state, _placed(new)):
            self._lesson.add(replace(noise, path=self._page(one), part=LOOK))
            for inner in change.before.descendants() if old.style != new.style else ():  # they inherit it
                if inner.children or inner.content:
                    self._lesson.add(replace(noise, path=self._page(one), name=f"{selector} *", part=LOOK))
                    break
        return True

    def _whole(self, change: Difference, one: Screen, other: Screen) -> None:
        element, screen = (change.before, one) if change.before else (change.after, other)
        assert element
        is_lone = not change.nodes and not change.is_text
        named = _selector(element, screen)
        if is_lone and named and can_go(element) and re.search(r"[#.][\w-]+$", named):
            noise = Noise("element", self._page(screen), self._pair.ids, "presence", named)
        else:
            holders = list(element.lineage())[is_lone:]
            selector = next(filter(None, (_selector(each, screen) for each in holders)), "body")
            noise = Noise("element", self._page(screen), self._pair.ids, name=selector)
        if why := self._why_not(noise.name, one, other):
            if self._why_not(named or noise.name, one, other):
                self._lesson.screens.append(f"{change}, and {why}")
        elif not re.fullmatch("html|body", noise.name):
            self._lesson.add(noise)

    def _why_not(self, selector: str, *screens: Screen) -> str:
        """It would be overlooked at every moment of that page, so all of those are looked at."""
        page = self._page(screens[0])
        alike = (each for run in self._pair.runs for each in run.screens() if self._page(each) == page)
        found = [element for screen in (*screens, *alike) for element in resolve(screen, selector)]
        texts = {wording(each) for each in found} | {
            inner.value for each in found for inner in (each, *each.descendants())
        }
        if self._is_acted_on(selector, screens[0], inside=True):
            return "the agent acts on it"
        if named := next(held_in("\n".join(texts), self._expected), None):
            return f"`expect` names {named!r} there"
        typed = next(held_in("\n".join(texts), self._pair.typed), None)
        return f"it holds {typed!r}, which the agent typed" if typed else ""

    def _is_acted_on(self, selector: str, page: Screen, *, inside: bool) -> bool:
        """`inside`: it counts too if it only holds what was acted on."""
        return any(
            (inside and element in actor.lineage())
            or element is actor
            or (_is_small(actor) and actor in element.lineage())
            for screen, actor in self._pair.actors
            if self._page(screen) == self._page(page)
            for element in resolve(screen, selector)
        )

    def _page(self, screen: Screen) -> str:
        return steady_path(path_of(screen.url), self._noise)


def _is_small(actor: Element) -> bool:
    """A control is known by what it holds. A canvas or a panel that is clicked somewhere is not."""
    return len(wording(actor)) <= 200


def _placed(node: Node) -> str:
    return dict(node.attrs).get("style", "")


def _changed_attributes(old: Node, new: Node, *origins: str) -> list[tuple[str, str, str]]:
    before, after = dict(old.attrs), dict(new.attrs)
    both = (
        (name, before.get(name), after.get(name)) for name in before | after if name not in (*_LOOKS, "id", "value")
    )
    return [
        (name, was or "", now or "")
        for name, was, now in both
        if None in (was, now)
        or len({without_tokens(without_address(text or "", at)) for text, at in zip((was, now), origins, strict=True)})
        > 1
    ]


def _selector(element: Element, screen: Screen) -> str | None:
    """One that finds it alone, from the top document."""
    if element.tag.startswith("#"):
        return None
    frames = [each.parent for each in element.lineage() if each.tag == DOCUMENT and each.parent]
    if any(len(resolve(screen, css_selector(each))) > 1 for each in frames):
        return None
    selector = " >> internal:control=enter-frame >> ".join(map(css_selector, (*reversed(frames), element)))
    return selector if [each.path for each in resolve(screen, selector)] == [element.path] else None
