"""GET requests that act, such as a link to /tickets/1/close. Most that redirect only lead somewhere."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from ..core.messages import Message
from ..core.screen import Screen
from ..core.tree import Element
from ..core.urls import relative_to
from ..dom.forms import form_of, is_submit_button
from ..dom.text import wording
from .json_api import says_no
from .names import ACTS, names_a_read, words_of
from .operation import READ, Context, Operation

_VERB_KEYS = ("action", "do", "op", "cmd", "act")
_KEY_THAT_ACTS = re.compile(
    r"(?:del|delete|remove|destroy|toggle|approve|reject|close|reopen|buy)(?:[_-]?(?:id|item))?|add[_-]?to[_-]?\w+",
    re.I,
)
_LOGIN = re.compile(
    r"(?<![a-z])(?:(?:log[_-](?:in|out|on)|sign[_-](?:in|out)|o?auth|sso|authorize|saml)(?![a-z]))"
    r"|log(?:in|out|on)|sign(?:in|out)",
    re.I,
)
_LOGIN_PAGE = re.compile(r"(?:wp-)?(?:log[_-]?(?:in|on)|sign[_-]?in)(?:\.\w+)?", re.I)
_LOGOUT = re.compile(r"(?:\w+[_-])?(?:log|sign)[ _-]?(?:me )?(?:out|off)(?:[_-]\w+)?", re.I)
_ASSET = re.compile(r"\.(?:svg|png|jpe?g|webp|avif|ico|css|m?js|woff2?|ttf)$")
_ALSO_PAGES = frozenset({"add", "archive", "block", "complete", "empty", "set", "star", "trash"})
_DESTROYS = frozenset({"clear", "del", "delete", "destroy", "purge", "remove", "revoke", "rm"})
_SURE = _DESTROYS | {"toggle"}
_STORES = frozenset({"add", "save", "set", "insert", "increment", "decrement"})
"""These act when a script sends them values."""
_PICKS = frozenset({"switch", "select", "choose"})
"""These act when they redirect."""
_CARTS = frozenset({"cart", "basket", "bag"})
_LONGEST_NAME = 3
"""In words. A longer one is a title, as in /questions/12/delete-a-remote-branch."""
_FILE = re.compile(
    r"\.(?:svg|png|gif|jpe?g|webp|css|m?js|map|mp3|wav|md|wasm)$|/_next/data/"
    r"|/(?:locales?|i18n|templates|static|assets)/.*\.(?:json|html)$"
)
"""What a script fetches in order to draw, such as /icons/delete.svg."""
_QUESTION = re.compile(r"\b(?:confirm|yes|sure)\b", re.I)


def operations(message: Message, context: Context) -> Sequence[Operation] | None:
    if message.method != "GET":
        return None
    is_off_site = message.path.startswith("//") and (message.channel != "fetch" or message.location)
    if message.cause == "load" or is_off_site or _is_for_drawing(message) or not _acts(message, context):
        return READ
    return [Operation(True, refused=says_no(message.reply))]


def may_act(message: Message) -> bool:
    """As far as its address tells, before it is sent."""
    if _is_for_drawing(message):
        return False
    ids, verbs = _ids(message), _verbs(message)
    is_named = any(key in _VERB_KEYS for key in _query(message))
    destroys = (verbs | _verbs_before_a_name(message)) & _DESTROYS
    return bool(destroys or ((ids or is_named) and verbs - _ALSO_PAGES) or _acts(message, Context()))


def might_act(message: Message) -> bool:
    """On less evidence than `may_act`: enough to leave it alone, and too little to call it a write."""
    if _is_for_drawing(message) or _ASSET.search(message.path):
        return False
    verbs = _verbs(message) | _verbs_before_a_name(message) | _words(message) & _STORES
    return may_act(message) or bool(verbs - _ALSO_PAGES or (verbs and (_ids(message) or _query(message))))


def logs_out(message: Message) -> bool:
    places = [*_segments(message.path)[-2:], *(part for pair in _query(message).items() for part in pair)]
    return not _ASSET.search(message.path) and any(_LOGOUT.fullmatch(each.partition(".")[0]) for each in places)


def is_login_page(message: Message) -> bool:
    """Told nothing but where to go afterwards."""
    is_named = any(map(_LOGIN_PAGE.fullmatch, _segments(message.path)[-1:]))
    return (
        is_named
        and not _ids(replace(message, fields=()))
        and all(each.startswith("/") for each in _query(message).values())
    )


def says_it_acts(label: str, address: str) -> bool:
    """Whether a control's words do, wherever it leads. `Archive` may be a page, unless its address names a row."""
    verbs = set(words_of(label)[:1]) & (ACTS | _STORES | {"confirm", "undo", "update"})
    return bool(_LOGOUT.search(label) or verbs - _ALSO_PAGES or (verbs and (not address or re.search(r"\d", address))))


def _query(message: Message) -> dict[str, str]:
    return {str(each.path[0]): each.value for each in message.fields if each.part == "query"}


def _ids(message: Message) -> set[str]:
    parts = (each for each in _segments(message.path) if not re.fullmatch(r"v\d", each))
    return {each for each in (*parts, *_query(message).values()) if any(map(str.isdigit, each))}


def _words(message: Message) -> set[str]:
    """Those that stand where a verb would."""
    ids, query = _ids(message), _query(message)
    names = [each.partition(".")[0] for each in _segments(message.path) if each not in ids][-1:]
    names += [value for key, value in query.items() if key in _VERB_KEYS] + _keys_that_act(message)
    found = set[str]()
    for name in names:
        if 0 < len(words := words_of(name)) <= _LONGEST_NAME:
            found |= {words[0]} | (set() if "-" in name or names_a_read(name) else {words[-1]} & _SURE)
    return found


def _verbs(message: Message) -> set[str]:
    return _words(message) & ACTS


def _keys_that_act(message: Message) -> list[str]:
    """As in `?delete=4`."""
    return [key for key, value in _query(message).items() if value and _KEY_THAT_ACTS.fullmatch(key)]


def _verbs_before_a_name(message: Message) -> set[str]:
    """As in /delete/alice. With no redirect, that may as well be a page of a manual."""
    return set(_segments(message.path)[-2:-1]) & ACTS


def _is_for_drawing(message: Message) -> bool:
    """`_rsc` asks for a page's components, often before anyone has followed the link."""
    return message.channel == "fetch" and bool(_FILE.search(message.path) or "_rsc" in _query(message))


def _acts(message: Message, context: Context) -> bool:
    if message.status in (302, 303):
        return _acts_and_redirects(message, context)
    page = context.after
    if page and message.status == 200 and page.is_error_page and _segments(_address(page)) == _segments(message.path):
        return False  # a fault answered in the site's place
    return (message.status or 0) < 300 and _names_an_act(message) and not _asks(message, context)


def _names_an_act(message: Message) -> bool:
    """With no redirect, a verb is not enough: it may be a list such as /archive/2024."""
    words, verbs, query, is_fetch = _words(message), _verbs(message), _query(message), message.channel == "fetch"
    has_row = bool(_ids(message)) or message.status == 204
    verbs_anywhere = words | _verbs_before_a_name(message)
    updates_a_row = "update" in words and any(words_of(key)[-1:] == ["id"] for key in query)
    return bool(
        _keys_that_act(message)
        or (has_row and verbs - _ALSO_PAGES)
        or ((query or is_fetch) and verbs & _SURE)
        or ("add" in verbs_anywhere and _CARTS & set(words_of(message.path)) and (has_row or query or not verbs))
        or (is_fetch and (verbs_anywhere & _SURE or updates_a_row or (has_row and "add" in verbs)))
        or (is_fetch and query and words & _STORES)
    )


def _acts_and_redirects(message: Message, context: Context) -> bool:
    source, target, ids = _segments(message.path), _segments(message.location), _ids(message)
    verbs = _verbs(message) | _verbs_before_a_name(message) | _words(message) & _PICKS
    if (
        not (source or verbs)
        or (not verbs and _words(message) & {"search", "find", "lookup"})  # it led to its only result
        or message.location.startswith("//")
        or _LOGIN.search(f"{message.path} {message.location}")
    ):
        return False
    names_an_action = _keys_that_act(message) or (verbs and any(key in _VERB_KEYS for key in _query(message)))
    if not names_an_action and source in (target[: len(source)], target[-len(source) :]):
        return False  # the same page, by its full address
    page = _address(context.before) if context.before else context.page
    came_from = _segments(page) if page else None
    leads_back = target == came_from or bool(target and source[: len(target)] == target)
    loses_its_id = any(each not in message.location for each in ids)
    is_section = verbs <= {"archive", "trash"} and not _verbs(message)  # as in /archive/news
    return bool(
        (verbs and not is_section)
        or loses_its_id
        or (ids and (leads_back or message.status == 303))
        or (leads_back and message.status == 303)
    )


def _segments(address: str) -> list[str]:
    return [each for each in re.split(r"[?#]", address)[0].split("/") if each]


def _address(page: Screen) -> str:
    return relative_to(page.origin, page.url)


def _asks(message: Message, context: Context) -> bool:
    """Whether what came only offers to do it, by a control that confirms, a form of its own or a button."""
    if not (page := context.after):
        return False
    verbs, own, controls = _words(message), _segments(message.path), list(_controls(page))
    is_shown = message.channel != "fetch" or _segments(_address(page)) == own  # a script may fetch a whole page
    is_reload = context.before and context.before.url == page.url and is_shown
    earlier = set() if is_reload else {(each.tag, label) for each, label in _controls(context.before)}
    acts_by_links = any(_acts_alike(each, message) for each, _ in controls)
    for element, label in controls:
        form = form_of(element) if is_submit_button(element) else None
        action, is_new = form.attrs.get("action", "") if form else "", (element.tag, label) not in earlier
        posts_here = form and form.attrs.get("method", "").lower() == "post" and _segments(action) == own
        if (_QUESTION.search(label) and (is_shown or is_new)) or (posts_here and verbs & set(words_of(action))):
            return True
        has_verb = bool(verbs & set(words_of(f"{action} {label}")))
        if form:
            offers = has_verb or not (action or names_a_read(label))
        else:
            offers = has_verb and is_new and element.tag == "button"
        if offers and is_shown and not acts_by_links:
            return True
    return False


def _controls(page: Screen | None) -> Iterator[tuple[Element, str]]:
    for element in page.tree.elements if page else ():
        if element.visible and element.tag in ("a", "button", "input"):
            yield element, wording(element) or element.value


def _acts_alike(control: Element, message: Message) -> bool:
    """Whether it does the same to another row, as on a list that has come back."""
    if is_submit_button(control) and (form := form_of(control)):
        is_get = form.attrs.get("method", "get").lower() == "get"
        return is_get and _segments(form.attrs.get("action", "")) == _segments(message.path) != []
    address = control.attrs.get("href", "")
    numbers = set(re.findall(r"\d+", address)) - set(re.findall(r"\d+", " ".join(_ids(message))))
    return bool(numbers and _verbs(message) & set(words_of(address)))
