"""Task files."""

import os
import shlex
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any, Literal, Self
from urllib.parse import urljoin

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PrivateAttr,
    field_validator,
    model_validator,
)

from ..core.errors import VoloError
from ..core.volatile import origin_of
from ..core.writes import WritePolicy
from ..core.yamldata import MAX_BYTES, YamlData
from .model_settings import ModelSettings

DEFAULT_THRESHOLD = 0.90


def _listed(value: object) -> object:
    return [value] if isinstance(value, str) else value


def _not_blank(text: str) -> str:
    if not text.strip():
        raise ValueError("must not be blank")
    return text


def web_address(url: str) -> str:
    if not origin_of(url):
        raise ValueError(f"{url!r} must start with http:// or https://")
    return url


def _scenario(entry: object) -> object:
    """`popup`, or `slow_load: {seconds: 8}`."""
    if isinstance(entry, dict) and len(entry) == 1:
        ((name, options),) = entry.items()
        return name, options or {}
    if not isinstance(entry, str):
        raise ValueError("expected a scenario's name, or one name with its options")
    return entry, {}


Text = Annotated[str, AfterValidator(_not_blank)]
Texts = Annotated[tuple[Text, ...], BeforeValidator(_listed)]
Side = Annotated[int, Field(gt=0, le=5000)]
ScenarioEntry = Annotated[tuple[str, dict[str, Any]], BeforeValidator(_scenario)]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    @field_validator("*", mode="before")
    @classmethod
    def _not_empty(cls, value: object) -> object:
        # Most often this is an unquoted `#id` that YAML took for a comment. Overlooking it would weaken the gate.
        if value is None:
            raise ValueError("is empty")
        return value


class Context(Section):
    viewport: tuple[Side, Side] = (1280, 720)
    locale: Text = "en-US"
    timezone: Text = "UTC"
    headers: dict[str, str] = Field(default_factory=dict)
    """Sent to the site's own origin only. `${NAME}` in a value is the secret of that name."""
    storage_state: Text | None = None
    test_id_attribute: Text = "data-testid"


class Expect(Section):
    text: Texts = ()
    url: Text | None = None
    answer: Text | None = None
    check: Text | None = None
    """A function of the run's screens and writes, as `file.py:name` or `module:name`."""

    @model_validator(mode="after")
    def _asks_something(self) -> Self:
        if not (self.text or self.url or self.answer or self.check):
            raise ValueError("give at least one of text, url, answer and check")
        return self


class Writes(Section):
    ignore: Texts = ()
    repeatable: Texts = ()
    free_fields: Texts = ()


class Command(Section):
    """An agent that is a program of its own, and drives the browser over CDP."""

    command: Annotated[tuple[str, ...], Field(min_length=1)]

    def __str__(self) -> str:
        return shlex.join(self.command)


class Task(Section):
    goal: Text
    agent: Text | Command
    recording: Text
    expect: Expect
    base_url: Annotated[str, AfterValidator(web_address)] | None = None
    start: Text | None = None
    context: Context = Context()
    reset: Text | None = None
    hosts: Texts = ()
    forbid: Texts = ()
    secrets: Texts = ()
    mask: Texts = ()
    writes: Writes = Writes()
    scenarios: Annotated[tuple[ScenarioEntry, ...], BeforeValidator(_listed), Field(min_length=1)] | None = None
    model: ModelSettings = ModelSettings()
    replay: Literal["screens", "browser"] = "screens"
    threshold: Annotated[float, Field(ge=0, le=1)] = DEFAULT_THRESHOLD
    max_steps: Annotated[int, Field(gt=0)] | None = None
    timeout: Annotated[float, Field(gt=0)] = 300.0

    _file: YamlData = PrivateAttr()
    _path: Path = PrivateAttr()
    _agent_folder: Path = PrivateAttr()
    _overrides: dict[str, str] = PrivateAttr(default_factory=dict)

    @classmethod
    def load(
        cls,
        path: Path,
        *,
        agent: str | None = None,
        base_url: str | None = None,
        env: str | None = None,
        mode: str | None = None,
        browser: str | None = None,
    ) -> "Task":
        """The options come from the command line, where a path is relative to the current folder."""
        try:
            with path.open("rb") as stream:
                file = YamlData(stream.read(MAX_BYTES + 1), str(path))
        except OSError as error:
            raise VoloError(f"cannot read the task {path}: {error.strerror}") from error
        if base_url and not origin_of(base_url):
            raise VoloError(f"--base-url {base_url} must start with http:// or https://")
        given = {"agent": agent, "base_url": base_url, "env": env, "mode": mode, "browser": browser}
        overrides = {key: value for key, value in given.items() if value}
        task = file.validate(cls).model_copy(
            update={key: overrides[key] for key in ("agent", "base_url") if given[key]}
        )
        task._file, task._path, task._overrides = file, path, overrides
        beside_task = agent and not Path(agent.rpartition(":")[0] or agent).exists()
        task._agent_folder = Path() if agent and not beside_task else path.parent
        return task

    @property
    def path(self) -> Path:
        return self._path

    @property
    def name(self) -> str:
        return self._path.stem

    @property
    def folder(self) -> Path:
        return self._path.parent

    @property
    def agent_folder(self) -> Path:
        return self._agent_folder

    @property
    def agent_file(self) -> Path | None:
        """None for a module or a command."""
        place = self.agent.rpartition(":")[0] if isinstance(self.agent, str) else ""
        return self.agent_folder / place if place.endswith(".py") else None

    @property
    def browser(self) -> str:
        return self._overrides.get("browser", "chromium")

    @property
    def overrides(self) -> dict[str, str]:
        return self._overrides

    @property
    def recording_path(self) -> Path:
        return self.folder / self.recording

    @property
    def policy(self) -> WritePolicy:
        return WritePolicy(self.writes.ignore, self.writes.repeatable, self.writes.free_fields)

    def relative_to(self, home: Path) -> "Task":
        """This task with no absolute path in it, for a process that works in `home` or in a copy of it."""

        def moved(reference: str, folder: Path) -> str:
            place, _, name = reference.rpartition(":")
            return (
                f"{os.path.relpath((folder / place).resolve(), self.folder.resolve())}:{name}"
                if place.endswith(".py")
                else reference
            )

        check = self.expect.check and moved(self.expect.check, self.folder)
        task = self.model_copy(
            update={
                "agent": moved(self.agent, self.agent_folder) if isinstance(self.agent, str) else self.agent,
                "recording": os.path.relpath(self.recording_path.resolve(), self.folder.resolve()),
                "expect": self.expect.model_copy(update={"check": check}),
            }
        )
        task._path = Path(os.path.relpath(self.path.resolve(), home))
        task._agent_folder = task._path.parent
        return task

    def start_url(self, base_url: str) -> str:
        return urljoin(base_url, self.start or "") if self.start else base_url

    def error(self, location: Iterable[str | int], message: str) -> VoloError:
        return self._file.error(tuple(location), message)


def find_tasks(places: Iterable[Path]) -> list[Path]:
    """Each file given, and the task files under each folder given. Flows (`*.flow.yaml`) are not tasks."""
    found: dict[Path, Path] = {}
    for place in places:
        files = [place]
        if place.is_dir():
            files = sorted(path for path in place.rglob("*") if _is_task_name(path.name.lower()))
            if not files:
                raise VoloError(f"there are no task files (*.yaml) in {place}")
        found.update({path.resolve(): path for path in files})
    return list(found.values())


def _is_task_name(name: str) -> bool:
    return (
        name.endswith((".yaml", ".yml")) and not name.endswith((".flow.yaml", ".flow.yml")) and not name.startswith(".")
    )
