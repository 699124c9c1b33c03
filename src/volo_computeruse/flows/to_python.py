"""The steps that `from_recording.py` makes, as a Playwright function."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from typing import Any

from ..config.variables import fill, names_in
from ..page.selectors import quoted
from .from_recording import Keys
from .targets import is_frame
from .terms import Description

_GAP = "\0"
_METHODS = {
    "selector": "locator({})",
    "test_id": "get_by_test_id({})",
    "label": "get_by_label({}, exact=True)",
    "placeholder": "get_by_placeholder({}, exact=True)",
}
_PAGE_CALLS = {"reload": "page.reload()", "back": "page.go_back()", "forward": "page.go_forward()"}
_UNLESS_CLOSED = (
    "except Exception as error:  # the tab may close before Playwright hears that this was done",
    '    if "has been closed" not in str(error):',
    "        raise",
)


class PythonWriter:
    def __init__(self, variables: Mapping[str, str]) -> None:
        """Any other name in a step is a secret, which is read from the environment."""
        self._variables = variables

    def source(self, steps: Sequence[Keys], summary: str) -> str:
        closing = set(_may_close_their_tab(steps))
        body = "".join(f"    {line}\n" for at, step in enumerate(steps) for line in self._lines(step, at in closing))
        modules = [name for name, use in (("os", "os.environ["), ("re", "re.compile(")) if use in body]
        imports = "".join(f"import {name}\n" for name in modules) + "\n\n" * bool(modules)
        return f"{imports}def run(page, goal=None):\n    {quoted(summary)}\n{body}"

    def _lines(self, step: Keys, may_close_tab: bool) -> Iterator[str]:
        if answer := step.get("dialog"):
            reply = self._text(step["reply"]) if "reply" in step else ""
            yield f'page.once("dialog", lambda dialog: dialog.{answer}({reply}))'
        if condition := step.get("assert"):
            yield self._wait(condition)
        elif may_close_tab:
            yield from ("try:", f"    {self._call(step)}", *_UNLESS_CLOSED)
        else:
            yield self._call(step)
        if "url" in step.get("until", ()):  # any other is the next step's element, which Playwright waits for
            yield self._wait(step["until"])

    def _call(self, step: Keys) -> str:
        action, value = next(iter(step.items()))
        match action:
            case "goto":
                return f"page.goto({self._text(value)})"
            case "tab":
                opening = f'if len(page.context.pages) <= {value}:\n        page.context.wait_for_event("page")\n    '
                return opening * bool(value) + f"page = page.context.pages[{value}]\n    page.bring_to_front()"
            case "close_tab":
                return "page.close()\n    page = page.context.pages[-1]"
            case "read":
                return f"return {self._locator(value)}.inner_text()"
            case "type" if "into" in step:
                method = "press_sequentially" if step.get("key_by_key") else "fill"
                return f"{self._locator(step['into'])}.{method}({self._text(value)})"
            case "type" | "press":
                return f"{self._locator(step['in']) if 'in' in step else 'page.keyboard'}.{action}({self._text(value)})"
            case "select":
                labels = f"[{', '.join(map(self._text, value))}]" if isinstance(value, list) else self._text(value)
                return f"{self._locator(step['from'])}.select_option(label={labels})"
            case "drag":
                return f"{self._locator(value)}.drag_to({self._locator(step['to'])})"
            case "scroll":
                return f"{self._locator(value)}.scroll_into_view_if_needed()"
        if action in _PAGE_CALLS:
            return _PAGE_CALLS[action]
        names = {"button": "button", "clicks": "click_count", "modifiers": "modifiers"}
        options = ", ".join(f"{theirs}={json.dumps(step[ours])}" for ours, theirs in names.items() if ours in step)
        return f"{self._locator(value)}.{action}({options})"

    def _wait(self, condition: Keys) -> str:
        if "text" in condition:
            whole = f"re.compile({quoted(_whole(fill(condition['text'], {})))}, re.I)"
            if "of" in condition:
                return f"{self._locator(condition['of'])}.filter(has_text={whole}).wait_for()"
            return f"page.get_by_text({whole}).filter(visible=True).first.wait_for()"
        parts = (
            "".join(f"[{char}]" if char in ".?+(){}|$" else char for char in part)
            for part in fill(condition["url"], {}).split("*")
        )
        return f"page.wait_for_url(re.compile({quoted('.*'.join(parts) + '([?#]|$)')}))"

    def _locator(self, keys: Keys) -> str:
        ways = [pattern.format(self._text(keys[key])) for key, pattern in _METHODS.items() if key in keys]
        if "role" in keys:
            name = f", name={self._text(keys['name'])}, exact=True" if "name" in keys else ""
            ways.append(f"get_by_role({self._text(keys['role'])}{name})")
        text = f"get_by_text({self._text(keys['text'])}, exact=True)" if "text" in keys else ""
        outer: Any = keys.get("within")
        scope = self._locator(outer) + ".content_frame" * is_frame(Description(**outer)) if outer else "page"
        code = f"{scope}.{ways[0] if ways else text}" + "".join(f".and_(page.{way})" for way in ways[1:])
        code += f".filter(has=page.{text})" if ways and text else ""
        return code + (f".nth({keys['nth']})" if "nth" in keys else "")

    def _text(self, template: str) -> str:
        secrets = [name for name in names_in(template) if name not in self._variables]
        first, *rest = fill(template, {**self._variables, **dict.fromkeys(secrets, _GAP)}).split(_GAP, len(secrets))
        parts = [quoted(first)]
        for name, text in zip(secrets, rest, strict=True):
            parts += [f"os.environ[{quoted(name)}]", quoted(text)]
        return " + ".join(part for part in parts if part != '""') or '""'


def _may_close_their_tab(steps: Sequence[Keys]) -> Iterator[int]:
    """The places of the clicks and keys after which the run goes on in an earlier tab."""
    tab = 0
    for at, (step, following) in enumerate(pairwise(steps)):
        tab = step.get("tab", tab)
        if step.keys() & {"click", "press"} and following.get("tab", tab + 1) <= tab:
            yield at


def _whole(text: str) -> str:
    """Playwright would find Paid in Unpaid. To it, only ASCII makes words."""
    before, after = (r"\b" * (char.isascii() and char.isalnum()) for char in (text[0], text[-1]))
    return before + r"\s*".join(map(re.escape, text.split())) + after
