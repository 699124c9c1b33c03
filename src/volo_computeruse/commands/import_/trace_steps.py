"""From a trace's calls, snapshots and requests to a recording's steps."""

import json
import math
import zipfile
import zlib
from contextlib import ExitStack
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import Any

from ...core.errors import VoloError
from ...core.events import ActionEvent, Failure, Outcome
from ...core.hashes import screenshot_hash
from ...core.messages import Field, Message
from ...core.screen import Screen
from ...core.tree import Flag, Node
from ...core.urls import origin_of, relative_to
from ...core.volatile import without_tokens
from ...live.messages import message_of, page_headers
from ...live.steps import result_of
from ...live.traffic import Exchange
from ...page import forms
from ...redaction import credentials, issued
from ...store.contents import HashedStep
from ...store.recorder import ScreenRecorder
from ...store.recording import Step
from .trace_actions import action_of, only_looks
from .trace_file import Call, Snapshot, Trace, elements
from .trace_screens import TARGET, Renderer, renderer

_VALUE = "__playwright_value_"
_WHAT_IT_CAN_DO = (
    "The screens were drawn again from the trace's DOM snapshots, without canvases, frames or web storage. So the"
    " recording replays the same script, and can be gated with `scenarios: [clean]`. A trace does not say which timers"
    " were pending, so most faults would end in gaps: for those, use `volo export` and then `volo record --fresh`."
)


def read_trace(source: Path, recorder: ScreenRecorder) -> list[str]:
    try:
        with zipfile.ZipFile(source) as archive, ExitStack() as stack:
            trace = Trace(archive)
            notes = [f"Only the first of its {trace.contexts} browser contexts was read."] if trace.contexts > 1 else []
            if trace.has_api_calls:
                notes.append("What it sent with Playwright's `request`, and not from a page, is not in the recording.")
            drawing = None
            if not any(call.snapshots for call in trace.calls):
                notes.append(
                    "The trace has no DOM snapshots and no requests; `tracing.start(snapshots=True)` keeps them."
                )
            else:
                try:
                    drawing = stack.enter_context(renderer(trace, recorder.redactor))
                except VoloError as error:
                    notes.append(f"The trace's pages were not drawn: {error}.")
            notes += _Importer(trace, recorder, drawing).run()
            return [*notes, _WHAT_IT_CAN_DO] if drawing else notes
    except VoloError as error:
        raise VoloError(f"cannot import {source}: {error}") from error
    except (zipfile.BadZipFile, zlib.error, RuntimeError, LookupError, TypeError, ValueError, AttributeError) as error:
        raise VoloError(f"cannot import {source}: the trace is damaged ({type(error).__name__})") from error


class _Importer:
    def __init__(self, trace: Trace, recorder: ScreenRecorder, drawing: Renderer | None) -> None:
        self._trace, self._recorder, self._drawing = trace, recorder, drawing
        self._redactor = recorder.redactor
        urls = (call.params.get("url", "") for call in trace.calls)
        shown = (each.facts["frameUrl"] for call in trace.calls for each in call.snapshots.values())
        self._run = recorder.episode if drawing else recorder.hashed
        self._origin = self._run.origin = next(filter(None, map(origin_of, (*shown, *urls))), "")
        self._tab: str | None = None
        self._raw = self._stored = Screen(origin=self._origin)
        self._hash = screenshot_hash("")
        self._since = 0.0

    def run(self) -> list[str]:
        self._learn_secrets()
        calls = self._trace.calls
        actions = [call for call in calls if action_of(call)]
        ends = dict(zip(map(id, actions), [*(call.began for call in actions[1:]), math.inf], strict=False))
        for call in calls:
            tabs = {each.facts["pageId"] for each in call.snapshots.values()}
            self._tab = self._tab or next(iter(tabs), None)
            action = action_of(call)
            if self._drawing and (action or not only_looks(call)) and self._run.steps:
                is_harmless = not action and self._changes_nothing(call)
                if tabs - {self._tab} or not (action or is_harmless):
                    if call.name.startswith("Dialog."):
                        self._run.steps.pop()  # it would replay without its dialog
                    return [f"The import stops at {call.name}: another tab, a dialog or such a call cannot be read."]
            if action:
                self._note_change(call.snapshots.get("before"))
                self._act(action, call, ends[id(call)])
            elif self._run.steps and tabs == {self._tab}:
                self._note_change(call.snapshots.get("after"))
        return []

    def _learn_secrets(self) -> None:
        for call in self._trace.calls:
            for snapshot in call.snapshots.values():
                tags = list(elements(snapshot.html()))
                for tag, attrs, *_ in tags:
                    if tag.lower() == "meta":
                        self._redactor.learn_credentials((), credentials.in_meta_tags([attrs]))
                    if attrs.get("type", "").lower() == "password" and attrs.get(_VALUE):
                        self._redactor.note_password(attrs[_VALUE])
                nodes = [Node(1, tag.lower(), attrs.get("value", ""), tuple(attrs.items())) for tag, attrs, *_ in tags]
                self._redactor.learn_issued(issued.in_nodes(nodes))
        for entry in self._trace.requests:
            request = entry["request"]
            headers = {each["name"].lower(): each["value"] for each in request["headers"]}
            cookies = [{"httpOnly": False} | each for each in (*request["cookies"], *entry["response"]["cookies"])]
            self._redactor.learn_credentials(credentials.in_cookies(cookies), credentials.in_headers(headers))
            self._redactor.learn_issued(issued.in_data([request["url"], headers, request.get("postData")]))

    def _changes_nothing(self, call: Call) -> bool:
        before, after = (call.snapshots.get(phase) for phase in ("before", "after"))
        return bool(before and after and _digest(before) == _digest(after))

    def _note_change(self, snapshot: Snapshot | None) -> None:
        """What the page became between calls."""
        before, since = self._hash, self._since
        if snapshot and self._drawing:
            is_first = not self._recorder.recording.has_screens
            self._show(snapshot)
            if is_first:
                self._recorder.begin(self._stored, 0.0)
            elif self._hash != before:
                seconds = max(snapshot.facts["timestamp"] - since, 0) / 1000
                self._add(ActionEvent(kind="wait"), before, Outcome(), seconds=seconds, looks=0)
        elif self._drawing and not self._recorder.recording.has_screens:
            self._recorder.begin(self._stored, 0.0)
            self._hash = self._stored.hash

    def _act(self, action: ActionEvent, call: Call, end: float) -> None:
        if not self._run.steps:
            self._run.opened = action.kind == "navigate"
        aimed = next(filter(None, (self._target(call.snapshots.get(phase)) for phase in ("action", "after"))), None)
        if aimed and self._drawing:
            self._note_change(call.snapshots.get("action") if not call.error else None)
            action = action.model_copy(update={"element": self._drawing.path_of(aimed[0], self._raw)})
        before, outcome = self._hash, self._outcome(call, end)
        if aimed and aimed[1].get("type", "").lower() == "password" and action.kind in ("type", "keystrokes"):
            self._redactor.note_password(action.value)
            action = action.model_copy(update={"value": self._redactor.secrets.token_for(action.value)})
        event = self._redactor.action(action, self._raw if self._drawing else None)
        after = call.snapshots.get("after")
        if outcome.loaded:  # the call's own last snapshot may still be of the page that it left
            later = (each.snapshots.get("before") for each in self._trace.calls if each.began > call.began)
            after = next((each for each in later if each and each.facts["pageId"] == self._tab), after)
        if self._drawing and after:
            if outcome.loaded:
                self._redactor.new_document()
            self._drawing.focus = (
                None if outcome.loaded else aimed[0] if aimed and action.kind != "hover" else self._drawing.focus
            )
            self._show(after)
            if event.kind == "select" and (field := self._raw.tree.at(event.element)):
                chosen: Any = [n for n, each in enumerate(forms.options_of(field)) if each.has(Flag.CHECKED)]
                event = event.model_copy(update={"options": {"index": chosen}})
        elif not self._drawing:
            self._hash = _digest(after) if after else screenshot_hash(f"{before} {event.describe()}")
        self._add(
            event, before, self._redactor.outcome(outcome), refused=bool(call.error and event.target and not aimed)
        )

    def _target(self, snapshot: Snapshot | None) -> tuple[int, dict[str, str]] | None:
        """The place among its elements, and the attributes, of the one that Playwright has marked."""
        found = enumerate(elements(snapshot.html())) if snapshot else ()
        return next(((place, node[1]) for place, node in found if TARGET in node[1]), None)

    def _show(self, snapshot: Snapshot) -> None:
        assert self._drawing
        self._raw, self._stored = self._drawing.draw(snapshot, self._origin)
        self._hash, self._since = self._stored.hash, snapshot.facts["timestamp"]

    def _add(self, event: ActionEvent, before: str, outcome: Outcome, **details: Any) -> None:
        event = event.model_copy(update={"screen": before, "screen_after": self._hash})
        if self._drawing:
            self._recorder.add(Step(event, result_of(outcome), self._stored, outcome, due=0.0, **details))
        else:
            self._recorder.add_hashed(HashedStep(event, result_of(outcome), outcome))

    def _outcome(self, call: Call, end: float) -> Outcome:
        entries = [each for each in self._trace.requests if call.began <= each["_monotonicTime"] < end]
        pages = [
            each
            for each in entries
            if _header(each, "sec-fetch-dest") == "document" or each.get("_resourceType") == "document"
        ]
        reads = [each for each in entries if each["request"]["method"] in ("GET", "HEAD", "OPTIONS")]
        error = call.error and call.error.get("error", call.error)
        return Outcome(
            failure=Failure(error["message"], timeout=error.get("name") == "TimeoutError") if error else None,
            loaded=bool(pages),
            status=pages[-1]["response"]["status"] if pages else None,
            messages=tuple(self._message(each) for each in entries if each not in reads),
            fetched=tuple(relative_to(self._origin, each["request"]["url"]) for each in pages if each in reads),
        )

    def _message(self, entry: dict[str, Any]) -> Message:
        request, status = entry["request"], entry["response"]["status"]
        data = request.get("postData", {})
        body = self._trace.content(data) or data.get("text", "").encode()
        date = datetime.fromisoformat(entry["startedDateTime"]).timestamp()
        headers = {each["name"].lower(): each["value"] for each in request["headers"]}
        sent = Exchange(
            request["method"], request["url"], entry.get("_resourceType", "fetch"), headers, body, date=date
        )
        sent.status, sent.reply = (
            status if status > 0 else None,
            self._trace.content(entry["response"]["content"]) or b"",
        )
        message = message_of(sent, self._origin)
        # Random-looking values may be credentials.
        own = (Field((name,), without_tokens(value), part="header") for name, value in page_headers(headers))
        return replace(message, fields=(*message.fields, *own))


def _header(entry: dict[str, Any], name: str) -> str:
    return next((each["value"] for each in entry["request"]["headers"] if each["name"].lower() == name), "")


def _digest(snapshot: Snapshot) -> str:
    html = snapshot.html()
    for _, attrs, *_ in elements(html):
        attrs.pop(TARGET, None)
        if attrs.get("type", "").lower() == "password":
            attrs[_VALUE] = len(attrs.get(_VALUE, ""))  # or the hash would let one guess it
    return screenshot_hash(json.dumps([snapshot.facts["frameUrl"], html]))
