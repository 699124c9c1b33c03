"""The files that runs leave in the folder given to `--artifacts`."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from ..core.errors import VoloError
from ..core.hashes import screenshot_hash
from ..judge.results import Report, Run
from .filmstrip import Film

SCREENSHOT, TRACE, VIDEO = FILES = "screenshot.png", "trace.zip", "video.mp4"


@dataclass(frozen=True)
class Artifacts:
    folder: Path
    with_secrets: bool = False
    """Keep traces and videos even where they would hold a secret."""

    def of_run(self, task_file: Path, number: int, repeat: int, case: str | None = None) -> Path:
        return self._of_task(task_file) / "-".join(
            filter(None, ("run", case and f"[{case}]", f"{number:03}", str(repeat or "")))
        )

    def clear(self, task_files: Sequence[Path]) -> None:
        """Remove what an earlier gate left for these tasks, lest it be taken for this one's. Other files stay."""
        for folder in (each for path in task_files for each in self._of_task(path).glob("run-*")):
            try:
                for name in FILES:
                    (folder / name).unlink(missing_ok=True)
            except OSError as error:
                raise VoloError(f"cannot write in {folder}: {error.strerror}") from error
            with suppress(OSError):
                folder.rmdir()

    def collect(self, report: Report) -> None:
        """Save a screenshot of each run that did not pass, and list every run's files in the report."""
        for task in report.tasks:
            for run in task.runs:
                folder = self.of_run(Path(task.path), run.number, run.repeat, task.case)
                if run.outcome != "pass":
                    _save_screenshot(run, folder / SCREENSHOT)
                run.artifacts = [(folder / name).as_posix() for name in FILES if (folder / name).exists()]

    def _of_task(self, path: Path) -> Path:
        name = re.sub(r"[^\w-]+", "-", path.stem)[:50]
        return self.folder / f"{name}-{screenshot_hash(path.as_posix())[:6]}"  # tasks in two folders may share a name


def _save_screenshot(run: Run, path: Path) -> None:
    shot = run.film.frames[run.film.decisive].shot if isinstance(run.film, Film) else None
    if not (shot and shot.picture):
        return
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        shot.picture.image().save(path, compress_level=3)
    except OSError as error:
        raise VoloError(f"cannot write {path}: {error.strerror}") from error
