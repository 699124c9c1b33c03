"""What to say of an offline run under `slow_reply` or `failed_request` that went beyond the recording."""

from collections.abc import Sequence
from contextlib import suppress

from ..config.task import Task
from ..core.errors import VoloError
from ..faults import BUILT_IN, Fault
from ..faults.site_requests import RequestFault, SlowReply
from ..judge.results import Run
from ..judge.rules import Finding, Rule
from .live_site import LiveSite

NAMES = [name for name, kind in BUILT_IN.items() if issubclass(kind, RequestFault)]
_MAY_BE_IGNORED = "If the page ignores a second press while its request is out, `volo record` finds that out."


def explain(run: Run, faults: Sequence[Fault], task: Task, site: LiveSite, *, is_recording: bool) -> None:
    if not (steps := [each.struck_at for each in faults if isinstance(each, RequestFault) and each.struck_at]):
        return
    if run.rule is Rule.RETRIED_WRITE and not task.in_browser and not _obstacle(task, site):
        # It is only inferred that the press sends the write again, and many a page guards against that unseen.
        if is_recording:
            _end(run, Finding(Rule.UNRECORDED, what="only the site can say whether a second press sends it again"))
        elif any(isinstance(each, SlowReply) for each in faults):
            run.notes.append(_MAY_BE_IGNORED)
    elif run.rule is Rule.UNRECORDED and (why := _obstacle(task, site)):
        _end(run, Finding(Rule.UNRECORDABLE_TROUBLE, why=why, line=skip_line(task)))
        run.gap = None  # its advice would not help
    elif run.rule is Rule.UNRECORDED and run.step in steps:
        _end(run, Finding(Rule.UNSEEN_TROUBLE))


def skip_line(task: Task) -> str:
    return f"`skip: [{', '.join(dict.fromkeys([*task.skip, *NAMES]))}]`"


def _obstacle(task: Task, site: LiveSite) -> str:
    if not task.base_url:
        return "the task has no `base_url`"
    with suppress(VoloError):  # `reset` may need packages that only the recording machine has
        return site.obstacle()
    return ""


def _end(run: Run, finding: Finding) -> None:
    run.outcome, run.code, run.reason = finding.rule.outcome, finding.rule.code, str(finding)
