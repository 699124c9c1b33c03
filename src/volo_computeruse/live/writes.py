"""Turning request bodies and storage changes into writes, and deciding whether one landed."""

import json
import re
from collections.abc import Collection, Iterator, Mapping
from email import message_from_bytes, policy
from urllib.parse import parse_qsl, urlsplit

from ..core.events import Write
from ..core.hashing import screenshot_hash
from ..core.screen import Screen
from ..core.tree import Element, Flag, Pairs
from ..core.volatile import (
    is_loopback,
    is_token_name,
    looks_random,
    origin_of,
    without_address,
    without_now,
    without_tokens,
)
from .capture import Storage

_ID_NAME = re.compile(r"(?:^|[._-])(?:id|key|uid|uuid)$|[a-z](?:Id|ID|Key)$")
_TIME_NAME = re.compile(r"(?:^|[._-])(?:ts|at|time|timestamp|created|updated|modified)$|[a-z](?:At|Time)$")
_ERROR_CLASS = re.compile(r"(?:^|[\s_-])(?:errors?|errorlist|errornote|invalid)(?:$|[\s_-])", re.I)


def site_path(url: str, origin: str) -> str:
    parts, own = urlsplit(url), origin_of(url)
    return parts.path if own == origin else f"//{'localhost' if is_loopback(own) else parts.netloc}{parts.path}"


def request_fields(url: str, content_type: str, body: bytes, origin: str, masked: Collection[str], now: float) -> Pairs:
    """`now` is the date on the page's clock, in seconds."""
    query = [(f"?{name}", value) for name, value in parse_qsl(urlsplit(url).query, keep_blank_values=True)]
    fields = [
        (name, without_now(without_address(value, origin), now))
        for name, value in (*query, *_body_fields(content_type, body))
        if not is_token_name(name.lstrip("?")) and name not in masked and name.rpartition(".")[2] not in masked
    ]
    return tuple(sorted(fields, key=lambda field: field[0]))


def _body_fields(content_type: str, body: bytes) -> Iterator[tuple[str, str]]:
    if "multipart/form-data" in content_type:
        message = message_from_bytes(f"Content-Type: {content_type}\r\n\r\n".encode() + body, policy=policy.HTTP)
        for part in message.iter_parts():
            name, data = str(part.get_param("name", header="content-disposition")), part.get_payload(decode=True)
            text = data.decode("utf-8", "replace") if isinstance(data, bytes) else ""
            yield name, text if part.get_filename() is None else f"{part.get_filename()} {screenshot_hash(text)}"
    elif "x-www-form-urlencoded" in content_type and not body.startswith((b"{", b"[")):
        yield from parse_qsl(body.decode("utf-8", "replace"), keep_blank_values=True)
    elif body:
        text = body.decode("utf-8", "replace")
        yield from [("", screenshot_hash(body))] if "\ufffd" in text else text_fields(text)


def text_fields(text: str) -> list[tuple[str, str]]:
    try:
        return list(_flatten(json.loads(text), ""))
    except (ValueError, RecursionError):
        return [("", text)]


def _flatten(value: object, name: str) -> Iterator[tuple[str, str]]:
    if value and isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _flatten(item, f"{name}.{key}" if name else str(key))
    else:
        text = value if isinstance(value, str) else json.dumps(value)
        yield name.encode("utf-8", "replace").decode(), text.encode("utf-8", "replace").decode()


def storage_writes(before: Storage, after: Storage) -> list[Write]:
    writes = []
    for area in sorted(before.keys() & after.keys()):
        for key in sorted(before[area].keys() | after[area].keys()):
            old, new = _stored_fields(key, before[area]), _stored_fields(key, after[area])
            if old != new:
                writes.append(Write(area, without_tokens(key), new))
    return writes


def _stored_fields(key: str, area: Mapping[str, str]) -> Pairs:
    if key not in area:
        return (("", "[removed]"),)
    return tuple(sorted((without_tokens(name), _steady(name or key, value)) for name, value in text_fields(area[key])))


def _steady(name: str, value: str) -> str:
    """A stored value, unless it is a generated id or a timestamp. `{"id": 3}` names a product, and stays."""
    is_short_random = bool(re.fullmatch(r"[a-z0-9]{7,}", value) and re.search(r"\d[a-z]", value)) or looks_random(value)
    if is_token_name(name) or (_ID_NAME.search(name) and (is_short_random or re.fullmatch(r"0\.\d{8,}", value))):
        return "[token]"
    if _TIME_NAME.search(name) and re.fullmatch(r"[12]\d{9}(?:\.\d+)?", value):
        return "[time]"
    return without_tokens(value)


def masked_field_names(screen: Screen) -> set[str]:
    if not any(node.flags & Flag.MASKED for node in screen.nodes):
        return set()
    masks = [element for element in screen.tree.elements if element.has(Flag.MASKED)]
    return {name for mask in masks for field in (mask, *mask.descendants()) if (name := field.attrs.get("name"))}


def form_values(screen: Screen, masked: Collection[str]) -> Pairs:
    """Stands in for a body that the browser does not reveal, which happens when a form sends a file."""
    return tuple(
        (name, "on" if field.has(Flag.CHECKED) else field.value)
        for field in screen.tree.elements
        if field.tag in ("input", "textarea", "select")
        and (name := field.attrs.get("name"))
        and not is_token_name(name)
        and name not in masked
        and (field.input_type not in ("checkbox", "radio") or field.has(Flag.CHECKED))
    )


def came_back_with_errors(actor: Element | None, after: Screen, *, loaded: bool) -> bool:
    """Whether the form that `actor` sent is there again, with marks of error that the sending caused."""
    sent = next((element for element in actor.lineage() if element.tag == "form"), None) if actor else None
    if sent is None:
        return False
    for form in after.tree.elements:
        if form.tag == "form" and form.visible and _form_shape(form) == _form_shape(sent):
            return bool(_error_marks(form) - (set() if loaded else _error_marks(sent)))
    return False


def _form_shape(form: Element) -> tuple[str, set[str | None]]:
    fields = (field for field in form.descendants() if field.tag in ("input", "textarea", "select"))
    return form.attrs.get("id", ""), {field.attrs.get("name") for field in fields if field.input_type != "hidden"}


def _error_marks(form: Element) -> set[str]:
    return {
        element.path
        for element in form.descendants()
        if element.visible
        and (
            element.attrs.get("aria-invalid") == "true"
            or (element.content and _ERROR_CLASS.search(element.attrs.get("class", "")))
        )
    }
