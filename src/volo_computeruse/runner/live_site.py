"""The real site, opened as a task says: reset first, and with its context and secrets."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from functools import cached_property, partial
from itertools import takewhile
from typing import TYPE_CHECKING, Any

from ..config.storage_state import read_storage_state
from ..config.task import Task
from ..core.environment import run_sync
from ..core.events import Outcome
from ..core.screen import Screen
from ..judge.run import SiteLog
from ..store.recorder import ScreenRecorder
from ..store.recording import Episode
from .first_page import lasting_changes
from .plan import PlannedRun
from .reset import Reset, is_the_tasks_site
from .site import GIVEN_VARIABLES, HEADER_NAME, Site, given_headers, open_start
from .trial import OpenSite

if TYPE_CHECKING:
    from ..live.guard import Guard
    from ..network.recorder import NetworkRecorder
    from .permit import Permit
    from .settings import Settings
    from .task_recording import TaskRecording


class LiveSite(Site):
    """Every live run is opened here, which is how none goes unguarded."""

    def __init__(self, task: Task, settings: "Settings", recorded: Callable[[], "TaskRecording"]) -> None:
        super().__init__(task, settings.artifacts, by_hand=settings.by_hand)
        self._recorded, self._is_recording = recorded, bool(settings.taping)
        self.permit: Permit | None = None
        """The latest run's."""
        self._first_start: list[Screen] = []
        self._is_reset_checked, self._reset_failure = False, ""

    @cached_property
    def _is_own_site(self) -> bool:
        is_judged = self.task.is_moved and not self._is_recording and self.task.recording_path.exists()
        return is_the_tasks_site(self.task, self._recorded().recording.reference.origin if is_judged else None)

    @cached_property
    def _site_reset(self) -> Reset:
        return Reset(self.task, is_own_site=self._is_own_site)

    @property
    def is_restored(self) -> bool:
        return not self.reset_lack

    def obstacle(self) -> str:
        """Why no run but the reference can be made on this site, or nothing."""
        if self.is_restored:
            return ""
        lack = self.reset_lack
        if self._recorded().writes_to_the_site:
            return f"this task writes, and without `reset` each live run would write again: {lack}"
        return "" if self.has_own_chromium else f"only Chromium can hold back every write of a run, and {lack}"

    def check_usable(self) -> None:
        if obstacle := self.obstacle():
            raise self.task.error((), obstacle)

    def context_options(self) -> dict[str, Any]:
        return super().context_options() | {"storage_state": read_storage_state(self.task)}

    def secrets(self) -> dict[str, str]:
        if unset := [name for name in self.task.secrets if not GIVEN_VARIABLES.get(name)]:
            raise self.task.error(["secrets"], f"a live run needs these environment variables set: {', '.join(unset)}")
        return {name: GIVEN_VARIABLES[name] for name in self.task.secrets}

    def recorder(self) -> ScreenRecorder:
        return ScreenRecorder(self.task.name, secrets=self.secrets())

    @contextmanager
    def open(self, recorder: ScreenRecorder, *, is_reference: bool = False, **options: Any) -> Iterator[OpenSite]:
        """A fresh browser context at the task's start. Only the reference may send whatever it likes."""
        if not is_reference:
            self._check_reset()
            self.check_usable()
        with self._open(recorder, is_reference=is_reference, **options) as opened:
            try:
                yield opened
            finally:
                self._first_start = self._first_start or _opening(recorder.episode) * recorder.episode.opened

    def open_to_read(self, recorder: ScreenRecorder) -> AbstractContextManager[OpenSite]:
        """Every write is held back, so the site need not be one that can be restored."""
        return self._open(recorder, may_write=False)

    @contextmanager
    def open_to_probe(self, recorder: ScreenRecorder, permit: "Permit", **options: Any) -> Iterator[OpenSite]:
        """No guard can foresee every write, so the site is reset afterwards too."""
        try:
            with self.open(recorder, permit=permit, **options) as opened:
                yield opened
        finally:
            self._reset(self.task.base_url or "", self.secrets())

    @property
    def reset_lack(self) -> str:
        """Why the site cannot be restored, or nothing."""
        return self._reset_failure or self._site_reset.lack

    @contextmanager
    def _open(
        self,
        recorder: ScreenRecorder,
        *,
        permit: "Permit | None" = None,
        is_reference: bool = False,
        may_write: bool = True,
        may_open: bool = False,
        stays_blank: bool = False,
        in_browser_faults: bool = False,
        run: PlannedRun | None = None,
        network: "NetworkRecorder | None" = None,
        **watching: Any,
    ) -> Iterator[OpenSite]:
        """`network` keeps its traffic. `stays_blank` is for a run that goes to the site by itself, as a test does."""
        from ..writes.forms import masked_field_names

        task, secrets = self.task, self.secrets()
        if not (base_url := task.base_url):
            raise task.error((), "a live run needs `base_url`, or --base-url")
        headers = self._headers(secrets)
        guard = self._guard(recorder, permit, is_reference=is_reference, may_write=may_write, may_open=may_open)
        with self.visit(recorder, base_url, self.context_options(), headers, network, run, watching, guard) as (
            visit,
            limited,
        ):
            guard.traffic = visit.live.traffic
            if not (self.has_own_chromium or is_reference):
                visit.call(guard.start(visit.context))
                visit.intercept(guard)
            self._reset(base_url, secrets)
            log = SiteLog(task.policy)

            def note(screen: Screen, outcome: Outcome) -> None:
                log.add(screen, outcome)
                if network:
                    network.masked |= masked_field_names(screen)

            if stays_blank:
                recorder.episode.opened = False
                run_sync(limited.observe())
            else:
                note(open_start(task, base_url, limited, visit.live, secrets), Outcome())
            visit.live.listener = note
            yield OpenSite(
                guard.around(limited),
                log,
                base_url,
                secrets,
                visit if in_browser_faults else None,
                visit,
                recorder.redactor.secrets,
            )

    def _guard(
        self, recorder: ScreenRecorder, given: "Permit | None", *, is_reference: bool, may_write: bool, may_open: bool
    ) -> "Guard":
        from ..live.guard import Guard
        from .permit import Permit

        reference = None if is_reference else self._recorded().recording
        restored = may_write and self.is_restored
        self.permit = given or Permit(self.task, recorder.redactor, reference, restored=restored, may_open=may_open)
        return Guard(self.permit, guards_sockets=not is_reference)

    def _check_reset(self) -> None:
        """Once a run has written, see whether `reset` brings the first page back."""
        if self._is_reset_checked or not (self._first_start and self.permit and self.permit.has_written):
            return
        self._is_reset_checked, before = True, self._first_start
        found = lasting_changes(before, partial(self._look, before), self._recorded().recording.noise)
        if changes := "".join(f"\n  {change}" for change in found[:5]):
            self._reset_failure = f"its `reset` does not restore the site, whose first page has changed:{changes}"

    def _look(self, before: Sequence[Screen]) -> Screen:
        """A page that needs a write to draw itself looks broken without it. It may send what it sent as the reference
        opened it, which any visit does, and nothing else."""
        with self.open_to_read(self.recorder()) as opened:
            screen = opened.log.screens[0]
        if not (self.permit and self.permit.held_the_opening) or any(screen.hash == each.hash for each in before):
            return screen
        with self._open(self.recorder(), may_write=False, may_open=True) as opened:
            return opened.log.screens[0]

    def _reset(self, base_url: str, secrets: Mapping[str, str]) -> None:
        self._site_reset.call(base_url, secrets)

    def _headers(self, secrets: Mapping[str, str]) -> dict[str, str]:
        task = self.task
        if not self._is_own_site:
            return given_headers()

        def secret(name: re.Match[str]) -> str:
            if name[1] not in secrets:
                raise task.error(("context", "headers"), f"{name[1]} must be listed under `secrets`")
            return secrets[name[1]]

        headers = {name: re.sub(r"\$\{(\w+)\}", secret, value) for name, value in task.context.headers.items()}
        for name, value in headers.items():
            if not HEADER_NAME.fullmatch(name) or re.search(r"[\r\n\0]", value):
                raise task.error(
                    ("context", "headers", name), f"`{name}` is no header name, or its value has a line break"
                )
        return headers | given_headers()


def _opening(run: Episode) -> list[Screen]:
    """The first page, from its load until the agent acted."""
    return [step.after for step in (*run.steps[:1], *takewhile(lambda each: each.event.kind == "wait", run.steps[1:]))]
