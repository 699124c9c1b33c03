"""Passing states and waits, in a browser and then in replay."""

import pytest

from tests.support.in_browser import Recorded
from tests.support.site import Reply
from volo_computeruse import ComputerUseReplayServer, UnseenAction, expect
from volo_computeruse.commands.record.live_runs import try_run
from volo_computeruse.dom.text import visible_text
from volo_computeruse.runner.plan import CLEAN_RUN

SENDING = {
    "/": """<button onclick="out.textContent = 'Sending';
        fetch('/send', {method: 'POST'}).then(() => out.textContent = 'Sent')">Go</button><p id=out>""",
    "/send": Reply(delay=0.8),
}


def test_a_passing_state_can_be_waited_for_once_as_in_plain_playwright(live_and_replayed, new_tab, serve):
    def agent(page):
        page.click("button")
        page.get_by_text("Sending").wait_for(timeout=2000)
        page.get_by_text("Sending").wait_for(state="hidden")
        with pytest.raises(Exception, match="Timeout"):
            page.get_by_text("Sending").wait_for(timeout=100)
        return page.inner_text("p")

    (plain := new_tab()).goto(serve(SENDING).url)
    assert agent(plain) == live_and_replayed(SENDING, agent) == "Sent"


def test_capture_does_not_depend_on_the_pages_built_ins(live_and_replayed):
    page = """<p>Old</p><script>Array.prototype.toJSON = function () { return "[]" }; JSON.stringify = () => "no";
        function Node() {}</script>"""
    assert live_and_replayed(page, lambda page: [page.inner_text("p"), page.evaluate("[].toJSON()")]) == ["Old", "[]"]


def test_a_timer_that_counts_silently_is_never_taken_for_idle(visit, reloaded):
    driver = visit("<p id=out>Same</p><script>let n = 0; setInterval(() => ++n == 99 && out.append('!'), 600)</script>")
    driver.page.wait_for_timeout(1300)
    (offline := ComputerUseReplayServer(reloaded(driver)).page()).wait_for_timeout(1300)
    with pytest.raises(UnseenAction, match="no wait of"):
        offline.wait_for_timeout(60_000)


def test_what_a_page_stores_while_it_is_only_hovered_is_no_write(visit, reloaded):
    page = (driver := visit("<p onmouseover='localStorage.a = 1' onclick='localStorage.b = 1'>Go</p>")).page
    page.click("p", trial=True, position={"x": 1, "y": 1})
    page.click("p")
    assert [write.path for step in reloaded(driver).reference.steps for write in step.outcome.writes] == ["b"]


def test_what_a_page_notes_only_because_it_is_left_is_no_write(visit, reloaded):
    page = """<a href=/?2 onclick="localStorage.cart = 1">Go</a><script>localStorage.isClosed = false;
        onpagehide = () => { localStorage.isClosed = true; location.search && (sessionStorage.place = 7) }</script>"""
    (driver := visit(page)).click("a")
    driver.page.reload()
    assert [write.path for step in reloaded(driver).reference.steps for write in step.outcome.writes] == ["cart"]


def test_what_a_ticking_timer_changes_unobserved_is_seen(visit):
    page = (
        """<style id=css></style><p>On</p><script>setInterval(() => (window.job = void window.job?.()), 20)</script>"""
    )
    tab = visit(page).page
    tab.evaluate("setTimeout(() => (window.job = () => history.pushState(0, '', '/next')), 700); 0")
    tab.wait_for_url("**/next")
    tab.evaluate("setTimeout(() => (window.job = () => css.sheet.insertRule('p {display: none}')), 700); 0")
    expect(tab.locator("p")).to_be_hidden()


def test_a_wait_that_ends_while_a_change_is_still_settling_replays(live_and_replayed):
    page = """<p onclick="setTimeout(() => (this.append('!'), fetch('/slow')), 600)">Go</p>
        <script>new Worker('/w.js')</script>"""

    def agent(page):
        page.click("p")
        page.wait_for_timeout(1500)
        return page.inner_text("p")

    assert live_and_replayed({"/": page, "/slow": Reply(delay=1.5), "/w.js": ""}, agent) == "Go!"


def test_what_a_slow_timer_from_the_load_stores_once_is_no_write(visit, reloaded):
    page = """<p>Go</p><script>setTimeout(() => (localStorage.tidied = 1), 20000);
        const save = () => ((localStorage.draft = 1), setTimeout(save, 25000)); setTimeout(save, 25000)</script>"""
    (driver := visit(page)).click("p")
    driver.page.evaluate("window[Symbol.for('volo')].runOut()")
    assert {write.path for step in reloaded(driver).reference.steps for write in step.outcome.writes} == {"draft"}


def test_the_frame_at_which_playwright_returns_is_noted(visit, reloaded):
    site = {"/": "<p onclick=\"setTimeout(() => this.append(' drawn'), 450)\">Not yet</p>"}
    (driver := visit(site)).click("p")
    clicked = reloaded(driver).reference.steps[-1]
    assert [visible_text(each).strip() for each in (clicked.passing[clicked.returns].screen, clicked.after)] == [
        "Not yet",
        "Not yet drawn",
    ]


def test_a_responses_headers_replay_without_credentials(visit, reloaded):
    sent = {"X-Plan": "gold", "X-Auth-Token": "plain", "Content-Security-Policy": "script-src 'nonce-abc'"}
    driver = visit({"/": "Home", "/plan": Reply("Plan", headers=sent)})
    address = driver.page.url + "plan"
    assert driver.page.goto(address).headers["x-plan"] == "gold"
    headers = ComputerUseReplayServer(reloaded(driver)).page().goto(address).headers
    assert [headers[name.lower()] for name in sent] == ["gold", "[token]", "script-src 'nonce-[token]'"]


@pytest.mark.browser
def test_an_autosave_whose_reply_is_never_read_ships(tmp_path, serve):
    page = """<input oninput="clearTimeout(window.t); t = setTimeout(() => fetch('/save', {method: 'POST', body: value})
        .then(() => out.textContent = 'Saved'), 800)"><p id=out>"""

    def agent(page):
        page.fill("input", "Hello")
        page.get_by_text("Saved").wait_for()

    site = serve(
        {"/": page, "/save": Reply("{}", content_type="application/json", headers={"Cache-Control": "no-store"})}
    )
    with Recorded(tmp_path, site, agent, expect={"text": "Saved"}) as recorded:
        assert recorded.runner.run(CLEAN_RUN).outcome == "pass"


@pytest.mark.browser
def test_a_step_waits_for_what_the_task_calls_ready(tmp_path, serve):
    page = """<button onclick="out.id = ''; setTimeout(() => (this.nextSibling.id = 'out', out.append('Drawn')), 900)"
        >Go</button><p id=out>"""
    with Recorded(
        tmp_path, serve({"/": page}), lambda page: page.click("button"), ready="#out", expect={"text": "Drawn"}
    ) as recorded:
        assert recorded.reference.run.outcome == "pass"


@pytest.mark.browser
def test_one_lingering_run_answers_short_waits_on_a_polling_page(tmp_path, serve):
    page = """<p onclick="this.append('!')">Done</p><script>setInterval(() => fetch('/poll'), 700)</script>"""

    def patient(page):
        page.wait_for_timeout(2500)
        page.click("p")
        page.wait_for_timeout(2500)

    def brisk(page):
        page.click("p")
        page.inner_text("p")

    with Recorded(tmp_path, serve({"/": page, "/poll": ""}), brisk, expect={"text": "Done!"}) as recorded:
        try_run(recorded.runner, CLEAN_RUN, (), lingers=True)
        recorded._use(patient)
        assert recorded.runner.run(CLEAN_RUN).outcome == "pass"


@pytest.mark.browser
def test_any_wait_on_a_steady_poll_has_an_answer_that_blames_nobody(tmp_path, serve):
    poll = "<script>setInterval(() => fetch('/poll?' + Date.now()), 600)</script>"
    pages = {"/": poll, "/counts": poll + "Done<script>setInterval(() => window.n++, 900)</script>", "/poll": ""}

    def waiting(milliseconds, then=lambda page: None):
        def agent(page):
            page.wait_for_timeout(milliseconds[0])
            page.goto(site.url + "/counts")
            page.wait_for_timeout(milliseconds[1])
            then(page)

        return agent

    with Recorded(tmp_path, site := serve(pages), waiting([2100, 2100]), expect={"text": "Done"}) as recorded:
        outcomes = []
        for agent in (waiting([90_000, 0]), waiting([0, 90_000]), waiting([90_000, 0], lambda page: page.no_such())):
            recorded._use(agent)
            outcomes.append(recorded.runner.run(CLEAN_RUN).outcome)
        assert outcomes == ["pass", "gap", "gap"]
        assert recorded.judge(waiting([4000, 0])) == "done"


def test_a_document_that_is_half_parsed_satisfies_no_wait(live_and_replayed):
    slow = "<p>1</p><script src=/slow.js></script><p>2</p>"
    pages = {"/": "<a href=/list>List</a>", "/list": slow, "/slow.js": Reply(delay=0.6)}

    def agent(page):
        page.click("a")
        with pytest.raises(AssertionError):
            expect(page.locator("p")).to_have_count(1, timeout=100)
        return page.locator("p").count()

    assert live_and_replayed(pages, agent) == 2
