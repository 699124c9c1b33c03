"""Frames, and all that a page has in common with one."""

from collections.abc import Callable, Coroutine
from inspect import Parameter, signature
from typing import Any, TypeVar, Unpack

from ..core.errors import page_error
from ..core.events import ActionEvent, Kind
from ..core.screen import Screen
from ..core.tree import Element
from ..dom import text
from ..dom.text.relations import document_of
from .api import decline, read_only, shaped_like, unsupported
from .call import Call, NotYet, Timeout, in_milliseconds
from .event_objects import JSHandle
from .handle import ElementHandle, HandleFinder
from .locator import Finder
from .network import Response, response_to
from .options import DragOptions
from .query import Query, Root
from .same_element import Tracked
from .scripts import in_frame, script_options, until_truthy
from .tab import InTab, TabLink
from .urls import UrlPattern, absolute, url_matches
from .waiter import Waiter

T = TypeVar("T")


def _by_selector(method: Callable[..., Coroutine[Any, Any, T]]) -> Callable[..., Coroutine[Any, Any, T]]:
    """An element's method as a page has it: the selector comes first, and its first match is taken."""

    async def shortcut(self: "Scope", selector: str, *args: Any, strict: bool | None = None, **kwargs: Any) -> T:
        return await method(self._query(selector, strict), *args, **kwargs)

    this, *rest = signature(method).parameters.values()
    selector = Parameter("selector", Parameter.POSITIONAL_OR_KEYWORD, annotation=str)
    strict = Parameter("strict", Parameter.KEYWORD_ONLY, default=None, annotation=bool | None)
    shortcut.__name__ = method.__name__
    vars(shortcut)["__signature__"] = signature(method).replace(parameters=[this, selector, *rest, strict])
    return shortcut


class Scope(Finder, HandleFinder):
    """One document: a page stands for its main frame's."""

    _tab: TabLink

    check = _by_selector(Query.check)
    click = _by_selector(Query.click)
    dblclick = _by_selector(Query.dblclick)
    dispatch_event = _by_selector(Query.dispatch_event)
    fill = _by_selector(Query.fill)
    focus = _by_selector(Query.focus)
    get_attribute = _by_selector(Query.get_attribute)
    hover = _by_selector(Query.hover)
    inner_html = _by_selector(Query.inner_html)
    inner_text = _by_selector(Query.inner_text)
    input_value = _by_selector(Query.input_value)
    is_checked = _by_selector(Query.is_checked)
    is_disabled = _by_selector(Query.is_disabled)
    is_editable = _by_selector(Query.is_editable)
    is_enabled = _by_selector(Query.is_enabled)
    is_hidden = _by_selector(Query.is_hidden)
    is_visible = _by_selector(Query.is_visible)
    press = _by_selector(Query.press)
    select_option = _by_selector(Query.select_option)
    set_checked = _by_selector(Query.set_checked)
    set_input_files = _by_selector(Query.set_input_files)
    text_content = _by_selector(Query.text_content)
    type = _by_selector(Query.type)
    uncheck = _by_selector(Query.uncheck)

    @property
    def url(self) -> str:
        return self._frame._url()

    async def title(self) -> str:
        def read(screen: Screen) -> str:
            return self._frame._document(screen).attrs.get("title", "") if self._frame._root else screen.title

        return await self._tab.until(self._call("title"), read)

    async def content(self, *, include_shadow: bool | None = None) -> str:
        call = self._call("content")
        decline(call.name, include_shadow=include_shadow)
        return await self._tab.until(call, lambda screen: text.outer_html(self._frame._document(screen)))

    async def goto(
        self, url: str, *, timeout: Timeout | None = None, wait_until: str | None = None, referer: str | None = None
    ) -> Response | None:
        call = self._navigation_call("goto", timeout, wait_until)
        decline(call.name, referer=referer)
        if address := absolute(self._tab.context.base_url, call.text("url", url)):
            return await self._navigate(call, "navigate", address)
        await self._tab.observe(call)
        failure = call.failure("Protocol error (Page.navigate): Cannot navigate to invalid URL")
        raise await self._tab.refuse(ActionEvent(kind="navigate", value=url), failure)

    def expect_navigation(
        self, *, url: UrlPattern | None = None, wait_until: str | None = None, timeout: Timeout | None = None
    ) -> Waiter[Response | None]:
        call, base_url = self._navigation_call("expect_navigation", timeout, wait_until), self._tab.context.base_url
        return Waiter(self._tab, call, "navigation", lambda to: url_matches(base_url, to.url, url))

    async def wait_for_url(
        self, url: UrlPattern, *, wait_until: str | None = None, timeout: Timeout | None = None
    ) -> None:
        def probe(screen: Screen) -> None:
            if not url_matches(self._tab.context.base_url, self.url, url):
                raise NotYet(f"navigation to {url!r}")

        await self._tab.until(self._tab.navigation_call(f"{self._title}.wait_for_url", timeout, wait_until), probe)

    async def wait_for_load_state(self, state: str | None = None, *, timeout: Timeout | None = None) -> None:
        await self._tab.observe(self._tab.navigation_call(f"{self._title}.wait_for_load_state", timeout, state))

    async def wait_for_timeout(self, timeout: Timeout) -> None:
        # Not `core.environment.sleep`, which drops the outcomes: a download or a load may come meanwhile.
        await self._tab.observe(self._call("wait_for_timeout"))
        environment = self._tab.environment
        deadline = environment.now + in_milliseconds(timeout) / 1000
        while (left := deadline - environment.now) > 0:
            await self._tab.session.wait(left)

    async def evaluate(self, expression: str, arg: Any = None) -> Any:
        return await self._evaluate(self._tab.untimed_call(f"{self._title}.evaluate"), expression, arg)

    async def wait_for_function(
        self, expression: str, *, arg: Any = None, timeout: Timeout | None = None, polling: float | str | None = None
    ) -> JSHandle:
        call = self._call("wait_for_function", timeout)
        return JSHandle(await until_truthy(self._tab, call, lambda: self._evaluate(call, expression, arg)))

    async def drag_and_drop(
        self, source: str, target: str, *, strict: bool | None = None, **options: Unpack[DragOptions]
    ) -> None:
        await self._query(source, strict)._drag_to("drag_and_drop", self._query(target, strict), options)

    def _query(self, selector: str, strict: bool | None = None) -> Query:
        return Query(self._tab, self._frame._root, selector, self._title, strict)

    def _navigation_call(self, method: str, timeout: Timeout | None, wait_until: str | None) -> Call:
        if self._frame._root:
            raise unsupported(f"Frame.{method} in a child frame")
        return self._tab.navigation_call(f"{self._title}.{method}", timeout, wait_until)

    async def _navigate(self, call: Call, kind: Kind, url: str = "") -> Response | None:
        return response_to(self._tab, await self._tab.perform(call, ActionEvent(kind=kind, value=url)))

    async def _evaluate(self, call: Call, expression: str, arg: object) -> Any:
        if self._frame._root:
            return await self._query(":root")._evaluate(call, in_frame(expression), arg)
        action = ActionEvent(kind="evaluate", value=expression, options=script_options(call, arg))
        return (await self._tab.perform(call, action)).value


@shaped_like("Frame", lacks="add_script_tag add_style_tag evaluate_handle set_content tap", lacks_properties="webmcp")
class Frame(Scope, InTab):
    name: str = read_only("_name")

    def __init__(self, tab: TabLink, owner: Element | None = None) -> None:
        """`owner` is a child frame's element on the screen last observed."""
        self._tab = tab
        self._frame = self
        self._load = tab.loads
        self._owner = owner and Tracked(tab.screen, owner)
        self._root: Root = self._document if owner else None
        self._name = owner.attrs.get("name", owner.attrs.get("id", "")) if owner else ""
        self._last_url = ""

    def __repr__(self) -> str:
        return f"<Frame name={self._name!r}>"

    @property
    def parent_frame(self) -> "Frame | None":
        owner = self._element(self._tab.screen) if self._owner else None
        return self.page._frame_of(document_of(owner)) if owner else None

    @property
    def child_frames(self) -> "list[Frame]":
        return [frame for frame in self.page.frames if frame.parent_frame is self]

    def is_detached(self) -> bool:
        return self._tab.closed or (self._owner is not None and self._element(self._tab.screen) is None)

    async def frame_element(self) -> ElementHandle:
        call = self._call("frame_element")
        if (owner := await self._tab.until(call, self._element)) is None:
            raise call.error("Frame has been detached.")
        return ElementHandle(self._tab, owner.tag, owner)

    def _element(self, screen: Screen) -> Element | None:
        return self._owner.on(screen) if self._owner and self._load == self._tab.loads else None

    def _sure_element(self, screen: Screen) -> Element | None:
        return self._owner.surely_on(screen) if self._owner and self._load == self._tab.loads else None

    def _document(self, screen: Screen) -> Element:
        if self._owner is None:
            return screen.tree.document
        owner = self._element(screen)
        if owner is None or owner.content_document is None:
            raise page_error("Frame was detached")
        return owner.content_document

    def _url(self) -> str:
        if self._owner is None:
            return self._tab.url
        if (owner := self._element(self._tab.screen)) and owner.content_document:
            self._last_url = owner.content_document.attrs.get("url", "")
        return self._last_url
