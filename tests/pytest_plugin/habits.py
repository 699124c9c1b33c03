"""A suite with ordinary habits, which `test_habits` runs in plain Playwright, while recording and offline.

Its sync form is this source without `async` and `await`. Tests whose names end in `fails` are meant to.
"""

import random
from uuid import uuid4

import pytest
from playwright.async_api import Locator, expect


@pytest.fixture
def name():
    return f"user{uuid4().hex[:8]}"


async def log_in(page, name):
    await page.goto("/")
    await page.locator("[name=user]").fill(name)
    await page.get_by_role("button", name="Log in").click()


async def test_listeners_and_routes(page):
    said, errors = [], []
    page.on("console", lambda message: said.append(message.text))
    page.on("pageerror", lambda error: errors.append(error.message))
    await page.route("**/api/echo", lambda route: route.fulfill(json={"saved": True}))
    await page.goto("/")
    async with page.expect_response("**/api/items") as loaded, page.expect_request("**/api/echo") as saved:
        await page.click("#load")
        await page.click("#save")
    await page.click("#crash")
    assert await (await loaded.value).json() == ["Tea"]
    assert (await saved.value).post_data_json == {"name": "Tea"}
    await expect(page.locator("#out")).to_have_text('200 {"saved":true}')
    assert (said, errors) == (["Ready 1"], ["No tea"])
    assert isinstance(page.locator("p"), Locator)


async def test_two_users_with_new_names(page, new_context, browser, base_url, name):
    other = f"guest{random.randint(10**6, 10**7)}"
    await expect(await page.request.post("/users", data={"name": name})).to_be_ok()
    await expect(await page.request.post("/users", data={"name": other})).to_be_ok()
    guest = await (await new_context()).new_page()
    await log_in(page, name)
    await log_in(guest, other)
    again = await browser.new_page(storage_state=await page.context.storage_state())
    await again.goto(f"{base_url}/me")
    assert [await each.inner_text("h1") for each in (page, guest, again)] == ["use", "gue", "use"]
    assert [each["name"] for each in await guest.context.cookies()] == ["sid"]


async def test_soft_fails(page):
    await page.goto("/me")
    await expect.soft(page).to_have_title("Shop", timeout=50)
    await expect.soft(page.locator("h1")).to_have_text("Somebody", timeout=50)
    print("It went on")
