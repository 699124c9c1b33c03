"""Python processes that start at once: each is a fork of one template process, which has already imported volo.

Most of a short `volo` command is imports, made once for the command and again for its worker. A fork skips them,
and still has its own folder, variables, streams and exit status, so nothing that it does reaches the next test.
"""

import atexit
import json
import os
import select
import signal
import socket
import subprocess
import sys
import tempfile
from contextlib import ExitStack, contextmanager, suppress
from types import SimpleNamespace

_READ_AT_START = ("PYTHON", "LC_", "LANG", "TZ", "SSL_CERT")
_ADDRESS = "TESTS_TEMPLATE"
_start_variables = dict(os.environ)


def popen(words, **options):
    """`subprocess.Popen` for `python [-P] -m MODULE`: a fork, unless Python would have to start otherwise."""
    if _python_settings(options.get("env") or os.environ) == _python_settings(_start_variables):
        return Fork(words, **options)
    return subprocess.Popen(words, **options)


def run(words, *, timeout=300, stdin="", **options):
    """`subprocess.run` with text, for the same commands. Only the streams that are piped are kept."""
    with ExitStack() as stack:
        files = {name: stack.enter_context(tempfile.TemporaryFile("w+")) for name in ("stdin", "stdout", "stderr")}
        files["stdin"].write(stdin)
        files["stdin"].seek(0)
        piped = {name: files[name] for name in ("stdout", "stderr") if options.get(name) == subprocess.PIPE}
        if options.get("stderr") == subprocess.STDOUT:
            options["stderr"] = files["stdout"]
        start = subprocess.Popen if options.get("cold") else popen
        given = {name: options.get(name) for name in ("cwd", "env", "stdout", "stderr")}
        process = start(words, stdin=files["stdin"], **given | piped)
        stack.callback(process.kill)
        process.wait(timeout)
        texts = {name: (file.seek(0), file.read())[1] for name, file in piped.items()}
        return subprocess.CompletedProcess(words, process.returncode, **texts)


@contextmanager
def forked_workers():
    """While this is open, the workers that volo starts are forks too, and so is the Action's gate."""
    from unittest.mock import patch

    forking = SimpleNamespace(**vars(subprocess) | {"Popen": popen, "run": run})
    with (
        patch("volo_computeruse.workers.supervisor.subprocess", forking),
        patch("volo_computeruse.report.action.command.subprocess", forking),
    ):
        yield


def _python_settings(variables):
    found = {name: value for name, value in variables.items() if name.startswith(_READ_AT_START)}
    return {"PYTHONHASHSEED": "0"} | found


class Fork:
    """As much of `Popen` as volo and `commands.py` use. Streams are binary."""

    def __init__(self, words, *, stdin=None, stdout=None, stderr=None, cwd=None, env=None, start_new_session=False):
        self.args, self.returncode = words, None
        self.stdin, self.stdout, self.stderr = None, None, None
        streams = [self._stream(number, given) for number, given in enumerate((stdin, stdout, stderr))]
        request = {
            "words": list(map(str, words[1:])),
            "cwd": os.path.abspath(cwd or "."),
            "env": dict(env or os.environ),
            "session": start_new_session,
        }
        self._line = socket.socket(socket.AF_UNIX)
        self._line.connect(_template())
        socket.send_fds(self._line, [b"!"], streams)
        self._line.sendall(json.dumps(request).encode() + b"\n")
        for stream in streams:
            os.close(stream)
        self.pid = _receive(self._line)

    def _stream(self, number, given):
        if given == subprocess.DEVNULL:
            return os.open(os.devnull, os.O_RDWR)
        if given != subprocess.PIPE:
            return os.dup(number if given is None else given.fileno())
        reader, writer = os.pipe()
        ours, theirs, mode = (reader, writer, "rb") if number else (writer, reader, "wb")
        setattr(self, ("stdin", "stdout", "stderr")[number], os.fdopen(ours, mode))
        return theirs

    def wait(self, timeout=None):
        if self.returncode is None:
            if not select.select([self._line], [], [], timeout)[0]:
                raise subprocess.TimeoutExpired(self.args, timeout)
            with self._line:
                self.returncode = _receive(self._line)
        return self.returncode

    def poll(self):
        with suppress(subprocess.TimeoutExpired):
            return self.wait(0)

    def kill(self):
        if self.poll() is None:
            with suppress(ProcessLookupError):
                os.kill(self.pid, signal.SIGKILL)


def _receive(line):
    return int(line.recv(12, socket.MSG_WAITALL))


def command(words):
    """For a library that starts the process itself: a small program that stands for the fork."""
    return [sys.executable, "-IS", __file__, _template(), *words]


def pytest_configure(config):
    """All of xdist's workers share one template."""
    if getattr(config.option, "numprocesses", 0):
        _template()


def _template():
    """It ends when this process does, and so closes its input."""
    if address := _start_variables.get(_ADDRESS):
        return address
    folder = tempfile.TemporaryDirectory(prefix="forks")
    address = os.environ[_ADDRESS] = _start_variables[_ADDRESS] = os.path.join(folder.name, "socket")
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind(address)
        listener.listen()
        process = subprocess.Popen(
            [sys.executable, "-m", "tests.support.template", str(listener.fileno())],
            cwd=os.path.join(os.path.dirname(__file__), "../.."),
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            pass_fds=[listener.fileno()],
            env={"PYTHONHASHSEED": "0"} | _start_variables,  # as a worker has it
        )
    atexit.register(lambda: (process.communicate(), folder.cleanup()))
    return address


if __name__ == "__main__":
    _start_variables[_ADDRESS] = sys.argv[1]
    sys.exit(Fork(sys.argv[2:]).wait())
