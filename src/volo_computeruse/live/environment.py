"""A real browser as an Environment, recording all that goes through it."""

import re
from collections.abc import Awaitable, Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import replace
from typing import Any

from pydantic import JsonValue

from ..core.environment import DEFAULT_TIMEOUT, DialogHandler, StepListener
from ..core.errors import VoloError
from ..core.events import STOPPED, ActionEvent, Failure, Outcome, WatchedAction
from ..core.screen import Screen
from ..core.script_values import from_json, to_json
from ..core.signals import RouteHandler, Signal
from ..core.trouble import RELEASED, Trouble
from ..core.urls import origin_of, relative_to
from ..store.contents import Frame
from ..store.recorder import ScreenRecorder
from ..store.recording import Step
from ..store.secrets import without_secrets
from ..writes.reader import WriteReader
from . import context_calls
from .capture import Capture, install_script
from .credentials import CredentialWatch
from .current_screen import CurrentScreen
from .details import Details
from .perform import perform
from .playwright_calls import as_failure, browser_error, done
from .presses import PressWatch
from .request_trouble import RequestTrouble
from .sent import MessageWatch, Sent
from .settle import Glimpse, Settler
from .tabs import Tabs
from .traffic import RequestWatch, Traffic
from .waits import Waits

Performer = Callable[[ActionEvent], Awaitable[None]]
_WAIT = ActionEvent(kind="wait")


class LiveEnvironment:
    def __init__(
        self,
        page: Any,
        recorder: ScreenRecorder,
        *,
        masks: Sequence[str] = (),
        ready: str | None = None,
        origin: str = "",
        known: Iterable[Screen] = (),
        skip_idle_time: bool = False,
        clock_lag: float = 0,
        pictures: bool = True,
        watch: RequestWatch | None = None,
        trouble: RequestTrouble | None = None,
    ) -> None:
        """A screen equal to a `known` one is stored as that one. `skip_idle_time` ends waits on a page with nothing
        pending at once, as replay does. The page's `Date` is `clock_lag` seconds behind ours. Without `pictures`,
        screens have none, and a screenshot is taken only when one is asked for."""
        self.tabs = Tabs(page)
        self.traffic = Traffic(page, self.tabs.owns, watch)
        self._trouble = trouble
        if trouble:
            trouble.traffic = self.traffic
        self._settler = Settler(self.tabs, self.traffic, masks, self._place, ready)
        self.current = CurrentScreen(self.tabs, self._settler, recorder.redactor, origin, known, pictures=pictures)
        self._messages = MessageWatch(self.tabs, self.traffic, self.current, recorder.redactor.text, clock_lag)
        self._reader, self._credentials = WriteReader(), CredentialWatch(recorder)
        self._waits = Waits(self._settler)
        self._recorder, self._skip_idle_time, self._started = recorder, skip_idle_time, False
        self._news: list[Outcome] = []
        self._passing: list[Screen] = []
        self.calls = context_calls.Calls(self.tabs, self.traffic, recorder.redactor.secrets.named, self._watch)
        self._details = Details(self.calls.signals, recorder, self._credentials)
        self._signals: list[Signal] = []
        self._quiet_wait: Step | None = None
        self._performer: Performer | None = None
        self._notices_loads, self._is_acting = True, False
        self.listener: StepListener | None = None
        self.presses: PressWatch | None = None

    @property
    def now(self) -> float:
        return self._waits.now

    @property
    def screen(self) -> Screen:
        return self.current.shown

    def note_read(self, call: str) -> None:
        """A real page needs no telling."""

    def take_news(self) -> list[Outcome]:
        news, self._news = self._news, []
        return news

    def take_passing(self) -> Sequence[Screen]:
        passing, self._passing = self._passing, []
        return passing

    def answer_dialogs(self, handler: DialogHandler | None) -> None:
        self.tabs.dialog_handler = handler

    def take_signals(self) -> Sequence[Signal]:
        signals, self._signals = self._signals, []
        return signals

    def answer_routes(self, handler: RouteHandler) -> None:
        self.calls.router.handler = handler

    @contextmanager
    def driven(self, *, performer: Performer | None = None, notices_loads: bool = True) -> Iterator[None]:
        """For a call that comes through the faults, which pass on no arguments. `performer` does the next action in
        Playwright's place. Without `notices_loads`, a look leaves a new document for the caller to record."""
        self._performer, self._notices_loads = performer, notices_loads
        try:
            yield
        finally:
            self._performer, self._notices_loads = None, True

    async def observe(self, *, afresh: bool = False) -> Screen:
        """`afresh` reads the page even if nothing seems to have run, as someone may have gone behind our back."""
        if outcome := await self._notice_change(self._waits.looks, afresh=afresh):
            self._news.append(outcome)
        self._waits.looks += 1
        return self.screen

    def observe_if_idle(self) -> Screen | None:
        """The last look again, if the page had nothing pending then, and has not been heard from since."""
        is_idle = self.current.capture and self._due() is None and not (self.traffic.unreported or self.tabs.has_news)
        if not is_idle or self.tabs.opening or len(self.tabs.open) != 1 or len(self.screen.tabs) != 1:
            return None
        self._waits.looks += 1
        return self.screen

    async def act(self, action: ActionEvent, timeout: float = DEFAULT_TIMEOUT) -> Outcome:
        if action.trouble.name == RELEASED:
            return await self._release()
        if action.call == "detail":
            return await self._details.read(action)
        if action.element is None and not isinstance(
            action, WatchedAction
        ):  # with an element, the caller has just looked
            await self.observe()
        if action.kind == "end":
            return await self._end(action)
        event = self._recorder.redactor.action(action, self.screen)
        self.current.note_address(action.value if action.kind == "navigate" or action.call == "request" else "")
        self.calls.signals.uploads += [file.content for file in action.files]
        self._messages.note_action()
        with self._troubled(action):
            seen, came_of_it = await self._perform(action, timeout)
        if not (under := action.trouble.name):
            return await self._record(action, event, seen, came_of_it)
        came_of_it = replace(came_of_it, troubled=bool(self._trouble and self._trouble.has_struck))
        return await self._record(
            action, event.model_copy(update={"trouble": Trouble()}), seen, came_of_it, under=under
        )

    def _troubled(self, action: ActionEvent) -> AbstractContextManager[None]:
        if self._trouble:
            return self._trouble.during(action.trouble, ends_by_itself=self._performer is not None)
        if name := action.trouble.name.partition(":")[0]:
            raise VoloError(f"only Chromium can hold back or fail a request; add `skip: [{name}]` to the task")
        return nullcontext()

    async def _release(self) -> Outcome:
        """Let the held replies through, unless the page that asked for them has gone."""
        if self._trouble and self._trouble.is_holding:
            await self.observe()  # so that the whole delay was watched
        if not (self._trouble and self._trouble.is_holding):
            return Outcome()
        self._note_quiet()
        self._trouble.release()
        with self._troubled(_WAIT):
            seen = await self._settler.settle()
        return await self._record(None, _WAIT, seen, Outcome(), seconds=0, under=RELEASED)

    async def _perform(self, action: ActionEvent, timeout: float) -> tuple[Capture | None, Outcome]:
        failure = result = None
        answer = Outcome()
        performer, self._performer = self._performer, None
        if presses := self.presses if action.kind == "evaluate" else None:
            await presses.arm()
            presses.take()
        try:
            if performer:
                await performer(action)
            elif action.call:
                result = (answer := await self.calls.make(action, timeout)).value
            elif not isinstance(action, WatchedAction):
                result = await perform(action, self.tabs, self.current.handle_for, timeout)
        except browser_error() as error:
            failure = as_failure(error)
        if action.starts_something:
            self.calls.signals.call_returned()
        try:
            value = from_json(to_json(result)) if action.kind == "evaluate" else None
        except ValueError as error:
            value, failure = None, Failure(f"evaluate: the result cannot be recorded: {error}")
        self._is_acting = action.is_step
        seen = await self._settler.settle(after_step=action.is_step)
        self._is_acting = False
        image = self.current.blacked_out(result, action) if action.kind == "screenshot" and result else None
        pressed = presses.take() if presses else {}
        failure = STOPPED if any(pressed.values()) else failure
        return seen, replace(answer, failure=failure, value=value, image=image, pressed=tuple(pressed))

    async def refuse(self, action: ActionEvent, failure: Failure) -> None:
        event = self._recorder.redactor.action(action, None)
        self._add(event, self.current.stored, self._recorder.redactor.outcome(Outcome(failure=failure)), refused=True)

    async def wait(self, seconds: float) -> Outcome:
        began = self._waits.begin(seconds)
        while not (outcome := await self._notice_change(None)) and (left := began + seconds - self.now) > 0:
            is_idle = self._skip_idle_time and self._due() is None
            await self._waits.pause(began, left, is_idle=is_idle, is_closed=not self.tabs.open)
        # Replay shows a change at once, and then needs the rest of a wait that we spent on settling.
        if outcome is None or self.now >= began + seconds:
            self._note_quiet()
        return outcome or Outcome()

    async def _end(self, action: ActionEvent) -> Outcome:
        """Only what the timers send is kept. The agent never saw what they show."""
        self._recorder.episode.captured |= {"end"}
        if self._recorded_due() is None and self._due() is None:
            return Outcome()
        self.answer_dialogs(None)
        await perform(action, self.tabs, self.current.handle_for, DEFAULT_TIMEOUT)
        sent = await self._take(action, await self._settler.settle())
        outcome = Outcome(messages=sent.outcome(self.screen).messages, routed=self.calls.router.take())
        self._credentials.in_signals(outcome)
        return self._conclude(action, self.current.stored, outcome, due=None)

    def _note_quiet(self) -> None:
        """That nothing came of waiting is worth keeping only if something was pending."""
        steps, seconds = self._recorder.episode.steps, self._waits.stood()
        if (due := self._recorded_due()) is not None:
            if steps and steps[-1] is self._quiet_wait and self._cycle() <= self._quiet_wait.cycle:
                steps[-1] = self._quiet_wait = replace(self._quiet_wait, seconds=seconds)
            else:
                self._quiet_wait = self._add(
                    _WAIT, self.current.stored, Outcome(), seconds=seconds, due=due, cycle=self._cycle()
                )

    async def _notice_change(self, looks: int | None, *, afresh: bool = False) -> Outcome | None:
        """Record whatever the page has done by itself since the last look."""
        if not self._started:
            await self._start()
            return None
        seen = await self._settler.glance(None if afresh else self.current.capture)
        tabs_changed = self.tabs.has_news or len(self.tabs.open) != len(self.screen.tabs)
        # What a timer did may not show, and an agent that did not wait for it must not get the benefit.
        outlasted_the_timers = looks is None and self._recorded_due() and seen and seen.due is None
        has_news = tabs_changed or outlasted_the_timers or self._messages.has_news(seen)
        has_news = has_news or (looks is None and self.calls.has_news)  # or a page that logs on would let no look end
        if not has_news and await self.current.keep_if_same(seen):
            return None
        stood, noticed = self._waits.stood(waiting=looks is None), self.now
        late = max(self._waits.stood() - stood, 0)
        seen = await self._settler.settle()
        if self.current.is_new_document(seen) and not self._notices_loads:
            return None
        outcome = await self._record(None, _WAIT, seen, Outcome(), seconds=stood, looks=looks, late=late)
        # Replay shows the change at once, so the time that we took over it belongs to the next wait.
        self._waits.restart(since=noticed)
        return outcome

    async def _start(self) -> None:
        self._started = True
        page = self.tabs.current.page
        self.current.note_address(page.url)
        await done(page.context.add_init_script(install_script()))  # so that a new tab is watched from its first script
        seen = await self._settler.settle()
        await self._take(None, seen)
        await self._keep(seen)
        self._recorder.begin(self.current.stored, self._due())
        self._recorder.episode.origin = self.current.origin  # a known screen keeps the address that the site had then

    async def _watch(self, context: Any) -> None:
        """A further one."""
        self.traffic.watch(context)
        self._settler.watch(context)
        await done(context.add_init_script(install_script()))

    async def _record(
        self, action: ActionEvent | None, event: ActionEvent, seen: Capture | None, result: Outcome, **timing: Any
    ) -> Outcome:
        """`event` is the action without its secrets."""
        before, tab = self.current.stored, self.screen.tab
        loaded = self.tabs.current.id == tab and self.current.is_new_document(seen)
        sent = await self._take(action, seen, loaded=loaded)
        self.calls.documents |= {
            each.page: each.response for each in sent.exchanges if each.is_for_tab and each.response
        }
        dialogs = self.tabs.take_dialogs()
        call = action.call if action else ""
        signals = () if action and action.asks_for_history else self.calls.signals.take()
        heard = replace(result, signals=result.signals or signals, routed=self.calls.router.take())
        self._credentials.in_result(call, heard, [each.message for each in dialogs])
        shown, glimpses = self.screen, self._settler.passing if seen else []
        for glimpse in glimpses:
            self._credentials.on_page(glimpse.seen)
        screens = [await self.current.in_passing(glimpse.seen) for glimpse in glimpses]
        if loaded:
            self._recorder.redactor.new_document()
            if self._trouble and not result.troubled:
                self._trouble.release()
        await self._keep(seen)
        timing |= self._timeline(shown, glimpses, screens, timing.get("seconds"))
        if action and call:  # sending a value may have shown it to be a credential, which has another stand-in
            event = self._recorder.redactor.action(action, None)
        event = without_secrets(event, self._recorder.redactor.secrets)
        outcome = replace(sent.outcome(self.screen), failure=result.failure, value=result.value, image=result.image)
        outcome = replace(outcome, pressed=result.pressed, troubled=result.troubled)
        if seen and self.tabs.current.id != tab:  # a new tab's document was loaded before it could be watched
            outcome = replace(outcome, status=seen.root.data["status"])
        outcome = replace(outcome, dialogs=dialogs, downloads=await self.tabs.take_downloads())
        if action and context_calls.changes_later_pages(action):
            outcome = replace(outcome, changed_state=True)
        kept = self._recorder.redactor.calls.result(call, result.value)
        headers = result.headers or outcome.headers
        outcome = replace(outcome, value=kept, headers=headers, signals=heard.signals, routed=heard.routed)
        self._details.note(heard.signals)
        self._signals += signals
        return replace(self._conclude(event, before, outcome, **timing), value=result.value, signals=result.signals)

    def _timeline(
        self, before: Screen, glimpses: Sequence[Glimpse], screens: Sequence[tuple[Screen, Screen]], stood: float | None
    ) -> dict[str, Any]:
        """A step's fields for its passing frames. All of a wait's are at the time for which the screen `stood`."""
        hashes = [*(stored.hash for _, stored in screens), self.current.stored.hash]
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
        stored = self._reader.read(event, before, self.current.stored, self._recorder.redactor.outcome(outcome))
        self._add(event, before, stored, **timing)
        if self.listener:
            self.listener(self.current.stored, stored)
        return replace(outcome, messages=stored.messages, writes=stored.writes, routed=())

    async def _take(self, action: ActionEvent | None, seen: Capture | None, *, loaded: bool = False) -> Sent:
        """The page goes first, since it shows which values are rows to pick from."""
        self._credentials.on_page(seen)
        sent = await self._messages.take(action, seen, loaded=loaded)
        self._credentials.in_traffic(sent)
        return sent

    async def _keep(self, seen: Capture | None) -> None:
        """Make what was seen the current screen."""
        await self.current.keep(seen)
        self._waits.restart()

    def _add(self, event: ActionEvent, before: Screen, outcome: Outcome, **details: Any) -> Step:
        after = self.current.stored
        event = event.model_copy(update={"screen": before.hash, "screen_after": after.hash})
        details = {"due": self._due(), **details}
        self._recorder.add(step := Step(event, result_of(outcome), after, outcome, **details))
        return step

    def _place(self, url: str) -> str:
        episode = self._recorder.episode
        done_so_far = sum(step.event.is_step for step in episode.steps) - episode.opened
        step = done_so_far + self._is_acting
        address = self._recorder.redactor.text(re.split("[?#]", relative_to(origin_of(url), url))[0])[:100]
        return f"{address} at {f'step {step}' if step > 0 else 'the start'}"

    def _due(self) -> float | None:
        return 0.0 if self.traffic.is_open else self.current.capture.due if self.current.capture else None

    def _cycle(self) -> float:
        cycles = [view.data["cycle"] for view in self.current.capture.root.family()] if self.current.capture else []
        return 0 if None in cycles else max(cycles, default=0)

    def _recorded_due(self) -> float | None:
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
