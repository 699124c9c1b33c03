"""From a description to the elements of a screen that it names."""

import re
from collections.abc import Mapping

from ..config.variables import fill
from ..core.errors import GiveUp
from ..core.screen import Screen
from ..core.tree import Element
from ..dom.locators import resolve
from ..dom.text import normalize
from ..page import selectors
from .neighbours import caption, has_own_text, neighbours
from .terms import Description

TEXTS = ("test_id", "role", "name", "label", "placeholder", "text", "near")
_OPEN_QUOTE = re.compile(r"""(?:\\.|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|[^"'\\])*(["']?)""", re.S)
_IN_XPATH = re.compile(r"(?:^|>>)\s*(?:xpath=|\(*//|\.\.)(?!.*>>)", re.S)
_FRAME = re.compile(r"(?:css=)?i?frame\b(?:\[[^\]]*\]|[#.][\w-]+)*")


def filled(description: Description, values: Mapping[str, str]) -> Description:
    """With its variables filled in. `within` is left to the caller."""
    changes = {key: fill(text, values) for key in TEXTS if (text := getattr(description, key))}
    if blank := [key for key, text in changes.items() if not text.strip()]:
        raise GiveUp(f"the element's `{blank[0]}` is blank once its variables are filled in")
    if description.selector:
        changes["selector"] = fill(description.selector, values, _in_selector)
    return description.model_copy(update=changes)


def _in_selector(value: str, before: str) -> str:
    found = _OPEN_QUOTE.match(before)
    quote = found[1] if found else ""
    if quote and not _IN_XPATH.search(before):
        return value.replace("\\", "\\\\").replace(quote, "\\" + quote)
    if quote in value if quote else not re.fullmatch(r"[\w-]+", value):
        raise GiveUp("a variable's value would change the meaning of the selector; use it in `text`, `name` or `label`")
    return value


def own_selector(description: Description, test_id_attribute: str) -> str:
    """All but `within`, `near` and `nth`."""
    d = description
    parts = [
        d.selector,
        d.test_id and selectors.by_test_id(test_id_attribute, d.test_id),
        d.role and selectors.by_role(d.role, True, {"name": d.name}),
        d.label and f"internal:label={selectors.text_value(d.label, True)}",
        d.placeholder and selectors.by_attribute("placeholder", d.placeholder, True),
    ]
    text = d.text and f"internal:text={selectors.text_value(d.text, True)}"
    if not (given := list(filter(None, parts))):
        return text or "*"
    narrowing = [f"internal:and={selectors.quoted(part)}" for part in given[1:]]
    return " >> ".join([given[0], *narrowing, *([f"internal:has={selectors.quoted(text)}"] if text else [])])


def is_frame(description: Description) -> bool:
    return bool(_FRAME.fullmatch(description.selector or ""))


def is_captioned(description: Description) -> bool:
    """Only `near` says which element it is."""
    return not any(getattr(description, key) for key in ("selector", *TEXTS) if key != "near")


class Finder:
    def __init__(self, test_id_attribute: str) -> None:
        self.test_id_attribute = test_id_attribute

    def selector(self, description: Description) -> str:
        """All but `near`, which no selector can say."""
        parts = [own_selector(description, self.test_id_attribute)]
        if isinstance(outer := description.within, Description):
            parts[:0] = [self.selector(outer), *([selectors.ENTER_FRAME] if is_frame(outer) else [])]
        return " >> ".join(parts + ([] if description.nth is None else [f"nth={description.nth}"]))

    def find(self, screen: Screen, description: Description) -> list[Element]:
        roots = [screen.tree.document]
        if isinstance(description.within, Description):
            roots = [each.content_document or each for each in self.find(screen, description.within)]
        selector = own_selector(description, self.test_id_attribute)
        found = list(dict.fromkeys(each for root in roots for each in resolve(screen, selector, root=root)))
        if description.nth is not None:
            found = found[description.nth :][:1]
        if (near := normalize(description.near or "")) and is_captioned(description):
            return [each for each in found if has_own_text(each) and caption(each) == near]
        return [each for each in found if not near or near in neighbours(each) or near == caption(each)]

    def address(self, screen: Screen, description: Description, element: Element) -> str:
        """A selector for the run's log and the recording, which finds just this element on this screen."""
        whole = self.selector(description)
        for selector in filter(None, (description.selector, whole)):
            if list(found := resolve(screen, selector)) == [element]:
                return selector
        return f"{whole} >> nth={found.index(element)}" if element in found else whole
