"""Taking secrets that were named or learned late out of what `volo record` has kept. This runs in the worker."""

from dataclasses import replace

from ...core.errors import RecordingError
from ...redaction.secrets import Secrets
from ...runner.runner import Runner
from ...runner.site import GIVEN_VARIABLES
from ...runner.task_recording import TaskRecording
from ...store.recording import Recording
from ...store.secrets import without_learned, without_named


def take_out_named(runner: Runner) -> list[str]:
    """From the recording, and from those that were recovered beside it. Returns the names that are new to it."""
    path = runner.task.recording_path
    for other in (each for each in path.parent.glob("*.volo") if each.name.startswith(f"{path.stem}.recovered-")):
        try:
            found = Recording.load(other)
        except RecordingError:
            continue  # it is not this task's recording, and must not stand in the way
        if (clean := with_names(runner, found)) is not found:
            clean.save(other)
    recording = Recording.load(path)
    if (clean := with_names(runner, recording)) is not recording:
        clean.save(path)
    if clean.has_screens and clean.secret_lengths.keys() >= set(runner.task.secrets):
        runner.recorded = runner.recorded.replaced(clean)
        runner.recorded.is_unsaved = False
    return [name for name in clean.secret_lengths if name not in recording.secret_lengths]


def with_names(runner: Runner, recording: Recording) -> Recording:
    """The same object if it was made with every name."""
    late = {name: GIVEN_VARIABLES.get(name, "") for name in runner.task.secrets if name not in recording.secret_lengths}
    secrets = Secrets(late)
    return _with_clean_samples(without_named(recording, secrets), secrets) if secrets else recording


def with_learned(runner: Runner, recording: Recording) -> Recording:
    """Without whatever any live run has shown to be a credential."""
    secrets = runner.site.learned
    return _with_clean_samples(without_learned(recording, secrets), secrets) if secrets else recording


def holds(recorded: TaskRecording, secrets: Secrets) -> bool:
    if not secrets:
        return False
    recording = recorded.recording
    clean = without_learned(recording, secrets) if recorded.texts.may_hold(recording, secrets) else recording
    return _with_clean_samples(clean, secrets) != recording


def _with_clean_samples(recording: Recording, secrets: Secrets) -> Recording:
    from ...tape.calls import without_secrets
    from ...tape.storage import decode, encode

    return replace(recording, samples=[encode(without_secrets(decode(each), secrets)) for each in recording.samples])
