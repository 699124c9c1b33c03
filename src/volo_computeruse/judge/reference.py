"""Checking the standard itself. Runs are judged by the reference, so what it does wrong would pass for right."""

import json
import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from difflib import SequenceMatcher
from glob import escape
from typing import NamedTuple

from ..config.task_keys import Forbidden
from ..core.events import ActionEvent
from ..core.screen import Screen
from ..core.tree import Element
from ..core.writes import Write, WritePolicy, matches
from ..dom.aria import accessible_name, role
from ..dom.points import actor_of
from . import forbid
from .writes import failures, fate_of

_ONE_TIME = "one-time-code"
_PRESSABLE = ("button", "link", "option", "checkbox", "radio", "switch", "menuitem", "tab", "textbox", "combobox")


class Flaw(NamedTuple):
    key: str
    """The key of the task that it bears on."""
    message: str


def flawed_writes(sent: Sequence[Write], policy: WritePolicy) -> Iterator[Flaw]:
    """`sent` has all of the reference's writes, with those that the task ignores."""
    own = [write for write in sent if write.cause != "load" and write.channel != "cookie" and policy.can_compare(write)]
    counted = policy.counted(own)
    for write in {each.endpoint: each for each in failures(counted, policy)}.values():
        others = [each for each in counted if each.landed]
        yield Flaw(
            "writes",
            f"the reference's write never landed: {write.method} {write.path} {fate_of(write)}. Mend the site or the"
            f" agent. If the task is to see it fail, set {setting_for('meant_to_fail', write, others)};"
            f" if it has nothing to do with the task, {setting_for('ignore', write, others)}",
        )
    requests = (each for each in counted if each.landed and each.channel != "storage" and each.cause != "timer")
    for write, count in Counter(map(policy.identity, requests)).items():
        if count > 1 and not matches(write, policy.meant_twice + policy.repeatable):
            others = [each for each in counted if policy.identity(each) != write]
            yield Flaw(
                "writes",
                f"the reference made one write {count} times: {write.describe()}. Mend the agent, and record with"
                f" --fresh. If that is meant, set {setting_for('meant_twice', write, others)};"
                f" if it is harmless however often, {setting_for('repeatable', write, others)}",
            )
    hidden = [write for write in own if write.landed and policy.ignores(write)]
    if hidden and not (counted or policy.read_only):
        yield Flaw(
            "writes",
            f"`writes.ignore` hides the only write that the reference made, {hidden[-1].describe()}, so no run could be"
            " caught repeating it or leaving it out. Ignore less. If the task changes nothing, set"
            " `writes: {read_only: true}`",
        )


def unnamed_password(
    steps: Sequence[tuple[ActionEvent, Screen, Screen]], free_fields: Collection[str]
) -> Iterator[Flaw]:
    """`steps` has each action with the screens around it. A named secret typed in parts is whole by the last one."""
    entered: dict[tuple[str, str], tuple[str, ActionEvent, Element]] = {}
    for event, before, after in steps:
        if event.value.startswith(("<password:", "<secret:")) and (field := actor_of(event, before)):
            later = after.tree.at(field.path) if after.url == before.url else None
            entered[before.url, field.path] = later.value if later and later.value else event.value, event, field
    for value, event, field in entered.values():
        if not value.startswith("<password:"):
            continue
        if _ONE_TIME in field.attrs.get("autocomplete", "").lower():
            if (name := field.attrs.get("name") or _ONE_TIME) not in free_fields:
                yield Flaw(
                    "secrets",
                    f"the reference entered a one-time code ({event.describe()}), and offline any text of its length"
                    " would pass. If it never changes, name its variable under `secrets` and record with --fresh. If"
                    " it does, only `volo gate --live` can check it: set"
                    f" `writes: {{free_fields: [{json.dumps(name)}]}}`",
                )
        else:
            yield Flaw(
                "secrets",
                f"the reference entered a password or card detail that is not under `secrets` ({event.describe()}),"
                " so any text of its length would pass. Put it in an environment variable, have the agent read that,"
                " add the line `secrets: [PASSWORD]` with the variable's name, and record with --fresh",
            )


def unmatched_forbids(entries: Sequence[Forbidden], screens: Sequence[Screen]) -> Iterator[Flaw]:
    for selector in (entry.selector for entry in entries if not entry.off_route):
        if not any(forbid.matches(screen, selector) for screen in screens):
            nearest = _nearest_selector(selector, screens)
            yield Flaw(
                "forbid",
                f"`{selector}` matches nothing on any recorded screen, so it forbids nothing."
                + (f" The nearest match is `{nearest}`." if nearest else "")
                + " If it is on a page that the recording does not show, write"
                f" `{{selector: {json.dumps(selector, ensure_ascii=False)}, off_route: true}}`",
            )


def _nearest_selector(selector: str, screens: Sequence[Screen]) -> str | None:
    words = {}
    for element in (element for screen in screens for element in screen.tree.elements):
        if name := element.attrs.get("id"):
            words[f"#{name}" if name.replace("-", "_").isidentifier() else f"[id={json.dumps(name)}]"] = name
        if (kind := role(element)) in _PRESSABLE and (name := accessible_name(element)):
            words[f"role={kind}[name={json.dumps(name, ensure_ascii=False)}]"] = name

    def likeness(candidate: str) -> float:
        return max(
            SequenceMatcher(None, selector.lower(), each.lower()).ratio() for each in (candidate, words[candidate])
        )

    return max(words, key=likeness, default=None)


def setting_for(key: str, write: Write, others: Sequence[Write]) -> str:
    return f"`writes: {{{key}: [{json.dumps(rule_for(write, others), ensure_ascii=False)}]}}`"


def rule_for(write: Write, others: Sequence[Write]) -> str:
    """Where other writes share the path, it names the values that leave those out."""
    rule = escape(write.path)
    plain = (f"{name}={escape(value)}" for name, value in write.shown if _is_plain(name, value))
    for condition in plain:
        narrower = f"{rule} {'and' if ' where ' in rule else 'where'} {condition}"
        if sum(matches(each, (narrower,)) for each in others) < sum(matches(each, (rule,)) for each in others):
            rule = narrower
    return rule


def _is_plain(name: str, value: str) -> bool:
    """A word or a small number, which the next run will send too."""
    return bool(re.fullmatch(r"(?:header )?[\w.?-]+", name) and re.fullmatch(r"[A-Za-z_.:-]{1,40}|\d{1,3}", value))
