"""The site in someone's own browser. Nothing is reset or set up there."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from ..config.task import Task
from ..live.attach.guest import GuestLimits, guest_browser
from ..live.attach.plan import Plan
from ..live.browser import OwnBrowser
from ..live.host_limit import HostLimit
from .live_site import LiveSite
from .settings import Settings
from .task_recording import TaskRecording


def plan_lines(task: Task, plan: Plan, *, by_hand: bool) -> list[str]:
    """What attaching would do. It also refuses a task that cannot be recorded so."""
    if task.in_browser:
        raise task.error(
            (), "an attached browser lends neither its network nor CDP, so it takes only `replay: screens`"
        )
    if not task.base_url:
        raise task.error((), "a live run needs `base_url`, or --base-url")
    start = task.start_url(task.base_url)
    if refusal := GuestLimits(plan).refusal(start):
        raise task.error(["hosts"], refusal)
    return plan.lines(
        [
            f"Open {start}. The task's `reset` is not called, and of its `context` only the viewport is set.",
            f"Record {'you' if by_hand else task.agent} once, with no faults, into {task.recording_path}.",
        ]
    )


class AttachedSite(LiveSite):
    has_own_chromium = False

    def __init__(self, task: Task, plan: Plan, settings: Settings, recorded: Callable[[], TaskRecording]) -> None:
        super().__init__(task, settings, recorded)
        self._plan = plan

    @property
    def is_restored(self) -> bool:
        return False

    def context_options(self) -> dict[str, Any]:
        return {"viewport": super().context_options()["viewport"]}

    @contextmanager
    def browser(self) -> Iterator[tuple[OwnBrowser, HostLimit]]:
        limit = GuestLimits(self._plan, ends_by_closing=self.by_hand)
        with guest_browser(self._plan, limit) as browser:
            yield browser, limit

    def _reset(self, base_url: str, secrets: Mapping[str, str]) -> None:
        pass

    def _headers(self, secrets: Mapping[str, str]) -> dict[str, str]:
        return {}
