"""The projects, which of their tests are taken, and installing each in an environment of its own."""

import hashlib
import sys
import tarfile
from dataclasses import dataclass
from pathlib import Path

from benchmarks.apps.app import ROOT, cache_folder, run


@dataclass(frozen=True)
class Project:
    package: str
    version: str
    arguments: tuple[str, ...]
    """Those that every pytest run needs."""
    paths: tuple[str, ...]
    own_code: tuple[str, ...]
    """The packages through which a test can reach the app without the browser."""
    sample: int
    """How many tests are taken."""
    needs: tuple[str, ...] = ()
    in_sdist: bool = False

    @property
    def home(self) -> Path:
        return cache_folder() / f"suite-{self.package}-{self.version}"

    @property
    def python(self) -> Path:
        return self.home / "bin/python"

    @property
    def folder(self) -> Path:
        """Where pytest runs."""
        if self.in_sdist:
            return self.home / f"{self.package}-{self.version}/tests"
        return next(self.home.glob(f"lib/*/site-packages/{self.package}/tests"))

    def chosen(self, tests: list[str]) -> list[str]:
        """Those whose ids have the lowest hashes, so the choice owes nothing to how they fare."""
        taken = set(sorted(tests, key=lambda test: hashlib.sha256(test.encode()).digest())[: self.sample])
        return [test for test in tests if test in taken]

    def install(self) -> None:
        if (self.home / "installed").exists():
            return
        uv, wanted = (sys.executable, "-m", "uv"), f"{self.package}=={self.version}"
        run(*uv, "venv", "--clear", "--python", sys.executable, self.home)
        packages = (wanted, "pytest-playwright", *self.needs)
        run(*uv, "pip", "install", "--python", self.python, *packages, "--editable", f"{ROOT}[playwright]")
        if self.in_sdist:
            run(
                sys.executable, "-m", "pip", "download", "--no-deps", "--no-binary", self.package, wanted, cwd=self.home
            )
            with tarfile.open(next(self.home.glob("*.tar.gz"))) as archive:
                archive.extractall(self.home, filter="data")
        (self.home / "installed").touch()


PROJECTS = {
    "datasette": Project(
        "datasette",
        "1.0a41",
        ("-o", "markers=playwright"),
        ("test_playwright.py",),
        ("datasette",),
        sample=20,
        in_sdist=True,
    ),
    "panel": Project(
        "panel",
        "1.9.6",
        ("--ui", "-m", "not internet", "-o", "markers=flaky"),
        ("ui/layout", "ui/widgets", "--ignore=ui/widgets/test_tabulator.py"),
        ("panel", "param", "bokeh"),
        sample=80,
        needs=("psutil",),
    ),
}
