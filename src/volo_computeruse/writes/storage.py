"""What a page keeps in the browser: web storage, IndexedDB, caches, private files and cookies."""

import re
from collections.abc import Sequence

from ..core.events import ActionEvent
from ..core.messages import Message
from .names import words_of
from .operation import READ, Context, Operation, body_of

WEB_STORAGE = ("localStorage", "sessionStorage")
_LEAVING = ("navigate", "reload", "back", "forward")
_NOT_DATA = re.compile(
    r"^(?:privacy[_-]?)?consent$|gdpr|cookies?[_.-]?(?:consent|banner|notice|accept|agree|pref|policy|ok)"
    r"|accept(?:ed)?[_-]?cookies|^ajs_|_(?:posthog|mixpanel)$|^_hj|scroll[_-]?(?:pos|restor)",
    re.I,
)
"""Keys of cookie banners, analytics and scroll positions."""
_PREFERENCE = re.compile(
    r"theme|sidebar|collapsed|expanded|layout|scroll|zoom|panel?|tour|tips|recents?|minimap|dismissed|ui|prefs"
)
_OF_A_PREFERENCE = re.compile(r"state|mode|open(?:ed)?|closed|width|height|size|position|seen|shown|hidden|done|is|v")


def mentions_a_preference(key: str) -> bool:
    return any(map(_PREFERENCE.fullmatch, words_of(key)))


def names_a_preference(key: str) -> bool:
    """`app.sidebar` and `themeMode` do. `recentOrders` and `ui.cart` do not."""
    last = next((word for word in reversed(words_of(key)) if not _OF_A_PREFERENCE.fullmatch(word)), "")
    return bool(_PREFERENCE.fullmatch(last))


def operations(message: Message, context: Context) -> Sequence[Operation] | None:
    if message.channel not in ("storage", "cookie"):
        return None
    is_aside = message.method in WEB_STORAGE and _NOT_DATA.search(message.path)
    return READ if message.cause == "load" or is_aside else [Operation(True, body_of(message))]


def is_kept_on_leaving(message: Message, event: ActionEvent, context: Context) -> bool:
    """What a page notes for its own tab as the agent goes to an address, such as where it was scrolled to."""
    holds_typed = any(text in each.value for each in message.fields for text in context.typed)
    return message.method == "sessionStorage" and event.kind in _LEAVING and not holds_typed


def replaces(message: Message) -> bool:
    """How often an autosave or a database writes is a matter of timing, so only what it leaves is compared."""
    is_direct = message.method in WEB_STORAGE and message.cause == "action"
    return message.channel in ("storage", "cookie") and not is_direct
