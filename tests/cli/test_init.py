import json
import re
import subprocess
from importlib.metadata import PathDistribution, version

import pytest
from ruamel.yaml import YAML

from tests.support.commands import ROOT, volo
from tests.support.git import git
from tests.support.site import redirect
from volo_computeruse import Recording, VoloError
from volo_computeruse.cli.init import FILES, command


def test_the_gate_passes_at_once(starter):
    done = volo("gate", cwd=starter)
    assert done.returncode == 0, done.stdout + done.stderr


def test_the_recording_has_no_path_in_it(starter):
    recording = Recording.load(starter / "recordings/booking.volo")
    everything = repr(recording) + repr(
        [screen.nodes for episode in recording.episodes for screen in episode.screens()]
    )
    assert "Harbour" in everything and str(ROOT) not in everything and "/tmp" not in everything


def test_nothing_is_overwritten_or_half_written(tmp_path):
    (tmp_path / "agent.py").write_text("mine")
    done = volo("init", tmp_path)
    assert done.returncode == 2 and "agent.py" in done.stderr
    assert [path.name for path in tmp_path.iterdir()] == ["agent.py"] and (tmp_path / "agent.py").read_text() == "mine"
    (tmp_path / "agent.py").rename(tmp_path / ".github")
    assert volo("init", tmp_path).returncode == 2
    assert not any((tmp_path / name).exists() for name in FILES)


def test_the_version():
    assert volo("--version").stdout == f"volo {version('volo-computeruse')}\n"


def step_of(workflow, name):
    return next(step for step in YAML(typ="safe").load(workflow)["jobs"]["gate"]["steps"] if step.get("id") == name)


def test_in_a_subfolder_the_workflow_goes_to_the_root(tmp_path, monkeypatch, capsys):
    git(tmp_path, "init", "-b", "trunk")
    (tmp_path / ".gitignore").write_text("recordings/\nscratch/\n")
    (inside := tmp_path / "apps/my #1: web/scenarios").mkdir(parents=True)
    (inside / "load.yaml").write_text("users: 100")
    monkeypatch.chdir(inside.parent)
    command()
    workflow = YAML(typ="safe").load(path := tmp_path / ".github/workflows/volo-apps-my-1-web.yml")
    assert workflow["jobs"]["gate"]["defaults"] == {"run": {"working-directory": "apps/my #1: web"}}
    assert (workflow["name"], workflow["on"]["push"]) == ("Volo apps/my #1: web", {"branches": ["trunk"]})
    assert step_of(path, "gate")["env"]["INPUT_TASKS"] == "scenarios/booking.yaml"
    assert "Git ignores the recordings" in capsys.readouterr().out
    command(str(tmp_path / "scratch"))
    assert (tmp_path / "scratch/.github/workflows/volo.yml").exists()


APP = """<title>App</title><h1>3 new</h1><script>fetch("/seen", {method: "POST"})</script><a href=/notes/1/delete>x</a>
<script>document.body.insertAdjacentHTML("beforeend", `<h2>Zoë's "notes":\\\\ <b>all</b></h2>`)</script>"""


@pytest.mark.browser
def test_from_an_address_to_a_verdict(tmp_path, serve):
    site = serve({"/": redirect("/notes"), "/notes": APP, "POST /seen": ""})
    (tmp_path / "agent.py").write_text("mine")
    done = volo("init", site.url, cwd=tmp_path)
    assert "Next: volo record scenarios/home.yaml && volo gate" in done.stdout, done.stderr
    assert {(each.method, each.path) for each in site.requests} <= {("GET", "/"), ("GET", "/notes")}
    task = tmp_path / "scenarios/home.yaml"
    assert YAML(typ="safe").load(task)["expect"] == {"answer": {"exact": 'Zoë\'s "notes":\\ all'}}
    task.write_text(task.read_text() + "scenarios: [server_error]\n")
    assert volo("record", task).returncode == 0
    site.stop()
    assert (volo("gate", cwd=tmp_path).returncode, (tmp_path / "agent.py").read_text()) == (0, "mine")


@pytest.mark.parametrize("url", ["localhost:3000", "http://ann:hunter2@127.0.0.1/", "ftp://127.0.0.1/"])
def test_a_bad_address_writes_nothing(tmp_path, monkeypatch, url):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(VoloError, match="the address") as refusal:
        command(url)
    assert ("hunter2" in str(refusal.value), list(tmp_path.iterdir())) == (False, [])


COMMIT = {"vcs_info": {"vcs": "git", "commit_id": "c0ffee"}}


@pytest.fixture
def install_step(tmp_path, monkeypatch):
    """The workflow's step, for a volo of which the installer kept this record."""

    def written(record):
        (tmp_path / "direct_url.json").write_text(json.dumps(record))
        monkeypatch.setattr("volo_computeruse.cli._source.distribution", lambda _: PathDistribution(tmp_path))
        command(str(tmp_path / "new"))
        return step_of(next(tmp_path.rglob("volo*.yml")), "install")

    return written


@pytest.mark.parametrize(
    ("record", "source"),
    [
        (COMMIT | {"url": "https://ann:token@git.test/a/v.git"}, "git+https://git.test/a/v.git@c0ffee"),
        (COMMIT | {"url": "ssh://git@git.test:22/a/v"}, "git+https://git.test/a/v@c0ffee"),
        (
            {"url": "https://a.test/v.whl?k=1", "archive_info": {"hashes": {"sha256": "ab"}}},
            "https://a.test/v.whl#sha256=ab",
        ),
    ],
)
def test_the_workflow_installs_from_where_this_volo_came(install_step, record, source):
    assert install_step(record)["env"] == {"VOLO_SOURCE": source}


def test_a_clone_stands_for_its_origin(install_step, tmp_path):
    for words in ("init", "remote add origin git@git.test:a/v.git", "commit --allow-empty -m a"):
        git(tmp_path, *words.split())
    source = install_step({"url": tmp_path.as_uri(), "dir_info": {}})["env"]["VOLO_SOURCE"]
    assert re.fullmatch(r"git\+https://git.test/a/v.git@[0-9a-f]{40,}", source)


@pytest.mark.parametrize("record", [{}, {"url": "file:///v.whl", "archive_info": {}}, {"url": "file:///gone"}])
def test_with_no_source_nothing_is_installed(install_step, record, capsys):
    step = install_step(record)
    done = subprocess.run(["/bin/bash", "-c", step["run"]], env=step["env"], capture_output=True, text=True)
    assert done.returncode and "VOLO_SOURCE: set it" in done.stderr and "VOLO_SOURCE" in capsys.readouterr().out


def test_nothing_says_to_install_by_name():
    kinds = (
        "src/**/*.py",
        "src/**/*.yml",
        "docs/**/*.md",
        "examples/**/*.py",
        "examples/**/*.md",
        "README.md",
        "*.yml",
    )
    by_name = re.compile(r"volo[-_]computeruse(\[|[=>~]=)|(install|add|uvx) [\"']?volo[-_]computeruse(?! @)")
    assert [path for kind in kinds for path in ROOT.glob(kind) if by_name.search(path.read_text("utf-8"))] == []
