"""The classifier: from a step's messages to its writes. Where it cannot tell, a message is a write that landed."""

import json
import re
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import chain

from ..core.events import ActionEvent, Outcome
from ..core.messages import Field, Fields, Message
from ..core.screen import Screen
from ..core.volatile import without_now
from ..core.writes import Write
from ..dom.points import actor_of
from . import beacons, graphql, json_api, links, rpc, sockets, storage
from .forms import Refusals, filled_field_names, masked_field_names
from .operation import Context, Operation, Protocol, body_of

_PROTOCOLS: Sequence[Protocol] = (
    storage.operations,
    sockets.operations,
    beacons.operations,
    graphql.operations,
    rpc.json_rpc,
    rpc.trpc,
    links.operations,
    json_api.operations,
)
_PER_REQUEST_HEADER = re.compile(
    r"trace|baggage|span-?id|b3|datadog|newrelic|request-?id|correlation|idempotency|timestamp|current-url|referr?er"
    r"|(?:session|device|client|visitor|tab|socket)-?id"
)
_CHOSEN_HEADER = re.compile(r"\S*(?:device|client)-?id=(?:[A-Za-z][a-z -]{0,14}\d{0,5}|\d{1,6})")
"""A name or a small number is a row that was picked, and not a generated id."""


def operations_of(message: Message, context: Context | None = None) -> Sequence[Operation]:
    context = context or Context()
    message = replace(message, reply=json_api.without_echoes(message)) if message.reply else message
    operations = next(found for protocol in _PROTOCOLS if (found := protocol(message, context)) is not None)
    if message.failure == "held" and message.cause != "load" and not any(each.writes for each in operations):
        return [Operation(True, body_of(message))]
    return operations


def writes_of(message: Message, context: Context | None = None, masked: Collection[str] = ()) -> list[Write]:
    """With no context, as far as the message itself tells. Fields named in `masked` are left out."""
    return [_write(message, each, masked) for each in operations_of(message, context) if each.writes]


class WriteReader:
    """Follows one run, live or stored, with its secrets already taken out."""

    def __init__(self) -> None:
        self._context, self._refusals = Context(), Refusals()
        self._steps: list[tuple[ActionEvent, Screen, Screen]] = []
        """Those not yet searched for masked fields that they filled. Most runs never need their screens read."""
        self._filled: set[str] = set()

    def read(self, event: ActionEvent, before: Screen, after: Screen, outcome: Outcome) -> Outcome:
        """The outcome, with its writes."""
        if event.kind in ("type", "keystrokes", "insert_text") and event.value:
            self._context.typed.add(event.value)
        if event.is_step or event.kind == "evaluate":
            self._steps.append((event, before, before if outcome.loaded else after))
        context = replace(self._context, before=before, after=after)
        sent = (each for each in outcome.messages if not storage.is_kept_on_leaving(each, event, context))
        found = [(message, each) for message in sent for each in operations_of(message, context)]
        if not (found := [pair for pair in found if pair[1].writes]):
            return replace(outcome, writes=()) if outcome.writes else outcome
        actor = actor_of(event, before)
        masked = self._unfilled(masked_field_names(before, actor))
        writes = [_write(message, each, masked) for message, each in found]
        # With several writes, nothing says which one the errors answer.
        requests = [n for n, (message, _) in enumerate(found) if message.channel in ("document", "fetch")]
        is_open = len(requests) == 1 and _leaves_it_to_the_page(found[requests[0]][0])
        if is_open and self._refusals.came_back_with_errors(
            actor, before, after, loaded=outcome.loaded, redirected=(found[requests[0]][0].status or 0) >= 300
        ):
            writes[requests[0]] = replace(writes[requests[0]], landed=False)
        return replace(outcome, writes=tuple(writes))

    def _unfilled(self, masked: set[str]) -> set[str]:
        """A field that the agent filled always counts."""
        while masked and self._steps:
            event, before, after = self._steps.pop()
            self._filled.update(filled_field_names(event, before, after))
        return masked - self._filled


def _leaves_it_to_the_page(message: Message) -> bool:
    was_answered = not message.failure and 200 <= (message.status or 0) < 400
    return message.landed is None and was_answered and not json_api.says_yes(message.reply)


def _write(message: Message, operation: Operation, masked: Collection[str]) -> Write:
    is_in_query = operation.body and not any(each.part == "body" for each in message.fields)
    around = (each for each in message.fields if each.part != "body" and not (is_in_query and each.part == "query"))
    values = steady_fields(chain(around, operation.body), message, masked)
    is_refused = operation.refused or message.failure not in ("", "lost") or (message.status or 0) >= 400
    return Write(
        message.method,
        message.path.rpartition("/")[0] + f"/{operation.name}"
        if "/trpc/" in message.path and operation.name
        else message.path,
        tuple((each.name, each.value) for each in values if each.part in ("query", "body")),
        message.status,
        landed=not is_refused and message.landed is not False,
        values=values,
        operation=operation.name,
        channel=message.channel,
        cause=message.cause,
        was_cut=message.failure == "cut",
        was_held=message.failure == "held",
        replaces=storage.replaces(message),
        is_whole=message.is_whole,
    )


def steady_fields(fields: Iterable[Field], message: Message, masked: Collection[str]) -> Fields:
    """In the order of their names, and without what is new with each sending."""
    kept = (
        replace(each, value=without_now(_in_key_order(each), message.date))
        for each in fields
        if not _is_per_request(each)
        and not (masked and each.part == "body" and (each.name in masked or each.name.rpartition(".")[2] in masked))
    )
    return tuple(sorted(kept, key=lambda each: each.name))


def _is_per_request(field: Field) -> bool:
    is_so_named = field.part == "header" and _PER_REQUEST_HEADER.search(field.name)
    return bool(is_so_named) and not _CHOSEN_HEADER.fullmatch(f"{field.path[0]}={field.value}")


def _in_key_order(field: Field) -> str:
    """A form's field may hold JSON."""
    if field.value.startswith(("{", "[")) and field.path and not re.search(r"\d\.\d{15}", field.value):
        with suppress(ValueError, RecursionError):
            text = json.dumps(json.loads(field.value), sort_keys=True, separators=(",", ":"), ensure_ascii=False)
            return text.encode("utf-8", "backslashreplace").decode()
    return field.value
