from ..core.events import ActionEvent, Outcome
from .base import CleanStep, Fault


class DroppedAction(Fault):
    """The call returns normally, and nothing happened."""

    @classmethod
    def applies(cls, step: CleanStep) -> bool:
        return step.changed and not step.failed and step.action.kind not in ("new_tab", "close_tab")

    async def strike(self, action: ActionEvent, timeout: float) -> Outcome:
        return Outcome()
