"""The objects that events hand to the user."""

import uuid
from collections.abc import Coroutine
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from ..core import events
from ..core.errors import page_error
from .api import Api, read_only, shaped_like, unsupported
from .call import Timeout
from .files import Files
from .listeners import nothing
from .network import Response
from .tab import InTab, TabLink

if TYPE_CHECKING:
    from .handle import ElementHandle


class Navigation(NamedTuple):
    url: str
    response: Response | None


@shaped_like("Dialog")
class Dialog(InTab):
    type: str = read_only("_asked.type")
    message: str = read_only("_asked.message")
    default_value: str = read_only("_asked.default_value")

    def __init__(self, tab: TabLink, asked: events.Dialog) -> None:
        self._tab = tab
        self._asked = asked
        self._answer: events.Dialog | None = None

    def __repr__(self) -> str:
        return f"<Dialog type={self.type} message={self.message!r}>"

    def accept(self, prompt_text: str | None = None) -> Coroutine[Any, Any, None]:
        return self._settle("accept", prompt_text)

    def dismiss(self) -> Coroutine[Any, Any, None]:
        return self._settle("dismiss", None)

    def _settle(self, verb: str, text: str | None) -> Coroutine[Any, Any, None]:
        # The answer is taken at once: a plain handler often passes it to create_task, which runs it too late.
        if self._answer:
            raise page_error(f"Dialog.{verb}: Cannot {verb} dialog which is already handled!")
        self._answer = replace(self._asked, accepted=verb == "accept", text=text)
        return nothing()


@shaped_like("Download")
class Download(InTab):
    url: str = read_only("_download.url")
    suggested_filename: str = read_only("_download.suggested_filename")

    def __init__(self, tab: TabLink, download: events.Download) -> None:
        self._tab = tab
        self._download = download
        self._path: Path | None = None
        self._deleted = False

    def __repr__(self) -> str:
        return f"<Download url={self.url!r} suggested_filename={self.suggested_filename!r}>"

    async def path(self) -> Path:
        if self._path is None:
            # Never the suggested name, which comes from a recording and could point anywhere.
            path = Path(self._tab.session.download_folder.name, str(uuid.uuid4()))
            path.write_bytes(self._content("path"))
            self._path = path
        return self._path

    async def save_as(self, path: str | Path) -> None:
        content = self._content("save_as")
        Path(path).parent.mkdir(parents=True, exist_ok=True)
        Path(path).write_bytes(content)

    async def failure(self) -> str | None:
        self._content("failure")
        return None

    async def cancel(self) -> None:
        """A download is announced only once it is complete, when there is nothing to cancel."""

    async def delete(self) -> None:
        self._deleted = True
        if self._path:
            self._path.unlink(missing_ok=True)

    def _content(self, method: str) -> bytes:
        if self._deleted and method != "failure":
            raise page_error(f"Download.{method}: the file was deleted")
        if self._download.content is None:
            raise unsupported(f"Download.{method} of this file", "its content was not kept")
        return self._download.content


@shaped_like("FileChooser")
class FileChooser(InTab):
    element: "ElementHandle" = read_only("_element")

    def __init__(self, element: "ElementHandle", multiple: bool) -> None:
        self._tab = element._tab
        self._element = element
        self._multiple = multiple

    def is_multiple(self) -> bool:
        return self._multiple

    async def set_files(
        self, files: Files, *, timeout: Timeout | None = None, no_wait_after: bool | None = None
    ) -> None:
        await self._element.set_input_files(files, timeout=timeout)


@shaped_like("JSHandle", lacks="evaluate evaluate_handle get_properties get_property as_element")
class JSHandle(Api):
    """What `wait_for_function` returns: the value, with no live object behind it."""

    def __init__(self, value: Any) -> None:
        self._value = value

    async def json_value(self) -> Any:
        return self._value

    async def dispose(self) -> None:
        pass
