"""The process that `forks.py` forks. It has volo imported, and the large libraries ready to be."""

import atexit
import gc
import json
import os
import pkgutil
import runpy
import select
import signal
import socket
import sys
import tempfile
import traceback
import warnings
from contextlib import suppress
from importlib import import_module
from importlib.machinery import ModuleSpec

from tests.support.forks import forked_workers

# These import an extra.
_LEFT_OUT = ("__main__", "pytest_plugin", "adapters.anthropic", "adapters.openai", "adapters.mcp", "workers.cluster")
_EXTRAS = {"playwright", "anthropic", "openai", "mcp", "distributed"}
_LIBRARIES = (
    "playwright.sync_api",
    "playwright.async_api",
    "anthropic.resources",
    "openai.resources",
    "mcp.server.stdio",
    "playwright._impl.protocol_channels",
    "playwright._impl.local_utils",
    "httpcore2",
    "pytest",
    "unittest.mock",
    "typer._adapters",
    "rich.markdown",
    "rich._emoji_codes",
    "tinycss2",
    "regress",
)


class Shelf:
    """Keeps the extras out of sight until they are imported, since that decides the class of a page's errors."""

    def __init__(self):
        self._packages = {name: {} for name in _EXTRAS if name in sys.modules}
        for name in list(sys.modules):
            if (modules := self._packages.get(name.partition(".")[0])) is not None:
                modules[name] = sys.modules.pop(name)

    def find_spec(self, name, *_):
        return ModuleSpec(name, self) if name in self._packages else None

    def create_module(self, spec):
        return None

    def exec_module(self, module):
        sys.modules.update(self._packages.pop(module.__name__))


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
    gc.disable()
    copies = _import_volo()
    for name in _LIBRARIES:
        with suppress(ImportError):  # a library's own modules come and go
            import_module(name)
    import_module("PIL.Image").init()
    import_module("volo_computeruse.core.http")._certificates()
    sys.meta_path.insert(0, Shelf())
    del sys.path[0], sys.modules["tests"], sys.modules["tests.support"]
    gc.freeze()
    lines = {}
    signal.signal(signal.SIGCHLD, lambda *_: _reap(lines))
    while listener in select.select([listener, sys.stdin], [], [])[0]:
        line = listener.accept()[0]
        streams = socket.recv_fds(line, 1, 3)[1]
        with line.makefile() as text:
            request = json.loads(text.readline())
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGCHLD])  # until it is known whom to tell
        if (pid := os.fork()) == 0:
            try:
                signal.signal(signal.SIGCHLD, signal.SIG_DFL)
                signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGCHLD])
                if request["session"]:
                    os.setsid()
                _send(line, os.getpid())
                for each in (listener, line, *lines.values()):
                    each.close()
                os._exit(_run(streams, request, copies))
            finally:
                os._exit(1)
        lines[pid] = line
        signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGCHLD])
        for stream in streams:
            os.close(stream)


def _reap(lines):
    with suppress(ChildProcessError):
        while (ended := os.waitpid(-1, os.WNOHANG))[0]:
            with lines.pop(ended[0]) as line, suppress(OSError):
                _send(line, os.waitstatus_to_exitcode(ended[1]))


def _send(line, number):
    line.sendall(b"%12d" % number)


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
