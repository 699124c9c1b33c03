"""Reading a flow and its modules, and meeting every mistake in them before a step runs."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from ..config.task_files import YAML_SUFFIXES
from ..config.variables import fill, names_in
from ..config.yaml_file import Location, did_you_mean
from ..core.errors import PageError
from ..core.screen import Screen
from ..dom.locators import is_unsupported, resolve
from .rows import Table
from .syntax import Stage, Step
from .targets import TEXTS, filled, own_selector
from .terms import Condition, Description, Part
from .units import MAX_DEPTH, Unit, Units

MAX_STEPS = 10_000
_TARGETS = frozenset({"click", "hover", "check", "uncheck", "scroll", "drag", "read", "into", "from", "in", "to"})
_WORDS = re.compile(r"[\w-]+(?: +[\w-]+)*")
_TAGS = re.compile(
    r"h[1-6]|a|p|body|main|header|footer|nav|div|span|form|button|input|select|option|textarea|dialog|iframe|img"
    r"|table|thead|tbody|tr|td|th|ul|ol|li"
)


@dataclass(frozen=True)
class Program:
    main: Unit
    files: list[Path]
    has_model: bool
    variables: frozenset[str]
    """Those that it reads."""
    defaults: Mapping[str, str]
    """The templates that its files give for variables."""


def load(path: Path, variables: Iterable[str], unknown_variable: Callable[[str, Iterable[str]], str]) -> Program:
    loader = _Loader(path.parent, set(variables), unknown_variable)
    main = loader.units.read(path)
    if not main.flow.has_body:
        raise main.file.error((), "give either `steps` or `plan`; a file with neither is for other flows to `include`")
    for index, name in enumerate(main.flow.parameters):
        if name not in loader.known:
            raise main.file.error(
                ("parameters", index), f"the parameter `{name}` needs a value in the task's variables"
            )
    loader.flow(main, frozenset())
    units = loader.units.by_path
    return Program(
        main,
        files=[*units, *(table.path for table in loader.tables.values() if table.path)],
        has_model=loader.has_model_anywhere,
        variables=frozenset(loader.read),
        defaults={name: text for unit in reversed(units.values()) for name, text in unit.defaults.items()},
    )


class _Loader:
    """Walks the steps in their order, into modules, so that it knows which variables each one can see."""

    def __init__(self, home: Path, known: set[str], unknown_variable: Callable[[str, Iterable[str]], str]) -> None:
        self.units, self.known, self._unknown_variable = Units(home), known, unknown_variable
        self.tables: dict[tuple[Unit, Location], Table] = {}
        self.read: list[str] = []
        self._has_model = self.has_model_anywhere = False
        self._is_idle = False
        """The steps are of a shared module that this flow never runs, whose variables are other flows' to give."""
        self._parameters: frozenset[str] = frozenset()
        self._open: list[tuple[Unit, str]] = []
        self._loops: list[Table] = []
        self._steps = self._depth = 0

    def flow(self, unit: Unit, local: frozenset[str]) -> None:
        outer, self._parameters = self._parameters, local
        for home in unit.sources:
            for key in home.flow.elements:
                self._target(home, key, ("elements", key), None, ())
        for name, text in unit.defaults.items():
            home = unit.variables[name]
            self._text(home, text, ("inputs" if name in home.flow.inputs else "variables", name), local)
            self.known.add(name)
        with self._inside(unit, unit.name):
            self._own_steps(unit, local)
            for home in unit.sources:
                with self._inside(home, home.name):
                    self._trouble(home, local)
            for home in unit.sources:
                self._unused_modules(home, is_idle=home is not unit)
        self._parameters = outer

    @contextmanager
    def _inside(self, unit: Unit, name: str) -> Iterator[None]:
        had_model = self._has_model
        self._has_model |= bool(unit.flow.model)
        self.has_model_anywhere |= self._has_model
        self._open.append((unit, name))
        yield
        self._open.pop()
        self._has_model = had_model

    def _own_steps(self, unit: Unit, local: frozenset[str]) -> None:
        flow = unit.flow
        for home in unit.sources:
            self._text(home, home.flow.model, ("model",), local)
        self._body(unit, flow.steps, ("steps",), local)
        for index, stage in enumerate(flow.plan or ()):
            self._require_model(unit, ("plan",))
            self._text(unit, stage if isinstance(stage, str) else stage.do, ("plan", index), local)
            if isinstance(stage, Stage):
                self._criteria(unit, stage.checkpoint, ("plan", index, "checkpoint"), local)
        self._criteria(unit, flow.criteria, ("criteria",), local)

    def _trouble(self, unit: Unit, local: frozenset[str]) -> None:
        for index, handler in enumerate(unit.flow.handlers):
            self._place(unit, handler, ("handlers", index))
            self._condition(unit, handler.when, ("handlers", index, "when"), local)
            self._body(unit, handler.do, ("handlers", index, "do"), local)
        self._body(unit, unit.flow.ways_out, ("ways_out",), local)

    def _unused_modules(self, unit: Unit, *, is_idle: bool) -> None:
        """One that nothing uses yet must be sound too."""
        was_idle, known = self._is_idle, set(self.known)
        self._is_idle |= is_idle
        for name, module in unit.flow.modules.items():
            if not module._place:
                self._module(unit, name)
        self._is_idle, self.known = was_idle, known if is_idle else self.known

    def _body(self, unit: Unit, steps: Sequence[Step] | None, at: Location, local: frozenset[str]) -> None:
        self._depth += 1
        for index, step in enumerate(steps or ()):
            self._steps += 1
            if self._steps > MAX_STEPS or self._depth > MAX_DEPTH:
                limits = f"{MAX_STEPS:,} steps or {MAX_DEPTH} levels"
                raise unit.file.error((*at, index), f"with its modules, the flow expands past {limits}")
            self._step(unit, step, (*at, index), local)
        self._depth -= 1

    def _step(self, unit: Unit, step: Step, at: Location, local: frozenset[str]) -> None:
        self._place(unit, step, at)
        for key, value in step.given().items():
            if key == "steps" and step.for_each is not None:
                self._loop(unit, step, at, local)
            elif key in ("then", "else", "steps"):
                self._body(unit, value, (*at, key), local)
            elif isinstance(value, Condition):
                self._condition(unit, value, (*at, key), local)
            elif key in _TARGETS:
                self._target(unit, value, (*at, key), local, ())
            elif key != "use":
                self._text(unit, value, (*at, key), local)
        self.known.update(step.set or (), [step.as_] if step.as_ and step.for_each is None else ())
        if step.ai:
            self._require_model(unit, (*at, "ai"))
        if step.use:
            self._use(unit, step.use, step.with_, at)

    def _loop(self, unit: Unit, step: Step, at: Location, local: frozenset[str]) -> None:
        if (unit, at) not in self.tables:
            self.tables[unit, at] = Table(unit, step, (*at, "for_each"))
        table, first, outer = self.tables[unit, at], len(self.read), self.known | local
        self._loops.append(table)
        self._body(unit, step.steps, (*at, "steps"), local | table.names)
        self._loops.pop()
        if not self._is_idle:
            step._rounds = table.rounds(set(self.read[first:]), outer)

    def _use(self, unit: Unit, name: str, given: Mapping[str, str], at: Location) -> None:
        if home := unit.modules.get(name):
            needed, optional = home.flow.modules[name].parameters, []
            self._refuse_cycle(unit, (home, name), at)
            self._module(home, name)
        elif name.lower().endswith(YAML_SUFFIXES):
            other = unit.used[name] = self.units.named_by(unit, name, at)
            if not other.flow.has_body:
                raise unit.file.error(at, f"{name} has no `steps`; for what it shares, write `include: {name}`")
            needed, optional = other.flow.parameters, list(other.variables)
            self._refuse_cycle(unit, (other, other.name), at)
            self.flow(other, frozenset(needed))
        else:
            raise unit.file.error(at, f"unknown module `{name}`; {did_you_mean(name, unit.modules)}")
        for key in given:
            if key not in (*needed, *optional):
                nearest = did_you_mean(key, (*needed, *optional))
                raise unit.file.error((*at, "with", key), f"`{name}` has no parameter `{key}`; {nearest}")
        if missing := [key for key in needed if key not in given]:
            raise unit.file.error(at, f"`{name}` needs the parameter `{missing[0]}`, under `with`")

    def _module(self, unit: Unit, name: str) -> None:
        module = unit.flow.modules[name]
        self._place(unit, module, ("modules", name))
        with self._inside(unit, name):
            self._body(unit, module.steps, ("modules", name, "steps"), self._parameters.union(module.parameters))

    def _refuse_cycle(self, unit: Unit, entered: tuple[Unit, str], at: Location) -> None:
        if entered in self._open:
            cycle = [name for _, name in (*self._open[self._open.index(entered) :], entered)]
            raise unit.file.error(at, f"modules use each other in a cycle: {' -> '.join(cycle)}")

    def _criteria(self, unit: Unit, criteria: Sequence[str | Condition], at: Location, local: frozenset[str]) -> None:
        for index, each in enumerate(criteria):
            if isinstance(each, str):
                self._text(unit, each, (*at, index), local)
            else:
                self._condition(unit, each, (*at, index), local)

    def _condition(self, unit: Unit, condition: Condition, at: Location, local: frozenset[str]) -> None:
        self._place(unit, condition, at)
        for key, value in condition.given().items():
            if isinstance(value, Condition):
                self._condition(unit, value, (*at, key), local)
            elif key in ("all", "any"):
                self._criteria(unit, value, (*at, key), local)
            elif key in ("visible", "hidden", "checked", "enabled", "disabled", "of"):
                self._target(unit, value, (*at, key), local, ())
            else:
                self._text(unit, value, (*at, key), local)

    def _target(
        self,
        unit: Unit,
        target: str | Description,
        at: Location,
        local: frozenset[str] | None,
        path: tuple[tuple[Unit, str], ...],
    ) -> None:
        """With no `local`, this is a definition, whose variables are checked where it is used."""
        if isinstance(target, str) and target in unit.elements:
            entered = (unit.elements[target], target)
            if entered in path or len(path) > MAX_DEPTH:
                cycle = " -> ".join(name for _, name in (*path, entered))
                raise unit.file.error(at, f"elements are within each other: {cycle}")
            unit, at, path = entered[0], ("elements", target), (*path, entered)
        elif isinstance(target, str) and _WORDS.fullmatch(target) and not all(map(_TAGS.fullmatch, target.split())):
            others = f"For a text write {{text: {target}}}, and for a tag css={target}"
            raise unit.file.error(
                at, f"unknown element `{target}`; {_sentence(did_you_mean(target, unit.elements))} {others}"
            )
        description = unit.description(target)
        self._place(unit, description, at)
        texts = {key: text for key in ("selector", *TEXTS) if (text := getattr(description, key))}
        for key, text in texts.items() if local is not None else ():
            self._text(unit, text, (*at, key), local or frozenset())
        sample = {name: "x" for text in texts.values() for name in names_in(text)}
        if description.selector and not fill(description.selector, dict.fromkeys(sample, "")).strip():
            raise unit.file.error(at, "a variable is text, and cannot be a whole selector; try {text: ...} or '#${id}'")
        try:
            if not names_in(description.selector or ""):
                resolve(Screen(), own_selector(filled(description, sample), "data-testid"))
        except PageError as error:
            if not is_unsupported(error):
                raise unit.file.error(at, str(error)) from error
        if description.within:
            self._target(unit, description.within, (*at, "within"), local, path)

    def _text(self, unit: Unit, value: object, at: Location, local: frozenset[str]) -> None:
        if isinstance(value, dict | tuple):
            for key, item in value.items() if isinstance(value, dict) else enumerate(value):
                self._text(unit, item, (*at, key), local)
        for name in names_in(value) if isinstance(value, str) and not self._is_idle else ():
            self.read.append(name)
            if name not in self.known and name not in local:
                given = (f"\n{each.path} gives {', '.join(sorted(each.names))}" for each in self._loops if each.path)
                raise unit.file.error(at, self._unknown_variable(name, self.known | local) + "".join(given))

    def _require_model(self, unit: Unit, at: Location) -> None:
        if not (self._has_model or self._is_idle):
            raise unit.file.error(at, "plain language needs the flow's `model`, the name of a model at OPENAI_BASE_URL")

    @staticmethod
    def _place(unit: Unit, part: Part, at: Location) -> None:
        part._place = f"{unit.name}:{unit.file.line(at)}"


def _sentence(text: str) -> str:
    return text if text.endswith("?") else f"{text}."
