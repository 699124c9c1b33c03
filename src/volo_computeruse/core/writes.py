"""Which writes count, and when two are the same."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase

from .events import Write


@dataclass(frozen=True)
class WritePolicy:
    """A task's `writes`. It applies when a recording is read, so changing it needs no new recording."""

    ignore: tuple[str, ...] = ()
    repeatable: tuple[str, ...] = ()
    free_fields: tuple[str, ...] = ()

    def ignores(self, path: str) -> bool:
        return _matches(path, self.ignore)

    def may_repeat(self, write: Write) -> bool:
        return _matches(write.path, self.repeatable)

    def counted(self, writes: Iterable[Write]) -> list[Write]:
        return [write for write in writes if not self.ignores(write.path)]

    def landed(self, writes: Iterable[Write]) -> list[Write]:
        return [write for write in self.counted(writes) if write.landed]

    def essence(self, write: Write) -> Write:
        """The write without what may differ between two runs that did the same thing."""
        fields = tuple(field for field in write.fields if not self._is_free(field[0]))
        return replace(write, fields=fields, status=None, landed=True)

    def _is_free(self, name: str) -> bool:
        name = name.removeprefix("?")
        return any(free == name or free in name.split(".") for free in self.free_fields)


def _matches(path: str, patterns: tuple[str, ...]) -> bool:
    return any(fnmatchcase(path.rstrip("/"), pattern.rstrip("/")) or fnmatchcase(path, pattern) for pattern in patterns)
