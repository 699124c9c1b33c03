from pathlib import Path
from typing import Annotated

from typer import Argument, Exit

from ._options import JsonPath
from ._outputs import check_writable, write


def command(
    shards: Annotated[list[Path], Argument(metavar="REPORT...", help="The JSON report of each shard.")],
    json: JsonPath = None,
) -> None:
    """Join the reports of `volo gate --shard`, and give the verdict."""
    from ..gate.merging import merge, read_report
    from ..gate.results import EXIT_STATUS
    from ..report.terminal import show_report

    check_writable(json)
    report = merge([read_report(path) for path in shards])
    if json:
        write(json, report.model_dump_json(indent=2) + "\n")
    show_report(report)
    raise Exit(EXIT_STATUS[report.verdict])
