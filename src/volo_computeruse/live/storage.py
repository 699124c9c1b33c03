"""What a run changes in the browser's storage, as messages that are alike in every run that chose the same."""

import re
import time
from collections.abc import Callable, Mapping, Sequence
from urllib.parse import unquote

from ..core.hashes import counted_nodes, screenshot_hash
from ..core.messages import Cause, Field, Fields, Message
from ..core.screen import Screen
from ..core.urls import origin_of
from ..core.volatile import is_token_name, looks_random, without_now, without_tokens
from ..redaction.secrets import map_text
from ..writes.bodies import body_fields
from ..writes.storage import WEB_STORAGE
from .capture import Capture, Storage

_ID_NAME = re.compile(r"(?:^|[._-])(?:id|key|uid|uuid)$|[a-z](?:Id|ID|Key)$")
_TIME_NAME = re.compile(r"(?:^|[._-])(?:ts|at|time|timestamp|created|updated|modified)$|[a-z](?:At|Time)$")
_WORD = re.compile(r"[0-9A-Za-z-]{7,}")
_ISO_MINUTE = re.compile(r"\d{4}-\d\d-\d\dT\d\d:\d\d:00\.0+(?:Z|[+-]\d\d:?\d\d)?")
_ROUND_TIME = {10: 15 * 60, 13: 60 * 1000}
"""By its number of digits, what a time that someone picked is a multiple of."""


class StorageWatch:
    def __init__(self, scrub: Callable[[str], str]) -> None:
        """`scrub` removes secrets. It goes before tokens are removed, which could leave half of one unknown."""
        self._scrub = scrub
        self._picked: set[str] = set()
        """Words that the page showed before it stored them. They name its rows, however random they look."""
        self._generated: set[str] = set()

    def note_generated(self, before: Screen, after: Screen) -> None:
        """For a step that drew random numbers and asked the server for nothing."""
        self._generated |= _words_on(after) - _words_on(before)

    def steady_header(self, value: str, shown: Screen, *, drew: bool) -> str:
        """A header's or cookie's value. What looks random in it may be a credential, so only its digest is kept;
        and not even that if the step drew random numbers and the page had not shown it."""
        value = without_now(self._scrub(value), time.time())
        if (steady := without_tokens(value)) == value:
            return value
        is_generated = drew and _words_on(shown).isdisjoint(set(_WORD.findall(value)) - set(_WORD.findall(steady)))
        return steady if is_generated else f"{steady} {screenshot_hash(value)[:8]}"

    def cookie(self, name: str, value: str | None, cause: Cause) -> Message:
        area = {} if value is None else {name: self._scrub(unquote(value))}
        return Message("cookie", "cookie", name, self._fields(name, area), cause)

    def changes(
        self, before: Capture | None, after: Capture | None, shown: Screen, cause: Cause, *, tab_closed: bool = False
    ) -> tuple[Message, ...]:
        """What a new document changes as it loads is not among them. `shown` is the screen before."""
        if before is None or after is None:
            return ()
        earlier = {origin_of(view.data["url"]): view.data for view in reversed(before.root.family())}
        later = {origin_of(view.data["url"]): view.data for view in reversed(after.root.family())}
        # A frame with no address of its own sees its parent's storage, so one change may show in several.
        chores = [chore for each in (before, after) for view in each.root.family() for chore in view.data["chores"]]
        messages = []
        for origin in sorted(earlier.keys() & later.keys()):
            same_document = earlier[origin]["document"] == later[origin]["document"]
            if not (origin or same_document or later[origin]["url"].startswith("file:")):
                continue  # such as a blank frame, and then the browser's error page
            old = earlier[origin]["storage"]
            new = later[origin]["storage" if same_document or tab_closed else "storageAtStart"]
            if same_document or not later[origin]["deposits"]:  # these cannot be read as a document starts
                new = new | later[origin].get("stores", {})
                old = {area: {} for area in new if area not in WEB_STORAGE} | old | earlier[origin].get("stores", {})
            if not (same_document or tab_closed):
                new = new | {area: _less_put_back(old, new, later[origin]["storage"], area) for area in WEB_STORAGE}
            if tab_closed:  # its sessionStorage went with it
                new = {area: items for area, items in new.items() if area != "sessionStorage"}
            witnesses = [later[origin]] if same_document else [earlier[origin], later[origin]]
            if theirs := [key for data in witnesses for key in data.get("storedElsewhere", ())]:  # an unrecorded tab's
                old, new = ({**each, "localStorage": _without(each["localStorage"], theirs)} for each in (old, new))
            for area, key, value in chores:
                if new.get(area, {}).get(key) == value:
                    old = old | {area: old[area] | {key: value}}
            if old != new:
                messages += self._changes(map_text(old, self._scrub), map_text(new, self._scrub), shown, cause)
        return tuple(dict.fromkeys(messages))

    def _changes(self, before: Storage, after: Storage, shown: Screen, cause: Cause) -> list[Message]:
        if new := set(_WORD.findall(repr(after))) - set(_WORD.findall(repr(before))):
            words = _words_on(shown)
            found = (new & (words | set(_WORD.findall(self._scrub(" ".join(words)))))) - self._generated
            self._picked.update(word for word in found if without_now(word, time.time()) == word)
        return [
            Message("storage", area, self._unless_picked(key), fields, cause)
            for area in sorted(before.keys() & after.keys())
            for key in sorted(before[area].keys() | after[area].keys())
            if before[area].get(key) != after[area].get(key)
            and (fields := self._fields(key, after[area])) != self._fields(key, before[area])
        ]

    def _fields(self, key: str, area: Mapping[str, str]) -> Fields:
        if key not in area:
            return (Field((), "[removed]", "json"),)
        found = body_fields(area[key].encode("utf-8", "backslashreplace")) or (Field((), ""),)
        steady = (
            Field(
                tuple(self._unless_picked(step) if isinstance(step, str) else step for step in each.path),
                each.value if each.type == "digest" else self._steady(each.name or key, each.value),
                each.type,
            )
            for each in found
        )
        return tuple(sorted(steady, key=lambda each: (each.name, each.value)))

    def _steady(self, name: str, value: str) -> str:
        """A stored value, unless it is a generated id or a timestamp. `{"id": 3}` names a product, and stays."""
        if is_token_name(name):
            return "[token]"
        if value in self._picked or _is_picked_time(value):
            return value
        is_random = looks_random(value) or re.fullmatch(r"(?=.*\d[a-z])[a-z0-9]{7,}|0\.\d{8,}", value)
        if _ID_NAME.search(name) and is_random:
            return "[token]"
        if _TIME_NAME.search(name) and re.fullmatch(r"[12]\d{9}(?:\.\d+)?", value):
            return "[time]"
        return self._unless_picked(value)

    def _unless_picked(self, text: str) -> str:
        """The text without its tokens, and then whichever of those were picked."""
        steady = without_tokens(text)
        return " ".join([steady, *(w for w in _WORD.findall(text) if w in self._picked and w not in steady)])


def _words_on(screen: Screen) -> set[str]:
    return set(_WORD.findall(repr((screen.url, [(node.text, node.attrs) for node in counted_nodes(screen.nodes)]))))


def _is_picked_time(value: str) -> bool:
    """A clock is hardly ever read on the minute, and a date picker gives nothing else."""
    unit = _ROUND_TIME.get(len(value)) if re.fullmatch(r"[0-9]+", value) else None
    is_round = int(value) % unit == 0 if unit else bool(_ISO_MINUTE.fullmatch(value))
    return is_round and without_now(value, time.time()) == value


def _less_put_back(before: Storage, left: Storage, now: Storage, area: str) -> dict[str, str]:
    """A flag that a page sets as it is left, and that the next one resets, has not changed."""
    return left.get(area, {}) | {
        key: text for key, text in before.get(area, {}).items() if now.get(area, {}).get(key) == text
    }


def _without(area: dict[str, str], keys: Sequence[str]) -> dict[str, str]:
    return {key: value for key, value in area.items() if key not in keys}
