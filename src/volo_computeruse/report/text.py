"""Wording that every report shares."""

import re

from ..gate.results import Cost

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")


def plain(text: str) -> str:
    """Page and agent text, unable to steer a terminal or to give a command to a CI log."""
    text = _CONTROL.sub(lambda found: found[0].encode("unicode_escape").decode(), text)
    return re.sub(r"(?m)(^\s*:|#(?=#\[))(?=:|#\[)", r"\1 ", text)


def cost_line(cost: Cost) -> str:
    replayed = (
        f"; {cost.replayed_calls:,} calls and {cost.replayed_tokens:,} tokens replayed" if cost.replayed_calls else ""
    )
    if not cost.live_calls:
        return f"Cost: $0, no live calls{replayed}"
    money = "not priced" if cost.usd is None else f"${cost.usd:,.4f}"
    return f"Cost: {money}, {cost.live_calls:,} live calls and {cost.live_tokens:,} tokens{replayed}"
