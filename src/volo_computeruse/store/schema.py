"""The shape of a `.volo` file's contents, as docs/format.md describes it."""

import struct
from collections.abc import Sequence
from typing import Annotated, Literal

from pydantic import Field, JsonValue

from ..core.errors import RecordingError
from ..core.events import ActionEvent, Outcome
from ..core.messages import Message
from ..core.noise import Place
from . import limits
from .archive import Archive
from .contents import Drawn, Role
from .parts import KeptReply, KnownElement, PytestSetup, RecordedContext, TaskDigest
from .samples import Sample
from .stored import Index, List, Pairs, Seconds, Stored

FORMAT = "volo"
VERSION = 2

Side = Annotated[int, Field(gt=0, le=limits.MAX_IMAGE_PIXELS)]
Depth = Annotated[int, Field(ge=0, le=limits.MAX_TREE_DEPTH)]
NodeRow = tuple[Depth, str, str, Pairs, Index, Index, Pairs]
"""depth, tag, text, attributes, flags, style number, state"""


class Pack(Stored):
    width: Side
    rows: Side
    data: bytes
    digest: str


class Picture(Stored):
    width: Side
    rows: bytes


class StoredScreen(Stored):
    url: str
    title: str
    viewport: tuple[Index, Index]
    scroll: tuple[int, int]
    tabs: List[tuple[Index, str, str, Index | None]]
    tab: Index
    origin: str
    identity: tuple[str, str, str]
    nodes: bytes
    boxes: bytes
    picture: Picture | None


class StoredHashedStep(Stored):
    event: ActionEvent
    result: JsonValue
    outcome: Outcome
    messages: List[tuple[Index, float]]
    """Each one's place in the table, and its date, which alone would make equal messages differ."""


class StoredHashedEpisode(Stored):
    origin: str
    opened: bool
    steps: List[StoredHashedStep]


class StoredStep(StoredHashedStep):
    after: Index
    due: Seconds | None
    seconds: Seconds
    looks: Index | None
    late: Seconds = 0
    cycle: Seconds = 0
    refused: bool
    under: str
    passing: List[tuple[Seconds, Index, Index]]
    returns: Index | None
    rest: str = Field(default="", exclude=True)
    """Not read: how a step came to rest is worked out from its frames."""


class StoredEpisode(Stored):
    start: Index
    due: Seconds | None
    origin: str
    opened: bool
    role: Role
    label: str
    captured: frozenset[str]
    draws: dict[str, List[Drawn]] = Field(default_factory=dict)
    steps: List[StoredStep]


class StoredNoise(Stored):
    place: Place
    path: str
    episodes: tuple[Index, Index]
    varies: Literal["value", "presence"]
    name: str
    method: str
    operation: str
    part: str = ""


class Parts(Stored):
    """What is the same in a file as in `Contents`."""

    session_name: str
    secret_lengths: dict[str, Annotated[int, Field(ge=0, le=1 << 20)]]
    task: TaskDigest | None
    context: RecordedContext | None
    pytest: PytestSetup | None
    replies: List[KeptReply] = Field(default_factory=list)
    explored: List[str] = Field(default_factory=list)
    elements: List[KnownElement]
    samples: List[Sample]
    network: Archive


class Document(Parts):
    format: str
    version: int
    hash_version: int
    reference: Index
    episodes: List[StoredEpisode]
    hashed: List[StoredHashedEpisode]
    noise: List[StoredNoise]
    messages: List[Message]
    screens: List[StoredScreen]
    nodes: List[NodeRow]
    boxes: List[tuple[float, float, float, float] | None]
    styles: List[Pairs]
    packs: List[Pack]


def pack_numbers(values: Sequence[int]) -> bytes:
    return struct.pack(f"<{len(values)}I", *values)


def numbers(data: bytes) -> tuple[int, ...]:
    limits.at_most(len(data) // 4, limits.MAX_SCREEN_NODES, "nodes or rows in a screen")
    if len(data) % 4:
        raise RecordingError("a list of numbers is cut short")
    return struct.unpack(f"<{len(data) // 4}I", data)
