"""A task with the files that it needs, for a machine that does not have them."""

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from uuid import uuid4

from ..config.cases import ROW_SUFFIXES
from ..config.task import Task
from ..config.task_keys import Context
from ..core.errors import VoloError
from ..core.hashes import screenshot_hash
from ..redaction.credentials import in_given_headers
from ..redaction.issued import holds_credential
from ..redaction.secrets import ISSUED, Secrets
from ..runner.flows import load_flow
from ..runner.site import GIVEN_VARIABLES, given_headers

MAX_BYTES = 512 << 20
_SHORTEST_SECRET = 8
_STORAGE_STATE = re.compile(r'"(?:cookies|origins)"\s*:\s*\[\s*\{')
_CODE_SUFFIXES = frozenset({".py", ".js", ".mjs", ".cjs", ".ts"})
_DATA_SUFFIXES = frozenset({".yaml", ".yml", ".json", ".toml", ".txt", ".md", ".csv", ".j2"})


class Bundle:
    """The recording, the project's Python files, and the text files under the agent's folder, such as prompts."""

    def __init__(self, task: Task, files: dict[str, bytes], home: str) -> None:
        self.id = uuid4().hex
        self.task = task
        """With paths that are right in the folder that `unpack` returns."""
        self._files, self._home = files, home

    @classmethod
    def of(cls, task: Task) -> "Bundle":
        (root, named), here = project_of(task), Path.cwd()
        if _is_too_wide(root):
            raise VoloError(
                f"to be sent to a cluster, the files of {task.path} must share a project folder, not {root}"
            )
        files, size = {}, 0
        agent_home = task.agent_file and task.agent_file.resolve().parent
        contexts = [task.context, *(each.context for each in task.environments.values())]
        logins = {(task.folder / each.storage_state).resolve() for each in contexts if each.storage_state}
        secrets = _secrets(task, contexts)
        wanted = (
            path
            for path in _project_files(root)
            if path.suffix == ".py"
            or (path.suffix in _DATA_SUFFIXES and agent_home in path.parents and path.resolve() not in logins)
        )
        needed = {path.resolve() for path in named if path.is_file()}
        for path in {*wanted, *needed}:
            if (size := size + path.stat().st_size) > MAX_BYTES:
                raise VoloError(f"the code and text files under {root} exceed {MAX_BYTES >> 20} MB, too much to send")
            content = path.read_bytes()
            if path.suffix in (".py", *_DATA_SUFFIXES, *ROW_SUFFIXES):
                text = secrets.scrub(content.decode("utf-8", "surrogateescape"))
                if path not in needed and path.suffix != ".py" and _is_login(text):
                    continue
                content = text.encode("utf-8", "surrogateescape")
            files[path.relative_to(root).as_posix()] = content
        home = here if here.is_relative_to(root) else root
        return cls(task.relative_to(home).with_headers(secrets.scrub), files, home.relative_to(root).as_posix())

    def unpack(self, folder: Path) -> Path:
        """Returns the folder to work in."""
        for name, content in self._files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(content)
        (folder / self._home).mkdir(parents=True, exist_ok=True)
        return folder / self._home


def project_of(task: Task) -> tuple[Path, list[Path]]:
    """The folder that holds the task and all that it names, and those files."""
    named = [task.path, task.recording_path, *filter(None, [task.agent_file])]
    named += load_flow(task, task.flow_file).files if task.flow_file else []
    named += task.renderings.files()
    others = [task.expect.check or "", *(name for name, _ in task.scenarios or ())]
    named += [task.folder / place for each in others if (place := each.rpartition(":")[0]).endswith(".py")]
    folders = [path.resolve().parent for path in named]
    here = Path.cwd()
    # A module may come from the current folder, but only if that is this task's project.
    root = Path(os.path.commonpath([*folders, *([here] if task.path.resolve().is_relative_to(here) else [])]))
    return root, named


def code_digest(tasks: Iterable[Task]) -> str:
    """Of the files that they name and all the code in their projects, since any run may import any of it."""
    files, folders = dict[Path, None](), dict[Path, None]()  # in order, as other machines have other paths
    for root, named in map(project_of, tasks):
        files |= dict.fromkeys(path.resolve() for path in named if path.is_file())
        near = [path.resolve().parent for path in named] if _is_too_wide(root) else [root]
        folders |= dict.fromkeys(each for each in near if not _is_too_wide(each))
    for folder in folders:
        files |= dict.fromkeys(sorted(path for path in _project_files(folder) if path.suffix in _CODE_SUFFIXES))
    return screenshot_hash(repr([(path.name, screenshot_hash(path.read_bytes())) for path in files]))


def _is_too_wide(folder: Path) -> bool:
    return folder in (Path(folder.anchor), Path.home())


def _secrets(task: Task, contexts: list[Context]) -> Secrets:
    """A short one is more likely to be in code by chance, and taking it out would change the agent."""
    named = {name: value for name in task.secrets if len(value := GIVEN_VARIABLES.get(name, "")) >= _SHORTEST_SECRET}
    headers = [*(each.headers for each in contexts), given_headers()]
    values = (value for each in headers for value in in_given_headers(each) if "${" not in value)
    (secrets := Secrets(named)).learn_credentials({value: ISSUED for value in values if value not in task.goal})
    return secrets


def _is_login(text: str) -> bool:
    """Another task's `storage_state`, or a file of keys. An offline run has no use for either."""
    return bool(_STORAGE_STATE.search(text)) or holds_credential(text)


def _project_files(root: Path) -> Iterator[Path]:
    for folder, inner, names in os.walk(root):
        inner[:] = [
            name
            for name in inner
            if not name.startswith(".") and name != "node_modules" and not Path(folder, name, "pyvenv.cfg").exists()
        ]
        paths = (Path(folder, name) for name in names if not name.startswith("."))
        yield from (path for path in paths if path.is_file())
