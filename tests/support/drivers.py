"""Playwright's driver, kept running from one use to the next.

Each start of Playwright starts a Node program, which takes half a second to load and then runs cold. Here it starts
`lend` instead, which hands its input, output, folder and variables to a real driver that is idle. That serves one
client at a time, and closes the client's browsers when it leaves, as ever.
"""

import fcntl
import json
import os
import signal
import socket
import sys
from itertools import count

_MEMORY = "/dev/shm"
_READ_AT_START = {"PLAYWRIGHT_BROWSERS_PATH", "DEBUG", "NODE_OPTIONS"}


def pytest_configure(config):
    from importlib.resources import files
    from pathlib import Path
    from shlex import join
    from shutil import disk_usage
    from tempfile import TemporaryDirectory

    if sys.platform != "linux" or "PLAYWRIGHT_NODEJS_PATH" in os.environ:  # pipes are handed over through /proc
        return
    config.add_cleanup((folder := TemporaryDirectory(prefix="drivers")).cleanup)
    # Chromium keeps its profile and its shared memory in the temporary folder, which costs less in memory.
    has_room = os.access(_MEMORY, os.W_OK) and disk_usage(_MEMORY).free > 2 << 30
    config.add_cleanup(
        (scratch := TemporaryDirectory(dir=_MEMORY if has_room else None, ignore_cleanup_errors=True)).cleanup
    )
    driver, program = files("playwright") / "driver", Path(folder.name, "node")
    words = [sys.executable, "-IS", __file__, folder.name, scratch.name, str(os.getpid()), str(driver)]
    program.write_text(f'#!/bin/sh\nexec {join(words)} "$@"\n')
    program.chmod(0o755)
    os.environ["PLAYWRIGHT_NODEJS_PATH"] = str(program)


def lend(folder, scratch, owner, driver, *words):
    is_usual = words == (f"{driver}/package/cli.js", "run-driver") and _READ_AT_START.isdisjoint(os.environ)
    if not is_usual:
        os.execv(node := f"{os.path.dirname(words[0])}/../node", [node, *words])
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # as the driver does
    for number in count():
        try:
            fcntl.flock(os.open(f"{folder}/{number}.lock", os.O_CREAT | os.O_RDWR), fcntl.LOCK_EX | fcntl.LOCK_NB)
            break
        except BlockingIOError:
            continue
    with socket.socket(socket.AF_UNIX) as line:
        if line.connect_ex(address := f"{folder}/{number}"):
            _start(address, scratch, owner, driver)
            line.connect(address)
        env = {"TMPDIR": scratch} | dict(os.environ)
        line.sendall(json.dumps({"pid": os.getpid(), "cwd": os.getcwd(), "env": env}).encode() + b"\n")
        line.recv(1)


def _start(address, scratch, owner, driver):
    from contextlib import suppress
    from subprocess import DEVNULL, run

    with suppress(FileNotFoundError):
        os.unlink(address)
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind(address)
        listener.listen()
        script, number = __file__.replace(".py", ".cjs"), listener.fileno()
        words = ["setsid", "--fork", f"{driver}/node", script, f"{driver}/package", str(number), owner]
        env = os.environ | {"TMPDIR": scratch}
        run(words, env=env, stdin=DEVNULL, stdout=DEVNULL, stderr=DEVNULL, pass_fds=[number], check=True)


if __name__ == "__main__":
    lend(*sys.argv[1:])
