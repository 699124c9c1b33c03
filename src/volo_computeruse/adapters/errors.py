"""Which errors a model reads, and how all others get past an SDK that catches every `Exception`."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from ..core.errors import PageError


class BadCall(Exception):
    """A tool call that cannot be carried out. The message is for the model."""


FOR_THE_MODEL = (BadCall, PageError)


class Interruption(BaseException):
    """Carries `GiveUp`, `UnseenAction` or another error that must end the run out of an SDK's tool runner."""

    def __init__(self, error: Exception) -> None:
        super().__init__(f"{type(error).__name__}: {error}")
        self.error = error


@contextmanager
def inside_sdk(tool_error: Callable[[str], Exception]) -> Iterator[None]:
    """Wraps code that an SDK calls. `tool_error` is the exception whose text that SDK shows to the model."""
    try:
        yield
    except FOR_THE_MODEL as error:
        raise tool_error(str(error)) from error
    except Exception as error:
        raise Interruption(error) from error


@contextmanager
def delivered() -> Iterator[None]:
    """Wraps code that calls an SDK, and raises what an `Interruption` carried."""
    try:
        yield
    except (Interruption, BaseExceptionGroup) as raised:
        first: BaseException = raised
        while isinstance(first, BaseExceptionGroup):  # a runner may call tools in a task group
            first = first.exceptions[0]
        if isinstance(first, Interruption):
            raise first.error from None
        raise
