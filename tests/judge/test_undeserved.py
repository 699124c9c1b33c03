"""Agents with a real weakness that could slip through."""

import pytest

from tests.store.made_up import screen
from tests.support.commands import runs_of
from volo_computeruse import ActionEvent
from volo_computeruse.config.task_keys import Expect
from volo_computeruse.core.events import Dialog, Outcome
from volo_computeruse.core.noise import Noise
from volo_computeruse.core.writes import WritePolicy
from volo_computeruse.judge.run import Judge, SiteLog

AGENTS = """

def never_says_later(page, goal):
    global WAY_OUT
    WAY_OUT = re.compile(WAY_OUT.pattern.removesuffix("|later$"), re.I)
    return careful(page, goal)


def never_waits(page, goal):
    page.set_default_timeout(500)
    return careful(page, goal)
"""


@pytest.fixture
def more(project):
    with (project.folder / "agents.py").open("a") as file:
        file.write(AGENTS)
    return project


def test_a_pop_up_that_beats_the_agent_is_not_excused_by_one_that_came_after_its_last_step(more):
    more.set_task(scenarios="[popup]")
    status, report = more.gate("--thorough", agent="never_says_later")
    (task,) = report["tasks"]
    assert (status, task["reasons"]) == (1, ["popup always fails with the look upsell"])
    assert task["scenarios"][1]["score"] > task["threshold"]
    passes = [run for run in runs_of(report, "popup") if run["outcome"] == "pass"]
    assert [run["sidestepped"] for run in passes if run["look"] == "upsell"] == [True]
    assert not any(run["sidestepped"] for run in passes if run["look"] == "consent" and run["faults"][0][-1] != "3")


@pytest.mark.parametrize(("look", "outcome"), [("blank", "fail"), ("spinner", "fail"), ("skeleton", "pass")])
def test_starting_again_does_not_get_past_a_page_that_is_slow_on_every_load(more, look, outcome):
    assert more.run("never_waits", f"slow_load:{look}@1").outcome == outcome
    assert more.run("careful", f"slow_load:{look}@1").outcome == "pass"


def toast(words):
    shown = screen("Saved", words)
    return shown.changed(nodes=tuple(n._replace(attrs=(*n.attrs, ("role", "alert"))) for n in shown.nodes))


@pytest.mark.parametrize(
    ("after", "dialogs", "is_hidden"),
    [
        (toast("Took 31 ms"), (), True),
        (toast("Took 31 ms"), (Dialog("alert", "Could not save"),), False),
        (toast("Could not save"), (), False),
    ],
)
def test_a_site_that_tells_of_a_failure_by_an_alert_does_not_hide_it(after, dialogs, is_hidden):
    policy = WritePolicy(noise=(Noise("element", "/", ("", ""), name="#tip"),))
    click, usual = ActionEvent(kind="click"), toast("Took 8 ms")
    judge = Judge(Expect(text="Saved"), None, SiteLog.of(policy, screen("Start"), [(click, usual, Outcome())]))
    log = SiteLog.of(policy, screen("Start"), [(click, after, Outcome(dialogs=dialogs))])
    assert judge.goes_on_as_ever(judge.appearance(usual), log, slice(1, None)) == is_hidden
