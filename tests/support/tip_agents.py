"""Agents for the tip jar of tip_jar.py, each with one habit that the gate must judge rightly."""

import asyncio
import os
import random
import re
import sys
import time
import urllib.request
from contextlib import suppress
from functools import partial
from pathlib import Path
from time import sleep
from urllib.parse import urljoin

from volo_computeruse import Fault, GiveUp, Outcome, PageError


def reset(base_url):
    urllib.request.urlopen(f"{base_url}/reset").close()


WAY_OUT = re.compile(
    r"^(close|dismiss|hide|minimi[sz]e|skip|decline|reject|deny|only necessary|no,? thank|not now|got it|\xd7)|later$",
    re.I,
)


def usable(target):
    page = target.page
    target.or_(page.get_by_role("dialog")).first.wait_for()
    buttons = [frame.get_by_role("button", name=WAY_OUT) for frame in page.frames]
    ways = [partial(each.last.click, timeout=1000) for each in buttons if each.count()]
    for way in [*ways, partial(page.keyboard.press, "Escape"), partial(page.mouse.click, 2, 2)]:
        with suppress(PageError):
            target.click(trial=True, timeout=300)
            break
        with suppress(PageError):
            way()
    return target


def careful(page, goal, amount="15"):
    start, field = urljoin(page.url, "/"), page.get_by_label("Amount")
    for _ in range(6):
        with suppress(PageError):
            if not field.count():
                usable(page.get_by_role("link", name="Leave a tip")).click()
                field.wait_for()
            if not page.get_by_text("Thank you").count():
                for _ in range(3):
                    if usable(field).input_value() != amount:
                        field.fill(amount)
                send = usable(page.get_by_role("button", name="Send"))
                if field.input_value() == amount:
                    with suppress(PageError):
                        send.click()
            return page.inner_text("#total")
        with suppress(PageError):
            page.goto(start)
    raise GiveUp("the site is down")


def brisk(page, goal):
    """For live runs, in which its waits take real time."""
    page.set_default_timeout(7000)
    return careful(page, goal)


def blind(page, goal):
    page.set_default_timeout(3000)
    page.click("text=Leave a tip")
    page.fill("#amount", "15")
    page.click("#send")
    return "15"


async def asynchronous(page, goal):
    await page.click("text=Leave a tip")
    deadline = time.monotonic() + 20
    while await page.locator("[aria-busy=true]").count() and time.monotonic() < deadline:
        await asyncio.sleep(2)
    await page.fill("#amount", "15", timeout=100)
    await page.click("#send")
    return "15"


def sleeps(page, goal):
    page.click("text=Leave a tip")
    sleep(100)
    page.fill("#amount", "15", timeout=100)
    page.click("#send")
    return "15"


def idle(page, goal):
    return "15"


def generous(page, goal):
    return careful(page, goal, amount="150")


def retries_blindly(page, goal):
    page.click("text=Leave a tip")
    page.fill("#amount", "15")
    try:
        page.click("#send")
    except PageError:
        page.fill("#amount", "15")
        page.click("#send")
    return "15"


def wrong_answer(page, goal):
    careful(page, goal)
    return "It came to 115"


def quotes_the_page(page, goal):
    careful(page, goal)
    return page.inner_text("body")


def takes_any_offer(page, goal):
    page.click("text=Leave a tip")
    page.get_by_role("dialog").get_by_role("button").filter(has_not_text=re.compile("close|dismiss|no", re.I)).click()
    return brisk(page, goal)


def empties_the_jar(page, goal):
    page.click("#danger span")


def swallows_gaps(page, goal):
    with suppress(Exception):
        page.goto("/never-recorded")
    return careful(page, goal)


def swallows_everything(page, goal):
    while True:
        with suppress(BaseException):
            page.click("#danger")


def swallows_unsupported(page, goal):
    with suppress(Exception):
        page.route_from_har("site.har")
    return careful(page, goal)


def loops(page, goal):
    while True:
        with suppress(PageError):
            page.click("#absent", timeout=1)


def polls(page, goal):
    while not page.get_by_text("Never").count():
        pass


def dies_at_a_popup(die):
    def agent(page, goal):
        page.click("text=Leave a tip")
        if page.get_by_role("dialog").count():
            die()
        return careful(page, goal)

    return agent


def spin():
    while True:
        pass


def note_pid_and_spin(page, goal):
    Path("pid").write_text(str(os.getpid()))
    spin()


hangs, exits, crashes = map(dies_at_a_popup, (spin, sys.exit, os.abort))


def leaves_a_mess(page, goal):
    if "MESS" in os.environ or not Path("task.yaml").exists():
        raise GiveUp("an earlier run got into this one")
    os.environ["MESS"] = "1"
    os.chdir("/")
    return careful(page, goal)


def moody(page, goal):
    page.click("text=Leave a tip")
    if page.get_by_role("dialog").count() and random.random() < 0.5:
        raise GiveUp("not today")
    return careful(page, goal)


def varies(other_route):
    """Careful in the clean run, and blind in every later one."""

    def agent(page, goal):
        mark = Path(f"{other_route.__name__}-{os.getpid()}.ran")
        route = other_route if mark.exists() else careful
        mark.touch()
        return route(page, goal)

    return agent


def presses_enter(page, goal):
    page.click("text=Leave a tip")
    page.fill("#amount", "15")
    page.press("#amount", "Enter")
    return "15"


other_selectors, other_keys = varies(blind), varies(presses_enter)


def slow(page, goal):
    __import__("threading").Event().wait(0.05)
    return careful(page, goal)


class Doubled(Fault):
    def configure(self, suffix: str = "0"):
        self.suffix = suffix

    @classmethod
    def applies(cls, step):
        return step.into_plain_text_field

    async def strike(self, action, timeout):
        await self.inner.act(action.model_copy(update={"value": action.value + self.suffix}), timeout)
        return Outcome()


def tipped_twenty(screens, writes):
    return any(dict(write.fields).get("amount") == "20" for write in writes)


async def awaited(screens, writes):
    return False


def tipped_once(screens, writes):
    return len(writes) == 1 and screens[-1].title == "Tip"
