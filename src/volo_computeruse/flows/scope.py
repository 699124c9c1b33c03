"""What a step can see: its file's elements, variables, and the settings of the steps around it."""

from collections import ChainMap
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import TypeVar
from urllib.parse import quote

from ..config.variables import fill
from ..core.errors import GiveUp
from .syntax import Handler, Mode, Step
from .targets import filled
from .terms import Description
from .units import Unit

DEFAULT_TIMEOUT = 10.0
P = TypeVar("P", Handler, Step)


class Variables(ChainMap[str, str]):
    """The last map is the whole run's. Those before it hold parameters and the items of loops."""

    def __missing__(self, name: str) -> str:
        raise GiveUp(f"the variable `{name}` has no value yet")

    def __setitem__(self, name: str, value: str) -> None:
        next((each for each in self.maps if name in each), self.maps[-1])[name] = value


@dataclass(frozen=True)
class Scope:
    unit: Unit
    variables: Variables
    mode: Mode
    timeout: float = DEFAULT_TIMEOUT
    model: str | None = None
    is_trusted: bool = False
    handlers: tuple[tuple[Handler, "Scope"], ...] = ()
    ways_out: tuple[tuple[Step, "Scope"], ...] = ()
    place: str = ""
    """The file and line of the step."""

    def entering(self, unit: Unit, given: Mapping[str, str]) -> "Scope":
        """For a file's own steps."""
        variables = Variables(dict(given), self.variables.maps[-1])
        for name, text in unit.defaults.items():
            if name not in variables:
                variables[name] = fill(text, variables)
        inner = replace(self, variables=variables)._under(unit)
        handlers: list[tuple[Handler, Scope]] = []
        ways: list[tuple[Step, Scope]] = []
        for home in unit.sources:
            bare = replace(inner if home is unit else inner._under(home), handlers=(), ways_out=())
            handlers += ((each, replace(bare, place=each._place)) for each in home.flow.handlers)
            ways += ((each, bare.set_to("strict", 0)) for each in home.flow.ways_out or ())
        return replace(inner, handlers=_once(*handlers, *self.handlers), ways_out=_once(*ways, *self.ways_out))

    def in_module(self, home: Unit, given: Mapping[str, str]) -> "Scope":
        inner = replace(self, variables=Variables(dict(given), *self.variables.maps[-2:]))
        return inner if home is self.unit else inner._under(home)

    def _under(self, unit: Unit) -> "Scope":
        """With that file's names and settings."""
        flow = unit.flow
        # Trust is given to one model, so it does not pass to another.
        inherits_trust = self.is_trusted and not (flow.model or flow.data_policy)
        return replace(
            self.set_to(flow.mode, flow.timeout),
            unit=unit,
            model=self.text(flow.model) if flow.model else self.model,
            is_trusted=flow.data_policy == "trusted_local" or inherits_trust,
        )

    def set_to(self, mode: Mode | None, timeout: float | None) -> "Scope":
        return replace(self, mode=mode or self.mode, timeout=self.timeout if timeout is None else timeout)

    def holding(self, values: Mapping[str, str]) -> "Scope":
        return replace(self, variables=self.variables.new_child(dict(values)))

    def text(self, template: str) -> str:
        return fill(template, self.variables)

    def url(self, template: str) -> str:
        """A variable at the start is an address, and any other is text within one."""
        return fill(
            template,
            self.variables,
            lambda value, before: quote(value, "" if "?" in before else "/") if before else value,
        )

    def description(self, target: str | Description) -> Description:
        described = filled(self.unit.description(target), self.variables)
        if described.within is None:
            return described
        within = replace(self, unit=self.unit.home_of(target)).description(described.within)
        return described.model_copy(update={"within": within})


def _once(*pairs: tuple[P, Scope]) -> tuple[tuple[P, Scope], ...]:
    """A flow and one that it uses may include the same file."""
    first: dict[int, tuple[P, Scope]] = {}
    for pair in pairs:
        first.setdefault(id(pair[0]), pair)
    return tuple(first.values())
