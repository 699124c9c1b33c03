"""Flow and task files: every mistake is met before a browser starts."""

import json

import jsonschema
import pytest
from ruamel.yaml import YAML

from tests.flows.project import documented, flow_task
from tests.support.commands import ROOT, volo
from volo_computeruse import VoloError
from volo_computeruse.config.task import Task
from volo_computeruse.config.task_files import find_tasks
from volo_computeruse.runner.flows import load_flow

LAUGHS = "variables: {a0: &a0 x}\nsteps:\n" + "".join(
    f"  - for_each: &a{n + 1} [{', '.join([f'*a{n}'] * 10)}]\n" for n in range(9)
)
DOUBLING = "steps: [use: m0]\nmodules:\n  m30: {steps: [reload]}\n" + "".join(
    f"  m{n}: {{steps: [use: m{n + 1}, use: m{n + 1}]}}\n" for n in range(30)
)


def load(folder, flow, **keys):
    task = Task.load(flow_task(folder, flow, **keys))
    return load_flow(task, task.flow_file)


@pytest.mark.parametrize(
    ("flow", "line", "message"),
    [
        ("steps:\n  - reload\n  - clik: a", 3, "unknown action `clik`; did you mean `click`?"),
        (
            "elements: {submit: button}\nsteps:\n  - click: sumbit",
            3,
            "unknown element `sumbit`; did you mean `submit`?",
        ),
        ("variables: {name: a}\nsteps:\n  - type: ${nmae}", 3, "unknown variable `nmae`; did you mean `name`?"),
        ("steps:\n  - type: ${later}\n  - set: {later: a}", 2, "unknown variable `later`"),
        ("steps:\n  - assert: {hidden: {role: alerts}}", 2, "unknown role `alerts`; did you mean `alert`?"),
        ("steps:\n  - click: a\n    click: p", 3, "click"),
        ("steps:\n  - click: a\n    goto: /", 2, "is a `-` missing?"),
        ("timeout:\u00a03\nsteps: [reload]", 2, "no-break space"),
        ("steps:\n  - click: #buy", 2, "needs quotes"),
        ("steps:\n  - click: 'a['", 2, "a["),
        ("steps:\n  - while: {text: a}\n    steps: [reload]", 2, "`while` needs `max`"),
        ("steps:\n  - ai: Buy it", 2, "needs the flow's `model`"),
        ("steps: [use: a]\nmodules:\n  a: {steps: [use: b]}\n  b: {steps: [use: a]}", 4, "cycle: a -> b -> a"),
        ("steps:\n  - use: main.flow.yaml", 2, "cycle"),
        ("steps:\n  - use: a\nmodules:\n  a: {parameters: [who], steps: [reload]}", 2, "needs the parameter `who`"),
    ],
)
def test_a_mistake_is_reported_with_its_line(tmp_path, flow, line, message):
    with pytest.raises(VoloError) as refusal:
        load(tmp_path, flow)
    assert f"main.flow.yaml:{line}: " in str(refusal.value)
    assert message in str(refusal.value)


@pytest.mark.parametrize("flow", [LAUGHS, DOUBLING], ids=["aliases", "modules"])
def test_an_explosion_is_refused(tmp_path, flow):
    with pytest.raises(VoloError, match="expands past"):
        load(tmp_path, flow)


def test_a_mistake_comes_before_the_browser_and_the_site(tmp_path, serve):
    site = serve({})
    done = volo("record", flow_task(tmp_path, "steps: [clik: a]", base_url=site.url), env={"VOLO_CHROMIUM": "/none"})
    assert (done.returncode, "unknown action" in done.stderr, site.requests) == (2, True, [])


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_as_people_save_it(tmp_path, encoding):
    values = ["007", "no", "1.10", "2026-01-02", "null", "1e3", "Zoë 東京"]
    lines = [
        "# Füllt aus",
        "steps:",
        *(f"  - type: {value}  # a note" for value in values),
        "  - &again",
        "    press: Tab",
        "  - *again",
    ]
    task = Task.load(flow_task(tmp_path, ""))
    task.flow_file.write_bytes("\r\n".join(lines).encode(encoding))
    steps = load_flow(task, task.flow_file).main.flow.steps
    assert [step.type or step.press for step in steps] == [*values, "Tab", "Tab"]


def test_text_that_the_terminal_cannot_show(tmp_path):
    task = flow_task(tmp_path, "steps: [give_up: Zoë]", recording=str(ROOT / "recordings/checkout.volo"))
    done = volo("replay", task, env={"PYTHONIOENCODING": "ascii"})
    assert (done.returncode, "Zo\\xeb" in done.stdout) == (1, True)


def test_an_environment_lies_over_its_task(tmp_path):
    path = tmp_path / "task.yaml"
    path.write_text(
        "goal: Use ${coupon}\nagent: a.yaml\nrecording: a.volo\nexpect: {text: a}\ncontext: {timezone: CET}\n"
        + documented(4)
    )
    plain, staging = Task.load(path), Task.load(path, env="staging")
    assert (plain.goal, plain.base_url, plain.context.locale) == ("Use SAVE10", None, "en-US")
    assert (staging.goal, staging.base_url) == ("Use STAGE5", "https://staging.shop.example")
    assert (staging.context.locale, staging.context.timezone) == ("de-DE", "CET")
    assert staging.recording_path.name == "checkout-staging.volo"
    assert Task.load(path, env="staging", base_url="http://localhost:1").base_url == "http://localhost:1"
    with pytest.raises(VoloError, match="unknown environment `stagin`; did you mean `staging`"):
        Task.load(path, env="stagin")


def test_a_flow_beside_its_task_is_not_gated_as_one(tmp_path):
    task = flow_task(tmp_path, "steps: [reload]")
    (tmp_path / "other.yaml").write_text("steps: [reload]")
    assert find_tasks([tmp_path]) == [task]


def test_the_schema_takes_real_flows_and_refuses_mistakes():
    schema = jsonschema.Draft202012Validator(json.loads((ROOT / "docs/schemas/flow.schema.json").read_text()))
    for text in ((ROOT / "examples/shop/checkout.flow.yaml").read_text(), documented(0), documented(5)):
        schema.validate(YAML(typ="safe").load(text))
    assert not schema.is_valid({"steps": [{"clik": "a"}]})
