"""Tool results, in Playwright MCP's Markdown sections."""

import re
from dataclasses import dataclass

FENCE = "untrusted-page-content"
_FORGED_FENCE = re.compile(rf"<(?=\s*/?\s*{FENCE})", re.IGNORECASE)


@dataclass(frozen=True)
class Picture:
    data: bytes
    format: str


@dataclass(frozen=True)
class Reply:
    text: str
    is_error: bool = False
    picture: Picture | None = None


def untrusted(text: str) -> str:
    """Text that a page wrote, or may have. It cannot close its own fence."""
    return f"<{FENCE}>\n{_FORGED_FENCE.sub('&lt;', text.rstrip())}\n</{FENCE}>"


def sections(**bodies: str | None) -> str:
    return "\n".join(f"### {name.replace('_', ' ')}\n{body}" for name, body in bodies.items() if body)


def refusal(message: str) -> Reply:
    return Reply(sections(Error=message), is_error=True)
