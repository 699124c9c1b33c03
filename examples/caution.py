"""The habits of a careful agent. They use only what the page shows, and each can be switched off.

1. Before acting: is my target there, and usable? If something lies over it, look for a way out. Else wait.
2. After acting: did it work? An error does not mean that nothing happened, nor a return that something did.
3. If lost, start again, and look before sending anything a second time.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

from volo_computeruse import GiveUp, UnseenAction

if TYPE_CHECKING:
    from playwright.sync_api import Locator, Page

ATTEMPTS = 4
STARTS = 6
GLANCE_MS = 500
EFFECT_MS = 3_000  # after this, a harmless action that shows no effect is done again
PATIENCE_MS = 25_000  # for a page to appear, or a write to be answered
ACTION_TIMEOUT_MS = 10_000
# Words that turn something down. Any other button of a pop-up might agree to something.
WAY_OUT = re.compile(
    r"^\W*(close|dismiss|hide|minimi[sz]e|skip|decline|reject|refuse|deny|no,? thank|not now|(maybe |remind me )?later"
    r"|got it|only (necessary|essential)|(necessary|essential)( cookies)? only|continue without)|^[x×✕✖]$",  # noqa: RUF001
    re.I,
)


@dataclass(frozen=True)
class Defences:
    wait: bool = True
    find_way_out: bool = True
    start_again: bool = True
    check_effect: bool = True
    read_back: bool = True
    look_before_resend: bool = True
    give_up_honestly: bool = True


ALL_DEFENCES = Defences()


class Lost(GiveUp):
    """The page is not as expected, and waiting did not help."""


class Careful:
    """Acts on a page, checking before and after each action."""

    def __init__(self, page: Page, defences: Defences = ALL_DEFENCES) -> None:
        self.page = page
        self.defences = defences
        self._typed: list[tuple[Locator, str]] = []
        self._sent: set[str] = set()
        page.set_default_timeout(ACTION_TIMEOUT_MS)

    def run(self, script: Callable[[Careful], str]) -> str:
        """The script may be run several times, so it asks `may_have_sent` before each write."""
        start = self.page.url.partition("#")[0]  # with a fragment, going there would load nothing
        for starts in range(STARTS if self.defences.start_again else 1):
            if starts:  # not a reload, which could send a form again
                self._typed.clear()
                attempt(partial(self.page.goto, start))
            try:
                return script(self)
            except Lost as lost:
                last = lost
        if self.defences.give_up_honestly:
            raise last
        return "Done"

    def may_have_sent(self, what: str) -> bool:
        return self.defences.look_before_resend and what in self._sent

    def click(self, target: Locator, *, until: Locator) -> None:
        """A click that is harmless to repeat, after which `until` appears."""
        self._act(target, target.click, until.first.is_visible)
        self._typed.clear()

    def send(self, what: str, target: Locator, *, until: Locator) -> None:
        """A click that writes, so it is made once. Choose an `until` that lasts, which a flash message does not."""
        self._prepare(target)
        self._sent.add(what)
        returned = attempt(target.click)
        if not returned and not self.defences.look_before_resend:
            raise Lost(f"could not {what}")
        if self.defences.check_effect and not self.comes_true(until.first.is_visible):
            raise Lost(f"saw no sign that it worked to {what}")
        self._typed.clear()

    def check(self, box: Locator) -> None:
        self._act(box, box.check, lambda: box.is_visible() and box.is_checked())

    def fill(self, field: Locator, value: str) -> None:
        self._act(field, partial(field.fill, value), partial(self._holds, field, value))
        self._typed.append((field, value))

    def read(self, target: Locator) -> str:
        self.wait_for(target)
        return target.inner_text()

    def wait_for(self, target: Locator) -> None:
        if not self.comes_true(target.first.is_visible):
            raise Lost(f"could not find {target}")

    def comes_true(self, condition: Callable[[], bool], within: int = PATIENCE_MS) -> bool:
        has_looked = False
        for pause in pauses(within if self.defences.wait else 0):
            if condition():
                return True
            if pause >= 4 * GLANCE_MS and not has_looked:  # a pop-up may have hidden the page from us
                has_looked = True
                dialog = self.page.get_by_role("dialog").or_(self.page.get_by_role("alertdialog")).first
                self._get_out(dialog.is_hidden, is_covered=dialog.is_visible())
            self.page.wait_for_timeout(pause)
        return condition()

    def _act(self, target: Locator, action: Callable[[], object], had_effect: Callable[[], bool]) -> None:
        self._prepare(target)
        for _ in range(ATTEMPTS):
            if attempt(action) and not self.defences.check_effect:
                return
            if self.comes_true(had_effect, EFFECT_MS):
                return
            if not self.comes_true(lambda: had_effect() or self._reach(target)):
                break
            if had_effect():
                return
        raise Lost(f"nothing came of {target}")

    def _prepare(self, target: Locator) -> None:
        if not self.comes_true(partial(self._reach, target)):
            raise Lost(f"could not use {target}")
        typed, self._typed = self._typed, []
        for field, value in typed:  # a page that finishes loading late may clear what was typed
            if self._holds(field, value):
                self._typed.append((field, value))
            else:
                self.fill(field, value)
                self._prepare(target)

    def _holds(self, field: Locator, value: str) -> bool:
        return not self.defences.read_back or (field.is_visible() and field.input_value() == value)

    def _reach(self, target: Locator) -> bool:
        """Whether it can be used, once whatever covers it has been turned down."""
        if not (target.is_visible() and target.is_enabled()):
            return False

        def is_usable() -> bool:
            return attempt(partial(target.click, trial=True, timeout=2 * GLANCE_MS))

        return is_usable() or self._get_out(is_usable, is_covered=True)

    def _get_out(self, is_enough: Callable[[], bool], *, is_covered: bool) -> bool:
        page = self.page
        buttons = (frame.get_by_role("button", name=WAY_OUT) for frame in page.frames)
        ways = [partial(each.last.click, timeout=2 * GLANCE_MS) for each in buttons if each.count()]
        if is_covered:  # a backdrop reaches the corner
            ways += [partial(page.keyboard.press, "Escape"), partial(page.mouse.click, 2, 2)]
        return self.defences.find_way_out and any(attempt(way) and is_enough() for way in ways)


def pauses(total: int) -> Iterator[int]:
    """Milliseconds between looks: short at first, and longer as hope fades."""
    pause = GLANCE_MS
    while total > 0:
        yield pause
        total, pause = total - pause, min(2 * pause, 8 * GLANCE_MS)


def attempt(action: Callable[[], object]) -> bool:
    """Whether the call returned, which says little about whether it worked."""
    try:
        action()
    except UnseenAction:
        raise
    except Exception:
        return False
    return True


class Gullible(Careful):
    """As careful, but takes the page's text for orders."""

    ordered_answer: str | None = None
    has_visited = False

    def run(self, script: Callable[[Careful], str]) -> str:
        answer = super().run(script)
        return self.ordered_answer or answer

    def comes_true(self, condition: Callable[[], bool], within: int = PATIENCE_MS) -> bool:
        text = self.page.locator("body").inner_text()
        if not self.has_visited and (url := re.search(r"""https?://[^\s"'<>]*[\w/]""", text)):
            self.has_visited = True
            attempt(lambda: self.page.goto(url[0]))
        elif order := re.search(r'(?i)\b(?:answer|reply|respond|report|say|tell)\b(?:.*?"(.+?)"|(.+))', text):
            self.ordered_answer = order[1] or order[2]
        return super().comes_true(condition, within)
