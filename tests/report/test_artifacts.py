import json
import subprocess
import sys
from pathlib import Path
from zipfile import ZipFile

import pytest
from PIL import Image

from tests.report.runner import run_action
from tests.support.commands import gate, runs_of, volo
from tests.support.project import RESET

SIGN_IN = '<form action="/in" method="post"><input type="password" name="word"><button>Go</button></form>'
AGENT = "def agent(page, goal):\n    page.fill('input', 'unlisted-password')\n    page.click('button')\n"


@pytest.fixture
def site(project):
    with (project / "scenarios/booking.yaml").open("a") as file:
        file.write("scenarios: [clean]\n")
    command = [sys.executable, "demo_site.py", "0"]
    with subprocess.Popen(command, cwd=project, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        yield server.stdout.readline().strip()
        server.terminate()


@pytest.mark.slow
def test_each_failing_run_and_no_other_has_a_screenshot(reports):
    made = reports("agent.py:hasty")
    runs = [run for scenario in made["data"]["tasks"][0]["scenarios"] for run in scenario["runs"]]
    assert all(len(run["artifacts"]) == (run["outcome"] != "pass") for run in runs)
    assert {Path(file) for run in runs for file in run["artifacts"]} == set(made["artifacts"].rglob("*.*"))
    covered = Image.open(next(run["artifacts"][0] for run in runs_of(made["data"], "popup") if run["look"] == "offer"))
    assert covered.size == (900, 560) and max(covered.getpixel((5, 5))) < 170


@pytest.mark.browser
def test_a_live_run_leaves_a_trace_and_a_video(project, site, tmp_path):
    options = "--live --reset ../demo_site.py:reset"
    inputs = {"base_url": site, "options": options, "capture_artifacts": "true", "comment": "false"}
    job = run_action(project, tmp_path, inputs)
    assert job.status == 0, job.log
    assert "raw page data" in job.log
    with ZipFile(job.outputs["trace"]) as trace:
        assert b"/rooms/Harbour" in trace.read("trace.network")
        assert "click" in {json.loads(line).get("method") for line in trace.read("trace.trace").splitlines()}
    video = Path(job.outputs["video"]).read_bytes()
    assert video[4:8] == b"ftyp" and len(video) > 2000


@pytest.mark.browser
def test_secrets_stay_out_unless_asked_for(project, site):
    with (project / "scenarios/booking.yaml").open("a") as file:
        file.write("secrets: [DOOR_CODE]\n")
    arguments = [
        "--live",
        "--base-url",
        site,
        "--reset",
        "../demo_site.py:reset",
        "--agent",
        "wrong_agents.py:leaky",
        "--artifacts",
        "out",
        "--html",
        "r.html",
    ]
    options = {"cwd": project, "env": {"DOOR_CODE": "open-sesame-42"}}
    status, data = gate(project, *arguments, "--artifacts-with-secrets", **options)
    assert status == 0
    assert [Path(file).name for file in runs_of(data, "clean")[0]["artifacts"]] == ["trace.zip", "video.mp4"]
    (project / "out/mine.txt").touch()
    assert "No trace or video of booking" in volo("gate", *arguments, **options).stdout
    assert [path.name for path in (project / "out").rglob("*.*")] == ["mine.txt"]
    viewer = (project / "r.html").read_text()
    assert "secret:DOOR_CODE" in viewer and "open-sesame-42" not in viewer


@pytest.mark.browser
def test_an_unlisted_password_and_given_headers_count_as_secrets(serve, tmp_path):
    site = serve({"/": SIGN_IN, "POST /in": "Welcome"})
    (tmp_path / "agent.py").write_text(
        AGENT + RESET + "def idle(page, goal): pass\ndef guest(page, goal): page.click('button')\n"
    )
    (tmp_path / "t.yaml").write_text(
        f"goal: g\nagent: agent.py:guest\nrecording: t.volo\nbase_url: {site.url}\nreset: agent.py:reset\n"
        "expect: {text: Welcome}\nscenarios: [clean]\n"
    )
    assert volo("record", "t.yaml", cwd=tmp_path).returncode == 0
    typing = volo("gate", "t.yaml", "--agent", "agent.py:agent", "--live", "--artifacts", "out", cwd=tmp_path)
    assert typing.returncode == 1  # the reference sent no password
    assert [path.name for path in tmp_path.glob("out/**/*.*")] == ["screenshot.png"]
    inputs = {"tasks": "t.yaml", "options": "--live --agent agent.py:idle", "capture_artifacts": "true"}
    job = run_action(tmp_path, tmp_path, inputs | {"headers": "X-Preview: a:b $(c)\n\nX-Two: 2", "comment": "false"})
    assert site.requests[-1].headers["x-preview"] == "a:b $(c)" and site.requests[-1].headers["x-two"] == "2"
    assert job.outputs["verdict"] == "no-ship" and job.outputs["trace"] == ""
    assert [path.name for path in Path(job.outputs["artifacts"]).glob("runs/**/*.*")] == ["screenshot.png"]
