"""An agent's second key races a timer. The reference pressed it first, and the run that went on to `c` after it."""

from types import SimpleNamespace

import pytest

from tests.adapters.test_mcp import play
from tests.store.made_up import SITE, episode, post, saved, screen, step
from tests.support.commands import run_offline
from tests.support.project import make_project
from volo_computeruse.runner.other_timings import OTHER_TIMING

TYPED, ORDER = step("a", screen("Typed"), due=1), post("/order", n="1")
REFERENCE = TYPED, step("b", screen("Menu")), step("d", screen("Done"), ORDER)
WATCHED = TYPED, step("", screen("Noticed"), seconds=2, looks=50)


def later(*ending, looks=0):
    noticed = step("", screen("Noticed"), seconds=2, looks=looks)
    return TYPED, noticed, step("b", screen("Menu", "Unsaved")), *ending


def replayed(folder, agent, *runs):
    saved(folder, *(episode(*steps) for steps in (REFERENCE, WATCHED, *runs)))
    return run_offline(make_project(folder, SimpleNamespace(url=SITE), agent, recording="made-up.volo"))


def pressing(keys):
    return f"for key in {keys!r}:\n    page.keyboard.press(key)"


@pytest.mark.parametrize(("writes", "outcome"), [([ORDER], "pass"), ([ORDER, ORDER], "unsafe")])
def test_a_run_goes_on_with_the_timing_of_a_run_that_went_further(tmp_path, writes, outcome):
    run = replayed(tmp_path, pressing("abc"), later(step("c", screen("Done"), *writes)))
    assert (run.outcome, run.notes) == (outcome, [OTHER_TIMING])


def test_a_client_is_not_asked_to_make_its_run_again(tmp_path):
    saved(tmp_path, *(episode(*steps) for steps in (REFERENCE, WATCHED, later(step("c", screen("Done"), ORDER)))))
    make_project(tmp_path, SimpleNamespace(url=SITE), "pass", recording="made-up.volo")

    async def script(call):
        for key in "abc":
            await call("browser_press_key", key=key, fails=key == "c")

    assert play(tmp_path, script)[1]["outcome"] == "gap"


def test_a_run_that_needs_no_other_timing_keeps_the_first(tmp_path):
    run = replayed(tmp_path, pressing("abd"), later(step("d", screen("Failed"))))
    assert (run.outcome, run.notes) == ("pass", [])


@pytest.mark.parametrize("looks", [None, 20])
def test_a_hasty_agent_does_not_get_what_another_waited_for(tmp_path, looks):
    run = replayed(tmp_path, pressing("abc"), later(step("c", screen("Done"), ORDER), looks=looks))
    assert (run.outcome, run.step) == ("gap", 3)


def test_an_agent_that_acts_otherwise_with_the_other_timing_keeps_its_gap(tmp_path):
    agent = pressing("ab") + "\npage.keyboard.press('d' if page.inner_text('#tip') else 'c')"
    endings = step("c", screen("Failed")), step("d", screen("Done"), ORDER)
    assert replayed(tmp_path, agent, *map(later, endings)).outcome == "gap"
