"""All that is promised for good, a line each. `python -m tests.test_public_surface` adds what is new to the list."""

import inspect
import json
from importlib import import_module

from ruamel.yaml import YAML
from typer.main import get_command

from tests.support.commands import ROOT
from volo_computeruse.cli import application

PROMISED = ROOT / "tests/public_surface.txt"
MODULES = ("volo_computeruse", "volo_computeruse.adapters.anthropic", "volo_computeruse.adapters.openai")


def arguments(function):
    try:
        parameters = inspect.signature(function).parameters.values()
    except ValueError:  # an exception that takes whatever Exception does
        return []
    named = [each for each in parameters if each.name not in ("self", "cls")]
    return [each.name if each.kind == each.KEYWORD_ONLY else f"{place}:{each.name}" for place, each in enumerate(named)]


def python_names():
    for module in map(import_module, MODULES):
        for name in module.__all__:
            value, title = getattr(module, name), f"{module.__name__}.{name}"
            members = {title: value}
            for ancestor in reversed(getattr(value, "__mro__", ())):
                own = vars(ancestor) if ancestor.__module__.startswith("volo_computeruse") else ()
                members |= {
                    f"{title}.{each}": getattr(value, each) for each in own if not each.startswith(("_", "model_"))
                }
            for each, member in members.items():
                yield each
                yield from (f"{each}({argument})" for argument in (arguments(member) if callable(member) else ()))


def commands():
    for name, command in get_command(application()).commands.items():
        yield f"volo {name}"
        yield from (f"volo {name} {flag}" for each in command.params for flag in each.opts if flag.startswith("-"))


def keys():
    for path in (ROOT / "docs/schemas").glob("*.json"):
        schema, kind = json.loads(path.read_text()), path.name.partition(".")[0]
        for part in (schema, *schema.get("$defs", {}).values()):
            yield from (f"{kind} {part.get('title', '')}.{key}" for key in part.get("properties", ()))
    action = YAML(typ="safe").load(ROOT / "action.yml")
    yield from (f"action {side}.{name}" for side in ("inputs", "outputs") for name in action[side])


def surface():
    return {*python_names(), *commands(), *keys()}


def test_nothing_promised_is_gone_and_nothing_is_public_by_accident():
    assert surface() == set(PROMISED.read_text().splitlines())


if __name__ == "__main__":
    PROMISED.write_text("".join(f"{line}\n" for line in sorted(surface() | set(PROMISED.read_text().splitlines()))))
