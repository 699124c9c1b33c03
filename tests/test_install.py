"""The package as users get it: built, and installed into clean environments outside the checkout."""

import json
import os
import shutil
import subprocess
import sys

import pytest
from uv import find_uv_bin

from tests.support.commands import ROOT
from volo_computeruse.live.launch import find_chromium

NEEDS = {
    "playwright": ["volo", "record", "scenarios/booking.yaml", "--fresh"],
    "dask": ["volo", "gate", "--scheduler", "tcp://127.0.0.1:1"],
    "mcp": ["volo", "mcp", "scenarios/booking.yaml"],
    "anthropic": ["python", "-c", "import volo_computeruse.adapters.anthropic"],
    "openai": ["python", "-c", "import volo_computeruse.adapters.openai"],
}
WORKS_WITH = {
    "dask": "import distributed, volo_computeruse.workers.cluster",
    "mcp": "import volo_computeruse.adapters.mcp.server",
    "anthropic": "from volo_computeruse.adapters.anthropic import BrowserToolset",
    "openai": "from volo_computeruse.adapters.openai import BrowserToolset",
}


def succeed(*words, **options):
    done = subprocess.run(list(map(str, words)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


class Installation:
    """An environment with nothing else on its PATH, so no browser either, and an empty project folder."""

    def __init__(self, folder, requirement):
        self.programs, self.project = folder / "env/bin", folder / "project"
        self.project.mkdir(parents=True)
        succeed(find_uv_bin(), "venv", "--python", sys.executable, folder / "env", cwd=folder)
        self.add(requirement)

    def add(self, requirement):
        succeed(find_uv_bin(), "pip", "install", "--python", self.programs.parent, requirement, cwd=self.project)

    def run(self, program, *arguments, **variables):
        env = {"PATH": str(self.programs), "HOME": os.environ["HOME"]} | variables
        words = [self.programs / program, *arguments]
        return subprocess.run(words, cwd=self.project, env=env, capture_output=True, text=True, input="")

    def ships(self):
        done = self.run("volo", "gate", "--json", "report.json", "--html", "report.html", "--markdown", "report.md")
        assert done.returncode == 0, done.stdout + done.stderr
        return json.loads((self.project / "report.json").read_text())["verdict"] == "ship"


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """What the package is built from, as a commit, so that a file which git ignores is missed here too."""
    folder = tmp_path_factory.mktemp("repository")
    shutil.copytree(ROOT / "src", folder / "src")
    for name in ("pyproject.toml", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(ROOT / name, folder)
    git = ("git", "-C", folder, "-c", "user.name=test", "-c", "user.email=test@example.com")
    for words in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "--message", "The package"]):
        succeed(*git, *words)
    return folder


@pytest.fixture(scope="module")
def routes(repository, tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    succeed(find_uv_bin(), "build", "--python", sys.executable, "--out-dir", folder, repository)  # by way of the sdist
    return {"wheel": next(folder.glob("*.whl")).as_uri(), "git": f"git+{repository.as_uri()}"}


@pytest.mark.browser
@pytest.mark.parametrize("route", ["wheel", "git"])
def test_the_gate_needs_no_extra_and_recording_needs_one(routes, route, tmp_path):
    user = Installation(tmp_path, f"volo-computeruse @ {routes[route]}")
    assert user.run("volo", "init").returncode == 0
    assert user.ships()
    for extra, words in NEEDS.items() if route == "wheel" else ():
        done = user.run(*words)
        assert done.returncode and f"`{extra}` extra with: pip install" in done.stderr, done.stderr

    user.add(f"volo-computeruse[playwright] @ {routes[route]}")
    (user.project / "recordings/booking.volo").unlink()
    with (user.project / "scenarios/booking.yaml").open("a") as task:
        task.write("scenarios: [lost_reply]\n")
    site_command = [user.programs / "python", user.project / "demo_site.py", "0"]
    with subprocess.Popen(site_command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as site:
        try:
            address = ("--base-url", site.stdout.readline().strip())
            done = user.run(*NEEDS["playwright"], *address, PATH=os.defpath, VOLO_CHROMIUM=find_chromium() or "")
        finally:
            site.kill()
    assert done.returncode == 0, done.stdout + done.stderr
    assert user.ships()


@pytest.mark.slow
@pytest.mark.parametrize("extra", WORKS_WITH)
def test_each_extra_installs_alone(routes, extra, tmp_path):
    installed = Installation(tmp_path, f"volo-computeruse[{extra}] @ {routes['wheel']}")
    done = installed.run("python", "-c", f"{WORKS_WITH[extra]}; import sys; assert 'playwright' not in sys.modules")
    assert done.returncode == 0, done.stderr
