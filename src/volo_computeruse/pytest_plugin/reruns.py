"""Tests that take more than one attempt: live after a gap, and under each fault. Only one attempt is reported."""

from collections.abc import Sequence
from typing import NamedTuple, cast

import pytest
from _pytest.runner import runtestprotocol  # pytest has no public way to run a test without reporting it

from ..core.errors import VoloError
from ..runner.recorded_faults import RecordedFaults, check_faults
from .attempt import ATTEMPT, DRAFT, Attempt, has_a_page, is_marked_live, may_go_live, starts_live
from .failures import leave_evidence
from .hooks import NEXT_ATTEMPT, fail
from .keeping import conclude
from .recordings import command, note
from .settings import faults_of, is_written_for_faults

_LISTED = 12


def pytest_sessionstart(session: pytest.Session) -> None:
    try:
        check_faults(list(filter(None, [session.config.option.volo_faults])))
    except VoloError as error:
        raise pytest.UsageError(f"--volo-faults: {error}") from None


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_protocol(item: pytest.Item, nextitem: pytest.Item | None) -> bool | None:
    option = item.config.option
    is_wanted = option.volo_verify or option.volo_record == "new" or faults_of(item)
    if not (is_wanted and has_a_page(item)) or is_marked_live(item):
        return None
    item.ihook.pytest_runtest_logstart(nodeid=item.nodeid, location=item.location)
    attempts = Attempts(item)
    shown = attempts.judged()
    try:
        conclude(item, shown.reports[-1])
    except VoloError as error:
        fail(shown.deciding, str(error))
    if shown.deciding.failed:
        shown.reports[-1].user_properties += leave_evidence(item, shown.attempt, shown.deciding)
    attempts.finish(shown, nextitem)
    for report in shown.reports:
        item.ihook.pytest_runtest_logreport(report=report)
    item.ihook.pytest_runtest_logfinish(nodeid=item.nodeid, location=item.location)
    return True


class Made(NamedTuple):
    attempt: Attempt
    reports: list[pytest.TestReport]

    @property
    def deciding(self) -> pytest.TestReport:
        """The first that failed, or else the last before the teardown."""
        return next((report for report in self.reports if report.failed), self.reports[-2])


class Attempts:
    def __init__(self, item: pytest.Item) -> None:
        self._item = item

    def judged(self) -> Made:
        item, entries, expects_trouble = self._item, faults_of(self._item), is_written_for_faults(self._item)
        clean = self.make(Attempt(live=starts_live(item)))
        if clean.attempt.gaps and item.config.option.volo_record == "new" and not expects_trouble:
            clean = self.make(Attempt(live=True, adds=True))
        recording = clean.attempt.replayed or item.stash.get(DRAFT, None)
        if not (entries and recording) or clean.attempt.skipped or not (expects_trouble or clean.deciding.passed):
            return clean
        try:
            check_faults(entries)
        except VoloError as error:
            fail(clean.deciding, f"volo_faults: {error}")
            return clean
        return self._under_faults(RecordedFaults(recording).runs(entries), entries, clean)

    def make(self, attempt: Attempt) -> Made:
        """Fixtures that are wider than the test stay up."""
        item, attempt.is_the_only_one = self._item, False
        item.stash[NEXT_ATTEMPT] = attempt
        item._report_sections.clear()
        properties = list(item.user_properties)
        reports = runtestprotocol(item, log=False, nextitem=cast(pytest.Item, item.parent))
        item.user_properties[:] = properties
        del item.stash[NEXT_ATTEMPT]
        return Made(attempt, reports)

    def finish(self, shown: Made, nextitem: pytest.Item | None) -> None:
        """Tear down what the next test does not share."""
        setup_state = self._item.session._setupstate
        call = pytest.CallInfo.from_call(lambda: setup_state.teardown_exact(nextitem), "teardown")
        if call.excinfo:
            fail(shown.reports[-1], str(self._item.repr_failure(call.excinfo)))
        del self._item.stash[ATTEMPT]

    def _under_faults(self, runs: Sequence[str], entries: Sequence[str], clean: Made) -> Made:
        item, shown, failing, struck = self._item, clean, list[str](), 0
        for faults in runs:
            made = self.make(Attempt(live=False, faults=faults))
            if (made.attempt.gaps or made.attempt.is_doubted) and may_go_live(item.config):
                made = self.make(Attempt(live=True, faults=faults, adds=True))
            missed = made.attempt.witness.missed if made.attempt.witness else ""
            struck += not missed
            if missed and faults in entries and not made.deciding.failed:
                fail(made.deciding, f"{missed} never struck: the test has no such step, or the fault does not fit it")
            if not failing and (made.deciding.failed or faults in entries):
                shown = made
            failing += [faults] * made.deciding.failed
        note(shown.reports[-1], fault_runs=struck)
        if failing:
            listed = " ".join(failing[:_LISTED]) + f" and {len(failing) - _LISTED} more" * (len(failing) > _LISTED)
            shown.deciding.longrepr = (
                f"It fails under {len(failing)} of {len(runs)} faults: {listed}\n"
                f"This is the first: {command(item, faults=failing[0])}\n\n{shown.deciding.longreprtext}"
            )
        return shown
