"""zstd and msgpack, held to the limits."""

import gc
import re
from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO
from typing import Any

import msgpack
import zstandard

from ..core.errors import RecordingError
from . import limits

ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"
_MOST_VALUES_IN_A_BYTE = 8
"""An empty list in a map. A file that is small enough need not be counted."""


def compress(data: bytes, level: int) -> bytes:
    # Screens repeat each other from megabytes away, hence the long window.
    parameters = zstandard.ZstdCompressionParameters.from_level(
        level, source_size=len(data), window_log=25, enable_ldm=True, write_checksum=True, write_content_size=True
    )
    return zstandard.ZstdCompressor(compression_params=parameters).compress(data)


def decompress(data: bytes, limit: int) -> bytes:
    try:
        limits.at_most(zstandard.frame_content_size(data), limit, "unpacked bytes")
        return zstandard.ZstdDecompressor().decompress(data, max_output_size=limit, allow_extra_data=False)
    except zstandard.ZstdError as error:
        raise RecordingError(f"it is cut short, damaged or over {limit:,} bytes unpacked ({error})") from error


def pack(value: object) -> bytes:
    try:
        return msgpack.packb(value, unicode_errors="replace")  # half a surrogate pair, which Python text may hold
    except (TypeError, ValueError, OverflowError) as error:
        raise RecordingError(f"it holds something that is not plain data: {error}") from error


@contextmanager
def uncollected() -> Iterator[None]:
    """For making many objects that all last. The garbage collector would take most of the time."""
    collecting = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if collecting:
            gc.enable()


@uncollected()
def unpack(data: bytes) -> Any:
    """One byte of msgpack can become an object fifty times its size, so values are counted as they appear."""
    values = 0

    def count(container: Any) -> Any:
        nonlocal values
        values += 4 + len(container) * (1 if isinstance(container, list) else 4)
        limits.at_most(values, limits.MAX_VALUES, "values")
        return container

    def refuse_extension(code: int, _: bytes) -> None:
        raise RecordingError(f"it holds msgpack extension type {code}, and recordings hold plain data only")

    try:
        walker = msgpack.Unpacker(BytesIO(data), max_buffer_size=len(data) + 1)
        walker.skip()  # room is made for a list when its length is read, so first see that the lengths are true
        hook = count if len(data) * _MOST_VALUES_IN_A_BYTE > limits.MAX_VALUES else None
        return msgpack.unpackb(
            data,
            list_hook=hook,
            object_hook=hook,
            ext_hook=refuse_extension,
            max_array_len=limits.MAX_LIST,
            max_map_len=limits.MAX_LIST,
            max_ext_len=0,
        )
    except msgpack.StackError as error:
        raise RecordingError(f"it is past the limit of {limits.MAX_NESTING} levels of nesting") from error
    except (ValueError, TypeError, OverflowError, msgpack.UnpackException) as error:
        if re.search("max_array_len|max_map_len", str(error)):
            raise RecordingError(f"it is past the limit of {limits.MAX_LIST:,} items in a list or map") from error
        raise RecordingError(f"it is not readable msgpack ({type(error).__name__})") from error


def check_nesting(value: object) -> None:
    level = [value]
    for _ in range(limits.MAX_NESTING):
        containers = (
            item.values() if isinstance(item, dict) else item for item in level if isinstance(item, dict | list)
        )
        if not (level := [child for container in containers for child in container]):
            return
    raise RecordingError(f"it is past the limit of {limits.MAX_NESTING} levels of nesting")
