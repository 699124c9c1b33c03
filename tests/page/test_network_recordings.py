"""What recordings keep of listeners, routes, own requests and draws, and what replay refuses to answer."""

import gzip
import json
import random
from uuid import uuid4

import pytest

from tests.page.network_scripts import SHOP, as_json
from tests.support.in_browser import Recorded
from tests.support.leaks import contents, leaks
from tests.support.site import Reply, Site
from volo_computeruse import ComputerUseReplayServer, PlaywrightDriver, Recording, Replay, UnseenAction, expect
from volo_computeruse.page import Unsupported
from volo_computeruse.redaction.secrets import Secrets
from volo_computeruse.store.secrets import without_named

NAMED, PASSWORD = 'Nq4"&zX8vb27Lk', "Xv93Tq7mWp"
ISSUED = {
    "body": "Zq81kLm0Pw77xVb3Tr9s",
    "header": "Hd73nVx1Qa58sKe2Mw6y",
    "cookie": "h7Gk2Lq9Xw4Zp1VnB5",
    "console": "Cn62bYt9Rf14dJu7Lo3e",
    "storage": "St35gMz8Wk06cPi4Ea1x",
    "given cookie": "Gc90aFj5Ub72hNs8Ty4q",
    "given header": "Gh47eDr2Xo91kCv6Iz0m",
    "lone token": "Lt52oHy8Zc31mXe7Bv4r",
    "fetched": "Ft18wAq6Vn53jBg9Ok7u",
}
LOGIN = f"""<input id=user><input id=pw type=password><button onclick="logIn()">Go</button><p id=out></p><script>
async function logIn() {{
  const body = JSON.stringify({{user: user.value, password: pw.value}})
  const session = await (await fetch("/session", {{method: "POST", body}})).json()
  localStorage.auth = "{ISSUED["storage"]}"; console.log("Signed in with", body, {{token: "{ISSUED["console"]}"}})
  await fetch("/key"); out.textContent = "Welcome"
}}</script>"""
PAGES = SHOP | {
    "/signin": LOGIN,
    "/token": as_json({"token": ISSUED["lone token"]}),
    "/key": as_json({"api_key": ISSUED["fetched"]}),
    "/session": lambda request: as_json(
        {"access_token": ISSUED["body"], "user": json.loads(request.body)["user"]},
        headers={"X-Auth-Token": ISSUED["header"], "Set-Cookie": f"sid={ISSUED['cookie']}; HttpOnly"},
    ),
    "/packed": Reply(gzip.compress(b"Hello kestrel-orchard"), content_type="application/gzip"),
    "/named": Reply("<p>Hello", headers={"X-User": NAMED}),
}


@pytest.fixture(scope="module")
def record(chromium, tmp_path_factory):
    """Records an agent, and gives what it returned, the file, and a function that replays another agent."""
    site = Site(PAGES)

    def run(agent, **options):
        with chromium.new_context() as context:
            driver = PlaywrightDriver(context.new_page(), **options)
            driver.navigate(site.url)
            answer = agent(driver.page)
            driver.save(path := tmp_path_factory.mktemp("network") / "run.volo")
        return answer, path, lambda other: other(ComputerUseReplayServer(Recording.load(path), **options).page())

    yield run
    site.stop()


def test_no_secret_is_kept_and_the_run_still_replays(record):
    def agent(page):
        said, password = [], PASSWORD + uuid4().hex[:12]
        page.on("console", lambda message: said.append(message.args[0].json_value()))
        page.route("**/key", lambda route: route.fulfill(response=route.fetch()))
        page.context.add_cookies([{"name": "remember", "value": ISSUED["given cookie"], "url": page.url}])
        page.set_extra_http_headers({"Authorization": f"Bearer {ISSUED['given header']}"})
        user = page.goto(page.url + "named").headers["x-user"]
        page.goto(page.url.replace("named", "signin"))
        page.fill("#user", NAMED)
        page.fill("#pw", password)
        with page.expect_response("**/session") as caught:
            page.click("button")
        response = caught.value
        assert response.request.post_data_json == {"user": NAMED, "password": password}
        assert "set-cookie" in response.all_headers() and "cookie" in response.request.all_headers()
        headers = {"X-Api-Key": response.json()["access_token"], "X-Other": response.headers["x-auth-token"]}
        sent = page.request.post(
            page.url.replace("signin", "session"), headers=headers, data={"user": "a", "pw": "q!z"}
        )
        with page.context.browser.new_context(storage_state=page.context.storage_state(), base_url=page.url) as other:
            token = other.request.get("/token").json()["token"]
            assert other.request.get("/api/items", headers={"Authorization": f"Token {token}"}).ok
        made.append(password[-12:])
        return user, response.json()["user"], sent.status, said

    made = []
    answer, path, replay = record(agent, secrets={"USER": NAMED})
    assert replay(agent) == answer == (NAMED, NAMED, 200, ["Signed in with"])
    kept = contents(path)
    found = {name: leaks(kept, value) for name, value in (ISSUED | {1: NAMED, 2: PASSWORD, 3: made[0]}).items()}
    assert {name: places for name, places in found.items() if places} == {}
    assert b"q!z" not in kept


def mocking(handler, pattern="**/api/items"):
    def agent(page):
        page.route(pattern, handler)
        page.click("#load")
        return page.inner_text("#out")

    return agent


def test_a_changed_route_is_a_gap(record):
    answer, _, replay = record(mocking(lambda route: route.fulfill(json=["Milk"])))
    assert answer == replay(mocking(lambda route: route.fulfill(body='["Milk"]', content_type="application/json")))
    for changed in (
        mocking(lambda route: route.fulfill(json=["Oats"])),
        mocking(lambda route: route.fulfill(json=["Milk"], status=500)),
        mocking(lambda route: route.abort()),
        mocking(lambda route: route.continue_()),
        mocking(lambda route: route.fulfill(response=route.fetch(), json=["Milk"])),
        mocking(lambda route: route.fulfill(json=["Milk"]), "**/api/other"),
        lambda page: page.click("#load"),
    ):
        with pytest.raises(UnseenAction):
            replay(changed)


def test_only_what_was_listened_to_and_read_is_kept_or_answered(record):
    def listening(page, read=lambda response: response.status):
        page.click("#save")
        with page.expect_response("**/api/items") as caught:
            page.click("#load")
        return read(caught.value), page.request.post(page.url + "api/echo", data={"n": 1}).status

    answer, path, replay = record(listening)
    assert replay(listening) == answer == (200, 201)
    steps = Recording.load(path).reference.steps
    assert [len(step.outcome.signals) for step in steps] == [0, 0, 0, 3, 0]
    assert [write.describe() for write in steps[-1].outcome.writes] == ["POST /api/echo n=1"]
    for unrecorded in (
        lambda page: listening(page, lambda response: response.json()),
        lambda page: (page.on("console", print), page.click("#save")),
        lambda page: (page.on("request", print), page.reload()),
        lambda page: (listening(page), page.request.post(page.url + "api/echo", data={"n": 2})),
        lambda page: page.wait_for_event("response"),
    ):
        with pytest.raises(UnseenAction):
            replay(unrecorded)


def test_a_drawn_error_page_makes_up_no_responses(record):
    def agent(page):
        page.on("response", lambda: None)
        page.goto(page.url + "me")

    with pytest.raises(Unsupported, match="only drawn"):
        agent(Replay(record(agent)[1], "server_error@1").page())


@pytest.mark.browser
def test_an_agents_own_requests_are_judged_and_guarded(tmp_path, serve):
    site, names = serve(PAGES), []

    def agent(page, mock=lambda route: route.fulfill(response=route.fetch()), extra=False):
        names.append(name := f"{uuid4().hex[:8]}-{random.randint(1000, 9999)}")
        page.request.post("/api/echo", data={"name": name})
        other = page.context.browser.new_page(base_url=site.url)
        other.route("**/api/echo", mock)
        other.goto("/")
        other.click("#save")
        expect.soft(other.locator("#out")).to_contain_text("201", timeout=50)
        if extra:
            page.request.post(foreign.url + "/orders", data={"name": name})

    foreign = serve({"/orders": "Placed"})
    foreign.url = foreign.url.replace("127.0.0.1", "localhost")
    with Recorded(tmp_path, site, agent, expect={"url": "/"}) as task:
        assert task.judge(agent) == "done"
        assert task.judge(lambda page: agent(page, lambda route: route.fulfill(status=201))) == "missing_write"
        assert task.judge(lambda page: agent(page, lambda route: route.abort())) == "raised"
        assert task.judge(lambda page: agent(page, extra=True)) == "held_write"
    assert foreign.requests == []
    assert len(set(names)) == 1


def test_a_secret_that_is_named_later_leaves_a_compressed_body(record):
    def fetch(page):
        return gzip.decompress(page.request.get(f"{page.url}packed").body()).decode()

    answer, path, replay = record(fetch)
    assert answer == replay(fetch) == "Hello kestrel-orchard"
    without_named(Recording.load(path), Secrets({"NAME": "kestrel-orchard"})).save(path)
    last = Recording.load(path).episodes[0].steps[-1]
    assert (last.outcome.value["body"], "\\x1f" in repr(last.result)) == (None, False)
    with pytest.raises(Unsupported, match="not kept"):
        replay(fetch)
