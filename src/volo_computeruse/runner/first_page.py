"""Whether `reset` brings the first page back."""

from collections.abc import Callable, Sequence

from ..core.noise import Noise
from ..core.screen import Screen
from ..dom.diff import differences
from ..dom.noise import is_time_passing, steady

_LOOKS = 5
"""A page that draws one of three tips shows the same other one this often less than once in a hundred times."""


def lasting_changes(before: Sequence[Screen], look: Callable[[], Screen], noise: tuple[Noise, ...]) -> list[str]:
    """What every new look has against the page as it was. `before` has the moments of its drawing, in order.

    What differs from look to look says nothing about `reset`, and does not hide what stays.
    """
    lasting: list[str] | None = None
    now: Screen | None = None
    for _ in range(_LOOKS):
        last, now = now, steady(look(), noise)
        found = min((_changes(steady(each, noise), now) for each in reversed(before)), key=len)
        moving = _changes(last, now) if last else []  # an animation's picture is "another" each time
        if not (lasting := [each for each in found if (lasting is None or each in lasting) and each not in moving]):
            break
    return lasting or []


def _changes(before: Screen, now: Screen) -> list[str]:
    return [str(each) for each in differences(before, now) if not is_time_passing(each)]
