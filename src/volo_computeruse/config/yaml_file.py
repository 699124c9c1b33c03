"""YAML as people type it, checked against a model, with errors that give the line.

Every scalar stays the text that was typed, so `007`, `no` and `1.10` are never changed. The model makes the numbers.
"""

from collections.abc import Iterable, Sequence
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Any, TypeVar, get_args

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Discriminator,
    Tag,
    ValidationError,
    field_validator,
)
from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError
from ruamel.yaml.nodes import MappingNode, ScalarNode

from ..core.errors import VoloError

MAX_BYTES = 1 << 20
MAX_VALUES = 100_000
MAX_NESTING = 50
_SHAPES = {
    "string_type": "text; a value that starts with [ or {, or holds `: `, needs quotes",
    "tuple_type": "a list",
    "dict_type": "keys and values",
    "model_type": "keys and values",
}
M = TypeVar("M", bound=BaseModel)
Location = tuple[str | int, ...]

AS_TEXT, AS_KEYS = Tag("<text>"), Tag("<keys>")
BY_SHAPE = Discriminator(lambda value: AS_KEYS.tag if isinstance(value, dict | BaseModel) else AS_TEXT.tag)
"""For a value that is either text or keys, so that an error speaks only of the form that was written."""
BY_LIST = Discriminator(lambda value: AS_TEXT.tag if isinstance(value, str) else AS_KEYS.tag)
"""The same for one that is either text or a list."""


def listed(value: object) -> object:
    return [value] if isinstance(value, str | dict) else value


def _not_blank(text: str) -> str:
    if not text.strip():
        raise ValueError("must not be blank")
    return text


Text = Annotated[str, AfterValidator(_not_blank)]
Texts = Annotated[tuple[Text, ...], BeforeValidator(listed)]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    @field_validator("*", mode="before")
    @classmethod
    def _not_empty(cls, value: object) -> object:
        # Most often this is an unquoted `#id` that YAML took for a comment. Overlooking it would weaken the gate.
        if value is None:
            raise ValueError("is empty")
        return value


def did_you_mean(word: str, choices: Iterable[str]) -> str:
    names = sorted(choices)
    spellings = {name.lower(): name for name in names}
    if close := get_close_matches(word.lower(), spellings, n=1, cutoff=0.4):
        return f"did you mean `{spellings[close[0]]}`?"
    return f"the choices are {', '.join(names)}" if names else "there are none"


class YamlData:
    def __init__(self, content: bytes, source: str) -> None:
        self.source = source
        self._lines: dict[Location, int] = {}
        self._values = 0
        if len(content) > MAX_BYTES:
            raise VoloError(f"{source} is larger than {MAX_BYTES:,} bytes")
        try:
            documents = [self._convert(root, ()) for root in YAML(typ="safe", pure=True).compose_all(content)]
        except RecursionError as error:
            raise VoloError(f"{source} nests deeper than {MAX_NESTING} levels") from error
        except YAMLError as error:
            mark = getattr(error, "problem_mark", None)
            problem = getattr(error, "problem", None) or f"{str(error).splitlines()[0]}; save it as UTF-8"
            if "character '\\t'" in problem:
                problem = "it has a tab, where YAML needs spaces"
            elif content.lstrip().startswith(b"```"):
                problem = "remove the ``` lines that were copied with it"
            elif ":\u00a0".encode() in content:
                problem += "; a colon has a no-break space after it, where YAML needs a plain one"
            raise VoloError(f"{source}{f':{mark.line + 1}' if mark else ''}: not valid YAML: {problem}") from error
        if not (documents := [document for document in documents if document is not None]):
            raise VoloError(f"{source} is empty")
        if len(documents) > 1:
            raise VoloError(f"{source} holds {len(documents)} YAML documents, and must hold one")
        self.data: Any = documents[0]

    @classmethod
    def read(cls, path: Path, what: str) -> "YamlData":
        try:
            with path.open("rb") as stream:
                return cls(stream.read(MAX_BYTES + 1), str(path))
        except OSError as error:
            raise VoloError(f"cannot read the {what} {path}: {error.strerror}") from error

    def line(self, location: Sequence[str | int]) -> int:
        """The line of the deepest part of `location` that is in the file."""
        found: Location = ()
        for part in location:
            found += (part,) if (*found, part) in self._lines else ()
        return self._lines.get(found, 1)

    def error(self, location: Sequence[str | int], message: str) -> VoloError:
        return VoloError(f"{self.source}:{self.line(location)}: {message}")

    def validate(self, model: type[M]) -> M:
        if not isinstance(self.data, dict):
            raise self.error((), f"expected keys and values, such as `{_keys(model, ())[0]}: ...`")
        try:
            return model.model_validate(self.data)
        except ValidationError as error:
            # A misspelt key also makes the right one missing, and the spelling is the cause.
            first = min(error.errors(), key=lambda each: each["type"] != "extra_forbidden")
            location = tuple(part for part in first["loc"] if part not in (AS_TEXT.tag, AS_KEYS.tag, "[key]"))
            name = ".".join(map(str, location))
            if first["type"] == "extra_forbidden":
                message = (
                    f"unknown key `{location[-1]}`; {did_you_mean(str(location[-1]), _keys(model, location[:-1]))}"
                )
            elif first["type"] == "missing":
                message = f"`{name}` is required"
            elif first["input"] is None:
                message = f"`{name}` is empty; a value that starts with # needs quotes"
            elif first["type"] in _SHAPES:
                message = f"`{name}` must be {_SHAPES[first['type']]}"
            else:
                message = f"{f'`{name}`: ' if name else ''}{first['msg'].removeprefix('Value error, ')}"
            raise self.error(location, message) from error

    def _convert(self, node: Any, location: Location) -> Any:
        self._lines.setdefault(location, node.start_mark.line + 1)
        self._values += 1
        if self._values > MAX_VALUES or len(location) > MAX_NESTING:
            raise VoloError(f"{self.source} expands past {MAX_VALUES:,} values or {MAX_NESTING} levels")
        if not str(node.tag).startswith("tag:yaml.org"):
            raise self.error(location, "a value that starts with ! needs quotes")
        if isinstance(node, ScalarNode):
            return None if str(node.tag).endswith(":null") and node.value in ("", "~") else node.value
        if not isinstance(node, MappingNode):
            return [self._convert(item, (*location, index)) for index, item in enumerate(node.value)]
        merged: dict[str, Any] = {}
        own: dict[str, Any] = {}
        for key, value in node.value:
            line = key.start_mark.line + 1
            if not isinstance(key, ScalarNode):
                raise VoloError(
                    f"{self.source}:{line}: a key must be plain text; a value that starts with {{ needs quotes"
                )
            if key.value in own:
                raise VoloError(f"{self.source}:{line}: `{key.value}` is given twice")
            self._lines[*location, key.value] = line
            converted = self._convert(value, (*location, key.value))
            if key.value != "<<":
                own[key.value] = converted
                continue
            for source in converted if isinstance(converted, list) else [converted]:
                if not isinstance(source, dict):
                    raise VoloError(f"{self.source}:{line}: `<<` can merge only keys and values")
                merged = source | merged
        return merged | own


def _keys(model: type[BaseModel], location: Location) -> list[str]:
    for part in location:
        if field := {field.alias or name: field for name, field in model.model_fields.items()}.get(str(part)):
            model = _model_in(field.annotation) or model
    return [field.alias or name for name, field in model.model_fields.items()]


def _model_in(annotation: Any) -> type[BaseModel] | None:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        return annotation
    return next(filter(None, map(_model_in, get_args(annotation))), None)
