"""The page."""

from collections.abc import Mapping
from typing import Self, Unpack

from ..core.environment import Environment
from ..core.events import ActionEvent
from ..core.tree import DOCUMENT, Element
from .api import decline, read_only, shaped_like
from .call import Timeout
from .context import BrowserContext
from .event_objects import Download, FileChooser
from .frame import Frame, Scope
from .handle import ElementHandle
from .input import Keyboard, Mouse
from .listeners import Handler
from .locator import AriaReader, Locator
from .network import Response
from .options import ScreenshotOptions
from .routes import Routable
from .screenshots import Output, clipped, taken
from .session import Session
from .setup import PageSetup
from .sync import SyncApi, mirrors, to_sync
from .tab import LocatorHandler, TabLink
from .traffic import PageTraffic
from .urls import UrlPattern, url_matches
from .waiter import Predicate, Waiter


@shaped_like(
    "Page",
    lacks="""cancel_pick_locator evaluate_handle expect_websocket expect_worker expose_binding expose_function
    hide_highlight pause pdf pick_locator request_gc route_from_har route_web_socket tap""",
    lacks_properties="clock local_storage screencast session_storage touchscreen video webmcp workers",
)
class AsyncPage(Scope, AriaReader, Routable, PageSetup, PageTraffic):
    """Playwright's async page, over any environment. It is bound to the tab that is current when it is made."""

    _events = (
        *("close", "console", "dialog", "domcontentloaded", "download", "load", "pageerror", "popup"),
        *("request", "requestfailed", "requestfinished", "response"),
    )
    context: BrowserContext = read_only("_tab.context.public")
    keyboard: Keyboard = read_only("_keyboard")
    mouse: Mouse = read_only("_mouse")
    main_frame: Frame = read_only("_frame")

    def __init__(self, environment: Environment, *, base_url: str = "", test_id_attribute: str = "data-testid") -> None:
        session = Session(environment, base_url, test_id_attribute, self._sibling, BrowserContext)
        self._bind(session.tabs[environment.screen.tab])

    def _sibling(self, tab: TabLink) -> "AsyncPage":
        page = object.__new__(AsyncPage)
        page._bind(tab)
        return page

    def _bind(self, tab: TabLink) -> None:
        tab.page = self
        self._tab = self._source = tab
        self._session = tab.session
        self._frame = Frame(tab)
        self._child_frames: list[Frame] = []
        self._keyboard = Keyboard(tab)
        self._mouse = Mouse(tab)

    def __repr__(self) -> str:
        return f"<Page url={self.url!r}>"

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, kind: object, error: object, traceback: object) -> None:
        await self.close()

    @property
    def frames(self) -> list[Frame]:
        return [self._frame_of(document) for document in self._tab.screen.tree.elements if document.tag == DOCUMENT]

    @property
    def viewport_size(self) -> dict[str, int]:
        width, height = self._tab.screen.viewport
        return {"width": width, "height": height}

    def frame(self, name: str | None = None, *, url: UrlPattern | None = None) -> Frame | None:
        if not name and not url:
            raise AssertionError("frame() needs a name or a url")
        for frame in self.frames:
            if frame.name == name if name else url_matches(self._tab.context.base_url, frame.url, url):
                return frame
        return None

    def get_by_ref(self, ref: str) -> Locator:
        return self._locate(f"aria-ref={ref}")

    async def reload(self, *, timeout: Timeout | None = None, wait_until: str | None = None) -> Response | None:
        return await self._navigate(self._navigation_call("reload", timeout, wait_until), "reload")

    async def go_back(self, *, timeout: Timeout | None = None, wait_until: str | None = None) -> Response | None:
        return await self._navigate(self._navigation_call("go_back", timeout, wait_until), "back")

    async def go_forward(self, *, timeout: Timeout | None = None, wait_until: str | None = None) -> Response | None:
        return await self._navigate(self._navigation_call("go_forward", timeout, wait_until), "forward")

    async def set_viewport_size(self, viewport_size: Mapping[str, int]) -> None:
        width, height = viewport_size["width"], viewport_size["height"]
        action = ActionEvent(kind="resize", options={"width": width, "height": height})
        await self._tab.perform(self._tab.untimed_call("Page.set_viewport_size"), action)

    async def screenshot(
        self,
        *,
        full_page: bool | None = None,
        clip: Mapping[str, float] | None = None,
        **options: Unpack[ScreenshotOptions],
    ) -> bytes:
        call = self._call("screenshot", options.get("timeout"))
        output = Output(call, options)
        screen = await self._tab.observe(call)
        if full_page or (pixels := screen.pixels) is None:
            action = ActionEvent(kind="screenshot", options={"full_page": True} if full_page else {})
            pixels = await taken(self._tab, call, action)
        else:
            self._tab.environment.note_read(call.name)
        if clip is None:
            return output.deliver(pixels)
        size = pixels.image().size if full_page else screen.viewport
        return output.deliver(pixels, clipped(call, (clip["x"], clip["y"], clip["width"], clip["height"]), size))

    async def add_locator_handler(
        self, locator: Locator, handler: Handler, *, no_wait_after: bool | None = None, times: int | None = None
    ) -> None:
        if times != 0:
            self._tab.locator_handlers.append(LocatorHandler(locator, handler, times, not no_wait_after))

    async def remove_locator_handler(self, locator: Locator) -> None:
        handlers = self._tab.locator_handlers
        handlers[:] = [entry for entry in handlers if entry.locator._selector != locator._selector]

    def expect_download(
        self, predicate: Predicate | None = None, *, timeout: Timeout | None = None
    ) -> Waiter[Download]:
        return self._waiter("expect_download", "download", predicate, timeout)

    def expect_popup(
        self, predicate: Predicate | None = None, *, timeout: Timeout | None = None
    ) -> "Waiter[AsyncPage]":
        return self._waiter("expect_popup", "popup", predicate, timeout)

    def expect_file_chooser(
        self, predicate: Predicate | None = None, *, timeout: Timeout | None = None
    ) -> Waiter[FileChooser]:
        return self._waiter("expect_file_chooser", "filechooser", predicate, timeout)

    async def opener(self) -> "AsyncPage | None":
        tab = None if self._tab.opener is None else self._session.tabs.get(self._tab.opener)
        return tab.page if tab and not tab.closed else None

    async def bring_to_front(self) -> None:
        await self._tab.observe(self._tab.untimed_call("Page.bring_to_front"))

    def is_closed(self) -> bool:
        return self._tab.closed

    async def close(self, *, run_before_unload: bool | None = None, reason: str | None = None) -> None:
        decline("Page.close", run_before_unload=run_before_unload)
        await self._session.observe()
        if not self._tab.closed:
            action = ActionEvent(kind="close_tab", value=str(self._tab.id))
            await self._session.act(self._tab.untimed_call("Page.close"), action)

    def _frame_of(self, document: Element) -> Frame:
        """The one Frame object for a document of the screen last observed."""
        if document.parent is None:
            return self._frame
        for frame in tuple(self._child_frames):
            owner = frame._sure_element(self._tab.screen)  # whoever holds a doubtful frame is told when they use it
            if owner is document.parent:
                return frame
            if owner is None:
                self._child_frames.remove(frame)
        self._child_frames.append(Frame(self._tab, document.parent))
        return self._child_frames[-1]

    async def _offer_file_chooser(self, clicked: Element) -> None:
        field = self._tab.screen.tree.at(clicked.path)
        if field and field.input_type == clicked.input_type == "file":
            chooser = FileChooser(ElementHandle(self._tab, "input[type=file]", field), "multiple" in field.attrs)
            await self._session.emit(self._tab.listeners, "filechooser", chooser)


@mirrors(AsyncPage)
class SyncPage(SyncApi):
    """Playwright's sync page, over an environment whose calls block and never suspend."""

    def __init__(self, environment: Environment, *, base_url: str = "", test_id_attribute: str = "data-testid") -> None:
        page = AsyncPage(environment, base_url=base_url, test_id_attribute=test_id_attribute)
        page._session.present = to_sync
        self._async, page._sync_twin = page, self
