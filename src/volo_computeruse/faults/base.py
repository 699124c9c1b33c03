"""What all faults share."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from random import Random
from typing import ClassVar

from ..core.environment import DEFAULT_TIMEOUT, Environment, Wrapper
from ..core.events import ActionEvent, Outcome, WatchedAction
from ..judge.rules import Finding
from .scene import CleanStep, Scene
from .surfaces import DrawnSurface, RealSurface


@dataclass(frozen=True, kw_only=True)
class Look:
    """One way in which a kind of trouble shows. A subclass adds whatever its fault needs in order to show it."""

    name: str = ""
    """As in `popup:NAME@3`. Baselines hold it, so it is never changed."""
    failure: str = ""
    """Completes "The agent ...": `cannot close a pop-up that ignores Escape`."""
    fix: str = ""
    """A sentence on what the agent should do instead."""
    bears_on_writes: bool = False
    """Met at a write, it can lead an agent to send that write twice, wrongly or not at all."""
    write_fate: str = ""
    """What becomes of that write, if the scenario's looks differ in it. Each write meets one look of each fate."""
    fits: Callable[[CleanStep], bool] = lambda step: True
    """Narrows the fault's `applies`."""
    in_long_haul: bool = True


class Fault(Wrapper):
    """Wraps an Environment, and strikes once. Subclasses take their options as keyword arguments of `configure`."""

    usual_look: ClassVar[str] = ""
    """The one that it has where `--faults` names none."""
    recoverable: ClassVar[bool] = True
    """If not, a good agent passes by raising."""
    in_long_haul: ClassVar[bool] = True
    """Whether it is mixed with other faults, if it is `recoverable`."""
    any_action: ClassVar[bool] = False
    """It can also strike an action that the clean run never made."""
    after_the_action: ClassVar[bool] = False
    """It lets the action through untouched, so it can also strike one that an agent's own script has already done."""

    def __init__(self, inner: Environment, scene: Scene, *, step: int, in_clean_run: bool) -> None:
        self.surface = RealSurface(inner, scene.browser, scene) if scene.browser else DrawnSurface(inner, scene)
        """Shows looks. It is also `self.inner`, so every later action meets what it shows."""
        super().__init__(self.surface)
        self.scene = scene
        self._looks: Sequence[Look] = (Look(),)
        self._step, self._in_clean_run = step, in_clean_run
        self.struck_at: int | None = None
        self.was_due = self.was_evaded = False
        """Its step came; and came by script, or as an action of which too little is known to strike it."""
        self.random = Random()

    def configure(self) -> None:
        """Receives the options that the task gives this scenario."""

    def looks(self) -> Sequence[Look]:
        """Asked for after `configure`, and also of a fault that has no page."""
        return [Look()]

    @property
    def look(self) -> Look:
        """The one that this run meets."""
        return self._looks[0]

    def choose_look(self, name: str) -> None:
        """With no name and no usual look, the seed chooses among those that fit the step."""
        looks = list(self.looks())
        Random(f"{self.scene.seed} {type(self).__name__} {self._step}").shuffle(looks)
        self._looks = [look for look in looks if look.name == (name or self.usual_look)] or looks

    @classmethod
    def applies(cls, step: CleanStep) -> bool:
        """Whether a good agent could get through this fault at this step."""
        return not step.failed

    @classmethod
    def is_too_late_for(cls, action: ActionEvent, step: CleanStep | None) -> bool:
        """Whether the agent did it by script, so that this fault cannot come before it."""
        return (isinstance(action, WatchedAction) or action.kind == "evaluate") and not cls.after_the_action

    async def strike(self, action: ActionEvent, timeout: float) -> Outcome:
        """Stands in for the step at which the fault is placed. `self.inner.act` does the real thing."""
        raise NotImplementedError(f"{type(self).__name__} needs a `strike` method")

    async def afterwards(self, action: ActionEvent, timeout: float) -> Outcome:
        """Stands in for every later action."""
        return await self.inner.act(action, timeout)

    def judge_answer(self, answer: str) -> Finding | None:
        """How a run ends whose agent has returned, if this fault decides that."""
        return None

    def excuse(self) -> Finding | None:
        """Why an agent that has raised `GiveUp` passes, if it does."""
        return None

    @property
    def was_sidestepped(self) -> bool:
        """The agent never had to deal with it, so a pass does not show that it could."""
        return False

    def misfire(self) -> None:
        """Called from `strike` if the fault cannot happen here after all. The run then counts for nothing."""
        self.struck_at, self.was_evaded = None, False

    async def act(self, action: ActionEvent, timeout: float = DEFAULT_TIMEOUT) -> Outcome:
        if self.struck_at is not None:
            return await self.afterwards(action, timeout)
        scene = self.scene
        is_at_the_step = (scene.advanced and scene.progress == self._step) or self._step in scene.stands_in_for
        if not (action.is_step and (is_at_the_step if self._in_clean_run else scene.step == self._step)):
            return await self.inner.act(action, timeout)
        step, self.was_due = scene.expected, True
        if self.is_too_late_for(action, step) or not (step or self.any_action):
            self.was_evaded = True
            return await self.inner.act(action, timeout)
        if not (fitting := [look for look in self._looks if not step or (self.applies(step) and look.fits(step))]):
            return await self.inner.act(action, timeout)
        self.struck_at, scene.disturbed, self._looks = scene.step, True, fitting
        place = (step and step.identity) or scene.progress
        self.random.seed(f"{scene.seed} {type(self).__name__} {self.look.name} {place}")
        return await self.strike(action, timeout)
