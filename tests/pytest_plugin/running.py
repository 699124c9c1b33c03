"""Running pytest as a user does."""

import os
import subprocess
import sys
from importlib.util import find_spec
from typing import NamedTuple
from xml.etree import ElementTree

from tests.support import forks

PLAYWRIGHT, XDIST = "playwright", "xdist"
# An import of a module that is None in sys.modules fails, as if it were not installed.
WITHOUT_PLAYWRIGHT = "import sys; sys.modules['playwright'] = None"


class Ran(NamedTuple):
    status: int
    output: str
    results: dict
    """By test name: `passed`, or else `failure`, `error` or `skipped` and the message."""

    @property
    def outcomes(self):
        return {name: result.partition(" ")[0] for name, result in self.results.items()}


def run_pytest(folder, *arguments, plugins=(), env=None, prelude="", cold=False):
    """Only the named plugins are loaded, after volo's, each by its entry point. `cold` is as for `volo`."""
    report = folder / "junit.xml"
    report.unlink(missing_ok=True)
    if PLAYWRIGHT in plugins and find_spec("pytest_base_url"):  # older pytest-playwright depends on it
        plugins = ["base_url", *plugins]
    loading = [f"-p{name}" for name in ("volo", *plugins, "no:cacheprovider")]
    program = ["-c", f"{prelude}; import pytest; raise SystemExit(pytest.main())"] if prelude else ["-m", "pytest"]
    done = forks.run(
        [sys.executable, *program, *loading, f"--junitxml={report}", "--tb=short", *arguments],
        cwd=folder,
        env=os.environ | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"} | (env or {}),
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        cold=cold or bool(prelude),
    )
    results = {}
    for case in ElementTree.parse(report).iter("testcase") if report.exists() else ():
        said = [f"{each.tag} {each.get('message')}" for each in case if each.tag in ("failure", "error", "skipped")]
        results[case.get("name").removesuffix("[chromium]")] = said[0] if said else "passed"
    return Ran(done.returncode, done.stdout + done.stderr, results)
