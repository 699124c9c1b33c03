"""The sync classes, derived from the async ones."""

from collections.abc import Callable
from functools import wraps
from inspect import getattr_static, isfunction
from types import CoroutineType
from typing import Any, TypeVar

from ..core.environment import run_sync
from .api import Api, playwrights_class

SPECIAL_METHODS = {"__aenter__": "__enter__", "__aexit__": "__exit__"}


class SyncApi:
    """Stands for one async object, and runs each of its calls to the end."""

    _async: Any

    def __repr__(self) -> str:
        return repr(self._async)

    def __str__(self) -> str:
        return str(self._async)

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        return playwrights_class("sync_api", self._async._title) or type(self)

    _impl_obj = Api._impl_obj


S = TypeVar("S", bound=type[SyncApi])
_sync_classes: dict[type[Api], type[SyncApi]] = {}


def mirrors(source: type[Api]) -> Callable[[S], S]:
    """Gives a class the blocking form of each public member of `source`."""

    def decorate(cls: S) -> S:
        for name in dir(source):
            if name.startswith("_") and name not in SPECIAL_METHODS:
                continue
            member = getattr_static(source, name)
            if isinstance(member, property) and member.fget:
                setattr(cls, name, property(_blocking(member.fget)))
            elif isfunction(member):
                setattr(cls, SPECIAL_METHODS.get(name, name), _blocking(member))
        _sync_classes[source] = cls
        return cls

    return decorate


def to_sync(value: Any) -> Any:
    """What a sync caller is handed for this value. One async object always gives the same sync one."""
    if isinstance(value, Api):
        if value._sync_twin is None:
            source = type(value)
            cls = _sync_classes.get(source) or mirrors(source)(type(f"Sync{source._title}", (SyncApi,), {}))
            value._sync_twin = object.__new__(cls)
            value._sync_twin._async = value
        return value._sync_twin
    if type(value) is list and value and isinstance(value[0], Api):
        return [to_sync(item) for item in value]
    return value


def to_async(value: Any) -> Any:
    if isinstance(value, SyncApi):
        return value._async
    if type(value) in (list, tuple) and value and isinstance(value[0], SyncApi):
        return [to_async(item) for item in value]
    return value


def _blocking(method: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(method)
    def call(self: SyncApi, /, *args: Any, **kwargs: Any) -> Any:
        __tracebackhide__ = True
        if kwargs:
            kwargs = {name: to_async(value) for name, value in kwargs.items()}
        result = method(self._async, *map(to_async, args), **kwargs)
        return to_sync(run_sync(result) if type(result) is CoroutineType else result)

    return call
