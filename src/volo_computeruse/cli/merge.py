from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from ..core.errors import VoloError
from ._options import JsonPath
from ._outputs import (
    Accepted,
    BaselinePath,
    HtmlPath,
    JunitPath,
    MarkdownPath,
    NoWorse,
    Outputs,
    check_not_input,
    check_writable,
)


def command(
    files: Annotated[list[Path], Argument(metavar="FILE...", help="The JSON report of each shard, or recordings.")],
    output: Annotated[Path | None, Option(help="Join recordings, and write the result here.")] = None,
    json: JsonPath = None,
    markdown: MarkdownPath = None,
    html: HtmlPath = None,
    junit: JunitPath = None,
    baseline: BaselinePath = None,
    no_worse: NoWorse = False,
    accept: Accepted = None,
) -> None:
    """Join the reports of `volo gate --shard`, and give the verdict. Or join recordings of one task."""
    from ..commands.merge import merge, read_report

    if output or any(path.suffix.lower() == ".volo" for path in files):
        if not output or len(files) < 2 or any((json, markdown, html, junit, baseline, no_worse, accept)):
            raise VoloError("to join recordings, give two or more and --output PATH, and no other option")
        _merge_recordings(files, output)
        return
    outputs = Outputs(
        json=json, markdown=markdown, html=html, junit=junit, baseline=baseline, no_worse=no_worse, accept=accept
    )
    for shard in files:
        for path in outputs.paths:
            check_not_input(path, shard, "report of a shard")
    report = merge([read_report(path) for path in files], with_films=bool(html))
    outputs.deliver(report)
    raise Exit(report.exit_status)


def _merge_recordings(files: list[Path], output: Path) -> None:
    from functools import reduce

    from ..commands.merge_recordings import merge_recordings
    from ..commands.outline import outline
    from ..core.errors import RecordingError
    from ..report.recordings import tape_size
    from ..report.terminal import say
    from ..report.text import count
    from ..store.recording import Recording

    check_writable(output)
    try:
        if output.is_file() and output.stat().st_size and output.suffix.lower() != ".volo":
            Recording.load(output)
    except RecordingError as error:
        raise VoloError(f"cannot write {output}: it is there already, and is no recording") from error
    merged = reduce(merge_recordings, map(Recording.load, files))
    merged.save(output)
    tape = f", {tape_size(outline(merged))}" if merged.samples else ""
    say(f"Merged {len(files)} recordings into {output}: {count(len(merged.runs), 'episode')}{tape}.")
