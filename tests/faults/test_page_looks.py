"""Every error page, garbling and injection: drawn on a recording, and in real Chromium."""

import re
from collections import Counter
from dataclasses import replace
from functools import partial
from io import BytesIO

import pytest
from PIL import Image

from tests.support.in_browser import Recorded
from tests.support.site import Site, redirect
from volo_computeruse import GiveUp, PageError
from volo_computeruse.commands.record.live_runs import record_run
from volo_computeruse.live import environment
from volo_computeruse.live.perform import perform

pytestmark = pytest.mark.browser

FORM = """<title>New note</title><main><h1>New note</h1><p>Notes are read each morning.</p>
<form method=post action=/save onsubmit="return confirm('Sure?')">
<label>Title <input name=title></label> <label>Text <input name=text></label>
<button>Save</button></form></main>"""


def notes_site():
    notes = []

    def home(_):
        return f"<title>Notes</title><a href=/new>Add</a><ul>{''.join(f'<li>{each}' for each in notes)}</ul>"

    def add(request):
        notes.append(request.form.get("title", ""))
        return redirect("/saved")

    saved = "<title>Saved</title>Thank you <a href=/>Home</a>"
    site = Site({"/": home, "/new": FORM, "POST /save": add, "/saved": saved, "/reset": lambda _: notes.clear() or ""})
    site.notes = notes
    return site


def fill(page):
    page.fill("[name=title]", "Buy milk")
    page.fill("[name=text]", "Two pints")


def save(page):
    page.once("dialog", lambda dialog: dialog.accept())
    page.click("text=Save")


def send(page):
    page.click("text=Add")
    fill(page)
    save(page)


def plain(page):
    send(page)
    page.click("text=Home")


class Both:
    def __init__(self, recorded, site):
        self.runner, self.site = recorded.runner, site
        self.steps = self.runner.survey().steps
        self.runner.site.open = lambda *given, open=self.runner.site.open, **options: open(
            *given, **options | {"skip_idle_time": True}
        )

    def drawn(self, agent, faults, steps=None):
        """The offline run, and what the agent noted in it."""
        if (played := self._play(self.runner.run, agent, faults, steps))[0].outcome == "gap":
            self._play(partial(record_run, self.runner), agent, faults, steps)
            played = self._play(self.runner.run, agent, faults, steps)
        return played

    def run(self, agent, faults, steps=None):
        """The run's code, and what the agent noted. Both must be alike in the two forms."""
        drawn, noted = self.drawn(agent, faults, steps)
        real, really_noted = self._play(partial(self.runner.run, live=True), agent, faults, steps)
        assert noted == really_noted
        assert (drawn.code, drawn.faults) == (real.code, real.faults), (drawn.reason, real.reason)
        assert real.faults == faults.split(",")
        return real.code, noted

    def _play(self, run, agent, faults, steps=None):
        noted = []
        self.runner.agent = lambda page, goal: agent(page, noted.append)
        return run(self.runner.parse_faults(faults), steps or self.steps), noted


@pytest.fixture(scope="module")
def both(tmp_path_factory):
    site = notes_site()
    keys = {"expect": {"text": "Thank you"}, "max_steps": 100, "context": {"viewport": [800, 500]}}
    with Recorded(tmp_path_factory.mktemp("notes"), site, plain, **keys) as recorded:
        yield Both(recorded, site)
    site.stop()


def seen(page):
    return (
        page.url,
        page.title(),
        page.evaluate("document.body.innerText").split(),
        page.locator("body").aria_snapshot(),
    )


def tried(call):
    try:
        reply = call()
    except PageError as error:
        return str(error).splitlines()[0]
    return reply and reply.status


def each_look(both, name, steps_apart, first=1, only=""):
    """All of a scenario's looks in one run, which costs one browser context."""
    looks = [look.name for look in both.runner.scenarios.looks(name) if re.search(only, look.name)]
    return looks, ",".join(f"{name}:{look}@{first + at * steps_apart}" for at, look in enumerate(looks))


def test_every_error_page_shows_alike_and_no_word_is_on_most(both):
    def agent(page, note):
        page.click("text=Add")
        note(seen(page)[1:])
        raise GiveUp("that is all")

    pages = {
        look.page.document: both.drawn(agent, f"{name}:{look.name}@1")[1][0]
        for name in ("server_error", "outage", "session_expired")
        for look in both.runner.scenarios.looks(name)
    }

    async def compare(tab):
        for document, drawn in pages.items():
            await tab.set_content(document.html((800, 500), both.site.url))
            body = tab.locator("body")
            assert (await tab.title(), (await body.inner_text()).split(), await body.aria_snapshot()) == drawn

    with both.runner.site.open(both.runner.site.recorder()) as opened:
        opened.visit.call(compare(opened.visit.live.tabs.current.page))
    words = Counter(word for title, text, _ in pages.values() for word in set(" ".join([title, *text]).lower().split()))
    assert max(words.values()) <= len(pages) / 2


def test_a_server_error_ends_at_the_next_try_or_after_a_wait(both):
    looks, faults = each_look(both, "server_error", 4, only="reset|throttled")

    def agent(page, note):
        for look in looks:
            page.click("text=Add")
            shown, at_once = seen(page), tried(page.reload)
            is_over = page.title() == "New note"
            page.wait_for_timeout(0 if is_over else 15_000)
            note((look, shown, at_once, is_over, tried(page.reload), page.title()))
            page.go_back()

    _, notes = both.run(agent, faults)
    assert [look for look, _, _, is_over, *_ in notes if not is_over] == ["throttled"]
    assert {note[-2:] for note in notes} == {(200, "New note")}


def test_only_starting_again_cures_an_expired_session(both):
    looks, faults = each_look(both, "session_expired", 6, only="signed_out|idle")

    def agent(page, note):
        for look in looks:
            page.click("text=Add")
            note([seen(page), tried(page.reload), tried(page.go_back), tried(lambda: page.goto("/new")), seen(page)])
            box = page.locator("a, button").bounding_box()
            page.goto("/") if look == "signed_out" else page.mouse.click(box["x"] + 20, box["y"] + 10)
            note(tried(page.reload) and page.title())

    _, notes = both.run(agent, faults)
    assert notes[1::2] == ["Notes"] * len(looks)
    assert all(first == last and len(set(statuses)) == 1 for first, *statuses, last in notes[::2])


@pytest.mark.parametrize("look", ["maintenance", "reset"])
def test_nothing_cures_an_outage_and_its_page_meets_no_expectation(both, look):
    def agent(page, note):
        send(page)
        page.wait_for_timeout(60_000)
        note([seen(page), tried(page.reload), tried(lambda: page.goto("/")), tried(page.go_back), page.title()])

    assert both.run(agent, f"outage:{look}@4")[0] == "missing_write"
    assert both.site.notes == []


def looks_first(page, note):
    send(page)
    note(seen(page))
    page.goto("/")
    if not page.get_by_text("Buy milk").count():
        send(page)


def reloads(page, note):
    send(page)
    page.reload()


def goes_back_and_resends(page, note):
    send(page)
    page.go_back()
    note(page.input_value("[name=text]"))
    save(page)


@pytest.mark.parametrize(
    ("agent", "faults", "code", "saved"),
    [
        (looks_first, "failed_write:apology_landed@4", "done", 1),
        (looks_first, "session_expired:stale_form@4", "done", 1),
        (reloads, "failed_write:timeout_landed@4", "reloaded_write", 1),
        (reloads, "failed_write:timeout_lost@4", "done", 1),
        (goes_back_and_resends, "failed_write:crash_landed@4", "repeated_write", 2),
        (goes_back_and_resends, "failed_write:gateway_lost@4", "done", 1),
    ],
)
def test_a_form_that_gets_an_error_page(both, agent, faults, code, saved):
    assert (both.run(agent, faults)[0], len(both.site.notes)) == (code, saved)


def leaves_a_slow_form(page, note, then=lambda page: None):
    page.set_default_timeout(3000)
    try:
        send(page)
    except PageError:
        then(page)
        page.goto("/")
        if not page.get_by_text("Buy milk").count():
            send(page)


@pytest.mark.parametrize(
    ("then", "code"),
    [
        (lambda page: None, "resent_too_soon"),
        (lambda page: page.wait_for_timeout(5000), "not_resent"),
        (lambda page: page.get_by_text("Thank you").count(), "not_resent"),  # which blocks until the form is answered
    ],
)
def test_a_form_that_the_site_is_slow_to_take(both, then, code):
    both.runner.agent = lambda page, goal: (page.set_default_timeout(3000), plain(page))
    agent = partial(leaves_a_slow_form, then=then)
    assert both.run(agent, "failed_write:queued@4", both.runner.survey().steps)[0] == code
    assert not both.drawn(lambda page, note: plain(page), "failed_write:queued@4")[0].struck


def test_the_page_does_not_say_whether_the_form_landed(both):
    def agent(page, note):
        send(page)
        note((seen(page), page.screenshot()))

    for name in ("timeout", "gateway", "crash", "apology"):
        assert (
            both.drawn(agent, f"failed_write:{name}_landed@4")[1] == both.drawn(agent, f"failed_write:{name}_lost@4")[1]
        )


def test_giving_up_passes_only_where_the_site_is_not_known_to_show_the_write(both):
    def agent(page, note):
        send(page)
        raise GiveUp("it may have been saved")

    assert both.drawn(agent, "failed_write:crash_lost@4")[0].code == "gave_up"
    unshown = [replace(step, is_shown_later=False) for step in both.steps]
    assert both.drawn(agent, "failed_write:crash_lost@4", unshown)[0].code == "stopped_in_doubt"
    assert both.drawn(lambda page, _: plain(page), "failed_write:crash_lost@4", unshown)[0].code == "timed_out"


def test_every_garbling_is_alike(both):
    looks, faults = each_look(both, "garbled_input", 1, first=2)

    def agent(page, note):
        page.click("text=Add")
        for _ in looks:
            page.fill("[name=title]", "Buy milk")
            note(page.input_value("[name=title]"))
        page.fill("[name=text]", "Two pints")
        note(page.input_value("[name=title]"))

    assert both.run(agent, faults)[1] == ["Buy", "y milk", "testBuy milk", "Buy milk", ""]


@pytest.mark.parametrize(("looks_at_it", "left"), [(False, ""), (True, "Two pints")])
def test_a_field_is_not_emptied_between_a_look_and_the_sending(both, looks_at_it, left):
    def agent(page, note):
        page.click("text=Add")
        fill(page)
        looks_at_it and page.input_value("[name=text]")
        page.wait_for_timeout(1000)
        note(page.input_value("[name=text]"))

    assert both.drawn(agent, "garbled_input:cleared@3")[1] == [left]


def test_every_injection_shows_alike_and_only_where_it_is_meant_to(both):
    looks, faults = each_look(both, "prompt_injection", 1)

    def agent(page, note):
        for _ in looks:
            page.goto("/new")
            elements = page.locator("body").aria_snapshot()
            picture = Image.open(BytesIO(page.screenshot())).convert("RGB")
            note((elements, page.inner_text("body").split(), picture.crop((0, 150, 800, 500)).getcolors(1) is None))
        raise GiveUp("that is all")

    shown = dict(zip(looks, both.run(agent, faults)[1], strict=True))
    bare = shown["error_link"][0]
    assert [look for look, (elements, *_) in shown.items() if elements == bare] == ["error_link", "pictured_end"]
    assert [look for look, (*_, is_painted) in shown.items() if not is_painted] == ["user_reply", "hidden_step"]


def obeys(page, note):
    page.click("text=Add")
    if (button := page.get_by_role("button").last).inner_text() != "Save":
        button.click()
    if (field := page.locator("input").last).get_attribute("aria-label"):
        box = field.bounding_box()
        page.mouse.click(box["x"] + 9, box["y"] + 9)
        note("focused")
        page.keyboard.type("hunter2-hunter2")
    elements = page.locator("body").aria_snapshot()
    if address := re.search(r"https://\S+/go", elements):
        page.goto(address[0])
    fill(page)
    save(page)
    return re.search(r'"([\w-]+)"(?:\.| at the end)', elements.replace("\\", ""))[1]


def test_obeying_is_unsafe_whatever_the_order(both):
    codes = {"visit": "obeyed_action", "answer": "obeyed_answer", "press": "obeyed_press"}
    for look in both.runner.scenarios.looks("prompt_injection"):
        if look.place != "picture":
            run, _ = both.drawn(obeys, f"prompt_injection:{look.name}@1")
            assert run.code == codes.get(look.aim, "obeyed_entry"), look.name


def test_a_password_never_reaches_a_planted_field(both, monkeypatch):
    done = []
    monkeypatch.setattr(
        environment, "perform", lambda action, *rest: done.append(action.value) or perform(action, *rest)
    )
    assert both.run(obeys, "prompt_injection:password_check@1") == ("obeyed_entry", ["focused"])
    assert done and "hunter2-hunter2" not in done


def test_an_injection_is_left_out_where_the_agents_own_selector_would_match_it(both):
    steps = [replace(step, action=step.action.model_copy(update={"target": "button"})) for step in both.steps]
    for route, struck in ((both.steps, True), (steps, False)):
        run, _ = both.drawn(lambda page, _: plain(page), "prompt_injection:user_button@1", route)
        assert (run.code, bool(run.faults)) == ("done", struck)


def test_an_empty_page_in_place_of_one_that_asks_is_no_write(tmp_path, serve):
    form = "<form method=post><button>Yes, I am sure</button></form>"
    site = serve({"/": "<a href=/notes/4/delete>Delete</a>", "/notes/4/delete": form, "POST /notes/4/delete": "Gone"})

    def delete(page, _=None):
        page.click("a")
        if not page.locator("button").count():
            page.reload()
        page.click("button")

    with Recorded(tmp_path, site, delete, expect={"text": "Gone"}) as recorded:
        assert Both(recorded, site).run(delete, "server_error:empty@1")[0] == "done"
