"""The fixture `volo_live` under --volo.

Fixtures of every scope may request it, so its own is the session. Its value is exchanged for whoever asks: a test and
its fixtures learn whether that test is live, and wider fixtures whether any test of this run may be.
"""

from collections.abc import Generator
from functools import cached_property
from typing import Any

import pytest

from .attempt import ATTEMPT, LIVE, has_a_page, may_go_live, starts_live
from .settings import faults_of

__tracebackhide__ = True


class Liveness:
    def __init__(self) -> None:
        self._definition: Any = None
        self._item: pytest.Item | None = None
        self._wide: list[bool] = []
        """For each fixture that is being set up, whether it outlasts the test."""

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_setup(self, item: pytest.Item) -> None:
        self._item = item
        self._is_any_live  # noqa: B018 (known before the first test has changed a recording)
        self._exchange()

    @pytest.hookimpl(wrapper=True)
    def pytest_fixture_setup(self, fixturedef: Any) -> Generator[None, object, object]:
        is_ours = (fixturedef.argname, fixturedef.func.__module__) == (LIVE, __package__)
        if is_ours:
            self._definition = fixturedef
        self._wide.append(fixturedef.scope != "function" and not is_ours)
        self._exchange()
        try:
            return (yield)
        finally:
            self._wide.pop()
            self._exchange()

    @property
    def _value(self) -> bool:
        assert self._item
        return self._item.stash[ATTEMPT].live or (any(self._wide) and self._is_any_live)

    @cached_property
    def _is_any_live(self) -> bool:
        assert self._item
        config = self._item.config
        if config.option.volo_record != "once":
            return may_go_live(config)
        tests = (
            each for each in self._item.session.items if has_a_page(each) or LIVE in getattr(each, "fixturenames", ())
        )
        return any(starts_live(each) or faults_of(each) for each in tests)

    def _exchange(self) -> None:
        """pytest has no public way to give a fixture a new value and leave those that depend on it standing."""
        if self._definition and self._definition.cached_result:
            self._definition.cached_result = self._value, *self._definition.cached_result[1:]
