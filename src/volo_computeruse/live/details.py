"""A signal's body, headers or arguments, which join the recording only once the agent reads them."""

from collections.abc import Sequence

from pydantic import JsonValue

from ..core.events import ActionEvent, Outcome
from ..core.signals import Signal
from ..store.recorder import ScreenRecorder
from .credentials import CredentialWatch
from .playwright_calls import as_failure, browser_error
from .signals import SignalWatch


class Details:
    def __init__(self, signals: SignalWatch, recorder: ScreenRecorder, credentials: CredentialWatch) -> None:
        self._signals, self._recorder, self._credentials = signals, recorder, credentials
        self._places: dict[int, tuple[int, int]] = {}

    def note(self, signals: Sequence[Signal]) -> None:
        """Those of the step that is about to be added."""
        step = len(self._recorder.episode.steps)
        self._places |= {each.ref: (step, position) for position, each in enumerate(signals)}

    async def read(self, action: ActionEvent) -> Outcome:
        ref, name, redactor = action.private["ref"], str(action.options["read"]), self._recorder.redactor
        try:
            outcome = Outcome(value=await self._signals.detail(ref, name))
        except browser_error() as error:
            outcome = Outcome(failure=as_failure(error))
        self._credentials.in_result(name, outcome, [])
        kept = redactor.outcome(Outcome(outcome.failure, value=redactor.calls.result(name, outcome.value)))
        detail: JsonValue = {"error": kept.failure.message} if kept.failure else {"value": kept.value}
        self._recorder.add_detail(*self._places[ref], name, detail)
        return outcome
