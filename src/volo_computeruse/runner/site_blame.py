"""Where a request failed: how much of the run's ending is the site's doing, and not the agent's."""

from collections.abc import Sequence

from ..core.trouble import LOST
from ..faults import Fault
from ..faults.site_requests import FailedRequest
from ..judge.rules import Finding, Rule
from ..judge.run import Judge
from .referee import Referee

LAST_CHANCE = 5.0
"""Seconds that a page gets, after the agent has finished, to own up to a failure."""


class SiteBlame:
    """For a run whose only fault failed a write."""

    def __init__(self, fault: FailedRequest, referee: Referee, judge: Judge) -> None:
        assert fault.met
        self._step, self._is_lost, self._referee, self._judge = fault.met, fault.trouble.name == LOST, referee, judge
        moments = referee.moments
        first = next(n for n, each in enumerate(moments) if each.step == fault.struck_at and each.action.is_step)
        self._struck, self._later = moments[first], moments[first + 1 :]

    @classmethod
    def of(cls, faults: Sequence[Fault], referee: Referee, judge: Judge | None) -> "SiteBlame | None":
        struck = [fault for fault in faults if fault.struck_at]
        fault = struck[0] if len(struck) == 1 else None
        if judge and isinstance(fault, FailedRequest) and fault.met and fault.met.fetched_write:
            return cls(fault, referee, judge)
        return None

    @property
    def never_told(self) -> bool:
        """The write failed, and all that the site has shown since is what it shows when the write lands."""
        return self._hides_it(until=None)

    def weigh(self, finding: Finding) -> tuple[Finding, str | None]:
        """How the run ends, and what it found out about the site."""
        rule, action = finding.rule, self._step.action.describe()
        hid = f"when the write of {action} fails, the page looks just as it does when it lands"
        if rule is Rule.MISSING_WRITE and self.never_told and not self._judge.unshown(self._referee.site):
            return Finding(Rule.SITE_AT_FAULT, what=hid), hid
        if rule is Rule.REPEATED_WRITE and self._is_lost and not self._later:
            resent = f"when the reply to {action} is lost, the page sends the write again by itself"
            return Finding(Rule.SITE_AT_FAULT, what=resent), resent
        reload = next((each for each in self._later if each.outcome.loaded), None)
        has_hidden = rule.outcome != "gap" and reload and self._hides_it(until=reload.screens_before)
        return finding, hid if has_hidden else None

    def _hides_it(self, until: int | None) -> bool:
        if self._is_lost or len(self._struck.outcome.dialogs) < len(self._step.dialogs):  # no alert of success
            return False
        part = slice(self._struck.screens_before, until)
        return self._judge.goes_on_as_ever(self._step.shows, self._referee.site, part)
