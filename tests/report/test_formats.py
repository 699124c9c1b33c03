"""JUnit, the JSON Schemas, merged reports and bad output paths."""

import json

import pytest
from jsonschema import Draft202012Validator
from junitparser import JUnitXml
from ruamel.yaml import YAML

from tests.report.made_up import report, task
from tests.report.viewing import runs_in
from tests.support.commands import ROOT, volo
from volo_computeruse import VoloError
from volo_computeruse.cli._outputs import check_writable
from volo_computeruse.config.task import Task
from volo_computeruse.report import junit
from volo_computeruse.report.schemas import schemas

LEAST = "goal: g\nagent: a.py:a\nrecording: r.volo\n"


def validator(name):
    schema = json.loads((ROOT / f"docs/schemas/{name}.schema.json").read_text())
    Draft202012Validator.check_schema(schema)
    return Draft202012Validator(schema)


def test_junit_is_red_exactly_where_the_gate_is():
    made = report(
        task("ships", 0.5, popup="pf", outage=""),
        task("blocked", popup="pf", outage="p" * 19 + "u", slow_load="pg"),
        task("no faults", popup=""),
    )
    read = JUnitXml.fromstring(junit.render(made).encode())
    results = {
        (case.classname, case.name): [type(each).__name__ for each in case.result] for suite in read for case in suite
    }
    assert {key: value for key, value in results.items() if value} == {
        ("ships", "outage"): ["Skipped"],
        ("blocked", "popup"): ["Failure"],
        ("blocked", "outage"): ["Failure"],
        ("blocked", "slow_load"): ["Error"],
        ("no faults", "popup"): ["Skipped"],
        ("no faults", "verdict"): ["Failure"],
    }
    assert (read.tests, read.failures, read.errors) == (10, 3, 1)
    red = [each for suite in read for case in suite for each in case.result if not case.is_skipped]
    assert all(each.message and each.text.startswith(each.message) for each in red)  # GitLab shows only the text


def test_junit_holds_any_text(reports):
    ((case, *_),) = JUnitXml.fromfile(str(reports("wrong_agents.py:nasty")["junit"]))
    text = case.result[0].text
    assert "</script><img" in text and r"\x00 \ud83d \uffff ]]>" in text and "volo replay" in text


def test_the_published_schemas_are_current():
    published = {path.name: path.read_text() for path in (ROOT / "docs/schemas").iterdir()}
    assert published == schemas(), "run: python -m volo_computeruse.report.schemas docs/schemas"


def test_the_report_schema_fits_a_real_report(reports):
    data = reports("agent.py:hasty")["data"]
    validator("report").validate(data)
    assert not validator("report").is_valid(data | {"verdict": "maybe"})


def test_the_task_schema_fits_the_shipped_tasks(starter):
    paths = [*(ROOT / "scenarios").glob("*.yaml"), starter / "scenarios/booking.yaml"]
    assert len(paths) > 1
    for path in paths:
        validator("task").validate(YAML(typ="safe").load(path))


@pytest.mark.parametrize(
    ("text", "valid"),
    [
        ("expect: {answer: 18.00, text: 7}\nforbid: a\nmask: [a, 1]\nthreshold: 1", True),
        ("expect: {text: [a, true]}\nscenarios: popup\nthreshold: '0.5'\ncontext: {headers: {X: 1}}", True),
        ("expect: {url: /a}\nscenarios: [popup, {slow_load: {seconds: 8}}, outage: ]\nmodel: {ignore: a}", True),
        ("expect: {}", False),
        ("expect: {txt: a}", False),
        ("expect: {text: a}\nthreshold: 1.5", False),
        ("expect: {text: a}\nthreshold: high", False),
        ("expect: {text: a}\nscenarios: []", False),
        ("expect: {text: a}\nmask: #clock", False),
        ("expect: {text: a}\ncontext: {viewport: [1280]}", False),
    ],
)
def test_the_task_schema_agrees_with_the_loader(tmp_path, text, valid):
    (path := tmp_path / "task.yaml").write_text(LEAST + text)
    assert validator("task").is_valid(YAML(typ="safe").load(path)) == valid
    if valid:
        Task.load(path)
    else:
        with pytest.raises(VoloError):
            Task.load(path)


@pytest.mark.slow
def test_merged_shards_give_the_whole_gates_reports(reports, project):
    for index in (1, 2):
        volo("gate", "--agent", "agent.py:hasty", "--shard", f"{index}/2", "--json", f"{index}.json", cwd=project)
    done = volo("merge", "1.json", "2.json", "--markdown", "m.md", "--junit", "m.xml", "--html", "m.html", cwd=project)
    whole = reports("agent.py:hasty")
    assert done.returncode == 1
    assert (project / "m.md").read_text() == whole["markdown"].read_text()
    assert (project / "m.xml").read_text().splitlines()[2:] == whole["junit"].read_text().splitlines()[2:]
    merged, own = (runs_in(path.read_text()) for path in (project / "m.html", whole["html"]))
    assert merged.keys() == own.keys()
    kept = [name for name, run in own.items() if run["outcome"] != "pass" or name == "clean"]
    assert [name for name, run in merged.items() if "film" in run] == kept and len(kept) > 20
    assert all(merged[name]["pictures"] == own[name]["pictures"] != [] for name in kept)
    shard = json.loads((project / "1.json").read_text())
    shard["shard"]["films"] = shard["shard"]["films"][:-40]
    (project / "1.json").write_text(json.dumps(shard))
    assert "`films` are damaged" in volo("merge", "1.json", "2.json", "--html", "m.html", cwd=project).stderr
    assert "one shard" in volo("gate", "--baseline", "1.json", cwd=project).stderr


@pytest.mark.parametrize(
    "arguments", [["--html", "agent.py/r.html"], ["--artifacts", "agent.py"], ["--baseline", "agent.py"]]
)
def test_a_bad_path_is_refused_before_the_agent_is_even_loaded(project, arguments):
    (project / "agent.py").write_text("open('loaded', 'w')")
    done = volo("gate", *arguments, cwd=project)
    assert done.returncode == 2 and "agent.py" in done.stderr and not (project / "loaded").exists()


@pytest.mark.parametrize(
    ("command", "name", "cause"),
    [
        ("mcp in --json", "in", "it is the task"),
        ("export in.yaml --force --flow", "in.yaml", "it is the task"),
        ("inspect in --html", "in", "it is the recording"),
        ("gate --json", "in.yaml", "a task or a flow"),
        ("gate --junit", "IN.YML", "a task or a flow"),
        ("gate --markdown", "a.py", "code"),
        ("merge 1.json --html", "r.volo", "a recording"),
        ("mcp in.yaml --json", "r.volo", "a recording"),
        ("inspect other.volo --html", "r.volo", "a recording"),
    ],
)
def test_an_output_never_replaces_an_input(tmp_path, command, name, cause):
    (tmp_path / name).write_text(LEAST)
    done = volo(*command.split(), tmp_path / name, cwd=tmp_path, stdin="")
    assert (done.returncode, (tmp_path / name).read_text()) == (2, LEAST)
    assert cause in " ".join(done.stderr.split())


@pytest.mark.parametrize("names", [["."], ["a", "b/../a"], ["a", "a/b"], ["x" * 300], ["new/" + "x" * 300], ["link"]])
def test_paths_that_cannot_be_written(tmp_path, names):
    (tmp_path / "file").touch()
    (tmp_path / "link").symlink_to("file/below")
    with pytest.raises(VoloError, match="cannot write"):
        check_writable(*(tmp_path / name for name in names))
