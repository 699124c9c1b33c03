from dataclasses import replace

from ..core.events import ActionEvent, Failure, Outcome
from .base import CleanStep, Fault


class LostReply(Fault):
    """A write lands and the page moves on, but the call raises a timeout."""

    @classmethod
    def applies(cls, step: CleanStep) -> bool:
        return step.landed and step.changed and not step.failed

    async def strike(self, action: ActionEvent, timeout: float) -> Outcome:
        outcome = await self.inner.act(action, timeout)
        if not any(write.landed for write in outcome.writes):
            self.misfire()
            return outcome
        return replace(outcome, failure=Failure(f"Timeout {timeout * 1000:.0f}ms exceeded.", timeout=True))
