"""What a flow file may say of the page: elements, and conditions on them."""

from typing import Annotated, Any, Self

from pydantic import AfterValidator, BeforeValidator, Field, PrivateAttr, model_validator

from ..config.variables import names_in
from ..config.yaml_file import AS_KEYS, AS_TEXT, BY_SHAPE, Section, Text, did_you_mean, listed
from ..dom.aria.roles import ROLES


def _role(text: str) -> str:
    if text.lower() not in ROLES and not any(names_in(text)):  # or `hidden` would hold for a slip of the pen
        raise ValueError(f"unknown role `{text}`; {did_you_mean(text, ROLES)}")
    return text


class Part(Section):
    _place: str = PrivateAttr("")
    """`file:line`, for what goes wrong in a run."""

    def given(self) -> dict[str, Any]:
        """The keys that the file sets, in the model's order."""
        fields = type(self).model_fields.items()
        return {field.alias or name: getattr(self, name) for name, field in fields if name in self.model_fields_set}

    def written(self) -> dict[str, Any]:
        return self.model_dump(mode="json", by_alias=True, exclude_unset=True)


class Description(Part):
    """An element. All that is given must hold, and texts must match whole."""

    selector: Text | None = None
    """A Playwright selector."""
    test_id: Text | None = None
    role: Annotated[Text, AfterValidator(_role)] | None = None
    name: Text | None = None
    """Its accessible name. It needs `role`."""
    label: Text | None = None
    placeholder: Text | None = None
    text: Text | None = None
    """Its text, or that of an element inside it."""
    near: Text | None = None
    """A text in its row or card, or the caption just before it."""
    within: "Target | None" = None
    """An element or frame that holds it."""
    nth: Annotated[int, Field(ge=-1)] | None = None
    """Which of several, from 0; -1 is the last."""

    @model_validator(mode="after")
    def _says_enough(self) -> Self:
        if not self.model_fields_set - {"within", "nth"}:
            raise ValueError("give a selector, test_id, role, label, placeholder, text or near")
        if self.name and not self.role:
            raise ValueError("`name` needs `role`")
        return self


Target = Annotated[Annotated[Text, AS_TEXT] | Annotated[Description, AS_KEYS], BY_SHAPE]
Conditions = Annotated[tuple["Condition", ...], BeforeValidator(listed), Field(min_length=1)]


class Condition(Part):
    """All that is given must hold."""

    visible: Target | None = None
    hidden: Target | None = None
    checked: Target | None = None
    enabled: Target | None = None
    disabled: Target | None = None
    text: Text | None = None
    """The page, or the element under `of`, shows this."""
    attribute: Text | None = None
    """The element under `of` has an attribute of this name."""
    value: str | None = None
    """What the field under `of` holds, or with `attribute`, what that attribute does."""
    count: Annotated[str, Field(pattern=r"^([<>]=?)?\s*([0-9]{1,9}|\$\{[^{}]+\})$")] | None = None
    """How many elements `of` finds, such as 3 or ">= 1"."""
    of: Target | None = None
    url: Text | None = None
    """A path, where `*` stands for anything."""
    title: Text | None = None
    exact: bool = False
    """`text` and `title` must match whole."""
    equals: tuple[str, str] | None = None
    not_: "Condition | None" = Field(None, alias="not")
    all: Conditions | None = None
    any: Conditions | None = None

    @model_validator(mode="after")
    def _asks_something(self) -> Self:
        given = self.model_fields_set
        if not given - {"of", "exact"}:
            raise ValueError("give a condition, such as `visible` or `text`")
        if (needy := given & {"value", "count", "attribute"}) and not self.of:
            raise ValueError(f"`{min(needy)}` needs `of`, the element")
        if self.of and not (needy or self.text):
            raise ValueError("`of` goes with `text`, `value`, `attribute` or `count`")
        return self


for _model in (Description, Condition):
    _model.model_rebuild()
