"""Replay, for programs."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Mapping
from copy import deepcopy
from functools import cached_property
from itertools import repeat
from typing import Any, ParamSpec, TypeVar

from ..core.errors import RecordingError
from ..core.events import ActionEvent
from ..core.gap import Gap, GapReason
from ..core.urls import origin_of, relative_to
from ..core.writes import WritePolicy
from ..page import AsyncPage, SyncPage
from ..page.sleeps import SleptReplay
from ..redaction.redactor import Redactor, text_of
from ..redaction.secrets import Secrets, length_token
from ..store.contents import HashedStep
from ..store.draws import Draws
from ..store.recording import Episode, Recording, Step
from .environment import ReplayEnvironment
from .graph import Graph
from .nearest import Pair, nearest
from .presenter import Presenter

P = ParamSpec("P")
T = TypeVar("T")


class ComputerUseReplayServer:
    """Answers from a recording, and flags whatever the recording never saw."""

    def __init__(
        self,
        recording: Recording,
        *,
        secrets: Mapping[str, str] | None = None,
        base_url: str = "",
        infer: bool = True,
        test_id_attribute: str = "data-testid",
    ) -> None:
        """`base_url` is where the agent believes the site to be; by default, where it was recorded."""
        self._recording, self._base_url, self._infer = recording, base_url, infer
        self._test_id_attribute = test_id_attribute
        self._secrets = Secrets(secrets)
        self._presenter = Presenter(self._secrets)
        self._origins = {episode.origin for episode in recording.runs} | {origin_of(base_url)}
        self._outcomes: dict[Hashable, list[Step | HashedStep]] = defaultdict(list)
        self._recorded: list[Pair] = []
        for run in recording.runs:
            if isinstance(run, Episode) and run.role == "explore":  # its order is nobody's, and a write may be held
                continue
            befores = run.screens() if isinstance(run, Episode) else repeat(None)
            for step, before in zip(run.steps, befores, strict=False):
                if isinstance(step, HashedStep) or (isinstance(step, Step) and not step.under):
                    self._recorded.append((step.event, before))
                    self._outcomes[self._pair(step.event, step.event.value)].append(step)
        self._asked: Counter[Hashable] = Counter()
        self._steps = 0
        self.gaps: list[Gap] = []
        """Every gap met so far, by `step` or by any page."""

    @classmethod
    def from_recording(cls: Callable[P, T], /, *arguments: P.args, **options: P.kwargs) -> T:
        return cls(*arguments, **options)

    def step(self, event: ActionEvent) -> dict[str, Any]:
        """`{"result": ..., "screen_after": ...}` for a recorded pair, or else `{"__flagged__": why}`."""
        self._steps += 1
        pair = self._pair(event, event.value)
        if pair not in self._outcomes and (pair := self._redacted_pair(event)) is None:
            return self._flag(event, None)
        steps, turn = self._outcomes[pair], self._asked[pair]
        self._asked[pair] += 1
        if turn >= len(steps) and any(_answer(step) != _answer(steps[0]) for step in steps[1:]):
            return self._flag(event, f"all {len(steps)} of its recorded outcomes are used up; reset() rewinds them")
        return _answer(steps[turn if turn < len(steps) else 0])

    def reset(self) -> None:
        """Rewind `step` to the first outcome of every pair."""
        self._asked.clear()
        self._steps = 0

    def page(self) -> SyncPage:
        """A fresh Playwright-shaped page with no browser, at the recording's start. A gap raises `UnseenAction`."""
        return SyncPage(self._environment(), base_url=self._site(), test_id_attribute=self._test_id_attribute)

    def async_page(self) -> AsyncPage:
        return AsyncPage(self._environment(), base_url=self._site(), test_id_attribute=self._test_id_attribute)

    @cached_property
    def _graph(self) -> Graph:
        if not self._recording.has_screens:
            raise RecordingError(
                "this recording holds hashes and no screens, so it can answer `step` but not be a page"
            )
        return Graph(self._recording, WritePolicy())

    def _site(self) -> str:
        return self._base_url or self._recording.reference.origin

    def _environment(self) -> SleptReplay:
        origin = origin_of(self._base_url)
        environment = ReplayEnvironment(
            self._graph, self._secrets, self._presenter, self.gaps, origin=origin, infer=self._infer
        )
        if self._recording.episodes[0].opened and self._graph.reference:
            environment.open()
        if draws := self._recording.reference.draws:
            Draws(lambda: draws).begin()
        return SleptReplay(environment)

    def _pair(self, event: ActionEvent, value: str) -> Hashable:
        if event.kind == "navigate" and (origin := origin_of(value)) in self._origins:
            value = relative_to(origin, value)
        return event.kind, event.target, value, event.screen, event.point, event.options_key

    def _redacted_pair(self, event: ActionEvent) -> Hashable:
        """The recorded pair that this event became when its secrets were taken out."""
        texts = self._secrets.scrub_all({"target": event.target, "value": event.value, "options": event.options})
        scrubbed = event.model_copy(update=texts)
        values = [scrubbed.value]
        text = text_of(event)
        if text and scrubbed.value == event.value:
            values.append(length_token(text))
        return next((pair for value in values if (pair := self._pair(scrubbed, value)) in self._outcomes), None)

    def _flag(self, event: ActionEvent, exhausted: str | None) -> dict[str, Any]:
        screen = next((before for each, before in self._recorded if each.screen == event.screen), None)
        redactor = Redactor(Secrets(self._secrets.named))
        asked = redactor.action(event, None)
        hidden = (
            each
            for each, _ in self._recorded
            if each.target == event.target and each.value.startswith(("<secret:", "<password:"))
        )
        if event.value and next(hidden, None):
            asked = asked.model_copy(update={"value": redactor.secrets.token_for(event.value)})
        detail = exhausted or "this action was never recorded on this screen"
        neighbours = nearest(asked, screen, self._recorded)
        reason: GapReason = "exhausted" if exhausted else "unrecorded"
        self.gaps.append(Gap(reason, detail, asked.describe(), self._steps, event.screen, neighbours))
        return {"__flagged__": str(self.gaps[-1])}


def _answer(step: Step | HashedStep) -> dict[str, Any]:
    result = {"ok": True} if step.result == {"ok": True} else deepcopy(step.result)
    return {"result": result, "screen_after": step.event.screen_after}
