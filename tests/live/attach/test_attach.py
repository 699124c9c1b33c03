"""Recording in a real Chromium that the test starts, and uses as its owner would."""

import socket
import subprocess
import sys
import threading
from contextlib import nullcontext, suppress

import pytest
from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect
from websockets.sync.server import serve as serve_sockets

from tests.live.attach import ways_out
from tests.live.attach.users_chrome import UsersChrome, until
from tests.support.commands import volo
from tests.support.leaks import contents, leaks
from tests.support.project import make_project
from tests.support.site import Reply, Site, redirect
from volo_computeruse import ComputerUseReplayServer, Recording, VoloError, attach

pytestmark = pytest.mark.browser

IDENTITY = "ann@shop.example"
SESSION, PRIVATE = "Zq81LmXc0Vb7Nw3Rt5Yh", "Wk4Jd9Fs2Hg6"
ACCOUNT = Reply(f"<title>Signed in as {IDENTITY}</title>", headers={"Set-Cookie": f"session={SESSION}; HttpOnly"})
BUSY = f"""<title>Busy {PRIVATE}</title><script>
    let count = 0;
    setInterval(() => {{
      fetch("/sync", {{method: "POST", body: "{PRIVATE}"}});
      localStorage.draft = "{PRIVATE}" + count++;
    }}, 150);
</script>"""
STATE = """[Reflect.ownKeys(window).map(String), innerWidth, innerHeight, document.visibilityState, document.hasFocus(),
    performance.timeOrigin, Intl.DateTimeFormat().resolvedOptions().timeZone]"""


def order_form(request):
    if SESSION not in request.headers.get("cookie", ""):
        return "Sign in first"
    return f"""<title>Order</title><p>Session {SESSION}</p><a href=/help target=_blank>Help</a> <a href=/bill>Bill</a>
        <button onclick="localStorage.cart = 'mug'">Keep</button> <button onclick="for (;;);">Spin</button>
        <form method=post action=/order onsubmit="return confirm('Sure?')"><button>Buy</button></form>"""


@pytest.fixture(scope="module")
def outside():
    site = Site({"/worker": "<title>Worker</title>"})
    yield site
    site.stop()


@pytest.fixture(scope="module")
def shop(outside):
    site = Site({"/account": ACCOUNT, "/busy": BUSY, "/order": order_form, "POST /order": redirect("/done")})
    site.pages |= {"/done": "Done", "/help": "Help", "/sync": "", "/note": "<title>Note</title>"}
    site.pages["/bill"] = Reply("18.00", headers={"Content-Disposition": "attachment; filename=bill.txt"})
    site.pages |= ways_out.pages(site.url, outside.url)
    yield site
    site.stop()


@pytest.fixture(scope="module")
def running(shop, tmp_path_factory):
    chrome = UsersChrome(tmp_path_factory.mktemp("profile"), f"{shop.url}/account")
    until(lambda: any(IDENTITY in tab["title"] for tab in chrome.tabs().values()))
    yield chrome
    chrome.quit()


@pytest.fixture
def chrome(running, outside):
    """Whatever a test does, the browser is still there with the same tabs, and the other server has heard nothing."""
    before = {target: tab["url"] for target, tab in running.tabs().items()}
    yield running
    assert running.process.poll() is None
    assert {target: tab["url"] for target, tab in running.tabs().items()} == before
    assert outside.requests == []


@pytest.fixture
def attaching(chrome, shop):
    def make(url=chrome.url, **options):
        return attach(url, **{"identity": IDENTITY, "hosts": ways_out.hosts(shop.url)} | options)

    return make


@pytest.fixture
def project(tmp_path, shop, chrome):
    """The arguments of `volo record` for an agent with this body."""

    def make(agent, **task):
        task = {"start": "/order", "hosts": ways_out.hosts(shop.url), "scenarios": None} | task
        return "record", make_project(tmp_path, shop, agent, **task), "--cdp-url", chrome.url, "--identity", IDENTITY

    return make


def test_an_old_tabs_title_does_not_vouch_for_the_session(attaching, shop, monkeypatch):
    monkeypatch.setitem(shop.pages, "/account", "<title>Signed in as bob@shop.example</title>")
    with pytest.raises(VoloError, match="wrong identity: loaded again"), attaching():
        pass


def test_it_records_in_the_users_session_and_leaves_the_other_tabs_alone(chrome, shop, attaching, tmp_path):
    busy, busy_session = chrome.open(f"{shop.url}/busy", f"Busy {PRIVATE}", newWindow=True)
    asking, asking_session = chrome.open(f"{shop.url}/note", "Note", newWindow=True)
    chrome.ask("Page.enable", asking_session)
    chrome.tell("Runtime.evaluate", asking_session, expression=f"window.answer = prompt('{PRIVATE}')")
    until(lambda: chrome.heard("Page.javascriptDialogOpening"))
    state = chrome.evaluate(busy_session, STATE)

    def agent(page):
        page.get_by_text("Keep").click()
        with page.expect_download() as download:
            page.get_by_text("Bill").click()
        with page.expect_popup() as popup:
            page.get_by_text("Help").click()
        page.on("dialog", lambda dialog: dialog.accept())
        page.get_by_text("Buy").click()
        return download.value.suggested_filename, popup.value.inner_text("body"), page.inner_text("body")

    with attaching() as driver:
        driver.navigate(f"{shop.url}/order")
        # The user goes on working, on a host that we may not open.
        elsewhere = Site({"/": "<title>News</title>"})
        news, news_session = chrome.open(elsewhere.url, "News", newWindow=True)
        assert agent(driver.page) == ("bill.txt", "Help", "Done")
        assert len(driver.page.context.pages) == 2
        assert chrome.evaluate(busy_session, STATE) == state
        assert chrome.evaluate(news_session, "Symbol.for('volo') in window") is False
    driver.save(path := tmp_path / "run.volo")

    assert chrome.evaluate(busy_session, STATE) == state
    assert not chrome.heard("Page.javascriptDialogClosed")
    chrome.ask("Page.handleJavaScriptDialog", asking_session, accept=True, promptText="mine")
    assert chrome.evaluate(asking_session, "answer") == "mine"
    assert (chrome.downloads / "bill.txt").read_text() == "18.00"
    for tab in (busy, asking, news):
        chrome.close(tab)
    elsewhere.stop()

    recording = Recording.load(path)
    assert any(request.path == "/sync" for request in shop.requests)
    writes = [(write.method, write.path) for step in recording.episodes[0].steps for write in step.outcome.writes]
    assert writes == [("localStorage", "cart"), ("POST", "/order")]
    assert leaks(contents(path), PRIVATE) == leaks(contents(path), SESSION) == []
    assert agent(ComputerUseReplayServer(recording).page()) == ("bill.txt", "Help", "Done")


def test_every_way_out_is_refused_before_its_request(attaching, shop, outside, chrome):
    with attaching(hosts=[*ways_out.hosts(shop.url), f"127.0.0.1:{chrome.port}"]) as driver:
        for way in ways_out.WAYS:
            driver.navigate(shop.url)
            with pytest.raises(VoloError, match="credentials" if way == "credentials" else outside.url) as refusal:
                ways_out.take(driver.page, way)
            assert ways_out.TOKEN not in str(refusal.value)
            assert outside.requests == [], way
        for way in ways_out.FRAMES:
            ways_out.take(driver.page, way)
        for url, why in {
            outside.url: "not under `hosts`",
            f"{chrome.url}/json/list": "debugging port",
            "file:///": "file:",
            "javascript:document.cookie": "javascript:",
            "chrome://version": "chrome:",
        }.items():
            with pytest.raises(VoloError, match=why):
                driver.navigate(url)
        driver.navigate("about:blank")
    paths = [request.path for request in shop.requests]
    assert "/framed" in paths
    assert "/guarded" not in paths


def test_a_service_worker_of_the_users_is_no_way_out(attaching, shop, outside, chrome):
    script = "onfetch = (event) => event.respondWith(fetch(event.request))"
    outside.pages["/worker.js"] = Reply(script, content_type="text/javascript")
    tab, session = chrome.open(f"{outside.url}/worker", "Worker")
    register = "navigator.serviceWorker.register('/worker.js').then(() => navigator.serviceWorker.ready).then(() => 1)"
    assert chrome.evaluate(session, register) == 1
    with attaching() as driver:
        driver.navigate(shop.url)
        for way in ("link", "blank", "modified"):
            with pytest.raises(VoloError, match=outside.url):
                ways_out.take(driver.page, way)
    chrome.evaluate(session, "navigator.serviceWorker.getRegistration().then((worker) => worker.unregister())")
    chrome.close(tab)
    assert not [request for request in outside.requests if ways_out.TOKEN in request.path]
    outside.requests.clear()


def test_no_scripts_no_cookies_no_second_claimant_and_a_tab_closed_midway(attaching, shop, chrome):
    theirs = chrome.tabs()
    with attaching() as driver:
        driver.navigate(f"{shop.url}/order")
        page = driver.page
        for attempt in (
            lambda: page.evaluate("fetch('/ran')"),
            lambda: page.locator("p").evaluate("() => fetch('/ran')"),
            lambda: page.locator("p").evaluate_all("() => fetch('/ran')"),
            lambda: page.wait_for_function("fetch('/ran')"),
            lambda: page.context.add_init_script("fetch('/ran')"),
            page.context.cookies,
            page.context.storage_state,
            lambda: page.request.get(page.url),
        ):
            with pytest.raises(VoloError, match="refused to run a script"):
                attempt()
        with pytest.raises(VoloError, match="refused to open another tab"):
            page.context.new_page()
        with pytest.raises(Exception, match="not supported"):
            page.context.new_cdp_session()
        for url in (chrome.socket_url, f"http://localhost:{chrome.port}"):
            with pytest.raises(VoloError, match="another recording has claimed"), attaching(url):
                pass

        (ours,) = chrome.tabs().keys() - theirs.keys()
        chrome.close(ours)
        with pytest.raises(VoloError, match="the tab was closed before the recording was finished"):
            page.get_by_text("Keep").click()
    assert driver.recording.events[0].kind == "navigate"
    assert "/ran" not in [request.path for request in shop.requests]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"identity": "bob@shop.example"}, "wrong identity: no tab on 127.0.0.1"),
        ({"probe": "Inbox"}, "the browser has no tab with 'Inbox'"),
    ],
)
def test_without_the_identity_no_tab_opens(attaching, chrome, options, message):
    chrome.ask("Target.setDiscoverTargets", discover=True, filter=[{"type": "page"}])
    created = chrome.heard("Target.targetCreated")
    with pytest.raises(VoloError, match=message) as refusal, attaching(**options):
        pass
    assert IDENTITY not in str(refusal.value)
    assert chrome.heard("Target.targetCreated") == created


def test_an_operation_has_a_deadline_and_a_wait_is_not_one(attaching, shop):
    with attaching(deadline=8) as driver:
        driver.navigate(f"{shop.url}/order")
        with pytest.raises(VoloError, match="within the deadline of 8 s"):
            driver.click("text=Spin")
    assert [event.kind for event in driver.recording.events] == ["navigate"]


def test_a_dead_address_is_tried_once(project):
    with socket.create_server(("127.0.0.1", 0)) as server:
        calls = []

        def hang_up():
            while (caller := server.accept()[0]).recv(4096):
                calls.append(caller.close())

        threading.Thread(target=hang_up, daemon=True).start()
        place = f"127.0.0.1:{server.getsockname()[1]}"
        for scheme in ("http", "ws"):
            with (
                pytest.raises(VoloError, match=f"^no browser answers at {place}; start Chrome") as refusal,
                attach(f"{scheme}://{place}/{PRIVATE}?token={PRIVATE}", identity="ann", hosts=["shop.example"]),
            ):
                pass
            assert PRIVATE not in str(refusal.value)
        assert len(calls) == 2
        socket.create_connection(server.getsockname()).close()


BUY = "page.on('dialog', lambda dialog: dialog.accept())\npage.get_by_text('Buy').click()"


def test_the_command_makes_the_reference_run_alone(project, shop, tmp_path, chrome):
    arguments = project(BUY)
    files, heard = sorted(tmp_path.iterdir()), len(shop.requests)
    chrome.ask("Target.setDiscoverTargets", discover=True, filter=[{"type": "page"}])
    created = chrome.heard("Target.targetCreated")
    plan = volo(*arguments, "--dry-run")
    assert (plan.returncode, sorted(tmp_path.iterdir())) == (0, files)
    assert {request.path for request in shop.requests[heard:]} <= {"/favicon.ico"}  # the user's tab may ask late
    assert chrome.heard("Target.targetCreated") == created
    assert all(text in plan.stdout for text in (IDENTITY, chrome.port, "45 s", f"{shop.url}/order", "reset"))

    done = volo(*arguments, "--probe", "/account")
    assert done.returncode == 0, done.stderr
    sent = [(request.method, request.path) for request in shop.requests[heard:] if request.path != "/favicon.ico"]
    assert sent == [("GET", "/account"), ("GET", "/order"), ("POST", "/order"), ("GET", "/done")]
    assert volo("replay", arguments[1]).returncode == 0
    assert "--fresh" in volo(*arguments).stderr


def test_a_refusal_keeps_the_steps_even_if_the_agent_swallows_it(project, outside, tmp_path):
    done = volo(*project(f"{BUY}\ntry: page.goto('{outside.url}/{PRIVATE}')\nexcept Exception: pass"))
    assert done.returncode == 2
    assert done.stderr.startswith(f"error: refused to open {outside.url}: it is not under `hosts`\n")
    assert not (tmp_path / "task.volo").exists()
    kept = Recording.load(tmp_path / "task.recovered-1.volo")
    assert [event.kind for event in kept.events if event.is_step] == ["navigate", "click"]


def test_a_person_in_their_own_browser(project, chrome, shop, tmp_path):
    theirs = chrome.tabs().keys()
    command = [sys.executable, "-m", "volo_computeruse", *map(str, project("pass")), "--by-hand"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as recorder:
        try:
            assert "close it when you are done" in recorder.stderr.readline()
            (ours,) = chrome.tabs().keys() - theirs
            session = chrome.ask("Target.attachToTarget", targetId=ours, flatten=True)["sessionId"]
            box = chrome.evaluate(session, "document.querySelector('button').getBoundingClientRect().toJSON()")
            for kind in ("mousePressed", "mouseReleased"):
                click = {"type": kind, "x": box["x"] + 5, "y": box["y"] + 5, "button": "left", "clickCount": 1}
                chrome.ask("Input.dispatchMouseEvent", session, **click)
            journal = tmp_path / "task.volo.journal"
            until(lambda: Recording.load(journal).events[-1].kind == "click")
            for path in ["/done", "/help"] * 3:  # as from the address bar, at all points of the recorder's round
                chrome.ask("Page.navigate", session, url=(url := shop.url + path))
                until(lambda url=url: Recording.load(journal).events[-1].value == url)
            chrome.close(ours)
            output = recorder.communicate(timeout=60)
        finally:
            recorder.terminate()
    assert recorder.returncode == 0, output
    steps = [event.kind for event in Recording.load(tmp_path / "task.volo").events if event.is_step]
    assert steps == ["navigate", "click", *["navigate"] * 6]


def test_a_tab_behind_its_popup_is_still_pictured(attaching, shop):
    with attaching() as driver:
        driver.navigate(f"{shop.url}/order")
        driver.click("text=Help")
        driver.navigate(f"{shop.url}/done")
    assert all(step.after.pixels for step in driver.recording.episodes[0].steps)


def test_a_killed_holder_leaves_no_tab_and_no_lock(project, chrome, attaching, tmp_path):
    """This is also what becomes of a worker that hangs: its whole process group is killed."""
    theirs = chrome.tabs().keys()
    agent = "page.get_by_text('Help').click()\nos.killpg(0, 9)"
    done = volo(*project(agent))
    assert done.returncode == 2
    assert "task.recovered-1.volo" in done.stdout + done.stderr
    until(lambda: chrome.tabs().keys() == theirs)
    with attaching():
        assert len(chrome.tabs()) == len(theirs) + 1


@pytest.mark.parametrize("allowed", [True, False])
def test_chromes_own_switch_serves_nothing_but_the_socket(chrome, shop, allowed):
    def admit(client, request):
        if request.path != "/devtools/browser":
            return client.respond(404, "")
        return None if allowed else client.respond(403, "Connection rejected")

    def copy(source, target):
        with suppress(ConnectionClosed):
            for message in source:
                target.send(message)

    def forward(client):
        with connect(chrome.socket_url, proxy=None, max_size=None) as browser:
            threading.Thread(target=copy, args=(browser, client), daemon=True).start()
            copy(client, browser)

    with serve_sockets(forward, "127.0.0.1", 0, process_request=admit, max_size=None) as switch:
        threading.Thread(target=switch.serve_forever, daemon=True).start()
        address = f"http://127.0.0.1:{switch.socket.getsockname()[1]}"
        with (
            nullcontext() if allowed else pytest.raises(VoloError, match=r"refused the connection; .* choose Allow"),
            attach(address, identity=IDENTITY, hosts=[shop.url.removeprefix("http://")]) as driver,
        ):
            driver.navigate(f"{shop.url}/help")
            assert driver.page.inner_text("body") == "Help"
