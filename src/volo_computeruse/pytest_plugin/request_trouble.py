"""Letting a fault delay or fail a request in a test's own browser."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from ..live.interception import Interceptor
from ..live.request_trouble import RequestTrouble
from .browsers import RealContext


class _AsyncContext:
    """All that an interceptor needs of a context. Playwright's own async wrapper would hand it the sync browser."""

    def __init__(self, context: Any) -> None:
        from playwright.async_api import Browser

        self.browser = Browser(context.browser._impl_obj)


@contextmanager
def request_trouble(real: RealContext, origin: str, *, is_needed: bool) -> Iterator[RequestTrouble | None]:
    """A held reply needs a coroutine that waits. Sync Playwright has no public way to run one on its event loop."""
    if not is_needed:
        yield None
        return
    interceptor = Interceptor([trouble := RequestTrouble(origin)])
    context = real.context
    run = getattr(context, "_sync", real.run)
    run(interceptor.start(context if run is real.run else _AsyncContext(context)))
    try:
        yield trouble
    finally:
        run(interceptor.stop())
        for page in context.pages:  # or a request that is still held would go out
            real.run(page.close())
        run(interceptor.close())
