"""The element tree of a screen: flat nodes for storing and hashing, linked elements for searching."""

import weakref
from collections import deque
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

Pairs = tuple[tuple[str, str], ...]
Box = tuple[float, float, float, float]
"""x, y, width and height, in CSS pixels from the top left of the tab's viewport, inside frames too."""

TEXT = "#text"
COMMENT = "#comment"
DOCUMENT = "#document"
SHADOW_ROOT = "#shadow-root"
CLOSED_SHADOW_ROOT = "#closed-shadow-root"
_LEAVES, _SHADOW_ROOTS = frozenset({TEXT, COMMENT}), frozenset({SHADOW_ROOT, CLOSED_SHADOW_ROOT})
TEXT_INPUT_TYPES = frozenset({"text", "password", "email", "search", "tel", "url", "number"})

if TYPE_CHECKING:
    _cached = cached_property
else:

    class _cached(cached_property):
        """Without the lock that Python 3.11 takes, which costs more than most of what is cached here."""

        def __get__(self, owner, kind=None):
            return self if owner is None else owner.__dict__.setdefault(self.attrname, self.func(owner))


class Flag:
    """Bits of `Node.flags`. Plain integers: enum arithmetic is too slow for every node of every screen."""

    VISIBLE = 1  # as Playwright's is_visible has it
    FOCUSED = 2  # the innermost active element, unless that is a body
    CHECKED = 4  # a checked box or radio, or a selected option
    INDETERMINATE = 8
    CONTENT_EDITABLE = 16
    MASKED = 32  # matches a mask, which covers its descendants too
    SECRET = 64  # a field that is, or was, a password field or that received a secret
    EXPOSED = 128  # a control in one piece, which a click at its centre would hit
    WATCHED = 256  # a field whose input, change or focus some script listens to
    INVALID = 512  # matches :invalid
    UNRENDERED = 1024  # has no box: display none here or above, no slot, or inside closed details
    MODAL = 2048  # matches :modal or :popover-open
    OMITTED = 4096  # a long inline script or style sheet, whose text is not kept
    STAGED = 8192  # put into a real page by a fault


class Node(NamedTuple):
    """One DOM node. A screen lists them in document order, with a shadow root or a frame's document as first child."""

    depth: int
    tag: str
    text: str = ""
    """The data of a text or comment node, or the value of an input, textarea or select."""
    attrs: Pairs = ()
    """For a document: its `url`, `title` and `base`."""
    flags: int = 0
    box: Box | None = None
    style: Pairs = ()
    """Computed values of a fixed list of properties, and the `content` of `::before` and `::after`."""
    state: Pairs = ()
    """Rarer facts: `pixels` (a digest of an image or canvas), `scroll`, `selection`, `files`."""


class Element:
    """A document, shadow root or element, linked to its relatives. Its `__dict__` is a cache, and may be emptied."""

    __slots__ = ("__dict__", "children", "content", "content_document", "index", "node", "parent", "shadow_root", "tag")

    def __init__(self, node: Node, index: int, parent: "Element | None") -> None:
        self.node = node
        self.index = index
        self.tag = node.tag
        self.parent = parent
        """For a shadow root its host, and for a frame's document the frame element."""
        self.children: list[Element] = []
        """Child elements, as the DOM's `children`: no shadow root and no frame document."""
        self.content: list[Element | Node] = []
        """Child elements, with the text and comment nodes between them."""
        self.shadow_root: Element | None = None
        """Open or closed, as its tag says. Selectors enter only open ones."""
        self.content_document: Element | None = None

    def __repr__(self) -> str:
        return f"<Element {self.path}>"

    @_cached
    def attrs(self) -> dict[str, str]:
        return dict(self.node.attrs)

    @_cached
    def style(self) -> dict[str, str]:
        return dict(self.node.style)

    @property
    def value(self) -> str:
        return self.node.text

    @property
    def box(self) -> Box | None:
        return self.node.box

    @property
    def visible(self) -> bool:
        return self.has(Flag.VISIBLE)

    @property
    def input_type(self) -> str | None:
        return (self.attrs.get("type") or "text").lower() if self.tag == "input" else None

    @property
    def is_text_field(self) -> bool:
        return self.tag == "textarea" or self.input_type in TEXT_INPUT_TYPES

    def has(self, flag: int) -> bool:
        return bool(self.node.flags & flag)

    @_cached
    def path(self) -> str:
        """An address such as `html/body/div[2]/#shadow-root/input`, alike on all screens with one hash."""
        return "/".join(reversed([element._segment for element in self.lineage() if element.parent]))

    @property
    def _segment(self) -> str:
        return self.parent._child_segments.get(self.index, self.tag) if self.parent else ""

    @_cached
    def _child_segments(self) -> dict[int, str]:
        seen: dict[str, int] = {}
        segments = {}
        for child in self.children:
            count = seen[child.tag] = seen.get(child.tag, 0) + 1
            segments[child.index] = child.tag if count == 1 else f"{child.tag}[{count}]"
        return segments

    @_cached
    def _by_segment(self) -> "dict[str, Element]":
        roots = {root.tag: root for root in (self.shadow_root, self.content_document) if root}
        return roots | dict(zip(self._child_segments.values(), self.children, strict=True))

    def lineage(self) -> Iterator["Element"]:
        """This element and everything above it, out through shadow roots and frames."""
        element: Element | None = self
        while element:
            yield element
            element = element.parent

    def descendants(self) -> Iterator["Element"]:
        """Everything below, in document order, into shadow roots and frames."""
        stack = [self]
        while stack:
            element = stack.pop()
            if element is not self:
                yield element
            stack += reversed(element.children)
            stack += filter(None, (element.content_document, element.shadow_root))


class Tree:
    def __init__(self, nodes: Sequence[Node]) -> None:
        self.elements: list[Element] = []
        """Every element, document and shadow root, in document order."""
        open_elements: list[Element] = []
        for index, node in enumerate(nodes):
            del open_elements[node.depth :]
            parent, tag = open_elements[-1] if open_elements else None, node.tag
            if parent and tag in _LEAVES:
                parent.content.append(node)
                continue
            element = Element(node, index, parent)
            if parent and tag == DOCUMENT:
                parent.content_document = element
            elif parent and tag in _SHADOW_ROOTS:
                parent.shadow_root = element
            elif parent:
                parent.children.append(element)
                parent.content.append(element)
            open_elements.append(element)
            self.elements.append(element)
        self.document = self.elements[0]
        self.has_caches = False
        self._by_path: dict[str, Element] = {}

    @_cached
    def focused(self) -> Element | None:
        return next((element for element in reversed(self.elements) if element.node.flags & Flag.FOCUSED), None)

    @_cached
    def staged(self) -> list[Element]:
        return [element for element in self.elements if element.node.flags & Flag.STAGED]

    @_cached
    def body(self) -> Element:
        return self.at("html/body") or next(iter(self.document.children), self.document)

    def at(self, path: str | None) -> Element | None:
        """The element with this path, if there is one."""
        if not path:
            return None
        if element := self._by_path.get(path):
            return element
        element = self.document
        for segment in path.split("/"):
            if (found := element._by_segment.get(segment)) is None:
                return None
            element = found
        self._by_path[path] = element
        return element


class ElementCaches:
    """Bounds what elements remember of their roles, text and layout, which is several times their own size."""

    def __init__(self, limit: int) -> None:
        self._room = limit
        self._trees: deque[tuple[weakref.ref[Tree], int]] = deque()

    def make_room_for(self, tree: Tree) -> None:
        if tree.has_caches:
            return
        tree.has_caches = True
        self._trees.append((weakref.ref(tree), len(tree.elements)))
        self._room -= len(tree.elements)
        while self._room < 0 and len(self._trees) > _TREES_IN_USE:
            reference, size = self._trees.popleft()
            self._room += size
            if oldest := reference():
                oldest.has_caches = False
                for element in oldest.elements:
                    del element.__dict__


_TREES_IN_USE = 4
ELEMENT_CACHES = ElementCaches(limit=15_000)
