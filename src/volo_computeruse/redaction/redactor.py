"""Taking secrets out of screens and actions, by field as well as by value, before anything is kept."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from urllib.parse import quote_plus, unquote, unquote_plus

from ..core.events import ActionEvent, Outcome
from ..core.messages import Message
from ..core.screen import Screen
from ..core.tree import TEXT, Box, Element, Flag
from . import credentials, issued
from .calls import PASSWORD_NAME, CallRedactor
from .files import file_holds
from .issued import Sighting
from .screens import scrub_screen
from .secrets import ISSUED, TOKEN, Secrets, digest_token, is_stand_in, length_token, map_text

TEXT_ENTRY = frozenset({"type", "keystrokes", "insert_text"})
KEYS = frozenset({"key", "key_down", "key_up"})
_CHARACTER_KEY = re.compile(r"(?:Shift\+)?(?:(.)|Key([A-Z])|Digit(\d)|(Space))", re.S)
_USER_AND_PASSWORD = re.compile(r"(?<=://)[^/?#@\s:]*:([^/?#@\s]+)@")
_QUERY_VALUE = re.compile(r"(?<=[=/])[^&#/?=]+")
_COOKIE_PAIR = re.compile(r"(?<![^\s;\"'])[^\s;=\"']+=(?:\"[^\"]*\"|[^\s;\"']*)")
_SHORTEST_SCRUBBED = 4
_SURELY_NOT_A_WORD = 10
_TELLING_PREFIX = 6
_ONE_KEY = length_token(" ")


def text_of(action: ActionEvent) -> str | None:
    """The text that an action enters, or the character that its key types."""
    if action.kind in TEXT_ENTRY:
        return action.value
    if action.kind not in KEYS or not (found := _CHARACTER_KEY.fullmatch(action.value)):
        return None
    letter = found[2] and (found[2] if action.value.startswith("Shift") else found[2].lower())
    return found[1] or letter or found[3] or " "


def field_of(action: ActionEvent, screen: Screen) -> Element | None:
    """Where an action's text would go."""
    return screen.tree.at(action.element) if action.element else screen.tree.focused


def last_keys(events: Sequence[ActionEvent], count: int) -> list[int]:
    """The places of the last events that each typed one character, in order."""
    typed = [at for at, each in enumerate(events) if each.kind != "type" and _is_one_key(each)] if count else []
    return typed[-count:]


def hidden_key(event: ActionEvent) -> ActionEvent:
    return event.model_copy(update={"value": _ONE_KEY})


def _is_one_key(event: ActionEvent) -> bool:
    return event.kind != "key_up" and (event.value == _ONE_KEY or len(text_of(event) or "") == 1)


class Redactor:
    """Follows one live run, remembering which fields are secret and which passwords it has seen."""

    def __init__(self, secrets: Secrets) -> None:
        self.secrets = secrets
        self.saw_unnamed_password = False
        self._secret_paths: set[str] = set()
        self._passwords: set[str] = set()
        self._query_fields: set[str] = set()
        self._public_text: set[str] = set()
        self._entered: set[str] = set()
        self._cookie_pairs: set[str] = set()
        self._ids: set[str] = set()
        self._unsure: set[str] = set()
        """Values that may be ids, until one authorizes a request."""
        self._task_text = ""
        self._earlier_keys = 0
        self.saw_credential = False
        """Other than a cookie."""
        self._keys_so_far = ""
        """The last keys, as far as they spell the start of a named secret."""
        self._typed_by_key = ""
        """The secret text of the current action, of which a page may send each beginning."""
        self.calls = CallRedactor(secrets, self.note_password, self._passwords)

    @property
    def has_secrets(self) -> bool:
        return bool(self.secrets.named or self._passwords)

    @property
    def hidden(self) -> set[str]:
        """The values without a name that are kept out of the recording."""
        return {*self._passwords, *self.secrets.learned, *self.calls.given}

    def action(self, action: ActionEvent, before: Screen | None) -> ActionEvent:
        """Call this before the action is done, with the unredacted screen. With none, the selector must tell."""
        action = self.calls.action(action) if action.call else action
        value, text = action.value, text_of(action)
        if action.kind == "navigate":  # what the agent brings, it may have picked
            self._learn({each.value: digest_token(each.value) for each in self._unknown(issued.in_text(value))})
        if text and self._is_secret_entry(action, text, before):
            value = self.secrets.token_for(text)
            self.note_password(text if action.kind in TEXT_ENTRY else "")
            if action.kind != "type" and before and (field := field_of(action, before)):
                if (field.value + text).endswith(tuple(self.secrets.named.values())):
                    self.secrets.forget_password(field.value)  # it was the start of a named one
                else:
                    self.note_password(field.value + text)  # offline, no screen is redacted that would show the whole
            if len(self._keys_so_far) >= _SHORTEST_SCRUBBED:
                self.note_password(self._keys_so_far)
        elif text:
            self._public_text.add(text)
            self._entered.add(text)
        self._typed_by_key = text if text and action.kind == "keystrokes" and self.text(value) != text else ""
        if action.kind == "navigate" and (login := _USER_AND_PASSWORD.search(value)):
            self.note_password(unquote(login[1]))
        scrubbed = {"target": action.target, "value": value, "options": action.options}
        return action.model_copy(update=map_text(scrubbed, self.text) | {"files": ()})

    def screen(self, raw: Screen) -> tuple[Screen, list[Box]]:
        """The screen that may be stored, without pixels, and the boxes to black out of them."""
        fields = {element.index: element for element in self._secret_fields(raw)}
        for element in fields.values():
            if element.value and not any(secret in element.value for secret in self.secrets.named.values()):
                self.note_password(element.value)
                if name := element.attrs.get("name"):
                    self._query_fields.add(f"{quote_plus(name)}={quote_plus(element.value)}")
        stored, hidden = scrub_screen(
            raw, self.secrets, self.text, {at: self._kept(each) for at, each in fields.items()}
        )
        self._public_text.update((stored.url, *(node.text for node in stored.nodes if node.tag == TEXT)))
        return stored, hidden

    def outcome(self, outcome: Outcome) -> Outcome:
        downloads = tuple(
            replace(download, content=None) if self._holds_secret(download.content) else download
            for download in outcome.downloads
        )
        failure = outcome.failure
        clean = replace(
            self.calls.outcome(outcome),
            failure=failure and replace(failure, message=self.secrets.scrub_cut_short(failure.message)),
            messages=tuple(map(self._message, outcome.messages)),
            fetched=tuple(map(self._without_beginnings, outcome.fetched)),
            downloads=downloads,
            value=map_text(outcome.value, self._without_cookies),
        )
        if clean.signals:
            clean = replace(clean, signals=map_text(clean.signals, partial(self._without_cookies, keeps_settings=True)))
        return map_text(clean, self.text)

    def learn_credentials(self, cookies: Iterable[str], keys: Iterable[str]) -> Secrets | None:
        """For values that surely let a request in. Returns those that are news, if any: earlier steps may hold them."""
        tokens = {value: ISSUED for value in cookies if value not in self._entered}
        for value in keys:  # one that the agent typed must still be matched in replay
            tokens[value] = length_token(value) if any(value in text for text in self._entered) else ISSUED
            self.saw_credential = True
        settled = {value for value, token in tokens.items() if token == ISSUED} & self._unsure
        self._unsure -= settled
        tokens = {
            value: token for value, token in tokens.items() if value in settled or not self.secrets.token_of(value)
        }
        if news := self._learn(tokens):
            news.learn_credentials({digest_token(value): ISSUED for value in settled})
        return news

    def learn_issued(self, sightings: Iterable[Sighting]) -> Secrets | None:
        """For all that one page or message holds. Returns the news."""
        kinds = issued.sorted_out(sightings := list(sightings))
        unknown = {each.value for each in self._unknown(sightings)}
        self._ids |= {value for value, kind in kinds.items() if kind == "id"}
        tokens = {
            value: ISSUED if kind == "credential" else digest_token(value)
            for value, kind in kinds.items()
            if value in unknown and kind != "id"
        }
        self.saw_credential |= bool(tokens)
        self._unsure |= tokens.keys() - {value for name, value, _ in sightings if issued.is_sure(name)}
        return self._learn(tokens)

    def note_write(self, method: str, path: str, sightings: Iterable[Sighting]) -> None:
        """A key that a write revokes tells it from a write that revokes another."""
        in_path = [Sighting("", unquote(part)) for part in path.split("/")]
        for name, value, _ in (*sightings, *in_path):
            if self.secrets.token_of(value) == ISSUED and issued.is_object(method, path, name):
                self.secrets.learn_credentials({value: digest_token(value)})

    def note_task(self, text: str) -> None:
        """What the task itself spells out is how it names a thing, and an agent must still find that."""
        self._task_text = text

    def take_earlier_keys(self) -> int:
        """How many keys before the last action's have turned out to begin a secret."""
        count, self._earlier_keys = self._earlier_keys, 0
        return count

    def shown(self, text: str) -> str:
        """For reports, where nothing has to match."""
        return issued.without_credentials(self.secrets.scrub_cut_short(self.text(text)))

    def _unknown(self, sightings: Iterable[Sighting]) -> Iterable[Sighting]:
        """What the agent typed was not issued."""
        own = "\0".join((self._task_text, *self._entered))
        return (
            each
            for each in sightings
            if not (self.secrets.token_of(each.value) or each.value in own)
            and (each.value not in self._ids or issued.is_bearer(each.name))
        )

    def _learn(self, tokens: Mapping[str, str]) -> Secrets | None:
        if not (tokens := {value: token for value, token in tokens.items() if not self._is_hidden(value)}):
            return None
        self.secrets.learn_credentials(tokens)
        (news := Secrets()).learn_credentials(tokens)
        return news

    def _is_hidden(self, value: str) -> bool:
        return is_stand_in(value) or bool(TOKEN.fullmatch(self.secrets.scrub(value)))

    def _kept(self, field: Element) -> str:
        """A plain field keeps the text around a named secret."""
        has_named = any(secret in field.value for secret in self.secrets.named.values())
        return field.value if has_named and not field.has(Flag.SECRET) else self.secrets.token_for(field.value)

    def note_cookies(self, pairs: Iterable[str]) -> None:
        """`name=value` of every cookie, however ordinary, to keep `document.cookie` out of what scripts return."""
        self._cookie_pairs.update(pairs)

    def new_document(self) -> None:
        self._secret_paths.clear()

    def text(self, text: str) -> str:
        if "=" in text:  # a password too short to search for is still known by its field in a query
            for pair in self._query_fields:
                if pair in text:
                    name, _, value = pair.partition("=")
                    text = re.sub(rf"(?<=[?&]){re.escape(pair)}(?![^&#])", f"{name}={length_token(value)}", text)
        return self.secrets.scrub(_USER_AND_PASSWORD.sub("", text) if "@" in text else text)

    def _without_cookies(self, text: str, *, keeps_settings: bool = False) -> str:
        def hidden(pair: re.Match[str]) -> str:
            name, _, value = pair[0].partition("=")
            is_kept = pair[0] not in self._cookie_pairs or (keeps_settings and credentials.is_setting(name, value))
            return pair[0] if is_kept else f"{name}={ISSUED}"

        return _COOKIE_PAIR.sub(hidden, text) if "=" in text else text

    def _without_beginnings(self, url: str) -> str:
        def hidden(part: re.Match[str]) -> str:
            value = unquote_plus(part[0])
            return self.secrets.token_for(value) if self._is_beginning(value) else part[0]

        return _QUERY_VALUE.sub(hidden, url) if self._typed_by_key else url

    def _is_beginning(self, value: str) -> bool:
        return len(value) > 2 and self._typed_by_key.startswith(value)

    def _spells_secret(self, action: ActionEvent, text: str) -> bool:
        """Follows single keys, wherever they go. In the middle of other text, one or two could be chance."""
        if action.kind == "key_up":
            return len(self._keys_so_far) > 2
        known = len(self._keys_so_far)
        keys = self._keys_so_far + text if len(text) == 1 and action.kind != "type" else ""
        endings = (keys[start:] for start in range(len(keys)))
        self._keys_so_far = next((ending for ending in endings if self._begins_secret(ending, 1)), "")
        spells = len(self._keys_so_far) > 2 or self._keys_so_far in self.secrets.named.values()
        self._earlier_keys = len(self._keys_so_far) - 1 if spells and known <= 2 else 0
        return spells

    def _is_secret_entry(self, action: ActionEvent, text: str, before: Screen | None) -> bool:
        spells_secret = self._spells_secret(action, text)
        field = field_of(action, before) if before else None
        if field is None:
            begins_secret = text not in self.secrets.named.values() and self._begins_secret(text, _TELLING_PREFIX)
            return bool(PASSWORD_NAME.search(action.target)) or spells_secret or begins_secret
        whole = text if action.kind == "type" else field.value + text
        shortest = 1 if len(text) == 1 and action.kind != "type" else _TELLING_PREFIX
        if spells_secret or self._begins_secret(whole, shortest):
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

    def note_password(self, value: str) -> None:
        if not value or self._is_hidden(value):
            return
        self._passwords.add(value)
        self.saw_unnamed_password |= not self._begins_secret(value, 1)
        # Removing "admin" from every page would hide nothing, and would point at the password.
        is_public = len(value) < _SURELY_NOT_A_WORD and any(value in text for text in self._public_text)
        if len(value) >= _SHORTEST_SCRUBBED and not is_public:
            self.secrets.learn_password(value)

    def _message(self, message: Message) -> Message:
        fields = tuple(
            replace(each, value=self.secrets.token_for(each.value))
            if self._is_password(each.name, each.value)
            else each
            for each in message.fields
        )
        return replace(message, path=self._without_beginnings(message.path), fields=fields)

    def _is_password(self, name: str, value: str) -> bool:
        is_named_so = bool(PASSWORD_NAME.search(name)) and self.has_secrets
        return is_named_so or (len(value) > 2 and value in self._passwords) or self._is_beginning(value)

    def _holds_secret(self, content: bytes | None) -> bool:
        return file_holds(content or b"", lambda text: self.secrets.are_in(text) or issued.holds_credential(text))
