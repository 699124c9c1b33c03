"""Building a recording, one step at a time."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from os import PathLike
from pathlib import Path

from pydantic import JsonValue, TypeAdapter

from ..core.events import ActionEvent
from ..core.screen import Screen
from ..core.urls import origin_of
from ..redaction.redactor import Redactor, hidden_key, last_keys
from ..redaction.secrets import Secrets
from .contents import HashedEpisode, HashedStep
from .journal import Journal
from .recording import Episode, Recording, Step
from .secrets import hide_last_keys, withdrawn


class ComputerUseRecorder:
    """Collects one episode from any transport: a browser, a desktop driver, a log."""

    def __init__(
        self,
        session_name: str = "session",
        *,
        secrets: Mapping[str, str] | None = None,
        journal: str | PathLike[str] | None = None,
    ) -> None:
        """With `journal`, each step is also written to that file, which `Recording.load` can read after a crash."""
        self.redactor = Redactor(Secrets(secrets))
        self._journal = Journal(Path(journal)) if journal else None
        self.hashed = HashedEpisode()
        lengths = {name: len(value) for name, value in self.redactor.secrets.named.items()}
        self.recording = Recording(session_name, secret_lengths=lengths)

    def record(self, event: ActionEvent, *, result: JsonValue = None, screen_after: str | None = None) -> ActionEvent:
        """Add an action, whose `screen` is the hash before it. Returns the event as stored, secrets removed."""
        after = event.screen_after if screen_after is None else screen_after
        stored = self.redactor.action(event, None).model_copy(update={"screen_after": after})
        answer: JsonValue = {"ok": True} if result is None else TypeAdapter(JsonValue).validate_python(result)
        self.add_hashed(HashedStep(stored, self.redactor.secrets.scrub_all(answer)))
        return stored

    def save(self, path: str | PathLike[str]) -> None:
        self.recording.save(path)
        if self._journal:
            self._journal.forget(runs=True, calls=True)

    def add_hashed(self, step: HashedStep) -> None:
        self.recording.hashed = [self.hashed]
        steps = self.hashed.steps
        if places := last_keys([each.event for each in steps], self.redactor.take_earlier_keys()):
            for at in places:
                steps[at] = replace(steps[at], event=hidden_key(steps[at].event))
            self._rewrite_journal(self.hashed)
        steps.append(step)
        self._added(self.hashed)

    def _added(self, run: Episode | HashedEpisode) -> None:
        event = run.steps[-1].event
        run.origin = run.origin or origin_of(event.value if event.kind == "navigate" else "")
        if self._journal:
            self._journal.catch_up(self.recording, run)

    def _rewrite_journal(self, run: Episode | HashedEpisode) -> None:
        if self._journal:
            self._journal.rewrite(self.recording, run)


class ScreenRecorder(ComputerUseRecorder):
    """The recorder as a live browser uses it, with whole screens that are already redacted."""

    @cached_property
    def episode(self) -> Episode:
        """It joins the recording with its first screen."""
        return Episode()

    def share(self, journal: Journal) -> None:
        """Write to a journal that other runs write to."""
        self._journal = journal
        journal.begin_run()

    def begin(self, screen: Screen, due: float | None) -> None:
        self.episode.start, self.episode.due, self.episode.origin = screen, due, screen.origin
        self.recording.episodes = [self.episode]

    def add(self, step: Step) -> None:
        self.episode.origin = self.episode.origin or step.after.origin
        if count := self.redactor.take_earlier_keys():
            hide_last_keys(self.episode.steps, count)
            self._rewrite_journal(self.episode)
        self.episode.steps.append(step)
        self._added(self.episode)

    def withdraw(self, secrets: Secrets) -> None:
        """Take values that have turned out to be credentials out of the steps so far. Hashes stay as they were."""
        if (clean := withdrawn(self.episode, secrets)) is not self.episode:
            self.episode.start, self.episode.steps[:] = clean.start, clean.steps
            self._rewrite_journal(self.episode)

    def add_detail(self, place: int, position: int, name: str, detail: JsonValue) -> None:
        """To the signal at `position` in the step at `place`, once somebody has read it."""
        step = self.episode.steps[place]
        signals = list(step.outcome.signals)
        signals[position] = replace(signals[position], details=signals[position].details | {name: detail})
        self.episode.steps[place] = replace(step, outcome=replace(step.outcome, signals=tuple(signals)))
        self._rewrite_journal(self.episode)
