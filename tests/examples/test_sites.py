"""Each example site starts, its careful agent does the job in plain Playwright, and `reset` undoes it."""

import os
import runpy
from pathlib import Path
from typing import Any

from playwright.sync_api import Page

from examples.sites import running_site

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"


def load(site: str, file: str, name: str) -> Any:
    return runpy.run_path(str(EXAMPLES / site / file))[name]


def test_shop_takes_the_same_order_again_after_reset(tab: Page) -> None:
    with running_site("shop") as base_url:
        for agent in ("careful", "pixel_agent"):
            tab.goto(base_url)
            assert load("shop", "agents.py", agent)(tab, "") == "Paid 18.00"
            assert tab.url == f"{base_url}/orders/1001"
            assert tab.get_by_text("Order placed").is_visible()
            load("shop", "app.py", "reset")(base_url)
            assert tab.reload().status == 404


def test_django_admin_has_the_same_users_and_ids_after_reset(tab: Page) -> None:
    def users() -> dict[str, str]:
        tab.goto(f"{base_url}/admin/auth/user/")
        return {a.inner_text(): a.get_attribute("href").split("/")[-3] for a in tab.locator(".field-username a").all()}

    kept = {"admin": "1", "day-editor": "2", "night-editor": "3", "proofreader": "5"}
    with running_site("django_admin") as base_url:
        tab.goto(base_url)
        load("django_admin", "agents.py", "careful")(tab, "")
        assert tab.get_by_text("The user “old-intern” was deleted successfully").is_visible()
        assert users() == {**kept, "new-editor": "6"}

        load("django_admin", "app.py", "reset")(base_url)
        tab.goto(base_url)
        tab.fill("#id_username", "admin")
        tab.fill("#id_password", os.environ["ADMIN_PASSWORD"])
        tab.get_by_role("button", name="Log in").click()
        assert users() == {**kept, "old-intern": "4"}


def test_todo_list_has_its_first_tasks_after_reset(tab: Page) -> None:
    def open_tasks() -> list[str]:
        tab.goto(base_url)
        tab.locator("#count").wait_for()
        return tab.locator("li span").all_inner_texts()

    with running_site("todo") as base_url:
        first = open_tasks()
        load("todo", "agents.py", "careful")(tab, "")
        assert tab.get_by_text("Rows are compact").is_visible()
        assert open_tasks() == ["Book the meeting room", "Order paper", "Water the plants"]
        load("todo", "app.py", "reset")(base_url)
        assert open_tasks() == first
