"""Where in its task a run is, which is what faults are placed by."""

import re
from collections import Counter
from collections.abc import Hashable, Sequence, Set
from dataclasses import replace
from typing import Protocol
from weakref import WeakKeyDictionary

from ..core.events import ActionEvent, press_of
from ..core.hashes import screenshot_hash
from ..core.messages import UNSEEN
from ..core.screen import Screen
from ..core.tree import Element, Flag
from ..core.urls import relative_to
from ..core.volatile import without_tokens
from ..core.writes import Write
from ..dom.text import wording
from ..faults import CleanStep, Scene
from ..faults.pointer import CLICKS, aim_of
from ..judge.run import Judge, SiteLog
from ..redaction.redactor import TEXT_ENTRY, field_of
from ..replay.keys import alias_of, key_of
from ..store.recording import Episode
from .evidence import is_shown_later
from .referee import Moment, Referee
from .step_requests import fetched_write, fetches, polls_in
from .task_recording import TaskRecording

_RECORDED_STEPS: WeakKeyDictionary[TaskRecording, dict[Hashable, tuple[Moment, SiteLog]]] = WeakKeyDictionary()


class Route:
    """Follows one run along the clean run's steps."""

    def __init__(self, clean: Sequence[CleanStep] = ()) -> None:
        self._clean, self._followed, self._strays = clean, set[int](), 0
        self.recorded: TaskRecording | None = None
        """Knows what an action does that the clean run never made."""

    @property
    def steps(self) -> Sequence[CleanStep]:
        return self._clean

    @property
    def pages(self) -> list[str]:
        """The addresses that the clean run went to."""
        return [step.url_after for step in self._clean if step.url_after != step.url_before]

    def follow(self, scene: Scene, action: ActionEvent, screen: Screen, log: SiteLog, *, made: bool) -> None:
        clean = self._clean
        upcoming = clean[scene.progress] if scene.progress < len(clean) else None
        scene.advanced = upcoming is not None and _same(upcoming.action, action) and (made or upcoming.failed)
        scene.progress += scene.advanced
        latest = clean[scene.progress - 1] if scene.progress else None
        scene.expected = latest if latest and _same(latest.action, action) else None
        scene.stands_in_for = ()
        if made and clean and not (scene.expected or scene.disturbed):  # an agent that varies, not one that recovers
            self._stray(scene, action, screen, log)
        self._strays = 0 if scene.advanced else self._strays + 1
        self._followed.add(scene.progress)

    def lands(self, number: int) -> bool:
        return self._clean[number - 1].landed

    def _stray(self, scene: Scene, action: ActionEvent, screen: Screen, log: SiteLog) -> None:
        """Find the step that this action does in another way, or else those that would have come by now."""
        ahead = {n: step for n, step in enumerate(self._clean, 1) if n not in self._followed}
        if number := next((n for n, step in ahead.items() if _alike(step, action, screen.url)), None):
            scene.progress, scene.advanced, scene.expected = number, True, ahead[number]
            return
        known = scene.expected = self._known(action, screen, log)
        if known and known.landed and (number := next((n for n, step in ahead.items() if step.landed), None)):
            scene.progress, scene.advanced = number, True
            return
        by_now = range(scene.progress + 1, scene.progress + self._strays + 2)
        scene.stands_in_for = [n for n in by_now if n in ahead and not (known and ahead[n].landed)]

    def _known(self, action: ActionEvent, screen: Screen, log: SiteLog) -> CleanStep | None:
        if (recorded := self.recorded) is None:
            return None
        if recorded not in _RECORDED_STEPS:
            episodes = reversed(recorded.recording.episodes)  # so that the earliest wins
            _RECORDED_STEPS[recorded] = dict(
                step for each in episodes for step in _recorded_steps(each, recorded)[::-1]
            )
        found = _RECORDED_STEPS[recorded].get(_place(action, screen, log))
        return _clean_step(*found, recorded.judge) if found else None


class RecordedRoutes(Route):
    """For an agent that has no clean run of its own: a fault can strike wherever the recording says that it could."""

    def follow(self, scene: Scene, action: ActionEvent, screen: Screen, log: SiteLog, *, made: bool) -> None:
        scene.expected = self._known(action, screen, log)


class Watched(Protocol):
    moments: list[Moment]
    site: SiteLog


def clean_steps(run: Watched, judge: Judge) -> list[CleanStep]:
    steps, met = [], Counter[Hashable]()
    polls = polls_in(*(moment.outcome for moment in run.moments))
    for moment in (each for each in run.moments if each.action.is_step):
        met[what := _what_and_where(moment)] += 1
        identity = screenshot_hash(repr((what, met[what])))[:8]
        step, screens, at = _clean_step(moment, run.site, judge, polls), run.site.screens, moment.screens_before
        write = step.form_sent or step.fetched_write
        is_shown = write is not None and is_shown_later(write, screens[:at], screens[at:])
        steps.append(replace(step, identity=identity, is_shown_later=is_shown))
    return steps


def _what_and_where(moment: Moment) -> Hashable:
    """By the element itself, since selectors get rewritten and paths shift when a site is recorded again."""
    action, screen = moment.action, moment.before
    page = action.value if action.kind == "navigate" else screen.url
    path = re.sub(r"\d+", "0", without_tokens(relative_to(screen.origin, page)).partition("?")[0])
    if element := screen.tree.at(action.element):
        named = (element.attrs.get(name) for name in ("name", "aria-label", "placeholder"))
        label = next(filter(None, named), None) or _own_words(element)
        return path, action.kind, element.tag, re.sub(r"[\d\s]+", "", label)
    return path, action.kind, action.value if action.kind == "key" else ""


def _own_words(element: Element) -> str:
    return "" if any(each.has(Flag.MASKED) for each in element.lineage()) else wording(element)[:80]


def acting_scripts(referee: Referee, judge: Judge) -> list[tuple[int, CleanStep]]:
    """The calls of `evaluate` that did a step's work, each with the number of the step after it."""
    scripts = (moment for moment in referee.moments if moment.action.kind == "evaluate")
    return [
        (moment.step + 1, step)
        for moment in scripts
        if (step := _clean_step(moment, referee.site, judge)).loaded
        or (step.requested and step.landed)
        or any(press_of(each).element for each in moment.outcome.pressed)
    ]


def _clean_step(moment: Moment, site: SiteLog, judge: Judge, polls: Set[str] = frozenset()) -> CleanStep:
    action, before, after, outcome = moment.action, moment.before, moment.after or moment.before, moment.outcome
    field = field_of(action, after) if action.kind in TEXT_ENTRY else None
    is_secret = "<secret:" in action.value or action.value.startswith("<password:")
    so_far = replace(site, screens=site.screens[: moment.screens_before], writes=site.writes[: moment.writes_before])
    writes = list(filter(_is_noticed, site.policy.counted(outcome.writes)))
    by_fetch = fetched_write(outcome, after, site.policy)
    return CleanStep(
        action=action,
        url_before=before.url,
        url_after=after.url,
        failed=outcome.failure is not None,
        changed=_is_noticeable(moment),
        loaded=outcome.loaded,
        requested=bool(outcome.fetched) or any(write.channel in ("document", "fetch", "beacon") for write in writes),
        wrote=any(map(_is_noticed, moment.writes)),
        landed=any(write.landed for write in writes),
        into_plain_text_field=bool(
            field and field.is_text_field and not field.has(Flag.SECRET) and not is_secret and before.url == after.url
        ),
        clicks_in_view=action.kind in CLICKS and aim_of(action, before) is not None,
        task_done=judge.is_done(so_far),
        opened_tabs=tuple(tab for tab in after.tabs if all(tab.id != earlier.id for earlier in before.tabs)),
        writes=tuple(writes),
        dialogs=outcome.dialogs,
        fetches=fetches(outcome, before, after, site.policy, polls),
        fetched_write=by_fetch,
        timeout=moment.timeout,
        shows=judge.appearance(after) if by_fetch else "",
        is_harmless_twice=bool(writes) and all(site.policy.may_repeat(each) or _logs_in(each) for each in writes),
    )


def _logs_in(write: Write) -> bool:
    """A form that sets a password asks for it twice, or is not at such an address."""
    passwords = sum(value.startswith(("<secret:", "<password:")) for _, value in write.fields)
    return passwords == 1 and bool(re.search(r"(?:log|sign)[_-]?[io]n|session|auth(?!or|/user)", write.path, re.I))


def _is_noticed(write: Write) -> bool:
    """A fault aims at what an agent sends, and not at a cookie or a timer's autosave."""
    return write.channel != "cookie" and write.method != UNSEEN and not (write.replaces and write.cause != "action")


def _is_noticeable(moment: Moment) -> bool:
    before, after = moment.before, moment.after or moment.before
    if (
        before.identity.content != after.identity.content
        or len(before.tabs) != len(after.tabs)
        or moment.outcome.downloads
    ):
        return True
    if moment.action.kind == "scroll":
        return before.hash != after.hash
    only_focused = after.tree.focused is not None and after.tree.focused.is_text_field
    classes = [[dict(node.attrs).get("class") for node in screen.nodes] for screen in (before, after)]
    return not only_focused and not moment.outcome.loaded and classes[0] != classes[1]


def _same(first: ActionEvent, second: ActionEvent) -> bool:
    return (first.kind, first.target) == (second.kind, second.target) and (
        _same_url(first.value, second.value) if first.kind == "navigate" else first.value == second.value
    )


def _same_url(first: str, second: str) -> bool:
    return first == second or without_tokens(first) == without_tokens(second)


def _alike(step: CleanStep, action: ActionEvent, url: str) -> bool:
    """The same thing done on the same page, by another selector or with other text."""
    clean = step.action
    place, clean_place = (each.element or each.target for each in (action, clean))
    is_there = (action.kind, place) == (clean.kind, clean_place) and _same_url(url, step.url_before)
    return is_there and (action.value == clean.value or action.kind in TEXT_ENTRY)


def _recorded_steps(episode: Episode, recorded: TaskRecording) -> list[tuple[Hashable, tuple[Moment, SiteLog]]]:
    if (before := episode.start) is None:
        return []
    steps = []
    log = SiteLog(recorded.reference.policy, [] if before.url == "about:blank" else [before])
    for step in episode.steps:
        if step.after is None or step.refused:
            continue
        if step.event.is_step and log.screens and not step.under:
            moment = Moment(0, step.event, before, step.after, step.outcome, log.policy.counted(step.outcome.writes))
            moment.screens_before, moment.writes_before = len(log.screens), len(log.writes)
            steps.append((_place(step.event, before, log), (moment, log)))
        log.add(before := step.after, step.outcome)
    return steps


def _place(action: ActionEvent, screen: Screen, log: SiteLog) -> Hashable:
    """Not the screen's hash, since a form may be filled in another order; nor the selector, since it may be a ref."""
    return relative_to(screen.origin, screen.url), len(log.landed), alias_of(key_of(action, screen.origin), screen)
