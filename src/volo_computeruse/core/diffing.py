"""How two screens differ, in terms that a person can act on."""

import re
from collections import Counter
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import zip_longest

from .hashing import counted_nodes, node_identity
from .screen import Screen
from .tree import TEXT, Element, Flag, Node
from .volatile import relative_to

_FLAG_NAMES = {Flag.VISIBLE: "visible", Flag.FOCUSED: "focused", Flag.CHECKED: "checked", Flag.MODAL: "modal"}
_PLAIN_NAME = re.compile(r"[A-Za-z][A-Za-z_-]*\d?")


@dataclass(frozen=True)
class Difference:
    what: str
    before: Element | None = None
    after: Element | None = None

    def __str__(self) -> str:
        element = self.after or self.before
        return f"{css_selector(element)}: {self.what}" if element else self.what


def differences(before: Screen, after: Screen) -> list[Difference]:
    """One entry for each thing that changed. An inserted block is one entry, and shifts nothing after it."""
    found = []
    facts = (
        ("URL", relative_to(before.origin, before.url), relative_to(after.origin, after.url)),
        ("title", before.title, after.title),
        ("viewport", before.viewport, after.viewport),
        ("scroll position", before.scroll, after.scroll),
        ("number of tabs", len(before.tabs), len(after.tabs)),
    )
    found += [Difference(f"the {name} was {old!r} and is {new!r}") for name, old, new in facts if old != new]
    old_rows, new_rows = _rows(before), _rows(after)
    old_keys = [node_identity(node, before.origin)[:2] for node, _ in old_rows]
    new_keys = [node_identity(node, after.origin)[:2] for node, _ in new_rows]
    for tag, i1, i2, j1, j2 in SequenceMatcher(None, old_keys, new_keys, autojunk=len(old_keys) > 2000).get_opcodes():
        if tag == "equal":
            continue
        old, new = old_rows[i1:i2], new_rows[j1:j2]
        if [node[:2] for node, _ in old] == [node[:2] for node, _ in new]:
            found += [Difference(_change(a, b), x, y) for (a, x), (b, y) in zip(old, new, strict=True)]
        else:
            found += [Difference(f"removed {text}", before=element) for text, element in _blocks(old)]
            found += [Difference(f"added {text}", after=element) for text, element in _blocks(new)]
    return found


def css_selector(element: Element) -> str:
    """A short selector within the element's own document or shadow root, avoiding ids that look generated."""
    steps = []
    for each in element.lineage():
        if each.tag.startswith("#"):
            break
        if _PLAIN_NAME.fullmatch(identifier := each.attrs.get("id", "")):
            steps.append(f"#{identifier}")
            break
        siblings = [other for other in each.parent.children if other.tag == each.tag] if each.parent else [each]
        used = Counter(name for other in siblings for name in other.attrs.get("class", "").split())
        own = [name for name in each.attrs.get("class", "").split() if used[name] == 1 and _PLAIN_NAME.fullmatch(name)]
        place = f":nth-of-type({siblings.index(each) + 1})" if len(siblings) > 1 else ""
        steps.append(each.tag.replace(":", "\\:") + (f".{own[0]}" if own else place))
        if each.tag == "body":
            break
    return " > ".join(reversed(steps)) or "the document"


def _rows(screen: Screen) -> list[tuple[Node, Element]]:
    """The nodes that count, each with the element that it is or is in."""
    owners = {
        id(item): element for element in screen.tree.elements for item in element.content if isinstance(item, Node)
    }
    owners |= {id(element.node): element for element in screen.tree.elements}
    return [(node, owners.get(id(node), screen.tree.document)) for node in counted_nodes(screen.nodes)]


def _blocks(rows: list[tuple[Node, Element]]) -> list[tuple[str, Element]]:
    blocks: list[tuple[list[str], Element]] = []
    depth = None
    for node, element in rows:
        if depth is None or node.depth <= depth:
            depth = node.depth
            blocks.append(([], element))
        blocks[-1][0].append(node.text)
    return [(_quote(" ".join(texts)), element) for texts, element in blocks]


def _change(old: Node, new: Node) -> str:
    if old.text != new.text:
        return f"the {'text' if old.tag == TEXT else 'value'} was {_quote(old.text)} and is {_quote(new.text)}"
    for flag, name in _FLAG_NAMES.items():
        if (old.flags ^ new.flags) & flag:
            return f"is now {name}" if new.flags & flag else f"is no longer {name}"
    for old_pairs, new_pairs in zip_longest((old.state, old.style, old.attrs), (new.state, new.style, new.attrs)):
        was, now = dict(old_pairs), dict(new_pairs)
        for name in sorted(was.keys() | now.keys()):
            if was.get(name) != now.get(name):
                return f"{name} was {_quote(was.get(name, ''))} and is {_quote(now.get(name, ''))}"
    return "changed"


def _quote(text: str) -> str:
    text = " ".join(text.split())
    return repr(text if len(text) <= 70 else text[:69] + "…")
