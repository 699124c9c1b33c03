"""What marks a class as part of the Playwright-shaped surface, and how the rest of Playwright is declined."""

import sys
from collections.abc import Callable
from inspect import isfunction
from operator import attrgetter
from typing import Any, ClassVar, NoReturn, TypeVar

from ..core.errors import PageError, VoloError
from ..core.notices import notify
from ..dom.locators import is_unsupported
from .defects import reporting_defects
from .options import spelled_out


class Unsupported(VoloError, NotImplementedError):
    """Playwright could do this and the page cannot. It is no Playwright error, so that no retry loop hides it."""

    def __init__(self, message: str) -> None:
        super().__init__(message)
        notify("unsupported", message)


class Api:
    """An object that users hold. Each public member has the name and meaning that it has in Playwright."""

    _title: ClassVar[str] = ""
    """Playwright's name for the class."""
    _lacks: ClassVar[frozenset[str]] = frozenset()
    _sync_twin: Any = None

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        for name, member in list(vars(cls).items()):
            if isfunction(member) and not name.startswith("_"):
                has_options = "options" in member.__annotations__
                setattr(cls, name, reporting_defects(spelled_out(member) if has_options else member))

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        """So that `isinstance(locator, Locator)`, on which page objects branch, holds with Playwright's class too."""
        return playwrights_class("async_api", self._title) or type(self)

    @property
    def _impl_obj(self) -> NoReturn:
        raise AttributeError("this is volo's page, and not Playwright's own; import `expect` from volo_computeruse")


def playwrights_class(api: str, title: str) -> type | None:
    return getattr(sys.modules.get(f"playwright.{api}"), title, None)


A = TypeVar("A", bound=type[Api])


def shaped_like(title: str, *, lacks: str = "", lacks_properties: str = "") -> Callable[[A], A]:
    """Names a class after Playwright's, and gives it the members that it lacks, each raising `Unsupported`."""

    def decorate(cls: A) -> A:
        cls._title = title
        cls._lacks = frozenset(lacks.split() + lacks_properties.split())
        for name in lacks.split():
            setattr(cls, name, _declining(f"{title}.{name}"))
        for name in lacks_properties.split():
            setattr(cls, name, property(_declining(f"{title}.{name}")))
        return cls

    return decorate


def read_only(path: str) -> Any:
    """A property that gives the attribute at this dotted path."""
    return property(attrgetter(path))


def unsupported(what: str, why: str = "") -> Unsupported:
    return Unsupported(f"{what} is not supported by volo's page: {why or 'docs/playwright.md lists what is'}")


def message_of(error: PageError) -> str:
    """The message of an error that Playwright would raise too. One that only a stored screen causes is raised."""
    if is_unsupported(error):
        raise Unsupported(error.message) from None
    return error.message


def decline(call: str, **arguments: object) -> None:
    """Raises for the first of these arguments that is in use."""
    for name, value in arguments.items():
        if value:
            raise unsupported(f"{call}({name}=...)")


def _declining(what: str) -> Callable[..., NoReturn]:
    def member(*args: object, **kwargs: object) -> NoReturn:
        raise unsupported(what)

    return member
