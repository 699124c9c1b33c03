"""Turning what a live page has done into the steps of a recording."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from pydantic import JsonValue

from ..core.environment import StepListener
from ..core.events import ActionEvent, Failure, Outcome
from ..core.screen import Screen
from ..core.script_values import to_json
from ..core.signals import Signal
from ..store.contents import Frame
from ..store.recorder import ScreenRecorder
from ..store.recording import Step
from ..store.secrets import without_secrets
from ..writes.reader import WriteReader
from . import context_calls
from .capture import Capture
from .credentials import CredentialWatch
from .current_screen import CurrentScreen
from .details import Details
from .request_trouble import RequestTrouble
from .sent import MessageWatch, Sent
from .settle import Glimpse, Settler
from .tabs import Tabs
from .traffic import Traffic
from .waits import Waits

WAIT = ActionEvent(kind="wait")


class Steps:
    def __init__(
        self,
        recorder: ScreenRecorder,
        tabs: Tabs,
        traffic: Traffic,
        settler: Settler,
        current: CurrentScreen,
        messages: MessageWatch,
        calls: context_calls.Calls,
        waits: Waits,
        trouble: RequestTrouble | None,
        listener: StepListener,
    ) -> None:
        self._recorder, self._tabs, self._traffic, self._settler = recorder, tabs, traffic, settler
        self._current, self._messages, self._calls, self._waits = current, messages, calls, waits
        self._trouble, self._reader, self._credentials = trouble, WriteReader(), CredentialWatch(recorder)
        self.details = Details(calls.signals, recorder, self._credentials)
        self._listener = listener
        self._passing: list[Screen] = []
        self._signals: list[Signal] = []
        self._quiet_wait: Step | None = None

    def take_passing(self) -> Sequence[Screen]:
        passing, self._passing = self._passing, []
        return passing

    def take_signals(self) -> Sequence[Signal]:
        signals, self._signals = self._signals, []
        return signals

    async def begin(self, seen: Capture | None) -> None:
        await self._take(None, seen)
        await self._keep(seen)
        self._recorder.begin(self._current.stored, self.due())
        self._recorder.episode.origin = self._current.origin  # a known screen keeps the address that the site had then

    def refuse(self, action: ActionEvent, failure: Failure) -> None:
        event = self._recorder.redactor.action(action, None)
        self._add(event, self._current.stored, self._recorder.redactor.outcome(Outcome(failure=failure)), refused=True)

    async def end(self, action: ActionEvent, seen: Capture | None) -> Outcome:
        """Only what the timers sent is kept. The agent never saw what they show."""
        sent = await self._take(action, seen)
        outcome = Outcome(messages=sent.outcome(self._current.shown).messages, routed=self._calls.router.take())
        self._credentials.in_signals(outcome)
        return self._conclude(action, self._current.stored, outcome, due=None)

    async def record(
        self, action: ActionEvent | None, event: ActionEvent, seen: Capture | None, result: Outcome, **timing: Any
    ) -> Outcome:
        """`event` is the action without its secrets."""
        before, tab = self._current.stored, self._current.shown.tab
        loaded = self._tabs.current.id == tab and self._current.is_new_document(seen)
        sent = await self._take(action, seen, loaded=loaded)
        self._calls.documents |= {
            each.page: each.response for each in sent.exchanges if each.is_for_tab and each.response
        }
        dialogs = self._tabs.take_dialogs()
        call = action.call if action else ""
        signals = () if action and action.asks_for_history else self._calls.signals.take()
        heard = replace(result, signals=result.signals or signals, routed=self._calls.router.take())
        self._credentials.in_result(call, heard, [each.message for each in dialogs])
        shown, glimpses = self._current.shown, self._settler.passing if seen else []
        for glimpse in glimpses:
            self._credentials.on_page(glimpse.seen)
        screens = [await self._current.in_passing(glimpse.seen) for glimpse in glimpses]
        if loaded:
            self._recorder.redactor.new_document()
            if self._trouble and not result.troubled:
                self._trouble.release()
        await self._keep(seen)
        timing |= self._timeline(shown, glimpses, screens, timing.get("seconds"))
        if action and call:  # sending a value may have shown it to be a credential, which has another stand-in
            event = self._recorder.redactor.action(action, None)
        event = without_secrets(event, self._recorder.redactor.secrets)
        outcome = replace(
            sent.outcome(self._current.shown), failure=result.failure, value=result.value, image=result.image
        )
        outcome = replace(outcome, pressed=result.pressed, troubled=result.troubled)
        if seen and self._tabs.current.id != tab:  # a new tab's document was loaded before it could be watched
            outcome = replace(outcome, status=seen.root.data["status"])
        outcome = replace(outcome, dialogs=dialogs, downloads=await self._tabs.take_downloads())
        if action and context_calls.changes_later_pages(action):
            outcome = replace(outcome, changed_state=True)
        kept = self._recorder.redactor.calls.result(call, result.value)
        headers = result.headers or outcome.headers
        outcome = replace(outcome, value=kept, headers=headers, signals=heard.signals, routed=heard.routed)
        self.details.note(heard.signals)
        self._signals += signals
        return replace(self._conclude(event, before, outcome, **timing), value=result.value, signals=result.signals)

    def _timeline(
        self, before: Screen, glimpses: Sequence[Glimpse], screens: Sequence[tuple[Screen, Screen]], stood: float | None
    ) -> dict[str, Any]:
        """A step's fields for its passing frames. All of a wait's are at the time for which the screen `stood`."""
        hashes = [*(stored.hash for _, stored in screens), self._current.stored.hash]
        kept = [at for at in range(len(screens)) if hashes[at] != hashes[at + 1]]
        self._passing = [before, *(screens[at][0] for at in kept)] if kept else []
        if not kept:
            return {}
        times = [glimpses[at].seconds if stood is None else stood for at in kept]
        frames = tuple(Frame(time, screens[at][1], glimpses[at].answered) for time, at in zip(times, kept, strict=True))
        if stood is not None:
            return {"passing": frames}
        return {"passing": frames, "returns": 0, "seconds": max(self._settler.seconds, times[-1])}

    def _conclude(self, event: ActionEvent, before: Screen, outcome: Outcome, **timing: Any) -> Outcome:
        stored = self._reader.read(event, before, self._current.stored, self._recorder.redactor.outcome(outcome))
        self._add(event, before, stored, **timing)
        self._listener(self._current.stored, stored)
        return replace(outcome, messages=stored.messages, writes=stored.writes, routed=())

    async def _take(self, action: ActionEvent | None, seen: Capture | None, *, loaded: bool = False) -> Sent:
        """The page goes first, since it shows which values are rows to pick from."""
        self._credentials.on_page(seen)
        sent = await self._messages.take(action, seen, loaded=loaded)
        self._credentials.in_traffic(sent)
        return sent

    async def _keep(self, seen: Capture | None) -> None:
        """Make what was seen the current screen."""
        await self._current.keep(seen)
        self._waits.restart()

    def _add(self, event: ActionEvent, before: Screen, outcome: Outcome, **details: Any) -> Step:
        after = self._current.stored
        event = event.model_copy(update={"screen": before.hash, "screen_after": after.hash})
        details = {"due": self.due(), **details}
        self._recorder.add(step := Step(event, result_of(outcome), after, outcome, **details))
        return step

    def note_quiet(self) -> None:
        """That nothing came of waiting is worth keeping only if something was pending."""
        steps, seconds = self._recorder.episode.steps, self._waits.stood()
        if (due := self.recorded_due()) is not None:
            if steps and steps[-1] is self._quiet_wait and self._cycle() <= self._quiet_wait.cycle:
                steps[-1] = self._quiet_wait = replace(self._quiet_wait, seconds=seconds)
            else:
                self._quiet_wait = self._add(
                    WAIT, self._current.stored, Outcome(), seconds=seconds, due=due, cycle=self._cycle()
                )

    def due(self) -> float | None:
        return 0.0 if self._traffic.is_open else self._current.capture.due if self._current.capture else None

    def _cycle(self) -> float:
        cycles = [view.data["cycle"] for view in self._current.capture.root.family()] if self._current.capture else []
        return 0 if None in cycles else max(cycles, default=0)

    def recorded_due(self) -> float | None:
        episode = self._recorder.episode
        return episode.steps[-1].due if episode.steps else episode.due


def result_of(outcome: Outcome) -> JsonValue:
    if outcome.failure:
        return {
            "ok": False,
            "error": "TimeoutError" if outcome.failure.timeout else "Error",
            "message": outcome.failure.message,
        }
    return {"ok": True} if outcome.value is None else {"ok": True, "value": to_json(outcome.value)}
