"""A live page's clock, and how long the agent has waited on the current screen."""

import time

from .settle import Settler

_POLL, _SLOWEST_POLL = 0.03, 0.25
_IDLE_PATIENCE = 0.5
"""Seconds for which a screen with nothing pending is watched all the same."""


class Waits:
    def __init__(self, settler: Settler) -> None:
        self._settler = settler
        self._skipped = self._since = self._asked = 0.0
        self.looks = 0

    @property
    def now(self) -> float:
        return time.monotonic_ns() / 1e9 + self._skipped  # under the gate, an agent's time.monotonic follows this

    def restart(self, since: float | None = None) -> None:
        self._since, self.looks, self._asked = self.now if since is None else since, 0, 0.0

    def begin(self, seconds: float) -> float:
        self._asked += seconds
        return self.now

    def stood(self, *, waiting: bool = False) -> float:
        """A change is noticed a little late. Replay must still show it by the end of the same waits."""
        return min(self.now - self._since, self._asked) if waiting else self.now - self._since

    async def pause(self, began: float, left: float, *, is_idle: bool, is_closed: bool) -> None:
        """Until the next look, or to the end if nothing can happen."""
        if is_closed or (is_idle and self.stood() > _IDLE_PATIENCE):
            self._skipped += left
        else:
            await self._settler.pause(min(left, max(_POLL, min((self.now - began) / 5, _SLOWEST_POLL))))
