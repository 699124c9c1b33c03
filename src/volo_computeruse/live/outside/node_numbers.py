"""Steady numbers for DOM nodes. Chromium's own depend on timing, and agents show them to their model."""

from collections.abc import Callable
from typing import Any

_KEYS = frozenset({"backendNodeId", "backendNodeIds", "backendDOMNodeId"})


class NodeNumbers:
    """Nodes are numbered in the order in which the program first hears of them."""

    def __init__(self) -> None:
        self._ours: dict[int, int] = {}
        self._chromiums: list[int] = []
        self._documents: set[str] = set()

    def outward(self, message: dict[str, Any]) -> None:
        _renumber(message, self._our_number)

    def inward(self, message: dict[str, Any]) -> None:
        _renumber(message, lambda number: self._chromiums[number - 1] if 0 < number <= len(self._chromiums) else 0)

    def note_navigation(self, frame: dict[str, Any]) -> None:
        """A new document may be in a new process, which uses the old one's numbers again."""
        if "parentId" not in frame and frame["loaderId"] not in self._documents:
            self._documents.add(frame["loaderId"])
            self._ours.clear()

    def _our_number(self, number: int) -> int:
        if number not in self._ours:
            self._chromiums.append(number)
            self._ours[number] = len(self._chromiums)
        return self._ours[number]


def _renumber(message: dict[str, Any], change: Callable[[int], int]) -> None:
    stack: list[Any] = [message]
    while stack:
        value = stack.pop()
        if isinstance(value, dict):
            for key in _KEYS & value.keys():
                found = value[key]
                value[key] = list(map(change, found)) if isinstance(found, list) else change(found)
            value = [item for key, item in value.items() if key != "value"]  # a script's own data is not ours to change
        stack += (item for item in reversed(value) if isinstance(item, dict | list))
