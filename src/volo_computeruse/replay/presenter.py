"""A stored screen as this run's agent should see it: on its own base URL, with its own secrets put back."""

import re
from collections.abc import Callable, Mapping
from typing import TypeVar

from ..core.screen import Screen
from ..core.tree import Flag, Node
from ..core.urls import host_of, moved_text
from ..redaction.restore import by_token, restore
from ..redaction.secrets import TOKEN, Secrets, length_token, map_text

T = TypeVar("T")
_QUERY = re.compile(r"(?:https?://|[\w%.-]+=)\S*")
_ENCODINGS = {"url": "form", "href": "form"}


class Presenter:
    def __init__(self, secrets: Secrets) -> None:
        self._named = by_token(secrets.named)

    def screen(self, stored: Screen, origin: str, typed: Mapping[str, str]) -> Screen:
        """`typed` has what this run typed into secret fields, by element path."""
        moved = bool(origin and stored.origin and origin != stored.origin)
        if not (moved or _has_tokens(stored)):
            return stored
        key = (self, origin, *(typed.items() if _has_tokens(stored) else ()))
        if key not in stored.memo:
            stored.memo[key] = self._respell(stored, origin or stored.origin, typed)
        shown: Screen = stored.memo[key]
        return shown

    def value(self, stored: T, old_origin: str, origin: str, typed: Mapping[str, str]) -> T:
        return map_text(stored, self._speller(old_origin, origin, typed))

    def traffic(self, stored: T, old_origin: str, origin: str, typed: Mapping[str, str]) -> T:
        """As `value`, where a text may be JSON, a form or an address, each of which spells a secret in its own way."""
        spelled = self._speller(old_origin, origin, typed)

        def encoding(text: str) -> str:
            return "utf8" if text.startswith(("{", "[")) else "form" if _QUERY.fullmatch(text) else "text"

        return map_text(stored, lambda text: spelled(text, encoding(text) if "<" in text else "text"))

    def _speller(self, old_origin: str, origin: str, typed: Mapping[str, str]) -> Callable[..., str]:
        values = {length_token(value): value for value in typed.values()} | self._named

        def spelled(text: str, encoding: str = "text") -> str:
            text = moved_text(text, old_origin, origin, bare_hosts=True)
            return restore(text, values.get, encoding) if "<" in text else text

        return spelled

    def _respell(self, stored: Screen, origin: str, typed: Mapping[str, str]) -> Screen:
        text = self._speller(stored.origin, origin, typed)

        moved_host = host_of(stored.origin) if origin != stored.origin else "<"

        def respelled(node: Node) -> Node:
            if "<" not in (said := node.text + "".join([value for _, value in node.attrs])) and moved_host not in said:
                return node
            attrs = tuple([(name, text(value, _ENCODINGS.get(name, "text"))) for name, value in node.attrs])
            words = text(node.text)
            return node if (words, attrs) == (node.text, node.attrs) else node._replace(text=words, attrs=attrs)

        nodes = [respelled(node) for node in stored.nodes]
        for path, value in typed.items():  # two fields may hold different passwords of one length
            if (field := stored.tree.at(path)) and field.has(Flag.SECRET) and field.value == length_token(value):
                nodes[field.index] = nodes[field.index]._replace(text=value)
        tabs = tuple(tab._replace(url=text(tab.url, "form"), title=text(tab.title)) for tab in stored.tabs)
        url, title = text(stored.url, "form"), text(stored.title)
        return stored.respelled(nodes=tuple(nodes), url=url, title=title, tabs=tabs, origin=origin)


def _has_tokens(screen: Screen) -> bool:
    if "has tokens" not in screen.memo:
        texts = [node.text for node in screen.nodes] + [value for node in screen.nodes for _, value in node.attrs]
        screen.memo["has tokens"] = bool(TOKEN.search("\0".join(texts)))
    return bool(screen.memo["has tokens"])
