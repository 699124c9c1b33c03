"""Storage states, of which a recording knows the plain settings and never the login."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ..core.events import UNREAD
from ..core.hashes import screenshot_hash
from ..redaction.credentials import is_setting
from ..redaction.secrets import HIDDEN
from .call import Call

State = str | Path | Mapping[str, Any]


class StorageStates:
    def __init__(self) -> None:
        self._given_out: list[object] = []
        """In replay two users' states may read alike, so those are known by their order."""

    def give_out(self, state: Any, path: str | Path | None = None) -> None:
        self._given_out.append(state)
        if path:
            text, file = json.dumps(state, indent=2), Path(path)
            if not (HIDDEN.search(text) and file.exists()):  # replay's stand-ins must not replace a real login
                file.parent.mkdir(parents=True, exist_ok=True)
                file.write_text(text, "utf-8")

    def source_of(self, given: object) -> dict[str, Any]:
        return next(({"from": at} for at, each in enumerate(self._given_out) if each is given), {})

    def describe(self, call: Call, state: State) -> tuple[dict[str, Any], str]:
        """The options and the value of an action that loads it. Replay can do without a file that is not there."""
        if isinstance(state, Mapping):
            return {"needs": "a storage state", **self.source_of(state)}, _settings(state)
        options = {"needs": "a storage state", "file": (file := Path(state)).name}
        try:
            return options, _settings(json.loads(file.read_text("utf-8-sig"))) if file.exists() else UNREAD
        except (ValueError, KeyError, TypeError, AttributeError, OSError) as error:
            raise call.error(f"{file} holds no storage state: {error}") from None


def _settings(state: Mapping[str, Any]) -> str:
    cookies = [each for each in state.get("cookies") or () if not each.get("httpOnly")]
    items = [*cookies, *(item for origin in state.get("origins") or () for item in origin.get("localStorage", ()))]
    plain = sorted((each["name"], each["value"]) for each in items if is_setting(each["name"], each["value"]))
    return screenshot_hash(repr(plain))[:4]
