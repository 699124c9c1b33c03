"""Fewer live runs, and several tasks at once."""

import json
import re
from pathlib import Path

import pytest

from tests.support.commands import gate, runs_of, volo
from tests.support.site import redirect
from volo_computeruse.commands.record.lanes import lanes_of
from volo_computeruse.config.task import Task
from volo_computeruse.runner.settings import Settings

CODE = """
from urllib.request import urlopen

def agent(page, goal):
    for name in ("first", "last", "town"):
        while page.input_value(f"#{name}") != f"The {name} name":
            page.fill(f"#{name}", f"The {name} name")
    page.click("button")

def reset(base_url):
    urlopen(base_url + "/reset").close()

def reset_all(base_url):
    urlopen("http://127.0.0.1:1/reset").close()
"""
FIELDS = "".join(f"<input id={name} name={name} oninput=0>" for name in ("first", "last", "town"))


def write_task(folder, name, **keys):
    (folder / "code.py").write_text(CODE)
    task = {"goal": "Sign", "agent": "code.py:agent", "expect": {"text": "1 signed"}, "recording": f"{name}.volo"}
    (folder / f"{name}.yaml").write_text(json.dumps(task | keys))
    return folder / f"{name}.yaml"


@pytest.mark.parametrize(
    ("one", "other", "are_apart"),
    [
        ({"base_url": "http://localhost:8001"}, {"base_url": "http://localhost:8002"}, True),
        ({"base_url": "http://localhost:8001/a"}, {"base_url": "http://127.0.0.1:8001/b"}, False),
        ({"base_url": "http://a.localhost:8001"}, {"base_url": "http://[::1]:8001"}, False),
        ({"base_url": "https://shop.example"}, {"base_url": "https://blog.example"}, True),
        ({"base_url": "https://shop.example"}, {"base_url": "http://admin.shop.example:8080"}, False),
        (
            {"base_url": "https://shop.example"},
            {"base_url": "https://b.example", "restores": ["*.shop.example"]},
            False,
        ),
        ({"base_url": "https://a.example"}, {"base_url": "https://b.example", "recording": "one.volo"}, False),
        (
            {"base_url": "http://localhost:8001", "reset": "code.py:reset_all"},
            {"base_url": "http://localhost:8002", "reset": "./code.py:reset_all"},
            False,
        ),
    ],
)
def test_tasks_that_could_reach_each_others_site_take_turns(tmp_path, one, other, are_apart):
    tasks = [Task.load(write_task(tmp_path, name, **keys)) for name, keys in (("one", one), ("other", other))]
    assert lanes_of(tasks, Settings(), offline=False) == ([tasks[:1], tasks[1:]] if are_apart else [tasks])


def test_a_task_that_shares_with_two_others_joins_their_lanes(tmp_path):
    places = {"a": {"base_url": "http://a.example"}, "b": {"base_url": "http://b.example"}}
    places |= {"c": {"base_url": "http://c.example"}, "d": {"base_url": "http://a.example", "recording": "c.volo"}}
    tasks = [Task.load(write_task(tmp_path, name, **keys)) for name, keys in places.items()]
    lanes = lanes_of(tasks, Settings(), offline=False)
    assert ["".join(task.name for task in lane) for lane in lanes] == ["acd", "b"]


@pytest.mark.browser
def test_two_sites_are_recorded_at_once_and_one_live_run_closes_several_gaps(tmp_path, serve):
    def guest_book():
        signed = []
        return serve(
            {
                "/": f"<form method=post>{FIELDS}<button>Sign</button></form>",
                "POST /": lambda request: (signed.append(request.form), redirect("/done"))[1],
                "/done": lambda _: f"{len(signed)} signed",
                "/reset": lambda _: signed.clear() or "",
            }
        )

    for name, scenario in (("one", "garbled_input"), ("other", "clean")):
        write_task(tmp_path, name, base_url=guest_book().url, start="/", reset="code.py:reset", scenarios=[scenario])
    done = volo("record", "one.yaml", "other.yaml", "--jobs", 2, cwd=tmp_path)
    assert (done.returncode, "Recording 2 tasks at a time." in done.stdout) == (0, True), done.stdout + done.stderr
    assert done.stdout.index("other.yaml: Expect 2 live runs") < done.stdout.index("one.volo is")
    expected = int(re.search(r"one.yaml: Expect about (\d+) more live runs?, in \d+ ", done.stdout)[1])
    made = re.findall(r"one.yaml: \[\d+ of about \d+, \d+ \w+ left\] Recording (\S+) live", done.stdout)

    status, report = gate(tmp_path, Path("one.yaml"), cwd=tmp_path)
    assert status == 0
    assert len(made) == expected == 3 < len(runs_of(report, "garbled_input")), done.stdout
