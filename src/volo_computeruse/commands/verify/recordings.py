"""A `.volo` file as a task, so that it can be verified with no task file."""

import re
from pathlib import Path

from ...config.task import Task
from ...config.task_keys import web_address
from ...core.errors import VoloError
from ...core.tree import Flag
from ...core.urls import relative_to
from ...dom.diff import css_selector
from ...runner.task_recording import TaskRecording
from ...store.recording import Recording

_REPEATABLE_CONTEXT = re.compile(r"the default context|viewport=\{[^}]*\}")
_BY_PYTEST = "`pytest --volo-verify`"


def task_of_recording(path: Path, *, base_url: str | None, reset: str | None, browser: str | None) -> Task:
    recording = Recording.load(path)
    if not recording.has_screens:
        raise VoloError(f"{path} holds no screens, so there is nothing to compare the site with")
    reference = recording.reference
    start = next((step.event.value for step in reference.steps if step.event.kind == "navigate"), None)
    if start is None or reference.start.url != "about:blank":
        raise VoloError(f"{path} does not show how its first page was reached, so it cannot be repeated")
    _check_context(path, recording)
    if not reset and TaskRecording(Task.bare(path), recording=recording).writes_to_the_site:
        by_test = f", or let the test's own fixtures do it with {_BY_PYTEST}" * bool(recording.pytest)
        raise VoloError(f"{path} writes to the site; name what restores that with --reset FILE.py:FUNCTION{by_test}")
    try:
        site = web_address(base_url or reference.origin)
    except ValueError as error:
        raise VoloError(f"--base-url {error}") from error
    appearance = recording.context.appearance if recording.context else {}
    keys = {
        "base_url": site,
        "start": relative_to(reference.origin, start),
        "context": {**appearance, "viewport": reference.start.viewport},
        "secrets": list(recording.secret_lengths),
        "mask": _masks(recording),
    }
    return Task.bare(path, keys, reset=reset and _from_here(reset), browser=browser)


def _check_context(path: Path, recording: Recording) -> None:
    """A browser that is set up otherwise would see drift where there is none."""
    if recording.context and (recording.context.has_storage_state or recording.context.headers):
        raise VoloError(f"{path} was recorded with a login or headers that only its task has; verify the task file")
    asked = (recording.pytest.context, recording.pytest.context_fixture) if recording.pytest else ()
    if odd := next((each for each in asked if each and not _REPEATABLE_CONTEXT.fullmatch(each)), None):
        raise VoloError(f"{path} was recorded with {odd}, which only its test sets up; check it with {_BY_PYTEST}")


def _masks(recording: Recording) -> list[str]:
    if recording.pytest and recording.pytest.masks is not None:
        return recording.pytest.masks
    masked = (
        element
        for episode in recording.episodes
        for screen in episode.screens()
        for element in screen.tree.elements
        if element.has(Flag.MASKED) and not (element.parent and element.parent.has(Flag.MASKED))
    )
    return list(dict.fromkeys(map(css_selector, masked)))


def _from_here(reset: str) -> str:
    """A task's files are found beside it, and nobody keeps code among recordings."""
    place, _, name = reset.rpartition(":")
    return f"{Path(place).resolve()}:{name}" if place.endswith(".py") else reset
