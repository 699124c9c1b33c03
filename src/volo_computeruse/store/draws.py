"""The values that a test or an agent draws from `uuid4` and `random`, so that replay can give it the same ones.

A live run draws afresh, since a site that keeps its data refuses the same unique name twice. Only draws by the user's
own code count: a library's differ with whatever else the process does.
"""

import math
import random
import sys
import sysconfig
import threading
import uuid
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache, wraps
from pathlib import Path
from types import FrameType, MethodType, ModuleType
from typing import Any

from ..core.hashes import screenshot_hash
from ..redaction.redactor import Redactor
from .contents import Drawn, Episode

MAX_DRAWS = 1000
"""For each function and arguments, and ten times that in all. Later ones are not kept."""
_NUMBERS = ("random", "uniform", "randint", "randrange", "getrandbits")
_PICKS = ("choice", "choices", "sample", "shuffle")
_FEW_OPTIONS_BITS, _UNIQUE_BITS, _WINDOW = 6, 9, 5
_STANDARD_LIBRARY = sysconfig.get_paths()["stdlib"]
Recorded = Callable[[], Mapping[str, Sequence[Drawn]]]
"""Called at the first draw. Most runs make none."""


@dataclass
class _Run:
    """Draws in a row by one line, which may spell one word."""

    stream: str
    line: object
    first: int
    values: list[Drawn] = field(default_factory=list)
    text: str = ""
    bits: float = 0


class _State(threading.local):
    draws: "Draws | None" = None


_state = _State()


class Draws:
    def __init__(self, recorded: Recorded = dict, *, afresh: bool = False, home: Path | None = None) -> None:
        """With `afresh`, only picks among a few options are as `recorded`. Code under `home` is the user's own, even
        if it is installed."""
        self._recorded, self._afresh, self._home = cache(recorded), afresh, str(home or "\0")
        self._counts: Counter[str] = Counter()
        self._runs: list[_Run] = []
        self._phase = ""

    def begin(self) -> None:
        """In this thread, until another begins."""
        _install()
        _state.draws = self

    @contextmanager
    def taken(self, phase: str = "") -> Iterator[None]:
        """Each phase has its own sequences, so that a fixture which draws only in live runs shifts nothing."""
        earlier, self._phase = (_state.draws, self._phase), phase
        self.begin()
        try:
            yield
        finally:
            _state.draws, self._phase = earlier

    @property
    def texts(self) -> list[str]:
        return [run.text for run in self._runs]

    def kept(self, episode: Episode, redactor: Redactor, *, every: bool = False) -> dict[str, list[Drawn]]:
        """Never what went into a secret. Without `every`, only unique values that were typed: an agent's other
        draws are decisions, which are meant to differ between its runs."""
        if not self._runs:
            return {}
        events = [step.event for step in episode.steps]
        typed = _plain("\0".join(f"{each.target}\0{each.value}\0{each.options_key}" for each in events))
        hidden, kept = _plain("\0".join(redactor.hidden)), dict[str, list[Drawn]]()
        for run in self._runs:
            is_unique = run.bits >= _UNIQUE_BITS
            # One that shows nowhere may be what a password was made from.
            if (is_unique and _places(run.text, typed)) or (
                every and not (is_unique and redactor.saw_unnamed_password)
            ):
                values = kept.setdefault(run.stream, [])
                values += [None] * (run.first - len(values))
                values += _without_secrets(run, typed, hidden)
        return {stream: values for stream, values in kept.items() if any(each is not None for each in values)}

    def _is_own(self, caller: FrameType) -> bool:
        file = caller.f_code.co_filename
        is_installed = file.startswith(_STANDARD_LIBRARY) or "site-packages" in file or "dist-packages" in file
        is_ours = caller.f_globals.get("__name__", "").startswith("volo_computeruse")
        return not is_ours and (file.startswith(self._home) or not is_installed)

    def _draw(self, caller: FrameType, call: str, fresh: Any, bits: float, spell: Callable[[Any], str]) -> Any:
        stream = f"{self._phase} {call}".strip()
        self._counts[stream] += 1
        if (place := self._counts[stream] - 1) >= MAX_DRAWS or len(self._runs) >= 10 * MAX_DRAWS:
            return fresh
        recorded = self._recorded().get(stream, ())
        recorded = () if self._afresh and bits * len(recorded) > _FEW_OPTIONS_BITS else recorded
        value = recorded[place] if place < len(recorded) else None
        if recorded and value is None and call == "uuid4":  # a retry's, which every run must type alike
            value = screenshot_hash(f"{recorded} {place}")[:32].ljust(32, "0")
        try:
            text = spell(value := value if type(value) is type(fresh) else fresh)
        except (IndexError, TypeError, ValueError):  # the recording is damaged
            text = spell(value := fresh)
        line = caller.f_code, caller.f_lineno
        if not self._runs or call == "uuid4" or (self._runs[-1].stream, self._runs[-1].line) != (stream, line):
            self._runs.append(_Run(stream, line, place))
        run = self._runs[-1]
        run.values.append(value)
        run.text, run.bits = run.text + _plain(text), run.bits + bits
        return value


def _plain(text: str) -> str:
    return text.lower().replace("-", "")


def _places(text: str, within: str) -> set[int]:
    """Those of `text` that are in a run of it which `within` has too."""
    size = min(len(text), _WINDOW)
    starts = (at for at in range(len(text) - size + 1) if text[at : at + size] in within)
    return {at + offset for at in starts for offset in range(size)}


def _without_secrets(run: _Run, typed: str, hidden: str) -> Sequence[Drawn]:
    """Replay knows a password by its length, so any value will do for one."""
    secret = _places(run.text, hidden) - (_places(run.text, typed) if len(run.text) > 2 else set())
    if secret and run.stream.endswith("uuid4"):
        shown = _places(run.text, typed)
        return ["".join(digit if at in shown else "a" for at, digit in enumerate(run.text))]
    return [None] * len(run.values) if secret else run.values


def _taker(caller: FrameType) -> Draws | None:
    return draws if (draws := _state.draws) and draws._is_own(caller) else None


def _uuid4(real: Callable[[], uuid.UUID]) -> Callable[[], uuid.UUID]:
    @wraps(real)
    def uuid4() -> uuid.UUID:
        if not (draws := _taker(caller := sys._getframe(1))):
            return real()
        return uuid.UUID(draws._draw(caller, "uuid4", real().hex, 122, lambda each: uuid.UUID(each).hex), version=4)

    return uuid4


def _number(name: str, real: Callable[..., Any]) -> Callable[..., Any]:
    def number(_: object, /, *args: Any, **kwargs: Any) -> Any:
        fresh = real(*args, **kwargs)
        if not (draws := _taker(caller := sys._getframe(1))) or kwargs or type(fresh) not in (int, float):
            return fresh
        call = f"{name}({', '.join(map(str, args))})"
        if isinstance(fresh, float):
            return draws._draw(caller, call, fresh, 53, lambda each: str(each).removeprefix("0."))
        bits = args[0] if name == "getrandbits" else math.log2(abs(args[1] - args[0] if args[1:] else args[0]) + 1)
        return int(draws._draw(caller, call, str(fresh), bits, lambda each: str(int(each))))  # it may exceed 64 bits

    return number


def _pick(name: str, real: Callable[..., Any]) -> Callable[..., Any]:
    """Places are drawn and kept, and not the items."""

    def pick(_: object, /, *args: Any, **kwargs: Any) -> Any:
        items = args[0] if args else None
        if not (isinstance(items, Sequence) and items and (draws := _taker(caller := sys._getframe(1)))):
            return real(*args, **kwargs)
        order = list(range(len(items))) if name == "shuffle" else range(len(items))
        fresh = real(order, *args[1:], **kwargs)
        fresh = list(order) if name == "shuffle" else [fresh] if name == "choice" else fresh

        def spell(places: list[int]) -> str:
            return "".join(str(each) if isinstance(each := items[at], str | int) else "\0" for at in places)

        call, bits = f"{name}({len(fresh)} of {len(items)})", len(fresh) * math.log2(len(items))
        picked = [items[at] for at in draws._draw(caller, call, fresh, bits, spell)]
        if name == "shuffle":
            args[0][:] = picked
        return picked[0] if name == "choice" else None if name == "shuffle" else picked

    return pick


@cache
def _install() -> None:
    """Also in each module that has already run `from uuid import uuid4`."""
    ours: dict[str, tuple[object, object]] = {"uuid4": (uuid.uuid4, _uuid4(uuid.uuid4))}
    for name in (*_NUMBERS, *_PICKS):
        real = getattr(random, name)
        function = wraps(real)((_number if name in _NUMBERS else _pick)(name, real))
        ours[name] = real, MethodType(function, getattr(real, "__self__", random))  # no class that holds it binds it
    for module in list(sys.modules.values()):
        names = object.__getattribute__(module, "__dict__") if issubclass(type(module), ModuleType) else {}
        names.update({name: new for name, (real, new) in ours.items() if names.get(name) is real})
