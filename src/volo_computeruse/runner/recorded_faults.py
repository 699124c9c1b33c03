"""Placing faults by a recording's reference run, where there is no task and no agent to make a clean run with."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from ..config.task import Task
from ..config.yaml_file import did_you_mean
from ..core.environment import Environment
from ..core.errors import VoloError
from ..core.urls import moved_url
from ..core.writes import WritePolicy
from ..faults import BUILT_IN, CleanStep, Fault, Scene
from ..faults.site_requests import RequestFault
from ..judge.results import LONG_HAUL
from ..judge.run import Judge, SiteLog
from ..store.recording import Recording
from .plan import Placement, Scenarios
from .planner import Planner
from .referee import Moment
from .route import clean_steps

ALL = "all"
_QUEUED = "queued"


def check_faults(entries: Sequence[str]) -> None:
    """Raises for a misspelt one, before anything has run."""
    for entry in entries:
        if "@" in entry:
            _parsed(entry)
        else:
            _asked(entry)


class RecordedFaults:
    def __init__(self, recording: Recording, seed: int = 0) -> None:
        run = _ReferenceRun(recording)
        never_done = Judge(_task().expect, lambda *_: False, run.site)  # only the script knows when it is
        self.seed, self._origin, self._steps = seed, recording.reference.origin, clean_steps(run, never_done)

    def runs(self, entries: Sequence[str]) -> list[str]:
        """Each run's faults. An entry with a step is one run, and a scenario or a look is tried wherever it fits."""
        runs: list[str] = []
        for entry in entries:
            if "@" in entry:
                runs.append(entry)
                continue
            for name, look in _asked(entry):
                scenarios = _scenarios(name)
                plan = Planner(scenarios, self._steps, self.seed).plan(None if look else _task().budget)
                wanted = (run for run in plan.runs if look in ("", run.placements[0].look))
                runs += (",".join(run.faults) for run in wanted if not any(map(_ends_the_run, run.placements)))
        return list(dict.fromkeys(runs))

    def placed(self, faults: str) -> "PlacedFaults":
        return PlacedFaults(self, _scenarios(), _parsed(faults))

    def steps(self, origin: str) -> list[CleanStep]:
        """As they are with the site at this address."""

        def moved(url: str) -> str:
            return moved_url(url, self._origin, origin or self._origin)

        return [
            replace(
                step,
                action=step.action.model_copy(update={"value": moved(step.action.value)})
                if step.action.kind == "navigate"
                else step.action,
                url_before=moved(step.url_before),
                url_after=moved(step.url_after),
            )
            for step in self._steps
        ]


@dataclass(frozen=True)
class PlacedFaults:
    recorded: RecordedFaults
    scenarios: Scenarios
    placements: tuple[Placement, ...]

    @property
    def troubles_requests(self) -> bool:
        return any(issubclass(self.scenarios.kind(each.name), RequestFault) for each in self.placements)

    def around(self, environment: Environment, scene: Scene) -> list[Fault]:
        """Each wraps the one before."""
        faults: list[Fault] = []
        for placement in self.placements:
            faults.append(environment := self.scenarios.build(placement, environment, scene))
        return faults


def _parsed(faults: str) -> tuple[Placement, ...]:
    """Where the seed might choose a look that ends the run, the first look is taken."""
    scenarios, placements = _scenarios(), []
    for placement in scenarios.parse(faults):
        if _ends_the_run(placement):
            raise VoloError(f"{placement.name}:{placement.look} stops a run halfway, so only a gate can judge it")
        looks = [replace(placement, look=look.name) for look in scenarios.looks(placement.name)]
        placements.append(looks[0] if not placement.look and any(map(_ends_the_run, looks)) else placement)
    return tuple(placements)


def _ends_the_run(placement: Placement) -> bool:
    return placement.look == _QUEUED


def _asked(entry: str) -> list[tuple[str, str]]:
    """Scenarios, each with a look or with none."""
    asked, scenarios = [], _scenarios()
    for item in filter(None, map(str.strip, entry.split(","))):
        if item == ALL:  # a test has no way to say that it was right to stop
            asked += [(name, "") for name, kind in BUILT_IN.items() if kind.recoverable]
        elif item == LONG_HAUL:
            asked.append((item, ""))
        else:
            _parsed(f"{item}@1")
            asked += [(each.name, each.look) for each in scenarios.parse(f"{item}@1")]
    if not asked:
        raise VoloError(f"name a fault; {did_you_mean('', [ALL, *BUILT_IN])}")
    return asked


def _task(*scenarios: str) -> Task:
    return Task.bare(Path("faults"), {"scenarios": scenarios} if scenarios else None)


def _scenarios(*names: str) -> Scenarios:
    return Scenarios(_task(*names))


class _ReferenceRun:
    """As the referee would have seen it."""

    def __init__(self, recording: Recording) -> None:
        episode, number = recording.reference, 0
        self.moments: list[Moment] = []
        self.site = log = SiteLog(recording.fitted(WritePolicy()), [episode.start])
        for at, (step, before) in enumerate(zip(episode.steps, episode.screens(), strict=False)):
            if step.event.kind not in ("wait", "end") and at >= episode.opened:
                number += step.event.is_step
                moment = Moment(number, step.event, before, None if step.refused else step.after, step.outcome)
                moment.screens_before, moment.writes_before = len(log.screens), len(log.writes)
                self.moments.append(moment)
            log.add(step.after, step.outcome)
            if self.moments:
                self.moments[-1].writes = log.writes[self.moments[-1].writes_before :]
