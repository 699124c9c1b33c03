"""All that an agent can perceive at one moment."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from .hashes import Identity, identify
from .pixels import Pixels
from .tree import DOCUMENT, ELEMENT_CACHES, Flag, Node, Tree

if TYPE_CHECKING:
    from PIL.Image import Image

T = TypeVar("T")


class Tab(NamedTuple):
    id: int
    """Tabs are numbered from 0 as they open, and keep their number."""
    url: str
    title: str
    opener: int | None = None


class Sketch(NamedTuple):
    """What a report can draw a screen from, if it has no pixels. No agent is shown that."""

    base: "Screen"
    """A recorded screen that differs from it in the text of its fields."""
    coats: "tuple[Callable[[Image], object], ...]" = ()


@dataclass(frozen=True, eq=False)
class Screen:
    url: str = "about:blank"
    title: str = ""
    nodes: Sequence[Node] = (Node(0, DOCUMENT),)
    viewport: tuple[int, int] = (1280, 720)
    scroll: tuple[int, int] = (0, 0)
    tabs: tuple[Tab, ...] = (Tab(0, "about:blank", ""),)
    tab: int = 0
    """The id of the tab that the rest describes."""
    origin: str = ""
    """The site's origin when this was captured, which its identity leaves out."""
    pixels: Pixels | None = None
    """The viewport, one pixel to a CSS pixel. None on a screen that replay inferred."""
    known_identity: Identity | None = None
    """Set where the identity was stored, or belongs to this screen's redacted twin."""
    sketch: Sketch | None = field(default=None, compare=False)
    memo: dict[Any, Any] = field(default_factory=dict, init=False, repr=False)
    """Room for caching whatever is derived from this screen, such as a selector's matches."""

    def __repr__(self) -> str:
        return f"<Screen {self.url}>"

    @cached_property
    def identity(self) -> Identity:
        return self.known_identity or identify(self)

    @property
    def hash(self) -> str:
        return self.identity.hash

    @cached_property
    def tree(self) -> Tree:
        return Tree(self.nodes)

    @property
    def is_error_page(self) -> bool:
        """The browser or a fault put it in place of the site's."""
        root = next((node for node in self.nodes if node.tag == "html"), None)
        return self.url.startswith("chrome-error:") or bool(root and root.flags & Flag.STAGED)

    def cached(self, key: Hashable, compute: Callable[[], T]) -> T:
        if key not in self.memo:
            self.memo[key] = compute()
            if "tree" in self.__dict__:
                ELEMENT_CACHES.make_room_for(self.tree)
        found: T = self.memo[key]
        return found

    def changed(self, **fields: Any) -> "Screen":
        """Another screen, with an identity of its own."""
        return replace(self, known_identity=None, **fields)

    def painted(self, paint: "Callable[[Image], object]", **fields: Any) -> "Screen":
        """Another screen, with something painted over this one's picture."""
        sketch = self.sketch and Sketch(self.sketch.base, (*self.sketch.coats, paint))
        return self.changed(pixels=self.pixels and self.pixels.painted(paint), sketch=sketch, **fields)

    def respelled(self, **fields: Any) -> "Screen":
        """The same screen with secrets or the site's address spelled another way."""
        return replace(self, known_identity=self.identity, **fields)
