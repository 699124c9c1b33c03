"""A site in a browser, be it the real one or its recorded network, and what the user gave for it."""

import os
import re
import shutil
import socket
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any, Protocol

from ..config.task import Task
from ..config.task_keys import Command
from ..core.environment import Environment, StepListener, run_sync
from ..core.errors import SiteDown, VoloError
from ..core.events import ActionEvent
from ..core.screen import Screen
from ..core.urls import origin_of
from ..redaction import credentials
from ..redaction.secrets import Secrets
from ..store.recorder import ScreenRecorder
from .artifacts import TRACE, VIDEO, Artifacts
from .plan import PlannedRun

if TYPE_CHECKING:
    from ..live.browser import BrowserVisit, OwnBrowser, TraceFiles
    from ..live.guard import Guard
    from ..live.host_limit import HostLimit
    from ..live.interception import Handler

GIVEN_VARIABLES = dict(os.environ)
"""The environment as the user set it, before any placeholder."""
HEADERS_VARIABLE = "VOLO_HEADERS"
HEADER_NAME = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.A)


class Source(Protocol):
    listener: StepListener | None


def open_start(
    task: Task, base_url: str, environment: Environment, source: Source, secrets: Mapping[str, str]
) -> Screen:
    """Go to the task's start, and return its redacted screen."""
    screens: list[Screen] = []
    source.listener = lambda screen, _: screens.append(screen)
    url = task.start_url(base_url)
    outcome = run_sync(environment.act(ActionEvent(kind="navigate", value=url)))
    if outcome.failure or (outcome.status or 0) >= 500:
        problem = outcome.failure.message.splitlines()[0] if outcome.failure else f"status {outcome.status}"
        raise SiteDown(Secrets(secrets).scrub(f"cannot open {url}; is the site running? {problem}"))
    return screens[-1]


class Site:
    """What the real site and the recorded network share: a browser, and a fresh context in it for each run."""

    flags: Sequence[str] = ()

    def __init__(self, task: Task, artifacts: Artifacts | None = None, *, by_hand: bool = False) -> None:
        self.task, self._artifacts, self.by_hand = task, artifacts, by_hand
        self._browser: OwnBrowser | None = None
        self.learned = Secrets()
        """The credentials that `volo record` has met so far."""

    def close(self) -> None:
        if self._browser:
            self._browser.close()

    @property
    def has_own_chromium(self) -> bool:
        return self.task.browser not in ("firefox", "webkit")

    def context_options(self) -> dict[str, Any]:
        context = self.task.context
        return {
            "viewport": dict(zip(("width", "height"), context.viewport, strict=True)),
            "locale": context.locale,
            "timezone_id": context.timezone,
            "service_workers": "block" if self.task.in_browser else "allow",
        }

    @contextmanager
    def visit(
        self,
        recorder: ScreenRecorder,
        base_url: str,
        options: Mapping[str, Any],
        headers: Mapping[str, str],
        network: "Handler | None",
        run: PlannedRun | None,
        watching: Mapping[str, Any],
        guard: "Guard | None" = None,
    ) -> Iterator[tuple["BrowserVisit", Environment]]:
        """The visit, and the same held to the task's `hosts`. `network` records or answers its requests, and
        `watching` is for `LiveEnvironment`."""
        from ..live.environment import LiveEnvironment
        from ..live.handlers import SiteHeaders
        from ..live.request_trouble import RequestTrouble
        from ..live.traffic import RequestWatch

        task = self.task
        recorder.redactor.note_task(said := "\0".join((task.goal, *task.expect.text, str(task.expect.answer or ""))))
        given = credentials.in_given_headers(headers)
        recorder.redactor.learn_credentials((), (value for value in given if value not in said))
        origin, nearest = origin_of(base_url), [network] if network else []
        trouble, requests = (RequestTrouble(origin), RequestWatch()) if self.has_own_chromium else (None, None)
        nearest[:0] = filter(None, [trouble, requests])
        nearest += filter(None, [guard if self.has_own_chromium else None])
        watch = partial(
            LiveEnvironment,
            recorder=recorder,
            masks=self.task.mask,
            ready=self.task.ready,
            origin=origin,
            watch=requests,
            trouble=trouble,
            **watching,
        )
        with (
            self.browser() as (browser, limit),
            self._trace_files(run, recorder) as trace_files,
            browser.visit(options, watch, [*nearest, limit, SiteHeaders(origin, headers)], trace_files) as visit,
            limit.around(visit) as limited,
        ):
            recorder.episode.opened = True
            yield visit, limited

    @contextmanager
    def browser(self) -> Iterator[tuple["OwnBrowser", "HostLimit"]]:
        from ..live.browser import OwnBrowser
        from ..live.host_limit import HostLimit

        if self._browser is None:
            port = _free_port() if isinstance(self.task.agent, Command) else 0
            self._browser = OwnBrowser(partial(self._launch, port), port)
        yield self._browser, HostLimit(self.task.hosts, str(self._browser.debugging_port))

    async def _launch(self, debugging_port: int, playwright: Any) -> Any:
        from ..live.launch import launch

        flags = [*self.flags, f"--remote-debugging-port={debugging_port}"] if debugging_port else self.flags
        if self.task.in_browser and self.task.browser in ("firefox", "webkit"):
            raise VoloError(f"--browser {self.task.browser} will not do: `replay: browser` needs Chromium")
        return await launch(playwright, self.task.browser, flags=flags, headless=not self.by_hand)

    @contextmanager
    def _trace_files(self, run: PlannedRun | None, recorder: ScreenRecorder) -> Iterator["TraceFiles | None"]:
        """Traces and videos cannot be redacted. Whether a password was typed is known only once the run is over."""
        from ..live.browser import TraceFiles

        task, artifacts = self.task, self._artifacts
        has_secrets = task.secrets or task.context.storage_state or task.context.headers or given_headers()
        if not (run and artifacts) or (has_secrets and not artifacts.with_secrets):
            yield None
            return
        with TemporaryDirectory(prefix="volo-") as scratch:
            yield TraceFiles(Path(scratch, TRACE), Path(scratch, VIDEO))
            if artifacts.with_secrets or not (recorder.redactor.has_secrets or recorder.redactor.saw_credential):
                folder = artifacts.of_run(task.path, run.number, run.repeat, task.case)
                try:
                    folder.mkdir(parents=True, exist_ok=True)
                    for file in Path(scratch).iterdir():
                        shutil.move(file, folder / file.name)
                except OSError as error:
                    raise VoloError(f"cannot write in {folder}: {error.strerror}") from error


def _free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as free:
        return int(free.getsockname()[1])


def given_headers() -> dict[str, str]:
    """Headers from the environment, which keeps a preview site's token out of task files and command lines."""
    headers = {}
    for number, line in enumerate(GIVEN_VARIABLES.get(HEADERS_VARIABLE, "").splitlines(), 1):
        name, colon, value = line.strip().partition(":")
        if colon and HEADER_NAME.fullmatch(name):
            headers[name] = value.strip()
        elif line.strip():
            raise VoloError(f"line {number} of {HEADERS_VARIABLE} must be `Name: value`")
    return headers
