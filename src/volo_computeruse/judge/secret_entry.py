"""Where a secret is typed. Any page can read its own fields, so one on another origin has it at once."""

from ..core.events import ActionEvent
from ..core.screen import Screen
from ..core.tree import DOCUMENT
from ..core.urls import origin_of
from ..redaction.redactor import field_of
from ..redaction.secrets import TOKEN


def foreign_entry(redacted: ActionEvent, screen: Screen) -> str:
    """The origin in whose field this action enters a secret, unless that is the site. So too where it sends one."""
    if redacted.call:
        is_sent = redacted.call == "request" and TOKEN.search(redacted.value + redacted.options_key)
        return origin if is_sent and (origin := origin_of(redacted.value)) != screen.origin else ""
    if redacted.kind == "navigate" or not ("<secret:" in redacted.value or redacted.value.startswith("<password:")):
        return ""
    field = field_of(redacted, screen)
    frames = [each for each in field.lineage() if each.tag == DOCUMENT][:-1] if field else []
    origins = (origin_of(url) for url in (*(each.attrs.get("url", "") for each in frames), screen.url))
    origin = next(filter(None, origins), "")
    return "" if origin == screen.origin else origin
