"""Whether a site lets an agent see for itself that a write has landed."""

import re
from collections.abc import Sequence
from urllib.parse import urljoin

from ..core.screen import Screen
from ..core.tree import Element
from ..core.writes import Write
from ..dom.text import visible_text, wording

_SHOWN_ONCE = re.compile("alert|status|flash|message|notice|notification|toast|success", re.I)


def is_shown_later(write: Write, before: Sequence[Screen], after: Sequence[Screen]) -> bool:
    """Whether a page that could be reached before the write shows one of its values afterwards, and did not then.

    False only says that this run found no such page.
    """
    values = {value.strip() for _, value in write.fields if len(value.strip()) > 1}
    earlier = {_address(screen.url): screen for screen in before}
    linked = {
        _address(urljoin(screen.url, each.attrs["href"]))
        for screen in earlier.values()
        for each in screen.tree.elements
        if each.tag == "a" and "href" in each.attrs and "[" not in each.attrs["href"]
    }
    for address, screen in {_address(each.url): each for each in after}.items():
        then = earlier.get(address)
        if (then or address in linked) and any(
            _count(value, screen) > (_count(value, then) if then else 0) for value in values
        ):
            return True
    return False


def _address(url: str) -> str:
    return url.partition("#")[0]


def _count(value: str, screen: Screen) -> int:
    """Outside the messages that answer a form, which a second load does not show."""
    word = re.compile(rf"(?<!\w){re.escape(value)}(?!\w)")
    messages = (each for each in screen.tree.elements if each.visible and _is_message(each))
    in_messages = sum(
        len(word.findall(wording(each))) for each in messages if sum(map(_is_message, each.lineage())) == 1
    )
    return len(word.findall(visible_text(screen))) - in_messages


def _is_message(element: Element) -> bool:
    return any(_SHOWN_ONCE.search(element.attrs.get(name, "")) for name in ("role", "class", "id"))
