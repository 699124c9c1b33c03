"""A careful agent with no script: it looks at the page, picks one move, and looks again."""

from __future__ import annotations

from collections import Counter
from collections.abc import Awaitable, Callable
from functools import partial
from typing import TYPE_CHECKING

from caution import ATTEMPTS, EFFECT_MS, LOADING_MS, POLL_MS
from shop.purchase import COUPON, DELIVERY

from volo_computeruse import GiveUp, UnseenAction

if TYPE_CHECKING:
    from playwright.async_api import Page

Move = tuple[str, Callable[[], Awaitable[object]]]


async def looker(page: Page, goal: str) -> str:
    tries: Counter[str] = Counter()
    last_move, waited = "", 0
    while waited <= LOADING_MS:
        await page.wait_for_load_state()
        if await page.locator("#total").count():
            return f"Paid {await page.locator('#total').inner_text()}"
        move = await _choose(page)
        # The same move again may only mean that the site has not answered yet.
        if move is None or (move[0] == last_move and waited < EFFECT_MS):
            await page.wait_for_timeout(POLL_MS)
            waited += POLL_MS
            continue
        (last_move, action), waited = move, 0
        tries[last_move] += 1
        if tries[last_move] > ATTEMPTS:
            raise GiveUp(f"no progress from: {last_move}")
        try:
            await action()
        except UnseenAction:
            raise
        except Exception:
            continue  # the next look shows whether it worked
    raise GiveUp("the page shows nothing to act on")


async def _choose(page: Page) -> Move | None:
    if await page.locator("[aria-busy=true]").count():
        return None
    if await page.get_by_role("dialog").count():
        return "close the dialog", partial(page.keyboard.press, "Escape")
    if "503" in await page.title():
        return "reload", page.reload
    for label, value in {"Coupon": COUPON, **DELIVERY}.items():
        field = page.get_by_label(label)
        if await field.count() and await field.input_value() != value:
            return f"fill {label}", partial(field.fill, value)
    # Where a page offers two of these, the earlier is the one to take.
    for name in ("Place order", "Apply", "Check out", "View cart", "Add to cart", "Blue mug"):
        for target in (page.get_by_role("button", name=name), page.get_by_role("link", name=name)):
            if await target.count():
                return f"click {name}", target.click
    return None
