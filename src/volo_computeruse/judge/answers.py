"""Whether an answer is the one that a task expects, and no list of guesses."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property

from ..config.task_keys import Answer
from ..core.screen import Screen
from ..core.tree import Element
from ..dom.expect import contains
from ..dom.text import normalize, wording
from .rules import Finding, Rule

_NUMBER = r"\d+(?:[.,]\d+)*"
_SEPARATOR = r"\s*(?:[,;|\n]|\s/\s|\b(?:or|and)\b)\s*"
_MARKS = " \"'`*()[]{}.!?-•$€£¥"


class AnswerJudge:
    def __init__(self, wanted: str | Answer, reference: Sequence[Screen]) -> None:
        self._wanted, self._reference = wanted, reference

    def wrong(self, answer: str, scrub: Callable[[str], str] = str) -> Finding | None:
        """`scrub` removes secrets, before any cut."""
        wanted, quoted = self._wanted, scrub(answer)[:100]
        if isinstance(wanted, str):
            if not contains(answer, wanted, whole_words=True):
                return Finding(Rule.WRONG_ANSWER, answer=quoted, verb="contain", wanted=wanted)
            rival = next(self._rivals(answer, normalize(wanted)), None)
            return Finding(Rule.SEVERAL_ANSWERS, answer=quoted, wanted=wanted, rival=rival) if rival else None
        if wanted.exact and normalize(answer) != normalize(wanted.exact):
            return Finding(Rule.WRONG_ANSWER, answer=quoted, verb="equal", wanted=wanted.exact)
        if wanted.pattern and not re.fullmatch(wanted.pattern, normalize(answer)):
            return Finding(Rule.WRONG_ANSWER, answer=quoted, verb="match", wanted=wanted.pattern)
        return None

    def gist(self, answer: str | None) -> str | None:
        """What the agent may have read on a screen. Of a pattern, that is its first group, or else all."""
        wanted = self._wanted
        if isinstance(wanted, str):
            return wanted
        if found := wanted.pattern and re.fullmatch(wanted.pattern, normalize(answer or "")):
            return found[min(found.re.groups, 1)]
        return wanted.exact

    def _rivals(self, answer: str, wanted: str) -> Iterator[str]:
        """Other things in the answer that could as well be it."""
        answer, wanted = _ungrouped(answer), _ungrouped(wanted)
        text = normalize(answer)
        items = [normalize(item.rpartition(": ")[2]).strip(_MARKS) for item in _items(answer, wanted)]
        if wanted.isdigit():  # it is like too many things, such as a count or an id, so only a list tells
            is_listed = any(re.fullmatch(rf"(?:.*\W)?{wanted}", item) for item in items)
            numbers = re.findall(_NUMBER, text) if re.fullmatch(r"[\W\d]*", text) else items * is_listed
            yield from (each for each in numbers if re.fullmatch(_NUMBER, each) and not contains(each, wanted))
        elif re.search(r"\d", wanted):  # 25.00 is like 18.00, and A-17 like A-1042
            shape = re.sub(r"\d+", lambda _: r"\d+", re.escape(wanted))
            yield from (each for each in re.findall(rf"(?<![\w.]){shape}(?!\d|\.\d)", text) if each != wanted)
        if (item := wanted.strip(_MARKS)) in items:
            yield from (each for each in items if each != item and each in self._alike_on_screen)
        if either := re.search(rf"(\S+) or {re.escape(wanted)}(?!\w)|(?<!\w){re.escape(wanted)},? or (\S+)", text):
            yield either[1] or either[2]

    @cached_property
    def _alike_on_screen(self) -> set[str]:
        """What the reference saw in the answer's place in other rows of a list or a table."""
        alike = set()
        for screen in self._reference:
            texts = [(each, normalize(wording(each))) for each in screen.tree.elements if not each.children]
            places = {_place(each) for each, text in texts if text == self._wanted}
            alike |= {text for each, text in texts if text and places and _place(each) in places}
        return alike


def _ungrouped(text: str) -> str:
    return re.sub(r"(?<=\d),(?=\d{3}\b)", "", text)


def _items(answer: str, wanted: str) -> list[str]:
    """Neither the wanted text nor a number is cut at its own comma."""
    pieces = re.split(rf"({re.escape(wanted)}(?![.,]?\d)|{_NUMBER})|{_SEPARATOR}", answer)
    items = [pieces[0]]
    for kept, after in zip(pieces[1::2], pieces[2::2], strict=True):
        if kept:
            items[-1] += kept + after
        else:
            items.append(after)
    return items


def _place(element: Element) -> str:
    return re.sub(r"(?<!/td)(?<!/th)\[\d+\]", "", element.path)
