"""Doing one action, and making sure of it."""

from collections.abc import Callable, Coroutine, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any

from ..core.environment import run_sync
from ..core.errors import GiveUp, PageError
from ..core.screen import Screen
from ..core.tree import Element, Flag
from ..dom import aria
from ..dom.text import normalize
from ..page import forms, states
from ..page.api import message_of
from ..page.geometry import Position
from ..page.query import Query
from .scope import Scope
from .syntax import Step
from .terms import Description
from .view import PageView

Call = Callable[[], Coroutine[Any, Any, object]]
_STATEFUL = ("type", "select", "check", "uncheck")
_LEAST_SECONDS = 1.0
"""What an action gets however short its `timeout`, since even one that nothing delays takes a moment."""


class _Described(Query):
    """The page looks again as it acts, and must judge by the whole description then too."""

    def __init__(self, view: PageView, screen: Screen, description: Description, element: Element) -> None:
        super().__init__(view.page._tab, None, view.finder.address(screen, description, element), "Locator", True)
        self._finder, self._description = view.finder, description

    def _matches(self, screen: Screen) -> Sequence[Element]:
        found = self._finder.find(screen, self._description)
        return list(filter(states.is_visible, found)) if len(found) > 1 else found


def act(view: PageView, step: Step, scope: Scope) -> None:
    """An error does not mean that nothing happened, so nothing is done again unless the page says that it did not."""
    for _ in range(step.attempts):
        before, element, call = _prepared(view, step, scope)
        error = ""
        try:
            with _answering(view, step, scope):
                run_sync(call())
        except PageError as raised:
            error = message_of(raised).splitlines()[0]
        if step.until:
            after, problem = view.unmet_in_time(step.until, scope)
        elif element and step.action in _STATEFUL:
            after = view.screen(scope)
            problem = _not_taken(step, scope, element, before, after, error)
        elif error:
            raise GiveUp(error)
        else:
            return
        if not problem:
            return
        problem = f"after `{step.action}`, {problem}" + (f" ({error})" if error else "")
        replaces_value = step.action == "type" and element and not step.key_by_key
        if not replaces_value and _differ(before, after):
            raise GiveUp(problem)
    raise GiveUp(f"{problem}, in {step.attempts} attempts" if step.attempts > 1 else str(problem))


def is_usable(view: PageView, target: str | Description, scope: Scope) -> bool:
    """Whether it is there and nothing covers it."""
    try:
        found = _Described(view, *view.locate(scope.set_to("strict", None), target, "hover"))
        run_sync(found.hover(trial=True, timeout=1000 * _LEAST_SECONDS))
    except (GiveUp, PageError):
        return False
    return True


def keeps(typed: str, held_before: str, held: str) -> bool:
    """A field may reformat what is typed. It may not ignore it, or keep only a part."""
    typed, held = normalize(typed), normalize(held)
    return held == typed or (held != normalize(held_before) and held not in typed)


def _differ(before: Screen, after: Screen) -> bool:
    return before.identity.content != after.identity.content or len(before.tabs) != len(after.tabs)


def _not_taken(step: Step, scope: Scope, element: Element, before: Screen, after: Screen, error: str) -> str | None:
    was = states.control_of(element)
    now = after.tree.at(was.path)
    if now is None or now.tag != was.tag or now.attrs.get("name") != was.attrs.get("name") or before.url != after.url:
        return "the field is gone" if error else None
    if step.type is not None:
        if now.tag not in states.FIELDS or step.key_by_key:
            return "nothing changed" if error or (step.type and not _differ(before, after)) else None
        return None if keeps(scope.text(step.type), was.value, now.value) else "the field does not hold the text"
    if step.select:
        chosen = [option for option in forms.options_of(now) if option.has(Flag.CHECKED)]
        names = {normalize(name(option)) for option in chosen for name in (forms.option_label, forms.option_value)}
        is_so = names >= {normalize(scope.text(each)) for each in step.select}
    else:
        is_so = aria.is_checked(now) is (step.action == "check")
    return None if is_so or (not error and _differ(before, after)) else "the field is not as asked"


def _prepared(view: PageView, step: Step, scope: Scope) -> tuple[Screen, Element | None, Call]:
    page = view.page
    limit = 1000 * max(scope.timeout, _LEAST_SECONDS)
    if step.target is None:
        to_load = None if step.timeout is None else limit  # a flow's timeout is for elements, and a load takes longer
        untargeted: dict[str, Call] = {
            "goto": lambda: page.goto(scope.url(step.goto or ""), timeout=to_load),
            "reload": lambda: page.reload(timeout=to_load),
            "back": lambda: page.go_back(timeout=to_load),
            "forward": lambda: page.go_forward(timeout=to_load),
            "type": lambda: page.keyboard.type(scope.text(step.type or "")),
            "press": lambda: page.keyboard.press(scope.text(step.press or "")),
        }
        return view.screen(scope), None, untargeted[step.action]
    destination = step.to and _Described(view, *view.locate(scope, step.to, "drag"))
    screen, description, element = view.locate(scope, step.target, step.action)
    it = _Described(view, screen, description, element)
    position: Position | None = {"x": step.position[0], "y": step.position[1]} if step.position else None
    targeted: dict[str, Call] = {
        "click": lambda: it.click(
            button=step.button, click_count=step.clicks, modifiers=step.modifiers, position=position, timeout=limit
        ),
        "hover": lambda: it.hover(timeout=limit),
        "check": lambda: it.check(timeout=limit),
        "uncheck": lambda: it.uncheck(timeout=limit),
        "scroll": lambda: it.scroll_into_view_if_needed(timeout=limit),
        "drag": lambda: it._drag_to("drag_to", destination or it, {"timeout": limit}),
        "type": lambda: (it.type if step.key_by_key else it.fill)(scope.text(step.type or ""), timeout=limit),
        "select": lambda: it.select_option(list(map(scope.text, step.select or ())), timeout=limit),
        "press": lambda: it.press(scope.text(step.press or ""), timeout=limit),
    }
    return screen, element, targeted[step.action]


@contextmanager
def _answering(view: PageView, step: Step, scope: Scope) -> Iterator[None]:
    reply = None if step.reply is None else scope.text(step.reply)

    def answer(dialog: Any) -> None:
        dialog.accept(reply) if step.dialog == "accept" else dialog.dismiss()

    with ExitStack() as stack:
        if step.dialog:
            view.page.on("dialog", answer)
            stack.callback(view.page.remove_listener, "dialog", answer)
        yield
