"""What a gate finds. These models are the JSON report."""

from typing import Annotated, Any, Literal, NamedTuple, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, computed_field

from .changes import Basis, Comparison
from .rules import BY_CODE, Finding, Rule, RunOutcome

Verdict = Literal["ship", "no-ship", "inconclusive"]
CLEAN = "clean"
LONG_HAUL = "long_haul"
EXIT_STATUS: dict[str, int] = {"ship": 0, "pass": 0, "no-ship": 1, "fail": 1, "unsafe": 1, "inconclusive": 3, "gap": 3}
EXIT_STATUS |= {"no-worse": 0, "worse": 1}
Words = Annotated[str, AfterValidator(lambda text: text.encode("utf-8", "backslashreplace").decode())]
"""Text from a page or an agent, which may hold half of a surrogate pair. JSON cannot."""


class Result(BaseModel):
    model_config = ConfigDict(defer_build=True)


class Cost(Result):
    usd: float | None = 0
    """None if it is not known: a call has no price, or there are `hosts` or `unwatched`."""
    live_calls: int = 0
    live_tokens: int = 0
    uncounted_calls: int = 0
    """Live calls whose reply did not say what it used, so that `live_tokens` lacks them."""
    replayed_calls: int = 0
    replayed_tokens: int = 0
    hosts: list[Words] = Field(default_factory=list)
    """What the agent connected to by itself, past the tape."""
    unwatched: list[Words] = Field(default_factory=list)
    """What may have made calls that volo cannot see, such as a child process."""

    @property
    def is_free(self) -> bool:
        return not (self.live_calls or self.hosts or self.unwatched)

    def __add__(self, other: "Cost") -> "Cost":
        sums = {name: value + getattr(other, name) for name, value in self if name != "usd"}
        sums |= {name: sorted(set(sums[name])) for name in ("hosts", "unwatched")}
        return Cost(usd=None if self.usd is None or other.usd is None else self.usd + other.usd, **sums)


class Note(NamedTuple):
    kind: Literal["fault", "raised", "inferred"]
    text: str


class LogLine(Result):
    step: int
    action: str
    url: str
    """After the action, relative to the site."""
    writes: list[str] = []
    notes: list[Note] = []


class Shortened(Result):
    """A run with fewer faults than the one that was planned, and the same outcome."""

    faults: list[str]
    code: str
    reason: Words
    step: int


class Run(Result):
    faults: list[str]
    """Those that struck, as `--faults` takes them; or those planned, if none did and the run counts all the same."""
    struck: bool = True
    """Whether any fault did."""
    sidestepped: bool = False
    """The agent never closed its pop-up, such as one that came after the last step."""
    look: str | None = None
    """In a run with one fault, which of its looks that was."""
    key: str = ""
    """Names the planned run by its scenario, look and step, whatever number the step has. Repeats share it."""
    outcome: RunOutcome
    code: str = ""
    """A stable word for the reason, such as `repeated_write`."""
    reason: Words
    exception: str | None = None
    """The class of what the agent raised, if that ended the run."""
    step: int = 0
    """The step at which the outcome was decided."""
    number: int = 0
    """Its place among the task's planned runs. Repeats share it."""
    repeat: int = 0
    sample: int = 0
    """Which of the tape's samples answered its model calls."""
    answers: list[str] = []
    """An id for each taped answer, the same wherever the model said the same to the same question."""
    retries: list[RunOutcome] = []
    """If it never passed in the samples that are scored: its other tries, which are not. This run is the worst."""
    reproduce: str = ""
    """The command that runs it again. For `long_haul`, with the fewest faults that still fail."""
    shortened: Shortened | None = None
    """How the run that `reproduce` makes ends, if it has fewer faults."""
    site_finding: Words | None = None
    """What the site did wrong when a request failed. With the code `site_at_fault`, the run is not scored."""
    notes: list[Words] = []
    """What the user should know whatever the outcome."""
    artifacts: list[str] = []
    """With `--artifacts`, the paths of this run's screenshot, trace and video."""
    gap: Words | None = None
    """The whole explanation of a gap."""
    cost: Cost = Field(default_factory=Cost)
    log: list[LogLine] = Field(default=[], exclude=True)
    film: object = Field(default=None, exclude=True)
    """The run's pictures, where they were asked for."""
    calls: object = Field(default=None, exclude=True)
    """With `--model live`, the model calls of a clean run or a gap, by which `volo record` can make it again."""

    @classmethod
    def of(cls, finding: Finding, **fields: Any) -> Self:
        rule = finding.rule
        found: dict[str, Any] = {"reason": str(finding), "exception": finding.facts.get("exception")}
        return cls(outcome=rule.outcome, code=rule.code, **found | fields)

    @property
    def rule(self) -> Rule | None:
        """None in a report that another release wrote."""
        return BY_CODE.get(self.code)


class LookResult(Result):
    name: str
    failure: Words = ""
    """What it means to fail it. It completes "The agent"."""
    fix: Words = ""
    """What the agent should do instead."""
    runs: int = 0
    """Those in which it struck."""
    failed: int = 0
    """Those that were `fail` or `unsafe`."""
    always_fails: bool = False
    """It failed, and passed only where it was `sidestepped`."""


class LeftOut(Result):
    runs: int = 0
    """How many more `--thorough` would plan."""
    looks: list[str] = []
    """Those that fit the task, and were given no run."""
    steps: list[int] = []
    """Those where the scenario applies, and was given no run."""
    unmet: int = 0
    """Runs that passed and count for nothing, since the route that they took had no place for their fault."""


class Spending(Result):
    """A task's budget, and what was planned with it. Repeats are not counted."""

    runs: int
    model_calls: int | None = None
    planned_runs: int
    expected_calls: int

    @property
    def is_exceeded(self) -> bool:
        return self.planned_runs > self.runs or self.expected_calls > (self.model_calls or self.expected_calls)


class ScenarioResult(Result):
    name: str
    score: float | None
    """The share of passes, or None with no runs."""
    pass_k: float | None = None
    """With repeats: the share of fault placements that passed every time."""
    interval: tuple[float, float] | None = None
    """With repeats or a model: the 95% Wilson interval of the score."""
    threshold: float | None = None
    """Its own, in place of the task's."""
    looks: list[LookResult] = []
    """Those that fit some step of the task."""
    left_out: LeftOut = Field(default_factory=LeftOut)
    note: Literal["the agent calls no model"] | None = None
    """Why its score says less than it seems to."""
    runs: list[Run]

    def threshold_or(self, of_the_task: float) -> float:
        return of_the_task if self.threshold is None else self.threshold


class Disagreement(Result):
    faults: list[str]
    offline: RunOutcome
    live: RunOutcome
    reasons: tuple[str, str]
    steps: list[Words]
    """The two runs' steps as a diff: `-` offline only, `+` live only."""


class Parity(Result):
    """How the offline runs compare with the same runs on the site. A gap is a disagreement."""

    pairs: int
    agreed: int
    false_passes: int
    """Runs that pass offline and not live."""
    disagreements: list[Disagreement]


class TaskResult(Result):
    name: str
    path: str
    case: str | None = None
    """Which of the file's `cases` it is."""
    agent: str
    threshold: float
    verdict: Verdict
    reasons: list[str]
    """Why it is not SHIP."""
    scenarios: list[ScenarioResult]
    not_tested: list[str] = []
    """The scenarios that the task leaves out."""
    budget: Spending | None = None
    """None with `--thorough`, or if the clean run did not pass."""
    parity: Parity | None = None
    basis: Basis | None = None
    """For a later gate to compare with. The first release had none."""

    @property
    def runs(self) -> list[Run]:
        return [run for scenario in self.scenarios for run in scenario.runs]


class Suite(Result):
    """The cases of one task file, by their verdicts."""

    path: str
    cases: int
    ship: list[str]
    no_ship: list[str]
    inconclusive: list[str]


class Shard(Result):
    index: int
    count: int
    fingerprint: str
    """Equal for all shards of one gate: a digest of the tasks, agents, recordings, settings and planned runs."""
    films: str = ""
    """The runs' screens, packed for the viewer that `volo merge` writes."""


class Report(Result):
    verdict: Verdict
    cost: Cost
    tasks: list[TaskResult]
    seed: int = 0
    repeats: int = 1
    live: bool = False
    thorough: bool = False
    shard: Shard | None = None
    """Set on a partial report, which is never SHIP until `volo merge` has all of them."""
    seconds: float = 0
    comparison: Comparison | None = None
    """With `--baseline`."""

    @computed_field  # type: ignore[prop-decorator]
    @property
    def suites(self) -> list[Suite]:
        """One for each task file with `cases`."""
        found: dict[str, Suite] = {}
        for task in self.tasks:
            if task.case:
                empty = Suite(path=task.path, cases=0, ship=[], no_ship=[], inconclusive=[])
                suite = found.setdefault(task.path, empty)
                suite.cases += 1
                getattr(suite, task.verdict.replace("-", "_")).append(task.case)
        return list(found.values())

    @property
    def exit_status(self) -> int:
        if self.comparison and self.comparison.decides:
            return EXIT_STATUS[self.comparison.result]
        return 0 if self.shard and self.verdict != "no-ship" else EXIT_STATUS[self.verdict]
