"""`cases`: reading the rows, and recording and gating each as a task of its own."""

import json
import re

import pytest

from tests.support.commands import gate, volo
from tests.support.project import make_project
from tests.support.site import Site, redirect
from volo_computeruse.config.suites import load_tasks
from volo_computeruse.core.errors import VoloError

TASK = "goal: Tip ${name}\nagent: a.py:a\nrecording: r/tip.volo\nexpect: {text: 'Paid ${total_due}'}\n"
PLAIN = "name,total_due\nZoë,18.00\nBo,007\n"


def load(folder, cases, content=None, more=""):
    if content is not None:
        (folder / cases).write_bytes(content if isinstance(content, bytes) else content.encode())
    (folder / "tip.yaml").write_text(f"{TASK}{more}cases: {cases}\n", "utf-8")
    return load_tasks([folder])


@pytest.mark.parametrize(
    ("cases", "content"),
    [
        ("[{name: Zoë, total_due: 18.00}, {name: Bo, total_due: 007}]", None),
        ("a.csv", PLAIN),
        ("a.csv", "total_due,name\n18.00,Zoë\n007,Bo"),
        ("a.CSV", PLAIN.replace("\n", "\r\n").encode("utf-8-sig")),
        ("a.csv", PLAIN.replace("\n", "\r")),
        ("a.csv", "sep=;\n" + PLAIN.replace(",", ";")),
        ("a.tsv", PLAIN.replace(",", "\t").encode("utf-16")),
        ("a.csv", 'Tips, by guest,,\n,,,\n,"Name", Total due ,\n,Zoë , 18.00,\n,,,\n\n,"Bo",007,\n'),
        ("a.jsonl", '\ufeff{"name": "Zo\\u00eb", "total_due": 18.00}\r\n\r\n{"name": "Bo", "total_due": "007"}'),
    ],
)
def test_rows_read_alike_however_they_were_saved(tmp_path, cases, content):
    assert [(each.name, each.goal, each.expect.text, each.recording) for each in load(tmp_path, cases, content)] == [
        ("tip[zoë]", "Tip Zoë", ("Paid 18.00",), "r/tip-zoë.volo"),
        ("tip[bo]", "Tip Bo", ("Paid 007",), "r/tip-bo.volo"),
    ]


@pytest.mark.parametrize(
    ("cases", "content", "said"),
    [
        ("a.csv", "name,total\nAda,1\n", "a.csv:1: no column is headed `total_due`"),
        ("a.csv", "name,total_due\nAda,1,50\n", "a.csv:2: it has more values than headings"),
        ("a.csv", "name,total_due\nAda,\n", "a.csv:2: this case has no value for `total_due`"),
        ("a.csv", "name,total_due\nAda,1\n,1\n", "a.csv:3: this case has no value for `name`"),
        ("a.csv", 'name,total_due\n"Ada,1\nBo,2\n', "stray quote"),
        ("a.csv", "name,total_due\nAda,1\nAda,1\n", "a.csv:3: this case is the same as"),
        ("a.csv", "name,Name,total_due\nAda,Bo,1\n", "two columns are headed `name`"),
        ("a.csv", PLAIN.encode("cp1252"), "a.csv:2: this is not UTF-8"),
        ("a.csv", "name,total_due\n", "has 0"),
        ("a.csv", "name,total_due\n" + "Ada,1\n" * 1001, "has 1,001"),
        ("a.xlsx", "PK", "save them as .csv"),
        ("a.jsonl", '{"name": ["Ada"]}', "a.jsonl:1: `name` must be text"),
        ("a.jsonl", '[{"name": "Ada"}]', "each line must be one JSON object"),
        ("[{name: Ada}]", None, "tip.yaml:5: this case has no value for `total_due`"),
        ("absent.csv", None, "cannot read the cases"),
    ],
)
def test_bad_rows_are_refused_with_their_line(tmp_path, cases, content, said):
    with pytest.raises(VoloError, match=re.escape(said)):
        load(tmp_path, cases, content)


@pytest.mark.parametrize(
    ("cases", "content", "said"),
    [
        ("a.csv", "name,totl_due\nAda,1\nBo,2\n", "no variable `totl_due`; did you mean `total_due`"),
        ("[{name: Ada, Total due: 1}]", None, "no variable `Total due`"),
        ("a.csv", "Ada,1\nBo,2\nCy,3\n", "no case gives a value to `name`, `total_due`"),
    ],
)
def test_rows_that_would_all_fall_back_on_the_tasks_value_are_refused(tmp_path, cases, content, said):
    with pytest.raises(VoloError, match=re.escape(said)):
        load(tmp_path, cases, content, "variables: {name: Zed, total_due: 9}\n")


def test_a_name_is_safe_for_a_file_holds_no_password_and_outlives_other_rows(tmp_path):
    rows = ["hunter2,../Ada,1", "hunter2,Bo,2", "hunter2,bo,3", "hunter2,???,"]

    def names(rows):
        content = "\n".join(["password,name,total_due", *rows])
        return [each.case for each in load(tmp_path, "a.csv", content, "variables: {total_due: 9}\n")]

    assert names(rows)[:3] == ["ada", "bo-2", "bo-3"] and re.fullmatch("[0-9a-f]{6}", names(rows)[3])
    assert names([*reversed(rows), "x,Cy,4"])[3::-1] == names(rows)


@pytest.mark.browser
def test_a_folder_is_recorded_and_each_row_gated_against_its_own_recording(tmp_path):
    paid = []
    site = Site(
        {
            "/": "<form method=post action=/pay><input name=who aria-label=Who><button>Pay</button></form>",
            "POST /pay": lambda request: paid.append(request.form["who"]) or redirect("/done"),
            "/done": lambda _: f"<p>Paid {paid[-1]}</p>",
        }
    )
    agent = "page.fill('input', goal.split()[-1])\npage.click('button')"
    keys = {"goal": "Pay ${who}", "expect": {"text": "Paid ${who}"}, "cases": [{"who": "Ada"}, {"who": "Bo"}]}
    task = make_project(tmp_path, site, agent, **keys, reset=None)
    (tmp_path / "broken.yaml").write_text(
        json.dumps(json.loads(task.read_text()) | {"agent": "no.py:a", "recording": "b.volo"})
    )
    done = volo("record", ".", cwd=tmp_path)
    site.stop()
    assert (done.returncode, paid) == (2, ["Ada", "Bo"]) and "Recorded 2 of 4 tasks" in done.stdout
    assert sorted(path.name for path in tmp_path.glob("*.volo*")) == ["task-ada.volo", "task-bo.volo"]
    (tmp_path / "doings.py").write_text(
        (tmp_path / "doings.py").read_text().replace("page.click", "assert 'Ada' in goal; page.click")
    )
    status, report = gate(tmp_path, "task.yaml", "--markdown", "r.md", cwd=tmp_path)
    suite = {"path": "task.yaml", "cases": 2, "ship": ["ada"], "no_ship": ["bo"], "inconclusive": []}
    assert (status, report["suites"]) == (1, [suite]) and "1 of 2 cases can ship" in (tmp_path / "r.md").read_text()
    again = report["tasks"][1]["scenarios"][0]["runs"][0]["reproduce"]
    assert again == "volo replay task.yaml --case bo" and volo(*again.split()[1:], cwd=tmp_path).returncode == 1
    assert "--case ada" in volo("replay", "task.yaml", cwd=tmp_path).stderr
