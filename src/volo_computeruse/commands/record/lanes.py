"""Which tasks `volo record --jobs` may record at once: those that cannot reach each other's site."""

from collections.abc import Hashable, Sequence
from contextlib import suppress
from ipaddress import ip_address

from ...config.task import Task
from ...core.errors import VoloError
from ...core.urls import host_of, hostname_of, is_loopback, origin_of
from ...runner.reset import Reset
from ...runner.runner import Runner
from ...runner.settings import Settings
from ...workers.supervisor import Worker


def lanes_of(tasks: Sequence[Task], settings: Settings, *, offline: bool) -> list[list[Task]]:
    """The tasks of a lane share something, directly or through another, and keep their order."""
    touched: list[set[Hashable]] = [{task.recording_path.resolve()} for task in tasks]
    if not offline:
        for own, task in zip(touched, tasks, strict=True):
            own.update(map(_site, filter(None, (task.base_url, *task.hosts, *task.restores))))
        _add_fixed_resets(tasks, settings, touched)
    lanes: list[tuple[set[Hashable], list[int]]] = []
    for number, own in enumerate(touched):
        met = [lane for lane in lanes if lane[0] & own]
        joined = own.union(*(things for things, _ in met)), sorted([number, *(n for _, each in met for n in each)])
        lanes = [*(lane for lane in lanes if lane not in met), joined]
    return [[tasks[number] for number in numbers] for numbers in sorted(numbers for _, numbers in lanes)]


def _site(address: str) -> str:
    """On this machine a port. Elsewhere a domain, since its hosts may well have one database."""
    address = address.removeprefix("*.")
    origin = origin_of(address if "://" in address else f"http://{address}")
    name = hostname_of(origin).removesuffix(".")
    if is_loopback(origin) or name in ("localhost", "0.0.0.0") or name.endswith(".localhost"):
        return host_of(origin).removeprefix(hostname_of(origin))
    with suppress(ValueError):
        return str(ip_address(name.strip("[]")))
    return ".".join(name.split(".")[-2:])


def _add_fixed_resets(tasks: Sequence[Task], settings: Settings, touched: list[set[Hashable]]) -> None:
    """A `reset` that never looks at the address restores the same thing for every task that names it."""
    users: dict[Hashable, list[int]] = {}
    for number, task in enumerate(tasks):
        if name := task.overrides.get("reset") or task.reset:
            place, _, function = name.rpartition(":")
            file = (task.folder / place).resolve() if place.endswith(".py") else place
            users.setdefault((file, function), []).append(number)
    with Worker(quiet=True) as worker:
        for reset, numbers in users.items():
            if not set.intersection(*(touched[number] for number in numbers)):
                try:
                    heeds = worker.on(tasks[numbers[0]], settings).call(_heeds_the_address)
                except VoloError:  # recording the task will say what is wrong
                    heeds = False
                for number in () if heeds else numbers:
                    touched[number].add(reset)


def _heeds_the_address(runner: Runner) -> bool:
    return Reset(runner.task, is_own_site=True).heeds_the_address
