"""A flow as an agent."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from ..config.variables import TooLong
from ..core.environment import run_sync
from ..core.errors import GiveUp, PageError, VoloError
from ..core.notices import notify
from ..page.api import message_of
from ..page.sync import to_async
from .actions import act, is_usable
from .conditions import text_of
from .files import Program
from .model import FlowModel
from .plain_language import Planner
from .scope import Scope, Variables
from .smart_mode import Memory, Recoverer
from .syntax import Mode, Step
from .targets import Finder
from .terms import Condition
from .view import PageView

MAX_STEPS_RUN = 100_000
_SECONDS_TO_APPEAR = 3.0


class Stopped(GiveUp):
    """Its text starts with the step's file and line."""


class GaveUp(Stopped):
    """The flow itself said so, and is not started again."""


@dataclass(frozen=True)
class FlowAgent:
    program: Program
    variables: Mapping[str, str]
    mode: Mode
    memory: Memory
    secrets: Callable[[], tuple[Mapping[str, str], Callable[[str], str]]]
    """This run's secrets, and what takes them out of a text."""

    def __call__(self, page: Any, goal: str) -> str:
        secrets, scrub = self.secrets()
        run = _Run(to_async(page), self.memory, secrets, scrub)
        variables = Variables({"goal": goal, **self.variables, **secrets})
        run.flow(Scope(self.program.main, variables, self.mode).entering(self.program.main, {}))
        return run.answer


class _Run:
    def __init__(self, page: Any, memory: Memory, secrets: Mapping[str, str], scrub: Callable[[str], str]) -> None:
        finder = Finder(page._session.test_id_attribute)
        flow_model = FlowModel(finder, secrets, scrub)
        self._view = PageView(
            page, finder, Recoverer(finder, memory), flow_model, lambda handler, home: self._steps(handler.do, home)
        )
        self._planner = Planner(self._view, flow_model, secrets, self._step)
        self._count = 0
        self.answer = ""

    def flow(self, scope: Scope) -> None:
        flow, start = scope.unit.flow, self._view.page.url
        for starts_left in reversed(range(flow.starts)):
            try:
                if flow.plan:
                    self._planner.follow_plan(scope)
                self._steps(flow.steps, scope)
                return
            except GiveUp as error:
                if not starts_left or isinstance(error, GaveUp):
                    raise
            with suppress(PageError):
                run_sync(self._view.page.goto(start))  # not a reload, which could send a form again

    def _steps(self, steps: Sequence[Step] | None, scope: Scope) -> None:
        for step in steps or ():
            self._step(step, scope)

    def _step(self, step: Step, scope: Scope) -> None:
        try:
            self._count += 1
            if self._count > MAX_STEPS_RUN:
                raise GiveUp(f"the flow has run {MAX_STEPS_RUN:,} steps")
            self._do(step, replace(scope.set_to(step.mode, step.timeout), place=step._place))
        except TooLong as error:
            raise VoloError(f"{step._place}: {error}") from error
        except Stopped:
            raise
        except GiveUp as error:
            raise Stopped(f"{step._place}: {error}") from error
        except PageError as error:
            raise Stopped(f"{step._place}: {message_of(error).splitlines()[0]}") from error

    def _do(self, step: Step, scope: Scope) -> None:
        view = self._view
        if condition := step.assert_ or (step.wait if isinstance(step.wait, Condition) else None):
            if problem := view.unmet_in_time(condition, scope)[1]:
                raise GiveUp(problem)
        elif isinstance(step.wait, float):
            run_sync(view.page.wait_for_timeout(step.wait * 1000))
        elif step.read and step.as_:
            scope.variables[step.as_] = text_of(view.locate(scope, step.read, "read")[2])
        elif step.read:
            element = view.locate(scope, step.read, "read")[2]
            notify("read", element.path)
            self.answer = text_of(element)
        elif step.answer is not None:
            self.answer = scope.text(step.answer)
        elif step.set is not None:
            for name, text in step.set.items():
                scope.variables[name] = scope.text(text)
        elif step.give_up:
            raise GaveUp(f"{step._place}: {scope.text(step.give_up)}")
        elif step.if_:
            self._steps(step.then if self._holds(step.if_, scope) else step.else_, scope)
        elif step.steps:
            self._loop(step, scope)
        elif step.use:
            self._use(step.use, {name: scope.text(text) for name, text in step.with_.items()}, scope)
        elif step.ai:
            self._planner.follow_instruction(step, scope)
        elif step.tab is not None or step.close_tab:
            self._change_tab(step, scope)
        else:
            self._clear_the_way(step, scope)
            act(view, step, scope)

    def _clear_the_way(self, step: Step, scope: Scope) -> None:
        patience = min(scope.timeout, _SECONDS_TO_APPEAR)
        for way, home in scope.ways_out:
            if step.target is None or is_usable(self._view, step.target, scope.set_to(None, patience)):
                return
            patience = 0
            with suppress(Stopped):
                self._step(way, home)

    def _holds(self, condition: Condition, scope: Scope) -> bool:
        return not self._view.unmet(condition, self._view.screen(scope), scope)

    def _loop(self, step: Step, scope: Scope) -> None:
        for row in step._rounds:
            self._steps(step.steps, scope.holding({name: scope.text(text) for name, text in row.items()}))
        for _ in range(step.repeat or 0):
            self._steps(step.steps, scope)
        rounds = 0
        while step.while_ and self._holds(step.while_, scope):
            if rounds == step.max:
                raise GiveUp(f"`while` still holds after {rounds} rounds")
            rounds += 1
            self._steps(step.steps, scope)

    def _use(self, name: str, given: dict[str, str], scope: Scope) -> None:
        if home := scope.unit.modules.get(name):
            self._steps(home.flow.modules[name].steps, scope.in_module(home, given))
        else:
            self.flow(scope.entering(scope.unit.used[name], given))

    def _change_tab(self, step: Step, scope: Scope) -> None:
        view = self._view
        if step.close_tab:
            if len(view.screen(scope).tabs) < 2:
                raise GiveUp("this is the only tab")
            run_sync(view.page.close())
        index = -1 if step.tab is None else step.tab
        if step.tab:  # a tab that a click opens may take a moment
            view.first(scope, lambda screen: len(screen.tabs) > abs(index))
        if len(pages := view.page.context.pages) <= abs(step.tab or 0):
            raise GiveUp("there is no such tab")
        view.page = pages[index]
