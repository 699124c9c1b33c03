"""Holding a browser's navigation to a task's `hosts`."""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from ..core.environment import DEFAULT_TIMEOUT, Environment, Wrapper
from ..core.errors import VoloError
from ..core.events import ActionEvent, Outcome
from ..core.notices import notify
from ..core.screen import Screen
from .hosts import Hosts
from .interception import Handler, Reply, Request

NAVIGATIONS = ({"urlPattern": "*", "resourceType": "Document"},)


class Interrupted(VoloError):
    """A live run cannot go on. Its steps so far are worth keeping."""


class HostLimit(Handler):
    """Checks every navigation of one visit, in its frames and new tabs too. With no hosts it does nothing."""

    longest_wait = math.inf
    needs_chromium = "`hosts` needs Chromium: in other browsers the hops of a redirect cannot be checked"
    outlasts_the_run = True

    def __init__(self, entries: Sequence[str], closed_port: str = "") -> None:
        self._hosts = Hosts(entries, closed_port) if entries else None
        self.patterns = NAVIGATIONS if entries else ()
        self._problems: list[str] = []
        self._told = 0
        self._empty_frames: list[str] = []

    async def on_request(self, request: Request) -> Reply | None:
        if not (request.is_navigation and (refusal := self.refusal(request.url))):
            return None
        self.note(refusal, in_frame=not await request.is_for_tab())
        return Reply(error="Aborted")

    def guarding(self, environment: Environment) -> Environment:
        """An environment whose calls raise each refusal, once."""
        return _Limited(environment, self) if self._hosts else environment

    @contextmanager
    def around(self, environment: Environment) -> Iterator[Environment]:
        """For an agent's run, which a refusal fails even if the agent swallows it."""
        yield self.guarding(environment)
        if self._problems:
            raise Interrupted(self._problems[0])

    def note(self, problem: str, *, in_frame: bool = False) -> None:
        """A frame, which may be an advertisement, only stays empty."""
        (self._empty_frames if in_frame else self._problems).append(problem)

    def refusal(self, url: str) -> str | None:
        return self._hosts.refusal(url) if self._hosts else None

    def objection(self, action: ActionEvent) -> str | None:
        return self.refusal(action.value) if action.kind == "navigate" or action.call == "request" else None

    def check(self) -> None:
        """Raise what has gone wrong since the last check."""
        while self._empty_frames:
            notify("note", f"a frame was left empty: {self._empty_frames.pop(0)}")
        news, self._told = self._problems[self._told :], len(self._problems)
        if news:
            raise Interrupted(news[0])


class _Limited(Wrapper):
    def __init__(self, inner: Environment, limit: HostLimit) -> None:
        super().__init__(inner)
        self._limit = limit

    def __enter__(self) -> None:
        self._limit.check()

    def __exit__(self, _: object, error: BaseException | None, __: object) -> None:
        if isinstance(error, Interrupted):
            self._limit.note(str(error))
        if error is None or isinstance(error, Exception):  # the limit knows the cause, and the error only an effect
            self._limit.check()

    async def observe(self) -> Screen:
        with self:
            return await self.inner.observe()

    async def wait(self, seconds: float) -> Outcome:
        with self:
            return await self.inner.wait(min(seconds, self._limit.longest_wait))

    async def act(self, action: ActionEvent, timeout: float = DEFAULT_TIMEOUT) -> Outcome:
        with self:
            if objection := self._limit.objection(action):
                raise Interrupted(objection)
            return await self.inner.act(action, timeout)
