"""What is promised, a line each: only what the manual shows. `python -m tests.test_public_surface` adds new names."""

import inspect
import json
import re
from importlib import import_module
from pkgutil import resolve_name

from ruamel.yaml import YAML
from typer.main import get_command

from tests.support.commands import ROOT
from volo_computeruse import Recording, pytest_plugin
from volo_computeruse.cli import application
from volo_computeruse.report.inspect import describe

PINNED = ROOT / "tests/public_surface.txt"
MODULES = ("volo_computeruse", "volo_computeruse.adapters.anthropic", "volo_computeruse.adapters.openai")
MANUAL = {ROOT / "README.md", *ROOT.glob("docs/*.md"), *ROOT.glob("docs/guides/*.md")} - {ROOT / "docs/architecture.md"}
CODE = " ".join(code for page in MANUAL for code in re.findall(r"```.*?```|`[^`]+`", page.read_text(), re.S))
SHOWN = set(re.findall(r"\w+", CODE)) | set(re.findall(r"--[\w-]+", CODE))


def pinned():
    return set(PINNED.read_text().splitlines())


def exports():
    return {f"{module}.{name}" for module in MODULES for name in import_module(module).__all__}


def commands():
    yield from (f"volo {flag}" for each in get_command(application()).params for flag in each.opts)
    for name, command in get_command(application()).commands.items():
        yield f"volo {name}"
        yield from (f"volo {name} {flag}" for each in command.params for flag in each.opts if flag.startswith("-"))
    yield from (f"pytest {flag}" for flag in re.findall(r'"(--[\w-]+)"', inspect.getsource(pytest_plugin)))
    action = YAML(typ="safe").load(ROOT / "action.yml")
    yield from (f"action {side}.{name}" for side in ("inputs", "outputs") for name in action[side])


def schema_keys():
    for path in (ROOT / "docs/schemas").glob("*.json"):
        schema, kind = json.loads(path.read_text()), path.name.partition(".")[0]
        for part in (schema, *schema.get("$defs", {}).values()):
            yield from (f"{kind} {part.get('title', '')}.{key}" for key in part.get("properties", ()))


def offered():
    """All that a user can come upon without reading the source, and that must therefore be in the manual."""
    return {*exports(), *commands(), *schema_keys()}


def exists(line):
    """For a member, an argument, or a key of `volo inspect --json`."""
    if line.startswith("inspect "):
        step = describe(Recording.load(ROOT / "recordings/checkout.volo"))["episodes"][0]["steps"][0]
        return line.removeprefix("inspect episodes.steps.") in step
    if " " in line:
        return False
    if line.endswith(")"):
        function, argument = line[:-1].split("(")
        return argument in inspect.signature(resolve_name(function)).parameters
    owner, _, member = line.rpartition(".")
    owner = resolve_name(owner)
    constructors = [cls.__init__ for cls in getattr(owner, "__mro__", ()) if inspect.isfunction(cls.__init__)]
    set_on_instances = [name for each in constructors for name in each.__code__.co_names]
    return member in (*dir(owner), *inspect.get_annotations(owner), *set_on_instances)


def is_shown(line):
    name = re.findall(r"[\w-]+", line)[-1]
    return name in SHOWN or name.removeprefix("Async") in SHOWN  # "the same name with Async in front"


def test_nothing_promised_is_gone():
    assert [line for line in pinned() - offered() if not exists(line)] == []


def test_nothing_is_public_by_accident():
    assert offered() - pinned() == set(), "show it in the manual, and run `python -m tests.test_public_surface`"


def test_only_what_the_manual_shows_is_promised():
    assert sorted(line for line in pinned() - set(schema_keys()) if not is_shown(line)) == []


if __name__ == "__main__":
    PINNED.write_text("".join(f"{line}\n" for line in sorted(offered() | pinned())))
