"""Anthropic's computer and browser tools, over any of our pages."""

from ..extras import require

require("anthropic")

from ..errors import Interruption  # noqa: E402
from .tools import AsyncComputerTool, AsyncGiveUpTool, ComputerTool, GiveUpTool  # noqa: E402
from .toolsets import AsyncBrowserToolset, AsyncComputerToolset, BrowserToolset, ComputerToolset  # noqa: E402

__all__ = [
    "AsyncBrowserToolset",
    "AsyncComputerTool",
    "AsyncComputerToolset",
    "AsyncGiveUpTool",
    "BrowserToolset",
    "ComputerTool",
    "ComputerToolset",
    "GiveUpTool",
    "Interruption",
]
