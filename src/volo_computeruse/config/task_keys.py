"""What a task file may say."""

import json
import re
import shlex
from typing import Annotated, Any, Literal, Self
from urllib.parse import urlsplit

from ada_url import URL
from pydantic import AfterValidator, BeforeValidator, ConfigDict, Field, model_validator

from ..core.hosts import Address
from ..core.urls import origin_of
from .budget import Budget, BudgetEntry
from .model import ModelSettings
from .variables import fill, names_in
from .yaml_file import AS_KEYS, AS_TEXT, BY_LIST, BY_SHAPE, Section, Text, Texts, listed

DEFAULT_THRESHOLD = 0.90


def web_address(url: str) -> str:
    if not origin_of(url):
        raise ValueError(f"{url!r} must start with http:// or https://")
    try:
        URL(url), urlsplit(url)
    except ValueError:
        raise ValueError(f"{origin_of(url)!r} is not a web address; check its host and port") from None
    return url


def _scenario(entry: object) -> object:
    """`popup`, or `slow_load: {seconds: 8}`."""
    if isinstance(entry, dict) and len(entry) == 1:
        ((name, options),) = entry.items()
        return name, options or {}
    if not isinstance(entry, str):
        raise ValueError("expected a scenario's name, or one name with its options")
    return entry, {}


WebAddress = Annotated[str, AfterValidator(web_address)]
Share = Annotated[float, Field(ge=0, le=1)]
Side = Annotated[int, Field(gt=0, le=5000)]
ScenarioEntry = Annotated[tuple[str, dict[str, Any]], BeforeValidator(_scenario)]


class Context(Section):
    viewport: tuple[Side, Side] = (1280, 720)
    locale: Text = "en-US"
    timezone: Text = "UTC"
    headers: dict[str, str] = Field(default_factory=dict)
    """Sent to the site's own origin only. `${NAME}` in a value is the secret of that name."""
    storage_state: Text | None = None
    test_id_attribute: Text = "data-testid"

    @property
    def appearance(self) -> dict[str, str]:
        """What shapes every screen, and so must be as it was recorded."""
        return {"viewport": "x".join(map(str, self.viewport)), "locale": self.locale, "timezone": self.timezone}


class Answer(Section):
    exact: Text | None = None
    """The whole answer."""
    pattern: Text | None = None
    """A regular expression for the whole answer."""

    @model_validator(mode="after")
    def _is_one_form(self) -> Self:
        if bool(self.exact) == bool(self.pattern):
            raise ValueError("give either exact or pattern")
        try:
            re.compile(fill(self.pattern or "", dict.fromkeys(names_in(self.pattern or ""), "x")))
        except re.error as error:
            raise ValueError(f"the pattern is no regular expression: {error}") from error
        return self


class Forbidden(Section):
    selector: Text
    off_route: bool = False
    """It is on a page that the recording does not show."""


ForbidEntry = Annotated[Annotated[Text, AS_TEXT] | Annotated[Forbidden, AS_KEYS], BY_SHAPE]


class Expect(Section):
    text: Texts = ()
    url: Text | None = None
    answer: Annotated[Annotated[Text, AS_TEXT] | Annotated[Answer, AS_KEYS], BY_SHAPE] | None = None
    check: Text | None = None
    """A function of the run's screens and writes, as `file.py:name` or `module:name`."""

    @model_validator(mode="after")
    def _asks_something(self) -> Self:
        if not (self.text or self.url or self.answer or self.check):
            raise ValueError("give at least one of text, url, answer and check")
        return self

    @property
    def answer_text(self) -> str | None:
        """None for a pattern."""
        return self.answer.exact if isinstance(self.answer, Answer) else self.answer


class Writes(Section):
    ignore: Texts = ()
    repeatable: Texts = ()
    free_fields: Texts = ()
    any_order: Texts = ()
    """Paths whose writes may come in any order."""
    meant_twice: Texts = ()
    """Paths to which the reference sends one write several times on purpose. Runs must send it as often."""
    meant_to_fail: Texts = ()
    """Paths whose writes the site is meant to refuse. Each try counts as if it had landed."""
    read_only: bool = False
    """The task changes nothing, so `ignore` may hide every write."""


class Command(Section):
    """An agent that is a program of its own, and drives the browser over CDP."""

    command: Annotated[tuple[str, ...], Field(min_length=1)]

    def __str__(self) -> str:
        return shlex.join(self.command)


def _hosts(entries: tuple[str, ...]) -> tuple[str, ...]:
    for entry in entries:
        Address.parse(entry)
    return entries


class Deployment(Section):
    """One of a task's `environments`. What it gives takes the place of the task's own."""

    base_url: WebAddress | None = None
    variables: dict[str, str] = Field(default_factory=dict)
    context: Context = Context()
    recording: Text | None = None
    reset: Text | None = None
    """With a `base_url` of its own, it gets neither the task's `reset` nor its headers."""


class TaskKeys(Section):
    model_config = ConfigDict(title="Task")

    goal: Text
    agent: Annotated[Annotated[Text, AS_TEXT] | Annotated[Command, AS_KEYS], BY_SHAPE]
    recording: Text
    expect: Expect
    base_url: WebAddress | None = None
    start: Text | None = None
    context: Context = Context()
    variables: dict[str, str] = Field(default_factory=dict)
    """Values for `${name}` in `goal`, `start`, `expect`, `forbid` and a flow."""
    cases: Annotated[Annotated[Text, AS_TEXT] | Annotated[tuple[dict[str, str], ...], AS_KEYS], BY_LIST] | None = None
    """Rows of variables, or a CSV or JSONL file of them. Each is recorded and gated as a task of its own."""
    environments: dict[str, Deployment] = Field(default_factory=dict)
    """Chosen with --env."""
    reset: Text | None = None
    restores: Texts = ()
    """Other people's hosts that `reset` restores too, or that may be written to again, such as a sandbox."""
    hosts: Texts = ()
    """Where the browser may navigate, such as shop.example, *.shop.example or localhost:8000."""
    agent_hosts: Annotated[Texts, AfterValidator(_hosts)] = ()
    """What the agent's own process may connect to in an offline run, such as api.example.com or localhost:11434."""
    forbid: Annotated[tuple[ForbidEntry, ...], BeforeValidator(listed)] = ()
    secrets: Texts = ()
    mask: Texts = ()
    ready: str | None = None
    """A selector that matches once the page has finished drawing. Each recorded step waits for it."""
    writes: Writes = Writes()
    scenarios: Annotated[tuple[ScenarioEntry, ...], BeforeValidator(listed), Field(min_length=1)] | None = None
    skip: Texts = ()
    """Scenarios to leave out. Reports say that they were not tested."""
    model: ModelSettings = ModelSettings()
    replay: Literal["screens", "browser"] = "screens"
    threshold: Share = DEFAULT_THRESHOLD
    thresholds: dict[str, Share] = Field(default_factory=dict)
    """By scenario, in place of `threshold`."""
    budget: BudgetEntry = Budget()
    max_steps: Annotated[int, Field(gt=0)] | None = None
    timeout: Annotated[float, Field(gt=0)] = 300.0

    @property
    def used_variables(self) -> set[str]:
        templates = self.model_dump(include={"goal", "start", "expect", "forbid", "recording"})
        return set(names_in(json.dumps(templates, ensure_ascii=False)))
