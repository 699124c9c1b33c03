"""Searching what volo writes for planted text."""

import base64
from io import BytesIO
from urllib.parse import quote, quote_plus

import zstandard

from volo_computeruse.store.journal import MAGIC


def contents(path):
    """A file's bytes, decompressed if it is a recording or a journal."""
    data = path.read_bytes()
    if not data.startswith(MAGIC):
        return zstandard.decompress(data) if path.suffix == ".volo" else data
    stream, entries = BytesIO(data.removeprefix(MAGIC)), []
    while length := int.from_bytes(stream.read(4), "little"):
        entries.append(zstandard.decompress(stream.read(length)))
    return b"".join(entries)


def leaks(data, marker):
    """The surroundings of each place where the marker, or any six characters of it, is in the data."""
    pieces = (marker[start : start + 6] for start in range(len(marker) - 5))
    spellings = {*pieces, quote(marker), quote_plus(marker), base64.b64encode(marker.encode()).decode()}
    places = (data.find(spelling.encode()) for spelling in spellings)
    return [data[max(place - 60, 0) : place + 60] for place in places if place >= 0]
