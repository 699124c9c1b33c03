"""Crashes, full disks and rival writers lose nothing that was finished."""

import random
import signal
import subprocess
import sys
from contextlib import contextmanager
from dataclasses import replace

import pytest

from volo_computeruse import ActionEvent, ComputerUseRecorder, Recording, RecordingError
from volo_computeruse.store.journal import Journal

resource = pytest.importorskip("resource")


@contextmanager
def room_for(size):
    """As on a full disk, a write stops part of the way and then fails."""
    limits, handler = resource.getrlimit(resource.RLIMIT_FSIZE), signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        signal.signal(signal.SIGXFSZ, handler)


def click(recorder, name):
    recorder.record(ActionEvent(kind="click", target=name), screen_after=name)


def targets(path):
    return [event.target for event in Recording.load(path).events]


def test_a_journal_holds_whole_screens(recording, tmp_path):
    Journal(path := tmp_path / "run.journal").catch_up(recording, episode := recording.episodes[0])
    found = Recording.load(path).episodes[0]
    assert [replace(step, after=None) for step in found.steps] == [replace(step, after=None) for step in episode.steps]
    for old, new in zip(episode.screens(), found.screens(), strict=True):
        assert (tuple(old.nodes), old.hash, old.pixels.image()) == (new.nodes, new.hash, new.pixels.image())


def test_a_journal_cut_anywhere_gives_the_steps_before_the_cut(tmp_path):
    recorder, ends = ComputerUseRecorder(journal=(path := tmp_path / "run.journal")), []
    for name in "abc":
        click(recorder, name)
        ends.append(path.stat().st_size)
    data = path.read_bytes()
    for cut in sorted({*range(8, len(data), 37), *ends, *(end - 1 for end in ends), ends[0] + 2}):
        path.write_bytes(data[:cut])
        assert targets(path) == list("abc")[: sum(end <= cut for end in ends)]


def test_a_full_disk_keeps_the_old_file_and_the_finished_steps(recording, tmp_path):
    recording.save(path := tmp_path / "run.volo")
    old = path.read_bytes()
    recorder = ComputerUseRecorder(journal=(journal := tmp_path / "run.journal"))
    click(recorder, "a")
    with room_for(journal.stat().st_size + 20), pytest.raises(RecordingError, match="cannot write the journal"):
        click(recorder, "b")
    with room_for(20), pytest.raises(RecordingError, match="cannot write the recording"):
        recorder.save(path)
    assert (path.read_bytes(), targets(journal), sorted(tmp_path.iterdir())) == (old, ["a"], [journal, path])
    click(recorder, "c")
    assert targets(journal) == ["a", "b", "c"]
    recorder.save(path)
    assert (targets(path), journal.exists()) == (["a", "b", "c"], False)


def test_a_journal_has_one_writer(tmp_path):
    first, second = (ComputerUseRecorder(journal=tmp_path / "run.journal") for _ in range(2))
    click(first, "a")
    with pytest.raises(RecordingError, match="cannot write the journal"):
        click(second, "b")
    second.save(tmp_path / "second.volo")
    with pytest.raises(RecordingError, match="did not finish"):
        ComputerUseRecorder(journal=tmp_path / "run.journal")
    assert targets(tmp_path / "run.journal") == ["a"]


def test_rival_writers_leave_one_whole_file_even_when_killed(tmp_path):
    program = """if True:
        import random, sys
        from volo_computeruse import ActionEvent, ComputerUseRecorder
        recorder = ComputerUseRecorder(sys.argv[1])
        while True:
            recorder.record(ActionEvent(kind="click", target=sys.argv[1], value=random.randbytes(2000).hex()))
            recorder.save("run.volo")
            print(flush=True)"""
    writers = [
        subprocess.Popen([sys.executable, "-c", program, name], cwd=tmp_path, stdout=subprocess.PIPE) for name in "ab"
    ]
    try:
        turns = random.Random(0)
        for _ in range(30):
            assert turns.choice(writers).stdout.readline()
            assert set(targets(tmp_path / "run.volo")) in ({"a"}, {"b"})
    finally:
        for writer in writers:
            writer.kill()
            writer.communicate()
    assert set(targets(tmp_path / "run.volo")) in ({"a"}, {"b"})
