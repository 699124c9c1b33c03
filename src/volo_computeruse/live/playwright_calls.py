"""One way of calling Playwright, whether the user's page is sync or async.

The two APIs have the same names, and differ only in whether a result must be awaited.
"""

import asyncio
from collections.abc import Callable, Coroutine
from inspect import isawaitable, iscoroutinefunction
from typing import Any

from ..core.environment import run_sync
from ..core.events import Failure


async def done(result: Any) -> Any:
    return await result if isawaitable(result) else result


async def ping(page: Any) -> None:
    """Raises if the page's browser has gone, or has no tab left."""
    await done(page.context.pages[0].wait_for_timeout(0))


async def sleep(page: Any, seconds: float) -> None:
    """Events are delivered meanwhile. The sync API does that only during a call of its own."""
    if is_async(page):
        await asyncio.wait([asyncio.Future[None]()], timeout=seconds)  # asyncio.sleep would count as the agent's
    else:
        page.wait_for_timeout(seconds * 1000)


def is_async(page: Any) -> bool:
    return iscoroutinefunction(page.goto)


def is_playwright(page: Any) -> bool:
    return all(hasattr(page, name) for name in ("main_frame", "context", "add_init_script"))


def handler_for(page: Any, handle: Callable[[Any], Coroutine[Any, Any, None]]) -> Callable[[Any], Any]:
    """An event or route handler of the sort that this page's API can call."""
    return handle if is_async(page) else lambda subject: run_sync(handle(subject))


def browser_error() -> type[Exception]:
    from playwright.sync_api import Error

    return Error


def as_failure(error: Exception) -> Failure:
    from playwright.sync_api import TimeoutError

    return Failure.of_playwright(str(error), timeout=isinstance(error, TimeoutError))
