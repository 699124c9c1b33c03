"""A flow's files, each with the definitions that it makes or takes from those that it includes."""

import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path

from ..config.yaml_file import Location, YamlData, did_you_mean
from .syntax import Flow
from .terms import Description

MAX_DEPTH = 50


@dataclass(eq=False)
class Unit:
    """One flow file. Its tables say in which file each name is defined."""

    path: Path
    name: str
    """Its path from the main flow's folder."""
    file: YamlData
    flow: Flow
    used: dict[str, "Unit"] = field(default_factory=dict)
    sources: list["Unit"] = field(default_factory=list)
    """Itself, and then each file that it includes, directly or not."""
    elements: dict[str, "Unit"] = field(default_factory=dict)
    modules: dict[str, "Unit"] = field(default_factory=dict)
    variables: dict[str, "Unit"] = field(default_factory=dict)
    _descriptions: dict[str, Description] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self._descriptions = {name: _described(target) for name, target in self.flow.elements.items()}

    def home_of(self, target: str | Description) -> "Unit":
        """The file whose names the element's `within` uses."""
        return self.elements.get(target, self) if isinstance(target, str) else self

    def description(self, target: str | Description) -> Description:
        named = self.home_of(target)._descriptions.get(target) if isinstance(target, str) else None
        return named or _described(target)

    @property
    def defaults(self) -> dict[str, str]:
        """The template of each of `variables`."""
        return {name: _values(home.flow)[name] for name, home in self.variables.items()}


class Units:
    """Reads each file once, however many others name it."""

    def __init__(self, home: Path) -> None:
        self._home = home
        self.by_path: dict[Path, Unit] = {}
        self._including: list[Unit] = []

    def read(self, path: Path) -> Unit:
        if (real := path.resolve()) not in self.by_path:
            file = YamlData.read(path := Path(os.path.normpath(path)), "flow")
            name = Path(os.path.relpath(path, self._home)).as_posix()
            self.by_path[real] = unit = Unit(path, name, file, file.validate(Flow))
            self._including.append(unit)
            _join(unit, [self._included(unit, index) for index in range(len(unit.flow.include))])
            self._including.pop()
        return self.by_path[real]

    def named_by(self, unit: Unit, name: str, at: Location) -> Unit:
        if not os.path.isfile(path := unit.path.parent / name):
            beside = os.listdir(path.parent) if os.path.isdir(path.parent) else []
            flows = [each for each in beside if each.endswith((".yaml", ".yml")) and each != unit.path.name]
            nearest = f"; {did_you_mean(path.name, flows)}" * bool(flows)
            raise unit.file.error(at, f"there is no flow at {os.path.normpath(path)}{nearest}")
        return self.read(path)

    def _included(self, unit: Unit, index: int) -> Unit:
        at, name = ("include", index), unit.flow.include[index]
        if len(self._including) > MAX_DEPTH:
            raise unit.file.error(at, f"files include each other more than {MAX_DEPTH} levels deep")
        if (other := self.named_by(unit, name, at)) in self._including:
            cycle = [each.name for each in (*self._including[self._including.index(other) :], other)]
            raise unit.file.error(at, f"files include each other in a cycle: {' -> '.join(cycle)}")
        if not other.flow.shares:
            raise unit.file.error(at, f"{name} has nothing to share; to run its steps, write the step `use: {name}`")
        return other


def _join(unit: Unit, included: list[Unit]) -> None:
    def table(kind: str, own: Iterable[str], of: Callable[[Unit], dict[str, Unit]]) -> dict[str, Unit]:
        homes, mine = dict[str, Unit](), dict.fromkeys(own, unit)
        for index, other in enumerate(included):
            for name, home in of(other).items():
                if (first := homes.setdefault(name, home)) is not home and name not in mine:
                    clash = f"{first.name} and {home.name} both define the {kind} `{name}`"
                    raise unit.file.error(("include", index), f"{clash}; rename one, or define it in this file")
        return homes | mine

    unit.sources = list(dict.fromkeys([unit, *(each for other in included for each in other.sources)]))
    unit.elements = table("element", unit.flow.elements, lambda other: other.elements)
    unit.modules = table("module", unit.flow.modules, lambda other: other.modules)
    unit.variables = table("variable", _values(unit.flow), lambda other: other.variables)


def _values(flow: Flow) -> dict[str, str]:
    return flow.variables | flow.inputs


def _described(target: str | Description) -> Description:
    return Description(selector=target) if isinstance(target, str) else target
