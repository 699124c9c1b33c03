"""Comparing and joining recordings, alone and as git's drivers."""

import json
import re
import shlex
from dataclasses import replace

import pytest

from tests.store.made_up import episode, post, screen, step
from tests.support.commands import ROOT, volo
from tests.support.git import git
from tests.support.tip_jar import RECORDING
from volo_computeruse import Recording
from volo_computeruse.commands.merge_recordings import merge_recordings
from volo_computeruse.commands.outline import prompt_lines
from volo_computeruse.core.errors import VoloError
from volo_computeruse.core.noise import Noise
from volo_computeruse.store.lock import sole_holder
from volo_computeruse.store.parts import RecordedContext, TaskDigest
from volo_computeruse.tape.calls import Call
from volo_computeruse.tape.storage import decode, encode


def call(prompt, page, answer="click", role="system"):
    messages = [(role, prompt), ("user", page)] if role == "system" else [(role, f"{prompt}\n{page}")]
    parts = [{"model": "m"}, *({"messages": {"role": role, "content": text}} for role, text in messages)]
    request = tuple(map(json.dumps, parts))
    body = {"model": "m", "choices": [{"message": {"content": answer}}], "usage": {"prompt_tokens": 100}}
    return Call(request, request, 200, "application/json", json.dumps(body).encode(), 0.1)


def recording(*calls, amount="15", keys=(), fills=(), **parts):
    paying = step("Enter", screen("Paid"), post("/pay", amount=amount))
    episodes = [episode(*(step(key, screen("Start")) for key in keys), paying)]
    episodes += (episode(step(key, screen(key)), role="fill", label=key) for key in fills)
    return Recording(episodes=episodes, samples=[encode(calls)] if calls else [], **parts)


def test_a_merge_loses_nothing_and_repeats_nothing():
    first = call("Pay", "start")
    ours = recording(first, call("Pay", "a"), fills="ac")
    theirs = recording(first, call("Pay", "b"), call("Pay", "b"), keys="x", fills="bc")
    merged = merge_recordings(ours, theirs)
    assert [(each.role, each.label) for each in merged.episodes] == [
        *(("reference", ""), ("fill", "a"), ("fill", "c"), ("repeat", ""), ("fill", "b"))
    ]
    assert list(map(decode, merged.samples)) == [[first, call("Pay", "a"), call("Pay", "b"), call("Pay", "b")]]
    assert merge_recordings(merged, theirs) == merged == merge_recordings(merged, merged)


def test_tapes_that_answer_alike_requests_differently_stay_apart():
    ours = recording(call("Pay", "start"))
    assert len(merge_recordings(ours, recording(call("Pay", "start", "wait"))).samples) == 2
    assert len(merge_recordings(ours, recording(call("Pay now", "start", "wait"))).samples) == 1


def test_samples_keep_their_number_and_their_mark_as_whole():
    first, theirs = call("Pay", "start"), recording()
    theirs.samples = [encode([replace(first, whole=True)]), encode([first])]
    merged = merge_recordings(recording(first), theirs)
    assert [[each.whole for each in decode(sample)] for sample in merged.samples] == [[True], [False]]


@pytest.mark.parametrize("path", [RECORDING, *sorted(ROOT.glob("tests/store/format_1/*/task.volo"))])
def test_two_parts_of_a_real_recording_make_the_whole(path, tmp_path):
    whole = Recording.load(path)
    part = replace(whole, episodes=whole.episodes[:1], noise=(), samples=[], network=type(whole.network)())
    merge_recordings(part, whole).save(tmp_path / "merged.volo")
    merged = Recording.load(tmp_path / "merged.volo")
    assert [each.id for each in merged.episodes[:1]] == [each.id for each in whole.episodes[:1]]
    assert {each.id for each in merged.episodes} == {each.id for each in whole.episodes}
    assert (merged.hashed, merged.noise, merged.network) == (whole.hashed, whole.noise, whole.network)
    assert list(map(decode, merged.samples)) == list(map(decode, whole.samples))


@pytest.mark.parametrize(
    ("change", "said"),
    [
        ({"amount": "20"}, "only the second one's reference writes POST /pay amount=20"),
        ({"task": TaskDigest(goal="2", expect="1", variables={})}, "differ in `goal`"),
        ({"context": RecordedContext(appearance={"locale": "de"})}, "differ in `context`"),
        ({"secret_lengths": {"KEY": 9}}, "differ in `secrets`"),
    ],
)
def test_other_tasks_or_writes_conflict(change, said):
    same = {
        "task": TaskDigest(goal="1", expect="1", variables={}),
        "context": RecordedContext(appearance={"locale": "en"}),
    }
    with pytest.raises(VoloError, match=said):
        merge_recordings(recording(**same), recording(**same | change))


def test_recordings_of_a_site_before_and_after_it_changed_conflict():
    changed = Recording(episodes=[episode(step("Enter", screen("Confirm?"), post("/pay", amount="15")))])
    with pytest.raises(VoloError, match='the site differs between them after key "Enter"'):
        merge_recordings(recording(), changed)
    changed.episodes[0].start = screen("Welcome")
    with pytest.raises(VoloError, match="the site differs between them at the start"):
        merge_recordings(recording(), changed)


def test_writes_that_differ_only_in_noise_do_not_conflict():
    theirs = recording(amount="20")
    theirs.noise = (Noise("field", "/pay", (theirs.reference.id,) * 2, name="amount", method="POST"),)
    assert merge_recordings(recording(), theirs).noise == theirs.noise


def test_a_prompt_is_found_in_a_first_message_that_also_holds_the_page():
    calls = [call(prompt, f"page {n}", role="user") for prompt in ("Pay", "Pay now") for n in range(8)]
    assert prompt_lines(calls) == ["model: m", "user: Pay", "user: Pay now"]


def test_diff_and_inspect_show_route_writes_prompts_calls_and_tokens(tmp_path):
    long = "Be careful. " * 40
    recording(call(f"{long}Pay", "start")).save(tmp_path / "a.volo")
    recording(*[call(f"{long}Pay now", "start")] * 2, amount="20", keys="x").save(tmp_path / "b.volo")
    shown = volo("diff", "a.volo", "b.volo", cwd=tmp_path).stdout
    for words in (
        "1 → 2 steps",
        '+ key "x"',
        "+ POST /pay amount=20",
        "careful. Pay now",
        "calls: 1 → 2, tokens: 100 → 200",
    ):
        assert words in shown
    assert volo("diff", "a.volo", "a.volo", cwd=tmp_path).stdout.startswith("Nothing changed")
    shown = volo("inspect", "b.volo", cwd=tmp_path).stdout
    assert "2 calls, 200 tokens" in shown and "Pay now" in shown and "answer: click" in shown


def test_merge_replaces_no_other_kind_of_file(tmp_path):
    (tmp_path / "task.yaml").write_text("goal: x")
    done = volo("merge", RECORDING, RECORDING, "--output", "task.yaml", cwd=tmp_path)
    assert done.returncode == 2 and (tmp_path / "task.yaml").read_text() == "goal: x"
    assert "--output" in volo("merge", RECORDING, RECORDING).stderr


@pytest.mark.slow
def test_git_shows_and_merges_recordings_as_the_manual_sets_it_up(tmp_path):
    def commit(branch, made):
        git(tmp_path, "switch", "-C", branch, *["main"] * (branch != "main"))
        made.save(tmp_path / "pay.volo")
        git(tmp_path, "add", ".")
        git(tmp_path, "commit", "-m", branch)

    git(tmp_path, "init", "-b", "main")
    manual = (ROOT / "docs/commands.md").read_text()
    (tmp_path / ".gitattributes").write_text(re.search(r"\*\.volo [\w= -]+", manual)[0])
    for words in re.findall(r"(?m)^git (config .*)", manual):
        git(tmp_path, *shlex.split(words))
    commit("main", recording(call("Pay", "start")))
    commit("other", recording(amount="20"))
    commit("theirs", recording(call("Pay", "start"), call("Pay now", "start")))
    commit("ours", recording(call("Pay", "start"), fills="a"))
    assert "+prompt: system: Pay now" in git(tmp_path, "diff", "main", "theirs")
    git(tmp_path, "merge", "theirs", "-m", "Merge")
    merged = Recording.load(tmp_path / "pay.volo")
    assert (len(merged.episodes), len(merged.samples[0].calls)) == (2, 2)
    git(tmp_path, "merge", "other", status=1)
    assert git(tmp_path, "status", "--porcelain") == "UU pay.volo"
    assert Recording.load(tmp_path / "pay.volo").samples == merged.samples


def test_a_lock_leaves_no_file_and_a_refused_holder_leaves_it_alone(tmp_path):
    def held():
        return sole_holder(tmp_path / "a.lock", if_held="held", if_unwritable="")

    with held():
        for _ in range(2):
            with pytest.raises(VoloError, match="held"), held():
                pass
    assert not list(tmp_path.iterdir())
