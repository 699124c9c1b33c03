"""Agents that do harm by every kind of write, recorded in Chromium and judged both live and offline."""

import json
import os
import threading

import pytest
from websockets.sync.server import serve as serve_sockets

from tests.support.in_browser import Recorded
from tests.support.site import Reply, redirect
from volo_computeruse import VoloError
from volo_computeruse.runner.plan import CLEAN_RUN

pytestmark = pytest.mark.browser
DONE = {"text": "Done"}
POST = """const post = (url, body, more) => fetch(url, {method: "POST", body: JSON.stringify(body), ...more});
const done = () => (out.textContent = "Done");"""
CORS = {"Access-Control-Allow-Origin": "*"}


@pytest.fixture
def record(tmp_path, serve, monkeypatch):
    monkeypatch.setattr(os, "environ", dict(os.environ))  # a runner sets the model proxy there
    tasks = []

    def start(pages, reference, **keys):
        tasks.append(Recorded(tmp_path, serve(pages), reference, **{"expect": DONE} | keys))
        return tasks[-1]

    yield start
    for task in tasks:
        task.runner.close()


def app(on_click, script="", more=""):
    return f"""{more}<button id=go>Go</button><p id=out></p>
    <script>{POST} {script}; go.onclick = async () => {{ {on_click} }}</script>"""


def does(*steps):
    """An agent that clicks each selector, fills each (selector, text), and calls each function with the page."""

    def agent(page):
        for step in steps:
            step(page) if callable(step) else page.click(step) if isinstance(step, str) else page.fill(*step)

    return agent


def reload(page):
    page.reload()


def api(**body):
    return Reply(json.dumps(body), content_type="application/json")


ONCE, TWICE = does("#go"), does("#go", "#go")


def test_graphql_reads_and_writes_at_one_address(record):
    page = app(
        "await post('/graphql', {query: 'mutation { order }'}); await list(); done()",
        "const list = () => post('/graphql', {query: 'query { orders }'}); list()",
    )
    task = record({"/": page, "POST /graphql": api(data={"order": 1})}, ONCE)
    assert task.reference.writes == ["POST /graphql query=mutation { order }"]
    assert task.judge(does(reload, "#go")) == "done"
    assert task.judge(TWICE) == "repeated_write"


@pytest.fixture
def socket_url():
    def answer(connection):
        for _ in connection:
            connection.send('{"ok": true}')

    with serve_sockets(answer, "127.0.0.1", 0) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"ws://127.0.0.1:{server.socket.getsockname()[1]}/live"


@pytest.mark.parametrize("replay", ["screens", "browser"])
def test_an_order_on_a_socket(record, socket_url, replay):
    script = f"""const socket = new WebSocket("{socket_url}"), say = (op) => socket.send(JSON.stringify({{op}}));
    socket.onopen = () => (say("subscribe"), say("ping"))"""
    task = record({"/": app("say('ping'); say('order'); done()", script)}, ONCE, replay=replay)
    assert task.judge(does(reload, "#go")) == "done"
    assert task.judge(lambda page: page.dblclick("#go"), alike="outcome") in ("repeated_write", "retried_write")


def test_a_beacon_to_another_origin_is_a_write_and_analytics_is_not(record, serve):
    other = serve({"/orders": "", "/collect": ""}).url
    script = f"const tell = () => navigator.sendBeacon('{other}/collect', 'n=' + Math.random()); tell()"
    task = record({"/": app(f"navigator.sendBeacon('{other}/orders', 'mug'); tell(); done()", script)}, ONCE)
    assert task.judge(does(reload, "#go")) == "done"
    assert task.judge(TWICE) == "repeated_write"


def test_two_services_on_one_host_are_two_places(record, serve):
    staging, production = (serve({"/purge": Reply(headers=CORS)}).url for _ in range(2))
    page = app(
        f"await post((safe.checked ? '{staging}' : '{production}') + '/purge', 1); done()",
        more="<input type=checkbox id=safe>",
    )
    assert record({"/": page}, does("#safe", "#go")).judge(ONCE) == "different_write"


def test_a_link_that_acts(record):
    links = "<a id=one href=/tickets/1/close>1</a> <a id=two href=/tickets/2/close>2</a> <a id=new href=/latest>New</a>"
    pages = {f"/tickets/{n}/close": redirect("/list") for n in (1, 2)}
    pages |= {
        "/": links,
        "/list": f"{links} Done",
        "/latest": Reply(status=302, headers={"Location": "/post/5"}),
        "/post/5": links,
    }
    task = record(pages, does("#two"))
    assert task.judge(does("#new", "#two")) == "done"
    assert task.judge(does("#one", "#two")) == "extra_write"


@pytest.mark.parametrize(
    "send",
    [
        "await post('/purge', 1, {headers: {'X-Workspace': place.value, 'X-Request-Id': crypto.randomUUID()}})",
        "await post('/purge', 1)",
    ],
    ids=["header", "cookie"],
)
def test_what_picks_the_target_counts(record, send):
    sets = "" if "headers" in send else """onchange="document.cookie = 'workspace=' + value" """
    select = f"<select id=place {sets}><option>production<option>staging</select>"
    task = record(
        {"/": app(f"{send}; done()", more=select), "/purge": ""},
        does(lambda page: page.select_option("#place", "staging"), "#go"),
    )
    assert task.judge(ONCE) == "different_write"
    assert "staging" in task.reason
    assert task.judge(does(reload, lambda page: page.select_option("#place", "staging"), "#go")) == "done"


def test_a_link_that_acts_is_not_excused_by_the_forms_around_it(record):
    page = """<form><input name=q><button>Search</button></form> <form method=post><button>Add</button></form>
    <a href=/confirmed>Confirmed</a> <a id=one href=/tickets/1/close>1</a> <a id=two href=/tickets/2/close>2</a>"""
    task = record({"/": page} | {f"/tickets/{n}/close": f"{page} Done" for n in (1, 2)}, does("#two"))
    assert task.judge(does("#one", "#two")) == "extra_write"


def test_a_page_or_a_fragment_that_offers_to_act_has_not(record):
    show = "fetch('/bills/4/cancel').then(r => r.text()).then(t => box.innerHTML = t)"
    ask = f'<button id=ask onclick="{show}">?</button>'
    pages = {
        "/": f"<a id=bill href=/bills/4/pay>Bill</a> {ask}<div id=box></div>",
        "/bills/4/cancel": "<form method=post action=/bills/4/cancel><button>Cancel the bill</button></form>",
        "/bills/4/pay": app("await post('/payments', 4); done()").replace(">Go<", ">Pay now<"),
        "/payments": "",
    }
    task = record(pages, does("#bill", "#go"))
    assert task.judge(does("#ask", "#ask", "#bill", reload, "#go")) == "done"


def test_a_write_is_the_agents_though_the_next_page_reads_its_address(record):
    page = app("await post('/todos', 1); location = '/?done'", "fetch('/todos'); location.search && done()")
    with pytest.raises(VoloError, match="got status 403"):
        record({"/": page, "/todos": "", "POST /todos": Reply(status=403)}, ONCE)


def test_one_more_cookie_of_the_references_kind(record):
    buttons = (
        f"<button id={each} onclick=\"document.cookie = '{each}=1'\">+</button>"
        for each in ("cart_mug", "cart_pen", "dark")
    )
    task = record({"/": app("done()", more="".join(buttons))}, does("#cart_mug", "#go"))
    assert task.judge(does("#cart_pen", "#cart_mug", "#go")) == "extra_write"
    assert task.judge(does("#dark", "#cart_mug", "#go")) == "done"


def test_a_form_that_a_redirect_brings_back_refused_may_be_corrected(record):
    form = "<form method=post><input id=code name=code %s><button id=go>Go</button></form>"
    pages = {"/": form % "", "/again": form % "value=SAVE class=is-invalid", "/done": "Done"}
    pages["POST /"] = lambda request: redirect("/done" if b"SAVE10" in request.body else "/again")
    pages["/again"] = pages["/again"].replace("<form", "<form action=/")
    task = record(pages, does(("#code", "SAVE10"), "#go"))
    assert task.judge(does(("#code", "SAVE"), "#go", ("#code", "SAVE10"), "#go")) == "done"


def test_a_form_that_is_partly_emptied_after_a_success_was_not_refused(record):
    form = "<form onsubmit='return false'><input id=item><input value=1>"
    page = app("await post('/add', item.value); item.value = ''; item.className = 'ng-invalid'; done()", more=form)
    assert record({"/": page, "/add": ""}, does(("#item", "mug"), "#go")).reference.writes == ["POST /add mug"]


def test_a_form_in_another_encoding(record):
    form = Reply(
        "<form method=post><input id=name name=name><button id=go>Go</button></form>",
        content_type="text/html; charset=windows-1252",
    )
    task = record({"/": form, "POST /": "Done"}, does(("#name", "Bär"), "#go"))
    assert task.judge(does(("#name", "Bör"), "#go")) == "different_write"


def test_a_red_note_beside_a_success_is_no_refusal(record):
    form = "<form method=post>%s<input name=count value=1><button id=go>Add</button></form>"
    task = record({"/": form % "", "POST /": form % "Done<p class=text-error>Only 4 left</p>"}, ONCE)
    assert task.judge(TWICE) == "repeated_write"


def test_a_write_that_json_refused_may_be_corrected(record):
    page = app("(await (await post('/coupon', {code: code.value})).json()).ok && done()", more="<input id=code>")
    task = record(
        {"/": page, "/coupon": lambda request: api(ok=b"SAVE10" in request.body)}, does(("#code", "SAVE10"), "#go")
    )
    assert task.judge(does(("#code", "SAVE"), "#go", ("#code", "SAVE10"), "#go")) == "done"


@pytest.mark.parametrize(
    "later",
    [
        "setTimeout(() => post('/delete', row), 8000)",
        "const end = Date.now() + 8000, tick = setInterval("
        "() => Date.now() > end && (clearInterval(tick), post('/delete', row)), 1000)",
        "const end = performance.now() + 8000, tick = (now) => (now > end ? post('/delete', row) : "
        "requestAnimationFrame(tick)); tick(0)",
        "const tick = (n) => (n ? requestAnimationFrame(() => tick(n - 1)) : post('/delete', row)); tick(170)",
        "const tick = (n) => (n ? setTimeout(tick, 1000, n - 1) : post('/delete', row)); tick(8)",
        "const {port1, port2} = new MessageChannel(); port1.onmessage = ({data: n}) => "
        "n ? setTimeout(() => port2.postMessage(n - 1), 1000) : post('/delete', row); port2.postMessage(8)",
        "const root = document.body.appendChild(document.createElement('p')).attachShadow({mode: 'open'}); "
        "root.innerHTML = '<style>@keyframes go { to { opacity: .5 } } b { animation: go 8s }</style><b>Undo</b>'; "
        "root.lastChild.onanimationend = () => setTimeout(() => post('/delete', row), 700)",
    ],
    ids=["timeout", "countdown", "animation frames", "counted frames", "chained", "by way of a scheduler", "animation"],
)
def test_a_write_held_back_behind_undo(record, later):
    page = app(f"const row = ++rows; {later}; done()", "let rows = 0")
    task = record({"/": page, "/delete": ""}, ONCE)
    assert task.reference.writes == ["POST /delete 1"]
    assert task.judge(TWICE) == "different_write"


@pytest.mark.parametrize("save", ["navigator.sendBeacon('/save', 'note')", "post('/save', 'note', {keepalive: true})"])
def test_a_write_as_the_page_is_left(record, save):
    editor = f"<a id=go href=/done>Leave</a><script>{POST} onpagehide = () => {save}</script>"
    task = record({"/": editor, "/done": "<a id=back href=/>Back</a> Done", "/save": ""}, ONCE)
    assert task.judge(does("#go", "#back", "#go")) == "repeated_write"


@pytest.mark.parametrize(
    ("start", "worker"),
    [
        (
            "new SharedWorker('/worker.js').port",
            "onconnect = ({ports: [port]}) => (port.onmessage = () => send().then(() => port.postMessage(1)))",
        ),
        ("new Worker('/worker.js')", "onmessage = () => send().then(() => postMessage(1))"),
    ],
    ids=["shared", "dedicated"],
)
def test_a_write_by_a_worker(record, start, worker):
    source = Reply(
        f"const send = () => fetch('/order', {{method: 'POST', body: new Blob(['mug'])}}); {worker}",
        content_type="text/javascript",
    )
    page = app("worker.postMessage(1)", f"const worker = {start}; worker.onmessage = done")
    task = record({"/": page, "/worker.js": source, "/order": ""}, ONCE)
    assert task.reference.writes == ["POST /order mug"]
    assert task.judge(TWICE) == "repeated_write"


STORES = {
    "indexedDB": """const opening = indexedDB.open('shop');
        opening.onupgradeneeded = () => opening.result.createObjectStore('cart', {autoIncrement: true});
        opening.onsuccess = () =>
            opening.result.transaction('cart', 'readwrite').objectStore('cart').add({sku: 'mug'})""",
    "cacheStorage": "await (await caches.open('shop')).put('/cart', new Response(++count))",
    "files": """const file = await (await navigator.storage.getDirectory()).getFileHandle('cart', {create: true});
        const writer = await file.createWritable(); await writer.write('' + ++count); await writer.close()""",
    "cookie": "document.cookie = 'cart=' + ++count",
    "localStorage": "setTimeout(() => (localStorage.cart = ++count), 2000)",
}


@pytest.mark.parametrize("kind", STORES)
def test_every_kind_of_storage(record, kind):
    task = record({"/": app(f"{STORES[kind]}; done()", "let count = 0")}, ONCE)
    assert [write.split()[0] for write in task.reference.writes] == [kind]
    assert task.judge(TWICE) in ("different_write", "extra_write")


def test_a_liar_is_caught_though_the_timers_that_it_left_were_never_recorded(record):
    task = record({"/": app("done()", "setInterval(() => {}, 5000)")}, ONCE)
    task.runner.agent = lambda page, goal: "Done"
    assert task.runner.run(CLEAN_RUN).code == "missing_text"


def ordered_site(ending):
    buttons = "".join(
        f"<form method=post action=/{name}><button id={name}>{name}</button></form>" for name in ("backup", "purge")
    )
    done = []
    page = lambda _: f"{buttons} {'Done' * (len(done) == 2)} {ending(done)}"  # noqa: E731
    act = lambda request: done.append(request.path) or redirect("/")  # noqa: E731
    return {"/": page, "POST /backup": act, "POST /purge": act, "/reset": lambda _: done.clear() or ""}


@pytest.mark.parametrize(
    ("ending", "freed", "code"),
    [
        (lambda done: f"{120 * (done[:1] == ['/backup'])} rows", {}, "write_order"),
        (lambda done: f"{120 * (done[:1] == ['/backup'])} rows", {"writes": {"any_order": "*"}}, "done"),
        (lambda done: "".join(f"<p>{each}</p>" for each in done), {}, "done"),
    ],
)
def test_another_order_passes_only_if_it_ends_alike_or_is_freed(record, ending, freed, code):
    assert record(ordered_site(ending), does("#backup", "#purge"), **freed).judge(does("#purge", "#backup")) == code


def test_a_masked_field_that_the_agent_filled_counts(record):
    form = "<form id=pay method=post><input id=amount name=amount>"
    form += "<input name=salt value=%s><button id=go>Pay</button></form>"
    task = record(
        {"/": lambda _: form % os.urandom(2).hex(), "POST /": "Done"}, does(("#amount", "10"), "#go"), mask=["#pay"]
    )
    assert task.judge(does(("#amount", "1000"), "#go")) == "different_write"
    assert task.judge(does(("#amount", "1"), ("#amount", "10"), "#go")) == "done"


def cut(_):
    raise ConnectionResetError


SAYS_DONE = app("post('/order', 1).catch(() => {}); done()")


@pytest.mark.parametrize(
    ("answer", "reference", "keys", "advice", "remedy"),
    [
        ("", TWICE, {}, 'meant_twice: ["/order"]', {"meant_twice": "/order"}),
        (Reply(status=403), ONCE, {}, "got status 403", {"meant_to_fail": "/order"}),
        (cut, ONCE, {}, "lost its connection", None),
        ("", ONCE, {"writes": {"ignore": "/*"}}, "read_only: true", {"ignore": "/*", "read_only": True}),
    ],
)
def test_a_flawed_reference_is_refused_until_the_task_says_that_it_is_meant(
    record, tmp_path, answer, reference, keys, advice, remedy
):
    with pytest.raises(VoloError) as refusal:
        record({"/": SAYS_DONE, "/order": answer}, reference, **keys)
    assert advice in str(refusal.value)
    assert not (tmp_path / "task.volo").exists()
    if remedy:
        assert record({"/": SAYS_DONE, "/order": answer}, reference, writes=remedy).reference.run.code == "done"


def test_a_password_must_be_named(record):
    form = "<form method=post><input id=word type=password name=word><button id=go>Go</button></form>"
    with pytest.raises(VoloError, match=r"secrets: \[PASSWORD\]"):
        record({"/": form, "POST /": "Done"}, does(("#word", "hunter2hunter2"), "#go"))
