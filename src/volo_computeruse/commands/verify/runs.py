"""Whether a live run of a test went as its recorded one did.

A test runs once, so no second run shows what the site varies by itself. What is overlooked is told by its form.
"""

import re
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import zip_longest

from ...core.screen import Screen
from ...core.templates import HOLE, without_clocks
from ...core.tree import TEXT, Node
from ...core.volatile import without_tokens
from ...core.writes import WritePolicy
from ...dom.diff import differences
from ...dom.noise import steady
from ...replay.keys import key_of
from ...store.recording import Episode
from .moves import Move, is_alike, moves_of
from .renaming import renamed
from .traffic import heard

_DURATION = re.compile(r"\b\d+(?:\.\d+)?(?=\s?(?:ms|µs|milliseconds)\b)|\b\d+\.\d+(?=\s?(?:s|secs?|seconds)\b)")


@dataclass(frozen=True)
class Departure:
    step: int
    action: str
    changes: list[str]
    is_by_the_test: bool = False
    """It did something else, on a site that had so far answered as recorded."""


def first_difference(
    recorded: Episode, live: Episode, policy: WritePolicy, drawn: Iterable[str] = ()
) -> Departure | None:
    """`drawn` has the texts of the values that the live run drew anew."""
    if recorded.draws != live.draws:
        pairs = zip(_deeds(recorded), _deeds(live), strict=False)
        live = renamed(live, ((was.steps[0].event, now.steps[0].event) for (_, was), (_, now) in pairs), drawn)
    for (deed, was), (other_deed, now) in zip_longest(_deeds(recorded), _deeds(live), fillvalue=(None, None)):
        if not (was and now and deed == other_deed):
            then, today = (f"`{each.steps[0].event.describe()}`" if each else "nothing more" for each in (was, now))
            number = max(each.number for each in (was, now) if each)
            return Departure(number, "", [f"the recording has {then}, and the test did {today}"], is_by_the_test=True)
        if not is_alike(was := timeless(was), now := timeless(now), policy):
            return Departure(was.number, was.steps[0].event.describe(), changes_between(was, now, policy))
    then_heard, now_heard = heard(recorded), heard(live)
    changes = [f"missing: {each}" for each in sorted(then_heard - now_heard)]
    changes += [f"new: {each}" for each in sorted(now_heard - then_heard)]
    return Departure(moves_of(recorded)[-1].number, "the test's last action", changes) if changes else None


def changes_between(recorded: Move, live: Move, policy: WritePolicy) -> list[str]:
    found = differences(*(steady(each.screen, policy.noise) for each in (recorded, live)))
    was, now = recorded.effects(policy), live.effects(policy)
    return [*map(str, found), *(f"missing: {each}" for each in was - now), *(f"new: {each}" for each in now - was)]


def timeless(move: Move) -> Move:
    """Without the dates, times, durations and tokens that its last screen shows."""
    *earlier, last = move.steps
    return replace(move, steps=[*earlier, replace(last, after=_timeless_screen(last.after))])


def _timeless_screen(screen: Screen) -> Screen:
    def plain(text: str) -> str:
        return without_clocks(without_tokens(_DURATION.sub(HOLE, text)))

    def less(node: Node) -> Node:
        if node.tag == TEXT:
            return node._replace(text=plain(node.text))
        return node._replace(attrs=tuple((name, plain(text) if name == "title" else text) for name, text in node.attrs))

    return screen.changed(nodes=tuple(map(less, screen.nodes)), title=plain(screen.title))


def _deeds(run: Episode) -> Iterator[tuple[Hashable, Move]]:
    """Of a script that is polled, or an action that is tried until it can begin, only the last try counts."""
    deeds = [((key_of(move.steps[0].event, run.origin), move.steps[0].under), move) for move in moves_of(run)]
    for (deed, move), (following, _) in zip_longest(deeds, deeds[1:], fillvalue=(None, None)):
        assert move
        first = move.steps[0]
        if deed != following or (first.event.is_step and not first.refused):
            yield deed, replace(move, following=None)  # the test has just tried its own selectors, old or new
