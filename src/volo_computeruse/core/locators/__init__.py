"""Playwright's selectors, answered from a stored screen."""

from .problems import is_unsupported
from .resolving import resolve

__all__ = ["is_unsupported", "resolve"]
