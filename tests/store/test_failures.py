from volo_computeruse import ActionEvent, Recording
from volo_computeruse.core.events import Failure, Outcome
from volo_computeruse.core.screen import Screen
from volo_computeruse.store.contents import Episode, Step
from volo_computeruse.store.decode import decode
from volo_computeruse.store.encode import encode


def test_a_covered_target_is_known_again_from_the_stored_message():
    said = ("Timeout 1000ms exceeded.\n  - <div> intercepts pointer events", "Timeout 1000ms exceeded.")
    outcomes = [Outcome(failure=Failure.of_playwright(each, timeout=True)) for each in said]
    click = ActionEvent(kind="click", target="b", screen=Screen().hash, screen_after=Screen().hash)
    steps = [Step(click, None, after=Screen(), outcome=each) for each in outcomes]
    stored = encode(Recording(episodes=[Episode(steps=steps)]))
    assert "covered" not in repr(stored)
    assert [step.outcome.failure.covered for step in decode(stored).reference.steps] == [True, False]
