"""`ai:` steps and plans, through the real SDK, on a scripted model."""

import json
import re

import pytest

from tests.flows.project import documented, flow_task
from tests.support.commands import gate, volo
from tests.support.model import Model
from tests.support.site import redirect
from volo_computeruse import GiveUp, PlaywrightDriver
from volo_computeruse.config.task import Task
from volo_computeruse.runner.agents import load_agent

SECRET = "Plum-29-Xk7q"
PRIVATE = ("ann@corp.example", "+44 20 7946 0958", "sk-live-4fJ9xQ2mZ7", "c0ffee42")
PAGE = f"""<title>News</title><p>Ask <b>ann</b>@corp.example or call {PRIVATE[1]}. Key {PRIVATE[2]}, code {SECRET}.</p>
<p style="opacity: 0">Faded</p><p style="position: fixed; top: -99px">Parked</p>
<a href="/out?session={PRIVATE[3]}">Out</a>
<form method=post><label>Email <input name=email></label><label>Key <input name=key></label>
<button>Subscribe</button></form>"""


def line(ask, text):
    return int(re.search(rf"\[(\d+)\] {text}", ask.messages[1]["content"])[1])


def subscriber(ask):
    if "Claim:" in ask.last:
        return '{"holds": true}'
    if "You did" in ask.last:
        return 'Good. ```json\n{"done": true}\n```'
    if "Instruction: Enter the email" in ask.last:
        return json.dumps({"type": "${email}", "into": line(ask, 'textbox "Email"')})
    return json.dumps({"click": line(ask, "button")})


@pytest.fixture
def site(serve):
    return serve({"/": PAGE, "POST /": redirect("/done"), "/done": "You are subscribed"})


@pytest.mark.browser
def test_a_plan_is_taped_replays_free_and_exports_to_a_strict_flow(site, tmp_path):
    task = flow_task(tmp_path, documented(5), base_url=site.url, expect={"text": "You are subscribed"})
    with Model(subscriber) as model:
        done = volo("record", task, env=model.env)
    assert done.returncode == 0, done.stdout + done.stderr
    assert [each.form for each in site.requests if each.method == "POST"] == [{"email": "reader@example.com"}]
    site.stop()
    status, report = gate(tmp_path, task)
    assert (status, report["cost"]["live_calls"], report["cost"]["replayed_calls"]) == (0, 0, len(model.requests))
    assert volo("export", task, "--flow", tmp_path / "out.yaml").returncode == 0
    assert "- type: reader@example.com\n    into: {label: Email}" in (tmp_path / "out.yaml").read_text()


@pytest.fixture
def run(site, tab, tmp_path, monkeypatch):
    """Runs a flow on the page. Gives all that the model was sent."""

    def run_flow(flow, script):
        driver = PlaywrightDriver(tab)
        driver.navigate(site.url)
        with Model(script) as model:
            for name, value in (model.env | {"CODE": SECRET}).items():
                monkeypatch.setenv(name, value)
            load_agent(Task.load(flow_task(tmp_path, f"model: m\ntimeout: 0\n{flow}", secrets=["CODE"])))(
                driver.page, ""
            )
        return json.dumps([ask.body for ask in model.requests])

    return run_flow


@pytest.mark.parametrize("policy", ["external", "trusted_local"])
def test_what_leaves_under_each_data_policy(run, tab, policy):
    def script(ask):
        if "Instruction: Type ${CODE}" in ask.last:
            return json.dumps({"type": "${CODE}", "into": line(ask, 'textbox "Key"')})
        return json.dumps({"type": re.search(r"Ask (\S+)", ask.last)[1], "into": line(ask, 'textbox "Email"')})

    sent = run(f"data_policy: {policy}\nsteps:\n  - ai: Type ${{CODE}} as the key\n  - ai: Enter the contact", script)
    assert [each in sent for each in PRIVATE] == [policy == "trusted_local"] * len(PRIVATE)
    assert SECRET not in sent
    assert (tab.input_value("[name=email]"), tab.input_value("[name=key]")) == (PRIVATE[0], SECRET)


@pytest.mark.parametrize(
    ("reply", "why"),
    [
        ("I would click it", "not a JSON object"),
        ('{"click": 999}', "not the number of a line"),
        ('{"goto": "//elsewhere.example/"}', "must stay on this site"),
        ('{"use": "other.yaml"}', 'there is no step "use"'),
        ('{"select": "a", "from": 1}', 'does not take "select"'),
    ],
)
def test_a_reply_that_cannot_be_used_does_nothing(run, site, reply, why):
    with pytest.raises(GiveUp, match=f"no usable reply in 3 tries: .*{why}"):
        run("steps: [ai: Subscribe]", lambda _: reply)
    assert {request.path for request in site.requests} <= {"/", "/favicon.ico"}


def test_a_model_cannot_type_a_secret_that_it_was_not_given(run, tab):
    run("steps: [ai: Enter a key]", lambda ask: json.dumps({"type": "${CODE}", "into": line(ask, 'textbox "Key"')}))
    assert tab.input_value("[name=key]") == "${CODE}"


@pytest.mark.parametrize(
    ("plan", "why"),
    [
        ("plan: [{do: Go, checkpoint: {url: /done}}]\nbudget: 2\ncriteria: [text: Ask]", "budget of 2 steps is spent"),
        ("plan: [Go]\ncriteria: [text: You are subscribed]", "does not show"),
    ],
)
def test_a_model_that_only_says_done_fails_the_plan(run, plan, why):
    with pytest.raises(GiveUp, match=why):
        run(plan, lambda _: '{"done": true}')


def test_the_model_is_not_told_of_text_that_nobody_can_see(run):
    sent = run("steps: [ai: Subscribe]", subscriber)
    assert [word for word in ("Ask", "Faded", "Parked") if word in sent] == ["Ask"]
