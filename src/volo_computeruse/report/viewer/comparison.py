"""A run beside the clean one: which frames correspond, and how they differ."""

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from itertools import takewhile
from typing import Literal, NamedTuple

from ...runner.filmstrip import Frame, Sent
from ..inventory import FATES
from ..text import count

_MOST_LINES, _WIDEST = 6, 240


class Pair(NamedTuple):
    """What stands beside one frame of the run."""

    clean: int
    """The index of a frame of the clean run."""
    route: Literal["same", "again", "other"]
    """Whether the action is the clean run's next, one that it had made before, or neither."""
    same_screen: bool
    same_deeds: bool
    """It sent the same, and raised only if the clean run did."""
    only_here: tuple[str, ...]
    only_clean: tuple[str, ...]

    @property
    def acts_otherwise(self) -> bool:
        return self.route != "same" or not self.same_deeds

    @property
    def differs(self) -> bool:
        return self.acts_otherwise or not self.same_screen


def paired(frames: Sequence[Frame], clean: Sequence[Frame]) -> list[Pair]:
    """Beside an action that the clean run never made stands the one that it made next."""
    actions = [at for at, frame in enumerate(clean) if at and frame.action]
    pairs, reached, furthest, partner = list[Pair](), 0, 0, 0
    route: Literal["same", "again", "other"] = "same"
    for at, frame in enumerate(frames):
        if at and frame.action:
            ahead = [each for each in actions if each > reached]
            likeliest = [*ahead[:1], *(each for each in reversed(actions) if each <= reached), *ahead[1:]]
            if found := next((each for each in likeliest if _is_alike(frame, clean[each])), None):
                route, reached, partner = "same" if found > furthest else "again", found, found
                furthest = max(furthest, found)
            else:
                route, partner = "other", next(iter(ahead), len(clean) - 1)
        elif frame.action and not _is_alike(frame, clean[0]):  # the run opens its own first page
            route = "other"
        theirs = _until_next_action(clean, partner)
        fallback = partner if frame.action or not at else theirs[-1]
        beside = next((each for each in theirs if clean[each].shot.digest == frame.shot.digest), fallback)
        same_deeds = not frame.action or _deeds(frames, at) == _deeds(clean, partner)
        is_same = frame.shot.digest == clean[beside].shot.digest
        texts = (None, None) if is_same else (frame.shot.text, clean[beside].shot.text)
        pairs.append(Pair(beside, route, is_same, same_deeds, _only_in(*texts), _only_in(*reversed(texts))))
    return pairs


def ledger(frames: Sequence[Frame], clean: Sequence[Frame]) -> list[dict[str, object]]:
    """Each write of either run, and what came of it in both."""
    ours, theirs = ([write for frame in each for write in frame.writes] for each in (frames, clean))
    texts = {write.essence: write.text for write in (*theirs, *ours)}
    rows = ((text, _fates(ours, essence), _fates(theirs, essence)) for essence, text in texts.items())
    return [{"text": text, "here": here or "never arrived", "clean": there or "not made"} for text, here, there in rows]


def _fates(writes: Sequence[Sent], essence: str) -> str:
    tally = Counter(FATES[write.fate] for write in writes if write.essence == essence)
    return ", ".join(fate + f" {times} times" * (times > 1) for fate, times in tally.items())


def _is_alike(one: Frame, other: Frame) -> bool:
    return one.action == other.action or bool(one.deed and one.deed == other.deed)


def _until_next_action(frames: Sequence[Frame], at: int) -> list[int]:
    return [at, *takewhile(lambda later: not frames[later].action, range(at + 1, len(frames)))]


def _deeds(frames: Sequence[Frame], at: int) -> object:
    writes = (write for each in _until_next_action(frames, at) for write in frames[each].writes)
    return sorted((write.essence, write.fate) for write in writes), bool(frames[at].raised), frames[at].is_last_try


@lru_cache(maxsize=4096)
def _only_in(text: str | None, other: str | None) -> tuple[str, ...]:
    if text is None or other is None:
        return ()
    lines = list(Counter(text.splitlines()) - Counter(other.splitlines()))
    shown = [line if len(line) <= _WIDEST else f"{line[:_WIDEST]}…" for line in lines[:_MOST_LINES]]
    return (*shown, *[f"… and {count(len(lines) - _MOST_LINES, 'more line')}"] * (len(lines) > _MOST_LINES))
