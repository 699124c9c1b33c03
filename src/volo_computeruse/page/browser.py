"""`context.browser`: further contexts, whose tabs are recorded and replayed in step with the first one's."""

from typing import TYPE_CHECKING, Any

from ..core.events import UNRECORDED_SETTINGS
from .api import Api, shaped_like
from .context_link import ContextLink
from .scripts import as_json

if TYPE_CHECKING:
    from .context import BrowserContext
    from .page import AsyncPage
    from .session import Session


@shaped_like(
    "Browser",
    lacks="bind close new_browser_cdp_session on once start_tracing stop_tracing unbind",
    lacks_properties="browser_type version",
)
class Browser(Api):
    def __init__(self, session: "Session") -> None:
        self._session = session

    @property
    def contexts(self) -> "list[BrowserContext]":
        return [each.public for each in self._session.contexts if not each.closed]

    def is_connected(self) -> bool:
        return True

    async def new_context(self, **settings: Any) -> "BrowserContext":
        return await self._new_context(settings, inherits=False)

    async def new_page(self, **settings: Any) -> "AsyncPage":
        return await (await self.new_context(**settings)).new_page()

    async def _new_context(self, settings: dict[str, Any], *, inherits: bool) -> "BrowserContext":
        """With `inherits`, it also has the first context's options, as one from pytest's `new_context` does."""
        session, first = self._session, self._session.contexts[0]
        call = first.call("Browser.new_context")
        settings = {name: value for name, value in settings.items() if value is not None}
        private = {name: value for name, value in settings.items() if name.startswith(UNRECORDED_SETTINGS)}
        options: dict[str, Any] = {"inherits": True} if inherits else {}
        options["with"] = as_json(call, {name: value for name, value in settings.items() if name not in private})
        about, value = (
            session.states.describe(call, private["storage_state"]) if "storage_state" in private else ({}, "")
        )
        await session.observe()
        await session.act(call, first.action("new_context", options | about, value=value, private=private))
        base_url = settings.get("base_url", first.base_url if inherits else "")
        session.contexts.append(context := ContextLink(session, len(session.contexts), base_url))
        return context.public
