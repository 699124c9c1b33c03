"""A task's `reset`: whether it is meant for the site at hand, and whether it does anything."""

import asyncio
import dis
import inspect
from collections.abc import Callable, Mapping
from functools import cached_property
from typing import Any

from ..config.task import Task
from ..core.errors import VoloError
from ..core.urls import is_loopback, origin_of
from ..redaction.secrets import Secrets
from .user_code import load_callable

_IDLE_NAMES = frozenset({"print", "time", "asyncio", "sleep", "logging", "logger", "log", "debug", "info", "warning"})


def is_the_tasks_site(task: Task, recorded_at: str | None) -> bool:
    """Whether its `reset` and headers are meant for `base_url`. `recorded_at` is None while `volo record` runs.

    A site on this machine gets a new port whenever it starts, so `record` follows it, and others follow `record`.
    """
    if not task.is_moved:
        return True
    given, written = origin_of(task.base_url or ""), origin_of(task.written_base_url or "")
    return (not written or (is_loopback(given) and is_loopback(written))) and recorded_at in (None, given)


class Reset:
    def __init__(self, task: Task, *, is_own_site: bool) -> None:
        self._task = task
        self._name = task.overrides.get("reset") or (task.reset if is_own_site else None)

    @cached_property
    def lack(self) -> str:
        """Why the site cannot be restored, or nothing if it can."""
        task = self._task
        if self._name:
            return f"its `reset`, {self._name}, does nothing" if _is_empty(self._function) else ""
        if task.reset:
            return f"its `reset` is not meant for {origin_of(task.base_url or '')} (--reset {task.reset} says it is)"
        return (
            f"the environment {task.overrides['env']} has no `reset`"
            if "env" in task.overrides
            else "it has no `reset`"
        )

    @property
    def heeds_the_address(self) -> bool:
        """False unless it is a function that is seen to use its argument."""
        if not inspect.isfunction(function := inspect.unwrap(self._function)) or not function.__code__.co_argcount:
            return False
        code, address = function.__code__, function.__code__.co_varnames[0]
        loads = (each.argrepr.split(", ") for each in dis.Bytecode(code) if "LOAD_FAST" in each.opname)
        return address in code.co_cellvars or any(address in names for names in loads)

    def call(self, base_url: str, secrets: Mapping[str, str]) -> None:
        if not self._name:
            return
        reset = self._function
        try:
            if inspect.iscoroutine(result := reset(base_url)):
                asyncio.run(result)
        except Exception as error:
            problem = Secrets(secrets).scrub(f"{type(error).__name__}: {error}")
            raise VoloError(f"`reset` failed for {base_url}; is the site running? {problem}") from error

    @cached_property
    def _function(self) -> Callable[..., Any]:
        return load_callable(self._name or "", self._task.folder, "reset")


def _is_empty(function: Callable[..., Any]) -> bool:
    """It names nothing that could reach a site. A generator's body is never run."""
    if inspect.isgeneratorfunction(function) or inspect.isasyncgenfunction(function):
        return True
    if (code := getattr(function, "__code__", None)) is None or code.co_freevars:
        return False
    return set(code.co_names) <= _IDLE_NAMES and all(each.opname != "MAKE_FUNCTION" for each in dis.Bytecode(code))
