"""Taking secrets out of what crosses the network in the open: headers, bodies, cookies and console text."""

import json
import re
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

from ..core.events import ActionEvent, Outcome
from ..core.hashes import screenshot_hash
from ..core.signals import MAX_BODY_BYTES, Answer, Ask, Routed, Ruling, Signal, is_binary, unpacked
from ..core.tree import Pairs
from ..core.volatile import is_token_name, looks_random, without_address, without_tokens
from . import credentials, issued
from .files import file_holds
from .secrets import HIDDEN, ISSUED, TOKEN, Secrets, digest_token, length_token, map_text

PASSWORD_NAME = re.compile(r"passw(?:or)?d|pwd|passphrase|passcode|(?<![a-z])(?:pass|pw)(?![a-z])", re.I)
_CREDENTIAL = re.compile(
    r"cookie|auth(?!or)|authorization|token|(?<!idempotency-)key|secret|signature|password|session|jwt", re.I
)
_NAMES_A_THING = re.compile(r"(?:content-)?location|link|referer|etag|if-(?:none-)?match|content-disposition")
_NONCE = re.compile(r"(?<='nonce-)[^']+")
_SCHEME = re.compile(r"(?:(?:Bearer|Basic|Token) )?", re.I)
_NAMED_VALUE = re.compile(
    r'"(?P<a>[^"\\]{1,60})"\s{0,9}:\s{0,9}"(?P<x>(?:[^"\\]|\\.)+)"'
    r"|(?:^|(?<=[?&]))(?P<b>[\w.%\[\]-]{1,60})=(?P<y>[^&#\s]+)"
    r'|name="(?P<c>[^"]{1,60})"\r\n\r\n(?P<z>[^\r]+)'
    r"|(?<=[{ ])(?P<d>\w{1,60}): (?P<w>[^\s,}]+)(?=[,}])"
)
_SHORTEST_TELLING, _UNGUESSABLE = 6, 16
_FAR_OFF = 2**31 - 1


def digest_of(ruling: Ruling, named: Mapping[str, str]) -> str:
    said = map_text(replace(ruling, reply=None, digest=""), Secrets(named).scrub)
    return screenshot_hash(without_address(repr(said), ""))[:4]


class CallRedactor:
    """One run's. Replay has one too, and must come to the same words for a call without having met the site."""

    def __init__(self, secrets: Secrets, note_password: Callable[[str], None], passwords: set[str]) -> None:
        self._secrets, self._note_password, self._passwords = secrets, note_password, passwords
        self.given: set[str] = set()
        """The values of the cookies that the agent has set, unless they are plain."""
        self._stand_ins: dict[str, str] = {}
        """What replay hands out for values that are not searched for elsewhere. The agent may send them back."""

    def action(self, action: ActionEvent) -> ActionEvent:
        given = dict(action.options)
        if "with" in given:
            given["with"] = self._argument(given["with"], "")
        value = self._argument(action.value, "") if action.call == "request" else action.value
        return action.model_copy(update={"options": given, "value": value, "private": {}})

    def outcome(self, outcome: Outcome) -> Outcome:
        if not (outcome.headers or outcome.signals or outcome.routed):
            return outcome
        return replace(
            outcome,
            headers=outcome.headers and self._headers(outcome.headers),
            signals=tuple(map(self.signal, outcome.signals)),
            routed=tuple(
                Routed(self.signal(each.signal), tuple(map(self._ruling, each.rulings))) for each in outcome.routed
            ),
        )

    def result(self, call: str, value: Any) -> Any:
        """What may be kept of a call's result, or of a signal's detail."""
        match call if value else "":
            case "cookies":
                return list(map(self._cookie, value))
            case "storage_state":
                origins = [
                    each | {"localStorage": [*map(self._item, each["localStorage"])]} for each in value["origins"]
                ]
                return {"cookies": self.result("cookies", value["cookies"]), "origins": origins}
            case "headers":
                return [list(pair) for pair in self._headers(value)]
            case "body":
                return self._body(value)
            case "request":
                return value | {"body": self._body(value["body"])}
            case "args":
                return json.loads(self._by_name(json.dumps(value, ensure_ascii=False)))
        return value

    def signal(self, signal: Signal) -> Signal:
        text = self._secrets.scrub_cut_short(self._by_name(signal.text))
        return replace(signal, text=text, request=self._ask(signal.request), reply=self._answer(signal.reply), ref=0)

    def _ask(self, ask: Ask | None) -> Ask | None:
        return ask and replace(ask, headers=self._headers(ask.headers), body=self._body(ask.body, is_sent=True))

    def _answer(self, reply: Answer | None) -> Answer | None:
        return reply and replace(reply, headers=self._headers(reply.headers), body=self._body(reply.body))

    def _ruling(self, ruling: Ruling) -> Ruling:
        headers = tuple((name, value and self._header(name, value)) for name, value in ruling.headers)
        body = self._body(ruling.body, is_sent=ruling.verb != "fulfill")
        is_lost = ruling.lacks_its_body or (body is None and ruling.body is not None)
        return replace(ruling, headers=headers, body=body, lacks_its_body=is_lost, reply=self._answer(ruling.reply))

    def _headers(self, headers: Pairs) -> Pairs:
        return tuple((name, self._header(name.lower(), value)) for name, value in headers)

    def _header(self, name: str, value: str) -> str:
        if name in ("cookie", "set-cookie"):
            return "\n".join(self._cookie_line(line, is_set=name != "cookie") for line in value.split("\n"))
        scheme, bare = _split(clean := self._secrets.scrub(value))
        if _CREDENTIAL.search(name) or is_token_name(name):
            return clean if _is_hidden(bare) else scheme + self._handed_out(bare, ISSUED)
        if _NAMES_A_THING.fullmatch(name):
            return clean
        return self._handed_out(clean, _NONCE.sub(ISSUED, without_tokens(clean)))

    def _cookie_line(self, line: str, *, is_set: bool) -> str:
        parts = line.split(";")
        for at, part in enumerate(parts[:1] if is_set else parts):
            name, equals, value = part.partition("=")
            if not credentials.is_setting(name.strip(), value) or "httponly" in line.lower():
                parts[at] = (name + equals if equals else "") + self._handed_out(value, ISSUED)
        return ";".join(parts)

    def _cookie(self, cookie: Mapping[str, Any]) -> dict[str, Any]:
        """Of its expiry, only whether it has one."""
        name, value = cookie["name"], cookie["value"]
        kept = value if credentials.is_setting(name, value) and not cookie["httpOnly"] else ISSUED
        return {**cookie, "value": self._handed_out(value, kept), "expires": -1 if cookie["expires"] < 0 else _FAR_OFF}

    def _item(self, item: Mapping[str, str]) -> dict[str, str]:
        name, value = item["name"], item["value"]
        is_secret = credentials.names_a_session(name) and not credentials.is_setting(name, value)
        kept = ISSUED if is_secret or PASSWORD_NAME.search(name) else without_tokens(self._by_name(value))
        return {"name": name, "value": self._handed_out(value, kept)}

    def _handed_out(self, value: str, kept: str) -> str:
        if kept != value and len(value) >= _SHORTEST_TELLING and not _is_hidden(value):
            self._stand_ins[value] = kept
        return kept

    def _body(self, body: str | None, *, is_sent: bool = False) -> str | None:
        """A file that the page sends is never kept."""
        if body is None or len(body) > MAX_BODY_BYTES:
            return None
        if not is_binary(body):
            return None if is_sent and '; filename="' in body else self._by_name(body, is_sent=is_sent)
        holds = file_holds(unpacked(body), lambda text: self._secrets.are_in(text) or issued.holds_credential(text))
        return None if is_sent or holds else body

    def _by_name(self, text: str, *, is_sent: bool = False) -> str:
        """A password that is too short or too common to search for is still known by its field."""

        def hidden(name: str, value: str) -> str:
            if not PASSWORD_NAME.search(name) or not (is_sent or value in self._passwords):
                return value
            return self._secrets.token_for(value)

        return _with_values(text, hidden) if is_sent or self._passwords else text

    def _argument(self, value: Any, name: str) -> Any:
        if isinstance(value, list):
            return [self._argument(each, name) for each in value]
        if isinstance(value, dict):
            if name == "cookies":
                return value | {"value": self._given_cookie(value["name"], value["value"])}
            is_headers = name.endswith("headers")
            return {
                key: self._credential(key, each)
                if is_headers and isinstance(each, str) and _CREDENTIAL.search(key)
                else self._argument(each, key)
                for key, each in value.items()
            }
        if not isinstance(value, str):
            return value
        text = _with_values(self._field(name, self._returned(value)), self._field)
        for each in issued.in_text(self._secrets.scrub(text)):
            self._secrets.learn_credentials({each.value: digest_token(each.value)})
        return self._secrets.scrub(text)

    def _field(self, name: str, value: str) -> str:
        is_secret = is_token_name(name) or PASSWORD_NAME.search(name) or credentials.names_a_credential(name)
        return self._credential(name, value) if is_secret else value

    def _credential(self, name: str, value: str) -> str:
        """A long one is told from another by its digest, and a short one, as a password is, by its length."""
        if is_token_name(name):
            return ISSUED
        if name.lower() == "cookie":
            pairs = (each.strip().partition("=") for each in value.split(";"))
            return "; ".join(f"{key}={self._given_cookie(key, each)}" for key, _, each in pairs)
        scheme, bare = _split(self._returned(value))
        if not bare or _is_hidden(clean := self._secrets.scrub(bare)):
            return scheme + (bare and clean)
        is_chosen = PASSWORD_NAME.search(name) or scheme.lower() == "basic "
        if len(bare) >= _UNGUESSABLE and looks_random(bare) and not is_chosen:
            self._secrets.learn_credentials({bare: digest_token(bare)})
            return scheme + digest_token(bare)
        self._note_password(bare)
        return scheme + length_token(bare)

    def _given_cookie(self, name: str, value: str) -> str:
        """A login is made anew for each run, so of a long value only that there is one is kept."""
        if credentials.is_setting(name, value) or TOKEN.fullmatch(self._secrets.scrub(value)):
            return self._secrets.scrub(value)
        self.given.add(value)
        is_issued = len(value) >= _UNGUESSABLE or _is_hidden(self._returned(value))
        return ISSUED if is_issued else f"{ISSUED} {screenshot_hash(value)[:2]}"

    def _returned(self, text: str) -> str:
        for value in sorted((each for each in self._stand_ins if each in text), key=len, reverse=True):
            text = text.replace(value, self._stand_ins[value])
        return text


def _with_values(text: str, change: Callable[[str, str], str]) -> str:
    """For each named value in JSON, a query, a form or the console's preview of an object."""

    def changed(found: re.Match[str]) -> str:
        name, value = next(pair for pair in ("ax", "by", "cz", "dw") if found[pair[0]])
        start, end = (at - found.start() for at in found.span(value))
        return found[0][:start] + change(found[name], found[value]) + found[0][end:]

    return _NAMED_VALUE.sub(changed, text)


def _split(value: str) -> tuple[str, str]:
    """The scheme of an authorization, and the rest."""
    scheme = _SCHEME.match(value)
    return (scheme[0], value[scheme.end() :]) if scheme else ("", value)


def _is_hidden(text: str) -> bool:
    return bool(TOKEN.fullmatch(text) or HIDDEN.fullmatch(text))
