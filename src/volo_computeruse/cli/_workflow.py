"""The workflow that `volo init` writes, fitted to the repository that holds the project."""

import json
import os
import re
from pathlib import Path

from ..config.cases import slug
from ..core.errors import VoloError
from ._source import git


class Workflow:
    def __init__(self, folder: Path) -> None:
        real = folder.resolve()
        root = next((each for each in (real, *real.parents) if (each / ".git").exists()), real)
        # A repository that ignores the folder, as one for a home folder's settings does, is not the project's.
        self._root = real if root != real and git(root, "check-ignore", f"{real}/") else root
        self._inside = "" if self._root == real else real.relative_to(self._root).as_posix()
        if "${{" in self._inside:
            raise VoloError(f"a workflow cannot name the folder {self._inside}; choose one without ${{{{")
        file = self._root / ".github/workflows" / f"{'-'.join(filter(None, ['volo', slug(self._inside)]))}.yml"
        self.path = Path(os.path.relpath(file)) if self._inside else folder / file.relative_to(real)
        # GitHub tells the runs and the comments of two projects apart by this.
        self._heading = f"name: {_quoted(f'Volo {self._inside}') if self._inside else 'Volo'}\n"

    @property
    def is_there(self) -> bool:
        """Whether an earlier `volo init` wrote it."""
        text = self.path.read_text("utf-8", "replace") if os.path.isfile(self.path) else ""
        return self._heading in text and "volo_computeruse.report.action" in text

    def ignores(self, path: Path) -> bool:
        return bool(git(self._root, "check-ignore", str(path.resolve())))

    def text(self, template: str, source: str, tasks: str) -> str:
        runner = "    runs-on: ubuntu-latest\n"
        defaults = f"    defaults:\n      run:\n        working-directory: {_quoted(self._inside)}\n"
        branch = re.sub(r"[+!]", r"\\\g<0>", self._branch())  # it is read as a pattern
        edits = {
            "name: Volo\n": self._heading,
            "branches: [main]": f"branches: [{_quoted(branch)}]",
            runner: runner + defaults * bool(self._inside),
            'VOLO_SOURCE: ""': f"VOLO_SOURCE: {_quoted(source)}",
            "INPUT_TASKS: scenarios": f"INPUT_TASKS: {tasks}",
        }
        return re.sub("|".join(map(re.escape, edits)), lambda found: edits[found[0]], template)

    def _branch(self) -> str:
        """The one that pull requests are merged into, as far as this clone knows."""
        if not (self._root / ".git").exists():
            return "main"
        remote = git(self._root, "symbolic-ref", "--short", "refs/remotes/origin/HEAD").removeprefix("origin/")
        usual = git(self._root, "branch", "--list", "--format=%(refname:short)", "main", "master").partition("\n")[0]
        return remote or usual or git(self._root, "branch", "--show-current") or "main"


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)
