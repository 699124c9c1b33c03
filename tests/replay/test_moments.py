"""A screen that was caught half-drawn is an earlier moment of its step."""

from contextlib import nullcontext
from dataclasses import replace

import pytest

from tests.store.made_up import episode, post, saved, screen, step
from volo_computeruse import ActionEvent, ComputerUseReplayServer, UnseenAction
from volo_computeruse.core.environment import run_sync
from volo_computeruse.core.events import Outcome
from volo_computeruse.core.tree import Node
from volo_computeruse.core.writes import WritePolicy
from volo_computeruse.replay.graph import Graph
from volo_computeruse.store.contents import Frame

ORDER = post("/order", n="1")
PASSED = {"passing": (Frame(0.1, screen("Half"), 0),), "seconds": 1}
HALF, WHOLE = step("a", screen("Half"), ORDER, due=0), step("a", screen("Whole"), ORDER)
THROUGH_HALF = step("a", screen("Whole"), ORDER, **PASSED)


def later(text, *messages):
    return step("", screen(text), *messages, seconds=1)


ALIKE = {
    "a wait reached the other's screen": ([HALF, later("Whole")], [WHOLE]),
    "the other passed through it": ([HALF], [THROUGH_HALF]),
    "both were early": ([HALF, later("Whole")], [step("a", screen("Less"), ORDER, due=0), later("Whole")]),
    "the write came with the wait": ([step("a", screen("Half"), due=1), later("Whole", ORDER)], [WHOLE]),
}
UNLIKE = {
    "nothing links them": ([HALF], [WHOLE]),
    "it had nothing pending": ([step("a", screen("Half"), ORDER)], [THROUGH_HALF]),
    "they end apart": ([HALF, later("Failed")], [THROUGH_HALF]),
    "they only pass the same frame": ([step("a", screen("Failed"), ORDER, due=0, **PASSED)], [THROUGH_HALF]),
    "another write": ([step("a", screen("Half"), post("/order", n="2"), due=0)], [THROUGH_HALF]),
    "a second write": ([HALF, later("Whole", ORDER)], [WHOLE]),
}


def replayed(folder, runs):
    recording = saved(folder, *(episode(*steps) for steps in runs))
    clash = Graph(recording, WritePolicy()).contradiction(recording.episodes[-1])
    return clash, ComputerUseReplayServer(recording).page()


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("case", ALIKE)
def test_timing_is_no_contradiction(tmp_path, case, order):
    clash, page = replayed(tmp_path, ALIKE[case][::order])
    page.keyboard.press("a")
    page.get_by_text("Whole").wait_for()
    assert clash is None


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("case", UNLIKE)
def test_another_ending_still_is(tmp_path, case, order):
    clash, page = replayed(tmp_path, UNLIKE[case][::order])
    with pytest.raises(UnseenAction, match="diverged"):
        page.keyboard.press("a")
    assert clash


def test_an_early_screen_does_not_reconcile_two_endings(tmp_path):
    clash, _ = replayed(tmp_path, [[HALF], [THROUGH_HALF], [step("a", screen("Failed"), ORDER, **PASSED)]])
    assert clash


def test_waits_between_polls_add_up_to_the_time_that_was_watched(tmp_path):
    poll = replace(ORDER, method="GET", path="/status")
    _, page = replayed(
        tmp_path,
        [[step("a", screen("One"), due=1), *[step("", screen("One"), poll, seconds=0.6, late=0.4, due=1)] * 5]],
    )
    page.keyboard.press("a")
    page.wait_for_timeout(5000)
    with pytest.raises(UnseenAction, match="no wait of"):
        page.wait_for_timeout(2000)


def test_a_change_that_is_shown_sooner_than_recorded_leaves_the_rest_of_its_time(tmp_path):
    ticks = [step("", screen(text), seconds=1, late=0.5, looks=0, due=0) for text in ("Two", "Three")]
    _, page = replayed(
        tmp_path, [[step("a", screen("One"), due=0), *ticks, step("", screen("Three"), seconds=1, due=0)]]
    )
    page.keyboard.press("a")
    assert page.inner_text("#text") == "Three"
    page.wait_for_timeout(4000)
    with pytest.raises(UnseenAction, match="no wait of"):
        page.wait_for_timeout(1000)


@pytest.mark.parametrize(
    ("kind", "text", "clashes"), [("click", "Done", 0), ("click", "Failed", 1), ("scroll", "Done", 1)]
)
def test_how_far_a_target_was_scrolled_into_view_is_no_contradiction(tmp_path, kind, text, clashes):
    event = ActionEvent(kind=kind, target="#text", element="html/body/p")
    ends = screen("Done").changed(scroll=(0, 300)), screen(text).changed(scroll=(0, 120))
    clash, _ = replayed(tmp_path, [[replace(step("a", each, ORDER), event=event)] for each in ends])
    assert bool(clash) == clashes


def test_a_run_that_ended_with_nothing_pending_needs_no_other_runs_timers(tmp_path):
    end = replace(step("", screen("Done")), event=ActionEvent(kind="end"))
    runs = [step("a", screen("Done"), due=1), end], [step("b", screen("Other")), step("a", screen("Done"))]
    recording = saved(tmp_path, *(episode(*steps, captured=frozenset({"messages", "end"})) for steps in runs))
    environment = ComputerUseReplayServer(recording)._environment()
    for event in (*(each.event for each in runs[1]), end.event):
        assert run_sync(environment.act(event)).writes == ()


@pytest.mark.parametrize("looks", [0, None])
def test_a_run_that_came_another_way_gets_only_the_changes_that_nobody_waited_for(tmp_path, looks):
    saving = [step("a", screen("Typed"), due=1), step("", screen("Saved"), seconds=1, looks=looks)]
    detour = [step("Tab", screen("Start", "Tip")), step("Shift+Tab", screen("Start"))]
    _, page = replayed(tmp_path, [[*saving, step("b", screen("Done"))], detour])
    for key in ("Tab", "Shift+Tab", "a"):
        page.keyboard.press(key)
    with pytest.raises(UnseenAction) if looks is None else nullcontext():
        page.keyboard.press("b")
        assert page.inner_text("#text") == "Done"


def test_a_call_returns_from_a_page_that_changes_at_every_look(tmp_path):
    ticks = (step("", screen(str(count)), seconds=1, looks=int(count > 1), due=0) for count in range(1, 50))
    _, page = replayed(tmp_path, [[step("a", screen("0"), due=0), *ticks]])
    page.keyboard.press("a")
    assert int(page.inner_text("#text")) < 9


@pytest.mark.parametrize(("first", "is_answered"), [("a", True), ("z", False)])
def test_runs_that_differ_only_in_timing_meet_again_on_the_next_page(tmp_path, first, is_answered):
    def load(stamp):
        page = screen("List")
        page = page.changed(nodes=(*page.nodes, Node(3, "i", attrs=(("data-at", stamp),))))
        return replace(step("b", page), outcome=Outcome(loaded=True))

    other = [replace(THROUGH_HALF, event=ActionEvent(kind="key", value=first)), load("9:02"), step("c", screen("Row"))]
    _, page = replayed(tmp_path, [[HALF, later("Whole"), load("9:01")], other])
    page.keyboard.press("a")
    page.get_by_text("Whole").wait_for()
    page.keyboard.press("b")
    with nullcontext() if is_answered else pytest.raises(UnseenAction):
        page.keyboard.press("c")


def test_a_wait_counts_although_an_earlier_run_caught_its_screen_with_another_hidden_detail(tmp_path):
    early, late = (
        screen("Done").changed(nodes=(*screen("Done").nodes, Node(3, "i", attrs=(("class", name),))))
        for name in ("new", "old")
    )
    runs = [[step("a", first, due=0), step("", late, seconds=time, due=0)] for first, time in ((early, 1), (late, 6))]
    _, page = replayed(tmp_path, runs)
    page.keyboard.press("a")
    page.wait_for_timeout(6000)
    with pytest.raises(UnseenAction, match="no wait of"):
        page.wait_for_timeout(3000)
