"""Python processes that start at once: each is a fork of one template process, which has already imported volo.

Most of a short `volo` command is imports, made once for the command and again for its worker. A fork skips them,
and still has its own folder, variables, streams and exit status, so nothing that it does reaches the next test.
"""

import atexit
import gc
import json
import os
import pkgutil
import runpy
import select
import signal
import socket
import subprocess
import sys
import tempfile
import traceback
import warnings
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from importlib import import_module
from types import SimpleNamespace
from unittest.mock import patch

_READ_AT_START = ("PYTHON", "LC_", "LANG", "TZ")
# These import an extra. Whether Playwright is imported even decides the class of a page's errors.
_LEFT_OUT = ("__main__", "pytest_plugin", "adapters.anthropic", "adapters.openai", "adapters.mcp", "workers.cluster")
_EXTRAS = {"playwright", "anthropic", "openai", "mcp", "distributed"}
_address = None
"""The template's socket, within the template and its forks."""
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
        self._line.connect(_address or _template())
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


def _send(line, number):
    line.sendall(b"%12d" % number)


def _receive(line):
    return int(line.recv(12, socket.MSG_WAITALL))


@cache
def _template():
    """It ends when this process does, and so closes its input."""
    folder = tempfile.TemporaryDirectory(prefix="forks")
    address = os.path.join(folder.name, "socket")
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind(address)
        listener.listen()
        process = subprocess.Popen(
            [sys.executable, "-P", __file__, str(listener.fileno())],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            pass_fds=[listener.fileno()],
            env={"PYTHONHASHSEED": "0"} | _start_variables,  # as a worker has it
        )
    atexit.register(lambda: (process.communicate(), folder.cleanup()))
    return address


def _import_volo():
    """Returns the copies of the environment that its modules took."""
    from pydantic import BaseModel

    import volo_computeruse

    sys.modules.update(dict.fromkeys(_EXTRAS))
    for found in pkgutil.walk_packages(volo_computeruse.__path__, "volo_computeruse.", onerror=lambda _: None):
        if not any(name in found.name for name in _LEFT_OUT):
            with suppress(ImportError):
                import_module(found.name)
    for name in _EXTRAS:
        del sys.modules[name]
    modules = [module for name, module in sys.modules.items() if name.startswith("volo_computeruse")]
    values, variables = [value for module in modules for value in vars(module).values()], dict(os.environ)
    for value in values:
        if isinstance(value, type) and issubclass(value, BaseModel) and value is not BaseModel:
            value.model_rebuild(raise_errors=False)  # or each fork builds the validators that it needs
    return [value for value in values if type(value) is dict and value == variables]


def _serve(listener):
    global _address
    _address = listener.getsockname()
    gc.disable()
    copies = _import_volo()
    gc.freeze()
    signal.signal(signal.SIGCHLD, _reap)
    while listener in select.select([listener, sys.stdin], [], [])[0]:
        with listener.accept()[0] as line:
            streams = socket.recv_fds(line, 1, 3)[1]
            with line.makefile() as text:
                request = json.loads(text.readline())
            if os.fork() == 0:
                listener.close()
                _supervise(line, streams, request, copies)
            for stream in streams:
                os.close(stream)


def _reap(*_):
    with suppress(ChildProcessError):
        while os.waitpid(-1, os.WNOHANG)[0]:
            pass


def _supervise(line, streams, request, copies):
    """Only a parent learns an exit status, and the template must not wait."""
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    try:
        if (pid := os.fork()) == 0:
            if request["session"]:
                os.setsid()
            _send(line, os.getpid())
            line.close()
            os._exit(_run(streams, request, copies))
        for stream in streams:
            os.close(stream)
        _send(line, os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]))
    finally:
        os._exit(1)


def _run(streams, request, copies):
    for number, stream in enumerate(streams):
        os.dup2(stream, number)
        os.close(stream)
    sys.stdin, sys.stdout = open(0, closefd=False), open(1, "w", closefd=False)  # noqa: SIM115
    sys.stderr = open(2, "w", buffering=1, errors="backslashreplace", closefd=False)  # noqa: SIM115
    os.chdir(request["cwd"])
    for variables in (os.environ, *copies):
        variables.clear()
        variables.update(request["env"])
    words = request["words"]
    sys.path[:0] = [] if words[0] == "-P" else [request["cwd"]]
    module, *arguments = words[words.index("-m") + 1 :]
    sys.argv, tempfile.tempdir = [module, *arguments], None
    warnings.filterwarnings("ignore", ".* found in sys.modules", RuntimeWarning)
    gc.enable()
    status = 0
    try:
        with forked_workers():
            runpy.run_module(module, run_name="__main__", alter_sys=True)
    except SystemExit as end:
        status = end.code or 0
    except BaseException:
        traceback.print_exc()
        status = 1
    atexit._run_exitfuncs()
    sys.stdout.flush(), sys.stderr.flush()
    return status


if __name__ == "__main__":
    _serve(socket.socket(fileno=int(sys.argv[1])))
