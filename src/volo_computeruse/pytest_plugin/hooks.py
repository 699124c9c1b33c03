"""Around one attempt at a test: what it may reach, how it ended, and what its report says."""

from collections.abc import Generator
from contextlib import AbstractContextManager, nullcontext

import pytest

from ..core.errors import VoloError
from ..core.gap import UnseenAction
from ..page import Unsupported
from ..store.parts import PytestSetup
from . import obstacles
from .attempt import ATTEMPT, DRAFT, Attempt, is_marked_live, starts_live
from .failures import leave_evidence
from .keeping import add_to_draft, conclude
from .offline import noting_real_pages, refuse_real_fixtures, without_real_browsers
from .recordings import command, note, recording_path

__tracebackhide__ = True
NEXT_ATTEMPT = pytest.StashKey[Attempt]()


@pytest.hookimpl(wrapper=True)
def pytest_runtest_setup(item: pytest.Item) -> Generator[None, None, None]:
    item.stash[ATTEMPT] = item.stash.get(NEXT_ATTEMPT, None) or Attempt(live=starts_live(item))
    with _reach(item):
        return (yield)


class BeforeFixtures:
    """After a skip has had its say."""

    def pytest_runtest_setup(self, item: pytest.Item) -> None:
        if is_marked_live(item) and not item.stash[ATTEMPT].live:
            raise pytest.skip.Exception("it is marked volo_live, and this run is offline", _use_item_location=True)
        refuse_real_fixtures(item)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item: pytest.Item) -> Generator[None, None, None]:
    with _reach(item):
        yield
    attempt = item.stash[ATTEMPT]
    if (setup := _recorded_ending(attempt)).failed:
        pytest.fail(f"It passes offline, and that proves nothing. {_why_not(item, setup)}", pytrace=False)
    if attempt.faults in setup.failed_under:
        attempt.is_doubted, again = True, command(item, "once", attempt.faults)
        pytest.fail(f"It passes offline, and failed so on the site. Once it is mended, run `{again}`.", pytrace=False)
    if attempt.witness and attempt.witness.harm:
        pytest.fail(attempt.witness.harm, pytrace=False)


@pytest.hookimpl(wrapper=True, tryfirst=True)  # outermost, so that xfail has had its say
def pytest_runtest_makereport(
    item: pytest.Item, call: pytest.CallInfo[None]
) -> Generator[None, pytest.TestReport, pytest.TestReport]:
    report = yield
    attempt = item.stash[ATTEMPT]
    _note_ending(item, attempt, call)
    _fail_for_a_gap(attempt, call, report)
    if report.failed:
        _explain(item, attempt, report)
        if attempt.is_the_only_one:
            item.user_properties += leave_evidence(item, attempt, report)
    if call.when == "teardown":
        _finish(item, attempt, report)
    return report


def fail(report: pytest.TestReport, message: str) -> None:
    """Whatever the test made of it, xfail included."""
    later = f"\n\nAfter that:\n{report.longreprtext}" if report.failed else ""
    report.longrepr, report.outcome = message + later, "failed"
    vars(report).pop("wasxfail", None)


def _reach(item: pytest.Item) -> AbstractContextManager[None]:
    if not (attempt := item.stash[ATTEMPT]).live:
        return without_real_browsers()
    return nullcontext() if is_marked_live(item) else noting_real_pages(attempt)


def _note_ending(item: pytest.Item, attempt: Attempt, call: pytest.CallInfo[None]) -> None:
    attempt.finished |= call.when == "call" or (call.when == "setup" and call.excinfo is not None)
    if (raised := call.excinfo) is None:
        return
    if raised.errisinstance(pytest.skip.Exception):
        attempt.skipped = True
        return
    lines = [entry.lineno + 1 for entry in raised.traceback if entry.path == item.path]
    attempt.failure = attempt.failure or raised.typename + "".join(f" at {item.path.name}:{n}" for n in lines[-1:])
    if raised.errisinstance(Unsupported):
        attempt.obstacle = obstacles.UNSUPPORTED
    elif raised.errisinstance(obstacles.OwnBrowser):
        attempt.obstacle = obstacles.OWN_BROWSER


def _fail_for_a_gap(attempt: Attempt, call: pytest.CallInfo[None], report: pytest.TestReport) -> None:
    gaps, attempt.gaps_reported = attempt.gaps[attempt.gaps_reported :], len(attempt.gaps)
    if gaps and not (report.failed and call.excinfo and call.excinfo.errisinstance(UnseenAction)):
        fail(report, f"The test left its recording, so its result means nothing:\n{gaps[0]}")


def _recorded_ending(attempt: Attempt) -> PytestSetup:
    return (attempt.replayed and attempt.replayed.pytest) or PytestSetup()


def _why_not(item: pytest.Item, setup: PytestSetup) -> str:
    if setup.obstacle:
        return f"{setup.ending} {obstacles.ADVICE.get(setup.obstacle, '')}"
    return f"{setup.ending} Once it is mended, run `{command(item, 'once')}`. {obstacles.IF_OUR_FAULT}"


def _explain(item: pytest.Item, attempt: Attempt, report: pytest.TestReport) -> None:
    setup = PytestSetup(obstacle=attempt.obstacle) if attempt.obstacle else _recorded_ending(attempt)
    if not setup.ending or setup.ending in report.longreprtext:
        return
    if add_section := getattr(report.longrepr, "addsection", None):
        add_section("volo", _why_not(item, setup))
    else:
        report.longrepr = f"{report.longreprtext}\n\n{_why_not(item, setup)}"


def _finish(item: pytest.Item, attempt: Attempt, report: pytest.TestReport) -> None:
    if is_marked_live(item):
        note(report, obstacle=obstacles.MARKED)
    elif attempt.obstacle or (attempt.used_a_browser and not attempt.witness):
        note(report, obstacle=attempt.obstacle or obstacles.OWN_BROWSER)
    elif attempt.failure and (setup := _recorded_ending(attempt)).ending:
        note(report, obstacle=setup.obstacle or obstacles.FAILED)
    if attempt.replayed and DRAFT not in item.stash:
        note(report, use="replayed", path=str(recording_path(item)))
    try:
        add_to_draft(item, attempt)
        if attempt.is_the_only_one:
            conclude(item, report)
    except VoloError as error:
        fail(report, str(error))
    if attempt.is_the_only_one:  # pytest keeps every item to the end, and recordings are large
        attempt.witness = attempt.replayed = attempt.recorded = None
