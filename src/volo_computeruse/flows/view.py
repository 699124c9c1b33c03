"""One run's view of the page: looking, waiting, and finding the element that a step means."""

from collections.abc import Callable
from functools import partial

from ..core.environment import run_sync
from ..core.errors import GiveUp
from ..core.notices import notify
from ..core.screen import Screen
from ..core.tree import Element
from ..page import AsyncPage, states
from .conditions import named, unmet
from .model import FlowModel
from .scope import Scope
from .smart_mode import NoRecovery, Recoverer, Recovery
from .syntax import Handler
from .targets import Finder
from .terms import Condition, Description
from .to_yaml import as_template, to_yaml

_LEAST_WAIT = 0.05
_NEED_NO_BOX = ("press", "scroll")


class PageView:
    def __init__(
        self,
        page: AsyncPage,
        finder: Finder,
        recoverer: Recoverer,
        flow_model: FlowModel,
        run_handler: Callable[[Handler, Scope], None],
    ) -> None:
        self.page, self.finder = page, finder
        self._recoverer, self._flow_model, self._run_handler = recoverer, flow_model, run_handler
        self._reported: set[str] = set()

    def screen(self, scope: Scope) -> Screen:
        """The screen, once no handler has anything to do."""
        turns = [0] * len(scope.handlers)
        while True:
            tab = self.page._tab
            screen = run_sync(tab.until(tab.untimed_call("flow"), lambda screen: screen))
            due = (n for n, (each, home) in enumerate(scope.handlers) if not self.unmet(each.when, screen, home))
            if (index := next(due, None)) is None:
                return screen
            handler, home = scope.handlers[index]
            turns[index] += 1
            if turns[index] > handler.max:
                when = to_yaml(handler.when.written())
                raise GiveUp(f"{when} still holds after its handler ({handler._place}) ran {handler.max} times")
            self._run_handler(handler, home)

    def first(self, scope: Scope, test: Callable[[Screen], object]) -> Screen:
        """The first screen that passes, or the last one in time. What handlers take is not counted."""
        left, session = scope.timeout, self.page._session
        while not test(screen := self.screen(scope)) and left > 0:
            began = session.environment.now
            run_sync(session.wait(left))
            left -= max(session.environment.now - began, _LEAST_WAIT)
        return screen

    def unmet(self, condition: Condition, screen: Screen, scope: Scope) -> str | None:
        return unmet(condition, screen, scope, self._find)

    def unmet_in_time(self, condition: Condition, scope: Scope) -> tuple[Screen, str | None]:
        screen = self.first(scope, lambda screen: not self.unmet(condition, screen, scope))
        return screen, self.unmet(condition, screen, scope)

    def locate(self, scope: Scope, target: str | Description, action: str) -> tuple[Screen, Description, Element]:
        """Smart mode does all that strict mode does first, so a slow page never sends it to a look-alike."""
        wanted = scope.description(target)
        screen = self.first(scope, lambda screen: not _problem(self.finder.find(screen, wanted), action))
        found = self.finder.find(screen, wanted)
        if not (problem := _problem(found, action)):
            return screen, wanted, found[0]
        bare = Description.model_construct(selector=wanted.selector, within=wanted.within)
        if scope.mode == "smart" and len(found) != 1:
            choose = partial(self._flow_model.choose, scope) if scope.model else None
            try:
                recovery = self._recoverer.recover(screen, wanted, action, choose)
            except NoRecovery as why:
                problem += f", and {why}" if str(why) else ", and nothing else is known to be it"
            else:
                (element,) = filter(states.is_visible, self.finder.find(screen, recovery.description))
                self._report(scope, target, screen, recovery)
                return screen, recovery.description, element
        elif not found and wanted.selector and self.finder.find(screen, bare):
            problem = "is not what its selector finds"
        raise GiveUp(f"{named(target)} {problem}")

    def _find(self, screen: Screen, scope: Scope, target: str | Description, action: str) -> list[Element]:
        """For conditions, which are looked at too often to ask a model."""
        wanted = scope.description(target)
        if (found := self.finder.find(screen, wanted)) or scope.mode != "smart" or action == "count":
            return found
        try:
            recovery = self._recoverer.recover(screen, wanted, action)
        except NoRecovery:
            return []
        self._report(scope, target, screen, recovery)
        return list(filter(states.is_visible, self.finder.find(screen, recovery.description)))

    def _report(self, scope: Scope, target: str | Description, screen: Screen, recovery: Recovery) -> None:
        written, found = scope.unit.description(target), recovery.description
        if len(self.finder.find(screen, found)) > 1:  # strict mode counts hidden ones too
            found = found.model_copy(update={"selector": ":visible"})
        edit = as_template(found.written())
        wanted = scope.description(target)
        edit |= {key: text for key, text in written.written().items() if getattr(found, key) == getattr(wanted, key)}
        place = written._place or scope.place
        note = f"{place}: recovered {named(target)} by {recovery.means}. To keep it, write there: {to_yaml(edit)}"
        if note not in self._reported:
            self._reported.add(note)
            notify("note", note)


def _problem(found: list[Element], action: str) -> str | None:
    if len(found) != 1:
        return f"finds {len(found)} elements" if found else "finds no element"
    if action not in _NEED_NO_BOX and not states.is_visible(found[0]):
        return "is not visible"
    needs_enabled = action not in ("read", "hover", "drag", *_NEED_NO_BOX)
    return "is disabled" if needs_enabled and not states.is_enabled(found[0]) else None
