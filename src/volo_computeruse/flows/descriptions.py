"""From an element to a description that finds it again, and goes on finding it when the page is restyled."""

import re
from collections.abc import Iterator
from typing import Any

from ..core.screen import Screen
from ..core.tree import Element, Flag
from ..core.volatile import without_tokens
from ..dom import aria
from ..dom.aria.labels import labels_of
from ..dom.text import normalize, wording
from ..dom.text.relations import document_of
from ..page.selectors import quoted
from .neighbours import TextRun, caption, dialog_around, margin_around, neighbours, repeated_item, walk
from .targets import Finder
from .terms import Description

Keys = dict[str, Any]
_LONGEST_NAME = 80
_WRITTEN_BY_HAND = re.compile(r"[A-Za-z_](?!.*\d\d)[\w-]*", re.A)
_NO_ROLES = (None, "generic", "none", "presentation", "paragraph", "strong", "emphasis")
_HOLDERS = frozenset({"row", "listitem", "article", "dialog", "alertdialog", "form", "group", "region", "navigation",
                      "banner", "main", "contentinfo", "complementary", "search", "table", "menu"})  # fmt: skip


def role_of(element: Element) -> str | None:
    return None if (role := aria.role(element)) in _NO_ROLES else role


def name_of(element: Element) -> str:
    return normalize(aria.accessible_name(element))


def describe(finder: Finder, screen: Screen, element: Element, *, by_text: bool = True) -> Description | None:
    """The sturdiest description that finds this element alone. A value that is read is not known `by_text`."""
    for keys in _tries(finder, screen, element, by_text):
        if finder.find(screen, description := Description(**keys)) == [element]:
            return description
    return None


def facts_of(finder: Finder, screen: Screen, element: Element, *, by_text: bool) -> Description | None:
    """What a person would know it by. `nth` marks one that only its place told from its look-alikes."""
    scope = _frame(finder, screen, element)
    if dialog := dialog_around(element.parent or element):
        scope = {"within": Description(role=aria.role(dialog), **_if(name=name_of(dialog)), **scope)}
    elif margin := margin_around(element):
        scope = {"within": Description(role=aria.role(margin), **scope)}
    for keys in _as_seen(element, by_text):
        if element in (alike := finder.find(screen, Description(**keys, **scope))):
            others = [each for each in alike if each is not element and each.visible]
            near = _telling(element, others) if others or repeated_item(element) else None
            place: Keys = {"nth": 0} if others and not near else {}
            return Description(**keys, **scope, **_if(near=near), **place)
    return Description(near=text, **scope) if (text := caption(element)) else None


def _tries(finder: Finder, screen: Screen, element: Element, by_text: bool) -> Iterator[Keys]:
    frame = _frame(finder, screen, element)
    test_id = element.attrs.get(finder.test_id_attribute, "").strip()
    seen = list(_as_seen(element, by_text))
    known = seen[0] if seen else _if(near=caption(element))
    yield from [{"test_id": test_id, **frame}] if test_id else []
    yield from (keys | frame for keys in seen)
    addresses = [{"selector": selector} for selector in _addresses(element)]
    for holder in list(element.lineage())[1:] if seen else ():
        if holder.tag == "#document":
            break
        for outer in _as_holder(finder, holder, element):
            yield seen[0] | {"within": Description(**outer, **frame)}
    yield from (keys | known | frame for keys in addresses)
    yield from (keys | frame for keys in addresses)
    last = seen[0] if seen else {"selector": element.tag if element.tag.replace("-", "").isalnum() else "*"}
    if element in (alike := finder.find(screen, Description(**last, **frame))):
        near = _telling(element, [each for each in alike if each is not element]) if seen else caption(element)
        yield last | frame | _if(near=near) | {"nth": alike.index(element)}


def _as_seen(element: Element, by_text: bool) -> Iterator[Keys]:
    is_field = element.tag in ("input", "textarea", "select")
    if not (is_field or by_text) or any(each.has(Flag.MASKED) for each in (*element.lineage(), *element.descendants())):
        return
    role, name = role_of(element), name_of(element)
    runs = [item.text for item in walk(element) if isinstance(item, TextRun)]
    labels = [normalize(wording(label)) for label in labels_of(element)] if is_field else []
    if labels and labels[0]:
        yield {"label": labels[0]}
    if role and len(runs) > 1 and name.startswith(runs[0]):  # a card: its title lasts longer than its price
        yield {"role": role, "text": runs[0]}
    if role and 0 < len(name) <= _LONGEST_NAME:
        yield {"role": role, "name": name}
    if placeholder := element.attrs.get("placeholder", "").strip():
        yield {"placeholder": placeholder}
    if len(runs) == 1 and len(runs[0]) <= _LONGEST_NAME:
        yield {"text": runs[0]}
    if role and is_field and not name:
        yield {"role": role}


def _as_holder(finder: Finder, holder: Element, element: Element) -> Iterator[Keys]:
    role = aria.role(holder)
    kinds: list[Keys] = [{"role": role}] if role in _HOLDERS else []
    if (item := repeated_item(element)) and holder in item.lineage() and holder is not item:
        return
    if item is holder:
        kinds += [{"selector": selector} for selector in _addresses(holder) if "." in selector]
        yield from (keys | {"text": text} for text in _by_wordiness(neighbours(element)) for keys in kinds)
    elif item is None:
        yield from ({"role": role, "name": name} for name in [name_of(holder)] if kinds and name)
        yield from kinds
        yield from [{"test_id": test_id}] if (test_id := holder.attrs.get(finder.test_id_attribute, "").strip()) else []
        yield from ({"selector": selector} for selector in _addresses(holder) if selector.startswith("#"))


def _addresses(element: Element) -> Iterator[str]:
    attrs = element.attrs
    if _is_by_hand(attrs.get("id", "")):
        yield f"#{attrs['id']}"
    if _is_by_hand(element.tag):
        if _is_by_hand(attrs.get("name", "")):
            yield f"{element.tag}[name={quoted(attrs['name'])}]"
        yield from (f"{element.tag}.{name}" for name in attrs.get("class", "").split()[:2] if _is_by_hand(name))


def _is_by_hand(word: str) -> bool:
    return bool(_WRITTEN_BY_HAND.fullmatch(word)) and without_tokens(word) == word


def _frame(finder: Finder, screen: Screen, element: Element) -> Keys:
    if (frame := document_of(element).parent) is None:
        return {}
    outer = _frame(finder, screen, frame)
    for selector in (*_addresses(frame), frame.tag):
        found = Description(selector=frame.tag + selector.removeprefix(frame.tag), **outer)
        if (frames := finder.find(screen, found)) == [frame]:
            return {"within": found}
    return {"within": Description(selector=frame.tag, nth=frames.index(frame) if frame in frames else 0, **outer)}


def _telling(element: Element, others: list[Element]) -> str | None:
    theirs = {text for other in others for text in neighbours(other)}
    return next((text for text in _by_wordiness(neighbours(element)) if text not in theirs), None)


def _by_wordiness(texts: list[str]) -> list[str]:
    """A price or a date may well be another row's tomorrow."""
    return sorted(texts, key=lambda text: not any(map(str.isalpha, text)))


def _if(**keys: str | None) -> Keys:
    return {key: text for key, text in keys.items() if text}
