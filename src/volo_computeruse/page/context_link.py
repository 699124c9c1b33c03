"""One browser context's settings and listeners, and its way to the environment."""

from collections.abc import Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any

from ..core.events import ActionEvent, Outcome
from .call import CLOSED, Call, Timeout
from .listeners import Listeners

if TYPE_CHECKING:
    from .context import BrowserContext
    from .routes import RouteEntry
    from .session import Session


class ContextLink:
    def __init__(self, session: "Session", number: int, base_url: str) -> None:
        self.session, self.number, self.base_url = session, number, base_url
        self.timeout: Timeout | None = None
        self.navigation_timeout: Timeout | None = None
        self.listeners = Listeners()
        self.routes: list[RouteEntry] = []
        self.closed = False

    @property
    def context(self) -> "ContextLink":
        return self

    @cached_property
    def public(self) -> "BrowserContext":
        return self.session.context_for(self)

    def call(self, name: str, timeout: Timeout | None = None) -> Call:
        return Call(self.session.environment, name, timeout, self.timeout)

    async def ask(self, call: Call, name: str, options: Mapping[str, Any] | None = None, **fields: Any) -> Outcome:
        """Make one of Playwright's own calls in this context. `fields` are further ones of its action."""
        await self.session.observe()
        if self.closed:
            raise call.error(CLOSED)
        return await self.session.act(call, self.action(name, options, **fields))

    def action(self, name: str, options: Mapping[str, Any] | None = None, **fields: Any) -> ActionEvent:
        # With one context, none is named, so that its recordings stay as they were.
        which = {"context": self.number} if len(self.session.contexts) > 1 else {}
        return ActionEvent(kind="evaluate", options={"call": name, **which, **(options or {})}, **fields)
