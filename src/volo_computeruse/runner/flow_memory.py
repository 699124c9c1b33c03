"""What a task's recording knows of the elements that a flow's selectors used to find."""

import re
from collections.abc import Sequence
from functools import cached_property
from urllib.parse import urlsplit

from pydantic import TypeAdapter, ValidationError

from ..config.task import Task
from ..core.errors import RecordingError
from ..core.screen import Screen
from ..dom.locators import resolve
from ..flows.descriptions import facts_of
from ..flows.targets import Finder
from ..flows.terms import Description
from ..store.parts import KnownElement
from ..store.recording import Recording

Pages = dict[str, list[Description]]
_PAGES = TypeAdapter(Pages)


class Remembered:
    def __init__(self, task: Task) -> None:
        self._path, self._finder = task.recording_path, Finder(task.context.test_id_attribute)

    def __call__(self, selector: str, screen: Screen, by_text: bool) -> Sequence[Description] | None:
        if (selector, by_text) not in self._known:
            self._known[selector, by_text] = self._search(selector, by_text)
        pages = self._known[selector, by_text]
        return pages.get(_page_of(screen), ()) if pages else None

    def elements(self) -> list[KnownElement]:
        """A run on a changed site passes on what it knew, since no screen of it shows that."""
        return [
            KnownElement(
                selector=key[0], by_text=key[1], pages=_PAGES.dump_python(pages, mode="json", exclude_unset=True)
            )
            for key, pages in vars(self).get("_known", {}).items()
            if pages
        ]

    @cached_property
    def _recording(self) -> Recording:
        try:
            return Recording.load(self._path)
        except RecordingError:  # there is none yet, or `volo record --fresh` is about to replace a damaged one
            return Recording()

    @cached_property
    def _known(self) -> dict[tuple[str, bool], Pages]:
        try:
            return {(row.selector, row.by_text): _PAGES.validate_python(row.pages) for row in self._recording.elements}
        except ValidationError as error:
            raise RecordingError(f"cannot read the recording {self._path}: its `elements` are damaged") from error

    def _search(self, selector: str, by_text: bool) -> Pages:
        pages: Pages = {}
        for screen in dict.fromkeys(screen for episode in self._recording.episodes for screen in episode.screens()):
            if len(found := resolve(screen, selector)) == 1 and found[0].visible:
                known = pages.setdefault(_page_of(screen), [])
                facts = facts_of(self._finder, screen, found[0], by_text=by_text) or Description(selector=selector)
                known += [] if facts in known else [facts]
        return pages


def _page_of(screen: Screen) -> str:
    """One order's page is like another's."""
    return re.sub(r"\d+", "0", urlsplit(screen.url).path)
