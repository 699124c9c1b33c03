"""A recording, and reading and writing its `.volo` file."""

from collections.abc import Iterable
from dataclasses import replace
from os import PathLike
from pathlib import Path

from ..core.errors import RecordingError
from ..core.events import ActionEvent
from ..core.noise import Noise
from ..core.writes import WritePolicy
from . import journal, limits
from .archive import Archive
from .atomic import write_atomically
from .contents import Contents, Episode, HashedEpisode, Step
from .decode import decode
from .encode import encode
from .incidental import edits, opening_writes
from .unpack import ZSTD_MAGIC, compress, decompress, pack, uncollected, unpack

__all__ = ["Episode", "Recording", "Step"]


class Recording(Contents):
    """What one site showed and did, over one run or many."""

    @property
    def events(self) -> list[ActionEvent]:
        """The first episode's events, in order."""
        return [step.event for run in self.runs[:1] for step in run.steps]

    @property
    def runs(self) -> list[Episode | HashedEpisode]:
        """Episodes of both kinds."""
        return [*self.episodes, *self.hashed]

    def fitted(self, policy: WritePolicy, origin: str = "") -> WritePolicy:
        """The policy, told of the noise and of what the reference cannot be compared on.

        `origin` is where the site is now.
        """
        lacks = {"messages", "end"} - self.episodes[0].captured
        has_moved = len({origin, *(episode.origin for episode in self.episodes)} - {""}) > 1
        return replace(
            policy,
            noise=self.noise,
            lacks=frozenset(lacks | ({"ports"} if has_moved else set())),
            opening=opening_writes(self.reference),
            edits=edits(self.reference),
        )

    @property
    def has_screens(self) -> bool:
        return bool(self.episodes)

    def joined(
        self, episodes: Iterable[Episode], network: Archive | None = None, noise: Iterable[Noise] = ()
    ) -> "Recording":
        """With those of the episodes that it lacks, more traffic, and the noise that its episodes show."""
        known = {episode.id for episode in self.episodes}
        new = [episode for episode in episodes if episode.id not in known]
        ids = known | {episode.id for episode in new}
        shown = tuple(each for each in noise if each not in self.noise and ids.issuperset(each.episodes))
        traffic = self.network.joined(network or Archive())
        return replace(self, episodes=self.episodes + new, network=traffic, noise=self.noise + shown)

    @classmethod
    def load(cls, path: str | PathLike[str]) -> "Recording":
        """Read a recording, or the finished steps in a journal. Any fault in the file is a `RecordingError`."""
        path = Path(path)
        try:
            with path.open("rb") as file, uncollected():
                start = file.read(len(journal.MAGIC))
                if start == journal.MAGIC:
                    return cls(**vars(journal.read(file)))
                if start.startswith(b"version "):
                    raise RecordingError("it is a Git LFS pointer; run `git lfs pull`")
                if start and not start.strip(b"\0"):
                    raise RecordingError("it holds zeros, as a file can after a power cut; delete it, or restore it")
                if not start.startswith(ZSTD_MAGIC):
                    raise RecordingError("it is not a volo recording" if start else "it is empty")
                limits.at_most(path.stat().st_size, limits.MAX_UNPACKED_BYTES, "bytes")
                return cls(**vars(decode(unpack(decompress(start + file.read(), limits.MAX_UNPACKED_BYTES)))))
        except OSError as error:
            raise RecordingError(f"cannot read the recording {path}: {error.strerror}") from error
        except RecordingError as error:
            raise RecordingError(f"cannot read the recording {path}: {error}") from error
        except MemoryError:
            raise RecordingError(f"cannot read the recording {path}: it needs more memory than there is") from None

    def save(self, path: str | PathLike[str]) -> None:
        """Replace the file in one move: a reader sees the old recording or the new one."""
        path = Path(path)
        try:
            packed = pack(encode(self))
            limits.at_most(len(packed), limits.MAX_UNPACKED_BYTES, "unpacked bytes")
            decode(unpack(packed))  # a file that would not open must not replace one that does
            write_atomically(path, compress(packed, 15))
        except OSError as error:
            raise RecordingError(f"cannot write the recording {path}: {error.strerror}") from error
        except (RecordingError, ValueError) as error:
            raise RecordingError(f"cannot write the recording {path}: {error}") from error
