"""What `evaluate` returns, as JSON and back. A value that JSON lacks becomes a one-key object, such as `$date`."""

import math
from collections.abc import Callable
from datetime import datetime
from typing import Any
from urllib.parse import ParseResult, urlparse

from pydantic import JsonValue

_DEEPEST = 40
_READERS: dict[str, Callable[[str], object]] = {
    "$date": datetime.fromisoformat,
    "$float": float,
    "$int": int,
    "$url": urlparse,
}


def to_json(value: object, depth: int = 0) -> JsonValue:
    """Raises ValueError for a value that is nested too deeply, or holds itself."""
    if depth > _DEEPEST:
        raise ValueError(f"it holds itself, or is nested more than {_DEEPEST} deep")
    match value:
        case datetime():
            return {"$date": value.isoformat()}
        case ParseResult():
            return {"$url": value.geturl()}
        case float() if not math.isfinite(value):
            return {"$float": str(value)}
        case int() if abs(value) >= 1 << 63:
            return {"$int": str(value)}
        case None | int() | float():
            return value
        case list() | tuple():
            return [to_json(item, depth + 1) for item in value]
        case dict():
            return {_text(key).replace("$", "$$"): to_json(item, depth + 1) for key, item in value.items()}
    return _text(value)


def from_json(value: JsonValue) -> Any:
    """Raises ValueError for a malformed one."""
    if isinstance(value, list):
        return [from_json(item) for item in value]
    if not isinstance(value, dict):
        return value
    if len(value) == 1 and (key := next(iter(value))) in _READERS:
        return _READERS[key](str(value[key]))
    return {key.replace("$$", "$"): from_json(item) for key, item in value.items()}


def _text(value: object) -> str:
    return str(value).encode("utf-8", "replace").decode()  # half a surrogate pair cannot be stored
