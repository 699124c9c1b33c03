"""An agent takes a Playwright page and a goal; returning claims success.

This one only reads. For one that fills in a form and gets SHIP, see `careful` in what `volo init demo` writes.
"""

from __future__ import annotations

from contextlib import suppress
from typing import TYPE_CHECKING

from volo_computeruse import GiveUp, PageError

if TYPE_CHECKING:
    from playwright.sync_api import Page

SHOWN = ""


def run(page: Page, goal: str) -> str:
    start, shown = page.url, page.get_by_text(SHOWN, exact=True).filter(visible=True).first
    for _ in range(6):
        with suppress(PageError):
            page.goto(start)  # a step, at which the gate can throw trouble
            shown.wait_for()
            return shown.text_content() or ""
    raise GiveUp("the page did not open")
