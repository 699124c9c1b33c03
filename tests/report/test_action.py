import json
import re
import time
from pathlib import Path

import pytest
from ruamel.yaml import YAML

from tests.report.github import GitHub
from tests.report.runner import TOKEN, run_action, runner_variables
from tests.support.site import Reply
from volo_computeruse.report.action.comment import comment


@pytest.fixture
def github():
    api = GitHub()
    yield api
    api.site.stop()


@pytest.fixture
def post(github, tmp_path, monkeypatch, capsys):
    """Runs the commenting step alone on this report, and gives what it logged."""
    given = {"INPUT_ARTIFACTS": str(tmp_path), "INPUT_TOKEN": TOKEN}
    for name, value in (runner_variables(tmp_path, github.site.url) | given).items():
        monkeypatch.setenv(name, value)

    def run(report):
        (tmp_path / "report.md").write_text(report)
        comment()
        assert report in (tmp_path / "summary.md").read_text()
        return capsys.readouterr().out

    return run


@pytest.mark.slow
def test_one_comment_follows_the_verdict_and_only_ship_passes_the_job(github, project, tmp_path):
    with (project / "scenarios/booking.yaml").open("a") as file:
        file.write("scenarios: [popup]\n")
    for options, status, verdict in [
        ("", 0, "ship"),
        ("--agent wrong_agents.py:nasty", 1, "no-ship"),
        ("--agent wrong_agents.py:stray", 3, "inconclusive"),
        ("--shard 1/2", 3, "inconclusive"),
        ("--help", 2, "error"),
    ]:
        job = run_action(project, tmp_path, {"options": options, "tasks": "scenarios/*.yaml"}, github.site.url)
        assert (job.last_step, job.status) == ("verdict", status), job.log
        assert (job.outputs["verdict"], job.outputs["exit_code"]) == (verdict, str(status))
        (posted,) = github.comments
        assert posted["body"].endswith(job.summary)
        assert ("github.invalid/artifact" in job.summary) == (verdict != "error")
        assert job.summary.startswith("## SHARD" if "shard" in options else f"## {verdict.upper()}")
        if verdict != "error":
            assert json.loads(Path(job.outputs["report"]).read_text())["verdict"] == verdict
            assert job.uploaded == ["junit.xml", "report.html", "report.json", "report.md"]
        commands = re.findall(r"(?m)^\s*::(.*?)::", job.log)
        assert commands[2:] == ["error title=volo"] * bool(status) and commands[0] == "stop-commands"


@pytest.mark.slow
def test_a_fork_gets_the_summary_and_the_job_still_fails(github, project, tmp_path, reports):
    github.refusals["POST"].append(Reply(status=403))
    inputs = {
        "options": "--agent wrong_agents.py:idle",
        "threshold": "0.5",
        "baseline": str(reports("agent.py:hasty")["json"]),
    }
    job = run_action(project, tmp_path, inputs, github.site.url)
    assert job.status == 1 and not github.comments
    assert "lowered from 0.90 to 0.50" in job.summary and "::warning" in job.log and "pull-requests: write" in job.log


@pytest.mark.slow
def test_inputs_are_never_shell_code(project, tmp_path):
    attack = "$(touch hit); `touch hit`"
    inputs = dict.fromkeys(("tasks", "threshold", "base_url", "headers", "baseline", "options"), attack)
    job = run_action(project, tmp_path, inputs | {"comment": "false"}, cold=True)
    assert job.status == 2 and "Invalid value for '--threshold'" in job.summary and not (project / "hit").exists()


@pytest.mark.slow
def test_dependencies_that_fail_take_down_the_ship_of_their_own_matrix_job(
    github, post, project, tmp_path, monkeypatch
):
    for name, value in {"TASKS": "scenarios", "JOB_INDEX": "0"}.items():
        monkeypatch.setenv(f"INPUT_{name}", value)
    for python in ("3.11", "3.12"):
        monkeypatch.setenv("INPUT_COMMENT_KEY", json.dumps({"python": python}))
        post("## SHIP")
    (project / "my needs.txt").write_text("pydantic\n./absent.whl\n")
    offline = {"PIP_NO_INDEX": "1", "PIP_DRY_RUN": "1"}
    inputs, matrix = {"dependencies": "my needs.txt"}, {"python": "3.12"}
    job = run_action(project, tmp_path, inputs, github.site.url, skip=["install"], env=offline, matrix=matrix)
    assert [each["body"].split()[5] for each in github.comments] == ["SHIP", "ERROR"]
    assert (job.last_step, job.status) == ("dependencies", 2) and "absent.whl" in job.log


@pytest.mark.slow
def test_the_workflow_from_init_posts_and_fails(github, project, tmp_path):
    task = project / "scenarios/booking.yaml"
    task.write_text(task.read_text().replace("../agent.py:careful", "../wrong_agents.py:idle"))
    steps = YAML(typ="safe").load(project / ".github/workflows/volo.yml")["jobs"]["gate"]["steps"]
    job = run_action(project, tmp_path, {}, github.site.url, steps=steps, cold=True)
    assert job.status == 1 and "## NO-SHIP" in github.comments[0]["body"]


def test_our_comment_is_found_on_a_later_page_behind_impostors(github, post):
    post("first")
    ours = github.comments.pop()["body"]
    github.add("someone", ours)
    github.add("github-actions[bot]", f"Another tool quotes {ours}")
    for _ in range(230):
        github.add(None, "from a deleted account")
    github.add("github-actions[bot]", ours)
    before = [each["body"] for each in github.comments]
    assert post("second") == ""
    assert [each["body"] for each in github.comments] == [*before[:-1], ours.replace("first", "second")]


def test_two_gates_do_not_share_a_comment(github, post, monkeypatch):
    post("## NO-SHIP")
    monkeypatch.setenv("INPUT_JOB_INDEX", "1")
    post("## SHIP")
    assert len(github.comments) == 2


def test_a_refused_body_is_replaced_by_its_verdict(github, post):
    post("## SHIP")
    post("## NO-SHIP\n" + "x" * 70_000)
    (only,) = github.comments
    assert "## NO-SHIP" in only["body"] and "job's summary" in only["body"]


def test_a_comment_deleted_meanwhile_is_posted_again(github, post):
    post("first")
    github.refusals["PATCH"].append(Reply(status=404))
    post("second")
    assert "second" in github.comments[1]["body"]


def test_a_short_rate_limit_is_waited_out(github, post):
    github.refusals["GET"].append(Reply(status=429, headers={"Retry-After": "0"}))
    github.refusals["POST"].append(Reply(status=403, headers={"x-ratelimit-remaining": "0", "x-ratelimit-reset": "1"}))
    assert post("report") == "" and len(github.comments) == 1


@pytest.mark.parametrize(
    ("replies", "said"),
    [
        (
            [Reply(status=403, headers={"x-ratelimit-remaining": 0, "x-ratelimit-reset": int(time.time()) + 90_000})],
            "rate",
        ),
        ([Reply(status=429, headers={"Retry-After": "0"})] * 3, "rate limited"),
        ([Reply(status=502)], "status 502"),
        ([Reply("<html>")], "Could not comment"),
    ],
)
def test_other_trouble_is_a_warning(github, post, replies, said):
    github.refusals["GET"] += replies
    logged = post("report")
    assert logged.startswith("::warning") and said in logged and "pull-requests" not in logged and TOKEN not in logged
    assert not github.comments


def test_a_push_has_only_the_summary(github, post, tmp_path):
    (tmp_path / "event.json").write_text("{}")
    assert post("report") == "" and not github.site.requests
