"""Plain fields, filled in another order, again, or with part of a recorded value.

A field is plain if no script listens to it and its recorded fill changed nothing else. Recorded vertices joined by such
fills make up one form, and replay may put that form's values together in ways that were never seen.
"""

from collections import defaultdict
from collections.abc import Hashable
from functools import cached_property

from ..core.screen import Screen, Sketch
from ..core.tree import Flag, Node
from .graph import Edge, Graph, Vertex

_FOLLOWS_FILLING = Flag.FOCUSED | Flag.INVALID | Flag.SECRET
_CONSTRAINTS = ("pattern", "minlength", "min", "max", "step")
Values = frozenset[tuple[str, str]]


class Form:
    def __init__(self, graph: Graph, start: Vertex) -> None:
        self.vertices: dict[Hashable, Vertex] = {start.state: start}
        self._fields: dict[str, dict[str, Node]] = defaultdict(dict)
        """For each field, its node as recorded with each value."""
        self._drafts: dict[tuple[Values, str], Screen] = {}
        unexplored = [start]
        while unexplored:
            for peer in graph.peers(unexplored.pop()):
                for edge in filter(None, (peer.via, *(edge for edges in peer.edges.values() for edge in edges))):
                    if _is_plain_fill(edge):
                        unexplored += self._add(edge)

    @classmethod
    def around(cls, graph: Graph, vertex: Vertex) -> "Form":
        form = graph.memo.get(("form", vertex.state))
        if not isinstance(form, Form):
            form = cls(graph, vertex)
            graph.memo.update({("form", state): form for state in form.vertices})
        return form

    def values_on(self, screen: Screen) -> Values:
        return frozenset((path, field.value) for path in self._fields if (field := screen.tree.at(path)))

    def vertices_with(self, values: Values) -> list[Vertex]:
        return self._by_values.get(values, [])

    def fill(self, screen: Screen, path: str, value: str) -> Vertex | Screen | None:
        """Where filling one field leads: a recorded vertex, or else a draft with no pixels. None if it cannot tell."""
        focused = screen.tree.focused
        if self._node_for(path, value) is None or (focused and focused.has(Flag.WATCHED)):
            return None
        values = frozenset((dict(self.values_on(screen)) | {path: value}).items())
        for vertex in self.vertices_with(values):
            if (focus := vertex.screen.tree.focused) and focus.path == path:
                return vertex
        if (values, path) not in self._drafts:
            self._drafts[values, path] = self._draw(dict(values), path)
        return self._drafts[values, path]

    def _add(self, edge: Edge) -> list[Vertex]:
        for vertex in (edge.before, edge.after):
            field = vertex.screen.tree.at(edge.key.element)
            assert field
            self._fields[field.path][field.value] = field.node
        new = [vertex for vertex in (edge.before, edge.after) if vertex.state not in self.vertices]
        self.vertices.update({vertex.state: vertex for vertex in new})
        return new

    @cached_property
    def _by_values(self) -> dict[Values, list[Vertex]]:
        index = defaultdict(list)
        for vertex in self.vertices.values():
            index[self.values_on(vertex.screen)].append(vertex)
        return index

    def _node_for(self, path: str, value: str) -> Node | None:
        recorded = self._fields.get(path, {})
        if value in recorded:
            return recorded[value]
        for whole, node in recorded.items():
            attrs = dict(node.attrs)
            # Whether a part of the value is valid, only the browser knows.
            is_free_text = attrs.get("type", "text") in ("text", "search", "tel") and not any(
                name in attrs for name in _CONSTRAINTS
            )
            if value and value in whole and is_free_text and not node.flags & Flag.SECRET and "<secret:" not in whole:
                return node._replace(text=value)
        return None

    def _draw(self, values: dict[str, str], focus: str) -> Screen:
        screens = [vertex.screen for vertex in self.vertices.values()]
        base = screens[0]
        nodes = [_common(versions) for versions in zip(*(screen.nodes for screen in screens), strict=True)]
        for path, value in values.items():
            field, node = base.tree.at(path), self._node_for(path, value)
            if field and node:
                flags = node.flags & ~Flag.FOCUSED | (Flag.FOCUSED if path == focus else 0)
                nodes[field.index] = nodes[field.index]._replace(text=value, flags=flags)
        for group in (element for element in base.tree.elements if element.tag in ("form", "fieldset")):
            controls = (inner for inner in group.descendants() if inner.tag != "fieldset")
            invalid = any(nodes[control.index].flags & Flag.INVALID for control in controls)
            node = nodes[group.index]
            nodes[group.index] = node._replace(flags=node.flags & ~Flag.INVALID | (Flag.INVALID if invalid else 0))
        return base.changed(nodes=tuple(nodes), pixels=None, sketch=Sketch(base))


def _common(versions: tuple[Node, ...]) -> Node:
    """A node without the focus, and without the styles that vary with focus and filling."""
    first = versions[0]
    style = first.style
    if any(other.style != style for other in versions):
        style = tuple(pair for pair in style if all(pair in other.style for other in versions))
    state = tuple(pair for pair in first.state if pair[0] != "selection")
    return first._replace(flags=first.flags & ~Flag.FOCUSED, style=style, state=state)


def _is_plain_fill(edge: Edge) -> bool:
    outcome, before, after = edge.outcome, edge.before.steady, edge.after.steady
    if edge.key.kind != "type" or edge.key.options or outcome.failure or outcome.loaded or outcome.dialogs:
        return False
    if edge.key.under:
        return False
    if outcome.writes or outcome.fetched or len(before.nodes) != len(after.nodes) or before.url != after.url:
        return False
    field = after.tree.at(edge.key.element)
    if field is None or not field.is_text_field or field.has(Flag.WATCHED) or field.value != edge.key.value:
        return False
    if any(each.has(Flag.MASKED) for each in field.lineage()):
        return False
    pairs = enumerate(zip(before.nodes, after.nodes, strict=True))
    changed = [index for index, (old, new) in pairs if old != new and not _alike(old, new, index == field.index)]
    return all(_is_masked(after, index) and before.nodes[index][:2] == after.nodes[index][:2] for index in changed)


def _is_masked(screen: Screen, index: int) -> bool:
    depth = screen.nodes[index].depth + 1
    for node in screen.nodes[index::-1]:
        if node.depth < depth:
            if node.flags & Flag.MASKED:
                return True
            depth = node.depth
    return False


def _alike(old: Node, new: Node, is_filled: bool) -> bool:
    return (
        (old.depth, old.tag, old.attrs, old.box) == (new.depth, new.tag, new.attrs, new.box)
        and (is_filled or old.text == new.text)
        and not (old.flags ^ new.flags) & ~_FOLLOWS_FILLING
        and all(dict(old.style).get(part) == dict(new.style).get(part) for part in ("::before", "::after"))
    )
