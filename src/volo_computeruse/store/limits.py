"""Limits on what a recording may unpack to. They are far above real use; docs/format.md lists them."""

from ..core.errors import RecordingError

MAX_UNPACKED_BYTES = 256 << 20
MAX_JOURNAL_BYTES = 512 << 20
MAX_VALUES = 10_000_000
MAX_LIST = 2_000_000
MAX_NESTING = 100
MAX_SCREEN_NODES = 200_000
MAX_TOTAL_NODES = 20_000_000
MAX_TREE_DEPTH = 1_000
MAX_IMAGE_PIXELS = 40_000_000
MAX_PACK_BYTES = 32 << 20


def at_most(count: int, limit: int, what: str) -> None:
    if count > limit:
        raise RecordingError(f"it is past the limit of {limit:,} {what}")
