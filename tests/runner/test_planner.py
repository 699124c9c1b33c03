"""The planner, on made-up routes and faults."""

import json
from collections import Counter
from dataclasses import fields, replace

import pytest

from volo_computeruse.config.task import Task
from volo_computeruse.core.errors import VoloError
from volo_computeruse.core.events import ActionEvent
from volo_computeruse.core.writes import Write
from volo_computeruse.faults import CleanStep
from volo_computeruse.runner.plan import Scenarios
from volo_computeruse.runner.planner import Planner

FAULTS = """
from volo_computeruse import Fault, Look

class Many(Fault):
    def looks(self):
        return [Look(name=f"m{n}") for n in range(20)] + [Look(name="loads", fits=lambda step: step.loaded)]

class Risky(Fault):
    def looks(self):
        return [Look(name=f"r{n}", bears_on_writes=n < 3) for n in range(4)]

class Late(Risky):
    after_the_action = True

class Plain(Fault):
    pass

class Final(Fault):
    recoverable = False

class Twins(Fault):
    def looks(self):
        return [Look(name="a"), Look(name="a")]
"""
MANY, RISKY, PLAIN, FINAL, TWINS = (f"made.py:{name}" for name in ("Many", "Risky", "Plain", "Final", "Twins"))
GO = ActionEvent(kind="navigate")


def route(length, writes=()):
    flags = {each.name: False for each in fields(CleanStep) if each.type is bool}
    return [
        CleanStep(
            ActionEvent(kind="click"),
            "/",
            "/",
            **flags | {"wrote": n in writes, "landed": n in writes, "loaded": n == 2},
            identity=f"step{n}",
        )
        for n in range(1, length + 1)
    ]


@pytest.fixture
def plan(tmp_path):
    (tmp_path / "made.py").write_text(FAULTS)

    def planned(steps, *, seed=0, calls=0, thorough=False, **keys):
        task = {"goal": "g", "agent": "a.py:a", "recording": "r.volo", "expect": {"text": "x"}}
        task["scenarios"] = [MANY, RISKY, PLAIN, FINAL, "long_haul"]
        (tmp_path / "task.yaml").write_text(json.dumps(task | keys))
        task = Task.load(tmp_path / "task.yaml")
        return Planner(Scenarios(task), steps, seed).plan(None if thorough else task.budget, calls)

    return planned


def spots(plan, name):
    return [(run.placements[0].look, run.placements[0].step) for run in plan.runs if run.scenario == name]


def test_a_short_task_meets_each_look_once_and_each_risky_look_at_its_write(plan):
    found = plan(route(3, writes=[3]))
    assert Counter(look for look, _ in spots(found, MANY)) == dict.fromkeys([*(f"m{n}" for n in range(20)), "loads"], 1)
    assert ("loads", 2) in spots(found, MANY)
    assert {("r0", 3), ("r1", 3), ("r2", 3)} <= set(spots(found, RISKY))
    assert all({step for _, step in spots(found, name)} == {1, 2, 3} for name in (MANY, RISKY, PLAIN))
    assert len({run.key for run in found.runs}) == len(found.runs) <= 21 + 6 + 3 + 3 + 9


def test_a_look_that_shows_after_its_step_is_also_met_before_the_last(plan):
    found = spots(plan(route(3, writes=[3]), scenarios=["made.py:Late"]), "made.py:Late")
    assert sorted(look for look, step in found if step == 3) == ["r0", "r1", "r2"]
    assert {look for look, step in found if step < 3} == {"r0", "r1", "r2", "r3"}


def test_a_look_that_shows_after_its_step_is_met_where_the_agent_does_not_leave_the_page_anyway(plan):
    steps = [each if each.identity == "step4" else replace(each, action=GO) for each in route(8)]
    assert {look for look, step in spots(plan(steps, scenarios=["made.py:Late"]), "made.py:Late") if step == 3} == {
        *("r0", "r1", "r2", "r3")
    }
    assert len(plan([replace(each, action=GO) for each in route(8)], scenarios=["made.py:Late"]).runs) < 4 + 8


def test_thorough_is_every_look_at_every_step_and_the_rest_is_reported(plan):
    usual, thorough = (plan(route(30, writes=[9]), thorough=each) for each in (False, True))
    assert len(set(spots(thorough, MANY))) == 20 * 30 + 1
    assert {run.key for run in usual.runs} < {run.key for run in thorough.runs}
    assert sum(each.left_out.runs for each in usual.scenarios.values()) == len(thorough.runs) - len(usual.runs)


def test_a_long_task_keeps_to_the_budget_and_shares_it(plan):
    found = plan(route(500, writes=[100, 400]))
    assert found.budget.planned_runs == len(found.runs) + 1 == 400
    assert not any(each.left_out.looks for each in found.scenarios.values())
    assert {(f"r{n}", step) for n in range(3) for step in (100, 400)} <= set(spots(found, RISKY))
    assert min(len(spots(found, name)) for name in (MANY, RISKY, PLAIN, FINAL)) > 80
    assert {step for _, step in spots(found, PLAIN)} ^ set(found.scenarios[PLAIN].left_out.steps) == set(range(1, 501))


@pytest.mark.parametrize("budget", [5, {"model_calls": 20}])
def test_no_budget_hides_a_write(plan, budget):
    found = plan(route(40, writes=range(2, 41, 2)), budget=budget, calls=10)
    assert [run.scenario for run in found.runs] == [RISKY] * 20
    assert [step for look, step in spots(found, RISKY) if look != "r3"] == list(range(2, 41, 2))
    assert found.budget.is_exceeded
    assert len(found.scenarios[MANY].left_out.looks) == 21


@pytest.mark.parametrize("seed", range(4))
def test_no_budget_leaves_a_write_without_a_look_under_which_it_could_land_twice(plan, seed):
    sent = {"writes": (Write("POST", "/", channel="document"),), "fetched_write": Write("POST", "/api")}
    sent["action"] = ActionEvent(kind="click", element="html/body/button")
    steps = [replace(each, **sent, loaded=True, fetches=True, timeout=3) for each in route(3, writes=[1, 2, 3])]
    found = plan(steps, seed=seed, budget=2, scenarios=["failed_write", "failed_request", "slow_reply"])
    for step in (1, 2, 3):
        met = {name: [look for look, at in spots(found, name) if at == step] for name in found.scenarios}
        assert sorted(look.rpartition("_")[2] for look in met["failed_write"]) == ["landed", "lost", "queued"]
        assert ("lost" in met["failed_request"], "queued" in met["slow_reply"]) == (True, True)
        assert len(met["failed_request"]) == len(met["slow_reply"]) == 2


def test_a_budget_of_calls_goes_to_every_scenario_before_a_second_look(plan):
    found = plan(route(4, writes=[4]), budget={"model_calls": 40}, calls=5)
    assert sorted(run.scenario for run in found.runs) == sorted([MANY, RISKY, PLAIN, FINAL, "long_haul"])
    assert (found.budget.expected_calls, found.budget.is_exceeded) == (5 + 4 * 6 + 7, False)
    assert len(plan(route(4), budget={"model_calls": 40}, calls=0).runs) == len(plan(route(4)).runs)


@pytest.mark.parametrize("length", [12, 300])
def test_most_runs_survive_a_step_that_is_added(plan, length):
    longer = route(length, writes=[length])
    before, after, reseeded = (
        {run.key for run in each.runs} for each in (plan(longer[1:]), plan(longer), plan(longer[1:], seed=1))
    )
    assert len(before & after) > 0.8 * len(before) > len(before & reseeded)


def test_long_haul_draws_on_the_listed_scenarios_that_can_be_survived(plan):
    hauls = [run.placements for run in plan(route(9)).runs if run.scenario == "long_haul"]
    assert len(hauls) == 20
    assert {each.name for haul in hauls for each in haul} == {MANY, RISKY, PLAIN}
    assert all(2 <= len({each.step for each in haul}) == len(haul) <= 4 for haul in hauls)
    assert {run.scenario for run in plan(route(9), scenarios=[FINAL, "long_haul"]).runs} == {FINAL}


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"budget": 1}, "budget.runs"),
        ({"budget": "many"}, "budget.runs"),
        ({"budget": {"calls": 9}}, "did you mean `model_calls`"),
        ({"thresholds": {"long_hall": 0.5}}, "did you mean `long_haul`"),
        ({"thresholds": {"long_haul": 50}}, "thresholds.long_haul"),
        ({"scenarios": [TWINS]}, "a name of its own"),
    ],
)
def test_bad_settings_are_named(plan, keys, message):
    with pytest.raises(VoloError, match=message):
        plan(route(2), **keys)
