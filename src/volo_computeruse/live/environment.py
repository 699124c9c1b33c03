"""A real browser as an Environment, recording all that goes through it."""

import re
from collections.abc import Awaitable, Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import replace
from typing import Any

from ..core.environment import DEFAULT_TIMEOUT, DialogHandler, StepListener
from ..core.errors import VoloError
from ..core.events import STOPPED, ActionEvent, Failure, Outcome, WatchedAction
from ..core.screen import Screen
from ..core.script_values import from_json, to_json
from ..core.signals import RouteHandler, Signal
from ..core.trouble import RELEASED, Trouble
from ..core.urls import origin_of, relative_to
from ..store.recorder import ScreenRecorder
from . import context_calls
from .capture import Capture, install_script
from .current_screen import CurrentScreen
from .perform import closed_its_tab, perform
from .playwright_calls import as_failure, browser_error, done
from .presses import PressWatch
from .request_trouble import RequestTrouble
from .sent import MessageWatch
from .settle import Settler
from .steps import WAIT, Steps
from .tabs import Tabs
from .traffic import RequestWatch, Traffic
from .waits import Waits

Performer = Callable[[ActionEvent], Awaitable[None]]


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
        self._waits = Waits(self._settler)
        self._recorder, self._skip_idle_time, self._started = recorder, skip_idle_time, False
        self._news: list[Outcome] = []
        self.calls = context_calls.Calls(self.tabs, self.traffic, recorder.redactor.secrets.named, self._watch)
        self._steps = Steps(
            recorder,
            self.tabs,
            self.traffic,
            self._settler,
            self.current,
            self._messages,
            self.calls,
            self._waits,
            trouble,
            self._tell_listener,
        )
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
        return self._steps.take_passing()

    def answer_dialogs(self, handler: DialogHandler | None) -> None:
        self.tabs.dialog_handler = handler

    def take_signals(self) -> Sequence[Signal]:
        return self._steps.take_signals()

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
        is_idle = (
            self.current.capture and self._steps.due() is None and not (self.traffic.unreported or self.tabs.has_news)
        )
        if not is_idle or self.tabs.opening or len(self.tabs.open) != 1 or len(self.screen.tabs) != 1:
            return None
        self._waits.looks += 1
        return self.screen

    async def act(self, action: ActionEvent, timeout: float = DEFAULT_TIMEOUT) -> Outcome:
        if action.trouble.name == RELEASED:
            return await self._release()
        if action.call == "detail":
            return await self._steps.details.read(action)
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
            return await self._steps.record(action, event, seen, came_of_it)
        came_of_it = replace(came_of_it, troubled=bool(self._trouble and self._trouble.has_struck))
        return await self._steps.record(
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
        self._steps.note_quiet()
        self._trouble.release()
        with self._troubled(WAIT):
            seen = await self._settler.settle()
        return await self._steps.record(None, WAIT, seen, Outcome(), seconds=0, under=RELEASED)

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
            failure = None if closed_its_tab(action, error) and self.tabs.open else as_failure(error)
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
        self._steps.refuse(action, failure)

    async def wait(self, seconds: float) -> Outcome:
        began = self._waits.begin(seconds)
        while not (outcome := await self._notice_change(None)) and (left := began + seconds - self.now) > 0:
            is_idle = self._skip_idle_time and self._steps.due() is None
            await self._waits.pause(began, left, is_idle=is_idle, is_closed=not self.tabs.open)
        # Replay shows a change at once, and then needs the rest of a wait that we spent on settling.
        if outcome is None or self.now >= began + seconds:
            self._steps.note_quiet()
        return outcome or Outcome()

    async def _end(self, action: ActionEvent) -> Outcome:
        self._recorder.episode.captured |= {"end"}
        if self._steps.recorded_due() is None and self._steps.due() is None:
            return Outcome()
        self.answer_dialogs(None)
        await perform(action, self.tabs, self.current.handle_for, DEFAULT_TIMEOUT)
        return await self._steps.end(action, await self._settler.settle())

    async def _notice_change(self, looks: int | None, *, afresh: bool = False) -> Outcome | None:
        """Record whatever the page has done by itself since the last look."""
        if not self._started:
            await self._start()
            return None
        seen = await self._settler.glance(None if afresh else self.current.capture)
        tabs_changed = self.tabs.has_news or len(self.tabs.open) != len(self.screen.tabs)
        # What a timer did may not show, and an agent that did not wait for it must not get the benefit.
        outlasted_the_timers = looks is None and self._steps.recorded_due() and seen and seen.due is None
        has_news = tabs_changed or outlasted_the_timers or self._messages.has_news(seen)
        has_news = has_news or (looks is None and self.calls.has_news)  # or a page that logs on would let no look end
        if not has_news and await self.current.keep_if_same(seen):
            return None
        stood, noticed = self._waits.stood(waiting=looks is None), self.now
        late = max(self._waits.stood() - stood, 0)
        seen = await self._settler.settle()
        if self.current.is_new_document(seen) and not self._notices_loads:
            return None
        outcome = await self._steps.record(None, WAIT, seen, Outcome(), seconds=stood, looks=looks, late=late)
        # Replay shows the change at once, so the time that we took over it belongs to the next wait.
        self._waits.restart(since=noticed)
        return outcome

    async def _start(self) -> None:
        self._started = True
        page = self.tabs.current.page
        self.current.note_address(page.url)
        await done(page.context.add_init_script(install_script()))  # so that a new tab is watched from its first script
        await self._steps.begin(await self._settler.settle())

    async def _watch(self, context: Any) -> None:
        """A further one."""
        self.traffic.watch(context)
        self._settler.watch(context)
        await done(context.add_init_script(install_script()))

    def _tell_listener(self, screen: Screen, outcome: Outcome) -> None:
        if self.listener:
            self.listener(screen, outcome)

    def _place(self, url: str) -> str:
        episode = self._recorder.episode
        done_so_far = sum(step.event.is_step for step in episode.steps) - episode.opened
        step = done_so_far + self._is_acting
        address = self._recorder.redactor.text(re.split("[?#]", relative_to(origin_of(url), url))[0])[:100]
        return f"{address} at {f'step {step}' if step > 0 else 'the start'}"
