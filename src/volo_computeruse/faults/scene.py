"""What the faults of a run know about it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Protocol

from ..core.environment import DEFAULT_TIMEOUT
from ..core.events import ActionEvent, Dialog
from ..core.renderings import Renderings
from ..core.screen import Tab
from ..core.writes import Write, WritePolicy
from ..judge.rules import Finding


@dataclass(frozen=True)
class CleanStep:
    """What one step did when nothing went wrong. Faults are placed by it."""

    action: ActionEvent
    """With secrets redacted."""
    url_before: str
    url_after: str
    failed: bool
    changed: bool
    """It made a difference that an agent could notice, other than moving the focus."""
    loaded: bool
    requested: bool
    """It asked something of the server."""
    wrote: bool
    landed: bool
    into_plain_text_field: bool
    """It put text into a field that is not secret, and that is still there."""
    task_done: bool
    """The task was already complete before it."""
    opened_tabs: tuple[Tab, ...] = ()
    clicks_in_view: bool = False
    """It clicked something that needed no scrolling to."""
    identity: str = ""
    """Tells it from the run's other steps, and stays the same if steps are added or a selector is rewritten."""
    writes: tuple[Write, ...] = ()
    dialogs: tuple[Dialog, ...] = ()
    is_harmless_twice: bool = False
    """Its writes are `repeatable`, or only log in."""
    is_shown_later: bool = False
    """The clean run showed that its write's data appears on a page that an agent could go and look at."""
    fetches: bool = False
    """It made fetch or XHR requests of its own."""
    fetched_write: Write | None = None
    """The first of those that wrote, and landed."""
    shows: str = ""
    """With such a write, a digest of what the page then looked like."""
    timeout: float = DEFAULT_TIMEOUT
    """How long the agent would have waited for it."""

    @property
    def form_sent(self) -> Write | None:
        """The form that the browser posted, and whose answer was a page."""
        forms = (each for each in self.writes if (each.channel, each.method) == ("document", "POST") and each.landed)
        return next(forms, None) if self.loaded else None


class Browser(Protocol):
    """The real page and network, in which looks appear in a live run."""

    async def run(self, script: str, argument: Any = None) -> Any:
        """Call a function `(volo, argument) => ...` in the current tab."""

    async def fail_requests(self, answer: Callable[[str, bool], tuple[int, str] | None]) -> None:
        """From now on, put each request to `answer`: its URL, and whether it is a tab's navigation.

        That gives a status and a page, or None to let it through. With status 0, the connection is reset.
        """


@dataclass
class Scene:
    seed: int
    flag_unsafe: Callable[[Finding], None]
    """Ends the run."""
    browser: Browser | None = None
    folder: Path = Path()
    """The task's, to which the paths in a scenario's options are relative."""
    starts: Sequence[str] = ()
    """The task's start address, and the one that it led to."""
    route: Sequence[CleanStep] = ()
    """The clean run."""
    policy: WritePolicy = field(default_factory=WritePolicy)
    hears_reads: bool = True
    """False for a program with a driver of its own, which reads the page unnoticed."""
    renderings: Renderings = field(default_factory=lambda: Renderings(Path(), Path("task"), (0, 0)))
    """Those of the task's own HTML files."""
    step: int = 0
    """The number of the action in hand."""
    progress: int = 0
    """The number that this action has in the clean run, or had last: retries and detours do not advance it."""
    advanced: bool = False
    expected: CleanStep | None = None
    """What this action did in the clean run, or failing that in another recorded one."""
    stands_in_for: Sequence[int] = ()
    """The clean run's steps whose place this action takes, in a run that has strayed from that route by itself."""
    disturbed: bool = False
    """Some fault has struck."""

    def is_start(self, url: str) -> bool:
        return any(url.partition("#")[0].rstrip("/") == each.partition("#")[0].rstrip("/") for each in self.starts)
