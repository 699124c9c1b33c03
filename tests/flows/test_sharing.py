"""Flows that include files and go through rows, on the starter's recording."""

import json
import shutil
from pathlib import Path

import jsonschema
import pytest
from ruamel.yaml import YAML

from tests.flows.project import documented, flow_task
from tests.support.commands import ROOT, gate, volo
from volo_computeruse import ComputerUseReplayServer, GiveUp, Recording, VoloError
from volo_computeruse.config.task import Task
from volo_computeruse.config.task_files import find_tasks
from volo_computeruse.runner.agents import load_agent
from volo_computeruse.workers.bundle import Bundle, code_digest

BOOKING = ROOT / "src/volo_computeruse/cli/_starter/booking.volo"
ROOMS = {
    "shared/page.yaml": "elements: {form: 'css=form'}\nways_out: [press: Escape]",
    "shared/rooms.yaml": """
include: page.yaml
variables: {topic: Weekly planning}
elements:
  book: {role: button, name: Book, within: form}
handlers:
  - when: {title: Meeting rooms}
    do: {click: {role: link, name: Harbour}}
modules:
  fill_in: {parameters: [text], steps: [{type: "${text}", into: input}]}
  log_in: {steps: [{type: "${PASSWORD}", into: input}]}
""",
    "data/meetings.csv": "Bookings of March\r\n\r\nWhen;What about\r\nWeekly;planning\r\n",
}
MAIN = """
include: [../shared/rooms.yaml, ../shared/page.yaml]
elements: {form: "#another"}
steps:
  - for_each: ../data/meetings.csv
    steps:
      - use: fill_in
        with: {text: "${when} ${what_about}"}
  - assert: {value: "${topic}", of: input}
  - click: book
"""


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_bytes(text.encode())


def answer(folder, flow, files=(), **keys):
    write(folder, dict(files))
    agent = load_agent(Task.load(flow_task(folder, flow, **keys)))
    return agent(ComputerUseReplayServer(Recording.load(BOOKING)).page(), "")


@pytest.fixture
def rooms(tmp_path):
    """A task in a folder of its own, whose flow gets all but its steps from other folders."""
    write(tmp_path, ROOMS)
    (folder := tmp_path / "tasks").mkdir()
    shutil.copy(BOOKING, folder / "task.volo")
    keys = {"expect": {"text": "Harbour is booked for Weekly planning"}, "context": {"viewport": [900, 560]}}
    return flow_task(folder, MAIN, **keys)


def test_a_flow_of_shared_parts_ships_and_exports(rooms, tmp_path):
    status, report = gate(tmp_path, rooms)
    assert (status, report["verdict"]) == (0, "ship")
    assert volo("export", rooms, "--python", tmp_path / "out.py").returncode == 0
    assert 'fill("Weekly planning")' in (tmp_path / "out.py").read_text()
    (tmp_path / "base.json").write_text(json.dumps(report))
    write(tmp_path, {"data/meetings.csv": "when,what about\nDaily,planning"})
    status, report = gate(tmp_path, rooms, "--baseline", tmp_path / "base.json", "--no-worse")
    assert (status, report["comparison"]["result"]) == (1, "worse")


def test_a_cluster_gets_every_file_and_shards_notice_each(rooms, tmp_path):
    task = Task.load(rooms)
    bundle = Bundle.of(task)
    bundle.unpack(tmp_path / "worker")
    digests = {code_digest([task])}
    for name, text in ROOMS.items():
        assert (tmp_path / "worker" / name).read_bytes() == text.encode()
        write(tmp_path, {name: f"{text}\n"})
        digests.add(code_digest([task]))
    assert len(digests) == len(ROOMS) + 1


def test_a_report_does_not_replace_the_rows(rooms, tmp_path):
    done = volo("gate", rooms, "--json", tmp_path / "data/meetings.csv")
    assert (done.returncode, (tmp_path / "data/meetings.csv").read_text()[:8]) == (2, "Bookings")


def test_shared_files_are_no_tasks_and_fit_the_schema(rooms, tmp_path):
    assert find_tasks([tmp_path]) == [rooms]
    schema = jsonschema.Draft202012Validator(json.loads((ROOT / "docs/schemas/flow.schema.json").read_text()))
    for text in (MAIN, ROOMS["shared/rooms.yaml"], *map(documented, range(1, 4))):
        schema.validate(YAML(typ="safe").load(text))


def test_the_nearest_definition_counts(tmp_path):
    files = {
        "a.yaml": "variables: {x: a, y: a, z: a}\nmodules: {m: {steps: [answer: a]}}",
        "b.yaml": "variables: {x: b}\nmodules: {m: {steps: [answer: b]}}",
    }
    flow = "include: [a.yaml, b.yaml]\nvariables: {x: own}\nmodules: {m: {steps: [answer: '${x} ${y} ${z}']}}\n"
    assert answer(tmp_path, flow + "steps: [use: m]", files, variables={"z": "task"}) == "own a task"


def test_a_shared_module_fails_at_its_own_line(tmp_path):
    files = {"lib/a.yaml": "timeout: 0\nmodules:\n  m:\n    steps:\n      - assert: {title: Cart}"}
    with pytest.raises(GiveUp, match=r"^lib/a.yaml:5: the title is"):
        answer(tmp_path, "include: lib/a.yaml\nsteps: [use: m]", files)


@pytest.mark.parametrize(
    ("rows", "content", "name", "said"),
    [
        ("[{a: 007, b: '${x}'}, {a: '', b: no}]", "", "", "007/X /no "),
        ("[{a: 1, b: 2}, {a: 3}]", "", "row", "1/2 3/B "),
        ("rows.csv", '\ufeffA, B ,unused\r\n007,"${x}, y",\r\n\r\n2,,\r\n', "", "007/${x}, y 2/B "),
        ("rows.tsv", "A\tB\n1\t2", "row", "1/2 "),
        ("rows.jsonl", '{"a": 18.00, "b": true}\n{"a": "é"}\n', "", "18.00/true é/B "),
    ],
)
def test_rows(tmp_path, rows, content, name, said):
    own, prefix = (f"as: {name}", f"{name}.") if name else ("", "")
    flow = f"""
        variables: {{x: X, b: B, all: ""}}
        steps:
          - for_each: {rows}
            {own}
            steps: [set: {{all: "${{all}}${{{prefix}a}}/${{{prefix}b}} "}}]
          - answer: ${{all}}
    """
    assert answer(tmp_path, flow, {rows: content} if content else {}) == said


ONE = "elements: {a: p}"
LOOP = "steps:\n  - for_each: r.csv\n    steps: [answer: '${a}']"


@pytest.mark.parametrize(
    ("flow", "files", "message"),
    [
        ("steps: [reload]\ninclude: comon.yaml", {"common.yaml": ONE}, r":2: there is no flow .* `common.yaml`\?"),
        (
            "steps: [reload]\ninclude: a.yaml",
            {"a.yaml": "include: b.yaml", "b.yaml": "include: a.yaml"},
            r"b.yaml:1: .* cycle: a.yaml -> b.yaml -> a.yaml",
        ),
        ("steps: [reload]\ninclude: main.flow.yaml", {}, "cycle: main.flow.yaml -> main.flow.yaml"),
        ("steps: [reload]\ninclude: [a.yaml, b.yaml]", {"a.yaml": ONE, "b.yaml": ONE}, "both define the element `a`"),
        ("steps: [reload]\ninclude: a.yaml", {"a.yaml": "steps: [reload]"}, "write the step `use: a.yaml`"),
        ("steps: [use: a.yaml]", {"a.yaml": ONE}, "write `include: a.yaml`"),
        (ONE, {}, "give either `steps` or `plan`"),
        ("steps: [reload]\ninclude: a.yaml", {"a.yaml": "modules:\n m: {steps: [click: buy]}"}, "a.yaml:2: unknown el"),
        ("steps: [use: m]\ninclude: a.yaml", {"a.yaml": "modules:\n m: {steps: [type: '${x}']}"}, "a.yaml:2: unknown"),
        (
            "steps: [use: m]\ninclude: a.yaml",
            {"a.yaml": "modules: {m: {steps: [use: main.flow.yaml]}}"},
            "cycle: main.flow.yaml -> m -> main.flow.yaml",
        ),
        (LOOP, {}, r":2: cannot read the rows .*r.csv: No such file"),
        (LOOP, {"r.csv": "a,b\n"}, "must have 1 to 1,000 rows, and has 0"),
        (LOOP, {"r.csv": "b,c\n1,2"}, r"(?s):3: unknown variable `a`.*r.csv gives b, c"),
        (LOOP, {"r.csv": "a,b\n1,2\n,2"}, "r.csv:3: this row has no value for `a`"),
        (LOOP.replace("r.csv", "[a, {a: 1}]"), {}, "either texts or rows"),
        (LOOP.replace("r.csv", "[a]"), {}, "`for_each` needs `as`"),
        ("steps: [assert: {attribute: href}]", {}, "`attribute` needs `of`"),
    ],
)
def test_a_mistake_is_met_before_a_step_runs(tmp_path, flow, files, message):
    write(tmp_path, files)
    with pytest.raises(VoloError, match=message):
        load_agent(Task.load(flow_task(tmp_path, flow)))


def test_the_manuals_files(tmp_path):
    write(tmp_path, {"shared/shop.yaml": documented(1), "products.csv": "Product,Quantity\nBlue mug,2"})
    for flow in map(documented, (2, 3)):
        agent = load_agent(Task.load(flow_task(tmp_path, flow, secrets=["SHOP_PASSWORD"])))
    assert [Path(path).name for path in agent.program.files] == ["main.flow.yaml", "products.csv"]
