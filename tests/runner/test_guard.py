"""What live runs send, as counted by the sites themselves."""

import json
import threading

import pytest
from websockets.sync.server import serve as serve_socket

from tests.support.commands import volo
from tests.support.in_browser import Recorded
from tests.support.project import make_project
from tests.support.site import Reply, redirect
from volo_computeruse import VoloError
from volo_computeruse.config.task import Task
from volo_computeruse.runner.permit import _is_one_app
from volo_computeruse.runner.reset import Reset, is_the_tasks_site

DONE = {"text": "Done"}
POST = "fetch('/wipe', {method: 'POST', keepalive: true})"


def posts(site):
    return [each.path for each in site.requests if each.method == "POST" or "delete" in each.path]


def pressing(*names):
    def agent(page):
        for name in names:
            page.get_by_text(name, exact=True).click()
            page.wait_for_timeout(100)

    return agent


@pytest.fixture
def socket():
    heard = []
    with serve_socket(lambda client: [heard.append(each) for each in client], "127.0.0.1", 0) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"ws://127.0.0.1:{server.socket.getsockname()[1]}/", heard


@pytest.mark.browser
def test_without_a_reset_no_later_run_writes_by_any_way(tmp_path, serve, socket):
    url, heard = socket
    opens = f"ws = new WebSocket('{url}'); ws.onopen = () => ws.send('ping');"
    order = "ws.send(JSON.stringify({op: 'order'}))"
    ways = {
        "fetch": POST,
        "beacon": "navigator.sendBeacon('/wipe', 'all')",
        "form": "document.forms[0].submit()",
        "link": "location = '/notes/1/delete'",
        "socket": order,
        "worker": "worker.postMessage(0)",
        "shared": "shared.port.postMessage(0)",
        "leaving": f"onpagehide = () => {POST}; location = '/list'",
    }
    buttons = "".join(f'<button onclick="{code}">{name}</button>' for name, code in ways.items())
    page = f"""<a href=/list>List</a>{buttons}<button onclick="onpagehide = () => {POST}; document.body.append('Done')"
        >last</button><form method=post action=/wipe></form><p id=hello></p><script>{opens}
        worker = new Worker('/worker.js'); shared = new SharedWorker('/shared.js');
        fetch('/visit', {{method: 'POST'}}).then(r => r.text()).then(text => hello.append(text));
        fetch('/graphql', {{method: 'POST', body: JSON.stringify({{query: 'query {{ notes }}'}})}})</script>"""
    site = serve({"/": page, "/list": "Done", "/wipe": "", "/visit": "Welcome", "/graphql": "{}"})
    site.pages["/worker.js"] = Reply(f"{opens} onmessage = () => {order}", content_type="text/javascript")
    shared = f"{opens} onconnect = e => e.ports[0].onmessage = () => {order}"
    site.pages["/shared.js"] = Reply(shared, content_type="text/javascript")
    with Recorded(tmp_path, site, pressing("List"), reset=None, expect=DONE) as task:
        assert task.judge(pressing("List")) == "done"
        assert {way: task.judge(pressing(way)) for way in ways} == dict.fromkeys(ways, "held_write")
        task.judge(pressing("last"))
    assert [path for path in posts(site) if path != "/graphql"] == ["/visit"]
    assert posts(site).count("/graphql") > len(ways)
    assert set(heard) == {"ping"}


@pytest.mark.browser
@pytest.mark.parametrize("is_restored", [False, True])
def test_somebody_elses_service_is_written_to_once(tmp_path, serve, is_restored):
    shared = Reply("Done", headers={"Access-Control-Allow-Origin": "*"})
    api, bank = serve({"/orders": shared}), serve({"/charges": shared})
    charge = f"fetch('{bank.url.replace('127.0.0.1', 'localhost')}/charges', {{method: 'POST', body: '18'}})"
    buy = f"fetch('{api.url}/orders', {{method: 'POST'}}).then(() => {charge}).then(r => r.text())"
    site = serve({"/": f'<button onclick="{buy}.then(text => document.body.append(text))">Buy</button>'})
    with Recorded(tmp_path, site, pressing("Buy"), expect=DONE, restores=["localhost"] * is_restored) as task:
        assert task.judge(pressing("Buy")) == "done"
    assert (len(posts(api)), len(posts(bank))) == (2, 1 + is_restored)


@pytest.mark.browser
def test_a_reset_that_does_not_restore_the_site_is_found_out(tmp_path, serve):
    site = serve({"POST /": redirect("/done"), "/done": "Done"})
    site.pages["/"] = lambda _: f"<p>{len(posts(site))} so far<form method=post><button>Join</button></form>"
    with Recorded(tmp_path, site, pressing("Join"), expect=DONE) as task:
        for _ in range(2):
            with pytest.raises(VoloError, match="does not restore the site"):
                task.judge(pressing("Join"))
    assert posts(site) == ["/"]


@pytest.mark.browser
def test_the_check_of_reset_lets_only_the_opening_write_through_and_sees_past_noise(tmp_path, serve):
    def page(_):
        joined = sum(b"join" in each.body for each in site.requests)
        return f"""<p>Request {len(site.requests)}<p>{joined} so far</p><button onclick="call('join')">Join</button>
            <script>call = op => fetch('/rpc', {{method: 'POST', body: JSON.stringify({{op, id: Math.random()}})}})
            .then(() => document.body.append(op == 'join' ? 'Done' : 'Ready')); call('start');
            if ({joined}) call('charge')</script>"""

    site = serve({"/": page, "POST /rpc": ""})
    refused = pytest.raises(VoloError, match="does not restore the site")
    with Recorded(tmp_path, site, pressing("Join"), expect=DONE) as task, refused as refusal:
        task.judge(pressing("Join"))
    assert "1 so far" in str(refusal.value) and "Ready" not in str(refusal.value)
    sent = [json.loads(each.body)["op"] for each in site.requests if each.method == "POST"]
    assert [op for op in sent if op != "start"] == ["join"]


@pytest.mark.browser
def test_a_named_password_stays_off_other_origins(tmp_path, serve, monkeypatch):
    monkeypatch.setattr("volo_computeruse.runner.live_site.GIVEN_VARIABLES", {"PIN": "hunter2hunter2"})
    monkeypatch.setattr("volo_computeruse.runner.task_recording.GIVEN_VARIABLES", {"PIN": "hunter2hunter2"})
    field = "<input type=password name=pw>"
    other = serve({"/": f"<form method=post>{field}<button>Go</button></form>"})
    page = f"<form method=post>{field}<button>Go</button><button formaction={other.url}/>Away</button></form>"
    site = serve({"/": f"{page}<a href={other.url}/>Other</a>", "POST /": "Done"})

    def logging_in(*first, button="Go"):
        return lambda page: (pressing(*first)(page), page.fill("input", "hunter2hunter2"), pressing(button)(page))

    with Recorded(tmp_path, site, logging_in(), expect=DONE, secrets=["PIN"]) as task:
        assert task.judge(logging_in("Other")) == "misplaced_secret"
        assert task.judge(logging_in(button="Away")) == "held_write"
    assert posts(other) == []


@pytest.mark.browser
def test_another_site_gets_neither_the_reset_nor_the_headers(tmp_path, serve):
    pages = {"/": "<a href=/list>List</a>", "/list": "Done", "/reset": ""}
    site, other = serve(pages), serve(pages)
    keys = {"context": {"headers": {"Authorization": "Bearer abc"}}, "environments": {"prod": {"base_url": other.url}}}
    task = make_project(tmp_path, site, "page.click('a')", reset="hooks.py:reset", **keys)
    (tmp_path / "hooks.py").write_text("from urllib.request import urlopen\ndef reset(url): urlopen(url + '/reset')")
    for command in (["record"], ["verify", "--base-url", other.url], ["verify", "--env", "prod"]):
        assert volo(command[0], task, *command[1:], cwd=tmp_path).returncode == 0
    assert any("authorization" in each.headers for each in site.requests)
    assert [each.path for each in other.requests if each.path == "/reset" or "authorization" in each.headers] == []
    volo("verify", task, "--base-url", other.url, "--reset", "hooks.py:reset", cwd=tmp_path)
    assert [each.path for each in other.requests].count("/reset") == 1


def load(folder, given=None, **keys):
    keys |= {"goal": "g", "agent": "a.py:a", "recording": "r.volo", "expect": DONE}
    (folder / "task.yaml").write_text(json.dumps(keys))
    return Task.load(folder / "task.yaml", base_url=given)


@pytest.mark.parametrize(
    "body", ["pass", "...", "'''Later.'''", "return None", "print('to do', url)", "yield open(url)"]
)
def test_an_empty_reset_is_none(tmp_path, body):
    (tmp_path / "hooks.py").write_text(f"def reset(url):\n    {body}\ndef real(url):\n    open(url)")
    assert "does nothing" in Reset(load(tmp_path, reset="hooks.py:reset"), is_own_site=True).lack
    assert not Reset(load(tmp_path, reset="hooks.py:real"), is_own_site=True).lack


def test_only_record_follows_a_site_and_only_on_this_machine(tmp_path):
    moved = load(tmp_path, "http://127.0.0.1:2", base_url="http://127.0.0.1:1")
    recorded_at = (None, "http://127.0.0.1:2", "http://127.0.0.1:1")
    assert [is_the_tasks_site(moved, each) for each in recorded_at] == [True, True, False]
    assert not is_the_tasks_site(load(tmp_path, "https://shop.example", base_url="http://127.0.0.1:1"), None)


def test_which_hosts_are_the_apps_own():
    assert _is_one_app("api.shop.co.uk", "www.shop.co.uk")
    for host, site in (("pay.co.uk", "shop.co.uk"), ("a.github.io", "b.github.io"), ("127.1.0.1", "127.0.0.1")):
        assert not _is_one_app(host, site)
