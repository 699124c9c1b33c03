"""Ordinary Playwright code about the network, the console and contexts, for `differential` to run."""

# ruff: noqa: B018, E731
# The value of a bare expression is what gets compared.

import json
import re

from tests.page.differential import script
from tests.support.site import Reply, redirect

HOME = """<!doctype html><title>Shop</title><link rel=icon href=data:,><p id=out></p><p id=jar></p>
<button id=load onclick="show(fetch('/api/items'))">Load</button>
<button id=save onclick="show(fetch('/api/echo', {method: 'POST', body: '{&quot;name&quot;:&quot;Tea&quot;}',
  headers: {'content-type': 'application/json', 'x-mode': 'plain'}}))">Save</button>
<button id=moved onclick="show(fetch('/old'))">Moved</button>
<button id=crash onclick="throw new TypeError('No tea')">Crash</button>
<button id=later onclick="setTimeout(() => console.warn('Later', {cups: 2}), 50)">Later</button>
<form method=post action=/login><input name=user><button>Log in</button></form>
<script>
const show = reply => { out.textContent = "Loading"
  reply.then(each => each.text().then(text => each.status + " " + text))
  .catch(() => "Failed").then(text => out.textContent = text) }
jar.textContent = document.cookie + localStorage.getItem("theme"); console.log("Ready", 1)
</script>"""


def as_json(data, **reply):
    return Reply(json.dumps(data), content_type="application/json", **reply)


def echo(request):
    asked = [request.method, request.query, request.headers.get("x-mode"), request.headers.get("content-type", "")[:19]]
    return as_json([*asked, re.sub(rb"(?m)^--.*", b"", request.body).decode("latin-1")], status=201)


def log_in(request):
    return Reply(
        status=303, headers={"Location": "/me", "Set-Cookie": f"sid={request.form['user'][:3]}K2Lq9Xw4Zp1Vn7; HttpOnly"}
    )


SHOP = {
    "/": HOME,
    "/api/items": as_json(["Tea"], headers=[("X-Total", "1"), ("X-Tag", "a"), ("X-Tag", "b")]),
    "/api/echo": echo,
    "/old": redirect("/api/items"),
    "/logo": Reply(b"\xff\x00\xfe", content_type="image/png"),
    "POST /login": log_in,
    "/me": lambda request: "<h1>" + "".join(re.findall("sid=(...)", request.headers.get("cookie", "")) or ["Nobody"]),
}


@script(SHOP)
async def listeners(page, expect, url, folder):
    said, errors, seen = [], [], []
    page.on("console", lambda message: said.append((message.type, str(message), message.page is page)))
    page.on("pageerror", errors.append)
    for event in ("request", "response", "requestfinished", "requestfailed"):
        page.context.on(event, lambda each, *, event=event: seen.append((event, each.url)))
    response = await page.goto(url)
    response.status_text, response.request.method, response.request.is_navigation_request(), response.frame.url
    async with page.expect_response("**/api/items") as caught:
        await page.click("#load")
    response = await caught.value
    response.ok, response.headers["x-total"], response.request.resource_type, await response.json()
    await response.header_values("X-Tag"), (await response.all_headers())["x-tag"], await response.finished()
    async with page.expect_request(lambda each: each.method == "POST") as caught:
        await page.click("#save")
    request = await caught.value
    request.post_data_json, request.headers["x-mode"], (await request.response()).status, request.failure
    async with page.expect_response(re.compile("items")) as caught:
        await page.click("#moved")
    request = (await caught.value).request
    request.redirected_from.url, request.redirected_from.redirected_to is request
    await (await request.redirected_from.response()).body()  # raises
    async with page.expect_event("pageerror"):
        await page.click("#crash")
    [(error.name, error.message, "onclick" in error.stack) for error in errors]
    async with page.expect_console_message(lambda message: message.type == "warning") as caught:
        await page.click("#later")
    [await each.json_value() for each in (await caught.value).args], (await caught.value).location["url"]
    await page.evaluate("void setTimeout(() => console.info('Soon'), 300)")
    (await page.wait_for_event("console")).text
    async with page.expect_response("**/never", timeout=50):
        await page.click("#crash")  # raises
    said, sorted(seen)
    [each.text for each in await page.console_messages()][-2:], [each.message for each in await page.page_errors()]


@script(SHOP)
async def routes(page, expect, url, folder):
    async def shown(button):
        await page.click(button)
        await expect(page.locator("#out")).not_to_have_text("Loading")
        return await page.inner_text("#out")

    async def with_milk(route):
        response = await route.fetch()
        await route.fulfill(response=response, json=[*await response.json(), "Milk"])

    failed, held = [], []
    page.on("requestfailed", lambda request: failed.append(request.failure))
    _ = await page.route("**/api/items", lambda route: route.fulfill(status=500, body="Down"), times=1)
    await shown("#load"), await shown("#load")
    async with await page.route(re.compile("items"), lambda route: route.abort("connectionreset")):
        failed.append(await shown("#load"))
    failed
    _ = await page.context.route("**/api/items", with_milk)
    await shown("#load")
    change = lambda route, request: route.continue_(headers=request.headers | {"x-mode": "fast"}, post_data={"n": 1})
    _ = await page.context.route(lambda address: "echo" in address, change)
    _ = await page.route("**/api/*", lambda route: route.fallback(url=route.request.url + "?page=2"))
    await shown("#save")
    await page.unroute("**/api/*")
    await page.context.unroute_all()
    _ = await page.route("**/api/items", lambda route: held.append(route))
    async with page.expect_request("**/api/items"):
        await page.click("#load")
    await page.wait_for_timeout(200)
    await page.inner_text("#out")
    await held[0].fulfill(json=[])
    await expect(page.locator("#out")).to_have_text("200 []")
    await held[0].abort()  # raises


@script(SHOP)
async def own_requests_and_contexts(page, expect, url, folder):
    api = page.request
    response = await api.post(f"{url}/api/echo", data={"name": "Té"}, params={"a": True}, headers={"X-Mode": "own"})
    response.status, response.status_text, response.headers["content-type"], await response.json()
    await expect(response).to_be_ok()
    await (await api.put(f"{url}/api/echo", form={"name": "A b", "n": 1})).json()
    file = {"name": "a.txt", "mimeType": "text/plain", "buffer": b"Hello"}
    await (await api.post(f"{url}/api/echo", multipart={"note": "Hi", "file": file})).json()
    await (await api.get(f"{url}/logo")).body(), (await api.get(f"{url}/old")).url
    (await api.get(f"{url}/old", max_redirects=0)).headers["location"]
    await api.get(f"{url}/none", fail_on_status_code=True)  # raises
    await expect(await api.get(f"{url}/none")).to_be_ok()  # raises
    await (await api.post(f"{url}/login", form={"user": "ann"})).text()
    await page.context.add_cookies([{"name": "variant", "value": "blue_2", "url": url}])
    await page.evaluate("localStorage.theme = 'dark'")
    state = await page.context.storage_state(path=folder / "state.json")
    sorted(each["name"] for each in state["cookies"]), state["origins"]
    other = await page.context.browser.new_context(base_url=url, viewport={"width": 500, "height": 400})
    bob = await other.new_page()
    (await bob.goto("/")).status, bob.viewport_size, await bob.inner_text("#jar")
    await bob.fill("[name=user]", "bob")
    await bob.click("text=Log in")
    (await page.goto(f"{url}/me")).ok, await page.inner_text("h1"), await bob.inner_text("h1")
    len(other.pages), len(page.context.pages), await (await other.request.get("/me")).text()
    await other.close()
    twin = await page.context.browser.new_page(storage_state=folder / "state.json")
    (await twin.goto(url)).ok, await twin.inner_text("#jar"), bob.is_closed()
    await twin.context.clear_cookies(name=re.compile("^s"))
    [(each["name"], each["value"]) for each in await twin.context.cookies()]
    await twin.emulate_media(color_scheme="dark")
    await twin.set_content(
        "<style>@media (prefers-color-scheme: dark) { i { display: none } }</style><i>Day</i><b>B</b>"
    )
    _ = await twin.add_style_tag(content="b { display: none }")
    await twin.is_visible("i"), await twin.is_visible("b")
    await twin.context.close()
