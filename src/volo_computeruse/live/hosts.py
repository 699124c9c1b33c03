"""Holding a browser's navigation to a task's `hosts`."""

from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from typing import Any


@asynccontextmanager
async def held_to(hosts: Sequence[str], context: Any) -> AsyncIterator[None]:
    raise NotImplementedError
    yield
