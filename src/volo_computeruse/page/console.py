"""Console messages and uncaught errors, as listeners get them."""

from typing import TYPE_CHECKING, Any

from ..core.errors import PageError, page_error
from ..core.script_values import from_json
from ..core.signals import Signal
from .api import Api, read_only, shaped_like
from .event_objects import JSHandle

if TYPE_CHECKING:
    from .page import AsyncPage
    from .session import Session


def error_of(signal: Signal) -> PageError:
    error = page_error(signal.text)
    vars(error).update({f"_{name}": signal.about.get(name) for name in ("name", "stack")})
    return error


class Heard(Api):
    def __init__(self, session: "Session", signal: Signal) -> None:
        self._session, self._signal = session, signal
        self._about: dict[str, Any] = signal.about

    @property
    def page(self) -> "AsyncPage | None":
        tab = self._session.tabs.get(-1 if self._signal.tab is None else self._signal.tab)
        return tab.page if tab else None


@shaped_like("ConsoleMessage", lacks_properties="timestamp worker")
class ConsoleMessage(Heard):
    text: str = read_only("_signal.text")

    def __repr__(self) -> str:
        return f"<ConsoleMessage type={self.type} text={self.text}>"

    def __str__(self) -> str:
        return self.text

    @property
    def type(self) -> str:
        return str(self._about.get("type"))

    @property
    def location(self) -> dict[str, Any]:
        return dict(self._about.get("location", {}))

    @property
    def args(self) -> list[JSHandle]:
        return [_Argument(self, place) for place in range(min(self._about.get("args", 0), 1000))]


class _Argument(JSHandle):
    def __init__(self, message: ConsoleMessage, place: int) -> None:
        self._message, self._place = message, place

    async def json_value(self) -> Any:
        values = await self._message._session.hearing.detail(self._message._signal, "args", "JSHandle")
        return from_json(values[self._place])


@shaped_like("WebError", lacks_properties="location")
class WebError(Heard):
    @property
    def error(self) -> PageError:
        return error_of(self._signal)
