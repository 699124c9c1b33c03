"""Closing several gaps in one live run.

Many gaps are small: a field is filled again, and the run is back on the recorded way. Their faults ride along in the
early steps of a run that has to be made anyway. Each run is then replayed, as the gate will, and one that still has its
gap gets a live run of its own. A mix goes on to the task's end, so what it does to later pages is recorded too.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from ...faults import CleanStep
from ...judge.results import Run
from ...judge.rules import Rule
from ...replay.environment import UNWATCHED
from ...runner.plan import PlannedRun
from ...runner.runner import Runner
from .additions import OF_THE_MODEL

_MOST_RIDERS = 3
"""So a mix has no more faults at a time than `long_haul`, which a good agent gets through."""
_SMALL_ACTION = re.compile(r"(?:type|keystrokes|insert_text|select|check|uncheck|hover)\b")


def mixable_looks(runner: Runner, names: Iterable[str]) -> set[tuple[str, str]]:
    """Those after which a good agent goes on with its task. This runs in the worker."""
    scenarios = runner.scenarios
    kinds = (name for name in names if scenarios.kind(name).recoverable and scenarios.kind(name).in_long_haul)
    return {(name, look.name) for name in kinds for look in scenarios.looks(name) if look.in_long_haul}


class Mixer:
    def __init__(
        self,
        runs: Mapping[PlannedRun, Run],
        steps: Sequence[CleanStep],
        mixable: set[tuple[str, str]],
        replay: Callable[[PlannedRun], Run],
    ) -> None:
        self.runs = dict(runs)
        """How each went when it was last replayed."""
        self._steps, self._mixable, self._replay = steps, mixable, replay
        self._stale: set[PlannedRun] = set()
        self._tried: set[PlannedRun] = set()
        self._closed: set[tuple[int, str]] = set()
        self._saved = 0
        """Live runs, against one for each gap. Where mixing costs more than it saves, it stops."""

    def mixes(self) -> Iterator[PlannedRun]:
        """The caller records each before it asks for the next."""
        for carrier in sorted(self.runs, key=self._turn):
            if self._saved < 0:
                return
            if not self._riders(carrier, self.runs) or not self._is_open(carrier):
                continue
            if riders := self._riders(carrier, filter(self._is_open, filter(self._is_small, self.runs))):
                faults = sorted((rider.placements[0] for rider in riders), key=lambda placement: placement.step)
                yield replace(carrier, placements=(*faults, *carrier.placements))
                self._stale = {planned for planned, run in self.runs.items() if run.outcome == "gap"}
                self._saved += sum(not self._is_open(each) for each in (*riders, carrier)) - 1
                self._tried.update(riders)

    def note(self, planned: PlannedRun, run: Run) -> None:
        """How it goes now."""
        self._closed.add(_place(self.runs.get(planned, run)))
        self._closed.discard(_place(run))
        self.runs[planned] = run

    def live_runs_left(self) -> int:
        """An estimate: runs that leave the recording in the same way at the same step are closed together.

        Past a gap that has been closed, a run with several faults is taken to meet another as often as not.
        """
        gaps = [each for each, run in self.runs.items() if run.outcome == "gap" and run.rule not in OF_THE_MODEL]
        places = {_place(self.runs[planned]): planned for planned in gaps}
        left = sorted((each for place, each in places.items() if place not in self._closed), key=self._turn)
        count = sum(len(each.placements) > 1 and _place(self.runs[each]) in self._closed for each in gaps) // 2
        while left:
            riders = self._riders(left[0], left) if self._saved >= 0 else []
            left, count = [each for each in left[1:] if each not in riders], count + 1
        return count

    def _is_open(self, planned: PlannedRun) -> bool:
        if planned in self._stale:
            self._stale.remove(planned)
            self.note(planned, self._replay(planned))
        return _is_recordable(self.runs[planned])

    def _is_small(self, planned: PlannedRun) -> bool:
        run, looks = self.runs[planned], [(each.name, each.look) for each in planned.placements]
        is_mixable = len(looks) == 1 and looks[0] in self._mixable and planned not in self._tried
        return is_mixable and _is_recordable(run) and bool(_SMALL_ACTION.match(run.reason))

    def _turn(self, carrier: PlannedRun) -> float:
        """Small ones carry each other once no other is left, and the latest of them has room for most."""
        return 1 / carrier.placements[0].step if self._is_small(carrier) else 0

    def _riders(self, carrier: PlannedRun, candidates: Iterable[PlannedRun]) -> list[PlannedRun]:
        riders: list[PlannedRun] = []
        for each in filter(self._is_small, candidates if carrier.placements else ()):
            is_apart = all(self._is_over(each, other) or self._is_over(other, each) for other in riders)
            if is_apart and self._is_over(each, carrier):
                riders.append(each)
            if len(riders) == _MOST_RIDERS:
                break
        return riders

    def _is_over(self, rider: PlannedRun, other: PlannedRun) -> bool:
        """Whether the page has forgotten its fault when the other's first comes. If not, replay could use neither."""
        first, second = rider.placements[0], other.placements[0]
        is_retyped = first.name == "garbled_input" and self.runs[rider].step < second.step
        return is_retyped or any(step.loaded for step in self._steps[first.step - 1 : second.step - 1])


def _is_recordable(run: Run) -> bool:
    """A wait that was never watched is closed in ways of its own."""
    return run.rule in (Rule.UNRECORDED, Rule.UNSEEN_TROUBLE) and UNWATCHED not in run.reason


def _place(gap: Run) -> tuple[int, str]:
    return gap.step, gap.reason
