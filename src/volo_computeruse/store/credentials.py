"""Which cookie and header values are credentials, to be removed wherever a page repeats them."""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any
from urllib.parse import unquote

from ..core.volatile import looks_random

_HEADERS = ("authorization", "proxy-authorization", "x-api-key", "x-auth-token")
_COOKIE_NAME = re.compile(r"sess|token|auth|sid|jwt|secret|login|remember|api.?key", re.I)
# Removing `true` or `logged-in` from every page would hide nothing, and would garble the page.
_ORDINARY = re.compile(r".{0,7}|[a-z_-]{0,15}|/.*|\w+://.*", re.S)
_LONG = 16


def in_headers(headers: Mapping[str, str]) -> Iterator[str]:
    """`headers` has its names in lower case."""
    for name in _HEADERS:
        scheme, _, rest = headers.get(name, "").strip().partition(" ")
        if not _ORDINARY.fullmatch(value := rest.strip() or scheme):
            yield value


def in_cookies(cookies: Iterable[Mapping[str, Any]]) -> Iterator[str]:
    for cookie in cookies:
        value = unquote(cookie["value"].strip('"'))
        is_long = len(value) >= _LONG
        guarded = _COOKIE_NAME.search(cookie["name"]) or (is_long and (cookie["httpOnly"] or looks_random(value)))
        if guarded and not _ORDINARY.fullmatch(value):
            yield value
