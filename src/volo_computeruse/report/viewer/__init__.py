"""The viewer: one HTML file that makes no requests."""

from .recordings import of_recording
from .reports import of_report, of_run

__all__ = ["of_recording", "of_report", "of_run"]
