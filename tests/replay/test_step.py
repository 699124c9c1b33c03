"""`server.step` and `volo serve`: a recorded pair is answered, and any other is flagged."""

import json

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from tests.support.commands import volo
from volo_computeruse import ActionEvent, ComputerUseRecorder, ComputerUseReplayServer, Recording, RecordingError

hashes = st.sampled_from(["a" * 32, "b" * 32, "c" * 32])
events = st.builds(
    ActionEvent,
    kind=st.sampled_from(["navigate", "click", "type", "key", "scroll", "screenshot", "wait"]),
    target=st.sampled_from(["", "#a", "#b"]),
    value=st.sampled_from(["", "x", "http://shop.test/", "http://other.test/"]) | st.text(max_size=3),
    screen=hashes,
)
results = st.sampled_from([{"ok": True}, {"ok": False, "error": "TimeoutError"}, {"ok": True, "value": [1]}])
sequences = st.lists(st.tuples(events, results, hashes), min_size=1, max_size=12)
ASK = ActionEvent(kind="click", target="#status", screen="a" * 32)
LOG_IN = ActionEvent(kind="type", target="#token", value="s3cret-token", screen="a" * 32)


def recorded(sequence, **options):
    recorder = ComputerUseRecorder(**options)
    for event, result, after in sequence:
        recorder.record(event, result=result, screen_after=after)
    return recorder.recording


def pair(event):
    return event.kind, event.target, event.value, event.screen


@pytest.fixture(scope="module")
def file(tmp_path_factory):
    return tmp_path_factory.mktemp("step") / "steps.volo"


@settings(max_examples=40)
@given(sequences)
def test_any_recorded_sequence_replays_from_its_file_and_again_after_reset(file, sequence):
    recorded(sequence).save(file)
    server = ComputerUseReplayServer.from_recording(recording := Recording.load(file))
    expected = [{"result": result, "screen_after": after} for _, result, after in sequence]
    assert [server.step(event) for event, _, _ in sequence] == expected
    server.reset()
    assert [server.step(event) for event in recording.events] == expected
    assert not server.gaps


@given(sequences, events)
def test_any_other_pair_is_flagged_with_recorded_ones_named(sequence, other):
    known = [event for event, _, _ in sequence]
    assume(pair(other) not in map(pair, known))
    server = ComputerUseReplayServer(recorded(sequence))
    answer = server.step(other)
    (gap,) = server.gaps
    assert list(answer) == ["__flagged__"] and gap.reason == "unrecorded"
    named = {(event.describe(), event.screen) for event in known}
    assert len(gap.nearest) == min(3, len(named))
    for neighbour in gap.nearest:
        assert (neighbour.action, neighbour.screen) in named and neighbour.differences
        assert neighbour.action in answer["__flagged__"]


def test_the_nearest_pair_comes_first_with_its_difference():
    coupon = ActionEvent(kind="type", target="#coupon", value="SAVE10", screen="b" * 32)
    server = ComputerUseReplayServer(recorded([(ASK, None, "b" * 32), (coupon, None, "c" * 32)]))
    server.step(coupon.model_copy(update={"value": "SAVE20"}))
    assert server.gaps[0].nearest[0].differences == ("value: recorded 'SAVE10', now 'SAVE20'",)


def test_several_outcomes_come_in_order_and_then_run_out():
    server = ComputerUseReplayServer(recorded([(ASK, None, after * 32) for after in "aab"]))
    assert [server.step(ASK)["screen_after"][0] for _ in range(3)] == ["a", "a", "b"]
    assert "reset()" in server.step(ASK)["__flagged__"] and server.gaps[0].reason == "exhausted"
    server.reset()
    assert server.step(ASK)["screen_after"] == "a" * 32


def test_one_outcome_never_runs_out_and_cannot_be_changed_by_the_caller():
    server = ComputerUseReplayServer(recorded([(ASK, {"value": [1]}, "b" * 32)]))
    server.step(ASK)["result"]["value"].append(2)
    assert [server.step(ASK)["result"] for _ in range(3)] == [{"value": [1]}] * 3


@pytest.mark.parametrize("given_value", ["s3cret-token", "a-placeholder", "<secret:token>"])
def test_a_secret_matches_by_name_and_other_text_is_flagged_unshown(given_value):
    recording = recorded([(LOG_IN, None, "b" * 32)], secrets={"token": LOG_IN.value})
    server = ComputerUseReplayServer(recording, secrets={"token": given_value})
    assert server.step(LOG_IN.model_copy(update={"value": given_value}))["screen_after"] == "b" * 32
    assert "wrong-secret" not in server.step(LOG_IN.model_copy(update={"value": "wrong-secret"}))["__flagged__"]


def test_a_recording_of_hashes_cannot_be_a_page():
    with pytest.raises(RecordingError, match="no screens"):
        ComputerUseReplayServer(recorded([(ASK, None, "b" * 32)])).page()


def test_serve_answers_each_line_and_outlives_bad_ones(file):
    steps = [(ASK, None, "a" * 32), (ASK, None, "b" * 32), (LOG_IN, None, "c" * 32)]
    recorded(steps, secrets={"TOKEN": LOG_IN.value}).save(file)
    ask = ASK.model_dump_json()
    bad = ["{", '{"kind": "fly"}', "[1]", "x" * (1 << 21)]
    lines = [ask, ask, ask, '{"reset": true}', "", *bad, ask, LOG_IN.model_dump_json()]
    done = volo("serve", file, stdin="\n".join(lines), env={"TOKEN": LOG_IN.value})
    answers = [json.loads(line) for line in done.stdout.splitlines()]
    said = [answer.get("screen_after", "")[:1] or next(iter(answer)) for answer in answers]
    assert (done.returncode, said) == (0, ["a", "b", "__flagged__", "ok", *["error"] * len(bad), "a", "c"])
