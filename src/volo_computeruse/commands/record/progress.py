"""How far the live runs of `volo record` have come, and how long the rest will take."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from ...core.durations import duration


def opening(*, is_new: bool, has_reset: bool) -> str:
    if not has_reset:
        first = "1 live run, the reference, and more" if is_new else "live runs"
        return f"Expect {first} only if the task writes nothing to the site."
    first = "2 live runs, the reference and its repeat" if is_new else "1 live run, which checks the site"
    return f"Expect {first}. Those that the faults need are counted after that."


class Progress:
    def __init__(self) -> None:
        self._seconds: list[float] = []

    @contextmanager
    def live_run(self) -> Iterator[None]:
        began = time.monotonic()
        yield
        self._seconds.append(time.monotonic() - began)

    def forecast(self, left: int) -> str:
        return f"Expect about {left} more live run{'s' * (left != 1)}{self._time(left, ', in {}')}."

    def label(self, left: int) -> str:
        """For the run that is about to begin, which is one of those `left`."""
        done, left = len(self._seconds), max(left, 1)
        return f"[{done + 1} of about {done + left}{self._time(left, ', {} left')}]"

    def _time(self, runs: int, wording: str) -> str:
        # The first also started the browser.
        if not (known := self._seconds[1:] or self._seconds):
            return ""
        return wording.format(duration(runs * sum(known) / len(known)))
