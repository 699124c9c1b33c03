"""Learning a run's credentials from all that its pages show, store, send and get, before any of it is kept."""

import re
from collections.abc import Iterable, Iterator

from ..core.events import Outcome
from ..core.volatile import is_token_name
from ..redaction import credentials, issued
from ..redaction.secrets import Secrets
from ..store.recorder import ScreenRecorder
from ..writes.bodies import body_fields, request_fields, site_path, socket_fields
from .capture import Capture
from .context_calls import with_names
from .sent import Sent
from .traffic import Exchange

_LOGIN = re.compile("auth|log.?in|connect|init|hello|identify|join|subscribe", re.I)


class CredentialWatch:
    def __init__(self, recorder: ScreenRecorder) -> None:
        self._recorder, self._redactor = recorder, recorder.redactor

    def on_page(self, seen: Capture | None) -> None:
        if seen is None:
            return
        tags = (dict(node.attrs) for node in seen.nodes if node.tag == "meta")
        self._withdraw(self._redactor.learn_credentials((), credentials.in_meta_tags(tags)))
        self._learn([*issued.in_nodes(seen.nodes), *issued.in_text(seen.root.data["url"])])
        for view in seen.root.family():
            self._learn(issued.in_data([view.data.get("storage"), view.data.get("stores")]))

    def in_traffic(self, sent: Sent) -> None:
        self._redactor.note_cookies(f"{cookie['name']}={cookie['value']}" for cookie in sent.cookies)
        keys = [value for each in sent.exchanges for value in credentials.in_headers(each.headers)]
        self._withdraw(self._redactor.learn_credentials(sent.session_cookies, keys))
        for exchange in sent.exchanges:
            self._in_exchange(exchange)

    def in_result(self, call: str, outcome: Outcome, messages: list[str]) -> None:
        """`call` is the one that gave the outcome's value, or nothing for a script."""
        self._learn(issued.in_data([None if call else outcome.value, messages]))
        if call == "storage_state" and outcome.value:  # a key of web storage says what a cookie's name does
            items = (item for origin in outcome.value["origins"] for item in origin["localStorage"])
            logins = (each | {"httpOnly": False} for each in items if credentials.names_a_session(each["name"]))
            words = (value for value in credentials.in_cookies(logins) if not value.startswith(("{", "[")))
            self._withdraw(self._redactor.learn_credentials(words, ()))
        if call:
            self._in_reply(with_names(call, outcome.value))
        self.in_signals(outcome)

    def in_signals(self, outcome: Outcome) -> None:
        for signal in (*outcome.signals, *(each.signal for each in outcome.routed)):
            self._learn(issued.in_data([signal.text, signal.about]))
        replies = [each.reply for each in outcome.signals]
        replies += [ruling.reply for each in outcome.routed for ruling in each.rulings]
        for reply in filter(None, replies):
            self._in_reply([with_names("headers", reply.headers), with_names("body", reply.body)])
        self._in_reply(with_names("headers", outcome.headers))

    def _in_reply(self, data: object) -> None:
        """For a body, headers or a storage state, where a telling name is enough."""
        named = (each for each in _named(data, "") if any(credentials.in_fields([each])) and not is_token_name(each[0]))
        self._learn([*issued.in_data(data), *(issued.Sighting(name.lower(), value) for name, value in named)])

    def _in_exchange(self, exchange: Exchange) -> None:
        url, body, reply = exchange.url, exchange.body or b"", exchange.reply
        if exchange.kind == "websocket" or isinstance(body, str):
            fields = (*request_fields(url, {}, b"", ""), *socket_fields(body))
            # A socket has no headers, so it signs in with a message.
            login = [each for each in fields if len(each.path) <= 2 and each.name.lower().endswith("token")]
            is_login = any(_LOGIN.search(f"{each.path[-1:]} {each.value[:20]}") for each in fields)
            if is_login:
                keys = credentials.in_fields((each.name, each.value) for each in login)
                self._withdraw(self._redactor.learn_credentials((), keys))
        else:
            fields = request_fields(url, exchange.headers, body, "")
        said = [*issued.in_message(fields), *issued.in_text(url)]
        self._learn([*said, *issued.in_data(dict(exchange.headers)), *issued.in_text(exchange.location)])
        self._learn(issued.in_message(body_fields(reply) if isinstance(reply, bytes) else socket_fields(reply)))
        if exchange.method != "GET":
            self._redactor.note_write(exchange.method, site_path(url, ""), said)

    def _learn(self, sightings: Iterable[issued.Sighting]) -> None:
        self._withdraw(self._redactor.learn_issued(sightings))

    def _withdraw(self, news: Secrets | None) -> None:
        if news:
            self._recorder.withdraw(news)


def _named(data: object, name: str) -> Iterator[tuple[str, str]]:
    if isinstance(data, str):
        yield name, data
    elif isinstance(data, dict | list):
        for key, item in data.items() if isinstance(data, dict) else ((name, each) for each in data):
            yield from _named(item, key)
