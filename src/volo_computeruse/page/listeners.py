"""Event handlers, as `on` and `once` register them."""

from collections.abc import Callable
from inspect import Parameter, isawaitable, signature
from typing import Any

Handler = Callable[..., Any]


class Listeners:
    def __init__(self) -> None:
        self._entries: list[tuple[str, Handler, bool]] = []

    def add(self, event: str, handler: Handler, *, once: bool = False) -> None:
        self.remove(event, handler)
        self._entries.append((event, handler, once))

    def remove(self, event: str, handler: Handler) -> None:
        self._entries = [entry for entry in self._entries if entry[:2] != (event, handler)]

    def hear(self, event: str) -> bool:
        return any(entry[0] == event for entry in self._entries)

    def take(self, event: str) -> list[Handler]:
        """The handlers to run for one occurrence. Those added with `once` are then forgotten."""
        handlers = [handler for name, handler, _ in self._entries if name == event]
        self._entries = [entry for entry in self._entries if not (entry[0] == event and entry[2])]
        return handlers


async def run_handler(handler: Handler, *values: object) -> None:
    """Handlers may be sync or async, and may leave out the last arguments."""
    try:
        kinds = [each.kind for each in signature(handler).parameters.values()]
    except ValueError:  # some built-ins have no signature
        kinds = [Parameter.POSITIONAL_ONLY]
    count = len(values) if Parameter.VAR_POSITIONAL in kinds else sum(kind < Parameter.VAR_POSITIONAL for kind in kinds)
    result = handler(*values[:count])
    if isawaitable(result):
        await result


async def nothing() -> None:
    """For a method that has done its work before it is awaited."""
