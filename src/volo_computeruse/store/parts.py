"""What a recording keeps beside its episodes."""

from typing import Annotated

from pydantic import Field, JsonValue

from .stored import List, Pairs, Stored


class TaskDigest(Stored):
    """The task that was recorded, as digests. One is empty where the text held a secret."""

    goal: str
    expect: str
    variables: dict[str, str]


class RecordedContext(Stored):
    """How `volo record` set the browser up."""

    appearance: dict[str, str]
    """The viewport, locale and timezone."""
    headers: dict[str, str] | None = None
    """For each name, a digest of its value, or nothing for a credential. None where it is not known, here and below."""
    has_storage_state: bool | None = None
    storage: dict[str, str] | None = None
    """Digests of the plain settings in the `storage_state`. Of a login, only that there is one."""


class KeptReply(Stored):
    """What the reference got for a write that later runs may not send again."""

    method: str
    path: str
    digest: str
    """Of the request's values."""
    status: int
    headers: Pairs
    body: bytes


class KnownElement(Stored):
    """What a smart flow knew of the element that one selector found."""

    selector: str
    by_text: bool
    pages: dict[str, List[dict[str, JsonValue]]]
    """For each path, descriptions as a flow file spells them."""


class PytestSetup(Stored):
    failed: bool = False
    base_url: str = ""
    context: str | None = None
    """The browser options that the test asked for."""
    context_fixture: str | None = None
    """Those that its `browser_context_args` fixture gave."""
    masks: Annotated[list[str] | None, Field(max_length=1000)] = None
    failure: str = ""
    """What a failed run raised, and where. Its message may hold a secret, and is not kept."""
    failed_under: List[str] = Field(default_factory=list)
    """The faults under which it failed on the site."""
    obstacle: str = ""
    """Why the test cannot move offline, if recording it showed that."""

    @property
    def ending(self) -> str:
        """Nothing for a test that passed, both live and offline."""
        if self.obstacle:
            return f"This test cannot move offline: it {self.obstacle}."
        return f"This test failed when it was recorded{f' ({self.failure})' * bool(self.failure)}." * self.failed
