"""A recording as an Environment, on a virtual clock. What it cannot answer, it raises as `UnseenAction`."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from ..core.environment import DEFAULT_TIMEOUT, DialogHandler, StepListener
from ..core.errors import RecordingError
from ..core.events import ActionEvent, Dialog, Failure, Outcome
from ..core.gap import Gap, UnseenAction
from ..core.screen import Screen
from ..core.signals import RouteHandler, Signal
from ..core.trouble import RELEASED
from ..core.urls import origin_of
from ..core.writes import Write
from ..redaction.redactor import Redactor
from ..redaction.secrets import Secrets
from .candidates import agree
from .cursor import ABSENT_TARGET, LOADED_ELSEWHERE, PLAIN_FIELD, STEADY_POLL, STORED_SCREEN, Cursor, Found, Miss
from .graph import END, RELEASE, Edge, Graph
from .keys import Key, alias_of, key_of
from .nearest import nearest
from .presenter import Presenter
from .remedies import INFERENCE_IS_OFF, Remedies
from .repeats import repeated_writes
from .routes import StepRoutes
from .spelling import Spelling
from .timings import Timing, other_timings

LOOK_SECONDS = 0.01
STEP_SECONDS = 0.1
UNWATCHED = "a timer or request was pending, and no wait of"
_CLOCK_SLACK = 0.25
"""How far the virtual clock may run past a recorded wait, since looks and steps are only estimated."""
_WAIT = ActionEvent(kind="wait")


class ReplayEnvironment:
    def __init__(
        self,
        graph: Graph,
        secrets: Secrets,
        presenter: Presenter,
        gaps: list[Gap],
        *,
        origin: str,
        infer: bool,
        timing: Timing | None = None,
    ) -> None:
        self._cursor = Cursor(graph, infer=infer, timing=timing)
        self.actions: list[Sequence[Key]] = []
        """All that it was asked to do, even what it could not answer."""
        self._secrets, self._gaps = secrets, gaps
        self._spelling = Spelling(self._cursor, secrets, presenter, origin)
        self._dialog_handler: DialogHandler | None = None
        self._routes: StepRoutes | None = None
        """Set while the route handlers run."""
        self._route_handler: RouteHandler | None = None
        self._signals: list[Signal] = []
        self._dwell = 0.0
        self._ahead = 0.0
        """How much sooner than recorded the changes since the last action were shown."""
        self._looks = self._steps = 0
        self._opening: Edge | None = None
        self._news: list[Outcome] = []
        self._passing: list[Screen] = []
        self._read_marked = False
        self.now = 0.0
        self.remedies = Remedies()
        self.listener: StepListener | None = None
        self.on_inference: Callable[[str], None] = lambda inference: None
        self.trusts_polls = self.has_trusted_a_poll = False
        """Only for a caller that blames no agent on the strength of it, since a server may yet answer otherwise."""
        self._require_tab()

    @property
    def screen(self) -> Screen:
        return self._spelling.current

    def open(self) -> None:
        """Begin after the step that opened the site. An agent that opens it again first has done nothing new."""
        self._opening = self._cursor.graph.reference[0]
        self.actions.append([self._opening.key])
        self._cursor.follow(self._opening, "navigate", exact=True)
        self._require_tab()

    def other_timings(self) -> Iterator[Timing]:
        """With which a run that has left the recording might not."""
        return other_timings(self._cursor.graph, self.actions, self._cursor.taken)

    def _require_tab(self) -> None:
        screen = self._cursor.screen
        if all(tab.id != screen.tab for tab in screen.tabs):
            raise RecordingError("the recording has no open tab to start on; record it again")

    def take_news(self) -> list[Outcome]:
        news, self._news = self._news, []
        return news

    def take_passing(self) -> Sequence[Screen]:
        passing, self._passing = self._passing, []
        return list(map(self._spelling.screen, passing))

    def answer_dialogs(self, handler: DialogHandler | None) -> None:
        self._dialog_handler = handler

    def take_signals(self) -> Sequence[Signal]:
        signals, self._signals = self._signals, []
        return signals

    def answer_routes(self, handler: RouteHandler) -> None:
        self._route_handler = handler

    def note_read(self, call: str) -> None:
        if not self._cursor.infer:
            miss = Miss("unrecorded", "reads are inferred from the stored screen, and inference is off")
            raise self._gap(_WAIT, miss, action=f"read by {call}", fix=INFERENCE_IS_OFF)
        if not self._read_marked:  # once a step: an agent may look a thousand times
            self._read_marked = True
            self.on_inference(STORED_SCREEN)

    async def observe(self) -> Screen:
        vertex, changes, cost, is_its_turn = self._cursor.vertex, self._cursor.changes(), LOOK_SECONDS, False
        if changes and self._cursor.exact and (looks := changes[0].step.looks) is not None:
            is_its_turn = self._looks >= looks
            if not is_its_turn:  # the recorded looks may have been quicker, and must all fit before the change
                cost = min(cost, max(changes[0].step.seconds - self._dwell, 0) / (looks - self._looks + 1))
        self.now += cost
        self._dwell += cost
        if changes:
            if is_its_turn or self._dwell >= changes[0].step.seconds:
                self._news.append(await self._change(changes))
        elif (
            vertex.due is not None
            and self._dwell > max(vertex.due, self._cursor.quiet()) + self._ahead + 4 * _CLOCK_SLACK
        ):
            self._outwait(self._dwell)
        self._looks += 1
        return self.screen

    async def wait(self, seconds: float) -> Outcome:
        if self._routes:  # a handler sleeps, in the middle of a step
            self.now += seconds
            return Outcome()
        until = self._dwell + seconds
        changes, due = self._cursor.changes(), self._cursor.vertex.due
        if changes and changes[0].step.seconds <= until:
            self.now += max(changes[0].step.seconds - self._dwell, LOOK_SECONDS)
            return await self._change(changes)
        if not changes and due is not None and until > due and not self._was_waited(until):
            self._outwait(until)
        self.now += max(seconds, 1e-6)
        self._dwell = until
        return Outcome()

    async def refuse(self, action: ActionEvent, failure: Failure) -> None:
        self._steps += action.is_step
        self._read_marked = False
        cursor = self._cursor
        if (action.kind, self._secrets.scrub(action.target)) in cursor.vertex.refusals:
            return
        if not cursor.infer:
            miss = Miss("unrecorded", "it was never tried here, and inference is off")
            raise self._gap(action, miss, fix=INFERENCE_IS_OFF)
        if (
            failure.timeout
            and cursor.vertex.due is not None
            and not cursor.changes()
            and not self._was_waited(self._dwell)
        ):
            raise self._gap(action, Miss("unrecorded", "its target is not ready, and the page still had work pending"))
        self.on_inference(ABSENT_TARGET)

    async def act(self, action: ActionEvent, timeout: float = DEFAULT_TIMEOUT) -> Outcome:
        if action.kind == "end":
            return await self._end(action)
        if action.trouble.name == RELEASED:
            return await self._release()
        if action.call == "detail":
            what = f"read the {action.options['read']} of {self._spelling.calls.shown(str(action.options['of']))}"
            raise self._gap(_WAIT, Miss("unrecorded", "no recorded run read that"), action=what)
        opening, self._opening = self._opening, None
        if action.element is None and not (opening and action.kind == "navigate"):
            await self.observe()
        self._steps += action.is_step
        self._read_marked = False
        self.now += STEP_SECONDS
        has_navigated = (edge.key.kind == "navigate" for edge in self._cursor.taken)
        if action.kind == "navigate" and (self._steps == 1 or not any(has_navigated)):
            self._spelling.adopt(origin_of(action.value))
        keys = [key._replace(under=action.trouble.name) for key in self._spelling.keys(action)]
        if opening and keys[0] == opening.key and self._cursor.vertex is opening.after:
            return self._spelling.outcome(opening)
        self.actions.append(keys)
        typed = self._spelling.typed_after(action)
        outcome = await self._answer(action, keys)
        self._dwell, self._ahead, self._looks = 0, 0, 0
        if typed and (miss := self._spelling.keep_typed(action, *typed)):
            raise self._gap(action, miss)
        return outcome

    async def _release(self) -> Outcome:
        cursor = self._cursor
        while cursor.vertex.is_held and not cursor.find(RELEASE, "") and await self._catch_up(_WAIT):
            pass
        if not cursor.vertex.is_held:
            return Outcome()
        if cursor.draft or not (found := cursor.find(RELEASE, "")):
            raise self._gap(
                _WAIT, Miss("unrecorded", "what the page does when the late reply comes was never recorded")
            )
        # As with any wait, which of its changes a busy page was caught in is timing.
        outcome = await self._follow(_WAIT, replace(found, edges=found.edges[:1]) if found.exact else found)
        self._dwell, self._ahead, self._looks = 0, 0, 0
        return outcome

    async def _end(self, action: ActionEvent) -> Outcome:
        """What the timers that are still pending would send."""
        cursor, self._dialog_handler = self._cursor, None
        cursor.draft = None
        self.actions.append([END])
        for _ in cursor.graph.edges:  # peers may lead round in a circle
            if found := cursor.find(END, ""):
                return await self._follow(action, found)
            if cursor.vertex.due is None or "end" in cursor.graph.policy.lacks:
                return Outcome()
            if not (changes := cursor.changes()):
                break
            await self._change(changes)
        raise self._gap(
            action, Miss("unrecorded", "what the page's timers do once the agent stops here was never recorded")
        )

    async def _answer(self, action: ActionEvent, keys: Sequence[Key]) -> Outcome:
        cursor, target = self._cursor, self._secrets.scrub(action.target)
        while cursor.upcoming and await self._catch_up(action):
            pass
        while True:
            if found := next(
                filter(None, (cursor.find(key, target, asks_for_history=action.asks_for_history) for key in keys)), None
            ):
                return await self._follow(action, found)
            if any(cursor.fill_plain_field(key) for key in keys):
                self.on_inference(PLAIN_FIELD)
                if self.listener:
                    self.listener(self._cursor.screen, Outcome())
                return Outcome()
            if not await self._catch_up(action):
                miss = Miss("unrecorded", self._why_unrecorded(action))
                raise self._gap(action, miss, repeats=self._repeats(keys[0]._replace(under="")))

    async def _catch_up(self, action: ActionEvent) -> bool:
        """In the recorded run, the page changed by itself just before the next action, so it does here too."""
        cursor = self._cursor
        changes = cursor.changes()
        if not changes or (looks := changes[0].step.looks) is None:
            return False
        if not cursor.exact and (cursor.draft or not agree(changes)):
            return False
        if self._looks < looks and self._dwell + _CLOCK_SLACK < changes[0].step.seconds:
            return False  # the recorded run stayed for it, and this one did not
        now, then = (screen.tree.at(action.element) for screen in (cursor.screen, changes[0].after.screen))
        if (now and (now.tag, now.node.attrs)) != (then and (then.tag, then.node.attrs)):
            return False
        spare = 0 if cursor.exact else max(self._looks - looks, 0)  # off a recorded history, no look brings a change
        self._news.append(await self._change(changes))
        self._looks = spare
        return True

    async def _change(self, changes: Sequence[Edge]) -> Outcome:
        cursor = self._cursor
        if cursor.draft or not agree([edge for edge in changes if edge.outcome.dialogs == changes[0].outcome.dialogs]):
            raise self._gap(_WAIT, Miss("diverged", "the page changes by itself here, in a way that was not recorded"))
        outcome = await self._follow(_WAIT, Found(changes, exact=cursor.exact and changes[0].before is cursor.vertex))
        self._ahead = max(self._ahead + changes[0].step.seconds + changes[0].step.late - self._dwell, 0)
        self._dwell, self._looks = 0, 0
        return outcome

    async def _follow(self, action: ActionEvent, found: Found) -> Outcome:
        edges = await self._by_rulings(action, await self._by_dialog_answers(action, found.edges))
        edge = self._cursor.choose(replace(found, edges=edges))
        if isinstance(edge, Miss):
            raise self._gap(action, edge, repeats=self._repeats(key_of(action, "")))
        if found.inference:
            self.on_inference(found.inference)
        frames = next((step.passing for step in edge.steps if step.passing), ())
        is_own = frames and found.inference != LOADED_ELSEWHERE
        self._passing = [self._cursor.screen, *(frame.screen for frame in frames)] if is_own else []
        self._cursor.follow(edge, action.kind, exact=found.exact, inference=found.inference)
        if self.listener:
            self.listener(self._cursor.screen, edge.outcome)
        signals = self._spelling.traffic(edge.signals, edge) if edge.outcome.signals else ()
        if action.asks_for_history:
            return replace(self._spelling.outcome(edge), signals=signals)
        self._signals += signals
        return self._spelling.outcome(edge)

    async def _by_rulings(self, action: ActionEvent, edges: Sequence[Edge]) -> Sequence[Edge]:
        if not any(edge.outcome.routed for edge in edges):
            return edges
        self._routes = StepRoutes(self._route_handler, self._secrets, self._spelling.traffic)
        try:
            agreeing = await self._routes.agreeing(edges)
        finally:
            self._routes = None
        if isinstance(agreeing, Miss):
            raise self._gap(action, agreeing)
        return agreeing

    async def _by_dialog_answers(self, action: ActionEvent, edges: Sequence[Edge]) -> Sequence[Edge]:
        """Put each recorded dialog to the agent, and keep the edges where it was answered the same way."""
        position = 0
        while all(len(edge.outcome.dialogs) > position for edge in edges):
            recorded = edges[0].outcome.dialogs[position]
            asked = replace(recorded, accepted=recorded.type == "beforeunload", text=None)
            answer = (
                await self._dialog_handler(self._spelling.value(asked, edges[0])) if self._dialog_handler else asked
            )
            answer = self._secrets.scrub_all(answer)
            if not (edges := [edge for edge in edges if _answered_alike(edge.outcome.dialogs[position], answer)]):
                how = "accepting" if answer.accepted else "dismissing"
                raise self._gap(
                    action, Miss("unrecorded", f"{how} the dialog {recorded.message!r} so was never recorded")
                )
            position += 1
        return edges

    def _was_waited(self, seconds: float) -> bool:
        quiet = self._cursor.quiet()
        return quiet > 0 and seconds <= quiet + self._ahead + _CLOCK_SLACK

    def _repeats(self, key: Key) -> tuple[Write, ...]:
        cursor = self._cursor
        if key.kind == "reload":
            return tuple(write for write in cursor.vertex.posted if write.landed)
        return repeated_writes(alias_of(key, cursor.screen), cursor.screen, cursor.taken)

    def _why_unrecorded(self, action: ActionEvent) -> str:
        if action.trouble.name:
            return f"what the page does under {action.trouble.name} was never recorded here"
        if self._cursor.lost_carets and action.kind.startswith(("key", "insert")):
            return "a click at a new point has left the caret in a place that is not known"
        if self._cursor.draft:
            return "this form was never seen with these values" + (
                ", so it has no picture" * (action.kind == "screenshot")
            )
        return "this was never done in this state" + ", and inference is off" * (not self._cursor.infer)

    def _outwait(self, seconds: float) -> None:
        """Past the time that was watched."""
        if not (self.trusts_polls and self._cursor.only_polls()):
            raise self._gap(_WAIT, Miss("unrecorded", f"{UNWATCHED} {seconds:.1f} s was recorded"))
        if not self.has_trusted_a_poll:
            self.on_inference(STEADY_POLL)
        self.has_trusted_a_poll = True

    def _gap(self, event: ActionEvent, miss: Miss, **particulars: Any) -> UnseenAction:
        """`particulars` are fields of the Gap that differ from the usual."""
        screen = self._cursor.screen
        asked = Redactor(Secrets(self._secrets.named)).action(event, screen).model_copy(update={"screen": screen.hash})
        recorded = [(edge.step.event, edge.before.screen) for edge in self._cursor.graph.edges]
        if event.kind == "wait":  # no other action is anything like it
            recorded = [pair for pair in recorded if (pair[0].kind, pair[0].screen) == ("wait", screen.hash)]
        neighbours, fix = nearest(asked, screen, recorded), self.remedies.fix(miss.reason, event.kind)
        gap = Gap(miss.reason, miss.detail, asked.describe(), self._steps, screen.hash, neighbours, fix)
        self._gaps.append(replace(gap, **particulars))
        return UnseenAction(self._gaps[-1])


def _answered_alike(recorded: Dialog, answer: Dialog) -> bool:
    same_text = recorded.type != "prompt" or not answer.accepted or (recorded.text or "") == (answer.text or "")
    return recorded.type == "alert" or (recorded.accepted == answer.accepted and same_text)
