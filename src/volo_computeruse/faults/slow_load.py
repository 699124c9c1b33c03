from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from random import Random

from ..core.events import ActionEvent, Outcome
from ..core.screen import Screen
from ..core.tree import Box, Flag
from .base import Fault, Look
from .looks import WHITE, Colour, Cover, Shape

_WORDS = ("Loading…", "Loading, please wait…", "Still loading…")
_BLUE: Colour = (37, 99, 235, 255)
_BONE: Colour = (229, 232, 237, 255)


def _status(screen: Screen, random: Random) -> Shape:
    attrs = (("role", "status"), ("aria-busy", "true"))
    return Shape("div", (0, 0, *screen.viewport), random.choice(_WORDS), attrs, (248, 249, 251, 255), size=22)


def _spinner(screen: Screen, random: Random) -> Shape:
    return _page(screen, Shape("div", _centred(screen, 48, 48), ink=_BLUE, size=48, icon="spinner"))


def _progress(screen: Screen, random: Random) -> Shape:
    x, y, width, height = box = _centred(screen, min(320, screen.viewport[0]), 8)
    done = Shape("div", (x, y, round(width * random.uniform(0.3, 0.8)), height), fill=_BLUE, radius=4)
    bar = Shape("div", box, "", (("role", "progressbar"),), _BONE, children=(done,), radius=4)
    words = random.choice(("Getting things ready", "Just a moment", "Almost there"))
    return _page(screen, Shape("p", (x, y - 48, width, 32), words, size=18), bar)


def _skeleton(screen: Screen, random: Random) -> Shape:
    def bones() -> Iterator[Box]:
        left, _, width, _ = _centred(screen, min(860, screen.viewport[0] * 0.9), 0)
        yield left, 40, round(width * 0.35), 32
        for top in range(112, screen.viewport[1] - 96, 112):
            yield left, top, 80, 80
            for line, share in enumerate((random.uniform(0.3, 0.5), 1, random.uniform(0.6, 0.9))):
                yield left + 100, top + 4 + 28 * line, round(max(width - 100, 0) * share), 16

    return _page(screen, *(Shape("div", box, fill=_BONE, radius=6) for box in bones()))


def _blank(screen: Screen, random: Random) -> Shape:
    return _page(screen)


def _greyed(screen: Screen, random: Random) -> Shape:
    controls = (node.box for node in screen.nodes if node.flags & Flag.EXPOSED and node.box)
    veils = tuple(Shape("div", box, fill=(240, 241, 243, 165), takes_clicks=False) for box in controls)
    return Shape("div", (0, 0, *screen.viewport), children=veils, takes_clicks=False)


def _page(screen: Screen, *parts: Shape) -> Shape:
    return Shape("div", (0, 0, *screen.viewport), fill=WHITE, children=parts)


def _centred(screen: Screen, width: float, height: float) -> Box:
    return (screen.viewport[0] - width) // 2, (screen.viewport[1] - height) // 2, round(width), height


@dataclass(frozen=True, kw_only=True)
class LoadLook(Look):
    shape: Callable[[Screen, Random], Shape]
    seconds: float
    disables: bool = False
    returns: bool = False
    """The page is as slow on every load, until the agent has once waited for it."""
    bears_on_writes: bool = True
    fix: str = "Wait for the thing that you need, for half a minute if need be, and not for a sign of loading to go."


# fmt: off
LOADS = (
    LoadLook(name="status", shape=_status, seconds=5, failure="does not wait for a page that says it is loading"),
    LoadLook(name="spinner", shape=_spinner, seconds=8, returns=True,
             failure="does not wait for a spinner that has no marking, and comes back with each load"),
    LoadLook(name="skeleton", shape=_skeleton, seconds=12, failure="does not wait for a skeleton to become the page"),
    LoadLook(name="blank", shape=_blank, seconds=3, returns=True,
             failure="does not wait for a page that is blank at first on each load"),
    LoadLook(name="flicker", shape=_blank, seconds=1, failure="is thrown by a page that is blank for a moment"),
    LoadLook(name="progress", shape=_progress, seconds=20, failure="gives up on a page that is very slow to load"),
    LoadLook(name="disabled", shape=_greyed, seconds=6, disables=True,
             failure="does not wait for controls that show but are still disabled"),
)
# fmt: on


class SlowLoad(Fault):
    """The page is not ready for some seconds."""

    any_action = after_the_action = True
    usual_look = "status"
    _seconds: float | None = None
    _url = ""
    _was_cut_short = False

    def configure(self, seconds: float | None = None) -> None:
        if seconds is not None and not 0 < seconds <= 3600:
            raise ValueError("seconds must be above 0 and at most 3600")
        self._seconds = seconds

    def looks(self) -> Sequence[Look]:
        # With one length for all, it would be `blank` over again.
        return [look for look in LOADS if not (self._seconds and look.name == "flicker")]

    async def strike(self, action: ActionEvent, timeout: float) -> Outcome:
        outcome = await self.inner.act(action, timeout)
        await self._cover()
        return outcome

    async def afterwards(self, action: ActionEvent, timeout: float) -> Outcome:
        was_covered = self.surface.is_covered
        outcome = await self.inner.act(action, timeout)
        if outcome.loaded and self._load.returns:
            self._was_cut_short |= was_covered and not self.surface.is_covered
            if self._was_cut_short and self.screen.url == self._url and not self.screen.is_error_page:
                await self._cover()
        return outcome

    @property
    def _load(self) -> LoadLook:
        assert isinstance(self.look, LoadLook)
        return self.look

    async def _cover(self) -> None:
        look, self._url, self._was_cut_short = self._load, self.screen.url, False
        shape = look.shape(self.screen, self.random)
        await self.surface.show(Cover(shape, self._seconds or look.seconds, look.disables))
