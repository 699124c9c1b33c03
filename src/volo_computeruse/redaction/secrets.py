"""Finding secrets in text, however they are encoded, and the tokens that stand for them."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import fields, is_dataclass, replace
from functools import lru_cache
from typing import Any, TypeVar

from ..core.errors import VoloError
from ..core.hashes import screenshot_hash
from .pieces import Pieces
from .spellings import escaped, patterns

T = TypeVar("T")
TOKEN = re.compile(r"<secret:[^<>]+>|<password:\d+>")
ISSUED = "[token]"
"""Stands for what the site issued, such as a session id, which replay has no need to match."""
_SHORTEST_TELLING = 4
_LONGEST_CACHED = 1 << 17
PIECE = "[part of a secret]"
_LONG_RUN = re.compile(r"(?=.{20}).*[A-Za-z0-9]{11}", re.S)
_DIGEST = re.compile(r"\[token:[0-9a-f]{24}\]")
HIDDEN = re.compile(f"{re.escape(ISSUED)}|{re.escape(PIECE)}|{_DIGEST.pattern}")
"""The tokens whose values cannot be put back."""


def named_token(name: str) -> str:
    return f"<secret:{name}>"


def length_token(value: str) -> str:
    return f"<password:{len(value)}>"


def digest_token(value: str) -> str:
    """Stands for a long credential that may also say which thing a write is about, such as the key to revoke."""
    return f"[token:a{screenshot_hash(value)[:23]}]"


def is_stand_in(text: str) -> bool:
    return bool(TOKEN.fullmatch(text) or HIDDEN.fullmatch(text))


def placeholder(name: str, length: int) -> str:
    """What an agent is given when a secret is not set. It has the real length, so it can be typed key by key."""
    return (screenshot_hash(name) * length)[:length] if length >= 6 else named_token(name)


class Secrets:
    """Values to remove, each with its token."""

    def __init__(self, named: Mapping[str, str] | None = None, *, also: "Secrets | None" = None) -> None:
        """What `also` knows, now or later, is removed too."""
        for name, value in (named or {}).items():
            if not isinstance(value, str) or not TOKEN.fullmatch(named_token(name)):
                raise VoloError(f"the secret {name!r} needs a text value, and a name without < or >")
        self.named = {name: value for name, value in (named or {}).items() if value}
        self.also = also
        self._tokens = {value: named_token(name) for name, value in self.named.items()}
        self._passwords: list[str] = []
        self._matcher: _Matcher | None = None

    def __bool__(self) -> bool:
        return bool(self._tokens or self._passwords or self.also)

    @property
    def learned(self) -> dict[str, str]:
        """The token of each value that has no name."""
        known = {value: length_token(value) for value in self._passwords} | self._tokens
        own = {value: token for value, token in known.items() if value not in self.named.values()}
        return own | (self.also.learned if self.also else {})

    def learn_password(self, value: str) -> None:
        """From now on, remove an unnamed password wherever it shows."""
        if value not in self._tokens and value not in self._passwords:
            # Typed key by key, each value outdates the one before.
            self._passwords = [known for known in self._passwords if known != value[:-1]] + [value]
            self._matcher = None

    def forget_password(self, value: str) -> None:
        if value in self._passwords:
            self._passwords.remove(value)
            self._matcher = None

    def learn_credentials(self, tokens: Mapping[str, str]) -> None:
        """From now on, put its token for each value. A name, if it has one, goes first."""
        if news := {
            value: token
            for value, token in tokens.items()
            if value not in self.named.values() and self._tokens.get(value) != token
        }:
            self._tokens |= news
            self._matcher = None

    def token_of(self, value: str) -> str | None:
        return self._tokens.get(value) or (length_token(value) if value in self._passwords else None)

    def token_for(self, value: str) -> str:
        """What a secret field keeps of its value."""
        if not value or is_stand_in(value):
            return value
        token = self._tokens.get(value) or self.scrub(value)
        return token if value in self._tokens or TOKEN.fullmatch(token) else length_token(value)

    def scrub(self, text: str) -> str:
        text = self.also.scrub(text) if self.also else text
        if not (self._tokens or self._passwords):
            return text
        return self._matching().scrub(text) if len(text) < _LONGEST_CACHED else self._matching().scrub.__wrapped__(text)

    def are_in(self, text: str) -> bool:
        return self.scrub(text) != text

    def find(self, text: str) -> list[tuple[int, int]]:
        """Where each secret in the text, or long piece of one, begins and ends."""
        return (
            [(begin, end) for begin, end, _ in self._matching().find(text)] if self._tokens or self._passwords else []
        )

    def scrub_cut_short(self, text: str) -> str:
        """Also remove a short start of a secret before an ellipsis, which is how Playwright's errors quote a page."""
        for value in (*self._tokens, *self._passwords) if "…" in text else ():
            for length in range(len(value) - 1, _SHORTEST_TELLING - 1, -1):
                text = text.replace(value[:length] + "…", self.token_for(value) + "…")
        return self.scrub(text)

    def scrub_all(self, value: T) -> T:
        """Scrub every string in nested lists, tuples, dicts and dataclasses."""
        return map_text(value, self.scrub) if self else value

    def _matching(self) -> "_Matcher":
        if self._matcher is None:
            tokens = {value: length_token(value) for value in self._passwords} | self._tokens
            self._matcher = _matcher_of(tuple(tokens.items()))
        return self._matcher


@lru_cache(maxsize=8)  # each of a gate's runs comes to know the same few sets of secrets
def _matcher_of(tokens: tuple[tuple[str, str], ...]) -> "_Matcher":
    return _Matcher(dict(tokens))


class _Matcher:
    def __init__(self, tokens: Mapping[str, str]) -> None:
        self._tokens, self._pieces = tokens, Pieces()
        issued = {value for value, token in tokens.items() if not TOKEN.fullmatch(token)}
        for value in tokens:
            if not is_stand_in(value):
                self._pieces.add(value, may_hold_ids=value in issued)
        # A page may have hundreds of signed links. Each is searched for only in text that has a run of it.
        self._always = frozenset(tokens) - {each for each in issued if _LONG_RUN.match(each) and not is_stand_in(each)}
        self._pattern = lru_cache(maxsize=256)(self._compile)
        self.scrub = lru_cache(maxsize=1 << 15)(self._scrub)  # consecutive screens share most of their text

    def find(self, text: str) -> Iterator[tuple[int, int, str]]:
        suspects, done = self._pieces.suspects(text), 0
        pattern, tokens = self._pattern(self._always | suspects)
        for found in (*pattern.finditer(text), None):
            if suspects:
                between = text[done : found.start() if found else None]
                yield from ((done + begin, done + end, PIECE) for begin, end in self._pieces.find(between))
            if found:
                done = found.end()
                if (token := tokens[(found.lastindex or 1) - 1]) and token != found[0]:
                    yield found.start(), done, token

    def _scrub(self, text: str) -> str:
        parts, done = list[str](), 0
        for begin, end, token in self.find(text):
            parts += text[done:begin], token
            done = end
        return "".join(parts) + text[done:]

    def _compile(self, values: frozenset[str]) -> tuple[re.Pattern[str], list[str | None]]:
        # A token is matched first and kept, so that scrubbing twice changes nothing.
        forms: list[tuple[str, str | None]] = [(TOKEN.pattern, None)]
        forms += [(escaped(token), token) for token in set(self._tokens.values()) if token.startswith("<secret:")]
        forms += [(patterns(value), self._tokens[value]) for value in sorted(values, key=lambda v: (-len(v), v))]
        forms += [(HIDDEN.pattern, None)]
        return re.compile("|".join(f"({form})" for form, _ in forms)), [token for _, token in forms]


def map_text(value: T, change: Callable[[str], str]) -> T:
    """Change every string in nested lists, tuples, dicts and dataclasses."""
    changed: Any = value
    if value is None or type(value) in (bool, int, float):
        return value
    if isinstance(value, str):
        changed = change(value)
    elif isinstance(value, dict):
        changed = {map_text(key, change): map_text(item, change) for key, item in value.items()}
    elif type(value) in (list, tuple):
        changed = type(changed)(map_text(item, change) for item in changed)
    elif isinstance(value, tuple) and hasattr(value, "_make"):
        changed = value._make(map_text(item, change) for item in value)
    elif is_dataclass(value) and not isinstance(value, type):
        texts = (field for field in fields(value) if field.compare or field.metadata.get("text"))
        names = (field.name for field in texts if not field.metadata.get("fixed"))
        changed = replace(value, **{name: map_text(getattr(value, name), change) for name in names})
    result: T = changed
    return result
