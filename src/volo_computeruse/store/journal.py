"""Steps and model calls, written down as they finish, so that a crash loses none. docs/format.md has the layout."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cache
from io import BytesIO
from pathlib import Path
from typing import Annotated, BinaryIO, Literal

from pydantic import Field, TypeAdapter, ValidationError

from ..core.errors import RecordingError
from ..core.noise import Noise
from . import limits
from .archive import Archive
from .atomic import write_atomically
from .contents import Contents, Episode, HashedEpisode
from .journal_steps import RunReader, StepEntry, entry_of
from .samples import MAX_SAMPLES, Sample
from .stored import List, Seconds, Stored
from .unpack import compress, decompress, pack, unpack

MAGIC = b"volo-jnl"


class CallEntry(Stored):
    kind: Literal["call"] = "call"
    call: Sample
    sample: Annotated[int, Field(ge=0, lt=MAX_SAMPLES)] = 0


class EndEntry(Stored):
    """What the recording gains by the run whose steps came before."""

    kind: Literal["end"] = "end"
    keeps_steps: bool = False
    seconds: List[Seconds] = Field(default_factory=list)
    """Each step's. A wait in which nothing happens grows after it is written down."""
    network: Archive | None = None
    noise: List[Noise] = Field(default_factory=list)


Entry = StepEntry | CallEntry | EndEntry


@dataclass(frozen=True)
class JournalledRun:
    contents: Contents
    end: EndEntry | None
    """None if it was cut short."""


class Journal:
    """The steps of one run after another, and the model calls that were paid for meanwhile."""

    def __init__(self, path: Path, *, resumes: bool = False) -> None:
        """Only the holder of the recording's lock `resumes` a journal that is there."""
        self.path, self._resumes = path, resumes
        self._lock = threading.RLock()  # model calls come from the proxy's threads
        self._is_ours = resumes
        self._length = self._steps = 0
        self._is_call: dict[int, bool] = {}
        """By the hash of each frame that has been read or added."""
        if path.exists() and not resumes:
            raise RecordingError(f"{path} holds the steps of a run that did not finish; load it or delete it first")

    def catch_up(self, recording: Contents, episode: Episode | HashedEpisode) -> None:
        """Write down the steps that are not here yet: the last, or after a save or a failed write, more."""
        while self._steps < len(episode.steps):
            self._append(entry_of(recording, episode, self._steps))
            self._steps += 1

    def rewrite(self, recording: Contents, episode: Episode | HashedEpisode) -> None:
        """Replace this run's entries so far, whose steps have changed."""
        if not self._steps:
            return
        with self._lock:
            entries = self._entries()
            start = max(place for place, each in enumerate(entries) if isinstance(each, tuple) and not each[0])
            calls = [each for each in entries[start:] if isinstance(each, CallEntry)]
            self._replace([*entries[:start], *calls, *(entry_of(recording, episode, n) for n in range(self._steps))])

    def begin_run(self) -> None:
        self._steps = 0

    def end_run(self, end: EndEntry) -> None:
        self._append(end)

    def add_call(self, call: Sample, sample: int = 0) -> None:
        self._append(CallEntry(call=call, sample=sample))

    def calls(self) -> list[Sample]:
        return [each.call for each in self.call_entries()]

    def call_entries(self, skip: int = 0) -> list[CallEntry]:
        """Without the first `skip`, which are not unpacked again: a worker asks before each call that it pays for."""
        found = []
        with self._reading() as file:
            for frame in _frames(file):
                is_call, entry = self._is_call.get(key := hash(frame)), None
                if is_call is None or (is_call and not skip):
                    entry = _entry(decompress(frame, limits.MAX_UNPACKED_BYTES))
                    is_call = self._is_call[key] = isinstance(entry, CallEntry)
                if is_call and skip:
                    skip -= 1
                elif isinstance(entry, CallEntry):
                    found.append(entry)
        return found

    def replace_calls(self, calls: list[CallEntry]) -> None:
        with self._lock:
            others: list[Entry] = [each for each in self._entries() if not isinstance(each, CallEntry)]
            self._replace([*others, *calls])

    def runs(self) -> list[JournalledRun]:
        return _runs(self._entries())

    def forget(self, *, runs: bool = False, calls: bool = False) -> None:
        """Once they are saved, or are of no use."""
        with self._lock:
            if self._is_ours and runs and calls:
                self._replace([])
            elif self._is_ours:
                self._replace(
                    [each for each in self._entries() if not (calls if isinstance(each, CallEntry) else runs)]
                )
            self._is_ours = self._resumes or (self._is_ours and self.path.exists())
            self._steps = 0 if runs else self._steps

    def salvage(self, aside: Path) -> bool:
        """If it is damaged, move it `aside` and go on with its entries up to the damage."""
        entries: list[Entry] = []
        try:
            with self._file() as file:
                entries.extend(_entries(file))
            _runs(entries)
            return False
        except FileNotFoundError:
            return False
        except (RecordingError, OSError):
            try:
                _runs(entries)
            except RecordingError:
                entries = [each for each in entries if isinstance(each, CallEntry)]
            with self._writing():
                write_atomically(aside, self.path.read_bytes())
            self._replace(entries)
            return True

    @contextmanager
    def _file(self) -> Iterator[BinaryIO]:
        with self.path.open("rb") as file:
            if not MAGIC.startswith(file.read(len(MAGIC))):
                raise RecordingError("it is not a journal")
            yield file

    @contextmanager
    def _reading(self) -> Iterator[BinaryIO]:
        try:
            with self._lock, self._file() if self.path.exists() else BytesIO() as file:
                yield file
        except (OSError, RecordingError) as error:
            raise RecordingError(f"cannot read the journal {self.path}: {error}; delete it to go on") from error

    def _entries(self) -> list[Entry]:
        with self._reading() as file:
            return list(_entries(file))

    def _append(self, entry: Entry) -> None:
        with self._lock, self._writing():
            self.path.parent.mkdir(parents=True, exist_ok=True)
            if not self._is_ours:
                self.path.touch(exist_ok=False)  # of two recorders that were given one journal, the second is refused
                self._is_ours = True
            with self.path.open("a+b") as file:
                if file.tell() != self._length:  # another process wrote it, or a write failed
                    self._length = _whole_length(file)
                    file.truncate(self._length)
                file.write(data := (b"" if self._length else MAGIC) + (frame := _framed(entry)))
            self._is_call[hash(frame[4:])] = isinstance(entry, CallEntry)
            self._length += len(data)

    def _replace(self, entries: list[Entry]) -> None:
        data = MAGIC + b"".join(map(_framed, entries)) if entries else b""
        with self._writing():
            write_atomically(self.path, data) if data else self.path.unlink(missing_ok=True)
        self._length = len(data)

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise RecordingError(f"cannot write the journal {self.path}: {error.strerror}") from error


@cache
def journal_of(recording: Path) -> Journal:
    """That of `volo record`, which this process's recorders and model proxy share."""
    return Journal(recording.with_name(recording.name + ".journal"), resumes=True)


def read(file: BinaryIO) -> Contents:
    """The steps in a journal, from after its `MAGIC`."""
    runs = [run.contents for run in _runs(list(_entries(file))) if not run.end or run.end.keeps_steps]
    first, *others = runs or [Contents()]
    first.episodes += [episode for run in others for episode in run.episodes]
    return first


def _runs(entries: list[Entry]) -> list[JournalledRun]:
    """Those that were cut short, or that the recording gains by."""
    groups: list[tuple[list[StepEntry], EndEntry | None]] = []
    for entry in entries:
        if isinstance(entry, CallEntry):
            continue
        if not groups or groups[-1][1] or (isinstance(entry, tuple) and not entry[0]):
            groups.append(([], None))
        if isinstance(entry, EndEntry):
            groups[-1] = (groups[-1][0] if entry.keeps_steps else [], entry)
        else:
            groups[-1][0].append(entry)
    reader = RunReader()
    runs = [JournalledRun(reader.run(steps), end) for steps, end in groups if steps or (end and end.network)]
    for run in runs:
        for episode in run.contents.episodes:
            for place, seconds in enumerate(run.end.seconds[: len(episode.steps)] if run.end else ()):
                episode.steps[place] = replace(episode.steps[place], seconds=seconds)
    return runs


def _framed(entry: Entry) -> bytes:
    frame = compress(pack(entry if isinstance(entry, tuple) else entry.model_dump()), 1)
    return len(frame).to_bytes(4, "little") + frame


def _frames(file: BinaryIO) -> Iterator[bytes]:
    while len(prefix := file.read(4)) == 4:
        length = int.from_bytes(prefix, "little")
        limits.at_most(length, limits.MAX_UNPACKED_BYTES, "bytes")
        if len(frame := file.read(length)) < length:
            return  # the entry that the crash interrupted
        if not frame and not file.read(limits.MAX_JOURNAL_BYTES).strip(b"\0"):
            return  # after a power cut, what had not reached the disk reads as zeros
        yield frame


def _whole_length(file: BinaryIO) -> int:
    file.seek(len(MAGIC))
    length = sum(4 + len(frame) for frame in _frames(file))
    return length and len(MAGIC) + length


def _entries(file: BinaryIO) -> Iterator[Entry]:
    room = limits.MAX_JOURNAL_BYTES
    for frame in _frames(file):
        data = decompress(frame, min(room, limits.MAX_UNPACKED_BYTES))
        room = max(room - len(data), 1)
        yield _entry(data)


def _entry(data: bytes) -> Entry:
    try:
        return _entry_type().validate_python(unpack(data))
    except ValidationError as error:
        raise RecordingError("a journal entry is damaged") from error


@cache
def _entry_type() -> TypeAdapter[Entry]:
    return TypeAdapter(Entry)
