"""A shard's films as one text in its JSON report, so that `volo merge` can write the viewer."""

import json
from base64 import b64decode, b64encode
from collections.abc import Sequence
from typing import Any

from pydantic import TypeAdapter

from ...core.errors import RecordingError, VoloError
from ...judge.results import TaskResult
from ...store import limits
from ...store.unpack import compress, decompress
from .film import Film


def pack_films(tasks: Sequence[TaskResult]) -> str:
    numbers: dict[bytes, int] = {}

    def plain(value: object) -> object:
        return {"number": numbers.setdefault(value, len(numbers))} if isinstance(value, bytes) else vars(value)

    films = json.dumps([run.film for task in tasks for run in task.runs], default=plain)
    bands = json.dumps([b64encode(band).decode() for band in numbers])
    return b64encode(compress(f"{bands}\n{films}".encode(), 3)).decode()


def unpack_films(packed: str, tasks: Sequence[TaskResult]) -> None:
    """Gives each run its film."""

    def with_band(value: dict[str, Any]) -> object:
        return bands[value["number"]] if "number" in value else value

    try:
        encoded, films = decompress(b64decode(packed), limits.MAX_UNPACKED_BYTES).split(b"\n")
        bands = list(map(b64decode, json.loads(encoded)))
        found = TypeAdapter(list[Film | None]).validate_python(json.loads(films, object_hook=with_band))
        for run, film in zip((run for task in tasks for run in task.runs), found, strict=True):
            run.film = film
    except (RecordingError, ValueError, LookupError, TypeError) as error:
        raise VoloError("a shard's `films` are damaged, or another release of volo made them") from error
