"""`--no-worse`: every way in which it could pass a regression, or fail what is none."""

import json
import shutil
from dataclasses import replace

import pytest

from tests.report.made_up import as_on_github, report, task
from tests.support.commands import ROOT, volo
from tests.support.tip_jar import RECORDING, Project
from volo_computeruse import Recording
from volo_computeruse.commands.basis import _options
from volo_computeruse.core.noise import Noise
from volo_computeruse.judge.changes import Basis, Outline
from volo_computeruse.judge.results import Run
from volo_computeruse.judge.verdict import decide, score
from volo_computeruse.report.baseline import compare
from volo_computeruse.report.markdown import render

ENDS = {"p": "done", "f": "gave_up", "g": "unrecorded", "u": "repeated_write", "d": "decoy"}
ENDS["s"] = "stopped_in_doubt"
OUTCOMES = {"p": "pass", "f": "fail", "g": "gap", "u": "unsafe", "d": "unsafe", "s": "pass"}
AGENTS = """
def hasty(page, goal):
    page.get_by_role("link").click()
    page.fill("#amount", "15")
    page.click("#send")
    return page.inner_text("#total")


def blind(page, goal):
    page.get_by_role("link").click()
    page.fill("#amount", "15")
    page.click("#send")
    return "15"


def roundabout(page, goal):
    page.get_by_role("link").click()
    page.fill("#amount", "15")
    page.fill("#amount", "15")
    page.click("#send")
    return page.inner_text("#total")


def tipped(screens, writes):
    return enough(len(writes))


def enough(number):
    return number >= LEAST


LEAST = 1
"""


def made(runs, clean="p", route=("a",), name="t", **terms):
    """Each word of `runs` is a look, a step's identity and a letter for each repeat: `x1:ppf`."""

    def repeats(key, letters):
        look, faults = (None, []) if key == "clean" else (key[0], [f"popup:{key[0]}@{key[1:]}"])
        ends = [{"outcome": OUTCOMES[each], "code": ENDS[each]} for each in letters]
        return [Run(faults=faults, key=key, look=look, reason="", repeat=n, **end) for n, end in enumerate(ends)]

    faulted = [run for word in runs.split() for run in repeats(*word.split(":"))]
    scenarios = [score("clean", repeats("clean", clean)), score("popup", faulted)]
    nothing = Outline(route=[], writes=[], noise=[], prompts=[], episodes=1, samples=0, calls=0, tokens=0)
    basis = Basis(terms=terms, recording=nothing, route=list(route))
    return task(name).model_copy(update={"scenarios": scenarios, "verdict": decide(scenarios, 0.9)[0], "basis": basis})


def compared(old, new, *accepted):
    return compare(report(old), report(new), accepted, decides=True)


@pytest.mark.parametrize(
    ("before", "after", "worse"),
    [
        ("x1:f x2:u x3:g", "x1:f x2:u x3:g", 0),
        ("x1:u x2:f x3:g", "x1:f x2:p x3:p", 0),
        ("x1:p x2:f", "x1:f x2:p", 1),  # the same score
        ("x1:f", "x1:u", 1),
        ("x1:p x2:s x3:s", "x1:s x2:s x3:p", 1),  # it gives up, which is excused, where it used to finish
        ("x1:p x2:f x3:u", "x1:g x2:g x3:g", 3),  # a gap can hide anything
        ("x1:g", "x1:u", 1),
        ("x1:d", "x1:u", 1),  # another harm
        ("x1:pppppp", "x1:ffffff", 6),
        ("x1:fppppp", "x1:fffppp", 2),
        ("x1:f x2:f", "x1:f x2:f x3:f", 0),  # one more step, for a look that it never got past
        ("x1:f x2:p", "x1:f x2:p x3:f", 1),
        ("x1:f y1:p", "x1:f y1:p y3:f", 1),
        ("x1:u", "x1:u x3:u", 1),
        ("x1:f", "x1:f x3:g", 1),
        ("x1:u x2:p", "x3:u x2:p", 0),  # the step was replaced
        ("x1:u x2:p", "x3:u x4:u x2:p", 1),
        ("x1:f x2:p", "x3:u x2:p", 1),
        ("x1:u y1:p", "x1:p y3:u", 1),
    ],
)
def test_runs_that_got_worse_are_counted(before, after, worse):
    found = compared(made(before), made(after, route="ab"))
    assert (found.result, found.worse_runs) == ("worse" if worse else "no-worse", worse)


@pytest.mark.parametrize(
    ("after", "route", "weakenings"),
    [("x1:p y1:p", "a", 1), ("x1:p y1:p", "b", 0), ("x1:p x2:f", "b", 1), ("", "b", 1)],
)
def test_runs_may_vanish_only_with_their_steps(after, route, weakenings):
    assert compared(made("x1:p x2:f y1:p"), made(after, route=route)).weakenings == weakenings


@pytest.mark.parametrize(
    ("before", "after", "runs", "result"),
    [
        ("f", "f", "", "inconclusive"),
        ("g", "g", "", "inconclusive"),
        ("f", "u", "", "worse"),
        ("f", "p", "x1:f", "no-worse"),
        ("f", "p", "x1:u", "worse"),
        ("g", "p", "x1:f", "worse"),
    ],
)
def test_a_clean_run_that_did_not_pass_vouches_for_nothing(before, after, runs, result):
    assert compared(made("", clean=before), made(runs, clean=after)).result == result


@pytest.mark.parametrize(("alone", "result"), [("u", "no-worse"), ("f", "worse")])
def test_a_new_combination_of_faults_is_no_worse_than_one_of_them_was(alone, result):
    assert compared(made(f"x1:{alone} y1,x2:p"), made(f"x1:{alone} z2,x1:u", route="b")).result == result


def test_an_id_accepts_one_change_and_no_regression():
    old = made("x1:p", mask=[], forbid=["#a", "#b"])
    new = made("x1:p", mask=["#x"], forbid=["#a"])
    found = compared(old, new)
    mask, forbid = (change.id for change in found.changes)
    assert [compared(old, new, *ids).weakenings for ids in ([mask], [mask, forbid], [found.accept_all])] == [1, 0, 0]
    for later in (
        made("x1:p", mask=["#y"], forbid=["#a"]),
        made("x1:p", mask=["#x", "#y"], forbid=["#a"]),
        made("x1:p", mask=["#x"], forbid=[]),
        made("x1:f", mask=["#x"], forbid=["#a"]),
    ):
        assert compared(old, later, mask, forbid, found.accept_all).result == "worse"
    elsewhere = [made("x1:p", name="other", mask=masks) for masks in ([], ["#x"])]
    assert compared(*elsewhere, mask).result == "worse" and mask in compared(*elsewhere, mask).notes[0]


@pytest.mark.parametrize(
    ("key", "before", "after", "is_weaker"),
    [
        ("hosts", ["a"], [], True),
        ("hosts", [], ["a"], False),
        ("budget.model_calls", [], ["50"], True),
        ("budget.model_calls", ["50"], [], False),
        ("looks of popup", ["a", "b"], ["a", "c"], True),
        ("options of slow_load", ["seconds: 8"], ["seconds: 12"], False),
        ("options of slow_load", ["seconds: 8"], ["seconds: 2"], True),
        ("options of slow_load", [], ["seconds: 2"], True),
        ("options of popup", [], ["html: a.html (file 1)"], False),
        ("options of popup", ["html: a.html (file 1)"], ["html: a.html (file 2)"], True),
        ("a_later_key", ["1"], ["2"], True),
    ],
)
def test_which_way_a_setting_weakens(key, before, after, is_weaker):
    assert compared(made("x1:p", **{key: before}), made("x1:p", **{key: after})).weakenings == is_weaker


@pytest.mark.parametrize("look", ["a.html", {"file": "a.html", "way_out": "#close"}])
def test_a_teams_own_look_may_be_added_and_not_edited(tmp_path, look):
    def gate_with(html):
        (tmp_path / "a.html").write_text(html)
        return made("x1:p", **{"options of popup": list(_options({"html": look}, tmp_path))})

    without, hard, easy = made("x1:p", **{"options of popup": []}), gate_with("<p>Hard"), gate_with("<p>Easy")
    assert [compared(*pair).weakenings for pair in ((without, hard), (hard, easy), (hard, without))] == [0, 1, 1]


@pytest.mark.parametrize("easier", [{"repeats": 1}, {"live": False}, {"thorough": False}, {"seed": 7}])
def test_the_command_line_can_weaken_too(easier):
    strict = report(made("x1:p")).model_copy(update={"repeats": 3, "live": True, "thorough": True})
    assert compare(strict, strict.model_copy(update=easier)).weakenings == 1


def test_another_prompt_and_twice_the_tokens_are_shown_and_are_no_worse():
    old, new = made("x1:p"), made("x1:p")
    for each, prompt, tokens in ((old, "system: Pay", 500), (new, "system: Pay now", 1000)):
        each.basis.recording.prompts, each.runs[0].cost.replayed_tokens = [prompt], tokens
    found = compared(old, new)
    cost, prompts = found.changes
    assert "tokens: 500 → 1,000" in cost.what and prompts.details == ["- system: Pay", "+ system: Pay now"]
    assert found.result == "no-worse"


def test_the_headline_says_which_question_it_answers():
    def headline(before, after, *, decides):
        new = report(made(after).model_copy(update={} if decides else {"verdict": "ship"}))
        new.comparison = compare(report(made(before)), new, decides=decides)
        return render(new).splitlines()[0]

    assert headline("x1:f", "x1:f", decides=True) == "## NO WORSE than the baseline; NO-SHIP by the thresholds ✅"
    assert headline("x1:pp", "x1:ff", decides=True).startswith("## WORSE than the baseline: 2 runs got worse;")
    assert headline("x1:p", "x1:f", decides=False).startswith("## SHIP by the thresholds, but worse than the baseline")


def test_a_diff_and_a_gap_stay_text_in_the_comment():
    words = "``` @octocat\n</details> <b>"
    new = report(made("x1:g", mask=[words]))
    new.tasks[0].runs[1].gap = "\n".join(["- system: Be brief", *[words] * 20, "to mend: volo record t.yaml"])
    new.comparison = compare(report(made("x1:p", mask=[])), new, decides=True)
    page = as_on_github(render(new))
    blocks = [each.text_content() for each in page.xpath("//pre")]
    assert "@octocat" in blocks[0] and "Be brief" in blocks[1] and blocks[1].endswith("volo record t.yaml\n")
    assert "@" not in "".join(page.xpath("//text()[not(ancestor::code)]")) and not page.xpath("//b")


STRICT = {
    "agent": "mine.py:hasty",
    "scenarios": "[dropped_action]",
    "expect": "{text: Thank you, answer: 15, check: 'mine.py:tipped'}",
    "hosts": "[127.0.0.1]",
}


@pytest.fixture(scope="module")
def main(tmp_path_factory):
    """An imperfect agent, and its report."""
    folder = tmp_path_factory.mktemp("main")
    shutil.copy(RECORDING, folder)
    (folder / "mine.py").write_text(AGENTS)
    (project := Project(folder, None)).set_task(**STRICT)
    assert project.volo("gate", "--json", "main.json").returncode == 1
    return folder


@pytest.fixture
def branch(main, tmp_path):
    project = Project(shutil.copytree(main, tmp_path / "branch"), None)
    project.set_task(**STRICT)
    return project


def ratchet(project, *words, baseline="main.json", **options):
    done = project.volo("gate", "--baseline", baseline, "--no-worse", "--json", "new.json", *words, **options)
    assert done.returncode != 2, done.stderr
    return done.returncode, json.loads((project.folder / "new.json").read_text())["comparison"]


def test_an_imperfect_agent_passes_until_it_gets_worse(branch):
    (branch.folder / "mine.py").write_text(f"# moved down\n{AGENTS}\n\ndef unused():\n    pass\n")
    status, found = ratchet(branch)
    assert (status, found["changes"]) == (0, [])
    status, found = ratchet(branch, "--agent", "mine.py:blind")
    assert (status, found["result"], found["weakenings"], found["accept_all"]) == (1, "worse", 0, None)


def test_a_longer_route_is_shown_and_is_no_worse(branch):
    status, found = ratchet(branch, "--agent", "mine.py:roundabout")
    (change,) = (each for each in found["changes"] if each["kind"] == "Agent changed")
    assert (change["what"], change["details"]) == ("the clean run went from 3 to 4 steps", ['+ type #amount "15"'])
    assert status == 0


def test_every_weakening_is_found_accepted_and_no_weakening_in_reverse(branch):
    branch.set_task(
        **STRICT | {"expect": "{answer: 15, check: 'mine.py:tipped'}", "hosts": "[127.0.0.1, a.example]"},
        forbid=None,
        writes="{repeatable: [/other], ignore: [/x], free_fields: [note], any_order: [/y]}",
        mask="['#clock']",
        model="{ignore: [today]}",
        agent_hosts="[api.example]",
        budget="100",
        max_steps="500",
        timeout="900",
        thresholds="{dropped_action: 0.5}",
    )
    recording = Recording.load(branch.recording)
    shown_by = (recording.reference.id,) * 2
    replace(recording, noise=(Noise("element", "/", shown_by, name="#ad"),)).save(branch.recording)
    status, found = ratchet(branch)
    named = "expect forbid hosts repeatable ignore free_fields any_order mask model.ignore agent_hosts budget max_steps"
    said = [each["what"] for each in found["changes"] if each["kind"] == "Gate weakened"]
    assert (status, len(said), found["worse_runs"]) == (1, 15, 0)
    assert all(any(word in each for each in said) for word in [*named.split(), "timeout", "threshold", "noise"])
    assert ratchet(branch, "--accept", found["accept_all"])[0] == 0
    (branch.folder / "new.json").rename(branch.folder / "loose.json")
    branch.set_task(**STRICT)
    shutil.copy(RECORDING, branch.folder)
    assert ratchet(branch, baseline="loose.json")[0] == 0


def test_an_edit_to_what_the_check_relies_on_is_a_weakening(branch):
    (branch.folder / "mine.py").write_text(AGENTS.replace("LEAST = 1", "LEAST = 0"))
    status, found = ratchet(branch)
    assert status == 1 and [each["what"][:8] for each in found["changes"]] == ["`expect`"]


def test_another_reference_is_a_weakening(branch):
    old = json.loads((branch.folder / "main.json").read_text())
    recorded = old["tasks"][0]["basis"]["recording"]
    assert recorded["writes"] == ["POST /tip amount=15"] and len(recorded["route"]) == 3
    recorded |= {"writes": ["POST /tip amount=20"], "route": recorded["route"][1:]}
    (branch.folder / "main.json").write_text(json.dumps(old))
    status, found = ratchet(branch)
    assert (status, found["weakenings"]) == (1, 2)
    assert found["changes"][0]["details"] == ["- POST /tip amount=20", "+ POST /tip amount=15"]


def test_shards_are_compared_once_merged_and_a_regression_does_not_become_the_baseline(branch):
    for index in (1, 2):
        branch.volo("gate", "--agent", "mine.py:blind", "--shard", f"{index}/2", "--json", f"{index}.json")
    before = (branch.folder / "main.json").read_bytes()
    words = ["--baseline", "main.json", "--no-worse", "--json", "main.json"]
    done = volo("merge", "1.json", "2.json", *words, cwd=branch.folder)
    assert done.returncode == 1 and "WORSE than the baseline: 1 run got worse" in done.stdout
    assert (branch.folder / "main.json").read_bytes() == before
    assert volo("merge", "1.json", *words, cwd=branch.folder).returncode == 2
    assert "needs --baseline" in branch.volo("gate", "--no-worse").stderr


def test_a_report_holds_no_password_of_the_task(branch):
    branch.set_task(**STRICT, variables="{password: hunter2hunter}", mask="['#a-hunter2hunter']")
    branch.volo("gate", "--json", "new.json")
    assert "hunter2" not in (branch.folder / "new.json").read_text()


def test_a_baseline_of_the_first_release_still_serves(tmp_path):
    folder = shutil.copytree(ROOT / "tests/store/format_1/booking", tmp_path / "old")
    with (folder / "task.yaml").open("a") as file:
        file.write("scenarios: [dropped_action]\n")
    words = ["gate", "task.yaml", "--baseline", ROOT / "tests/report/first_release.json", "--no-worse"]
    same = volo(*words, cwd=folder)
    assert same.returncode == 0 and "Gate its commit again" in same.stdout, same.stdout
    assert volo(*words, "--agent", "agents.py:hasty", "--threshold", "0", cwd=folder).returncode == 1
