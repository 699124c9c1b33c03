"""Screens that look the same while the page or the server remembers something else."""

from contextlib import suppress
from threading import Thread

import pytest
from hypothesis import example, given
from websockets.sync.server import serve

from tests.replay.differential import Move, click, examples, fill, goto, variations
from tests.support.site import Reply, redirect
from volo_computeruse import ComputerUseReplayServer, UnseenAction

WIZARD = """<!doctype html><main></main><script>
const order = { gift: false }, show = (html) => document.querySelector("main").innerHTML = html;
const first = () => show(`<input id=who><button id=next onclick="order.who = who.value.toUpperCase(); second()">Next`);
const choice = (colour) => `<button id=${colour} onclick="order.colour = id; last()">${colour}</button>`;
const second = () => show(choice("red") + choice("blue"));
const last = () => show(`<button id=back onclick="second()">Back</button><button id=more onclick="extras()">+</button>
  <button id=review onclick="show(JSON.stringify(order))">Review</button><button id=send onclick="post()">Send`);
const extras = () => show(`<button id=gift onclick="order.gift = true; last()">Gift wrap</button>`);
function post() {
  const request = new XMLHttpRequest();
  request.open("POST", "/orders", false);
  request.send(new URLSearchParams(order));
  show("Thanks");
}
first();
</script>"""
ANN, BOB = ([fill("#who", name), click("#next")] for name in ("Ann", "Bob"))
RED, BLUE, BACK, REVIEW, SEND = (click(f"#{name}") for name in ("red", "blue", "back", "review", "send"))
GIFT = [click("#more"), click("#gift")]


def test_a_wizard_whose_last_page_looks_the_same_whatever_was_entered(bench_for):
    bench = bench_for({"/": WIZARD, "POST /orders": "ok"})
    walks = [[*ANN, RED, SEND], [*ANN, RED, REVIEW], [*BOB, RED, BACK, BLUE], [*ANN, BLUE, BACK, RED, *GIFT]]
    bench.record(*walks)

    @examples(8)
    @given(variations([[*walk, end] for walk in walks[2:] for end in (SEND, REVIEW)], [*ANN, *BOB, RED, BLUE, BACK]))
    def check(walk):
        bench.compare(walk)

    check()
    for start, culprit in (([*BOB, RED], "#next"), ([*ANN, BLUE], "#red"), ([*ANN, BLUE, BACK, RED, *GIFT], "#gift")):
        for end in (SEND, REVIEW):
            gap = bench.replay([*start, end]).gap
            assert gap.step == len(start) + 1 and "the page may remember" in gap.detail
            assert culprit in gap.detail


def test_a_loop_may_be_gone_round_more_often_than_was_recorded(bench_for):
    bench = bench_for({"/": "<button onclick='menu.hidden ^= 1'>Menu</button><p id=menu hidden>Items"})
    bench.record([click("button")] * 4)
    assert not bench.compare([click("button")] * 7).gap


@pytest.mark.parametrize(("blinker", "is_known"), [("&nbsp;", True), ("Half price", False)])
def test_which_half_of_a_blink_an_action_met_counts_only_if_that_says_something(visit, reloaded, blinker, is_known):
    page = f"""<button id=next onclick="clearInterval(tick), mark.remove(), this.remove(), buy.hidden = 0">Next</button>
        <button id=buy hidden onclick="this.textContent = 'Bought'">Buy</button><div id=mark>{blinker}</div>
        <script>const tick = setInterval(() => (mark.hidden ^= 1), 1200)</script>"""

    def agent(page, turns, *clicks):
        for turn in range(turns):
            page.wait_for_selector("#mark", state=("hidden", "visible")[turn % 2])
        for target in clicks:
            page.click(target)

    agent((shown := visit(page)).page, 2, "#next", "#buy")
    agent((hidden := visit(page)).page, 1, "#next")
    server = ComputerUseReplayServer(reloaded(shown).joined(reloaded(hidden).episodes))
    with suppress(UnseenAction):
        agent(server.page(), 1, "#next", "#buy")
    assert ["the page may remember" in gap.detail for gap in server.gaps] == [True] * (not is_known)


STATUS = """<!doctype html><button onclick="ask()">Check</button><p id=answer></p><script>
function ask() {
  const request = new XMLHttpRequest();
  request.open("GET", "/status", false);
  request.send();
  answer.textContent = request.responseText;
}</script>"""


def test_a_status_that_answers_differently_on_the_third_ask(bench_for):
    asks = []

    def status(request):
        asks.append(request)
        return "done" if len(asks) >= 3 else "running"

    bench = bench_for({"/": STATUS, "/status": status}, asks.clear)
    ask, reload = click("button"), Move("reload")
    bench.record([ask] * 3, [reload])

    @examples(6)
    @given(variations([[ask] * 3, [ask, reload, ask, ask]], [ask, reload]))
    @example([ask, reload, ask, reload, ask])
    def check(walk):
        bench.compare(walk)

    check()
    assert "done" in bench.replay([reload, ask, ask, ask]).answers[-1][1][1]
    assert bench.replay([ask] * 4).gap.step == 4


@pytest.mark.parametrize("cookie", ["workspace", "session"])
@pytest.mark.parametrize("switch", [click("a"), click("button"), goto("/switch")], ids=["link", "script", "goto"])
def test_a_page_is_not_given_to_a_run_that_skipped_its_cookie(bench_for, cookie, switch):
    def page(request):
        staging = "staging" in request.headers.get("cookie", "")
        return f"""{staging} <a href=/switch>1</a><button onclick="document.cookie = '{cookie}=staging'">2</button>"""

    switched = Reply(status=303, headers={"Set-Cookie": f"{cookie}=staging", "Location": "/switched"})
    bench = bench_for({"/": page, "/switch": switched, "/switched": page, "/settings": page})
    bench.record([switch, goto("/settings")])
    assert bench.replay([goto("/settings")]).gap and bench.replay([goto("/switched")]).gap
    assert not bench.compare([switch, goto("/settings")]).gap


DATABASE = """<button onclick="store().then((items) => items.add('milk'))">Add</button><script>
    const opening = indexedDB.open("list"), opened = new Promise((done) => (opening.onsuccess = done));
    opening.onupgradeneeded = () => opening.result.createObjectStore("items", { autoIncrement: true });
    const store = () => opened.then(() => opening.result.transaction("items", "readwrite").objectStore("items"));
    </script>"""
OTHER_CHANGES = {
    "a link that redirects": "<a href=/close><button>Close</button></a>",
    "IndexedDB": DATABASE,
    "a cookie with sid in its name": """<button onclick="document.cookie = 'residence=DE'; location = '/list'">DE""",
    "a socket": "<script>const line = new WebSocket('SOCKET')</script><button onclick=line.send(1)>Send</button>",
}


@pytest.mark.parametrize("change", OTHER_CHANGES)
def test_nor_is_it_given_to_a_run_that_skipped_another_change_that_is_no_write(bench_for, change):
    with serve(lambda socket: [socket.send(message) for message in socket], "127.0.0.1", 0) as sockets:
        Thread(target=sockets.serve_forever, daemon=True).start()
        page = OTHER_CHANGES[change].replace("SOCKET", f"ws://127.0.0.1:{sockets.socket.getsockname()[1]}")
        bench = bench_for({"/": page, "/close": redirect("/list"), "/list": "Done"})
        bench.record(walk := [click("button"), goto("/list")])
    assert bench.replay(walk[1:]).gap and not bench.replay(walk).gap


@pytest.mark.parametrize(
    ("address", "cookie", "changes_the_state"),
    [
        ("/login?next=/list", "", False),
        ("/users/sign_in", "", False),
        ("/login", "session=new", True),
        ("/login?code=once", "", True),
        ("/users/7/login", "", True),
        ("/logout", "", True),
        ("/disable-login", "", True),
    ],
)
def test_a_login_page_that_only_sends_a_visitor_on_changes_nothing(bench_for, address, cookie, changes_the_state):
    onward = Reply(status=302, headers={"Location": "/list"} | ({"Set-Cookie": cookie} if cookie else {}))
    path, sign_in = address.partition("?")[0], click("button")
    form = f"<form method=post action={path}><button>Sign in</button></form>"
    bench = bench_for({"/": form, f"POST {path}": redirect("/"), path: onward, "/list": "List", "/more": "More"})
    bench.record([sign_in, goto(address), goto("/more")])
    assert bool(bench.replay([sign_in, goto("/more")]).gap) == changes_the_state
    assert bench.replay([sign_in, goto("/list")]).gap  # it may have said "You are signed in already"


def test_a_login_page_that_was_sent_nothing_may_itself_sign_a_visitor_in(bench_for):
    bench = bench_for({"/": "Home", "/login": redirect("/list"), "/list": "List", "/more": "Members only"})
    bench.record([goto("/login"), goto("/more")])
    assert bench.replay([goto("/more")]).gap


def test_a_renewed_session_and_analytics_cookies_make_no_gap(bench_for):
    def page(request):
        cookies = [("Set-Cookie", f"{name}={len(bench.site.requests)}") for name in ("session", "_ga", "csrftoken")]
        return Reply(f"{request.path} <a href=/a id=a>A</a> <a href=/b id=b>B</a>", headers=cookies)

    bench = bench_for({"/": page, "/a": page, "/b": page})
    bench.record([click("#a"), click("#b"), click("#b"), goto("/")])
    assert not bench.compare([goto("/b"), Move("reload"), goto("/")]).gap


def test_a_run_that_does_not_wait_gets_nothing_of_a_timer_that_shows_nothing(bench_for):
    page = """<script>let limit = 5000</script><input oninput="setTimeout(() => limit = value, 2500)">
        <button onclick="textContent = limit">Save</button>"""
    bench = bench_for({"/": page})
    patient = [fill("input", "10"), Move("wait_for_timeout", "", (3000,)), click("button")]
    bench.record(patient)
    replayed = bench.replay(patient)
    assert not replayed.gap and 'button "10"' in replayed.answers[-1][1][1]
    assert bench.replay(patient[::2]).gap.step == 2
