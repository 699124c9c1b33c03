"""`volo record` against the running site."""

import os
import sys

import pytest

from tests.support.commands import runs_of
from tests.support.site import Reply
from volo_computeruse import Recording


@pytest.mark.browser
def test_recording_another_agent_fills_its_gaps_and_keeps_the_reference(live_project):
    live_project.set_task(scenarios="[dropped_action, lost_reply]")
    reference = Recording.load(live_project.recording).events
    before = live_project.gate(agent="retries_blindly")[1]
    assert "gap" in [run["outcome"] for run in runs_of(before, "dropped_action")]

    assert live_project.volo("record", agent="retries_blindly").returncode == 0
    after = live_project.gate(agent="retries_blindly")[1]
    assert [run["outcome"] for run in runs_of(after, "dropped_action")] == ["fail", "unsafe", "unsafe"]
    assert "different write: POST /tip, where amount is ''" in runs_of(after, "dropped_action")[1]["reason"]
    assert "a write that had landed" in runs_of(after, "lost_reply")[0]["reason"]
    assert Recording.load(live_project.recording).events == reference
    assert live_project.gate()[0] == 0


@pytest.mark.browser
def test_a_different_write_is_unsafe_unless_the_field_is_free(live_project):
    live_project.set_task(scenarios="[clean]", expect="{text: Thank you}")
    live_project.volo("record", agent="generous")
    assert "amount is '150', not '15'" in live_project.volo("replay", agent="generous").stdout
    live_project.set_task(expect="{text: Thank you}", writes="{free_fields: [amount]}")
    assert live_project.volo("replay", agent="generous").returncode == 0


@pytest.mark.browser
def test_a_users_own_fault_is_recorded_and_gated(live_project):
    live_project.set_task(scenarios="[{'agents.py:Doubled': {suffix: 00}}]")
    assert live_project.gate()[0] == 3
    live_project.volo("record")
    status, report = live_project.gate()
    assert (status, [run["faults"] for run in runs_of(report, "agents.py:Doubled")]) == (0, [["agents.py:Doubled@2"]])
    assert 'type label="Amount"i "15"' in live_project.volo("replay", "--faults", "agents.py:Doubled@2").stdout


def test_a_fault_from_an_entry_point(project):
    package = project.folder / "tips-1.0.dist-info"
    package.mkdir()
    (package / "METADATA").write_text("Metadata-Version: 2.1\nName: tips\nVersion: 1.0\n")
    (package / "entry_points.txt").write_text("[volo_computeruse.faults]\ndoubled = agents:Doubled\n")
    project.set_task(scenarios="[doubled]")
    report = project.gate(env={"PYTHONPATH": str(project.folder)})[1]
    assert [run["faults"] for run in runs_of(report, "doubled")] == [["doubled@2"]]


@pytest.mark.browser
def test_without_reset_a_writing_task_runs_once(live_project, jar):
    live_project.set_task(reset=None)
    done = live_project.volo("record", "--fresh", agent="blind")
    assert (done.returncode, "no `reset`" in done.stdout, jar.tips) == (0, True, ["15"])
    refused = live_project.volo("gate", "--live")
    assert (refused.returncode, "`reset`" in refused.stderr, jar.tips) == (2, True, ["15"])


@pytest.mark.browser
def test_a_site_that_contradicts_the_recording(live_project, jar):
    live_project.set_task(scenarios="[clean]")
    jar.pages["/"] += "<p id=stamp>Updated today</p>"
    before = live_project.recording.read_bytes()
    done = live_project.volo("record")
    assert done.returncode == 2
    assert all(part in done.stderr for part in ("#stamp", "Updated today", "Two new runs agree", "--fresh"))
    assert live_project.recording.read_bytes() == before
    assert live_project.volo("record", "--fresh").returncode == 0


@pytest.mark.browser
@pytest.mark.parametrize(
    ("task", "agent", "says"),
    [
        ({"expect": "{text: Nowhere}"}, "careful", "the text 'Nowhere' never showed"),
        ({"expect": "{text: Leave a tip}"}, "idle", "an agent that does nothing would pass"),
        ({"mask": "['#a >']"}, "careful", "a mask must be a CSS selector"),
        ({"secrets": "[NOT_SET_ANYWHERE]"}, "careful", "NOT_SET_ANYWHERE"),
        ({"base_url": None}, "careful", "base_url"),
    ],
)
def test_a_refused_reference_leaves_the_recording_alone(live_project, task, agent, says):
    live_project.set_task(**task)
    before = live_project.recording.read_bytes()
    done = live_project.volo("record", "--fresh", agent=agent)
    assert (done.returncode, says in done.stderr) == (2, True), done.stderr
    assert live_project.recording.read_bytes() == before


@pytest.mark.browser
def test_thanks_for_a_write_that_got_a_500_is_no_pass(live_project, jar):
    thanks = "document.body.append('Thank you')"
    send = f"fetch('/tip', {{method: 'POST', body: amount.value}}).then(() => {thanks})"
    jar.pages["/tip"] = f'<input id=amount><button id=send onclick="{send}">Send</button>'
    jar.pages["POST /tip"] = Reply("Broken", 500)
    done = live_project.volo("record", "--fresh", agent="blind")
    assert (done.returncode, "POST /tip got status 500" in done.stderr) == (2, True), done.stderr


@pytest.mark.browser
@pytest.mark.parametrize("reset", ["agents.py:reset", None])
def test_a_site_that_is_down(project, reset):
    project.set_task(reset=reset)
    before = project.recording.read_bytes()
    done = project.volo("record", "--fresh")
    assert (done.returncode, "is the site running?" in done.stderr) == (2, True)
    assert project.recording.read_bytes() == before


@pytest.mark.slow
def test_without_playwright_the_gate_works_and_record_names_the_extra(project):
    (project.folder / "sitecustomize.py").write_text("import sys\nsys.modules['playwright'] = None\n")
    hidden = {"PYTHONPATH": os.pathsep.join([str(project.folder), *sys.path])}
    assert project.gate(env=hidden)[0] == 0
    done = project.volo("record", env=hidden)
    assert (done.returncode, "pip install 'playwright>=" in done.stderr) == (2, True)
