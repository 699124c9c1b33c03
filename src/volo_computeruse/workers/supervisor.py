"""A process for agents to run in, so that one which hangs, exits or crashes costs a run and not the gate."""

from __future__ import annotations

import os
import pickle
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import IO, TYPE_CHECKING, Any, Concatenate, ParamSpec, Self, TypeVar

from ..core.defects import explained
from ..core.errors import VoloError
from ..judge.rules import Finding, Rule

if TYPE_CHECKING:  # a gate starts its workers first, and imports the rest while they do
    from ..config.task import Task
    from ..judge.results import Run
    from ..runner.runner import Runner
    from ..runner.settings import Settings

P = ParamSpec("P")
T = TypeVar("T")
HANG_SECONDS = 60.0
_TIDY_SECONDS = 3.0


class AgentLost(VoloError):
    """The worker hung or died during a call."""

    def __init__(self, finding: Finding, foretold: Run | None) -> None:
        super().__init__(str(finding))
        self.finding, self.foretold = finding, foretold


class Worker:
    def __init__(self, *, quiet: bool = False, folder: Path | None = None) -> None:
        """With `quiet`, what agents print is dropped."""
        self._quiet, self._folder = quiet, folder
        self._process: subprocess.Popen[bytes] | None = None
        self._messages: SimpleQueue[tuple[str, Any]] = SimpleQueue()
        self._subject: tuple[Task, Settings] | None = None
        self._wanted: tuple[Task, Settings] | None = None
        self._closed = False
        self._scratch = ""
        self._stopping = threading.RLock()
        try:
            self._patience = float(os.environ.get("VOLO_HANG_SECONDS") or HANG_SECONDS)
        except ValueError as error:
            raise VoloError("VOLO_HANG_SECONDS must be a number") from error

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, *_: object) -> None:
        self.close(gently=kind is None or kind is VoloError)

    def on(self, task: Task, settings: Settings) -> Self:
        """Choose the task for the calls that follow."""
        self._wanted = task, settings
        return self

    def start(self) -> None:
        """Have it load volo now, and not at its first call."""
        _ = self._process or self._start()

    def call(self, function: Callable[Concatenate[Runner, P], T], *arguments: P.args, **options: P.kwargs) -> T:
        """Call a module-level function or a method of `Runner` in the worker, with the task's runner."""
        if self._subject and self._wanted and _code_of(self._subject[0]) != _code_of(self._wanted[0]):
            self._stop(gently=True)  # two projects' modules may have the same names
        process = self._process or self._start()
        assert process.stdin
        subject = (
            None
            if self._subject and self._wanted and all(a is b for a, b in zip(self._subject, self._wanted, strict=True))
            else self._wanted
        )
        self._subject = self._wanted
        with suppress(BrokenPipeError):  # the end of its messages will say so
            process.stdin.write(pickle.dumps((subject, function, arguments, options)))
            process.stdin.flush()
        result: T = self._reply(process)
        return result

    def close(self, *, gently: bool = True) -> None:
        self._closed = True
        self._stop(gently=gently)

    def _reply(self, process: subprocess.Popen[bytes]) -> Any:
        foretold, last_beat = None, time.monotonic()
        while (left := last_beat + self._patience - time.monotonic()) > 0:
            try:
                kind, value = self._messages.get(timeout=left)
            except Empty:
                break
            if kind == "result":
                return value
            if kind == "error":
                self._subject = None
                raise value
            if kind == "ended":
                self._stop(gently=True)
                raise AgentLost(
                    Finding(Rule.CRASHED, how=f"'s process ended with status {process.returncode}"), foretold
                )
            if kind == "foretold":
                foretold = value
            if kind != "still":
                last_beat = time.monotonic()
        self._stop(gently=False)
        raise AgentLost(Finding(Rule.HUNG, seconds=self._patience), foretold)

    def _start(self) -> subprocess.Popen[bytes]:
        with self._stopping:
            if self._closed:
                raise KeyboardInterrupt
            return self._spawn()

    def _spawn(self) -> subprocess.Popen[bytes]:
        # Its temporary files, a browser's profile among them, go where we can remove them however it ends.
        self._scratch = tempfile.mkdtemp(prefix="volo-")
        temporary = {"VOLO_SHARED_TMPDIR": tempfile.gettempdir(), "TMPDIR": self._scratch, "TEMP": self._scratch}
        process = self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", f"{__package__}.worker_main"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL if self._quiet else None,
            cwd=self._folder,
            # An agent that walks a set must walk it alike in every worker.
            env={"PYTHONHASHSEED": "0", **os.environ, **temporary},
            start_new_session=True,  # Ctrl-C reaches only us, and we end the whole group
        )
        self._messages = SimpleQueue()
        threading.Thread(target=_relay, args=(process.stdout, self._messages), daemon=True).start()
        return process

    def _stop(self, *, gently: bool) -> None:
        with self._stopping:
            process, self._process, self._subject = self._process, None, None
            try:
                if process:
                    _end(process, gently=gently)
            finally:
                shutil.rmtree(self._scratch, ignore_errors=True)


def _end(process: subprocess.Popen[bytes], *, gently: bool) -> None:
    assert process.stdin
    try:
        with suppress(BrokenPipeError):
            process.stdin.close()
        if gently:
            with suppress(subprocess.TimeoutExpired):
                process.wait(5)
    finally:
        with suppress(ProcessLookupError, PermissionError):
            process.kill() if sys.platform == "win32" else _end_group(process)
        process.wait()


def _end_group(process: subprocess.Popen[bytes]) -> None:
    """Chromium has a group of its own. Asked to end, its driver closes it and waits until it has gone."""
    os.killpg(process.pid, signal.SIGTERM)
    deadline = time.monotonic() + _TIDY_SECONDS
    while time.monotonic() < deadline:
        process.poll()
        os.killpg(process.pid, 0)  # raises once the group is empty
        time.sleep(0.02)
    os.killpg(process.pid, signal.SIGKILL)


def _relay(stream: IO[bytes], messages: SimpleQueue[tuple[str, Any]]) -> None:
    try:
        with stream, suppress(EOFError, pickle.UnpicklingError):
            while True:
                messages.put(pickle.load(stream))
    except Exception as error:
        messages.put(("error", explained(error)))
    messages.put(("ended", None))


def _code_of(task: Task) -> set[Path]:
    return {folder.resolve() for folder in (task.folder, task.agent_folder, *(f.parent for f in task.code_files))}
