"""The file itself: the page, its script, and the data, in which whatever runs share appears once."""

import json
from base64 import b64encode
from collections.abc import Iterable
from hashlib import sha256
from importlib.resources import files
from typing import Any

from jinja2 import Template

from ...redaction.secrets import map_text
from ...runner.filmstrip import Frame, Picture, Shot
from ..text import printable

Data = dict[str, Any]
PICTURE_BYTES = 20_000_000
_SCRIPTS = ("dom", "address", "suite", "grid", "screens", "run", "recording", "keys", "main")
"""They are joined in this order, and share one scope."""
_STYLES = ("base", "grid", "run")


class Reel:
    """Numbers what runs share."""

    def __init__(self, wanted: Iterable[Shot], *, with_text: bool = False) -> None:
        """Pictures are kept in the order in which they are `wanted`, for as long as there is room."""
        self._with_text = with_text
        self._pictures: dict[Picture, int] = {}
        self._bands: dict[bytes, int] = {}
        self._shared: dict[str, int] = {}
        self._frames: dict[Frame, int] = {}
        room = PICTURE_BYTES
        for picture in filter(None, dict.fromkeys(shot.picture for shot in wanted)):
            if (room := room - sum(len(band) for band in {*picture.bands} if band not in self._bands)) >= 0:
                numbers = [self._bands.setdefault(band, len(self._bands)) for band in picture.bands]
                self._pictures[picture] = self.share(numbers)

    def share(self, value: object) -> int:
        return self._shared.setdefault(json.dumps(value), len(self._shared))

    def frames(self, frames: Iterable[Frame]) -> list[int]:
        return list(map(self._frame, frames))

    def shot(self, shot: Shot) -> int:
        picture = self._pictures.get(shot.picture, "left out") if shot.picture else None
        text = shot.text if self._with_text else None
        return self.share(_given(vars(shot) | {"picture": picture, "digest": None, "text": text}))

    def _frame(self, frame: Frame) -> int:
        if frame not in self._frames:
            writes = [{"text": each.text, "fate": each.fate, "remarks": each.remarks} for each in frame.writes]
            own = {"shot": self.shot(frame.shot), "writes": writes, "deed": None}
            self._frames[frame] = self.share(_given(vars(frame) | own))
        return self._frames[frame]

    def tables(self) -> Data:
        return {"shared": list(map(json.loads, self._shared))}

    def bands(self) -> list[str]:
        return [b64encode(band).decode() for band in self._bands]


def render(heading: str, tone: str, summary: str, data: Data, reel: Reel) -> str:
    script = "\n".join(_read(f"scripts/{name}.js") for name in _SCRIPTS)
    style = "\n".join(_read(f"styles/{name}.css") for name in _STYLES)
    content = map_text(data | reel.tables(), printable) | {"bands": reel.bands()}
    html: str = Template(_read("viewer.html"), autoescape=True).render(
        heading=printable(heading),
        tone=tone,
        summary=printable(summary),
        script=script,
        style=style,
        policy=f"default-src 'none'; img-src data:; script-src '{_digest(script)}'; style-src '{_digest(style)}'",
        data=json.dumps(content, separators=(",", ":")).replace("<", r"\u003c"),
    )
    return html


def _given(values: Data) -> Data:
    return {name: value for name, value in values.items() if value not in (None, "") and value is not False}


def _read(name: str) -> str:
    return files(__package__).joinpath(name).read_text("utf-8")


def _digest(source: str) -> str:
    return f"sha256-{b64encode(sha256(source.encode()).digest()).decode()}"
