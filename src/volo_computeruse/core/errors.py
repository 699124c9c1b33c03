"""The exceptions that users meet."""

import sys
from functools import cache
from importlib import import_module


class VoloError(Exception):
    """Bad input or usage. The message is for the user; commands print it and exit with status 2."""


class RecordingError(VoloError):
    """A recording is missing, damaged, foreign, too new or past a limit."""


class SiteDown(VoloError):
    """Its first page did not open."""


class GiveUp(Exception):
    """Raised by an agent that cannot finish its task. It claims nothing."""


class PageError(Exception):
    """What Playwright calls `Error`."""

    _covered = False

    @property
    def message(self) -> str:
        return str(self)

    @property
    def name(self) -> str | None:
        """Of an error that a page's script threw, as is `stack`."""
        return vars(self).get("_name")

    @property
    def stack(self) -> str | None:
        return vars(self).get("_stack")


class PageTimeoutError(PageError):
    """What Playwright calls `TimeoutError`."""


def page_error(message: str, *, timeout: bool = False) -> PageError:
    """An error that handlers for Playwright's own exceptions catch too."""
    # Code that can name Playwright's exceptions has imported it, so nobody else pays for the import.
    if sys.modules.get("playwright") is not None:
        return _playwright_twin(timeout)(message)
    return PageTimeoutError(message) if timeout else PageError(message)


@cache
def _playwright_twin(timeout: bool) -> type[PageError]:
    name, ours = ("TimeoutError", PageTimeoutError) if timeout else ("Error", PageError)
    return type(name, (ours, getattr(import_module("playwright.sync_api"), name)), {})
