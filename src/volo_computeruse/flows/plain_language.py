"""Plain language: one instruction as one step, and a plan of instructions within a budget."""

from collections.abc import Callable, Iterable, Sequence

from ..config.variables import fill, names_in
from ..core.errors import GiveUp
from .model import FlowModel
from .scope import Scope
from .syntax import ACTING, Stage, Step
from .terms import Condition
from .to_yaml import to_yaml
from .view import PageView


class Planner:
    def __init__(
        self, view: PageView, flow_model: FlowModel, secrets: Iterable[str], execute: Callable[[Step, Scope], None]
    ) -> None:
        self._view, self._flow_model, self._secrets, self._execute = view, flow_model, set(secrets), execute

    def follow_instruction(self, step: Step, scope: Scope) -> None:
        question, usable = self._question(step.ai or "", scope)
        question += "\nThe step must be `read`." if step.as_ else ""
        proposed = self._flow_model.propose(scope, self._view.screen(scope), question, usable)
        assert proposed
        if step.as_ and not proposed.read:
            raise GiveUp(f"the model proposed `{proposed.action}`, and `as` needs `read`")
        kept = {key: getattr(step, key) for key in ("as_", *ACTING)}
        self._do(proposed.model_copy(update={key: value for key, value in kept.items() if value}), step._place, scope)

    def follow_plan(self, scope: Scope) -> None:
        flow, budget = scope.unit.flow, scope.unit.flow.budget
        stages = [Stage(do=each) if isinstance(each, str) else each for each in flow.plan or ()]
        for index, stage in enumerate(stages):
            place = f"{scope.unit.name}:{scope.unit.file.line(('plan', index))}"
            question, usable = self._question(stage.do, scope)
            earlier = "".join(f"Already done: {self._spoken(each.do, scope)}\n" for each in stages[:index])
            history = ""
            while True:
                screen = self._view.screen(scope)
                step = self._flow_model.propose(scope, screen, earlier + question + history, usable, may_finish=True)
                if step is None and not (doubt := self._doubt(stage.checkpoint, scope)):
                    break
                if (budget := budget - 1) < 0:
                    raise GiveUp(f"{place}: the budget of {flow.budget} steps is spent")
                if step is None:
                    history += f"\nYou said done, but {doubt}"
                    continue
                history += f"\nYou did: {to_yaml(step.written())}"
                try:
                    self._do(step, place, scope)
                except GiveUp as error:
                    if step.give_up:
                        raise
                    history += f", which failed, though it may have had its effect: {error}"
        if doubt := self._doubt(flow.criteria, scope):
            raise GiveUp(f"{scope.unit.name}:{scope.unit.file.line(['criteria'])}: {doubt}")

    def _do(self, step: Step, place: str, scope: Scope) -> None:
        step._place = place
        self._execute(step, scope)

    def _doubt(self, criteria: Sequence[str | Condition], scope: Scope) -> str | None:
        doubts = (
            self._flow_model.doubt(scope, self._view.screen(scope), self._spoken(each, scope))
            if isinstance(each, str)
            else self._view.unmet_in_time(each, scope)[1]
            for each in criteria
        )
        return next(filter(None, doubts), None)

    def _question(self, instruction: str, scope: Scope) -> tuple[str, list[str]]:
        """Also the variables that the model may type: those of this instruction, and the inputs."""
        inputs = scope.unit.flow.inputs
        lines = [f"Input ${{{name}}} is: {scope.variables[name]}" for name in inputs]
        in_inputs = [name for text in inputs.values() for name in names_in(text)]
        usable = [*names_in(instruction), *inputs, *in_inputs]
        return "\n".join([*lines, f"Instruction: {self._spoken(instruction, scope)}"]), usable

    def _spoken(self, template: str, scope: Scope) -> str:
        return fill(template, scope.holding({name: f"${{{name}}}" for name in self._secrets}).variables)
