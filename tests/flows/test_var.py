"""The option --var."""

import shutil

import pytest

from tests.flows.project import flow_task
from tests.flows.test_sharing import BOOKING
from tests.support.commands import gate, volo
from volo_computeruse import Recording, VoloError
from volo_computeruse.cli._variables import check_variables_used, parse_variables
from volo_computeruse.config.suites import load_task, load_tasks
from volo_computeruse.redaction.secrets import Secrets
from volo_computeruse.runner.recorded_task import check_variables, digest_of

FLOW = """
variables: {meeting: Weekly planning}
steps:
  - click: {role: link, name: "${room}"}
  - {type: "${meeting}", into: input}
  - click: button
"""


@pytest.fixture
def task(tmp_path):
    shutil.copy(BOOKING, tmp_path / "task.volo")
    return flow_task(tmp_path, FLOW, expect={"text": "Harbour is booked"}, context={"viewport": [900, 560]})


def test_commands_pass_it_on(task, tmp_path):
    assert "unknown variable `room`" in volo("replay", task).stderr
    assert volo("export", task, "--var", "room=Harbour", "--flow", tmp_path / "out.flow.yaml").returncode == 0
    status, report = gate(tmp_path, task, "--var", "room=Harbour")
    (run,) = report["tasks"][0]["scenarios"][0]["runs"]
    assert (status, run["reproduce"].endswith(" --var room=Harbour")) == (0, True)


@pytest.mark.parametrize("command", ["record", "gate", "replay", "verify", "mcp", "export --python=out.py"])
def test_every_command_refuses_a_misspelt_name(task, command):
    done = volo(*command.split(), task, "--var", "room=Harbour", "--var", "meting=a", cwd=task.parent)
    assert (done.returncode, "`meting`; did you mean `meeting`?" in done.stderr) == (2, True)


@pytest.mark.parametrize(
    ("then", "now", "fits"),
    [(None, "Weekly planning", True), ("Weekly planning", None, True), (None, "a", False), ("a", None, False)],
)
def test_a_recording_holds_one_value(task, then, now, fits):
    def given(meeting):
        return load_task(task, variables={"room": "Harbour"} | ({"meeting": meeting} if meeting else {}))

    recording = Recording(task=digest_of(given(then), Secrets(None)))
    if fits:
        check_variables(given(now), recording)
    else:
        with pytest.raises(VoloError, match="was not recorded with this value of `meeting`"):
            check_variables(given(now), recording)


def test_it_beats_environments_and_cases_and_may_name_the_recording(tmp_path):
    keys = {"goal": "${a} ${b}", "recording": "${b}.volo", "environments": {"x": {"variables": {"a": "1", "b": "2"}}}}
    task = load_task(flow_task(tmp_path, "steps: [reload]", **keys), env="x", variables=parse_variables(["b=c=${a}"]))
    assert (task.goal, task.recording) == ("1 c=${a}", "c-a.volo")
    path = flow_task(tmp_path, "steps: [reload]", goal="${a} ${b}", cases=[{"a": "1", "b": "2"}, {"a": "3"}])
    check_variables_used(tasks := load_tasks([path], variables={"b": "9"}))
    assert [each.goal for each in tasks] == ["1 9", "3 9"]


def test_a_command_in_a_report_shows_no_secret(tmp_path, monkeypatch):
    monkeypatch.setenv("KEY", "Plum-29")
    given = {"password": "hunter2", "code": "a Plum-29", "room": "b"}
    flags = load_task(flow_task(tmp_path, "", secrets=["KEY"]), variables=given).variable_flags
    assert flags[1::2] == ["password=...", "code=...", "room=b"]


@pytest.mark.parametrize("pairs", [["a"], ["=1"], ["a =1"], ["a=1", "a=2"], ["a=\udce9"]])
def test_a_bad_pair_is_refused(pairs):
    with pytest.raises(VoloError, match="--var"):
        parse_variables(pairs)
