"""What differs with pytest-playwright-asyncio, whose browser belongs to the session's event loop."""

import asyncio
from collections.abc import AsyncIterator
from importlib import import_module
from typing import Any

from ..live.playwright_calls import done
from .browsers import Run

_fixture: Any = import_module("pytest_asyncio").fixture


@_fixture(scope="session", loop_scope="session")  # type: ignore[untyped-decorator]
async def _volo_browser(launch_browser: Any) -> AsyncIterator[Any]:
    async with await launch_browser() as browser:
        yield browser


@_fixture(scope="session", loop_scope="session")  # type: ignore[untyped-decorator]
async def _volo_run() -> Run:
    loop = asyncio.get_running_loop()
    return lambda result: loop.run_until_complete(done(result))
