"""Steps written down as they finish, so that a crash loses none.

After `MAGIC`, each entry is a four-byte length and a zstd frame: a recording of one step, with its screenshot as a PNG.
"""

from dataclasses import replace
from io import BytesIO
from pathlib import Path
from typing import BinaryIO

import msgpack
from pydantic import TypeAdapter, ValidationError

from ..core.errors import RecordingError
from ..core.pixels import Pixels
from ..core.screen import Screen
from . import limits
from .decode import decode
from .encode import encode
from .recording import Episode, Recording
from .unpack import compress, decompress, unpack

MAGIC = b"volo-jnl"
Entry = tuple[bool, dict[str, object], bytes | None, bytes | None]
"""Whether it starts an episode, the recording of one step, and the PNGs before and after it."""


class Journal:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._length = self._steps = 0
        if path.exists():
            raise RecordingError(f"{path} holds the steps of a run that did not finish; load it or delete it first")

    def catch_up(self, recording: Recording, episode: Episode) -> None:
        """Write down the steps that are not here yet: the last, or after a save or a failed write, more."""
        while self._steps < len(episode.steps):
            self._append(recording, episode, self._steps)
            self._steps += 1

    def _append(self, recording: Recording, episode: Episode, index: int) -> None:
        step, before = episode.steps[index], episode.steps[index - 1].after if index else episode.start
        alone = replace(recording, episodes=[replace(episode, start=before, steps=[step], extras={})], extras={})
        entry = (not index, encode(alone, with_pictures=False), None if index else _png(before), _png(step.after))
        frame = compress(msgpack.packb(entry), 1)
        data = (b"" if self._length else MAGIC) + len(frame).to_bytes(4, "little") + frame
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with self.path.open("ab") as file:
                file.truncate(self._length)  # drops what a failed write left
                file.write(data)
        except OSError as error:
            raise RecordingError(f"cannot write the journal {self.path}: {error.strerror}") from error
        self._length += len(data)

    def discard(self) -> None:
        self.path.unlink(missing_ok=True)
        self._length = self._steps = 0


def read(file: BinaryIO) -> Recording:
    recording, room = Recording(), limits.MAX_UNPACKED_BYTES * 4
    entries: TypeAdapter[Entry] = TypeAdapter(Entry)
    while len(prefix := file.read(4)) == 4:
        length = int.from_bytes(prefix, "little")
        limits.at_most(length, limits.MAX_UNPACKED_BYTES, "bytes")
        if len(frame := file.read(length)) < length:
            break  # the step that the crash interrupted
        data = decompress(frame, min(room, limits.MAX_UNPACKED_BYTES))
        room = max(room - len(data), 1)
        try:
            begins, raw, png_before, png_after = entries.validate_python(unpack(data))
        except ValidationError as error:
            raise RecordingError("a journal entry is damaged") from error
        part = decode(raw)
        if [len(episode.steps) for episode in part.episodes] != [1] or not (begins or recording.episodes):
            raise RecordingError("a journal entry is out of place")
        episode, step = part.episodes[0], part.episodes[0].steps[0]
        if begins:
            recording.episodes.append(replace(episode, start=_with_png(episode.start, png_before), steps=[]))
        recording.episodes[-1].steps.append(replace(step, after=_with_png(step.after, png_after)))
        recording.episodes[-1].origin = episode.origin
        recording.session_name, recording.secret_lengths = part.session_name, part.secret_lengths
    return recording


def _png(screen: Screen | None) -> bytes | None:
    return screen.pixels.png() if screen and screen.pixels else None


def _with_png(screen: Screen | None, png: bytes | None) -> Screen | None:
    from PIL import Image

    if not (screen and png):
        return screen
    try:
        with Image.open(BytesIO(png), formats=["PNG"]) as image:
            limits.at_most(image.width * image.height, limits.MAX_IMAGE_PIXELS, "pixels in an image")
            image.verify()
    except (OSError, SyntaxError, ValueError, Image.DecompressionBombError) as error:
        raise RecordingError("a screenshot in the journal is damaged") from error
    return replace(screen, pixels=Pixels(png))
