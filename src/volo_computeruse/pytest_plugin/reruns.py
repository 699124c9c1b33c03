"""Tests that take more than one attempt: live after a gap, and under each fault. Only one attempt is reported."""

from collections.abc import Sequence
from typing import Any, cast

import pytest
from _pytest.runner import runtestprotocol  # pytest has no public way to run a test without reporting it

from ..core.errors import VoloError
from ..runner.recorded_faults import RecordedFaults, check_faults
from .attempt import ATTEMPT, Attempt, has_a_page, is_marked_live, may_go_live, starts_live
from .hooks import NEXT_ATTEMPT, fail
from .keeping import conclude
from .recordings import command, note
from .settings import faults_of, is_written_for_faults

Reports = list[pytest.TestReport]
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
    reports = attempts.judged()
    try:
        conclude(item, reports[-1])
    except VoloError as error:
        fail(_deciding(reports), str(error))
    attempts.finish(reports[-1], nextitem)
    for report in reports:
        item.ihook.pytest_runtest_logreport(report=report)
    item.ihook.pytest_runtest_logfinish(nodeid=item.nodeid, location=item.location)
    return True


class Attempts:
    def __init__(self, item: pytest.Item) -> None:
        self._item, self._facts = item, dict[str, Any]()

    def judged(self) -> Reports:
        item, entries = self._item, faults_of(self._item)
        attempt, reports = self.make(Attempt(live=starts_live(item)))
        expects_trouble = is_written_for_faults(item)
        if attempt.gaps and item.config.option.volo_record == "new" and not expects_trouble:
            attempt, reports = self.make(Attempt(live=True, adds=True))
        recording = attempt.replayed or attempt.recorded
        if not (entries and recording) or attempt.skipped or not (expects_trouble or _all_passed(reports)):
            return reports
        try:
            runs = RecordedFaults(recording).runs(entries)
            check_faults(runs)
        except VoloError as error:
            fail(_deciding(reports), f"volo_faults: {error}")
            return reports
        return self._under_faults(runs, entries, reports)

    def make(self, attempt: Attempt) -> tuple[Attempt, Reports]:
        """Fixtures that are wider than the test stay up."""
        item, attempt.is_the_only_one = self._item, False
        item.stash[NEXT_ATTEMPT] = attempt
        item._report_sections.clear()
        item.user_properties.clear()
        reports = runtestprotocol(item, log=False, nextitem=cast(pytest.Item, item.parent))
        del item.stash[NEXT_ATTEMPT]
        return attempt, reports

    def finish(self, last: pytest.TestReport, nextitem: pytest.Item | None) -> None:
        session = self._item.session
        following = None if session.shouldfail or session.shouldstop else nextitem
        call = pytest.CallInfo.from_call(lambda: session._setupstate.teardown_exact(following), "teardown")
        if call.excinfo:
            fail(last, str(self._item.repr_failure(call.excinfo)))
        note(last, **self._facts)
        del self._item.stash[ATTEMPT]

    def _under_faults(self, runs: Sequence[str], entries: Sequence[str], clean: Reports) -> Reports:
        item, failed, shown, struck = self._item, dict[str, Reports](), clean, 0
        for faults in runs:
            attempt, reports = self.make(Attempt(live=False, faults=faults))
            if attempt.gaps and may_go_live(item.config):
                attempt, reports = self.make(Attempt(live=True, faults=faults, adds=True))
            missed = attempt.witness.missed if attempt.witness else ""
            if missed and faults in entries:
                fail(
                    _deciding(reports),
                    f"{missed} never struck: it does not fit that step, or the test has no such step",
                )
            struck += not missed
            if any(report.failed for report in reports):
                failed[faults] = reports
            elif faults in entries:
                shown = reports
        self._facts["fault_runs"] = struck
        if not failed:
            return shown
        first, *others = failed
        listed = ", ".join(others[:_LISTED]) + f" and {len(others) - _LISTED} more" * (len(others) > _LISTED)
        heading = (
            f"It fails under {len(failed)} of {len(runs)} faults, first {first}{f', and also {listed}' * bool(others)}."
        )
        report = _deciding(failed[first])
        report.longrepr = f"{heading}\nTo run it again: {command(item, faults=first)}\n\n{report.longreprtext}"
        return failed[first]


def _all_passed(reports: Reports) -> bool:
    return all(report.passed for report in reports)


def _deciding(reports: Reports) -> pytest.TestReport:
    """The first that failed, or else the test's own."""
    return next((report for report in reports if report.failed), reports[-2])
