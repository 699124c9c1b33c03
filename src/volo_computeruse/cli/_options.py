"""Arguments that several commands take."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Argument, Option

from ..core.errors import VoloError

if TYPE_CHECKING:
    from ..config.task import Task

TaskFile = Annotated[Path, Argument(metavar="TASK", help="A task file.", show_default=False)]
RecordingFile = Annotated[Path, Argument(metavar="RECORDING", help="A .volo file.", show_default=False)]
AgentName = Annotated[
    str | None, Option("--agent", help="Use this agent instead of the task's: file.py:name, module:name or a flow.")
]
BaseUrl = Annotated[str | None, Option("--base-url", help="Where the site is, instead of the task's base_url.")]
Seed = Annotated[int, Option("--seed", help="Varies the faults' wording and placement, and seeds `random`.")]
Thorough = Annotated[bool, Option("--thorough", help="Try every look at every step, with no budget.")]
JsonPath = Annotated[Path | None, Option("--json", help="Write the JSON report here.")]
EnvName = Annotated[str | None, Option("--env", help="One of the task's `environments`.")]
CaseName = Annotated[str | None, Option("--case", help="One of the task's `cases`.")]
Variables = Annotated[
    list[str] | None, Option("--var", metavar="NAME=VALUE", help="Set a variable of the task or its flow. Repeatable.")
]
FlowMode = Annotated[Literal["strict", "smart"] | None, Option("--mode", help="For flows that do not set their own.")]
BrowserName = Annotated[
    str | None, Option("--browser", help="chromium (the default), firefox, webkit, or a channel such as chrome.")
]
Force = Annotated[bool, Option("--force", help="Replace a file that exists.")]
ModelSource = Annotated[Literal["tape", "live"], Option("--model", help="`live` sends model calls upstream.")]
MaxModelCalls = Annotated[int | None, Option("--max-model-calls", min=0, help="Stop after this many live model calls.")]


def check_heeded(tasks: Sequence["Task"], *, live: bool) -> None:
    """Refuse an option that no run would heed, since the verdict would seem to cover it."""
    if "mode" in tasks[0].overrides and not any(task.flow_file for task in tasks):
        raise VoloError("--mode is for flows, and no agent here is one; leave it out")
    for task in () if live else tasks:
        if task.browser != "chromium" and not task.in_browser:
            raise VoloError(
                f"--browser {task.browser} would not be judged: {task.path} is replayed with no browser."
                " Add --live, or leave --browser out"
            )


ResetName = Annotated[
    str | None, Option("--reset", help="The function that restores this site, named as in the task: file.py:name.")
]
