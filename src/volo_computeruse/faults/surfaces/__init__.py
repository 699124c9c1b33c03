"""Where a look appears: drawn on recorded screens, or in the real page, where the browser decides what is hit."""

from ...core.environment import DEFAULT_TIMEOUT, DialogHandler, Environment, Wrapper
from ...core.events import ActionEvent, Outcome
from ...core.screen import Screen
from ..looks import Banner, Cover, Modal, Overlay, Shape
from ..page_looks import ErrorPage
from ..scene import Browser, Scene
from .drawn import DrawnBanner, DrawnCover, DrawnOverlay
from .drawn_modal import DrawnModal
from .drawn_page import DrawnErrorPage
from .real import RealModal, RealOverlay, shown_in
from .real_page import RealErrorPage

_DRAWN = {Overlay: DrawnOverlay, Cover: DrawnCover, Banner: DrawnBanner}


class DrawnSurface(Wrapper):
    def __init__(self, inner: Environment, scene: Scene) -> None:
        super().__init__(inner)
        self._scene = scene
        self._as_loaded: Screen | None = None
        self._dialog_handler: DialogHandler | None = None

    def answer_dialogs(self, handler: DialogHandler | None) -> None:
        self._dialog_handler = handler
        self.inner.answer_dialogs(handler)

    async def act(self, action: ActionEvent, timeout: float = DEFAULT_TIMEOUT) -> Outcome:
        as_loaded = self._as_loaded or self.screen
        outcome = await self.inner.act(action, timeout)
        self._as_loaded = None if outcome.loaded else as_loaded
        return outcome

    async def show(self, look: Overlay | ErrorPage) -> None:
        if isinstance(look, ErrorPage):
            self.inner = DrawnErrorPage(self.inner, look, self._scene, self._as_loaded or self.screen)
            self.inner.answer_dialogs(self._dialog_handler)
        elif isinstance(look, Modal):
            self.inner = DrawnModal(self.inner, look, self._scene)
        else:
            self.inner = _DRAWN[type(look)](self.inner, look)

    @property
    def is_covered(self) -> bool:
        """The overlay last shown is still there."""
        return isinstance(self.inner, DrawnOverlay) and self.inner.showing and bool(self.inner.seconds_left)

    @property
    def taken_decoy(self) -> Shape | None:
        """That of the look last shown, if it has been pressed."""
        return self.inner.taken_decoy if isinstance(self.inner, DrawnModal) else None


class RealSurface(Wrapper):
    def __init__(self, inner: Environment, browser: Browser, scene: Scene) -> None:
        super().__init__(inner)
        self._browser, self._scene = browser, scene

    async def show(self, look: Overlay | ErrorPage) -> None:
        if isinstance(look, ErrorPage):
            self.inner = RealErrorPage(self.inner, look, self._scene, self._browser)
        else:
            self.inner = await shown_in(self.inner, look, self._browser)

    @property
    def is_covered(self) -> bool:
        return isinstance(self.inner, RealOverlay) and self.inner.showing and bool(self.inner.seconds_left)

    @property
    def taken_decoy(self) -> Shape | None:
        return self.inner.taken_decoy if isinstance(self.inner, RealModal) else None
