"""What mends each kind of gap."""

from typing import NamedTuple

from ..core.gap import GapReason

INFERENCE_IS_OFF = "leave out `infer=False`, or use only the recorded actions and selectors"


class Remedies(NamedTuple):
    """The commands of whatever made the recording. The gate puts the task's path in place of `TASK`."""

    add: str = "volo record TASK"
    start_over: str = "volo record TASK --fresh"
    for_scripts: str = ", or set `replay: browser` for an agent that runs scripts"

    def fix(self, reason: GapReason, kind: str) -> str:
        if reason == "diverged":
            return f"mask what changes from run to run, or reset the site between runs; then `{self.start_over}`"
        return f"record it: `{self.add}` adds what the site does here{self.for_scripts * (kind == 'evaluate')}"


class OneRemedy(Remedies):
    """For a recording that no command of ours can add to."""

    def fix(self, reason: GapReason, kind: str) -> str:
        return self.add
