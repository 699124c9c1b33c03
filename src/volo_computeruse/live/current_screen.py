"""The screen that a live browser last showed, with its picture."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from ..core.errors import VoloError
from ..core.events import ActionEvent
from ..core.pixels import Pixels
from ..core.screen import Screen
from ..core.tree import Box, Element
from ..core.urls import origin_of
from ..redaction.redactor import Redactor
from ..redaction.screens import black_out, black_out_shot
from .capture import Capture
from .playwright_calls import browser_error
from .settle import Settler
from .tabs import Tabs


class CurrentScreen:
    """`shown` has secrets in the clear, except in the pixels. `stored` is redacted. Both were made of `capture`."""

    def __init__(
        self, tabs: Tabs, settler: Settler, redactor: Redactor, origin: str, known: Iterable[Screen], *, pictures: bool
    ) -> None:
        self._has_pictures = pictures
        self._tabs, self._settler, self._redactor, self.origin = tabs, settler, redactor, origin
        self._known = {screen.identity.detail: screen for screen in known}
        self.capture: Capture | None = None
        size = tabs.current.page.viewport_size or {"width": 1280, "height": 720}
        self.stored = self.shown = Screen(url=tabs.current.page.url, viewport=(size["width"], size["height"]))

    @property
    def document(self) -> str | None:
        """The page's own name for its document."""
        return self.capture.root.data["document"] if self.capture else None

    def is_new_document(self, seen: Capture | None) -> bool:
        return seen is not None and self.document not in (None, seen.root.data["document"])

    def note_address(self, url: str) -> None:
        """The first that has an origin is the site's."""
        self.origin = self.origin or origin_of(url)

    async def keep(self, seen: Capture | None) -> None:
        raw = await self._read(seen) if seen else Screen(tabs=(), origin=self.origin)
        stored, secret_boxes = self._redactor.screen(raw)
        if known := self._known.get(stored.identity.detail):
            stored = known
        elif seen and self._has_pictures:
            stored = stored.respelled(pixels=await self._picture(seen, secret_boxes))
        self._show(seen, raw, stored)

    async def in_passing(self, seen: Capture) -> tuple[Screen, Screen]:
        """As shown and as stored, with no picture."""
        stored = self._redactor.screen(raw := await self._read(seen))[0]
        return replace(raw, known_identity=stored.identity), self._known.get(stored.identity.detail, stored)

    async def keep_if_same(self, seen: Capture | None) -> bool:
        """Whether it is still this screen. If so, its elements are from now on those that were just seen."""
        if seen is None or (self.capture and seen.nodes is self.capture.nodes):
            self.capture = seen
            return True
        if self.is_new_document(seen):
            return False
        raw = await self._read(seen)
        if is_same := self._redactor.screen(raw)[0].identity.detail == self.stored.identity.detail:
            self._show(seen, raw, self.stored)
        return is_same

    def element_in(self, frame: Any, row: int) -> Element | None:
        """The element for this place in a frame's `volo.nodes`."""
        sources = self.capture.sources if self.capture else []
        return next(
            (each for each in self.shown.tree.elements if sources and sources[each.index] == (frame, row)), None
        )

    async def handle_for(self, path: str) -> Any:
        element = self.shown.tree.at(path)
        if element is None or self.capture is None:
            raise VoloError(f"the screen has no element at {path}")
        return await self.capture.handle(element.index)

    def blacked_out(self, png: bytes, action: ActionEvent) -> bytes:
        return black_out_shot(png, self.shown, action, self._redactor.screen(self.shown)[1])

    def _show(self, seen: Capture | None, raw: Screen, stored: Screen) -> None:
        self.capture, self.stored = seen, stored
        self.shown = replace(raw, known_identity=stored.identity, pixels=stored.pixels)

    async def _picture(self, seen: Capture, secret_boxes: list[Box]) -> Pixels | None:
        try:
            pixels = Pixels(await self._tabs.screenshot(seen.root.data["scale"]))
            after = await self._settler.glance(seen) if self._redactor.has_secrets or secret_boxes else seen
        except browser_error():
            return None  # the page left while it was being pictured
        if after and after.nodes is not seen.nodes:  # a secret may have appeared or moved since it was located
            secret_boxes = secret_boxes + self._redactor.screen(await self._read(after))[1]
        return pixels.painted(black_out(secret_boxes)) if secret_boxes else pixels

    async def _read(self, seen: Capture) -> Screen:
        data = seen.root.data
        self.note_address(data["url"])
        return Screen(
            url=data["url"],
            title=data["title"],
            nodes=seen.nodes,
            viewport=tuple(data["viewport"]),
            scroll=tuple(data["scroll"]),
            tabs=await self._tabs.listing(data["url"], data["title"]),
            tab=self._tabs.current.id,
            origin=self.origin,
        )
