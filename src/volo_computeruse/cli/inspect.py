import json as jsonlib
from typing import Annotated

from typer import Option

from ..core.errors import VoloError
from ._options import RecordingFile
from ._outputs import HtmlPath, check_writable, write


def command(
    recording_file: RecordingFile,
    json: Annotated[bool, Option("--json", help="Print JSON instead of text.")] = False,
    html: HtmlPath = None,
) -> None:
    """List a recording's steps, screens and writes."""
    from ..report.inspection import describe, show_description
    from ..report.viewer import of_recording
    from ..store.recording import Recording

    check_writable(html)
    if html and html.exists() and recording_file.exists() and html.samefile(recording_file):
        raise VoloError(f"cannot write {html}: it is the recording")
    recording = Recording.load(recording_file)
    if html:
        write(html, of_recording(recording))
    if json:
        print(jsonlib.dumps(describe(recording), indent=2))
    elif not html:
        show_description(describe(recording))
