"""A recording, as the viewer's data: its episodes stand where a report has scenarios."""

from collections.abc import Sequence

from ...runner.filmstrip import Frame, frames_of
from ...store.recording import Recording
from ..inventory import Sending, other_messages, stored, writes_made
from ..text import count
from .document import Data, Reel, render


def of_recording(recording: Recording) -> str:
    films = list(map(frames_of, recording.runs))
    reel = Reel((frame.shot for film in films for frame in film), with_text=True)
    labels = [episode.label or episode.role for episode in recording.episodes] + ["episode"] * len(recording.hashed)
    names = [f"{number}. {label}" for number, label in enumerate(labels, 1)]
    task = {
        "name": recording.session_name,
        "failures": [],
        "ending": recording.pytest.ending if recording.pytest else "",
        "groups": [
            {"name": name, "rows": [{"name": name, "cells": _cells(run, films[run])}]} for run, name in enumerate(names)
        ],
        "runs": [
            {"name": name, "origin": episode.origin, "film": {"frames": reel.frames(film), "opens": 0, "faults": []}}
            for name, episode, film in zip(names, recording.runs, films, strict=True)
        ],
        "writes": [_sending(each, films) for each in writes_made(recording)],
        "messages": [_sending(each, films) for each in other_messages(recording)],
        "stored": [each._asdict() for each in stored(recording)],
    }
    screens = {screen.hash for episode in recording.episodes for screen in episode.screens()}
    summary = f"A recording of {count(len(films), 'episode')} and {count(len(screens), 'screen')}."
    return render(recording.session_name, "", summary, {"kind": "recording", "tasks": [task]}, reel)


def _sending(sending: Sending, films: Sequence[Sequence[Frame]]) -> Data:
    run = sending.episodes[0] - 1
    of_the_step = [at for at, frame in enumerate(films[run]) if frame.step == sending.step] or [0]
    frame = next((at for at in of_the_step if sending.text in (w.text for w in films[run][at].writes)), of_the_step[0])
    return sending._asdict() | {"where": sending.where, "run": run, "frame": frame}


def _cells(run: int, frames: Sequence[Frame]) -> list[Data]:
    """For each step, its first frame that has a write, or else its first."""
    cells: dict[int, Data] = {}
    for at, frame in sorted(enumerate(frames), key=lambda pair: not pair[1].writes):
        step = max(frame.step, 0)
        cells.setdefault(step, {"run": run, "step": step, "frame": at, "wrote": bool(frame.writes)})
    return [cells[step] for step in sorted(cells)]
