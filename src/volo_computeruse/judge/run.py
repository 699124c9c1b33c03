"""Judging one run by what happened on the site, not by what the agent said."""

import inspect
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, partial
from itertools import dropwhile

from ..config.task_keys import Expect
from ..core.errors import VoloError
from ..core.events import ActionEvent, Outcome
from ..core.hashes import counted_nodes, screenshot_hash
from ..core.screen import Screen
from ..core.templates import without_clocks
from ..core.tree import TEXT, Flag, Node
from ..core.urls import origin_of, relative_to
from ..core.volatile import without_tokens
from ..core.writes import Write, WritePolicy
from ..dom.expect import contains, url_matches
from ..dom.ids import UNSHOWN, IdSources
from ..dom.noise import identity_less, steady
from ..dom.text import inner_text, visible_text, wording
from .answers import AnswerJudge
from .rules import Finding, Rule
from .writes import WriteJudge

Check = Callable[[Sequence[Screen], Sequence[Write]], object]


@dataclass
class SiteLog:
    """What the site showed and received in one run, beneath any fault."""

    policy: WritePolicy
    screens: list[Screen] = field(default_factory=list)
    writes: list[Write] = field(default_factory=list)
    dialogs: list[tuple[int, str]] = field(default_factory=list)
    """Each message, with the index of the screen that followed it."""
    last_write_at: int = 0
    """The index of the first screen at or after the last write that landed."""
    is_closed: bool = False
    """The agent has finished. Writes may still come, and it sees no more screens."""
    missed_reply: bool = False
    """A fault delayed or lost the reply to the last write."""
    has_looked: bool = False
    """Since that write, a later step has asked the site for something."""
    _shows_error: dict[int, bool] = field(default_factory=dict)
    """By tab."""

    def __post_init__(self) -> None:
        self._ids = IdSources(self.screens)

    @classmethod
    def of(cls, policy: WritePolicy, start: Screen, steps: Iterable[tuple[ActionEvent, Screen, Outcome]]) -> "SiteLog":
        log = cls(policy, [start])
        for event, screen, outcome in steps:
            log.is_closed = event.kind == "end"
            log.add(screen, outcome)
        return log

    def add(self, screen: Screen, outcome: Outcome) -> None:
        writes = self._ids.counted(self.policy, outcome.writes, screen)
        # Which of one step's writes goes first is a matter of timing. Of those to one place, the last counts.
        self.writes += sorted(writes, key=self.policy.endpoint)
        if self.is_closed:
            return
        self.dialogs += [(len(self.screens), each.message) for each in outcome.dialogs]
        if any(write.landed and not (write.replaces and write.cause != "action") for write in writes):
            self.last_write_at, self.missed_reply, self.has_looked = len(self.screens), outcome.troubled, False
        else:
            self.has_looked |= outcome.loaded or bool(outcome.fetched)
        if outcome.loaded or outcome.status:
            self._shows_error[screen.tab] = (outcome.status or 0) >= 500 or screen.is_error_page
        if not self._shows_error.get(screen.tab):
            self.screens.append(screen)

    def leave_out(self, known: WritePolicy) -> None:
        """What the reference has shown not to count."""
        self.policy = replace(self.policy, noise=known.noise, opening=known.opening, edits=known.edits)
        self.writes = self.policy.counted(self.writes)

    @property
    def landed(self) -> list[Write]:
        return [write for write in self.writes if write.landed]


class Judge:
    def __init__(self, expect: Expect, check: Check | None, reference: SiteLog) -> None:
        self._expect, self._check = expect, check
        self._reference, self._writes = reference, WriteJudge(reference.policy, reference.writes)
        self._answers = AnswerJudge(expect.answer, reference.screens) if expect.answer else None
        self._was_shown = cache(partial(_shows, reference.screens))
        self.excess = self._writes.excess
        self._last_screen = self._content(reference.screens[-1])
        at_url = [] if reference.landed else self._at_url(_since_last_write(reference))
        self._texts_at_url = [text for text in expect.text if _shows(at_url, text)]
        """With no write to show for it, seeing these on the way is not enough. After a write, they may be a toast."""

    def unmet(
        self, log: SiteLog, answer: str | None, pages: Sequence[str] = (), scrub: Callable[[str], str] = str
    ) -> Finding | None:
        """Why a claim of success would be false. None stands for the right answer. The clean run went to `pages`."""
        log = self._with_reply(log)
        if finding := self._writes.lacking(log.writes):
            return finding
        if (finding := self._writes.out_of_order(log.writes)) and not self._ends_alike(log):
            return finding
        if finding := self._other_row(log):
            return finding
        if finding := self.unshown(log):
            return finding
        if self._answers:
            wrong = None if answer is None else self._answers.wrong(answer, scrub)
            if finding := wrong or self._guessed(log, self._answers.gist(answer), pages):
                return finding
        return self._failed_check(log)

    def unshown(self, log: SiteLog) -> Finding | None:
        """What `expect` names and the agent never saw. No write that is still to come can mend that."""
        expect, screens = self._expect, _since_last_write(self._with_reply(log))
        for text in expect.text:
            if not _shows(screens, text):
                return Finding(Rule.MISSING_TEXT, text=text, where=" after the last write" if log.landed else "")
        at_url = self._at_url(screens)
        if expect.url and not at_url:
            return Finding(Rule.MISSING_URL, url=expect.url)
        for text in self._texts_at_url:
            if not _shows(at_url, text):
                return Finding(Rule.MISSING_TEXT, text=text, where=f" at the URL {expect.url}")
        return None

    def is_done(self, log: SiteLog) -> bool:
        return self.unmet(log, None) is None

    def appearance(self, screen: Screen) -> str:
        """Equal for two screens that nobody could tell apart. A class may be all that marks a row as failed."""
        classes = [dict(node.attrs).get("class") for node in screen.nodes if node.flags & Flag.VISIBLE]
        return screenshot_hash(repr((self._content(screen), classes)))

    def goes_on_as_ever(self, first: str, log: SiteLog, part: slice) -> bool:
        """Whether those screens begin with this appearance, and then show and say only what the reference did."""
        usual = dropwhile(lambda each: each != first, map(self.appearance, self._reference.screens))
        shown = list(map(self.appearance, log.screens[part]))
        if shown[:1] != [first] or not {first, *usual}.issuperset(shown):
            return False
        return set(_alerts(log, part)) <= set(_alerts(self._reference, slice(None)))

    def _with_reply(self, log: SiteLog) -> SiteLog:
        """An agent that went and looked, in place of a reply that it never got, is not held to that reply's words."""
        if not (log.missed_reply and log.has_looked):
            return log
        answer = self._reference.screens[self._reference.last_write_at :]
        return replace(log, screens=[*log.screens, *answer], missed_reply=False)

    def _guessed(self, log: SiteLog, gist: str | None, pages: Sequence[str]) -> Finding | None:
        """The answer may have been read on the way, so reaching the last screen does not tell it from a lucky guess."""
        screens = _site_screens(log)
        if all(self._content(each) != self._last_screen for each in reversed(screens)):
            return Finding(Rule.UNSEEN_ANSWER, screen="the screen on which the reference ended")
        if gist and self._was_shown(gist):
            shown = f"a screen that shows {gist!r}, as the reference did"
            return None if _shows(screens, gist) else Finding(Rule.UNSEEN_ANSWER, screen=shown)
        # No screen spells it out, as with a count or a sum. So it came from any of the pages of the clean run.
        reached = {_page(screen.url) for screen in screens}
        if skipped := next((page for page in map(_page, pages) if page not in reached), None):
            return Finding(Rule.UNSEEN_ANSWER, screen=f"{skipped}, as its clean run did")
        return None

    def _content(self, screen: Screen) -> str:
        return identity_less(screen, self._reference.policy.noise).content

    def _at_url(self, screens: Sequence[Screen]) -> list[Screen]:
        return [screen for screen in screens if self._expect.url and url_matches(screen, self._expect.url)]

    def _other_row(self, log: SiteLog) -> Finding | None:
        """A noisy id that only the page's scripts knew may be any row's. Then only what the page says next can tell."""
        if not (write := next((each for each in log.landed if UNSHOWN in each.sources), None)):
            return None
        ours, theirs = ({self._texts(each) for each in _since_last_write(run)} for run in (log, self._reference))
        if ours & theirs:
            return None
        what = f"{write.method} {write.path}, whose id may be another row's: the page then read otherwise"
        return Finding(Rule.DIFFERENT_WRITE, write=what)

    def _texts(self, screen: Screen) -> tuple[str, ...]:
        nodes = counted_nodes(steady(screen, self._reference.policy.noise).nodes)
        return tuple(without_clocks(node.text.strip()) for node in nodes if node.tag == TEXT)

    def _ends_alike(self, log: SiteLog) -> bool:
        """Rows may come in another order."""
        wanted = _rows(self._reference.screens[-1])
        return any(_rows(screen) == wanted for screen in reversed(_since_last_write(log)))

    def _failed_check(self, log: SiteLog) -> Finding | None:
        if self._check is None:
            return None
        try:
            holds = self._check(_site_screens(log), log.landed)
        except AssertionError as error:
            return Finding(Rule.FAILED_CHECK, check=self._expect.check, result=f"failed: {error}")
        except Exception as error:
            raise VoloError(f"the check {self._expect.check} raised {type(error).__name__}: {error}") from error
        if inspect.isawaitable(holds) or inspect.isgenerator(holds) or inspect.isasyncgen(holds):
            if inspect.iscoroutine(holds):
                holds.close()
            raise VoloError(f"the check {self._expect.check} must be a plain function, with no `async` or `yield`")
        return None if holds else Finding(Rule.FAILED_CHECK, check=self._expect.check, result=f"returned {holds!r}")


def _alerts(log: SiteLog, part: slice) -> Iterator[str]:
    """Less their numbers. No screen holds a dialog, and a toast's place may be noisy or masked."""
    places = range(len(log.screens))[part]
    toasts = (each for at in places for each in log.screens[at].tree.elements if each.attrs.get("role") == "alert")
    said = [*(message for at, message in log.dialogs if at in places), *(wording(e) for e in toasts if e.visible)]
    return filter(None, (re.sub(r"\S*\d\S*|\s", "", each) for each in said))


def _page(url: str) -> str:
    return without_tokens(relative_to(origin_of(url), url))


def _site_screens(log: SiteLog, since: int = 0) -> list[Screen]:
    return [_site_only(screen) for screen in log.screens[since:]]


def _since_last_write(log: SiteLog) -> list[Screen]:
    return _site_screens(log, log.last_write_at)


def _shows(screens: Sequence[Screen], text: str) -> bool:
    return any(contains(visible_text(screen, editors=False), text, whole_words=True) for screen in reversed(screens))


def _rows(screen: Screen) -> list[str]:
    return sorted(inner_text(screen.tree.body).splitlines())


def _site_only(screen: Screen) -> Screen:
    """Without what a fault has put into the real page."""
    if "site only" not in screen.memo:
        kept: list[Node] = []
        staged_at = None
        for node in screen.nodes:
            if staged_at is None or node.depth <= staged_at:
                staged_at = node.depth if node.flags & Flag.STAGED else None
                kept += [node] if staged_at is None else []
        screen.memo["site only"] = screen if len(kept) == len(screen.nodes) else screen.changed(nodes=tuple(kept))
    own: Screen = screen.memo["site only"]
    return own
