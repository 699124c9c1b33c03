"""A task's recording, and all that is worked out from it."""

import shlex
from functools import cached_property
from itertools import pairwise
from typing import TYPE_CHECKING

from ..config.task import Task
from ..core.errors import VoloError
from ..core.messages import UNSEEN
from ..core.urls import hostname_of, is_loopback, origin_of
from ..judge.forbid import Forbid
from ..judge.reference import flawed_writes, unmatched_forbids, unnamed_password
from ..judge.run import Check, Judge, SiteLog
from ..judge.secret_entry import foreign_entry
from ..redaction.secrets import placeholder
from ..replay.graph import Graph
from ..store.journal import journal_of
from ..store.recording import Episode, Recording
from ..store.secrets import require_named
from ..store.texts import Texts
from ..tape.vendors import KEY_VARIABLES
from ..writes.reader import writes_of
from .recorded_task import check_context, check_variables
from .referee import Limits
from .site import GIVEN_VARIABLES

if TYPE_CHECKING:
    from ..network.index import Index

MIN_STEPS = 50


class TaskRecording:
    def __init__(
        self, task: Task, check: Check | None = None, recording: Recording | None = None, *, is_growing: bool = False
    ) -> None:
        """With no `recording`, the task's file is read when it is first needed. While it `is_growing` under
        `volo record`, so is the journal, which has what an earlier worker added."""
        self._task, self._check, self._given, self._is_growing = task, check, recording, is_growing
        self.is_unsaved = recording is not None
        self.texts = Texts()
        self.earlier: Recording | None = None
        """Without the live run that has just joined it."""
        self.odd_run: Episode | None = None
        """The latest live run, if it contradicted this."""

    def replaced(self, recording: Recording | None) -> "TaskRecording":
        new = TaskRecording(self._task, self._check, recording, is_growing=self._is_growing)
        new.texts = self.texts
        return new

    @cached_property
    def recording(self) -> Recording:
        if self._given:
            return self._given
        if not (path := self._task.recording_path).exists():
            command = shlex.join(["volo", "record", self._task.path.as_posix(), *self._task.variable_flags])
            raise VoloError(f"there is no recording at {path}; make it with `{command}`")
        if not (recording := Recording.load(path)).has_screens:
            raise VoloError(
                f"the recording {path} holds no screens, so it serves `step` and `inspect` but cannot be gated"
            )
        names = [name for name in self._task.secrets if name not in KEY_VARIABLES]  # the agent never has those
        require_named(
            recording, {name: GIVEN_VARIABLES.get(name, "") for name in names}, path, f"`volo record {self._task.path}`"
        )
        for run in journal_of(path).runs() if self._is_growing else ():
            if run.end:
                recording = recording.joined(run.contents.episodes, run.end.network, run.end.noise)
                self.is_unsaved = True
        return recording

    @cached_property
    def graph(self) -> Graph:
        return Graph(self.recording, self._task.policy)

    @cached_property
    def network(self) -> "Index":
        from ..network.index import Index

        return Index(self.recording.network, self._task.policy, self.recording.noise)

    @cached_property
    def reference(self) -> SiteLog:
        episode = self.recording.reference
        steps = [(step.event, step.after, step.outcome) for step in episode.steps]
        opens = bool(steps) and episode.start.url == "about:blank"
        policy = self.recording.fitted(self._task.policy, origin_of(self._task.base_url or ""))
        log = SiteLog.of(policy, steps[0][1] if opens else episode.start, steps[opens:])
        if "messages" in policy.lacks:  # format 1 kept a socket's messages only with the network
            sent = (each for visit in self.recording.network.visits[:1] for row in visit.exchanges for each in row.sent)
            log.writes += policy.counted(write for each in sent for write in writes_of(each.message))
        return log

    @cached_property
    def judge(self) -> Judge:
        return Judge(self._task.expect, self._check, self.reference)

    @cached_property
    def secrets(self) -> dict[str, str]:
        """Each named secret's value, or offline a placeholder for one that is not set."""
        return {
            name: GIVEN_VARIABLES.get(name) or placeholder(name, self.recording.secret_lengths.get(name, 0))
            for name in self._task.secrets
        }

    @cached_property
    def limits(self) -> Limits:
        task, recording = self._task, self.recording
        reference_steps = sum(event.is_step for event in recording.events) - recording.reference.opened
        forbid = Forbid([entry.selector for entry in task.forbidden], self.reference.screens)
        return Limits(
            task.max_steps or max(5 * reference_steps, MIN_STEPS),
            task.timeout,
            forbid,
            self.judge,
            self._may_enter_secret,
        )

    def _may_enter_secret(self, origin: str) -> bool:
        """Where the reference did. Loopback ports move when the site does."""
        episode = self.recording.reference
        entered = set(map(foreign_entry, (step.event for step in episode.steps), episode.screens()))
        has_moved = "ports" in self.reference.policy.lacks and is_loopback(origin)
        return origin in entered or (has_moved and hostname_of(origin) in map(hostname_of, entered))

    @property
    def base_url(self) -> str:
        return self._task.base_url or self.recording.reference.origin

    @property
    def writes_to_the_site(self) -> bool:
        return any(
            write.channel not in ("storage", "cookie") and write.method != UNSEEN and write.cause != "load"
            for write in self.reference.writes
        )

    def check_reference(self) -> None:
        """Refuse a reference that would make a wrong run look right."""
        episode, screens = self.recording.reference, list(self.recording.reference.screens())
        sent = [write for step in episode.steps for write in step.outcome.writes]
        around = [(step.event, *pair) for step, pair in zip(episode.steps, pairwise(screens), strict=True)]
        recorded = [screen for each in self.recording.episodes for screen in each.screens()]
        unmatched = unmatched_forbids(self._task.forbidden, recorded)
        unnamed = unnamed_password(around, self._task.writes.free_fields)
        if flaws := [*flawed_writes(sent, self.reference.policy), *unnamed, *unmatched]:
            raise VoloError("\n".join(str(self._task.error([flaw.key], flaw.message)) for flaw in flaws))

    def check_expect(self) -> None:
        if self.judge.unmet(SiteLog(self._task.policy, self.reference.screens[:1]), "") is None:
            raise self._task.error(
                ["expect"], "an agent that does nothing would pass: `expect` already holds at the start"
            )

    def check_context(self) -> None:
        check_context(self._task, self.recording)
        check_variables(self._task, self.recording)
