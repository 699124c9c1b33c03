"""A task as a command uses it: its keys, under the chosen environment and options, with its variables filled in."""

import json
import os
import re
from collections.abc import Callable, Iterable, Mapping
from copy import copy
from pathlib import Path
from urllib.parse import urljoin

from pydantic import PrivateAttr

from ..core.errors import VoloError
from ..core.renderings import Renderings
from ..core.urls import normalized
from ..core.writes import WritePolicy
from .task_files import file_of, is_flow
from .task_keys import Answer, Command, Context, Deployment, Expect, Forbidden, TaskKeys, web_address
from .variables import fill, in_selector, is_password, names_in
from .yaml_file import YamlData, did_you_mean


class Task(TaskKeys):
    _file: YamlData = PrivateAttr()
    _path: Path = PrivateAttr()
    _agent_folder: Path = PrivateAttr()
    _written_base_url: str | None = PrivateAttr(default=None)
    _is_elsewhere: bool = PrivateAttr(default=False)
    _overrides: dict[str, str] = PrivateAttr(default_factory=dict)
    _given_variables: dict[str, str] = PrivateAttr(default_factory=dict)

    @classmethod
    def load(cls, path: Path, **options: str | None) -> "Task":
        """One with no `cases`."""
        if (task := cls.unfilled(path, **options)).cases is not None:
            raise task.error(["cases"], "a task with `cases` cannot be used here")
        return task.filled()

    @classmethod
    def unfilled(
        cls,
        path: Path,
        *,
        agent: str | None = None,
        base_url: str | None = None,
        env: str | None = None,
        mode: str | None = None,
        browser: str | None = None,
        reset: str | None = None,
    ) -> "Task":
        """The options come from the command line, where a path is relative to the current folder."""
        if path.suffix.lower() == ".volo":
            raise VoloError(
                f"{path} is a recording, not a task; give the .yaml file that names it as its `recording`,"
                " or look into it with `volo inspect`"
            )
        file = YamlData.read(path, "task")
        if is_flow(file):
            raise VoloError(f"{path} is a flow, not a task; name it as a task's `agent`, or with --agent")
        try:
            _ = base_url and web_address(base_url)
        except ValueError as error:
            raise VoloError(f"--base-url {error}") from error
        given = {"agent": agent, "base_url": base_url, "env": env, "mode": mode, "browser": browser, "reset": reset}
        overrides = {key: value for key, value in given.items() if value}
        task = file.validate(cls)
        if isinstance(task.agent, Command):
            if task.replay == "screens" and "replay" in task.model_fields_set:
                raise file.error(["replay"], "a `command` drives a real browser, so it needs `replay: browser`")
            task = task.model_copy(update={"replay": "browser"})  # and stays so under --agent
        task._file, task._path, task._overrides = file, path, overrides
        beside_task = agent and not Path(file_of(agent) or agent.rpartition(":")[0] or agent).exists()
        task._agent_folder = Path() if agent and not beside_task else path.parent
        task = task._in_environment(env) if env else task
        task._written_base_url = task.base_url
        return task.model_copy(update={key: overrides[key] for key in ("agent", "base_url") if given[key]})

    @classmethod
    def bare(cls, recording: Path, keys: Mapping[str, object] | None = None, **options: str | None) -> "Task":
        """For a recording that no task file names, such as a test's. It has no agent, and expects nothing."""
        unused = {"goal": "-", "agent": "-", "expect": {"text": "-"}}
        content = json.dumps({**unused, "recording": recording.name or "-", **(keys or {})}, ensure_ascii=False)
        file = YamlData(content.encode(), str(recording))
        task = file.validate(cls).model_copy(update={"expect": Expect.model_construct()})
        task._file, task._path, task._agent_folder = file, recording, recording.parent
        task._overrides, task._written_base_url = {key: value for key, value in options.items() if value}, task.base_url
        return task

    def _in_environment(self, name: str) -> "Task":
        if (chosen := self.environments.get(name)) is None:
            raise self.error(["environments"], f"unknown environment `{name}`; {did_you_mean(name, self.environments)}")
        context = chosen.context.model_dump(exclude_unset=True)
        is_same_site = _is_same_site(chosen.base_url or self.base_url, self.base_url)
        self._is_elsewhere = not is_same_site
        context["headers"] = (self.context.headers if is_same_site else {}) | chosen.context.headers
        return self.model_copy(
            update={
                "base_url": chosen.base_url or self.base_url,
                "recording": chosen.recording or self.recording,
                "reset": chosen.reset or (self.reset if is_same_site else None),
                "variables": self.variables | chosen.variables,
                "context": self.context.model_copy(update=context),
            }
        )

    def with_variables(self, given: Mapping[str, str]) -> "Task":
        """Those of --var, which beat all others."""
        task = self.model_copy(update={"variables": {**self.variables, **given}})
        task._given_variables = dict(given)
        return task

    def as_case(self, name: str, values: dict[str, str], recording: str) -> "Task":
        task = self.model_copy(update={"cases": None, "variables": self.variables | values, "recording": recording})
        task._overrides = self._overrides | {"case": name}
        return task.filled()

    def filled(self) -> "Task":
        if not (self.variables or any(each.variables for each in self.environments.values())):
            return self
        if both := self.variables.keys() & set(self.secrets):
            raise self.error(["secrets"], f"`{min(both)}` is both a variable and a secret")
        values = self.variables | {name: f"${{{name}}}" for name in self.secrets}

        def filled(text: str | None, *location: str, spell: Callable[[str, str], str] | None = None) -> str | None:
            for name in names_in(text or ""):
                if name not in values:
                    raise self.error(location, self.unknown_variable(name, values))
            if text and not (text := fill(text, values, spell)).strip():
                raise self.error(location, f"`{'.'.join(location)}` is blank once its variables are filled in")
            return text

        answer = self.expect.answer
        expect: dict[str, object] = {"url": filled(self.expect.url, "expect", "url")}
        if isinstance(answer, Answer):
            pattern = filled(answer.pattern, "expect", "answer", spell=lambda value, _: re.escape(value))
            expect["answer"] = Answer.model_construct(exact=filled(answer.exact, "expect", "answer"), pattern=pattern)
        else:
            expect["answer"] = filled(answer, "expect", "answer")
        expect["text"] = tuple(filled(text, "expect", "text") for text in self.expect.text)
        own: dict[str, object] = {key: filled(getattr(self, key), key) for key in ("goal", "start")}
        own["forbid"] = tuple(
            each.model_copy(update={"selector": filled(each.selector, "forbid", spell=in_selector)})
            for each in self.forbidden
        )
        return self.model_copy(update={**own, "expect": self.expect.model_copy(update=expect)})

    def unknown_variable(self, name: str, known: Iterable[str]) -> str:
        homes = [env for env, each in self.environments.items() if name in each.variables]
        return f"unknown variable `{name}`; " + (f"--env {homes[0]} sets it" if homes else did_you_mean(name, known))

    @property
    def forbidden(self) -> list[Forbidden]:
        return [Forbidden(selector=each) if isinstance(each, str) else each for each in self.forbid]

    @property
    def path(self) -> Path:
        return self._path

    @property
    def is_bare(self) -> bool:
        return self._path == self.recording_path

    @property
    def name(self) -> str:
        return self._path.stem + f"[{self.case}]" * bool(self.case)

    @property
    def case(self) -> str | None:
        return self._overrides.get("case")

    @property
    def folder(self) -> Path:
        return self._path.parent

    @property
    def agent_folder(self) -> Path:
        return self._agent_folder

    @property
    def agent_file(self) -> Path | None:
        """None for a module or a command."""
        place = file_of(self.agent) if isinstance(self.agent, str) else None
        return self.agent_folder / place if place else None

    @property
    def code_files(self) -> list[Path]:
        """The agent's and the check's, where they are named as files."""
        check = file_of(self.expect.check or "")
        return [path for path in (self.agent_file, self.folder / check if check else None) if path]

    @property
    def inputs(self) -> dict[Path, str]:
        """What each file is that it names, in any of its environments."""
        written = self._file.validate(Task)
        names: dict[str | None, str] = {}
        for agent in (self.agent, written.agent):
            names |= dict.fromkeys(agent.command, "agent") if isinstance(agent, Command) else {}
        places: list[Task | Deployment] = [self, written, *self.environments.values()]
        for each in places:
            names |= {each.recording: "recording", each.context.storage_state: "`storage_state`"}
        names |= {written.cases: "`cases`"} if isinstance(written.cases, str) else {}
        code = (self.reset, self.expect.check, *(name for name, _ in self.scenarios or ()))
        names |= {file_of(reference or ""): "code" for reference in code}
        files = {self.folder / name: kind for name, kind in names.items() if name and "\0" not in name}
        files |= dict.fromkeys(self.renderings.files(), "look")
        return files | dict.fromkeys(self.code_files, "code") | {self.path: "task file"}

    @property
    def flow_file(self) -> Path | None:
        return self.agent_file if self.agent_file and self.agent_file.suffix != ".py" else None

    @property
    def in_browser(self) -> bool:
        """Whether it is replayed in a real browser."""
        return self.replay == "browser"

    @property
    def browser(self) -> str:
        return self._overrides.get("browser", "chromium")

    @property
    def overrides(self) -> dict[str, str]:
        return self._overrides

    @property
    def given_variables(self) -> dict[str, str]:
        return self._given_variables

    @property
    def variable_flags(self) -> list[str]:
        """For a command that a report shows, and so without what may be a secret."""
        secrets = list(filter(None, map(os.environ.get, self.secrets)))
        flags = []
        for name, value in self._given_variables.items():
            is_secret = is_password(name) or any(each in value for each in secrets)
            flags += ["--var", f"{name}={'...' if is_secret else value}"]
        return flags

    @property
    def own_variables(self) -> set[str]:
        """Those that its file sets or uses."""
        written = self._file.validate(Task)
        return set(written.variables).union(written.used_variables, *(v.variables for v in self.environments.values()))

    @property
    def written_base_url(self) -> str | None:
        """As the file has it, whatever --base-url says."""
        return self._written_base_url

    @property
    def is_elsewhere(self) -> bool:
        """Whether the chosen environment is another site than the task's own."""
        return self._is_elsewhere

    @property
    def is_moved(self) -> bool:
        return not _is_same_site(self.base_url, self._written_base_url)

    @property
    def recording_path(self) -> Path:
        return self.folder / self.recording

    @property
    def renderings(self) -> Renderings:
        return Renderings(self.path, self.recording_path, self.context.viewport)

    @property
    def policy(self) -> WritePolicy:
        return WritePolicy(**dict(self.writes))

    def relative_to(self, home: Path) -> "Task":
        """This task with no absolute path in it, for a process that works in `home` or in a copy of it."""

        def moved(reference: str, folder: Path) -> str:
            if (place := file_of(reference)) is None:
                return reference
            return os.path.relpath((folder / place).resolve(), self.folder.resolve()) + reference.removeprefix(place)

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

    def with_headers(self, change: Callable[[str], str]) -> "Task":
        """This task with each header's value changed, in every environment."""

        def changed(context: Context) -> dict[str, Context]:
            headers = {name: change(value) for name, value in context.headers.items()}
            return {"context": context.model_copy(update={"headers": headers})}

        environments = {name: each.model_copy(update=changed(each.context)) for name, each in self.environments.items()}
        task = self.model_copy(update={**changed(self.context), "environments": environments})
        task._file = copy(self._file)
        task._file.data = None  # only its line numbers are still needed
        return task

    def start_url(self, base_url: str) -> str:
        try:
            return urljoin(base_url, self.start) if self.start else base_url
        except ValueError as error:
            raise self.error(["start"], "`start` is not a path or an address; check its host and port") from error

    def place_of(self, location: Iterable[str | int]) -> str:
        return f"{self._file.source}:{self._file.line(tuple(location))}"

    def error(self, location: Iterable[str | int], message: str) -> VoloError:
        return VoloError(f"{self._path}: {message}") if self.is_bare else self._file.error(tuple(location), message)


def _is_same_site(one: str | None, other: str | None) -> bool:
    return normalized(one or "").rstrip("/") == normalized(other or "").rstrip("/")
