"""Runs one script on plain Playwright, on the recorder's page and on replay, and compares it statement by statement.

A script is an async function of `page`, `expect`, `url` and `folder`. Its sync form is the same source without `async`
and `await`. Each top-level statement is run by itself, and must raise exactly if it ends with `# raises`.
"""

import ast
import inspect
import re
from io import BytesIO

from PIL import Image
from playwright.sync_api import Error, TimeoutError

from volo_computeruse.core.environment import run_sync

SCRIPTS = {}


def script(pages):
    def register(function):
        SCRIPTS[function.__name__] = (function, pages)
        return function

    return register


class _WithoutAsync(ast.NodeTransformer):
    def visit_Await(self, node):
        return self.visit(node.value)

    def visit_AsyncWith(self, node):
        return ast.copy_location(ast.With(**vars(self.generic_visit(node))), node)

    def visit_AsyncFunctionDef(self, node):
        return ast.copy_location(ast.FunctionDef(**vars(self.generic_visit(node))), node)


async def transcript(function, *, sync, check_marks=False, **names):
    source = inspect.getsource(function)
    lines, scope, said = source.splitlines(), function.__globals__ | names, []
    for statement in ast.parse(source).body[0].body:
        marked = lines[statement.end_lineno - 1].endswith("# raises")
        statement = _WithoutAsync().visit(statement) if sync else statement
        is_value = isinstance(statement, ast.Expr)
        tree = ast.Expression(statement.value) if is_value else ast.Module([statement], [])
        code = compile(tree, function.__name__, "eval" if is_value else "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT)
        raised = None
        try:
            result = eval(code, scope)
            result = _comparable(await result if code.co_flags & inspect.CO_COROUTINE else result)
        except (Error, AssertionError) as error:
            raised, result = error, _kind_of(error)
        if check_marks:
            assert bool(raised) == marked, f"{ast.unparse(statement)}: {raised}"
        said.append((ast.unparse(statement), result))
    return said


def sync_transcript(function, **names):
    return run_sync(transcript(function, sync=True, **names))


def differences(expected, actual):
    return [
        f"{line}: {ours!r}, not {theirs!r}"
        for (line, theirs), (_, ours) in zip(expected, actual, strict=True)
        if ours != theirs
    ]


def _kind_of(error):
    """The error's type, and how its message starts where users match on that."""
    if isinstance(error, AssertionError):
        return "AssertionError", str(error).splitlines()[0]
    if isinstance(error, TimeoutError):
        return "TimeoutError", str(error).splitlines()[0]
    return "Error", "strict mode violation" in str(error)


def _comparable(result):
    if isinstance(result, bytes) and re.match(rb"\x89PNG|\xff\xd8", result):
        image = Image.open(BytesIO(result))
        centre = image.convert("RGB").getpixel((image.width // 2, image.height // 2))
        return image.format, image.size, [round(channel / 51) for channel in centre]
    return result
