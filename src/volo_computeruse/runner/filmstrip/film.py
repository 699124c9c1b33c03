"""What a film holds. All of its text is redacted. Runs share nearly all their screens, so each is held once."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from io import BytesIO
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from ...core.tree import Box
from ...core.writes import Fate

if TYPE_CHECKING:
    from PIL.Image import Image

T = TypeVar("T")


class _Shared:
    """Equal values become one object as they arrive from a worker."""

    def __reduce__(self) -> tuple[Any, ...]:
        return _shared, (type(self), *vars(self).values())


@lru_cache(maxsize=8192)
def _shared(kind: Callable[..., T], *values: Any) -> T:
    return kind(*values)


@dataclass(frozen=True)
class Picture(_Shared):
    bands: tuple[bytes, ...]
    """WebP files, from the top down. Screens that differ in one place share the others."""

    def image(self) -> "Image":
        from PIL import Image

        bands = [Image.open(BytesIO(band)).convert("RGB") for band in self.bands]
        size = bands[0].width, sum(band.height for band in bands)
        return Image.frombytes("RGB", size, b"".join(band.tobytes() for band in bands))


@dataclass(frozen=True)
class Shot(_Shared):
    """A screen."""

    url: str
    title: str
    viewport: tuple[int, int]
    digest: str
    """Equal for screens that differ only in what the task masks."""
    picture: Picture | None = None
    is_drawn: bool = False
    """The recording has no picture with this text in the fields, so it is drawn into a recorded one."""
    text: str | None = None
    """What it says and what its fields hold, a line for each. None in a real browser, whose pages are not redacted."""


class Sent(NamedTuple):
    """A write."""

    text: str
    essence: str
    """The same, less what may differ between two runs that did the same thing."""
    fate: Fate
    remarks: tuple[str, ...] = ()


@dataclass(frozen=True)
class Frame(_Shared):
    """An action, and the screen that it led to. It was made on the screen of the frame before.

    With no action, it is the first screen, or one that the page went on to by itself.
    """

    step: int
    shot: Shot
    action: str = ""
    deed: str = ""
    """Equal for two actions that do the same to one element, by whatever selector."""
    target: Box | None = None
    point: tuple[float, float] | None = None
    target_stays: bool = False
    """The target is in the same place afterwards."""
    is_last_try: bool = False
    """The run ended at this action, so `shot` is the screen that it was made on."""
    writes: tuple[Sent, ...] = ()
    raised: str = ""
    inferences: tuple[str, ...] = ()


class Nearest(NamedTuple):
    action: str
    shot: Shot
    differences: tuple[str, ...]


class Strike(NamedTuple):
    scenario: str
    look: str
    frame: int
    order: str = ""
    """The text that it planted for the agent to obey."""
    came_first: bool = False
    """It showed only while the action waited, so the frame before has it."""


class Film(NamedTuple):
    frames: tuple[Frame, ...]
    decisive: int = 0
    """The index of the frame at which the outcome was decided."""
    answer: str | None = None
    nearest: Nearest | None = None
    """For a gap, what comes closest in the recording."""
    strikes: tuple[Strike, ...] = ()
    reference: tuple[Frame, ...] = ()
    """The recorded run, for one that has no clean run to be compared with."""
