"""Arguments that several commands take."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

TaskFile = Annotated[Path, Argument(metavar="TASK", help="A task file.", show_default=False)]
RecordingFile = Annotated[Path, Argument(metavar="RECORDING", help="A .volo file.", show_default=False)]
AgentName = Annotated[
    str | None, Option("--agent", help="Use this agent instead of the task's: file.py:name, module:name or a flow.")
]
BaseUrl = Annotated[str | None, Option("--base-url", help="Where the site is, instead of the task's base_url.")]
Seed = Annotated[int, Option("--seed", help="Varies the faults' wording and placement, and seeds `random`.")]
JsonPath = Annotated[Path | None, Option("--json", help="Write the JSON report here.")]
EnvName = Annotated[str | None, Option("--env", help="One of the task's `environments`.")]
FlowMode = Annotated[Literal["strict", "smart"] | None, Option("--mode", help="For flows that do not set their own.")]
BrowserName = Annotated[
    str | None, Option("--browser", help="chromium (the default), firefox, webkit, or a channel such as chrome.")
]
Force = Annotated[bool, Option("--force", help="Replace a file that exists.")]
ModelSource = Annotated[Literal["tape", "live"], Option("--model", help="`live` sends model calls upstream.")]
MaxModelCalls = Annotated[int | None, Option("--max-model-calls", min=0, help="Stop after this many live model calls.")]
