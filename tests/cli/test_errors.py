"""Whatever goes wrong that is not the agent's doing is one line, and status 2."""

import json
import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from tests.support import forks
from tests.support.commands import volo
from tests.support.project import make_project

TASK = "scenarios/booking.yaml"
VOLO = [sys.executable, "-m", "volo_computeruse"]


@pytest.fixture
def folder(starter, tmp_path):
    return shutil.copytree(starter, tmp_path / "project")


def refusal(folder, *arguments, **options):
    done = volo(*arguments, cwd=folder, **options)
    assert done.returncode == 2, done.stdout + done.stderr
    line = done.stderr.splitlines()[-1]
    assert line.startswith("error: "), done.stderr
    return line


def edit(folder, old, new):
    (folder / TASK).write_text((folder / TASK).read_text().replace(old, new))


@pytest.mark.parametrize("words", [["--help"], ["replay", TASK], ["inspect", "recordings/booking.volo", "--json"]])
@pytest.mark.parametrize("cause", ["No space left on device", "Broken pipe"])
def test_output_that_cannot_be_written(starter, tmp_path, words, cause):
    reader, writer = os.pipe()
    os.close(reader)
    with open(writer, "w") as pipe, open("/dev/full", "w") as full, (tmp_path / "errors").open("w") as errors:
        process = forks.popen([*VOLO, *words], cwd=starter, stdout=pipe if "pipe" in cause else full, stderr=errors)
        assert process.wait() == 2
    assert (tmp_path / "errors").read_text() == f"error: cannot write to standard output: {cause}\n"


@pytest.mark.parametrize(
    ("words", "says"),
    [
        ("gate --base-url http://[127.0.0.1", "check its host and port"),
        ("gate --base-url http://localhost:99999", "check its host and port"),
        ("gate recordings/booking.volo", "is a recording, not a task"),
        ("gate --browser firefox", "would not be judged"),
        (f"replay {TASK} --browser webkit", "would not be judged"),
        ("gate --mode smart", "is for flows"),
        ("gate --shard 1/2", "needs --json"),
        ("gate --env a --env=b", "--env takes one value"),
        ("gate --agent agent.py:hasty --agent agent.py:careful", "--agent takes one value"),
        ("merge 1.json 2.json --json 1.json", "report of a shard"),
    ],
)
def test_what_cannot_be_judged_is_refused(starter, words, says):
    assert says in refusal(starter, *words.split())


def test_a_bad_base_url_gives_its_line(folder):
    edit(folder, "http://127.0.0.1:8000", '"http://[127.0.0.1"')
    assert "booking.yaml:5: `base_url`" in refusal(folder, "gate")


@pytest.mark.parametrize(
    "flow",
    [
        {"variables": {"a": "x"}, "steps": [{"repeat": 100, "steps": [{"set": {"a": "${a}${a}"}}]}]},
        {"variables": {"a0": "x"} | {f"a{n + 1}": f"${{a{n}}}" * 2 for n in range(100)}, "steps": [{"answer": "x"}]},
    ],
)
def test_a_variable_that_keeps_doubling(folder, flow):
    (folder / "double.yaml").write_text(json.dumps(flow))
    assert "1,000,000 characters" in refusal(folder, "gate", "--agent", "double.yaml")


def test_no_report_replaces_an_input(folder):
    edit(folder, "start: /", "environments: {prod: {context: {storage_state: login.json}}}")
    (state := folder / "scenarios/login.json").write_text('{"cookies": []}')
    (folder / "link").symlink_to(state)
    for words in (["gate", "--json", state], ["gate", "--html", "link"], ["mcp", TASK, "--json", state]):
        assert "it is the `storage_state`" in refusal(folder, *words)
    assert "it is the baseline" in refusal(folder, "gate", "--baseline", state, "--junit", "link")
    assert state.read_text() == '{"cookies": []}'


@pytest.mark.parametrize(
    ("broken", "handler"),
    [
        ("replay.environment.ReplayEnvironment.act", "except Exception: pass"),
        ("dom.text.inner_text", "finally: pass"),
        ("dom.text.inner_text", "except Exception: pass"),
    ],
)
def test_a_defect_during_a_run_is_not_the_agents_and_quotes_nothing(folder, broken, handler):
    (folder / "meets.py").write_text(f"""
from unittest.mock import patch
from volo_computeruse.core.tree import Element

def agent(page, goal):
    with patch("volo_computeruse.{broken}", Defective()):
        try: page.inner_text("body"), page.reload()
        {handler}

class Defective:
    __call__ = staticmethod({{}}.__getitem__ if "{broken}".startswith("dom") else lambda *_: int("hunter2"))
""")
    line = refusal(folder, "gate", "--agent", "meets.py:agent")
    assert "volo itself failed at " in line and "hunter2" not in line


def test_a_type_error_beneath_a_sound_call_is_ours(folder):
    (folder / "meets.py").write_text("""
from unittest.mock import patch

def agent(page, goal):
    with patch("volo_computeruse.dom.text.inner_text", None):
        page.inner_text("body", timeout=5)
""")
    assert "(TypeError)" in refusal(folder, "gate", "--agent", "meets.py:agent")


def test_an_offline_verdict_does_not_pass_for_another_sites(folder):
    edit(folder, "start: /", "environments: {prod: {base_url: 'http://127.0.0.1:9'}, same: {}}")
    assert "is of another site than `prod`" in refusal(folder, "gate", "--env", "prod")
    assert volo("replay", TASK, "--env", "same", cwd=folder).returncode == 0


@pytest.mark.parametrize(
    "body", ["{}['x']", "page.click(None)", "page.fill('input')", "page.title(), agent(page, goal)"]
)
def test_an_agents_own_mistake_is_still_its_own(folder, body):
    (folder / "slips.py").write_text(f"def agent(page, goal):\n    {body}\n")
    assert volo("replay", TASK, "--agent", "slips.py:agent", cwd=folder).returncode == 1


@pytest.mark.parametrize("step", ["gate", "comment"])
def test_the_actions_steps_end_alike(step):
    variables = {name: value for name, value in os.environ.items() if not name.startswith(("GITHUB_", "RUNNER_"))}
    words = [sys.executable, "-m", "volo_computeruse.report.action", step]
    process = forks.popen(words, env=variables, stdout=subprocess.PIPE)
    with process.stdout:
        (line,) = process.stdout.read().decode().splitlines()
    assert (process.wait(), line.startswith("::error title=volo::volo itself failed at report/action/")) == (2, True)


@pytest.mark.parametrize(
    ("content", "says"),
    [(None, "No such file"), ("", "is empty"), ('{"cookies": [],\n}', "a comma before"), ("[]", "neither `cookies`")],
)
def test_a_bad_storage_state_is_named(folder, content, says):
    edit(folder, "context: {", "context: {storage_state: login.json, ")
    if content is not None:
        (folder / "scenarios/login.json").write_text(content)
    line = refusal(folder, "record", TASK, "--fresh")
    assert "booking.yaml:7: the `storage_state` scenarios/login.json" in line and says in line


@pytest.mark.browser
def test_a_page_that_is_too_deep_is_named_with_its_step(serve, tmp_path):
    deep = "<body><script>for (let e = document.body, i = 0; i < 1100; i++) e = e.appendChild(new Option)</script>"
    site = serve({"/": "<a href=/deep>Go</a>", "/deep": deep.replace("new Option", "document.createElement('b')")})
    (tmp_path / "login.json").write_text('{"cookies": [], "origins": []}', "utf-8-sig")
    agent = "try: page.click('a')\nexcept Exception: pass"
    task = make_project(tmp_path, site, agent, context={"storage_state": "login.json"})
    assert "the page /deep at step 1: its elements nest 1,10" in refusal(tmp_path, "record", task)


@pytest.mark.browser
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_command_leaves_nothing(serve, tmp_path, tmp_path_factory, number):
    scratch = tmp_path_factory.mktemp("t")
    agent = "open('started', 'w').close()\nwhile True: page.title()"
    task = make_project(tmp_path, serve({"/": "<p>Hello"}), agent)
    process = forks.popen([*VOLO, "record", task], cwd=tmp_path, env=os.environ | {"TMPDIR": str(scratch)})
    while not (tmp_path / "started").exists():
        assert process.poll() is None
        time.sleep(0.05)
    assert list(scratch.rglob("playwright*profile*")) and _naming(scratch)
    os.kill(process.pid, number)
    assert (process.wait(), list(scratch.iterdir()), _naming(scratch)) == (130, [], [])


@pytest.mark.browser
def test_tasks_that_are_recorded_at_once_are_interrupted_together(serve, tmp_path, tmp_path_factory):
    scratch, folders = tmp_path_factory.mktemp("t"), [tmp_path / "one", tmp_path / "other"]
    agent = "open(__file__ + '.started', 'w').close()\nwhile True: page.title()"
    tasks = [make_project((folder.mkdir(), folder)[1], serve({"/": "<p>Hello"}), agent) for folder in folders]
    words = [*VOLO, "record", *tasks, "--jobs", "2"]
    process = forks.popen(words, cwd=tmp_path, env=os.environ | {"TMPDIR": str(scratch)})
    while len(list(tmp_path.rglob("*.started"))) < 2:
        assert process.poll() is None
        time.sleep(0.05)
    os.kill(process.pid, signal.SIGINT)
    assert (process.wait(30), list(scratch.iterdir()), _naming(scratch)) == (130, [], [])
    assert not list(tmp_path.rglob("*.volo"))


def _naming(folder):
    """The processes whose command line has it."""
    found = []
    for path in Path("/proc").glob("[0-9]*/cmdline"):
        try:
            found += [path] * (bytes(folder) in path.read_bytes())
        except OSError:
            continue
    return found


@pytest.mark.parametrize(
    ("text", "says"),
    [("```yaml\ngoal: x\n```", "remove the ```"), ("expect:\n\ttext: x", "a tab"), ("# no", "is empty")],
)
def test_a_task_as_pasted_says_what_to_change(tmp_path, text, says):
    (tmp_path / "task.yaml").write_text(text)
    assert says in refusal(tmp_path, "gate", "task.yaml")
