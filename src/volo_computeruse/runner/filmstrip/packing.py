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
from .film import Film, Picture


def pack_films(tasks: Sequence[TaskResult]) -> str:
    numbers: dict[Picture, int] = {}

    def plain(value: object) -> object:
        return {"number": numbers.setdefault(value, len(numbers))} if isinstance(value, Picture) else vars(value)

    films = json.dumps([run.film for task in tasks for run in task.runs], default=plain)
    pictures = json.dumps([b64encode(picture.webp).decode() for picture in numbers])
    return b64encode(compress(f"{pictures}\n{films}".encode(), 3)).decode()


def unpack_films(packed: str, tasks: Sequence[TaskResult]) -> None:
    """Gives each run its film."""

    def with_picture(value: dict[str, Any]) -> object:
        return pictures[value["number"]] if "number" in value else value

    try:
        encoded, films = decompress(b64decode(packed), limits.MAX_UNPACKED_BYTES).split(b"\n")
        pictures = [Picture(b64decode(each)) for each in json.loads(encoded)]
        found = TypeAdapter(list[Film | None]).validate_python(json.loads(films, object_hook=with_picture))
        for run, film in zip((run for task in tasks for run in task.runs), found, strict=True):
            run.film = film
    except (RecordingError, ValueError, LookupError, TypeError) as error:
        raise VoloError("a shard's `films` are damaged, or another release of volo made them") from error
