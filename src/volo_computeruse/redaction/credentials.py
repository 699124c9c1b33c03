"""Which values of cookies, headers and fields are credentials, to be removed wherever a page repeats them."""

import re
from base64 import b64decode
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from typing import Any
from urllib.parse import unquote

from ..core.volatile import is_token_name, looks_random
from .secrets import ISSUED

_HEADERS = ("authorization", "proxy-authorization", "x-api-key", "x-auth-token")
_COOKIE_NAME = re.compile(
    r"(?<!as)sess|token|auth(?!ors?(?![a-z]))|sid(?![a-z])|jwt|secret|login|remember|api.?key", re.I
)
# Removing `true` or `logged-in` from every page would hide nothing, and would garble the page.
_ORDINARY = re.compile(r".{0,7}|[a-z_-]{0,15}|/.*|\w+://.*", re.S)
_WORDS = re.compile(r"(?=.{0,40}$)[A-Z]?[a-z]{1,15}(?:(?:[ +/_-]|%20|%2F)[A-Z]?[a-z]{1,15})*")
_GIVEN_NAME = re.compile("auth|token|secret|key|pass|sess|sign|cred|access|preview", re.I)
_DESCRIPTIVE = re.compile("accept.*|content-type|user-agent|origin|referer|cache-control", re.I)
_SETTING = re.compile(r"(?=.{0,15}$)(?:[A-Za-z][a-z]*(?:[_-][A-Za-z]+)*[_-]?)?\d{0,3}|[A-Za-z_-]{0,8}")
_LONG = 16
_SWITCHES = frozenset({"", '""', "0", "1", "true", "false"})
_FIELD_NAME = re.compile(r"(?:token|secret|jwt|api.?key|password|authorization|session.?(?:id|key)?)$", re.I)


def in_headers(headers: Mapping[str, str]) -> Iterator[str]:
    """`headers` has its names in lower case."""
    for name in _HEADERS:
        scheme, _, rest = headers.get(name, "").strip().partition(" ")
        if not _ORDINARY.fullmatch(value := rest.strip() or scheme):
            yield value


def in_given_headers(headers: Mapping[str, str]) -> Iterator[str]:
    """For the headers that a user adds to every request. Only a plain word under a plain name is left."""
    for name, value in headers.items():
        is_telling = bool(_GIVEN_NAME.search(name))
        scheme, _, rest = value.partition(" ")
        parts = [rest] if is_telling and rest and scheme.isalpha() else [value]
        if name.lower() == "cookie":
            parts = [pair.partition("=")[2] for pair in value.split(";")]
            is_telling = False
        elif scheme.lower() == "basic":
            with suppress(ValueError):
                parts.append(b64decode(rest).decode().partition(":")[2])
        for part in map(str.strip, parts if not _DESCRIPTIVE.fullmatch(name) else ()):
            if len(part) >= 6 if is_telling else not (_ORDINARY.fullmatch(part) or _WORDS.fullmatch(part)):
                yield part


def is_preference(name: str, value: str) -> bool:
    """Whether a cookie is surely no credential, as `theme=dark` is not."""
    return value in _SWITCHES or (
        value != ISSUED
        and not _COOKIE_NAME.search(name)
        and bool(_ORDINARY.fullmatch(value) or _WORDS.fullmatch(value))
    )


def is_setting(name: str, value: str) -> bool:
    """Whether a cookie or a stored item that the agent reads or sets may be kept, as `variant=blue_2` may."""
    may_sign_in = is_token_name(name) or _COOKIE_NAME.search(name) or _FIELD_NAME.search(name)
    return not may_sign_in and bool(_SETTING.fullmatch(value) or _WORDS.fullmatch(value))


def in_fields(fields: Iterable[tuple[str, str]]) -> Iterator[str]:
    """For headers, JSON and web storage, where the name must say so."""
    return (value for name, value in fields if _FIELD_NAME.search(name) and not _ORDINARY.fullmatch(value))


def names_a_credential(field_name: str) -> bool:
    return bool(_FIELD_NAME.search(field_name))


def in_meta_tags(tags: Iterable[Mapping[str, str]]) -> Iterator[str]:
    """The keys that a page hands to its scripts. Not so a hidden field, which may say which key a form revokes."""
    named = ((attrs.get("name", ""), attrs.get("content", "")) for attrs in tags)
    return in_fields((name, value) for name, value in named if not is_token_name(name))


def names_a_session(cookie_name: str) -> bool:
    return bool(_COOKIE_NAME.search(cookie_name))


def value_of(cookie: Mapping[str, Any]) -> str:
    return unquote(cookie["value"].strip('"'))


def in_cookies(cookies: Iterable[Mapping[str, Any]], row_ids: Collection[str] = ()) -> Iterator[str]:
    """A cookie such as `last_project` may hold one of `row_ids`, which look as random as any credential."""
    for cookie in cookies:
        value = value_of(cookie)
        could_be = len(value) >= _LONG and (cookie["httpOnly"] or looks_random(value)) and value not in row_ids
        if (names_a_session(cookie["name"]) or could_be) and not _ORDINARY.fullmatch(value):
            yield value
