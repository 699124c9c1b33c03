"""The `volo` command. Each public module here is the command of its name, and imports the rest only when it runs."""

import gc
import pkgutil
import signal
import sys
from importlib import import_module
from io import TextIOWrapper

import typer

from ..core.errors import VoloError

BAD_INPUT = 2


def application() -> typer.Typer:
    app = typer.Typer(
        help="Record a browser agent once, replay it offline under faults, and get SHIP or NO-SHIP.",
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,  # it would print local variables, and so secrets
    )
    for module in pkgutil.iter_modules(__path__):
        if not module.name.startswith("_"):
            app.command(module.name.rstrip("_"))(import_module(f".{module.name}", __name__).command)
    return app


def main() -> None:
    gc.set_threshold(20_000)  # imports make much that lasts, and little garbage
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that workers are ended too
    if isinstance(sys.stdout, TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a page's text must not crash a terminal that lacks it
    try:
        application()()
    except VoloError as error:
        from ..report.text import plain

        print(f"error: {plain(str(error))}", file=sys.stderr)
        sys.exit(BAD_INPUT)
    finally:
        gc.freeze()  # or Python walks it all once more on the way out
