"""Running the user's JavaScript, which only the environment can do."""

import math
from collections.abc import Awaitable, Callable, Mapping
from pathlib import Path
from typing import Any

from pydantic import JsonValue

from .api import unsupported
from .call import Call
from .selectors import quoted
from .tab import TabLink

FIRST_PAUSE = 0.25
"""A script's answer can change while the screen does not. It is asked again after this long, then twice as long..."""


def as_json(call: Call, value: object) -> JsonValue:
    if value is None or isinstance(value, str | int) or (isinstance(value, float) and math.isfinite(value)):
        return value
    if isinstance(value, list | tuple):
        return [as_json(call, item) for item in value]
    if isinstance(value, Mapping):
        return {str(key): as_json(call, item) for key, item in value.items()}
    raise unsupported(f"{call.name} with an argument of type {type(value).__name__}", "arguments must be JSON")


def script_options(call: Call, arg: object) -> dict[str, JsonValue]:
    return {} if arg is None else {"arg": as_json(call, arg)}


def setting(call: Call, **arguments: object) -> dict[str, JsonValue]:
    """The options of a call that is passed on to Playwright as it is."""
    return {"with": as_json(call, {name: value for name, value in arguments.items() if value is not None})}


def init_script(call: Call, script: str | None, path: str | Path | None) -> str:
    return Path(path).read_text("utf-8") if path else call.text("script", script)


def in_frame(expression: str) -> str:
    """A script for a frame, reworded as one for an element of that frame."""
    source = expression.strip()
    if source.startswith(("function", "async function")):
        source = f"({source})"
    return f"(_, arg) => {{ const it = (0, eval)({quoted(source)}); return typeof it == 'function' ? it(arg) : it; }}"


async def until_truthy(tab: TabLink, call: Call, ask: Callable[[], Awaitable[Any]]) -> Any:
    pause = FIRST_PAUSE
    while not _is_truthy(value := await ask()):
        if (left := call.left) <= 0:
            raise call.timed_out("the function to return a true value").exception()
        await tab.session.wait(min(pause, left))
        pause *= 2
    return value


def _is_truthy(value: Any) -> bool:
    return isinstance(value, list | dict) or (bool(value) and not (isinstance(value, float) and math.isnan(value)))
