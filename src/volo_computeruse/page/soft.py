"""`expect.soft`: failures that are raised once the test or the agent has finished."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

_scopes: list[list[AssertionError]] = []


@contextmanager
def soft_failures() -> Iterator[None]:
    """Raises them together at the end, with any other error."""
    _scopes.append(failures := list[AssertionError]())
    try:
        yield
    except Exception as error:
        if failures:
            raise ExceptionGroup("Test and soft assertion failures", [error, *failures]) from None
        raise
    finally:
        _scopes.pop()
    if failures:
        raise failures[0] if len(failures) == 1 else ExceptionGroup("Soft assertion failures", failures)


def put_off(failure: AssertionError) -> None:
    """With nobody to raise it later, it is raised now."""
    # pytest-playwright collects them too, and has no public way to be given one.
    theirs = getattr(sys.modules.get("playwright._impl._assertions"), "_soft_errors", None)
    if (failures := _scopes[-1] if _scopes else theirs) is None:
        raise failure
    failures.append(failure)
