"""Smart mode: finding an element whose selector no longer does. When in doubt, it finds none."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from ..core.screen import Screen
from ..core.tree import Element, Flag
from ..dom import aria
from ..page import states
from .descriptions import describe, name_of, role_of
from .neighbours import dialog_around, margin_around, neighbours, repeated_item
from .targets import Finder
from .terms import Description

Memory = Callable[[str, Screen, bool], Sequence[Description] | None]
"""What a selector found on this page when it was recorded, by its text too or not. None if it never found anything."""
Chooser = Callable[[Screen, Description, str, list[Element]], Element | None]
_NAMING = ("name", "label", "placeholder", "text")


class Recovery(NamedTuple):
    description: Description
    means: str


class NoRecovery(Exception):
    """The text says why, if there was a candidate."""


def is_control(element: Element) -> bool:
    is_editor = element.has(Flag.CONTENT_EDITABLE) and "contenteditable" in element.attrs
    return aria.role(element) in aria.CONTROL_ROLES or element.tag in (*states.FIELDS, "summary") or is_editor


def fits(action: str, element: Element) -> bool:
    if not states.is_visible(element):
        return False
    if action in ("read", "see", "hover", "scroll", "drag"):
        return True
    control = states.control_of(element)
    if action == "type":
        takes_text = control.has(Flag.CONTENT_EDITABLE) or (
            control.tag in ("input", "textarea") and aria.role(control) not in ("button", "checkbox", "radio")
        )
        return takes_text and not aria.is_readonly(control) and states.is_enabled(control)
    if action == "select" and control.tag != "select":
        return False
    if action in ("check", "uncheck") and aria.is_checked(control) is None:
        return False
    return states.is_enabled(element)


class Recoverer:
    def __init__(self, finder: Finder, memory: Memory) -> None:
        self._finder, self._memory = finder, memory

    def recover(self, screen: Screen, wanted: Description, action: str, choose: Chooser | None = None) -> Recovery:
        """`action` is a step's, or `see` for a condition."""
        remembered = self._memory(self._finder.selector(wanted), screen, action != "read")
        if remembered is not None and not remembered:
            raise NoRecovery("the recording has it only on other pages")
        known = remembered[0] if remembered and len(remembered) == 1 else None
        by_place = wanted.nth is not None or any(each.nth is not None for each in remembered or ())
        had_twins = any(each.near for each in remembered or ()) and not known
        if (by_place or had_twins) and not (wanted.near or (known and known.near)):
            raise NoRecovery("only its place told it from its look-alikes; say `near` which text it is")
        stated = self._stated(screen, wanted, known)
        tries = [(stated, "what the flow says of it")]
        if known:
            tries.append((_merged(known, stated), "what the recording knew of it"))
        for facts, means in tries:
            if _names_one(facts) and (found := self._candidates(screen, facts, action)):
                self._require_sure(screen, wanted, facts, found, action)
                return Recovery(facts, means)
        if choose is None:
            raise NoRecovery
        return self._by_model(screen, wanted, tries[-1][0], action, choose)

    def _stated(self, screen: Screen, wanted: Description, known: Description | None) -> Description:
        """Without the addresses that failed, and held to the row and the frame that it was recorded in."""
        keys = {key: getattr(wanted, key) for key in ("role", *_NAMING, "near", "within")}
        if isinstance(outer := wanted.within, Description) and not self._finder.find(screen, outer):
            keys["within"] = self.recover(screen, outer, "see").description
        if known:
            keys |= {key: keys[key] or getattr(known, key) for key in ("near", "within")}
        return Description.model_construct(**{key: value for key, value in keys.items() if value})

    def _candidates(self, screen: Screen, facts: Description, action: str) -> list[Element]:
        if facts.near and not (facts.role or _is_named(facts)) and action not in ("read", "see"):
            return []
        return [each for each in self._finder.find(screen, facts) if states.is_visible(each)]

    def _require_sure(
        self, screen: Screen, wanted: Description, facts: Description, found: list[Element], action: str
    ) -> None:
        if len(found) > 1:
            raise NoRecovery(f"{len(found)} elements look like it, and smart mode does not guess")
        (element,) = found
        if not fits(action, element):
            raise NoRecovery(f"what looks like it does not take `{action}`")
        if (matches := self._finder.find(screen, wanted)) and element not in matches:
            raise NoRecovery("what looks like it is none of them")
        dialog = dialog_around(element.parent or element)
        if (apart := dialog or margin_around(element)) and not self._is_held_to(screen, facts, apart):
            place = "a dialog" if dialog else "a sidebar or footer"
            raise NoRecovery(f"what looks like it is in {place}; if that is right, say so with `within`")
        if not (facts.near or _is_held_to_text(facts)) and _may_be_a_sibling(element):
            raise NoRecovery("what looks like it may belong to another row or card; say `near` which text it is")

    def _is_held_to(self, screen: Screen, facts: Description, apart: Element) -> bool:
        outer = facts.within
        return isinstance(outer, Description) and any(apart in e.lineage() for e in self._finder.find(screen, outer))

    def _by_model(
        self, screen: Screen, wanted: Description, facts: Description, action: str, choose: Chooser
    ) -> Recovery:
        """The model may see through new wording. The role, the row and the frame must be as they were."""
        held = {key: value for key in ("role", "near", "within") if (value := getattr(facts, key))}
        pool = self._finder.find(screen, Description(selector="*", **held))
        pool = [each for each in pool if fits(action, each) and (action == "read" or is_control(each))]
        element = choose(screen, facts.model_copy(update={"selector": wanted.selector}), action, pool) if pool else None
        if element is None:
            raise NoRecovery("the model found no such element" if pool else "")
        twins = [each for each in pool if (role_of(each), name_of(each)) == (role_of(element), name_of(element))]
        self._require_sure(screen, wanted, facts, twins if is_control(element) else [element], action)
        if (description := describe(self._finder, screen, element, by_text=action != "read")) is None:
            raise NoRecovery("no selector finds the model's choice alone")
        return Recovery(description, "the model")


def _merged(known: Description, stated: Description) -> Description:
    keys = {key: getattr(known, key) for key in ("role", *_NAMING)}
    keys |= {key: value for key in ("role", "near", "within") if (value := getattr(stated, key))}
    return Description.model_construct(**{key: value for key, value in keys.items() if value})


def _is_named(facts: Description) -> bool:
    return any(getattr(facts, key) for key in _NAMING)


def _names_one(facts: Description) -> bool:
    return bool(facts.near) or _is_named(facts)


def _is_held_to_text(facts: Description) -> bool:
    return isinstance(facts.within, Description) and _names_one(facts.within)


def _may_be_a_sibling(element: Element) -> bool:
    """The one `Add to cart` that is left in a list is not known to be the one that went away."""
    if (item := repeated_item(element)) is None or item.parent is None:
        return False
    name, texts = name_of(element), neighbours(element)
    if not texts or any(text in name for text in texts):
        return False
    fields = [each for each in item.parent.descendants() if each.tag in states.FIELDS and each.visible]
    is_row_of_a_form = element in fields and any(item not in each.lineage() for each in fields)
    return not is_row_of_a_form
