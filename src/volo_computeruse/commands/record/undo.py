"""Going back to what `volo record` had before a live run. This runs in the worker."""

from ...core.errors import RecordingError
from ...runner.runner import Runner
from ...store.decode import decode
from ...store.encode import encode
from ...store.journal import journal_of
from ...store.recording import Recording
from ...store.unpack import pack, unpack
from .saving import save


def drop_latest_run(runner: Runner) -> None:
    assert runner.recorded.earlier
    runner.recorded = runner.recorded.replaced(runner.recorded.earlier)
    save(runner, with_calls=False)


def copy_unsaved(runner: Runner) -> bytes:
    """A new reference is in no file until it is checked, and an agent that hangs takes the worker with it."""
    try:
        return pack(encode(runner.recorded.recording))
    except (ValueError, RecordingError):
        return b""  # saving it will say what is wrong


def restore_unsaved(runner: Runner, copy: bytes) -> None:
    recording, journal = Recording(**vars(decode(unpack(copy)))), journal_of(runner.task.recording_path)
    runner.recorded = runner.recorded.replaced(recording)
    journal.forget(runs=True)
    journal.begin_run()
    journal.catch_up(recording, recording.reference)
