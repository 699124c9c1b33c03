"""A task's samples of its model, each a tape of its own, and what `volo record` adds to them.

Workers that tape side by side share what they pay for through the journal.
"""

import re
import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import replace

from filelock import FileLock

from ..config.task import Task
from ..core.hashes import screenshot_hash
from ..redaction.secrets import Secrets
from ..store.journal import CallEntry, journal_of
from ..store.samples import Sample
from ..tape.calls import Call, Tape, without_secrets
from ..tape.keys import Parts
from ..tape.storage import decode, encode
from .settings import Settings
from .site import GIVEN_VARIABLES


class Tapes:
    def __init__(self, task: Task, settings: Settings, stored: Callable[[], list[Sample]]) -> None:
        self._task, self._settings, self._stored = task, settings, stored
        self._ignore = list(map(re.compile, task.model.ignore))
        self._lock = threading.RLock()
        self._tapes: dict[int, Tape] = {}
        self._saved: dict[int, set[Call]] = {}
        self._named: dict[str, Tape] = {}
        self._read = 0
        """How many of the journal's calls the tapes hold."""
        self._withdrawn: dict[frozenset[str], Secrets] = {}
        if settings.taping:
            self._journal = journal_of(task.recording_path)
            self._clean_journal(Secrets({name: GIVEN_VARIABLES.get(name, "") for name in task.secrets}))

    def of(self, number: int) -> Tape:
        if self._settings.taping:
            with self._at_the_journal():
                self._catch_up()
        return self._tape(number)

    def apart(self) -> Tape:
        """A tape that is no part of the recording."""
        return Tape((), self._ignore)

    def named(self, name: str, beginning: Sample) -> Tape:
        """Another such, which is kept from run to run."""
        if name not in self._named:
            self._named[name] = Tape(decode(beginning), self._ignore)
        return self._named[name]

    def keep(self, number: int, call: Call) -> None:
        """Write down a call that was paid for. Its player adds it to the tape."""
        with self._at_the_journal():
            self._catch_up()
            self._journal.add_call(encode([call]), number)
            self._read += 1

    @contextmanager
    def turn(self, number: int, question: Parts) -> Iterator[None]:
        """Of the workers that have the same new question, one asks it, and the others then find it on the tape."""
        with self._alone(screenshot_hash(repr((number, self._tape(number).compared(question))))):
            self.of(number)
            yield

    def mark_whole(self, number: int, answer: str) -> None:
        """The clean run that begins with this answer is to be taped under every fault in this sample."""
        if (call := self.of(number).call_of(answer)) and not call.whole:
            with self._at_the_journal():
                self._journal.add_call(encode([replace(call, whole=True)]), number)

    def withdraw(self, secrets: Secrets) -> None:
        """Take what a run has found to be secret out of the calls that were taped before it knew."""
        self._withdrawn[frozenset(secrets.learned)] = secrets
        self._clean_journal(secrets)
        self._forget()

    def samples(self) -> list[Sample]:
        """From the journal as it is now, since another worker may have taken a secret out of it."""
        self._forget()
        self.of(0)
        return [encode(self._tape(number).calls) for number in range(max(len(self._stored()), max(self._tapes) + 1))]

    def _tape(self, number: int) -> Tape:
        if number not in self._tapes:
            calls = [call for sample in self._stored()[number : number + 1] for call in decode(sample)]
            for secrets in self._withdrawn.values():
                calls = without_secrets(calls, secrets)
            self._tapes[number], self._saved[number] = Tape(calls, self._ignore), set(calls)
        return self._tapes[number]

    def _forget(self) -> None:
        self._tapes, self._read = {}, 0

    def _catch_up(self) -> None:
        for entry in self._journal.call_entries(self._read):
            tape, self._read = self._tape(entry.sample), self._read + 1
            for call in decode(entry.call):
                if call.whole:
                    tape.calls[:] = [replace(each, whole=True) if each == call else each for each in tape.calls]
                elif call not in self._saved[entry.sample]:
                    tape.add(call)

    def _clean_journal(self, secrets: Secrets) -> None:
        with self._at_the_journal():
            entries = self._journal.call_entries()
            clean = [
                CallEntry(call=encode(without_secrets(decode(each.call), secrets)), sample=each.sample)
                for each in entries
            ]
            if clean != entries:
                self._journal.replace_calls(clean)

    @contextmanager
    def _at_the_journal(self) -> Iterator[None]:
        with self._lock, self._alone("journal"):
            yield

    def _alone(self, name: str) -> AbstractContextManager[object]:
        """Among the workers of one command."""
        spend = self._settings.spend
        return FileLock(spend.path.with_name(f"{name}.lock")).acquire(poll_interval=0.005) if spend else nullcontext()
