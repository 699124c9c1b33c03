"""Doing an ActionEvent in Playwright."""

from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any

from ..core.errors import VoloError
from ..core.events import ActionEvent
from .playwright_calls import browser_error, done
from .tabs import Tabs

HandleFor = Callable[[str], Awaitable[Any]]


async def perform(action: ActionEvent, tabs: Tabs, handle_for: HandleFor, timeout: float) -> Any:
    """Returns what Playwright returned. `handle_for` finds the DOM node that has a path on the last screen."""
    options: dict[str, Any] = dict(action.options)
    milliseconds = min(max(timeout * 1000, 1), 2**31 - 1)
    if action.element is not None:
        return await _on_element(action, await handle_for(action.element), options, tabs, handle_for, milliseconds)
    if action.kind == "evaluate" and "all" in options:
        handles = [await handle_for(path) for path in options["all"]]
        script = f"([elements, arg]) => ({action.value.rstrip().rstrip(';')})(elements, arg)"
        frame = await done(handles[0].owner_frame()) if handles else tabs.current.page
        return await done(frame.evaluate(script, [handles, options.get("arg")]))
    return await done(await _on_page(action, options, tabs, milliseconds))


def closed_its_tab(action: ActionEvent, error: Exception) -> bool:
    """Now and then, the tab closes before Playwright hears that the press is over. The press was made all the same."""
    is_instant = action.kind in ("key", "key_down", "mouse_up") or (action.kind == "click" and action.element is None)
    was_made = is_instant or str(error).rstrip().endswith(("performing click action", "navigations to finish"))
    return was_made and "has been closed" in str(error).partition("\n")[0]


async def _on_page(action: ActionEvent, options: dict[str, Any], tabs: Tabs, timeout: float) -> Any:
    page, value = tabs.current.page, action.value
    x, y = action.point or (0, 0)
    match action.kind:
        case "navigate":
            return page.goto(value, timeout=timeout)
        case "reload":
            return page.reload(timeout=timeout)
        case "back":
            return page.go_back(timeout=timeout)
        case "forward":
            return page.go_forward(timeout=timeout)
        case "click":
            return page.mouse.click(x, y, **options)
        case "mouse_move":
            return page.mouse.move(x, y, **options)
        case "mouse_down":
            return page.mouse.down(**options)
        case "mouse_up":
            return page.mouse.up(**options)
        case "scroll":
            return page.mouse.wheel(options.get("delta_x", 0), options.get("delta_y", 0))
        case "key":
            return page.keyboard.press(value)
        case "key_down":
            return page.keyboard.down(value)
        case "key_up":
            return page.keyboard.up(value)
        case "keystrokes":
            return page.keyboard.type(value)
        case "insert_text":
            return page.keyboard.insert_text(value)
        case "resize":
            return page.set_viewport_size(options)
        case "evaluate":
            return page.evaluate(value, options.get("arg"))
        case "screenshot":
            return page.screenshot(scale="css", timeout=timeout, **options)
        case "end":
            for frame in [frame for tab in tabs.open for frame in tab.page.frames if frame.url]:
                with suppress(browser_error()):  # a timer made the page leave
                    await done(frame.evaluate("window[Symbol.for('volo')]?.runOut()"))
            return None
        case "new_tab":
            tabs.current = tabs.add(await done(tabs.context_for(action).new_page()), None)
            return None
        case "switch_tab" | "close_tab":
            tab = next((tab for tab in tabs.open if str(tab.id) == value), None)
            if tab is None:
                raise browser_error()("Target page, context or browser has been closed")
            if action.kind == "close_tab":
                return tab.page.close()
            tabs.current = tab
            return tab.page.bring_to_front()
    raise VoloError(f"`{action.kind}` needs an element")


async def _on_element(
    action: ActionEvent, element: Any, options: dict[str, Any], tabs: Tabs, handle_for: HandleFor, timeout: float
) -> Any:
    match action.kind:
        case "click" | "hover" | "check" | "uncheck" | "select_text":
            call = getattr(element, action.kind)(timeout=timeout, **options)
        case "type":
            call = element.fill(action.value, timeout=timeout, **options)
        case "keystrokes":
            call = element.type(action.value, timeout=timeout)
        case "key":
            call = element.press(action.value, timeout=timeout)
        case "select":
            call = element.select_option(timeout=timeout, **options)
        case "focus":
            call = element.focus()
        case "blur":
            call = element.evaluate("element => element.blur()")
        case "scroll":
            call = element.scroll_into_view_if_needed(timeout=timeout)
        case "upload":
            files = [{"name": file.name, "mimeType": file.mime_type, "buffer": file.content} for file in action.files]
            call = element.set_input_files(files, timeout=timeout)
        case "dispatch":
            call = element.dispatch_event(action.value, options.get("init"))
        case "evaluate":
            call = element.evaluate(action.value, options.get("arg"))
        case "screenshot":
            call = element.screenshot(scale="css", timeout=timeout)
        case "drag":
            call = _drag(tabs.current.page, element, await handle_for(options["to"]), options, timeout)
        case _:
            raise VoloError(f"`{action.kind}` takes no element")
    return await done(call)


async def _drag(page: Any, source: Any, target: Any, options: dict[str, Any], timeout: float) -> None:
    force = options.get("force")
    await done(source.hover(position=options.get("source_position"), force=force, timeout=timeout))
    await done(page.mouse.down())
    try:
        await done(target.hover(position=options.get("target_position"), force=force, timeout=timeout))
    finally:
        with suppress(browser_error()):
            await done(page.mouse.up())
