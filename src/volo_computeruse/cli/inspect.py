import json as jsonlib
from typing import Annotated

from typer import Option

from ._options import RecordingFile


def command(
    recording_file: RecordingFile,
    json: Annotated[bool, Option("--json", help="Print JSON instead of text.")] = False,
) -> None:
    """List a recording's steps, screens and writes."""
    from ..report.inspection import describe, show_description
    from ..store.recording import Recording

    description = describe(Recording.load(recording_file))
    if json:
        print(jsonlib.dumps(description, indent=2))
    else:
        show_description(description)
