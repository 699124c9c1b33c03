"""Lossless storage for screenshots. Screens of one site share most of their rows, so each row is kept once."""

from bisect import bisect_right
from collections.abc import Sequence
from functools import lru_cache, partial
from io import BytesIO
from itertools import accumulate
from typing import TYPE_CHECKING

import xxhash
import zstandard

from ..core.errors import RecordingError
from ..core.pixels import Pixels
from . import limits
from .schema import Pack, Picture, numbers, pack_numbers
from .unpack import compress, decompress

if TYPE_CHECKING:
    from PIL.Image import Image

CHANNELS = 3


class PictureWriter:
    def __init__(self) -> None:
        self._packs: list[Pack] = []
        self._open: list[bytes] = []
        self._row_numbers: dict[bytes, int] = {}

    def add(self, pixels: Pixels) -> Picture:
        image = pixels.image()
        data, stride = image.tobytes(), image.width * CHANNELS
        rows = [self._number(data[start : start + stride]) for start in range(0, len(data), stride)]
        return Picture(width=image.width, rows=pack_numbers(rows))

    def finish(self) -> list[Pack]:
        if self._open:
            width = len(self._open[0]) // CHANNELS
            data = compress(b"".join(self._open), 15)
            digest = xxhash.xxh3_64_hexdigest(data)
            self._packs.append(Pack(width=width, rows=len(self._open), data=data, digest=digest))
            self._open = []
        return self._packs

    def _number(self, row: bytes) -> int:
        digest = xxhash.xxh3_128_digest(row)
        if digest not in self._row_numbers:
            full = (len(self._open) + 1) * len(row) > limits.MAX_PACK_BYTES
            if self._open and (full or len(row) != len(self._open[0])):
                self.finish()
            self._row_numbers[digest] = len(self._row_numbers)
            self._open.append(row)
        return self._row_numbers[digest]


class PictureReader:
    def __init__(self, packs: Sequence[Pack]) -> None:
        for pack in packs:
            limits.at_most(_size(pack), limits.MAX_PACK_BYTES, "bytes in a pack of pixels")
            if xxhash.xxh3_64_hexdigest(pack.data) != pack.digest or _stated_size(pack) != _size(pack):
                raise RecordingError("a pack of pixels is damaged")
        self._packs, self._widths = packs, {pack.width for pack in packs}
        self._starts = [0, *accumulate(pack.rows for pack in packs)]
        self._unpacked = lru_cache(maxsize=2)(lambda index: decompress(packs[index].data, _size(packs[index])))

    def pixels(self, picture: Picture) -> Pixels:
        rows = numbers(picture.rows)
        limits.at_most(picture.width * len(rows), limits.MAX_IMAGE_PIXELS, "pixels in an image")
        if not rows or max(rows) >= self._starts[-1]:
            raise RecordingError("a picture names rows that are not there")
        is_one_width = self._widths == {picture.width}  # as in most files
        if not is_one_width and any(self._packs[self._pack_of(row)].width != picture.width for row in set(rows)):
            raise RecordingError("a picture's rows are of another width")
        return Pixels(partial(self._image, picture))

    def _pack_of(self, row: int) -> int:
        return bisect_right(self._starts, row) - 1

    def _image(self, picture: Picture) -> "Image":
        from PIL import Image

        width, rows = picture.width, numbers(picture.rows)
        stride, found = width * CHANNELS, {}
        for row in sorted(set(rows)):  # in order, so that each pack is unpacked once
            pack = self._pack_of(row)
            start = (row - self._starts[pack]) * stride
            found[row] = self._unpacked(pack)[start : start + stride]
        return Image.frombytes("RGB", (width, len(rows)), b"".join([found[row] for row in rows]))


def check_png(png: bytes) -> None:
    """Its size and checksums, without decoding it."""
    from PIL.PngImagePlugin import PngImageFile

    try:
        with PngImageFile(BytesIO(png)) as image:
            limits.at_most(image.width * image.height, limits.MAX_IMAGE_PIXELS, "pixels in an image")
            image.verify()
    except (OSError, SyntaxError, ValueError, IndexError) as error:
        raise RecordingError("a screenshot is damaged") from error


def _size(pack: Pack) -> int:
    return pack.width * pack.rows * CHANNELS


def _stated_size(pack: Pack) -> int | None:
    try:
        return zstandard.frame_content_size(pack.data)
    except zstandard.ZstdError:
        return None
