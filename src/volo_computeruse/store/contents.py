"""What a recording holds."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Literal

from pydantic import JsonValue

from ..core.events import ActionEvent, Outcome
from ..core.hashes import screenshot_hash
from ..core.noise import Noise
from ..core.screen import Screen
from ..writes.reader import WriteReader
from .archive import Archive
from .parts import KeptReply, KnownElement, PytestSetup, RecordedContext, TaskDigest
from .samples import Sample

Role = Literal["reference", "repeat", "fill", "odd", "explore"]
"""Why a run was made: as the standard, as the clean run again, to close a gap, or to look beside the path.
An `odd` one closes a gap although it contradicts earlier runs, whose outcomes are replayed there."""
Drawn = str | float | list[int] | None
"""A random number, a UUID, or the places that were picked in a sequence. None if it was not kept."""


@dataclass(frozen=True)
class Frame:
    """A moment of a step."""

    seconds: float
    """Since the step began."""
    screen: Screen
    answered: int
    """How many of the step's messages had their answer."""


@dataclass(frozen=True)
class HashedStep:
    """An action of which only the hashes around it are known."""

    event: ActionEvent
    result: JsonValue
    outcome: Outcome = field(default_factory=Outcome)
    """A trace tells what was sent."""

    def describe(self) -> str:
        return self.event.describe()


@dataclass
class HashedEpisode:
    """A run with no screens. It answers `ComputerUseReplayServer.step`, and cannot be a page."""

    steps: list[HashedStep] = field(default_factory=list)
    origin: str = ""
    opened: bool = False


@dataclass(frozen=True)
class Step:
    """One recorded action or wait. `timelines` joins an action and the waits after it."""

    event: ActionEvent
    result: JsonValue
    """What `ComputerUseReplayServer.step` answers."""
    after: Screen
    """The frame on which it settled."""
    outcome: Outcome = field(default_factory=Outcome)
    due: float | None = None
    """Seconds from this step's end to the page's next timer: 0 with a request open, None with nothing pending."""
    seconds: float = 0
    """The time of `after`. For a wait, how long the screen before it had stood."""
    looks: int | None = None
    """For a change that nobody waited for: how often the agent had looked at the screen before it."""
    late: float = 0
    """For a change in a wait: how much longer than `seconds` it really took, since reading the page takes time."""
    cycle: float = 0
    """For a wait with only polls pending, each of which has repeated one request: the slowest one's period."""
    refused: bool = False
    """The action never began: its target was absent, ambiguous or not ready."""
    under: str = ""
    """The fault that the site was under. Such a step answers only a run under the same one."""
    passing: tuple[Frame, ...] = ()
    """The frames before `after`. Their pictures are not kept."""
    returns: int | None = None
    """The passing frame at which plain Playwright returns. None for `after`."""

    def describe(self) -> str:
        waited = f" {self.seconds:.1f} s" if self.event.kind == "wait" else ""
        return self.event.describe() + waited + (f" under {self.under}" if self.under else "")


@dataclass
class Episode:
    """One run, from a fresh browser and a reset site."""

    start: Screen = field(default_factory=Screen)
    due: float | None = None
    steps: list[Step] = field(default_factory=list)
    origin: str = ""
    opened: bool = False
    """The first step only opened the site, and agents begin after it."""
    role: Role = "reference"
    label: str = ""
    """For people, such as the faults of the run."""
    captured: frozenset[str] = frozenset({"messages"})
    """What was watched, so that "none" differs from "not known": `messages` in full, and the timers at the `end`."""
    draws: dict[str, list[Drawn]] = field(default_factory=dict)
    """What its test or agent drew, by the call."""

    @property
    def id(self) -> str:
        """Made from what was done and seen, so it is the same in every file that holds this run."""
        done = [(step.describe(), step.event.element, step.refused, step.outcome.dialogs) for step in self.steps]
        sent = [[replace(each, date=float(each.date)) for each in step.outcome.messages] for step in self.steps]
        seen = [screen.identity.detail for screen in self.screens()]
        return screenshot_hash(repr((self.origin, done, sent, seen)))[:16]

    def with_writes(self) -> "Episode":
        """With each step's writes worked out from its messages."""
        reader, steps, before = WriteReader(), [], self.start
        for step in self.steps:
            outcome = reader.read(step.event, before, step.after, step.outcome)
            steps.append(step if outcome is step.outcome else replace(step, outcome=outcome))
            before = step.after
        return replace(self, steps=steps)

    def screens(self) -> Iterator[Screen]:
        """Those on which it rested."""
        return iter((self.start, *(step.after for step in self.steps)))


@dataclass
class Contents:
    """Episodes on one site. The first is the reference, against which the gate judges."""

    session_name: str = "session"
    episodes: list[Episode] = field(default_factory=list)
    secret_lengths: dict[str, int] = field(default_factory=dict)
    hashed: list[HashedEpisode] = field(default_factory=list)
    noise: tuple[Noise, ...] = ()
    task: TaskDigest | None = None
    """This and `context` are None where they are not known, as in an imported recording."""
    context: RecordedContext | None = None
    pytest: PytestSetup | None = None
    elements: list[KnownElement] = field(default_factory=list)
    replies: list[KeptReply] = field(default_factory=list)
    explored: list[str] = field(default_factory=list)
    """The keys of the probes that `volo record --explore` has made, whatever came of them."""
    samples: list[Sample] = field(default_factory=list)
    network: Archive = field(default_factory=Archive)

    @property
    def reference(self) -> Episode:
        return self.episodes[0]
