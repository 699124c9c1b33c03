"""A run's listeners and route handlers, as verifying needs them."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from ...core.signals import Fetch, Routed, RouteHandler, Ruling, Signal
from ...core.templates import without_clocks
from ...core.volatile import without_address, without_tokens
from ...redaction.restore import restore
from ...replay.signals import address_of
from ...store.recording import Episode


def recorded_handler(due: list[Routed], run: Episode, values: Mapping[str, str]) -> RouteHandler:
    """Rules as the recorded handlers did: as they did in this move, which `due` holds, or else in any other."""
    every = [each for step in run.steps for each in step.outcome.routed]

    async def rule(signal: Signal, fetch: Fetch) -> Ruling:
        def first(among: Sequence[Routed]) -> Routed | None:
            return next((each for each in among if address_of(each.signal) == address_of(signal)), None)

        if routed := first(due):
            due.remove(routed)
        elif not (routed := first(every)):
            return Ruling("continue")
        *fetches, decision = restore(routed.rulings, values.get)
        for each in fetches:
            await fetch(each)
        return decision

    return rule


def heard(run: Episode) -> set[str]:
    """What no timing decides, of all that they met: errors, what was read, and what was mocked."""
    return {without_clocks(without_tokens(without_address(each, run.origin))) for each in _heard(run)}


def _heard(run: Episode) -> Iterator[str]:
    for outcome in (step.outcome for step in run.steps):
        for signal in outcome.signals:
            if signal.kind == "pageerror" or signal.about.get("type") == "error":
                yield f"the error {re.sub(r'[0-9]{4,}', '0', signal.text)!r}"
            if signal.reply and "body" in signal.details:
                yield f"the reply {signal.reply.status} {signal.details['body']} to {_named(signal)}"
        for routed in (each for each in outcome.routed if each.rulings != (Ruling("continue"),)):
            for ruling in routed.rulings:
                got = ruling.reply and (ruling.reply.status, ruling.reply.body)
                said = {name: each for name, each in vars(replace(ruling, digest="")).items() if each} | {"reply": got}
                yield f"the route {said} for {_named(routed.signal)}"


def _named(signal: Signal) -> str:
    return f"{signal.request.method} {signal.request.url.partition('?')[0]}" if signal.request else ""
