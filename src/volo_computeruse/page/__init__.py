"""The Playwright-shaped page, sync and async, over any Environment."""

from .expectation import expect
from .page import AsyncPage, SyncPage
from .surface import Unsupported

__all__ = ["AsyncPage", "SyncPage", "Unsupported", "expect"]
