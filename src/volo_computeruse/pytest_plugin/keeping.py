"""What becomes of a live run: it is saved, found to be the same as the file, or checked against it."""

import os
import tempfile
from dataclasses import replace
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from ..commands.verify.runs import Departure, first_difference
from ..core.errors import VoloError
from ..core.writes import WritePolicy
from ..dom.diff import differences
from ..replay.graph import Graph
from ..store.contents import Role
from ..store.parts import PytestSetup
from ..store.recording import Episode, Recording
from . import obstacles
from .attempt import DRAFT, DRAWN, Attempt
from .pages import load
from .recordings import command, note, recording_path
from .settings import is_written_for_faults

_LISTED = 8


def add_to_draft(item: pytest.Item, attempt: Attempt) -> None:
    """A failing test is recorded too, so that it fails offline in the same way."""
    if not (run := attempt.recorded) or not attempt.finished:
        return
    if attempt.failure and not attempt.obstacle and _never_reached_the_site(run.reference):
        return
    assert run.pytest
    if not (attempt.faults or is_written_for_faults(item)):
        run.pytest.failed, run.pytest.failure = bool(attempt.failure), attempt.failure
    elif attempt.faults and attempt.failure:
        run.pytest.failed_under = [attempt.faults]
    run.pytest.obstacle = attempt.obstacle
    run.reference.label = attempt.faults
    # A run that drew new values has nothing in common with the old ones from there on.
    joins = attempt.adds and not run.pytest.failed and (attempt.faults or run.reference.draws == _draws(item))
    item.stash[DRAFT] = _extended(item, load(item), run) if joins else run


def _draws(item: pytest.Item) -> object:
    return load(item).reference.draws


def conclude(item: pytest.Item, report: pytest.TestReport) -> None:
    if (draft := item.stash.get(DRAFT, None)) is None:
        return
    del item.stash[DRAFT]
    path, failed = recording_path(item), _setup(draft).failed
    if item.config.option.volo_verify:
        if not failed:  # that has been said
            _verify(item, draft)
            note(report, use="verified", path=str(path))
        return
    old = _existing(path)
    if failed:
        note(report, obstacle=_setup(draft).obstacle or obstacles.FAILED)
    if failed and old and not _setup(old).failed:
        note(report, use="kept", path=str(path))
    elif old and _is_same(old, draft, item.stash.get(DRAWN, [])):
        note(report, use="unchanged", path=str(path), spare="" if failed else _set_aside(draft))
    else:
        draft.save(path)
        note(report, use="recorded", path=str(path))
    note(report, try_offline=not (failed or _setup(draft).obstacle or is_written_for_faults(item)))


def _verify(item: pytest.Item, draft: Recording) -> None:
    path, again = recording_path(item), f"`{command(item, 'all', item.config.option.volo_faults)}`"
    if not (recorded := _existing(path)):
        raise VoloError(f"The test passes, and there is no sound recording at {path}. Make it: {again}")
    if all(_context(recorded)) and _context(recorded) != _context(draft):
        raise VoloError(f"The test was recorded with other browser options. Record it again: {again}")
    if _setup(recorded).failed:
        raise VoloError(f"The test now passes, and its recording is of a run that failed. Record it again: {again}")
    for run in draft.episodes:
        peers = [each for each in recorded.episodes if each.label == run.label]
        policy = recorded.fitted(WritePolicy(), run.origin)
        found = [first_difference(each, run, policy, item.stash.get(DRAWN, [])) for each in peers]
        if found and all(found):
            raise VoloError(_drift(max(filter(None, found), key=lambda each: each.step), run.label, again))


def _drift(found: Departure, faults: str, again: str) -> str:
    lines = [change[:300] for change in found.changes[:_LISTED]]
    lines += [f"and {len(found.changes) - _LISTED} more"] * (len(found.changes) > _LISTED)
    where = f"step {found.step}{f' under {faults}' * bool(faults)}"
    if found.is_by_the_test:
        return "\n  ".join([f"The test no longer does what was recorded, at {where}:", *lines]) + f"\nRun {again}"
    heading = f"The site has drifted from the recording at {where}, after {found.action}:"
    advice = f"If this varies from run to run, add it to `volo_mask`. To take the site as it is now: {again}"
    return "\n  ".join([heading, *lines]) + f"\n{advice}"


def _is_same(old: Recording, new: Recording, drawn: list[str]) -> bool:
    def terms(recording: Recording) -> object:
        setup = _setup(recording)
        settings = _context(recording), setup.masks, urlsplit(setup.base_url).path, set(recording.secret_lengths)
        return settings, setup.failed, setup.failure, setup.failed_under, len(recording.episodes)

    policy = old.fitted(WritePolicy(), new.reference.origin)
    pairs = zip(old.episodes, new.episodes, strict=False)
    return terms(old) == terms(new) and not any(first_difference(was, now, policy, drawn) for was, now in pairs)


def _set_aside(recording: Recording) -> str:
    """In case the test does not pass on the file that it seems the same as, as when it now waits longer."""
    handle, name = tempfile.mkstemp(".volo")
    os.close(handle)
    recording.save(name)
    return name


def _setup(recording: Recording) -> PytestSetup:
    return recording.pytest or PytestSetup()


def _context(recording: Recording) -> tuple[str | None, str | None]:
    return _setup(recording).context, _setup(recording).context_fixture


def _existing(path: Path) -> Recording | None:
    try:
        recording = Recording.load(path)
    except VoloError:  # there is none, or it is damaged
        return None
    return recording if recording.has_screens else None


def _never_reached_the_site(episode: Episode) -> bool:
    visits = [step.outcome for step in episode.steps if step.event.kind == "navigate"]
    return all(visit.failure or (visit.status or 0) >= 502 for visit in visits)


def _extended(item: pytest.Item, recording: Recording, addition: Recording) -> Recording:
    """A run that differs only as by a clock is kept as an `odd` one, which leaves the earlier outcomes standing."""
    policy, lengths = recording.fitted(WritePolicy(), addition.reference.origin), addition.secret_lengths
    found = [first_difference(each, addition.reference, policy) for each in recording.episodes]
    is_like_the_rest = all(not each or each.is_by_the_test for each in found)
    failed = [each for each in _setup(recording).failed_under if each != addition.reference.label]
    failed += _setup(addition).failed_under
    roles: tuple[Role, ...] = ("fill", "odd") if is_like_the_rest else ("fill",)
    for role in roles:
        run = replace(addition.reference, role=role)
        grown = replace(
            recording, episodes=[*recording.episodes, run], secret_lengths=recording.secret_lengths | lengths
        )
        if not (clash := Graph(grown, WritePolicy()).contradiction(run)):
            return replace(grown, pytest=_setup(recording).model_copy(update={"obstacle": "", "failed_under": failed}))
    assert clash
    then, now = clash
    changes = "".join(f"\n  {change}" for change in differences(then.after.screen, now.after.screen)[:5])
    raise VoloError(
        f"the site contradicts the recording after `{now.step.event.describe()}`, so nothing was added:{changes}\n"
        "Reset the site in a fixture, and mask what changes from run to run. Then start over with"
        f" `{command(item, 'all', item.config.option.volo_faults)}`"
    )
