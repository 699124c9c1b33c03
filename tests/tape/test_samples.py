"""Taping with no site: samples, costs and pruning. The site and the model's rules are those of examples/framework."""

import json
import re
import shutil
import threading
from dataclasses import replace
from datetime import date
from types import SimpleNamespace

import pytest

from examples.framework.scripted_model import ScriptedModel
from tests.support.commands import ROOT, gate, runs_of, volo
from volo_computeruse import Recording
from volo_computeruse.config.task import Task
from volo_computeruse.runner.model_dates import date_notes
from volo_computeruse.tape.calls import Call, Tape

EXAMPLE = ROOT / "examples/framework"
GIVE_UP = "give_up", {"reason": "no"}


@pytest.fixture
def team(tmp_path):
    """A recording with an empty tape. `mistake` may give the model's answer to a conversation."""
    replace(Recording.load(EXAMPLE / "task.volo"), samples=[]).save(tmp_path / "task.volo")
    shutil.copy(ROOT / "benchmarks/plain_model_agent.py", tmp_path)
    example = Task.load(EXAMPLE / "task.yaml")
    keys = {"goal": example.goal, "agent": "plain_model_agent.py:agent", "recording": "task.volo"}
    keys |= {"base_url": example.base_url, "context": {"viewport": [800, 600]}, "scenarios": ["dropped_action"]}
    keys |= {"expect": {"text": "Finished tasks", "url": "/done"}}
    with ScriptedModel() as model:
        team = SimpleNamespace(task=tmp_path / "task.yaml", asked=[], mistake=lambda _: None, prompt="")
        usual = model.answer

        def answer(messages):
            team.asked.append(
                json.dumps(
                    [[each["content"], [call["function"] for call in each.get("tool_calls", ())]] for each in messages]
                )
            )
            return team.mistake(messages) or usual(messages)

        def variables():
            return {"OPENAI_BASE_URL": model.url, "MORE_PROMPT": team.prompt}

        def record(*options, status=0):
            team.asked.clear()
            done = volo("record", team.task, *options, env=variables())
            assert done.returncode == status, done.stdout + done.stderr
            return " ".join((done.stdout + done.stderr).split())

        model.answer, team.record = answer, record
        team.amend = lambda **more: team.task.write_text(json.dumps(keys | more))
        team.gate = lambda *options: gate(tmp_path, team.task, *options, env=variables())
        team.volo = lambda *words: volo(*words, env=variables())
        team.sizes = lambda: [len(each.calls) for each in Recording.load(tmp_path / "task.volo").samples]
        team.amend()
        threading.Thread(target=model.serve_forever, args=(0.02,), daemon=True).start()
        yield team
        model.shutdown()


@pytest.mark.slow
def test_a_changed_prompt_says_its_cost_is_taped_side_by_side_and_leaves_calls_to_drop(team):
    team.amend(model={"samples": 1, "prices": {"scripted": {"input": 3, "output": 15}}})
    team.record("--offline")
    (calls,), team.prompt = team.sizes(), f" Today is {date.today()}."
    assert "not clear which calls" in team.record("--prune", status=2)
    assert re.search(rf"about {calls} live calls and [\d,]+ tokens \(\$0.0", team.record("--offline", "--dry-run"))
    assert (team.asked, team.sizes()) == ([], [calls])

    said = team.record("--offline", "--jobs", 2)
    assert len(team.asked) == len(set(team.asked)) == calls
    assert f"does not use {calls} of the {2 * calls} taped calls" in said
    team.record("--prune")
    assert (team.asked, team.sizes()) == ([], [calls])

    team.amend(model={"samples": 1, "ignore": re.search(r"ignore: \['(.*?)'\]", said)[1]})
    team.prompt = " Today is 2031-01-02."
    status, report = team.gate()
    assert (status, runs_of(report, "clean")[0]["notes"]) == (0, [])


@pytest.mark.slow
def test_a_model_that_varies_gets_samples_and_retries_and_recording_again_changes_nothing(team, tmp_path):
    """It slips in its first clean run, and it never gets past the first dropped action."""
    team.amend(model={"samples": 2})
    team.mistake = lambda messages: (
        GIVE_UP if len(team.asked) == 2 or (len(messages) == 4 and "Water" not in messages[-1]["content"]) else None
    )
    team.record("--offline", "--max-model-calls", 12, status=3)
    assert "untaped" in {run["code"] for run in runs_of(team.gate()[1], "dropped_action")}
    team.asked += ["", ""]
    team.mistake = lambda messages: GIVE_UP if len(messages) == 4 and "Water" not in messages[-1]["content"] else None
    assert "The model varies. The tape has 7 samples: 1 with every run" in team.record("--offline")
    taped = (tmp_path / "task.volo").read_bytes()
    team.record("--offline")
    assert (team.asked, (tmp_path / "task.volo").read_bytes()) == ([], taped)

    _, report = team.gate()
    assert [run["outcome"] for run in runs_of(report, "clean")] == ["fail"] + ["pass"] * 6
    runs = runs_of(report, "dropped_action")
    assert [(run["sample"], run["retries"]) for run in runs] == [(1, ["fail"] * 5), (1, []), (1, []), (1, [])]
    assert team.volo(*runs[1]["reproduce"].split()[1:]).returncode == 0
    for shard in (1, 2):
        team.volo("gate", team.task, "--shard", f"{shard}/2", "--json", tmp_path / f"{shard}.json")
    team.volo("merge", tmp_path / "1.json", tmp_path / "2.json", "--json", tmp_path / "whole.json")
    merged = json.loads((tmp_path / "whole.json").read_text())
    assert (merged["tasks"], merged["cost"]) == (report["tasks"], report["cost"])


@pytest.mark.slow
def test_a_steady_model_is_only_checked_and_its_one_regression_is_worse(team, tmp_path):
    assert "gave the same answers" in team.record("--offline")
    assert (len(team.sizes()), team.gate()[0]) == (3, 0)
    baseline = shutil.move(tmp_path / "report.json", tmp_path / "baseline.json")
    team.prompt = " Be quick."
    team.mistake = lambda messages: GIVE_UP if len(messages) == 4 and "Water" not in messages[-1]["content"] else None
    team.record("--offline")
    status, report = team.gate("--baseline", baseline, "--no-worse")
    blocking = {run for change in report["comparison"]["changes"] if change["blocks"] for run in change["runs"]}
    assert (len(team.sizes()), status, blocking) == (3, 1, {"dropped_action@1"})


@pytest.mark.slow
def test_a_budget_of_calls_covers_all_samples(team):
    team.amend(budget={"model_calls": 45})
    team.mistake = lambda messages: (
        f"Done, take {len(team.asked)}." if "Finished tasks" in messages[-1]["content"] else None
    )
    assert "`budget` of calls allows no more samples" in team.record("--offline")
    assert len(team.sizes()) > 1 and len(team.asked) <= 45


def test_other_data_in_the_goal_and_in_expect_is_not_the_agents_fault(team):
    team.amend(goal="Add the task Feed the cat", expect={"text": "Feed the cat"})
    done = team.volo("gate", team.task)
    assert done.returncode == 2 and "--fresh" in done.stderr and "NO-SHIP" not in done.stdout
    assert "--fresh" in team.record("--offline", status=2)


@pytest.mark.parametrize("form", ["%Y-%m-%d", "%A, %B %d, %Y", "%d %b %Y at %H:%M", "%m/%d/%Y", "%d.%m.%y", "%B %d"])
def test_the_pattern_for_todays_date_fits_other_days_and_no_other_dates(form):
    def prompt(day):
        return (json.dumps({"system": f"Book for 2040-05-06 or May 6, 2040. It's now (UTC): {day:{form}}. Go."}),)

    def notes(ignore, day):
        tape = Tape([Call(prompt(day), prompt(day), 200, "", b"", 0)], list(map(re.compile, ignore)))
        return date_notes(tape, [tape.answer(0)], SimpleNamespace(goal="Book"), Recording()), tape

    (note,), _ = notes([], date.today())
    after, tape = notes([re.search(r"\['(.*)'\]", note)[1].replace("''", "'")], date.today())
    (compared,) = tape.compared(prompt(date(2031, 3, 4)))
    assert (compared,) == tape.compared(prompt(date.today())) and "2040-05-06 or May 6, 2040" in compared
    assert after == notes([], date.fromordinal(date.today().toordinal() + 40))[0] == []


@pytest.mark.slow
def test_the_pydantic_ai_example_replays(tmp_path):
    shutil.copytree(EXAMPLE, tmp_path, dirs_exist_ok=True)
    done = volo("replay", tmp_path / "task.yaml", env={"OPENAI_API_KEY": ""})
    assert done.returncode == 0 and "no live calls; 5 calls" in done.stdout, done.stdout + done.stderr
