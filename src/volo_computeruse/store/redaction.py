"""Taking secrets out of screens and actions, by field as well as by value, before anything is kept."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING
from urllib.parse import quote_plus

from ..core.events import ActionEvent, Outcome, Write
from ..core.screen import Screen
from ..core.tree import DOCUMENT, TEXT, Box, Element, Flag, Node
from ..core.volatile import is_token_name
from .secrets import Secrets, length_token

if TYPE_CHECKING:
    from PIL.Image import Image

TEXT_ENTRY = frozenset({"type", "keystrokes", "insert_text"})
KEYS = frozenset({"key", "key_down", "key_up"})
PASSWORD_NAME = re.compile(r"passw(?:or)?d|pwd|passphrase|passcode|(?<![a-z])(?:pass|pw)(?![a-z])", re.I)
_CHARACTER_KEY = re.compile(r"(?:Shift\+)?(?:(.)|Key([A-Z])|Digit(\d)|(Space))", re.S)
_SHORTEST_SCRUBBED = 4
_SURELY_NOT_A_WORD = 10
_TELLING_PREFIX = 6


def character_of(key: str) -> str | None:
    """The character that a key press types, if it types one."""
    if not (found := _CHARACTER_KEY.fullmatch(key)):
        return None
    letter = found[2] and (found[2] if key.startswith("Shift") else found[2].lower())
    return found[1] or letter or found[3] or " "


def field_of(action: ActionEvent, screen: Screen) -> Element | None:
    """Where an action's text would go."""
    return screen.tree.at(action.element) if action.element else screen.tree.focused


class Redactor:
    """Follows one live run, remembering which fields are secret and which passwords it has seen."""

    def __init__(self, secrets: Secrets) -> None:
        self.secrets = secrets
        self.saw_unnamed_password = False
        self._secret_paths: set[str] = set()
        self._passwords: set[str] = set()
        self._query_fields: set[str] = set()
        self._public_text: set[str] = set()

    @property
    def has_secrets(self) -> bool:
        return bool(self.secrets.named or self._passwords)

    def action(self, action: ActionEvent, before: Screen | None) -> ActionEvent:
        """Call this before the action is done, with the unredacted screen. With none, the selector must tell."""
        value = action.value
        text = value if action.kind in TEXT_ENTRY else character_of(value) if action.kind in KEYS else None
        if text and self._is_secret_entry(action, text, before):
            value = self.secrets.token_for(text)
            self._note_password(text if action.kind in TEXT_ENTRY else "")
        elif text:
            self._public_text.add(text)
        scrubbed = {"target": action.target, "value": value, "options": action.options}
        return action.model_copy(update=self.secrets.scrub_all(scrubbed) | {"files": ()})

    def screen(self, raw: Screen) -> tuple[Screen, list[Box]]:
        """The screen that may be stored, without pixels, and the boxes to black out of them."""
        fields = {element.index: element for element in self._secret_fields(raw)}
        for element in fields.values():
            if element.value and self.secrets.scrub(element.value) == element.value:
                self._note_password(element.value)
                if name := element.attrs.get("name"):
                    self._query_fields.add(f"{quote_plus(name)}={quote_plus(element.value)}")
        nodes, hidden, parents = list[Node](), list[Box](), dict[int, Node]()
        for index, node in enumerate(raw.nodes):
            parents[node.depth] = node
            clean = self._node(node, secret=index in fields)
            shows = clean.text != node.text or (node.tag != DOCUMENT and _shown_attrs(clean) != _shown_attrs(node))
            if shows or clean.style != node.style:
                # An option has no box, but its select shows it.
                above = (parents[depth] for depth in range(node.depth, 0, -1))
                select = next((parent for parent in above if parent.tag == "select"), node)
                hidden += filter(None, [node.box or select.box])
            nodes.append(clean)
        tabs = tuple(tab._replace(url=self.text(tab.url), title=self.text(tab.title)) for tab in raw.tabs)
        stored = raw.changed(nodes=tuple(nodes), url=self.text(raw.url), title=self.text(raw.title), tabs=tabs)
        self._public_text.update((stored.url, *(node.text for node in nodes if node.tag == TEXT)))
        return stored, hidden

    def outcome(self, outcome: Outcome) -> Outcome:
        downloads = tuple(
            replace(download, content=None) if self._holds_secret(download.content) else download
            for download in outcome.downloads
        )
        writes, fetched = tuple(map(self._write, outcome.writes)), tuple(map(self.text, outcome.fetched))
        return self.secrets.scrub_all(replace(outcome, writes=writes, downloads=downloads, fetched=fetched))

    def new_document(self) -> None:
        self._secret_paths.clear()

    def text(self, text: str) -> str:
        if "=" in text:  # a password too short to search for is still known by its field in a query
            for pair in self._query_fields:
                if pair in text:
                    name, _, value = pair.partition("=")
                    text = re.sub(rf"(?<=[?&]){re.escape(pair)}(?![^&#])", f"{name}={length_token(value)}", text)
        return self.secrets.scrub(text)

    def _is_secret_entry(self, action: ActionEvent, text: str, before: Screen | None) -> bool:
        if before is None:
            return bool(PASSWORD_NAME.search(action.target))
        field = field_of(action, before)
        if field is None:
            return bool(PASSWORD_NAME.search(action.target)) or self._begins_secret(text, _TELLING_PREFIX)
        whole = text if action.kind == "type" else field.value + text
        if self._begins_secret(whole, 1 if len(text) == 1 and action.kind != "type" else _TELLING_PREFIX):
            self._secret_paths.add(field.path)
        elif action.kind == "type" or not self._held_telling_secret(field):
            self._secret_paths.discard(field.path)
        return field.has(Flag.SECRET) or field.path in self._secret_paths

    def _held_telling_secret(self, field: Element) -> bool:
        return self._begins_secret(field.value, _TELLING_PREFIX) or self.secrets.scrub(field.value) != field.value

    def _begins_secret(self, text: str, shortest: int) -> bool:
        return any(
            value.startswith(text) and len(text) >= min(shortest, len(value)) for value in self.secrets.named.values()
        )

    def _secret_fields(self, raw: Screen) -> list[Element]:
        if not self._secret_paths and not any(node.flags & Flag.SECRET for node in raw.nodes):
            return []
        received = filter(None, map(raw.tree.at, self._secret_paths))
        return [*(element for element in raw.tree.elements if element.has(Flag.SECRET)), *received]

    def _note_password(self, value: str) -> None:
        if not value or value in self.secrets.named.values():
            return
        self._passwords.add(value)
        self.saw_unnamed_password |= not self._begins_secret(value, 1)
        # Removing "admin" from every page would hide nothing, and would point at the password.
        is_public = len(value) < _SURELY_NOT_A_WORD and any(value in text for text in self._public_text)
        if len(value) >= _SHORTEST_SCRUBBED and not is_public:
            self.secrets.learn_password(value)

    def _node(self, node: Node, *, secret: bool) -> Node:
        text, attrs, flags = node.text, node.attrs, node.flags
        if secret:
            text, flags = self.secrets.token_for(text), flags | Flag.SECRET
            attrs = tuple((name, self.secrets.token_for(value) if name == "value" else value) for name, value in attrs)
        elif node.tag in ("input", "meta") and _holds_token(dict(attrs)):
            text = text and "[token]"
            attrs = tuple((name, "[token]" if name in ("value", "content") else value) for name, value in attrs)
        return Node(
            node.depth,
            node.tag,
            text and self.text(text),
            tuple([(name, self.text(value)) for name, value in attrs]),
            flags,
            None if node.tag == TEXT else node.box,  # a text's box served only for blacking it out
            _scrubbed_style(node.style, self.secrets),
            self.secrets.scrub_all(node.state) if node.state else (),
        )

    def _write(self, write: Write) -> Write:
        fields = tuple(
            (name, self.secrets.token_for(value) if self._is_password(name, value) else value)
            for name, value in write.fields
        )
        return replace(write, fields=fields)

    def _is_password(self, name: str, value: str) -> bool:
        is_named_so = bool(PASSWORD_NAME.search(name)) and self.has_secrets
        return is_named_so or (len(value) > 2 and value in self._passwords)

    def _holds_secret(self, content: bytes | None) -> bool:
        text = (content or b"").decode("utf-8", "replace")
        return self.secrets.scrub(text) != text


def black_out(boxes: Sequence[Box]) -> "partial[None]":
    return partial(_fill, boxes)


def _fill(boxes: Sequence[Box], image: "Image") -> None:
    for x, y, width, height in boxes:
        image.paste((40, 40, 40), (int(x), int(y), int(x + width) + 1, int(y + height) + 1))


def _holds_token(attrs: dict[str, str]) -> bool:
    return (
        attrs.get("type", "hidden") == "hidden"
        and is_token_name(attrs.get("name", ""))
        and ("type" in attrs or "content" in attrs)
    )


def _shown_attrs(node: Node) -> list[str]:
    return [value for name, value in node.attrs if name in ("placeholder", "alt")]


def _scrubbed_style(style: tuple[tuple[str, str], ...], secrets: Secrets) -> tuple[tuple[str, str], ...]:
    if not any('"' in value for _, value in style):  # only a URL or generated content can hold a page's text
        return style
    return tuple((name, secrets.scrub(value) if '"' in value else value) for name, value in style)
