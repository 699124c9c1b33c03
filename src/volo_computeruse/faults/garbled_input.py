from ..core.events import ActionEvent, Outcome
from .base import CleanStep, Fault


class GarbledInput(Fault):
    """A field keeps only the first part of what was typed."""

    @classmethod
    def applies(cls, step: CleanStep) -> bool:
        # If typing is itself what saves or submits, the wrong text would land before anyone could read it back.
        return step.into_plain_text_field and not (step.failed or step.wrote) and bool(_kept(step.action.value))

    async def strike(self, action: ActionEvent, timeout: float) -> Outcome:
        return await self.inner.act(action.model_copy(update={"value": _kept(action.value)}), timeout)


def _kept(text: str) -> str:
    """Never ends in a space or a sign, which a reader would overlook or a number field refuse."""
    text = text.rstrip()
    return text[: len(text) // 2].rstrip(" .,+-")
