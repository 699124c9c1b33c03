"""The published JSON Schemas, made from the models: `python -m volo_computeruse.report.schemas docs/schemas`."""

import ast
import inspect
import json
import sys
from itertools import pairwise
from pathlib import Path
from typing import Any

from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue

from ..config.task_keys import Expect, TaskKeys
from ..flows.syntax import BARE, Flow
from ..judge.results import Report

_SCALAR = ["string", "number", "boolean"]


class _Described(GenerateJsonSchema):
    """Takes descriptions from attributes' docstrings, which pydantic's own option would read at every import."""

    def generate(self, schema: Any, mode: Any = "validation") -> JsonSchemaValue:
        return {"$schema": self.schema_dialect, **super().generate(schema, mode)}

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False

    def model_schema(self, schema: Any) -> JsonSchemaValue:
        result = super().model_schema(schema)
        definition: Any = ast.parse(inspect.getsource(schema["cls"])).body[0]
        for pair in pairwise(definition.body):
            match pair:
                case ast.AnnAssign(target=ast.Name(name)), ast.Expr(ast.Constant(str(text))):
                    name = schema["cls"].model_fields[name].alias or name
                    result["properties"].get(name, {})["description"] = " ".join(text.split())
        return result


class _AsTyped(_Described):
    """A task or flow file as its author writes it, which is looser than the model that it becomes."""

    def str_schema(self, schema: Any) -> JsonSchemaValue:
        return super().str_schema(schema) | {"type": _SCALAR}  # `answer: 18.00` is the text that was typed

    def int_schema(self, schema: Any) -> JsonSchemaValue:
        return super().int_schema(schema) | {"type": ["integer", "string"], "pattern": r"^\d+$"}

    def float_schema(self, schema: Any) -> JsonSchemaValue:
        return super().float_schema(schema) | {"type": ["number", "string"], "pattern": r"^\d*\.?\d+$"}

    def nullable_schema(self, schema: Any) -> JsonSchemaValue:
        return self.generate_inner(schema["schema"])  # a key may be left out, but not left empty

    def default_schema(self, schema: Any) -> JsonSchemaValue:
        result = super().default_schema(schema)
        if "anyOf" in result and "minLength" in result:  # pydantic cannot tell that this length is a list's
            result["minItems"] = result.pop("minLength")
        if result.get("default") is None or isinstance(result["default"], dict):
            result.pop("default", None)
        return result

    def function_before_schema(self, schema: Any) -> JsonSchemaValue:
        result = super().function_before_schema(schema)
        read = schema["function"]["function"]
        if read.__name__ == "_scenario":
            options = {"type": ["object", "null"]}
            named = {"type": "object", "minProperties": 1, "maxProperties": 1, "additionalProperties": options}
            return {"anyOf": [{"type": "string"}, named]}
        if read.__name__ == "_budget":
            return {"anyOf": [self.int_schema({"type": "int", "ge": 2}), result]}
        if read.__name__ == "_step":
            return {"anyOf": [{"enum": list(BARE)}, result]}
        if result.get("type") == "array" and read("one") == ["one"]:
            return {"anyOf": [result["items"], result]}
        return result

    def model_schema(self, schema: Any) -> JsonSchemaValue:
        return super().model_schema(schema) | ({"minProperties": 1} if schema["cls"] is Expect else {})


def schemas() -> dict[str, str]:
    """Each file's name and content."""
    made = {
        "report": Report.model_json_schema(schema_generator=_Described, mode="serialization"),
        "flow": Flow.model_json_schema(schema_generator=_AsTyped),
        "task": TaskKeys.model_json_schema(schema_generator=_AsTyped),
    }
    return {f"{name}.schema.json": json.dumps(schema, indent=2) + "\n" for name, schema in made.items()}


if __name__ == "__main__":
    for name, content in schemas().items():
        Path(sys.argv[1], name).write_text(content, "utf-8")
