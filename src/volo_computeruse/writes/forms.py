"""Forms: whether one came back refused, and which of its fields a mask frees."""

import re
from collections import Counter
from collections.abc import Iterator

from ..core.events import ActionEvent
from ..core.screen import Screen
from ..core.tree import Element, Flag
from ..dom.forms import form_of
from ..dom.points import actor_of
from ..dom.text import normalize, visible_text, wording
from ..dom.text.traversal import remembered

_Shape = tuple[str, frozenset[str | None]]
_Mark = tuple[bool, str]
"""Whether it belongs to a field, and its text."""
_FIELDS = ("input", "textarea", "select")
_ERROR_CLASS = re.compile(r"(?:^|[\s_-])(?:errors?|errorlist|errornote|invalid)(?:$|[\s_-])", re.I)
_FIELD_ERROR_CLASS = re.compile(
    r"error(?:list|note)|(?:field|form|validation)[_-]+(?:with_)?error|invalid-feedback|has-error", re.I
)
_REFUSAL = re.compile(
    r"\b(?:invalid|incorrect|wrong|required|must|cannot|can't|could not|failed|unknown|expired|declined|already"
    r"|not (?:a )?(?:valid|allowed|found|match)|too (?:short|long)|try again|blank)\b"
    r"|^(?:please )?(?:enter|give|choose|select|correct|fill)\b",
    re.I,
)
_SUCCESS = re.compile(
    r"(?<!not )(?<!not be )\b(?:added|saved|sent|created|updated|placed|thanks?|success(?:ful(?:ly)?)?)\b", re.I
)


class Refusals:
    """Tells the marks of error that sending a form caused from those it always has, such as a required field's star.

    A red note, such as "Only 4 left", is no refusal. A mark must be on a field, or say that something was wrong.
    """

    def __init__(self) -> None:
        self._standing: dict[_Shape, Counter[_Mark]] = {}
        """The marks that a form had before it was refused, since a second refusal looks like the first."""

    def came_back_with_errors(
        self, actor: Element | None, before: Screen, after: Screen, *, loaded: bool, redirected: bool
    ) -> bool:
        if (sent := actor and form_of(actor)) is None:
            return False
        shape = _form_shape(sent)
        standing = self._standing.pop(shape, _error_marks(sent))
        forms = (each for each in after.tree.elements if each.tag == "form" and each.visible)
        if (form := next((each for each in forms if _form_shape(each) == shape), None)) is None:
            return False
        # A script that empties its form after a success may then mark the required fields.
        was_reset = (redirected or not loaded) and _was_emptied(sent, form)
        marks = _error_marks(form) - standing
        # A redirect mostly follows a success, so only a mark on a field outweighs it.
        is_refused = not was_reset and any(
            on_field or (not redirected and _REFUSAL.search(text)) for on_field, text in marks
        )
        if is_refused and _successes(after) - _successes(before) - Counter(
            _SUCCESS.findall(" ".join(text for _, text in marks))
        ):
            return False
        if is_refused and loaded:
            self._standing[shape] = standing
        return is_refused


def _successes(screen: Screen) -> Counter[str]:
    return Counter(_SUCCESS.findall(visible_text(screen, editors=False)))


def _was_emptied(sent: Element, form: Element) -> bool:
    """A refusal may empty a password, and keeps the rest."""
    before, after = (
        [field for field in each.descendants() if field.is_text_field and field.value] for each in (sent, form)
    )
    plain_before, plain_after = (sum(field.input_type != "password" for field in each) for each in (before, after))
    return plain_after < plain_before or bool(before and not after)


@remembered
def _form_shape(form: Element) -> _Shape:
    fields = (field for field in form.descendants() if field.tag in _FIELDS)
    return form.attrs.get("id", ""), frozenset(f.attrs.get("name") for f in fields if f.input_type != "hidden")


@remembered
def _error_marks(form: Element) -> Counter[_Mark]:
    """Not by path, which a message above the form would change."""
    marks: Counter[_Mark] = Counter()
    for element in (each for each in form.descendants() if each.visible):
        classes = element.attrs.get("class", "")
        if element.attrs.get("aria-invalid") == "true" or (element.tag in _FIELDS and _ERROR_CLASS.search(classes)):
            marks[True, element.attrs.get("name", "")] += 1
        elif element.content and _ERROR_CLASS.search(classes):
            marks[bool(_FIELD_ERROR_CLASS.search(classes)), normalize(wording(element))] += 1
    return marks


def has_masks(screen: Screen) -> bool:
    return screen.cached("has masks", lambda: any(node.flags & Flag.MASKED for node in screen.nodes))


def filled_field_names(event: ActionEvent, before: Screen, after: Screen) -> Iterator[str]:
    """The masked fields that a step acted on. A change alone is not enough: they are masked because they change."""
    if not has_masks(before):
        return
    actor = actor_of(event, before)
    for field in before.cached("masked fields", lambda: _masked_fields(before)):
        if name := field.attrs.get("name"):
            later = after.tree.at(field.path) if after.url == before.url else None
            has_changed = later and (later.value, later.has(Flag.CHECKED)) != (field.value, field.has(Flag.CHECKED))
            is_reached = later and (later.has(Flag.FOCUSED) or event.kind == "evaluate")  # by its label, or by script
            if field is actor or (field.visible and has_changed and is_reached):
                yield name


def _masked_fields(screen: Screen) -> list[Element]:
    tags = (*_FIELDS, "button")
    return [each for each in screen.tree.elements if each.tag in tags and is_masked(each)]


def masked_field_names(screen: Screen, actor: Element | None = None) -> set[str]:
    """Requests give a field's name alone, so a name that may be another field's is not among them."""
    if not has_masks(screen):
        return set()
    inside, outside = set[str](), set[str]()
    for field in screen.tree.elements:
        if not (name := field.attrs.get("name")) or field.tag == "meta":
            continue
        if not is_masked(field):
            outside.add(name)
        elif not (actor and (form := form_of(field)) and is_masked(form) and form is not form_of(actor)):
            inside.add(name)
    return inside - outside


@remembered
def is_masked(element: Element) -> bool:
    return any(each.has(Flag.MASKED) for each in element.lineage())
