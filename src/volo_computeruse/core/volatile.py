"""Text that differs from run to run without meaning anything: tokens, generated ids, timestamps and ports."""

import re
from datetime import UTC, datetime
from itertools import pairwise

from .urls import LOOPBACK, host_of, is_loopback

_TOKEN_WORD = r"csrf|xsrf|(?:(?<![a-z])nonce|wpnonce|(?-i:Nonce))(?-i:(?![a-z]))"  # not annonce_id or runOnce
_TOKEN_NAME = re.compile(_TOKEN_WORD + r"|authenticity_token|verificationtoken|^_token$|^__viewstate", re.I)
_NAMED_TOKEN = re.compile(rf"((?:{_TOKEN_WORD})[\w-]*=)[^&#\s]+", re.I)
_UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.I)
_JWT = re.compile(r"eyJ[\w-]+\.[\w-]+\.[\w-]*")
_LONG_WORD = re.compile(r"[\w+-]{16,}", re.A)
_TIMESTAMP = re.compile(
    r"(?<![\d.])[12]\d{9}(?:\d{3})(?:\.\d+)?(?!\d)|\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d+(?:Z|[+-]\d\d:?\d\d)?"
)
_MOMENT = re.compile(
    r"(?<![\w.])[12]\d{9}(?:\d{3})?(?:\.\d+)?(?!\w)|\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(?:\.\d+)?(?:Z|[+-]\d\d:?\d\d)?"
)
_ABOUT_NOW, _PICKERS_STEP, _HOUR, _DAY = 120, 300, 3600, 86400


def is_token_name(name: str) -> bool:
    return bool(_TOKEN_NAME.search(name))


def looks_random(word: str) -> bool:
    """Whether a long word switches between digits, small and capital letters too often to be language."""
    if len(word) >= 24 and re.fullmatch(r"[0-9a-f]+", word) and not word.isdigit():
        return True
    kinds = [0 if char.isdigit() else 1 if char.islower() else 2 for char in word if char.isalnum()]
    # A capital that starts a word, as in camelCase, is no sign of chance.
    switches = sum(a != b and (a, b) != (2, 1) for a, b in pairwise(kinds))
    return switches >= 4 and switches * 5 >= len(word) and len(re.findall(r"[-_]", word)) * 6 <= len(word)


def without_tokens(text: str) -> str:
    """For text that no person reads, such as attributes and stored values. Visible text is never treated so."""
    if len(text) < 13:
        return text
    text = _NAMED_TOKEN.sub(r"\1[token]", _JWT.sub("[token]", _UUID.sub("[token]", text)))
    text = _TIMESTAMP.sub("[time]", text)
    return _LONG_WORD.sub(lambda word: "[token]" if looks_random(word[0]) else word[0], text)


def without_now(text: str, now: float) -> str:
    """Text without the time at which it was sent, and with a time worked out from that as its distance: "expires in
    7 days" is then alike on every run, and unlike 30 days. Any other time, such as a date that was picked, stays."""

    def unless_now(found: re.Match[str]) -> str:
        try:
            if "T" in found[0]:
                moment = datetime.fromisoformat(found[0])
                seconds = moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
            else:
                seconds = float(found[0][:10])
        except ValueError:
            return found[0]
        unit = _DAY if seconds - now > _DAY else _HOUR
        ahead = max(round((seconds - now) / unit), 0) * unit
        if abs(seconds - now - ahead) > _ABOUT_NOW or (ahead and seconds % _PICKERS_STEP == 0):
            return found[0]
        return f"[time+{ahead // _HOUR}h]" if ahead else "[time]"

    return _MOMENT.sub(unless_now, text)


def without_address(text: str, origin: str) -> str:
    """Text with the site's address, and any loopback one, made alike for every host and port."""
    if origin and not is_loopback(origin):  # replacing :4000 as text would leave the 7 of :40007
        text = text.replace(origin, "[site]")
        if ":" in (host := host_of(origin)):
            text = text.replace(host, "[site]")
    return LOOPBACK.sub("[site]", text)
