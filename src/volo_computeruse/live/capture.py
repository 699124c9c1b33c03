"""Reading a tab, with all of its frames, into nodes."""

import json
import math
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from functools import cache, lru_cache
from importlib.resources import files
from typing import Any, NamedTuple

from ..core.tree import Box, Flag, Node, Pairs
from .playwright_calls import done

SHORT_TIMER_MS = 500
_VOLO = "window[Symbol.for('volo')]"
# JSON.stringify escapes a surrogate only when its other half is missing, and such text cannot be stored.
_HALF_CHARACTER = re.compile(r"(\\\\)|\\ud[89a-f]..")
Storage = dict[str, dict[str, str]]


@cache
def script(name: str, package: str = __package__) -> str:
    return files(package).joinpath(name).read_text("utf-8")


@cache
def install_script() -> str:
    """Puts the watcher and the readers into a frame, once for each document."""
    flags = json.dumps({name: bit for name, bit in vars(Flag).items() if name.isupper()})
    return f"""(() => {{
        const {{ Array, JSON, Map, Math, Node, Object, Promise, Reflect, Set, Symbol, URL, WeakMap }} = window;
        ({script("watch.js")})();
        const volo = {_VOLO};
        const plainly = (volo.plainly ??= ({script("built_ins.js")})());
        volo.runOut ??= () => ({script("run_out.js")})(volo);
        volo.look ??= async (given) => {{
            const options = plainly(() => JSON.parse(given));
            const pending = await ({script("settle.js")})(volo, options);
            if (options.known.includes(pending.version)) return plainly(() => JSON.stringify(pending));
            const began = volo.native.now();
            const seen = {{ ...pending, ...plainly(() => ({script("capture.js")})(volo, options, {flags})) }};
            volo.nextRead = began + 10 * (volo.native.now() - began);
            seen.storedElsewhere = await volo.storedElsewhere?.(seen.storage.localStorage);
            if (volo.usesStores || options.stores) seen.stores = await ({script("stores.js")})(volo);
            return plainly(() => JSON.stringify(seen));
        }};
    }})()"""


class Table(NamedTuple):
    """The distinct nodes and styles that a document has sent so far, by their numbers."""

    nodes: Sequence[Node] = ()
    styles: Sequence[Pairs] = ()

    def with_more(self, rows: Sequence[list[Any]], styles: Sequence[str]) -> "Table":
        all_styles = [*self.styles, *map(_style, styles)]
        return Table([*self.nodes, *(_node(row, all_styles) for row in rows)], all_styles)


@dataclass
class FrameView:
    """One frame, as its own scripts see it."""

    frame: Any
    data: dict[str, Any]
    table: Table
    inner: dict[int, "FrameView"] = field(default_factory=dict)
    """Child frames, by the row of their frame element."""

    def family(self) -> list["FrameView"]:
        return [self, *(view for child in self.inner.values() for view in child.family())]


@dataclass
class Capture:
    root: FrameView
    nodes: list[Node] = field(default_factory=list)
    sources: list[tuple[Any, int]] = field(default_factory=list)
    """For each node, its frame and its row there."""

    @property
    def due(self) -> float | None:
        """Seconds until the page's next timer, or None if it has none."""
        return min((view.data["due"] for view in self.root.family() if view.data["due"] is not None), default=None)

    @property
    def is_early(self) -> bool:
        """A frame was read for what it showed in passing, and is not still yet."""
        return any(view.data["early"] for view in self.root.family())

    def shows_the_same_as(self, other: "Capture") -> bool:
        is_same_frame = all(self.root.data[name] == other.root.data[name] for name in ("document", "viewport"))
        return is_same_frame and (self.nodes, self.sources) == (other.nodes, other.sources)

    def has_more(self, count: str, than: "Capture | None") -> bool:
        """Whether one of watch.js's counts has grown, in a document that was there before."""
        earlier = {view.data["document"]: view.data[count] for view in than.root.family()} if than else {}
        return any(view.data[count] > earlier.get(view.data["document"], math.inf) for view in self.root.family())

    async def handle(self, index: int) -> Any:
        """The very DOM node that was captured, wherever the page has since moved it."""
        frame, row = self.sources[index]
        return await done(frame.evaluate_handle(f"row => {_VOLO}.nodes[row]", row))


async def capture(
    page: Any,
    *,
    masks: Sequence[str] = (),
    budget: float = 0,
    endless: Collection[str] = (),
    idle: Collection[str] = (),
    previous: Capture | None = None,
    held: Capture | None = None,
    stores: bool = False,
    peek: float | None = None,
    is_first: bool = False,
) -> Capture:
    """Wait up to `budget` seconds for each frame to be still, and read it unless nothing ran since `previous`.

    With `peek`, a frame that has changed and is still busy after so many seconds is read then. A step's
    first peek needs no change. What the page sent for `held` is not sent again.
    """
    known = {view.data["version"]: view for view in previous.root.family()} if previous else {}
    tables = {view.data["table"]: view.table for view in held.root.family()} if held else {}
    options = {
        "masks": ",".join(masks),
        "budget": budget * 1000,
        "endless": list(endless),
        "idle": list(idle),
        "shortTimer": SHORT_TIMER_MS,
        "known": list(known),
        "held": {name: (len(table.nodes), len(table.styles)) for name, table in tables.items()},
        "stores": stores,
        "peek": None if peek is None else peek * 1000,
        "isFirst": is_first,
    }
    root = await _look(page.main_frame, json.dumps(options), known, tables)
    if previous and [view.data["version"] for view in root.family()] == list(known):
        return Capture(root, previous.nodes, previous.sources)
    result = Capture(root)
    _flatten(root, result, 0, 0, 0)
    return result


async def _look(frame: Any, options: str, known: dict[str, FrameView], tables: dict[str, Table]) -> FrameView:
    ask = f"options => {_VOLO}?.look(options)"
    reply = await done(frame.evaluate(ask, options))
    if reply is None:  # the document is older than the recorder
        await done(frame.evaluate(install_script()))
        reply = await done(frame.evaluate(ask, options))
    data = _parsed(reply)
    if same := known.get(data["version"]):
        view = FrameView(frame, same.data | data, same.table)
    else:
        table = tables.get(data["table"], Table()).with_more(_parsed(data.pop("newRows")), data.pop("newStyles"))
        view = FrameView(frame, data, table)
    for child in frame.child_frames:
        if child.url and not child.is_detached():  # a lazy frame has no document to ask yet
            element = await done(child.frame_element())
            row = await done(element.evaluate(f"element => {_VOLO}.nodes.indexOf(element)"))
            view.inner[row] = await _look(child, options, known, tables)
    return view


def _parsed(text: str) -> Any:
    return json.loads(_HALF_CHARACTER.sub(lambda found: found[1] or "\ufffd", text) if "\\ud" in text else text)


def _flatten(view: FrameView, result: Capture, depth: int, left: float, top: float) -> None:
    for index, number in enumerate(view.data["rows"]):
        node = view.table.nodes[number]
        if depth:
            box = node.box and (node.box[0] + left, node.box[1] + top, node.box[2], node.box[3])
            node = node._replace(depth=depth + node.depth, box=box)
        result.nodes.append(node)
        result.sources.append((view.frame, index))
        if index in view.inner:
            inset_x, inset_y = map(float, dict(node.state).get("inset", "0,0").split(","))
            x, y = node.box[:2] if node.box else (0, 0)
            _flatten(view.inner[index], result, node.depth + 1, x + inset_x, y + inset_y)


def _node(row: list[Any], styles: Sequence[Pairs]) -> Node:
    depth, tag, text, attrs, flags, box, style, state = row + [None, None, "", (), 0, None, 0, ()][len(row) :]
    placed: Box | None = box and (float(box[0]), float(box[1]), float(box[2]), float(box[3]))
    return Node(depth, tag, text, _pairs(attrs), flags, placed, styles[style], _pairs(state))


def _pairs(rows: Sequence[Sequence[str]]) -> Pairs:
    return tuple([(name, value) for name, value in rows])


@lru_cache(maxsize=1 << 12)
def _style(text: str) -> Pairs:
    lines = text.split("\n")
    return tuple(zip(lines[::2], lines[1::2], strict=False))
