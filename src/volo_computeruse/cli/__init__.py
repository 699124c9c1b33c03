"""The `volo` command. Each public module here is the command of its name, and imports the rest only when it runs."""

import gc
import pkgutil
import sys
from importlib import import_module
from typing import Annotated, Any

import typer
from typer.core import TyperCommand, TyperOption

from ..core.defects import explained
from ..core.errors import VoloError
from ..report.exits import ending_plainly


class _Command(TyperCommand):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        """Of an option that is given twice, the parser would keep the last without a word."""
        given = self.make_parser(ctx).parse_args(list(args))[2]
        for option in given:
            if isinstance(option, TyperOption) and not (option.multiple or option.is_flag) and given.count(option) > 1:
                raise VoloError(f"{option.opts[0]} takes one value, and is given several; run volo once for each")
        return super().parse_args(ctx, args)

    def invoke(self, ctx: Any) -> Any:
        try:
            return super().invoke(ctx)
        except (EOFError, BrokenPipeError) as error:  # for these, Typer would exit with 1
            raise explained(error) from error


def _show_version(is_asked: bool) -> None:
    if is_asked:
        from importlib.metadata import version

        print(f"volo {version('volo-computeruse')}")
        raise typer.Exit


def _volo(
    _: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version and exit.")
    ] = False,
) -> None:
    pass


def application() -> typer.Typer:
    app = typer.Typer(
        help="Record a browser agent once, replay it offline under faults, and get SHIP or NO-SHIP.",
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,  # it would print local variables, and so secrets
    )
    app.callback()(_volo)
    for module in pkgutil.iter_modules(__path__):
        if not module.name.startswith("_"):
            app.command(module.name.rstrip("_"), cls=_Command)(import_module(f".{module.name}", __name__).command)
    return app


def main() -> None:
    gc.set_threshold(20_000)  # imports make much that lasts, and little garbage
    try:
        with ending_plainly(_tell):
            application()()
    finally:
        gc.freeze()  # or Python walks it all once more on the way out


def _tell(message: str) -> None:
    from ..report.text import plain

    print(f"error: {plain(message)}", file=sys.stderr)
