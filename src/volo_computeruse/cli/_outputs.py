"""Report files."""

import os
from pathlib import Path

from ..core.errors import VoloError


def check_writable(*paths: Path | None) -> None:
    """Refuse a bad path before the runs, not after them."""
    for path in filter(None, paths):
        existing = next(place for place in (path, *path.absolute().parents) if place.exists())
        if path.is_dir() or (existing != path and not existing.is_dir()) or not os.access(existing, os.W_OK):
            raise VoloError(
                f"cannot write {path}: {'it is a folder' if path.is_dir() else f'{existing} is not writable'}"
            )


def write(path: Path, text: str) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, "utf-8")
    except OSError as error:
        raise VoloError(f"cannot write {path}: {error.strerror}") from error
