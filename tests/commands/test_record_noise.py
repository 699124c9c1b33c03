"""What `volo record` takes for noise, and what it never does."""

import itertools
import json
import secrets
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest

from tests.store.made_up import episode, post, saved, screen, step
from tests.support.commands import volo
from tests.support.project import make_project
from tests.support.site import Reply, redirect
from volo_computeruse import ActionEvent, Recording
from volo_computeruse.commands.record.noise import can_be_overruled, compare
from volo_computeruse.config.task import Task
from volo_computeruse.core.events import Dialog, Outcome
from volo_computeruse.core.messages import Field, Message
from volo_computeruse.core.screen import Screen
from volo_computeruse.core.tree import TEXT, Node
from volo_computeruse.core.trouble import HELD
from volo_computeruse.core.writes import Write, WritePolicy
from volo_computeruse.dom.text import visible_text
from volo_computeruse.replay.graph import Graph
from volo_computeruse.runner.task_recording import TaskRecording

DONE, ORDER = screen("Done"), post("/order", item="mug")
TYPING = replace(step("a", screen("Form")), event=ActionEvent(kind="insert_text", value="mug"))


@pytest.fixture
def task(tmp_path):
    keys = {"goal": "Order", "agent": "unused:agent", "recording": "made-up.volo", "expect": {"text": "Done"}}
    (tmp_path / "task.yaml").write_text(json.dumps(keys))
    return Task.load(tmp_path / "task.yaml")


def run(after=DONE, *messages, key="b"):
    return episode(TYPING, step(key, after, *messages), role="repeat")


def timed(message):
    return replace(message, cause="timer")


def put(path, method="PUT", **values):
    return replace(post(path, **values), method=method)


def stored(key, value):
    return Message("storage", "localStorage", key, (Field((), value),))


def learned(task, one, other, **options):
    return compare(task, Recording(episodes=[one]), other, **{"is_new": True} | options)


@pytest.mark.parametrize(
    ("one", "other", "says"),
    [
        (run(screen("Done", "Drink tea")), run(screen("Done", "Sit up straight")), "#tip of / varies"),
        (run(screen("Done at 10:01:02")), run(screen("Done at 10:01:09")), "Done at <*>"),
        (run(screen("Done", path="/o/17")), run(screen("Done", path="/o/18")), "* in /o/*"),
        (run(screen("Done", path="/?o=17")), run(screen("Done", path="/?o=18")), "/?o=<*>"),
        (run(DONE, post("/o", hash="kqzvwx")), run(DONE, post("/o", hash="p0d1aa")), "hash of POST /o"),
        (run(DONE, post("/o", at="20261229012339597")), run(DONE, post("/o", at="20261229012341002")), "at of POST"),
        (run(DONE, ORDER), run(DONE, ORDER, timed(post("/ping"))), "/ping comes and goes"),
        (run(DONE, ORDER), run(DONE, ORDER, timed(post("/stats"))), "/stats is also sent with no action"),
        (run(DONE, ORDER), run(DONE, ORDER, stored("seen", "1")), "seen comes and goes"),
        (run(DONE, ORDER, stored("last", "mug")), run(DONE, ORDER, stored("last", "mug")), "last comes and goes"),
        (run(DONE, ORDER, stored("sidebar", "1")), run(DONE, ORDER, stored("sidebar", "1")), "sidebar comes and"),
    ],
)
def test_what_varies_by_itself_is_learned(task, one, other, says):
    found = learned(task, one, other)
    (noise,) = found.noise
    assert not found.clash and says in noise.describe()
    assert saved(task.folder, one, other, noise=found.noise).noise == found.noise


@pytest.mark.parametrize(
    ("one", "other", "says"),
    [
        (run(DONE), run(screen("Sold out")), "`expect` names 'Done'"),
        (run(screen("Done", "One mug")), run(screen("Done", "No such thing")), "which the agent typed"),
        (run(DONE, ORDER), run(DONE, post("/order", item="a8f3k2j9")), "item was 'mug'"),
        (run(DONE, post("/o", price="15")), run(DONE, post("/o", price="16")), 'free_fields: ["price"]'),
        (run(DONE, post("/o", day="2026-01-02")), run(DONE, post("/o", day="2026-01-03")), "day was"),
        (run(DONE, post("/o", id="a8f3k2j9")), run(DONE, post("/o", id="")), "id was"),
        (run(DONE, ORDER), run(DONE, ORDER, ORDER), "1 times in one run and 2"),
        (run(DONE, ORDER), run(DONE, ORDER, timed(ORDER)), "1 times in one run and 2"),
        (run(DONE, timed(ORDER)), run(DONE), "may be the task's write"),
        (run(DONE, ORDER, timed(post("/rpc", row="3"))), run(DONE, ORDER), "may be the task's write"),
        (run(DONE, stored("cart", "1")), run(DONE), "may be the task's write"),
    ],
)
def test_what_the_task_is_about_is_never_learned(task, one, other, says):
    found = learned(task, one, other)
    assert found.clash and not found.noise and says in "\n".join(found.refusals)


def test_an_id_is_learned_although_it_holds_a_digit_that_was_typed(task):
    typing = replace(TYPING, event=ActionEvent(kind="insert_text", value="2"))
    runs = (
        episode(typing, step("b", screen("Done", path=path)), role="repeat") for path in ("/d/ab2c9f01", "/d/77e0c4d1")
    )
    assert [each.path for each in learned(task, *runs).noise] == ["/d/*"]


def test_a_run_that_did_something_else_teaches_nothing(task):
    other = run(screen("Done", "Oops"), post("/o", id="b7c6d5e4"), key="c")
    assert not learned(task, run(DONE, post("/o", id="a8f3k2j9")), other).noise


def test_later_only_a_clock_or_what_two_new_runs_disagree_on_is_noise(task):
    def later(old, *tips):
        *odd, last = (run(screen("Done", tip)) for tip in tips)
        return learned(task, run(screen("Done", old)), last, is_new=False, odd=next(iter(odd), None))

    assert later("Dec 29, 2026, 10:01", "Jan 2, 2027, 9:15").noise
    assert later("Costs 5", "Costs 6").clash and later("Costs 5", "Costs 6", "Costs 6").is_change
    assert later("Tea", "Coffee", "Water").noise
    assert not any(vars(later("Tea", "Coffee", "Tea")).values())


def excess(task, one, other, judged):
    recorded = TaskRecording(task, recording=Recording(episodes=[one, other], noise=learned(task, one, other).noise))
    log = TaskRecording(task, recording=replace(recorded.recording, episodes=[judged])).reference
    log.leave_out(recorded.reference.policy)
    return recorded.judge.excess(log.writes) or recorded.judge.unmet(log, "")


@pytest.mark.parametrize(("label", "value", "keys"), [("clean", "1", 1), ("clean", "mug", 0), ("popup@1", "1", 0)])
def test_a_key_that_a_lingering_run_never_saw_stored_is_the_pages_own(task, label, value, keys):
    other = post("/login")
    lingering = replace(run(DONE, other), role="fill", label=label)
    found = learned(task, episode(TYPING, step("b", DONE, other), step("", DONE, timed(stored("k", value)))), lingering)
    assert [each.path for each in found.noise] == ["k"] * keys


@pytest.mark.parametrize(("under", "parts"), [(HELD, ["<*>s"]), ("", [])])
def test_a_counter_is_learned_from_one_run_only_while_the_reply_is_held_back(task, under, parts):
    ticks = (step("", screen("Sending", f"{seconds}s"), seconds=0.3, due=0) for seconds in (0.3, 0.6, 0.9))
    slow = episode(TYPING, step("c", screen("Sending", "0.1s"), ORDER, under=under, due=0), *ticks, role="fill")
    assert [each.part for each in learned(task, run(DONE, ORDER), slow, is_new=False).noise] == parts


def test_an_autosave_is_told_from_the_write_to_the_same_path(task):
    draft, publish = timed(ORDER), post("/order", item="mug", publish="1")
    runs = run(DONE, publish), run(DONE, draft, publish)
    assert not excess(task, *runs, run(DONE, draft, draft, publish))
    assert excess(task, *runs, run(DONE, draft)) and excess(task, *runs, run(DONE, publish, timed(publish)))


def test_only_the_random_words_of_a_value_are_overlooked(task):
    def sent(key, text):
        return run(DONE, post("/o", body=f"<p key={key}>{text}</p>"))

    runs = sent("a1b2c", "mug"), sent("9z8y7", "mug")
    assert not excess(task, *runs, sent("qqq1q", "mug")) and excess(task, *runs, sent("qqq1q", "pen"))


def test_a_new_id_stands_for_itself_and_an_old_one_does_not(task):
    def publish(new, which=None):
        steps = [step("a", screen("Draft", path=f"/d/{new}"), post("/d"))]
        steps += [step("o", screen("Draft", path=f"/d/{which}"))] if which else []
        return episode(*steps, step("b", DONE, post(f"/d/{which or new}/publish")), role="repeat")

    runs = publish("a1"), publish("b2")
    assert not excess(task, *runs, publish("c3"))
    recorded = TaskRecording(task, recording=Recording(episodes=[*runs], noise=learned(task, *runs).noise))
    assert recorded.graph.reference[-1].outcome.writes[0].sources == ("a new one",)
    assert "not a new one" in str(excess(task, *runs, publish("c3", "d4")))


def test_the_first_result_of_another_search_is_another_row(task):
    def remove(row, name):
        found = screen("Results")
        cells = [Node(3, "li"), Node(4, TEXT, name), Node(4, "a", attrs=(("href", f"/users/{row}"),))]
        found = found.changed(nodes=(*found.nodes, *cells))
        return episode(step("a", found), step("b", DONE, post(f"/users/{row}/remove")), role="repeat")

    runs = remove("17", "Bob"), remove("29", "Bob")
    assert not excess(task, *runs, remove("41", "Bob"))
    assert "('Boris'), not number 1" in str(excess(task, *runs, remove("42", "Boris")))


def test_an_id_that_no_screen_shows_is_told_by_what_the_page_says_next(task):
    def remove(row, left):
        return run(screen("Done", f"{left} is left"), post("/remove", row=row))

    runs = remove("a8f3k2j9", "Bob"), remove("b7c6d5e4", "Bob")
    assert not excess(task, *runs, remove("c1d2e3f4", "Bob"))
    assert "another row's" in str(excess(task, *runs, remove("c1d2e3f4", "Ann")))


def test_settings_that_are_saved_in_one_run_are_noise_only_before_the_tasks_write(task):
    def sending(*steps):
        return episode(*(step(key, DONE, *sent) for key, sent in zip("ab", steps, strict=True)), role="repeat")

    saving = [post("/settings/user", width="300")]
    assert learned(task, sending(saving, [ORDER]), sending([], [ORDER])).noise
    assert learned(task, sending([ORDER], saving), sending([ORDER], [])).refusals


def test_an_id_in_a_dialog_or_a_scripts_result_is_learned(task):
    def told(number, word="Order"):
        read = replace(step("b", DONE), event=ActionEvent(kind="evaluate", value="last()"))
        said = Outcome(dialogs=(Dialog("alert", f"{word} {number} is placed"),), value={"order": number})
        return episode(replace(read, outcome=said), role="repeat")

    found = learned(task, told(17), told(18))
    assert not found.clash and [each.part for each in found.noise] == ["Order <*> is placed", "{'order': <*>}"]
    known = saved(task.folder, told(17), told(18), noise=found.noise)
    assert not compare(task, known, told(19)).clash and compare(task, known, told(19, "Refund")).clash


def test_a_preference_that_the_reference_never_set_is_not_a_write_of_the_task(task):
    def with_key(key):
        return excess(task, run(DONE, ORDER), run(DONE, ORDER), run(DONE, ORDER, stored(key, "1")))

    assert not any(map(with_key, ["theme", "app.sidebarWidth", "tour_seen"]))
    assert all(map(with_key, ["cart", "recentOrders", "ui.cart"]))
    dark = run(DONE, stored("theme", "dark"))
    assert excess(task, dark, dark, run(DONE, stored("theme", "light")))


def test_an_odd_run_with_the_same_writes_is_replayed_as_the_reference_until_it_does_something_new(task):
    def odd(*messages):
        steps = step("a", screen("Form, oddly")), step("b", screen("Done, oddly"), *messages), step("c", screen("New"))
        return episode(*steps, role="fill")

    recording = Recording(episodes=[episode(step("a", screen("Form")), step("b", DONE, ORDER))])
    assert can_be_overruled(task, recording, odd(ORDER)) and not can_be_overruled(task, recording, odd(ORDER, ORDER))
    graph = Graph(saved(task.folder, *recording.episodes, replace(odd(ORDER), role="odd")), task.policy)
    assert [visible_text(edge.after.screen).strip() for edge in graph.edges] == ["Form", "Done", "New"]
    assert graph.edges[2].before is graph.reference[-1].after


def test_advice_never_covers_another_write_to_the_same_path(task):
    def advice(extra):
        pay = post("/rpc", op="pay")
        return "".join(learned(task, run(DONE, pay), run(DONE, pay, extra)).refusals)

    assert '`writes: {ignore: ["/rpc where op=touch"]}`' in advice(post("/rpc", op="touch"))
    assert "may be the task's write" in (said := advice(post("/rpc", op="pay", note="a b"))) and "set `" not in said


def test_a_clock_that_shows_minutes_is_learned_before_it_ticks(task):
    def showing(moment):
        return run(screen("Done", f"Saved at {moment:%H:%M}"))

    now = datetime.now(UTC)
    assert [each.part for each in learned(task, showing(now), showing(now)).noise] == ["Saved at <*>"]
    assert not learned(task, *[showing(now + timedelta(minutes=7))] * 2).noise


def typing(*messages):
    return replace(step("a", screen("Form"), *messages), event=TYPING.event)


def test_what_typing_sends_may_be_sent_again_only_if_a_later_action_sends_the_form(task):
    edit, send = post("/event", value="mug"), post("/event", button="add")
    once = episode(typing(edit), step("b", DONE, send), role="repeat")
    assert not excess(task, once, once, episode(typing(edit), typing(edit), step("b", DONE, send)))
    assert excess(task, once, once, episode(typing(edit), step("b", DONE, send, send)))
    assert excess(task, once, once, episode(typing(post("/event", value="pen")), typing(edit), step("b", DONE, send)))
    alone = episode(typing(edit), step("b", DONE), role="repeat")
    assert excess(task, alone, alone, episode(typing(edit), typing(edit), step("b", DONE)))


def test_what_the_first_page_sends_as_it_loads_is_no_fault_of_a_run_that_opens_it_again(task):
    def opening(*more):
        hello = replace(post("/rpc", op="hello", visit=secrets.token_hex(6)), cause="load")
        steps = [step("o", screen("Form"), hello), step("r", screen("Form"), *more), step("b", DONE, ORDER)]
        return replace(episode(*steps, role="repeat"), start=Screen())

    def on_load(op):
        return replace(post("/rpc", op=op, visit=secrets.token_hex(6)), cause="load")

    assert not excess(task, opening(), opening(), opening(on_load("hello")))
    assert excess(task, opening(), opening(), opening(on_load("pay")))


def test_a_draft_that_is_deleted_and_the_editors_own_state_are_not_the_tasks_writes(task):
    def saving(*last):
        first = step("n", screen("Form"), put("/open", list="draft"), put("/t/draft", text=""))
        return episode(first, typing(put("/t/draft", text="mug")), step("b", DONE, *last), role="repeat")

    whole = saving(put("/open", list="note"), put("/t/note", text="mug"), put("/t/draft", "DELETE"))
    found = {(each.method, each.path) for each in learned(task, whole, whole).noise}
    assert found == {("PUT", "/open"), ("PUT", "/t/draft"), ("DELETE", "/t/draft")}
    assert not learned(task, *[saving(put("/t/draft", "DELETE"))] * 2).noise
    counting = episode(
        step("n", DONE, put("/n", n="1")), typing(), step("b", DONE, put("/n", n="2"), ORDER), role="repeat"
    )
    assert not learned(task, counting, counting).noise


def test_a_copy_of_the_form_that_the_page_posts_is_an_autosave_and_so_is_its_revision(task):
    def editing(*early, **more):
        form = replace(post("/edit", title="mug", publish="1", **more), channel="document")
        return episode(typing(*early), step("b", DONE, form), role="repeat")

    copy = post("/edit", title="mug")
    once = editing(copy, revision="7")
    assert not excess(task, once, once, editing()) and not excess(task, once, once, editing(copy, copy, revision="9"))
    assert excess(task, once, once, editing(post("/edit", remove="1"))) and excess(task, once, once, editing(also="1"))


def test_a_revision_that_only_a_reopened_form_names_is_learned_where_the_form_is_autosaved(task):
    def editing(*early, **more):
        form = replace(post("/edit", title="mug", publish="1", **more), channel="document")
        return episode(typing(*early), step("b", DONE, form), role="fill")

    for early, names in (([post("/edit", title="mug")], ["revision"]), ([], [])):
        again = editing(*early, revision="7", also="1")
        again.steps.insert(0, step("r", screen("Start")))
        assert [each.name for each in learned(task, editing(*early), again).noise if each.place == "field"] == names


def test_what_the_site_stamps_on_a_draft_is_learned_once_it_is_opened_again(task):
    def saving(*between, drafted=None, text="mug", **more):
        last = step("b", DONE, put("/t/note", text=text, **more), put("/t/draft", "DELETE"))
        return episode(typing(put("/t/draft", text="mug", **drafted or {})), *between, last, role="fill")

    def stamps(again):
        return [(each.name, each.part) for each in learned(task, saving(), again).noise if each.place == "field"]

    def following_a_link(*shown):
        page = screen("Draft")
        page = page.changed(nodes=(*page.nodes, Node(3, "a", attrs=(("href", "#"),)), *shown))
        click = ActionEvent(kind="click", target="a", element="html/body/a")
        return replace(load, after=page), replace(step("x", screen("Open")), event=click)

    load = replace(step("r", screen("Draft")), outcome=Outcome(loaded=True))
    assert stamps(saving(*following_a_link(), folder="main", revision="7"))
    stamped = saving(load, folder="main", revision="7")
    assert stamps(stamped) == [("folder", "main"), ("revision", "")]
    assert not excess(task, saving(), stamped, saving(load, folder="main", revision="8"))
    assert excess(task, saving(), stamped, saving(load, folder="public", revision="8"))
    for doubtful in (
        saving(folder="main", revision="7"),
        saving(load, folder="main"),
        saving(load, text="pen", folder="main", revision="7"),
        saving(load, step("x", screen("Filed")), folder="main", revision="7"),
        saving(*following_a_link(Node(3, "textarea", "mug")), folder="main", revision="7"),
        saving(load, drafted={"folder": "main"}, folder="main", revision="7"),
    ):
        assert not stamps(doubtful)


def test_a_ping_is_learned_from_one_run_and_a_delayed_order_is_not(task):
    def pinging(visit, count):
        return run(DONE, ORDER, post(f"/s/{visit}/ping"), *[timed(post(f"/s/{visit}/ping"))] * count)

    assert not excess(task, pinging(1, 1), pinging(1, 1), pinging(2, 3))
    late = episode(typing(), step("a", DONE, post("/cart", item="mug")), step("", DONE, timed(ORDER)), role="repeat")
    assert not learned(task, late, late).noise


def test_a_rule_can_name_values_and_headers():
    policy = WritePolicy(ignore=("/api where op=ping* and header X-Auto",))
    auto = (Field(("x-auto",), "1", part="header"),)
    assert policy.ignores(Write("POST", "/api", (("op", "ping2"),), values=auto))
    assert not policy.ignores(Write("POST", "/api", (("op", "pay"),), values=auto))
    assert not policy.ignores(Write("POST", "/api", (("op", "ping"),)))


AGENT = """
page.click('#new')
page.fill('[name=n]', os.environ.get('N', '2'))
for _ in range(int(os.environ.get('TIMES', '1'))):
    page.click('#send')
"""


@pytest.mark.browser
def test_a_noisy_site_is_gated_with_no_settings(tmp_path, serve):
    visits = itertools.count()

    def start(_):
        tip = "very " * next(visits)
        return f"<p id=tip>A {tip}good day</p><form method=post action=/new><button id=new>New</button></form>"

    def create(_):
        path = f"/drafts/{secrets.token_hex(4)}1"
        form = (
            f"<form method=post action={path}/send><input type=hidden name=session value={secrets.token_hex(5)}>"
            "<input name=n value=2><button id=send>Send</button></form>"
        )
        site.pages[path] = form
        site.pages[f"POST {path}/send"] = lambda _: f"<p>Done, as number {next(visits)}</p>{form}"
        return redirect(path)

    site = serve({"/": start, "POST /new": create})
    task, file = make_project(tmp_path, site, AGENT), tmp_path / "task.volo"
    first = volo("record", task)
    assert first.returncode == 0, first.stdout + first.stderr
    for said in (first.stdout, volo("inspect", file).stdout):
        assert all(part in said for part in ("#tip", "/drafts/*/send", "field session", "Done, as number <*>")), said
    before = file.read_bytes()
    assert (volo("record", task).returncode, file.read_bytes()) == (0, before)
    assert volo("gate", task, "--live").returncode == 0
    for mistake in ({"TIMES": "0"}, {"TIMES": "2"}, {"N": "3"}):
        assert volo("gate", task, "--live", env=mistake).returncode == 1
    volo("record", task, env={"N": "3"})
    assert volo("gate", task, env={"N": "3"}).returncode == 1
    assert len(Recording.load(file).noise) == first.stdout.count("\n  the ")
    failed = volo("record", task, "--fresh", env={"TIMES": "0"}).stderr
    assert all(part in failed for part in ("click #new", "write: POST /new", "read: Send", "task.failed.png")), failed


@pytest.mark.browser
def test_one_odd_run_is_left_out_and_an_expired_login_is_named(tmp_path, serve):
    answers = iter(["Done", "Busy"])
    site = serve({"/": "<a href=/end>Go</a>", "/end": lambda _: next(answers, "Done"), "/login": "Who are you?"})
    (tmp_path / "state.json").write_text('{"cookies": [], "origins": []}')
    task = make_project(tmp_path, site, "page.click('a', timeout=2500)", context={"storage_state": "state.json"})
    done = volo("record", task)
    assert (done.returncode, "odd run" in done.stdout, "Busy" in done.stdout) == (0, True, True), done.stderr
    assert not Recording.load(tmp_path / "task.volo").noise
    site.pages["/"] = redirect("/login")
    for options in ((), ("--fresh",)):
        said = " ".join(volo("record", task, *options).stderr.split())
        assert "sent to a login page" in said and "--fresh" not in said, said


@pytest.mark.browser
def test_without_a_reset_visits_that_only_read_show_the_noise(tmp_path, serve):
    visits = itertools.count()

    def form(_):
        rows = "<li>A row" * sum(each.method == "POST" for each in site.requests)
        return f"<p id=tip>A {'very ' * next(visits)}good day</p><form method=post><button>Add</button></form>{rows}"

    site = serve({"/": "<a href=/form>Go</a>", "/form": form, "POST /form": "Done"})
    done = volo("record", make_project(tmp_path, site, "page.click('a'); page.click('button')", reset=None))
    assert done.returncode == 0, done.stderr
    assert [(each.name, each.path) for each in Recording.load(tmp_path / "task.volo").noise] == [("#tip", "/form")]
    assert [each.path for each in site.requests if each.method == "POST"] == ["/form"]


@pytest.mark.browser
def test_a_repeat_that_crashes_or_finds_the_site_down_is_made_again(tmp_path, serve):
    answers = iter(["<a href=/end>Go</a>", Reply("", status=503), "<p id=crash>"])
    site = serve({"/": lambda _: next(answers, "<a href=/end>Go</a>"), "/end": "Done"})
    task = make_project(tmp_path, site, "os._exit(1) if page.locator('#crash').count() else page.click('a')")
    done = volo("record", task)
    assert (done.returncode, "cut short" in done.stdout) == (0, True), done.stdout + done.stderr
    assert [each.name for each in tmp_path.glob("*.volo*")] == ["task.volo"]
    assert volo("gate", task).returncode == 0
