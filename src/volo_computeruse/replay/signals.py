"""Comparing and joining what listeners and route handlers met in several recordings of a step."""

from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace

from pydantic import JsonValue

from ..core.events import Outcome
from ..core.signals import Ruling, Signal
from ..core.volatile import without_address, without_tokens

_UNCHANGED = (Ruling("continue"),)


def address_of(signal: Signal) -> Hashable:
    ask = signal.request
    return (
        signal.kind,
        signal.tab,
        without_tokens(without_address(f"{ask.method} {ask.url}" if ask else signal.text, "")),
    )


def rulings_of(outcome: Outcome) -> Hashable:
    """Equal for two steps whose route handlers changed the same requests in the same ways."""
    changed = (each for each in outcome.routed if each.rulings != _UNCHANGED)
    return frozenset((address_of(each.signal), *(ruling.digest for ruling in each.rulings)) for each in changed)


def with_all_details(outcomes: Sequence[Outcome]) -> tuple[Signal, ...]:
    """The first one's signals, with what any run has read of them."""
    if len(outcomes) == 1 or not outcomes[0].signals:
        return outcomes[0].signals
    details: dict[Hashable, dict[str, JsonValue]] = {}
    for outcome in outcomes:
        for key, signal in _numbered(outcome):
            details[key] = signal.details | details.get(key, {})
    return tuple(replace(signal, details=details[key]) for key, signal in _numbered(outcomes[0]))


def _numbered(outcome: Outcome) -> Iterator[tuple[Hashable, Signal]]:
    seen: Counter[Hashable] = Counter()
    for signal in outcome.signals:
        seen[key := (address_of(signal), signal.reply and signal.reply.status)] += 1
        yield (key, seen[key]), signal
