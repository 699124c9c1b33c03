"""The actions on an element. Each waits for Playwright's checks for that action, and then asks the environment."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeVar, Unpack

from pydantic import JsonValue

from ..core.errors import PageError, page_error
from ..core.events import ActionEvent, Kind
from ..core.screen import Screen
from ..core.tree import Element, Flag
from ..dom.points import is_surely_hit
from . import forms, states
from .api import decline
from .call import Call, Timeout
from .files import Files, describe_uploads, read_uploads, require_room
from .geometry import Position, point_in, share_in_viewport
from .input import pointer_options
from .options import ActionOptions, CheckOptions, ClickOptions, DragOptions, HoverOptions, PointerOptions
from .scripts import as_json
from .target import Target

T = TypeVar("T")
_CLICKABLE = ("visible", "enabled", "interactive")
_FILLABLE = ("visible", "enabled", "editable", "interactive")


class Actionable(Target):
    async def click(self, *, click_count: int | None = None, **options: Unpack[ClickOptions]) -> None:
        element = await self._point_at("click", "click", _CLICKABLE, options, click_count)
        is_real = not options.get("trial") and options.get("button") in (None, "left")
        if is_real and self._tab.listeners.hear("filechooser"):
            await self._tab.page._offer_file_chooser(states.control_of(element))

    async def dblclick(self, **options: Unpack[ClickOptions]) -> None:
        await self._point_at("dblclick", "click", _CLICKABLE, options, 2)

    async def hover(self, **options: Unpack[HoverOptions]) -> None:
        await self._point_at("hover", "hover", ("visible",), options)

    async def check(self, **options: Unpack[CheckOptions]) -> None:
        await self._set_checked("check", True, options)

    async def uncheck(self, **options: Unpack[CheckOptions]) -> None:
        await self._set_checked("uncheck", False, options)

    async def set_checked(self, checked: bool, **options: Unpack[CheckOptions]) -> None:
        await self._set_checked("set_checked", bool(checked), options)

    async def fill(self, value: str, *, force: bool | None = None, **options: Unpack[ActionOptions]) -> None:
        await self._fill(self._call("fill", options.get("timeout")), value, force)

    async def press(self, key: str, *, delay: float | None = None, **options: Unpack[ActionOptions]) -> None:
        call = self._call("press", options.get("timeout"))
        await self._act(call, "key", value=call.text("key", key))

    async def type(self, text: str, *, delay: float | None = None, **options: Unpack[ActionOptions]) -> None:
        call = self._call("type", options.get("timeout"))
        await self._act(call, "keystrokes", value=call.text("text", text))

    async def focus(self, *, timeout: Timeout | None = None) -> None:
        await self._act(self._call("focus", timeout), "focus")

    async def select_text(self, *, force: bool | None = None, timeout: Timeout | None = None) -> None:
        call = self._call("select_text", timeout)
        await self._act(call, "select_text", () if force else ("visible",), options=_forced(force))

    async def scroll_into_view_if_needed(self, *, timeout: Timeout | None = None) -> None:
        await self._act(self._call("scroll_into_view_if_needed", timeout), "scroll", ("rendered",))

    async def dispatch_event(
        self, type: str, event_init: Mapping[str, Any] | None = None, *, timeout: Timeout | None = None
    ) -> None:
        call = self._call("dispatch_event", timeout)
        options = {"init": as_json(call, event_init)} if event_init else {}
        await self._act(call, "dispatch", value=call.text("type", type), options=options)

    async def select_option(
        self,
        value: str | Sequence[str] | None = None,
        *,
        index: int | Sequence[int] | None = None,
        label: str | Sequence[str] | None = None,
        element: Target | Sequence[Target] | None = None,
        timeout: Timeout | None = None,
        no_wait_after: bool | None = None,
        force: bool | None = None,
    ) -> list[str]:
        call = self._call("select_option", timeout)
        choices = [
            *(forms.Choice("value", call.text("value", each)) for each in _listed(value)),
            *(forms.Choice("label", call.text("label", each)) for each in _listed(label)),
            *(forms.Choice("index", each) for each in _listed(index)),
        ]

        def probe(screen: Screen) -> tuple[Element, dict[int, Element]]:
            select = states.control_of(self._ready(screen, () if force else _CLICKABLE))
            handles = [forms.Choice("element", each._ready(screen)) for each in _listed(element)]
            return select, forms.choose(select, choices + handles)

        asked = ActionEvent(kind="select", target=self._selector, value=", ".join(str(each.wanted) for each in choices))
        select, chosen = await self._prepare(call, asked, probe)
        labels = ", ".join(map(forms.option_label, chosen.values()))
        options = {"index": list(chosen), **_forced(force or not select.visible)}
        await self._send(call, asked, select, value=labels, options=options)
        return [forms.option_value(option) for option in chosen.values()]

    async def set_input_files(self, files: Files, **options: Unpack[ActionOptions]) -> None:
        call, uploads = self._call("set_input_files", options.get("timeout")), read_uploads(files)

        def probe(screen: Screen) -> Element:
            field = states.control_of(self._ready(screen))
            require_room(field, uploads)
            return field

        action = ActionEvent(kind="upload", target=self._selector, value=describe_uploads(uploads), files=uploads)
        await self._send(call, action, await self._prepare(call, action, probe))

    def _pointer_call(self, method: str, given: PointerOptions) -> Call:
        call, scroll, steps = self._call(method, given.get("timeout")), given.get("scroll"), given.get("steps")
        if scroll or steps:
            decline(call.name, scroll=scroll not in (None, "auto"), steps=steps not in (None, 1))
        return call

    async def _prepare(self, call: Call, action: ActionEvent, probe: Callable[[Screen], T]) -> T:
        return await self._tab.until(call, probe, action=action, unobstructed="force" not in action.options)

    async def _send(self, call: Call, action: ActionEvent, element: Element, **changes: object) -> None:
        await self._tab.session.act(call, action.model_copy(update={"element": element.path, **changes}))

    async def _act(self, call: Call, kind: Kind, checks: Sequence[str] = (), **details: Any) -> None:
        action = ActionEvent(kind=kind, target=self._selector, **details)
        await self._send(call, action, await self._prepare(call, action, lambda screen: self._ready(screen, checks)))

    async def _point_at(
        self, method: str, kind: Kind, checks: Sequence[str], given: HoverOptions, click_count: int | None = None
    ) -> Element:
        call = self._pointer_call(method, given)
        options = pointer_options(call, {**given, "click_count": click_count})
        checks = () if "force" in options else checks
        if given.get("trial"):
            return await self._try(call, checks, given)
        action = ActionEvent(kind=kind, target=self._selector, options=options)
        element = await self._prepare(call, action, lambda screen: self._ready(screen, checks))
        await self._send_pointer(call, action, element, element, given.get("position"))
        return element

    async def _try(self, call: Call, checks: Sequence[str], given: HoverOptions | CheckOptions) -> Element:
        """`trial=True`. Where the screen cannot tell, a hover does: it scrolls and tests the point as a click would."""
        options = pointer_options(call, {"position": given.get("position"), "force": given.get("force")})
        action = ActionEvent(kind="hover", target=self._selector, options=options)
        screen, element = await self._prepare(call, action, lambda screen: (screen, self._ready(screen, checks)))
        if not given.get("position") and is_surely_hit(screen, element):
            self._tab.environment.note_read(call.name)
        else:
            await self._send_pointer(call, action, element, element, given.get("position"))
        return element

    async def _send_pointer(
        self, call: Call, action: ActionEvent, element: Element, ends_on: Element, position: Position | None
    ) -> None:
        environment = self._tab.environment
        before = environment.screen
        try:
            await self._send(call, action, element)
        except PageError as error:
            # Playwright runs the locator handlers between its tries too, for what opens just before the click.
            again = self._tab.call(call.name, call.milliseconds)
            if not error._covered or not await self._tab.is_obstructed(again):
                raise
            await self._send(again, action, await self._prepare(again, action, self._ready))
        if not ends_on.has(Flag.EXPOSED) and share_in_viewport(before, ends_on)[0] < 1:  # it was scrolled to first
            ends_on = environment.screen.tree.at(ends_on.path) or ends_on
        self._tab.pointer = point_in(ends_on, position)

    async def _fill(self, call: Call, value: str, force: bool | None) -> None:
        def probe(screen: Screen) -> Element:
            field = states.control_of(self._ready(screen, () if force else _FILLABLE))
            forms.require_fillable(field, value)
            return field

        action = ActionEvent(
            kind="type", target=self._selector, value=call.text("value", value), options=_forced(force)
        )
        field = await self._prepare(call, action, probe)
        # Through a label, only the label has to be visible.
        await self._send(call, action, field, options=_forced(force or not field.visible))

    async def _set_checked(self, method: str, checked: bool, given: CheckOptions) -> None:
        call, position, force = self._pointer_call(method, given), given.get("position"), given.get("force")

        def probe(screen: Screen) -> Element | None:
            element = self._ready(screen)
            if states.is_checked(element) == checked:
                return None
            control = states.control_of(element)
            if not checked and control.input_type == "radio":
                raise page_error("Cannot uncheck radio button. Check another one of its group instead.")
            self._ready(screen, () if force else _CLICKABLE)
            # A styled box is often hidden or covered by its label, and then only the label can be clicked.
            return control if control.has(Flag.EXPOSED) and not position else element

        options = pointer_options(call, given)
        action = ActionEvent(kind="check" if checked else "uncheck", target=self._selector, options=options)
        element = await self._prepare(call, action, probe)
        if element and given.get("trial"):
            await self._try(call, () if force else _CLICKABLE, given)
        elif element:
            await self._send_pointer(call, action, element, element, position)
        else:  # only the screen says that there is nothing to do
            self._tab.environment.note_read(call.name)

    async def _drag_to(self, method: str, target: Target, given: DragOptions) -> None:
        call, options = self._pointer_call(method, given), _forced(force := given.get("force"))
        decline(call.name, trial=given.get("trial"))
        for name in ("source_position", "target_position"):
            if position := given.get(name):
                options[name] = pointer_options(call, {"position": position})["position"]
        action = ActionEvent(kind="drag", target=self._selector, options=options)
        checks = () if force else ("visible",)
        source, end = await self._prepare(
            call, action, lambda screen: (self._ready(screen, checks), target._ready(screen, checks))
        )
        action = action.model_copy(update={"options": {**options, "to": end.path}})
        await self._send_pointer(call, action, source, end, given.get("target_position"))


def _forced(force: bool | None) -> dict[str, JsonValue]:
    return {"force": True} if force else {}


def _listed(given: Any) -> Sequence[Any]:
    return () if given is None else given if isinstance(given, list | tuple) else (given,)
