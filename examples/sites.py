"""Starting and stopping the example sites, for tests, benchmarks and `make recordings`."""

import os
import secrets
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

SECRETS = {"shop": (), "django_admin": ("ADMIN_PASSWORD", "NEW_USER_PASSWORD"), "todo": (), "sqlite_admin": ()}


@contextmanager
def running_site(name: str) -> Iterator[str]:
    """Serve the site in the folder `name` on a free port, and give its base URL.

    Secrets that are not set are made up, and stay in `os.environ` for agents to read until the site stops.
    """
    made_up = {variable: secrets.token_hex(12) for variable in SECRETS[name] if not os.environ.get(variable)}
    os.environ.update(made_up)
    command = [sys.executable, str(Path(__file__).resolve().parent / name / "app.py"), "--port", "0"]
    try:
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
            try:
                assert server.stdout is not None
                if not (base_url := server.stdout.readline().strip()):
                    raise RuntimeError(f"the example site {name} ended before it printed its URL")
                yield base_url
            finally:
                server.terminate()
    finally:
        for variable in made_up:
            os.environ.pop(variable, None)
