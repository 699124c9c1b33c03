"""A field does not hold what was typed into it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

from ..core.environment import DEFAULT_TIMEOUT
from ..core.events import ActionEvent, Outcome
from ..dom.points import actor_of
from ..redaction.redactor import TEXT_ENTRY, field_of
from .base import Look
from .scene import CleanStep
from .spoiled_actions import SpoilsAnEdit

_SIGNS = " .,+-"
"""A reader would overlook one at the edge of a text, or a number field would refuse it."""
_MOMENT = 0.3
_REMEMBER = """volo => {
  let field = document.activeElement;
  for (let inner; (inner = (field.shadowRoot ?? field.contentDocument)?.activeElement); ) field = inner;
  volo.garbled = field;
}"""
# By the prototype's setter, so that a framework which watches the field's own takes the event for an edit.
_CLEAR = """({ garbled: field }) => {
  if (!field?.matches("input, textarea")) return;
  Reflect.set(Object.getPrototypeOf(field), "value", "", field);
  field.dispatchEvent(new Event("input", { bubbles: true, composed: true }));
}"""


@dataclass(frozen=True, kw_only=True)
class Garbling(Look):
    spoil: Callable[[str], str] = str
    is_cleared: bool = False


def _first_half(text: str) -> str:
    return text.rstrip()[: len(text.rstrip()) // 2].rstrip(_SIGNS)


def _without_its_start(text: str) -> str:
    return text.lstrip()[max(len(text.strip()) // 3, 1) :].lstrip(_SIGNS)


def _after_old_text(text: str) -> str:
    return ("1" if text[:1].isdecimal() else "test") + text if text[:1].isalnum() else ""


_COMPARE = "Read the field back, and compare the whole of it. If it differs, replace it."
_LOOKS = (
    Garbling(name="end_lost", failure="misses that the end of its text was lost", fix=_COMPARE, spoil=_first_half),
    Garbling(
        name="start_lost", failure="misses that the start of its text was lost", fix=_COMPARE, spoil=_without_its_start
    ),
    Garbling(name="old_text", failure="misses old text in front of its own", fix=_COMPARE, spoil=_after_old_text),
    Garbling(
        name="cleared",
        failure="misses that the page emptied a field a moment after it was filled",
        fix="Read every field back just before sending the form.",
        is_cleared=True,
    ),
)


class GarbledInput(SpoilsAnEdit):
    """A field is never emptied between a look at it and the step that sends it, since nobody could catch that."""

    usual_look = "end_lost"
    _doomed: str | None = None
    """The path of the field that is still to be emptied."""
    _was_read = False

    @classmethod
    def applies(cls, step: CleanStep) -> bool:
        # If typing is itself what saves or submits, the wrong text would land before anyone could read it back.
        return step.into_plain_text_field and not (step.failed or step.wrote) and len(step.action.value.strip()) > 1

    def looks(self) -> Sequence[Look]:
        return [replace(look, fits=partial(_can_spoil, look)) for look in _LOOKS]

    async def strike(self, action: ActionEvent, timeout: float) -> Outcome:
        look, field = self.look, field_of(action, self.screen)
        assert isinstance(look, Garbling)
        if not look.is_cleared:
            spoiled = ActionEvent.model_validate(dict(action) | {"value": look.spoil(action.value)})
            return await self.inner.act(spoiled, timeout)
        outcome = await self.inner.act(action, timeout)
        self._doomed, self._was_read = field.path if field else None, not self.scene.hears_reads
        if self.scene.browser:
            await self.scene.browser.run(_REMEMBER)
        return outcome

    def note_read(self, call: str) -> None:
        self._was_read = True
        self.inner.note_read(call)

    async def wait(self, seconds: float) -> Outcome:
        if self._was_read or not self._doomed:
            return await self.inner.wait(seconds)
        outcome = await self.inner.wait(min(seconds, _MOMENT))
        await self._clear()
        return outcome

    async def afterwards(self, action: ActionEvent, timeout: float) -> Outcome:
        if not action.is_step:
            self._was_read |= action.kind in ("evaluate", "screenshot") and not action.call
        elif self._doomed and (self._goes_on_filling(action) or not self._was_read):
            await self._clear()
        else:
            self._doomed = None
        return await self.inner.act(action, timeout)

    def _goes_on_filling(self, action: ActionEvent) -> bool:
        step, actor = self.scene.expected, actor_of(action, self.screen)
        if step is None or step.wrote or step.loaded or actor is None or actor.path == self._doomed:
            return False
        is_edit = action.kind in (*TEXT_ENTRY, "select", "check", "uncheck")
        return is_edit or (action.kind == "click" and actor.is_text_field)

    async def _clear(self) -> None:
        field, self._doomed = self.screen.tree.at(self._doomed), None
        if field is None or not (field.is_text_field and field.visible):
            return
        if self.scene.browser:
            await self.scene.browser.run(_CLEAR)
        else:
            await self.inner.act(ActionEvent(kind="type", element=field.path), DEFAULT_TIMEOUT)


def _can_spoil(look: Garbling, step: CleanStep) -> bool:
    return bool(look.spoil(step.action.value).strip())
