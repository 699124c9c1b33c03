"""`expect`, for our pages and for Playwright's own."""

from importlib import import_module
from typing import Any

from .api_requests import APIResponse, APIResponseAssertions
from .assertions import Assertions, LocatorAssertions, PageAssertions
from .locator import Locator
from .page import AsyncPage
from .sync import SyncApi, to_async, to_sync


class Expect:
    _timeout: float | None = None

    def __call__(self, actual: Any, message: str | None = None) -> Any:
        return self._assertions(actual, message, is_soft=False) or self._playwrights(actual)(actual, message)

    def soft(self, actual: Any, message: str | None = None) -> Any:
        return self._assertions(actual, message, is_soft=True) or self._playwrights(actual).soft(actual, message)

    def set_options(self, timeout: float | None = None) -> None:
        """Sets how many milliseconds assertions retry for. None restores the default."""
        self._timeout = timeout

    def _assertions(self, actual: Any, message: str | None, *, is_soft: bool) -> Any:
        """None for anything that is not ours."""
        assertions: Assertions | APIResponseAssertions
        if isinstance(subject := to_async(actual), Locator):
            assertions = LocatorAssertions(subject, message, self._timeout)
        elif isinstance(subject, AsyncPage):
            assertions = PageAssertions(subject._tab, "", message, self._timeout)
        elif isinstance(subject, APIResponse):
            assertions = APIResponseAssertions(subject, message)
        else:
            return None
        assertions._is_soft = is_soft
        return to_sync(assertions) if isinstance(actual, SyncApi) else assertions

    def _playwrights(self, actual: object) -> Any:
        package = ".".join(type(actual).__module__.split(".")[:2])
        if package not in ("playwright.sync_api", "playwright.async_api"):
            raise ValueError(f"Unsupported type: {type(actual)}")
        theirs = import_module(package).expect
        if self._timeout is not None:
            theirs = type(theirs)()
            theirs.set_options(timeout=self._timeout)
        return theirs


expect = Expect()
