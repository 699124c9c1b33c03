"""What a flow file may say: its steps, and the keys around them."""

from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, PrivateAttr, model_validator

from ..config.variables import NAME
from ..config.yaml_file import AS_KEYS, AS_TEXT, BY_LIST, BY_SHAPE, Text, Texts, did_you_mean, listed
from .terms import Condition, Description, Part, Target

MAX_ROUNDS = 1000
ACTING = ("until", "attempts", "dialog", "reply")
OPTIONS: dict[str, tuple[str, ...]] = {
    **dict.fromkeys(("goto", "reload", "back", "forward", "hover", "check", "uncheck", "scroll"), ACTING),
    "click": ("button", "clicks", "modifiers", "position", *ACTING),
    "type": ("into", "key_by_key", *ACTING),
    "select": ("from", *ACTING),
    "press": ("in", *ACTING),
    "drag": ("to", *ACTING),
    **dict.fromkeys(("tab", "close_tab", "wait", "assert", "answer", "set", "give_up"), ()),
    "read": ("as",),
    "if": ("then", "else"),
    "repeat": ("steps",),
    "while": ("max", "steps"),
    "for_each": ("as", "steps"),
    "use": ("with",),
    "ai": ("as", *ACTING),
}
"""Each action, and the keys that may stand beside it. `mode` and `timeout` go with any."""
NEEDS = {
    "select": ("from",),
    "drag": ("to",),
    "if": ("then",),
    "repeat": ("steps",),
    "while": ("max", "steps"),
    "for_each": ("steps",),
}
_SHARED = ("include", "elements", "modules", "handlers", "ways_out", "variables")
BARE = ("reload", "back", "forward", "close_tab")


def _name(text: str) -> str:
    if not NAME.fullmatch(text):
        raise ValueError("a name is letters, digits, _ and -, and starts with a letter")
    return text


Name = Annotated[str, AfterValidator(_name)]
Names = Annotated[tuple[Name, ...], BeforeValidator(listed)]
Mode = Literal["strict", "smart"]
Seconds = Annotated[float, Field(ge=0, le=3600)]
Rounds = Annotated[int, Field(gt=0, le=MAX_ROUNDS)]


def _step(entry: object) -> object:
    if isinstance(entry, str):
        if entry not in OPTIONS and " " in entry:
            raise ValueError(f"a step is `action: value`; in plain language, write `ai: {entry}`")
        entry = {entry: None}
    if not isinstance(entry, dict):
        return entry
    if not (actions := [key for key in entry if key in OPTIONS]):
        options = {"mode", "timeout"}.union(*OPTIONS.values())
        if (word := next((key for key in entry if key not in options), None)) is None:
            raise ValueError("this step has no action")
        raise ValueError(f"unknown action `{word}`; {did_you_mean(word, OPTIONS)}")
    if len(actions) > 1:
        raise ValueError(f"a step has one action, and this has `{actions[0]}` and `{actions[1]}`; is a `-` missing?")
    return entry | {actions[0]: True} if actions[0] in BARE and entry[actions[0]] in (None, "true") else entry


Steps = Annotated[tuple[Annotated["Step", BeforeValidator(_step)], ...], Field(min_length=1)]
Item = Annotated[Annotated[str, AS_TEXT] | Annotated[dict[Name, str], AS_KEYS], BY_SHAPE]
Items = Annotated[tuple[Item, ...], Field(max_length=MAX_ROUNDS)]


class Step(Part):
    goto: Text | None = None
    reload: Literal[True] | None = None
    back: Literal[True] | None = None
    forward: Literal[True] | None = None
    click: Target | None = None
    hover: Target | None = None
    check: Target | None = None
    uncheck: Target | None = None
    scroll: Target | None = None
    drag: Target | None = None
    type: str | None = None
    """Replaces the value of the field under `into`. With none, it is typed wherever the focus is."""
    select: Texts | None = None
    """The labels or values of options."""
    press: Text | None = None
    tab: Annotated[int, Field(ge=-1)] | None = None
    """Go on in this open tab, counted from 0; -1 is the newest."""
    close_tab: Literal[True] | None = None
    wait: Annotated[Annotated[Seconds, AS_TEXT] | Annotated[Condition, AS_KEYS], BY_SHAPE] | None = None
    assert_: Condition | None = Field(None, alias="assert")
    read: Target | None = None
    """Its text or value goes into the variable under `as`, or else is the answer."""
    answer: str | None = None
    set: dict[Name, str] | None = None
    give_up: Text | None = None
    if_: Condition | None = Field(None, alias="if")
    repeat: Rounds | None = None
    while_: Condition | None = Field(None, alias="while")
    for_each: Annotated[Annotated[Text, AS_TEXT] | Annotated[Items, AS_KEYS], BY_LIST] | None = None
    """Texts, rows of variables, or a CSV or JSONL file of rows."""
    use: Text | None = None
    """One of `modules`, or another flow's file."""
    ai: Text | None = None
    """An instruction, which the model turns into one step."""

    into: Target | None = None
    from_: Target | None = Field(None, alias="from")
    in_: Target | None = Field(None, alias="in")
    to: Target | None = None
    key_by_key: bool = False
    button: Literal["left", "right", "middle"] | None = None
    clicks: Annotated[int, Field(gt=0, le=3)] | None = None
    modifiers: Annotated[
        tuple[Literal["Alt", "Control", "ControlOrMeta", "Meta", "Shift"], ...], BeforeValidator(listed)
    ] = ()
    position: tuple[float, float] | None = None
    """Where in the element to click, in pixels from its top left corner."""
    until: Condition | None = None
    """What shows that the action worked. If it stays false and nothing changed, the action is done again."""
    attempts: Annotated[int, Field(gt=0, le=20)] = 5
    dialog: Literal["accept", "dismiss"] | None = None
    """The answer to an alert, confirm or prompt box that the action opens."""
    reply: str | None = None
    """What to enter in a prompt box."""
    as_: Name | None = Field(None, alias="as")
    then: Steps | None = None
    else_: Steps | None = Field(None, alias="else")
    max: Rounds | None = None
    steps: Steps | None = None
    with_: dict[Name, str] = Field(default_factory=dict, alias="with")
    mode: Mode | None = None
    timeout: Seconds | None = None

    _rounds: list[dict[str, str]] = PrivateAttr(default_factory=list)  # of `for_each`: each variable's template

    @property
    def action(self) -> str:
        return next(iter(self.given()))

    @property
    def target(self) -> str | Description | None:
        own = self.click or self.hover or self.check or self.uncheck or self.scroll or self.drag or self.read
        return own or self.into or self.from_ or self.in_

    @model_validator(mode="after")
    def _keys_belong(self) -> Self:
        action, *others = self.given()
        allowed = (*OPTIONS[action], "mode", "timeout")
        if strange := [key for key in others if key not in allowed]:
            raise ValueError(f"`{strange[0]}` does not go with `{action}`, which takes {', '.join(allowed)}")
        if missing := [key for key in NEEDS.get(action, ()) if key not in others]:
            raise ValueError(f"`{action}` needs `{missing[0]}`")
        kinds = set(map(type, self.for_each)) if isinstance(self.for_each, tuple) else set()
        if len(kinds) > 1:
            raise ValueError("`for_each` takes either texts or rows, and this has both")
        if str in kinds and not self.as_:
            raise ValueError("`for_each` needs `as`, a name for each text")
        if self.reply is not None and self.dialog != "accept":
            raise ValueError("`reply` needs `dialog: accept`")
        return self


class Handler(Part):
    """Looked at before each step, and while one waits."""

    when: Condition
    do: Annotated[Steps, BeforeValidator(listed)]
    max: Rounds = 10
    """How often in a row it may run before the flow gives up."""


class Module(Part):
    parameters: Names = ()
    steps: Steps


Criteria = Annotated[
    tuple[Annotated[Annotated[Text, AS_TEXT] | Annotated[Condition, AS_KEYS], BY_SHAPE], ...], BeforeValidator(listed)
]


class Stage(Part):
    do: Text
    checkpoint: Criteria = ()
    """Conditions, or sentences that the model judges."""


Plan = Annotated[
    tuple[Annotated[Annotated[Text, AS_TEXT] | Annotated[Stage, AS_KEYS], BY_SHAPE], ...], Field(min_length=1)
]


class Flow(Part):
    include: Texts = ()
    """Files whose elements, modules, handlers, ways out and variables this one has too."""
    steps: Steps | None = None
    plan: Plan | None = None
    """Instructions in plain language, instead of `steps`. Each may take the model several steps."""
    mode: Mode | None = None
    timeout: Seconds | None = None
    """Seconds that a step waits for its element or condition; 10 unless set."""
    variables: dict[Name, str] = Field(default_factory=dict)
    """The task's and its environment's take their place."""
    parameters: Names = ()
    """What a flow that uses this one must give."""
    elements: dict[Name, Target] = Field(default_factory=dict)
    modules: dict[Name, Module] = Field(default_factory=dict)
    handlers: tuple[Handler, ...] = ()
    ways_out: Steps | None = None
    """Tried in turn while a step's element is covered or missing. One that cannot be done is passed over."""
    starts: Annotated[int, Field(gt=0, le=20)] = 1
    """How often the steps may be begun. After one fails, the flow goes back to the address at which it began."""
    model: Text | None = None
    """A model's name, at OPENAI_BASE_URL."""
    data_policy: Literal["external", "trusted_local"] | None = None
    inputs: dict[Name, str] = Field(default_factory=dict)
    """Variables that the model is told of."""
    criteria: Criteria = ()
    """What must hold at the end of a plan."""
    budget: Rounds = 30
    """How many steps the model may propose for a plan."""

    @property
    def has_body(self) -> bool:
        return bool(self.steps or self.plan)

    @property
    def shares(self) -> bool:
        """Whether it has anything for a flow that includes it."""
        return any(getattr(self, key) for key in _SHARED)

    @model_validator(mode="after")
    def _has_one_body(self) -> Self:
        if (self.steps and self.plan) or not (self.has_body or self.shares):
            raise ValueError("give either `steps` or `plan`")
        if not self.plan and (stray := self.model_fields_set & {"criteria", "budget"}):
            raise ValueError(f"`{min(stray)}` goes with `plan`")
        if not self.has_body and (stray := self.model_fields_set & {"parameters", "starts"}):
            raise ValueError(f"`{min(stray)}` goes with `steps` or `plan`, and is not shared")
        if self.plan and not self.criteria:
            raise ValueError("a `plan` needs `criteria`, which say when it has succeeded")
        return self


Step.model_rebuild()
