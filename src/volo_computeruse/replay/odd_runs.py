"""A run that kept contradicting the recording with the same writes. Where it differs, the earlier outcome holds."""

from typing import TYPE_CHECKING

from .signals import rulings_of

if TYPE_CHECKING:
    from .graph import Edge


def overruling(siblings: "list[Edge]", odd: "Edge") -> "Edge | None":
    """Of the earlier recordings of a step after the same history, the one that is replayed in its place."""
    return next((each for each in siblings if each.sent == odd.sent and _deeds(each) == _deeds(odd)), None)


def _deeds(edge: "Edge") -> object:
    """All but how it looked and what it read."""
    outcome = edge.outcome
    answers = [(each.type, each.accepted, each.text) for each in outcome.dialogs]
    return bool(outcome.failure), answers, len(outcome.downloads), len(edge.after.screen.tabs), rulings_of(outcome)
