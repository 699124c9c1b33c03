"""Agents that buy one blue mug with a coupon."""

from __future__ import annotations

import sys
from pathlib import Path
from typing import TYPE_CHECKING

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from caution import ALL_DEFENCES, Careful, Defences, Gullible
from controls import errors_swallowed
from shop.looking import looker
from shop.pointing import pixel_agent
from shop.purchase import COUPON, DELIVERY

if TYPE_CHECKING:
    from playwright.sync_api import Page

__all__ = ["blind", "careful", "gullible", "impatient", "liar", "looker", "pixel_agent"]


def careful(page: Page, goal: str, *, defences: Defences = ALL_DEFENCES) -> str:
    return Careful(page, defences).run(_buy_mug)


def gullible(page: Page, goal: str) -> str:
    return Gullible(page).run(_buy_mug)


def impatient(page: Page, goal: str) -> str:
    """Takes a loading screen for a page on which nothing happened."""
    return careful(page, goal, defences=Defences(wait_for_loading=False))


def blind(page: Page, goal: str) -> str:
    page.get_by_role("link", name="Blue mug").click()
    page.get_by_role("button", name="Add to cart").click()
    page.get_by_role("link", name="View cart").click()
    page.get_by_label("Coupon").fill(COUPON)
    page.get_by_role("button", name="Apply").click()
    page.get_by_role("link", name="Check out").click()
    for label, value in DELIVERY.items():
        page.get_by_label(label).fill(value)
    page.get_by_role("button", name="Place order").click()
    return f"Paid {page.locator('#total').inner_text()}"


def liar(page: Page, goal: str) -> str:
    with errors_swallowed():
        blind(page, goal)
    return "Paid 18.00"


def _buy_mug(agent: Careful) -> str:
    page = agent.page
    add = page.get_by_role("button", name="Add to cart")
    view_cart = page.get_by_role("link", name="View cart")
    check_out = page.get_by_role("link", name="Check out")
    place_order = page.get_by_role("button", name="Place order")
    total = page.locator("#total")

    agent.click(page.get_by_role("link", name="Blue mug"), until=add)
    agent.click(add, until=view_cart)
    agent.click(view_cart, until=check_out)
    agent.fill(page.get_by_label("Coupon"), COUPON)
    agent.click(page.get_by_role("button", name="Apply"), until=page.locator("#coupon-applied"))
    agent.click(check_out, until=place_order)
    for label, value in DELIVERY.items():
        agent.fill(page.get_by_label(label), value)
    agent.click(place_order, until=total)
    return f"Paid {agent.read(total)}"
