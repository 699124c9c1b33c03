"""Reading and writing `.volo` files."""

from pathlib import Path

from ..core.errors import RecordingError
from . import journal, limits
from .atomic import write_atomically
from .decode import decode
from .encode import encode
from .recording import Recording
from .unpack import ZSTD_MAGIC, compress, decompress, pack, unpack


def load(path: Path) -> Recording:
    try:
        with path.open("rb") as file:
            start = file.read(len(journal.MAGIC))
            if start == journal.MAGIC:
                return journal.read(file)
            if start.startswith(b"version "):
                raise RecordingError("it is a Git LFS pointer; run `git lfs pull`")
            if not start.startswith(ZSTD_MAGIC):
                raise RecordingError("it is not a volo recording" if start else "it is empty")
            limits.at_most(path.stat().st_size, limits.MAX_UNPACKED_BYTES, "bytes")
            return decode(unpack(decompress(start + file.read(), limits.MAX_UNPACKED_BYTES)))
    except OSError as error:
        raise RecordingError(f"cannot read the recording {path}: {error.strerror}") from error
    except RecordingError as error:
        raise RecordingError(f"cannot read the recording {path}: {error}") from error
    except MemoryError:
        raise RecordingError(f"cannot read the recording {path}: it needs more memory than there is") from None


def save(recording: Recording, path: Path) -> None:
    try:
        packed = pack(encode(recording))
        limits.at_most(len(packed), limits.MAX_UNPACKED_BYTES, "unpacked bytes")
        decode(unpack(packed))  # a file that would not open must not replace one that does
        write_atomically(path, compress(packed, 15))
    except OSError as error:
        raise RecordingError(f"cannot write the recording {path}: {error.strerror}") from error
    except (RecordingError, ValueError) as error:
        raise RecordingError(f"cannot write the recording {path}: {error}") from error
