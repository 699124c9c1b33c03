"""OpenAI's computer tool and browser toolset, over any of our pages."""

from ..extras import require

require("openai")

from ..errors import Interruption  # noqa: E402
from .toolsets import (  # noqa: E402
    AsyncBrowserToolset,
    AsyncComputerToolset,
    BrowserToolset,
    ComputerToolset,
    async_give_up_function,
    give_up_function,
)

__all__ = [
    "AsyncBrowserToolset",
    "AsyncComputerToolset",
    "BrowserToolset",
    "ComputerToolset",
    "Interruption",
    "async_give_up_function",
    "give_up_function",
]
