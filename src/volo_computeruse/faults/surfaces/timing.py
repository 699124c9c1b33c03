"""Time that passes for the agent and not for the site, which is how a long wait costs nothing."""

from ...core.environment import Environment, Wrapper
from ...core.events import Failure, Outcome


class Timed(Wrapper):
    """Around a look that goes after `seconds`, or never."""

    def __init__(self, inner: Environment, seconds: float | None) -> None:
        super().__init__(inner)
        self._skipped = 0.0
        self._ends = inner.now + (float("inf") if seconds is None else seconds)

    @property
    def now(self) -> float:
        return self.inner.now + self._skipped

    @property
    def seconds_left(self) -> float:
        left = self._ends - self.now
        return left if left > 1e-6 else 0

    def skip(self, seconds: float) -> None:
        """At most until the look goes."""
        self._skipped += max(min(seconds, self.seconds_left), 1e-6)

    def sit_out(self, timeout: float, tag: str) -> Outcome | None:
        """Playwright waits for a covered target. None if the look goes in time."""
        self.skip(timeout)
        message = f"Timeout {timeout * 1000:.0f}ms exceeded. <{tag}> intercepts pointer events"
        return Outcome(failure=Failure(message, timeout=True, covered=True)) if self.seconds_left else None
