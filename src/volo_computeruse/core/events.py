"""Actions, and what came of them."""

import json
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, get_args

from pydantic import BaseModel, ConfigDict, Field, JsonValue

from .errors import PageError, page_error
from .messages import Message
from .signals import Routed, Signal
from .trouble import Trouble
from .writes import Write

# Options hold only what differs from Playwright's defaults, so that equal actions compare equal.
Kind = Literal[
    "navigate",  # value: an absolute URL
    "reload",
    "back",
    "forward",
    "click",  # element or point; options: button, click_count, modifiers, position {x, y}, force
    "hover",  # element; options: modifiers, position, force
    "type",  # Playwright's fill. element; value: the whole new text; options: force
    "keystrokes",  # value: text typed key by key, into the element or else wherever the focus is
    "insert_text",  # value: text that arrives with no key events
    "key",  # value: one chord in Playwright's names, pressed in the element or else wherever the focus is
    "key_down",
    "key_up",
    "check",  # element; options: position, force
    "uncheck",
    "select",  # element; value: the labels, for people; options: index (a list of option indexes), force
    "select_text",
    "focus",
    "blur",
    "drag",  # element; options: to (an element path), source_position, target_position, force
    "scroll",  # an element to bring into view, or the wheel at a point with options: delta_x, delta_y
    "mouse_move",  # point; options: steps
    "mouse_down",  # point: where the pointer already is; options: button, click_count
    "mouse_up",
    "upload",  # element; value: each file's name and digest; files: their contents, which are never stored
    "dispatch",  # element; value: the event type; options: init
    "resize",  # options: width, height
    "new_tab",
    "close_tab",  # value: the tab's id
    "switch_tab",  # value: the tab's id
    "evaluate",  # value: the script; element if any; options: arg, all (element paths), call (Playwright's own)
    "screenshot",  # one that the screen's own pixels cannot answer; element if any; options: full_page
    "wait",
    "end",  # the agent has finished, and the page's timers are run out
]
KINDS: frozenset[str] = frozenset(get_args(Kind))
READS: frozenset[str] = frozenset({"evaluate", "screenshot", "wait", "switch_tab", "end"})
"""Kinds that are recorded but are not steps: they are not counted, and no fault is placed on them."""

UNREAD = "unread"
"""The value of a call that names a file which is not there. Replay takes it for the file that was recorded."""
UNRECORDED_SETTINGS = ("storage_state", "proxy", "client_certificates", "record_")
"""How those options of a new context begin that hold secrets or paths."""
_HISTORY = frozenset({"late", "console_messages", "page_errors", "requests"})
_ONLY_SETS_UP = frozenset({"listen", "detail", "route", "unroute", "cookies", "storage_state", "body", "headers"})


class Upload(NamedTuple):
    name: str
    mime_type: str
    content: bytes


class ActionEvent(BaseModel):
    """One action, with the screen hashes around it once it is recorded."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    kind: Kind
    target: str = ""
    """The selector, as the agent gave it."""
    value: str = ""
    screen: str = ""
    screen_after: str | None = None
    element: str | None = None
    """The path of the element that the target named: see `Element.path`."""
    point: tuple[float, float] | None = None
    options: dict[str, JsonValue] = Field(default_factory=dict)
    files: tuple[Upload, ...] = Field(default=(), exclude=True, repr=False)
    trouble: Trouble = Field(default=Trouble(), exclude=True, repr=False)
    """What a fault asks to be done to its requests."""
    private: dict[str, Any] = Field(default_factory=dict, exclude=True, repr=False)
    """Arguments of a call that are never stored, such as a login. The option `needs` then says what they are."""

    def __hash__(self) -> int:
        return hash((self.kind, self.target, self.value, self.screen))

    @property
    def name(self) -> str:
        return f"cu.{self.kind}"

    @property
    def is_step(self) -> bool:
        return self.kind not in READS

    @property
    def call(self) -> str:
        """Which of Playwright's own calls an `evaluate` stands for, if any."""
        return str(self.options.get("call", "")) if self.kind == "evaluate" else ""

    @property
    def asks_for_history(self) -> bool:
        """Its answer is about the steps before it, whatever state they led to."""
        return self.call in _HISTORY

    @property
    def starts_something(self) -> bool:
        """Whether the page may send or say something because of it."""
        if self.kind == "evaluate":
            return not (self.call in _ONLY_SETS_UP or self.asks_for_history)
        return self.is_step

    @property
    def options_key(self) -> str:
        return json.dumps(self.options, sort_keys=True) if self.options else ""

    def describe(self) -> str:
        """One line for people, such as `type #coupon "SAVE10"`."""
        point = self.point and f"at {self.point[0]:g},{self.point[1]:g}"
        value = self.value and json.dumps(self.value, ensure_ascii=False)
        target = self.target.removeprefix("internal:").replace(" >> internal:", " >> ")
        left_out = ("call", "with" if self.options.get("with") == {} else "") if self.call else ()
        options = {name: each for name, each in self.options.items() if name not in left_out}
        said = (self.call or self.kind, target, point, value, options and json.dumps(options, sort_keys=True))
        return " ".join(part for part in said if part)


class WatchedAction(ActionEvent):
    """An action that was noticed only once it had happened: a person's typing, or a click by an agent's script."""


@dataclass(frozen=True)
class Failure:
    """An action's error, as Playwright raised it."""

    message: str
    timeout: bool = False
    covered: bool = False
    """Another element lay over the target. It is worked out, and never stored."""

    @classmethod
    def of_playwright(cls, message: str, timeout: bool) -> "Failure":
        """Playwright tells the cause only in words."""
        return cls(message, timeout, covered="intercepts pointer events" in message)

    def exception(self) -> PageError:
        error = page_error(self.message, timeout=self.timeout)
        error._covered = self.covered
        return error


STOPPED = Failure("evaluate: the script was stopped at something that the task forbade")


def press_of(pressed: str) -> WatchedAction:
    """One of `Outcome.pressed`, as an action."""
    if pressed.startswith("/") or "://" in pressed:
        return WatchedAction(kind="navigate", value=pressed)
    return WatchedAction(kind="dispatch", element=pressed, value="click")


@dataclass(frozen=True)
class Dialog:
    """An alert, confirm, prompt or beforeunload box, with the answer once it has one."""

    type: str
    message: str
    default_value: str = ""
    accepted: bool = False
    text: str | None = None


WITHHELD = b"volo: this file held a secret, and was not kept"
"""What a browser on the recorded network downloads in its place."""


@dataclass(frozen=True)
class Download:
    url: str
    suggested_filename: str
    content: bytes | None
    """None if the file was too large to keep, or held a secret."""


@dataclass(frozen=True)
class Outcome:
    """What an action did, besides changing the screen."""

    failure: Failure | None = None
    loaded: bool = False
    """A whole new document loaded in the tab."""
    status: int | None = None
    """The HTTP status of that document, or of the one in a tab that has come to the front."""
    messages: tuple[Message, ...] = ()
    """All that the page sent or stored."""
    writes: tuple[Write, ...] = ()
    """What the messages come to. They are worked out, and never stored."""
    fetched: tuple[str, ...] = ()
    """The documents and data that were asked for with GET, relative to the site."""
    dialogs: tuple[Dialog, ...] = ()
    downloads: tuple[Download, ...] = ()
    value: Any = None
    """What `evaluate` returned: JSON, and the dates, URLs and numbers that Playwright gives beyond it."""
    image: bytes | None = None
    """The PNG that `screenshot` took."""
    pressed: tuple[str, ...] = ()
    """What the script of an `evaluate` pressed or chose, as paths on the screen before, and the URLs it went to."""
    changed_state: bool = False
    """Without a write, it changed something that later pages may depend on, such as a cookie or IndexedDB."""
    troubled: bool = False
    """The action's `trouble` met a request."""
    headers: tuple[tuple[str, str], ...] | None = field(default=None, compare=False, metadata={"text": True})
    """Those of the document's reply, or of a `request` call's, if they were kept."""
    signals: tuple[Signal, ...] = ()
    """What the page's listeners were told. They get it from `Environment.take_signals`, whoever drops the outcome."""
    routed: tuple[Routed, ...] = ()
