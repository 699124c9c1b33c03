"""Between one run's words and the recording's: the site's address, secrets, and what was typed into password fields."""

from dataclasses import replace
from typing import TypeVar

from ..core.events import UNREAD, ActionEvent, Outcome
from ..core.screen import Screen
from ..core.tree import Flag
from ..core.urls import is_loopback, origin_of, relative_to
from ..redaction.redactor import TEXT_ENTRY, Redactor, field_of, text_of
from ..redaction.secrets import Secrets, length_token
from .cursor import Cursor, Miss
from .graph import Edge
from .keys import Key, key_of
from .presenter import Presenter

T = TypeVar("T")


class Spelling:
    def __init__(self, cursor: Cursor, secrets: Secrets, presenter: Presenter, origin: str) -> None:
        self._cursor, self._secrets, self._presenter, self._origin = cursor, secrets, presenter, origin
        self._typed: dict[str, str] = {}
        self._presented: tuple[Screen, Screen] | None = None
        self.calls = Redactor(Secrets(secrets.named))

    @property
    def current(self) -> Screen:
        stored = self._cursor.screen
        if self._presented is None or self._presented[0] is not stored:  # every call asks several times
            self._presented = stored, self.screen(stored)
        return self._presented[1]

    def screen(self, stored: Screen) -> Screen:
        return self._presenter.screen(stored, self._origin, self._typed)

    def outcome(self, edge: Edge) -> Outcome:
        outcome = (
            replace(edge.outcome, signals=(), routed=())
            if edge.outcome.signals or edge.outcome.routed
            else edge.outcome
        )
        if edge.step.event.call and outcome.value is not None:
            return replace(self.traffic(outcome, edge), writes=outcome.writes)
        if outcome.value is None and not (outcome.downloads or outcome.dialogs or outcome.failure):
            return replace(outcome, headers=self.value(outcome.headers, edge)) if outcome.headers else outcome
        return replace(self.value(outcome, edge), writes=outcome.writes)

    def value(self, stored: T, edge: Edge) -> T:
        return self._presenter.value(stored, edge.after.screen.origin, self._origin, self._typed)

    def traffic(self, stored: T, edge: Edge) -> T:
        return self._presenter.traffic(stored, edge.after.screen.origin, self._origin, self._typed)

    def keys(self, action: ActionEvent) -> list[Key]:
        """The action as the recording might have it: text in a password field is there by its length alone."""
        if action.kind == "navigate":
            origins = self._cursor.graph.origins
            origin = origin_of(action.value) if origin_of(action.value) in origins else self._origin
            address = action.model_copy(update={"value": relative_to(origin, action.value)})
            hidden = Redactor(Secrets(self._secrets.named)).action(address, None).value
            return [
                key_of(action, origin)._replace(value=each) for each in (self._secrets.scrub(address.value), hidden)
            ]
        if action.call:
            key = key_of(self.calls.action(action, None), self._origin or self._cursor.screen.origin)
            recorded = (each for each in self._cursor.vertex.edges if each._replace(value=UNREAD) == key)
            return [key, *recorded] if action.value == UNREAD else [key]
        key = key_of(action, "")
        if self._secrets.named:
            key = key._replace(value=self._secrets.scrub(key.value), options=self._secrets.scrub(key.options))
        text = text_of(action)
        return [key, key._replace(value=length_token(text))] if text and key.value == action.value else [key]

    def adopt(self, origin: str) -> None:
        """A site on loopback gets a new port whenever it starts, so the run's first address is taken to be it."""
        graph = self._cursor.graph
        is_new = not self._origin and graph.origins and origin not in graph.origins
        if is_new and is_loopback(origin) and is_loopback(graph.origins[0]):
            self._origin, self._presented = origin, None

    def typed_after(self, action: ActionEvent) -> tuple[str, str] | None:
        if action.kind not in TEXT_ENTRY and action.kind != "key":
            return None
        if (field := field_of(action, self._cursor.screen)) is None:
            return None
        held = self._typed.get(field.path, "") if field.has(Flag.SECRET) and field.value else field.value
        if action.kind == "key":
            return field.path, held[:-1] if action.value == "Backspace" else held + (text_of(action) or "")
        return field.path, action.value if action.kind == "type" else held + action.value

    def keep_typed(self, action: ActionEvent, path: str, text: str) -> Miss | None:
        field = self._cursor.screen.tree.at(path)
        if field is None or not field.has(Flag.SECRET) or not field.value:
            return None
        self._typed[path], self._presented = text, None
        self.calls.note_password(text)
        entered_in_parts = action.kind != "type" and self._cursor.taken[-1].key.value.startswith("<password:")
        if entered_in_parts and "<secret:" in field.value and self._secrets.scrub(text) != field.value:
            return Miss("unrecorded", f"the field held {field.value} when recorded, and this is other text")
        return None
