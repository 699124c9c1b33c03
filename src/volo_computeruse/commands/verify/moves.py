"""Doing an episode's recorded actions again on the live site, until it stops answering as it did."""

import re
from collections import Counter, deque
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from ...core.environment import Environment, run_sync
from ...core.errors import PageError, VoloError
from ...core.events import ActionEvent, Dialog, Outcome
from ...core.hashes import screenshot_hash
from ...core.noise import Noise, steady_words
from ...core.screen import Screen
from ...core.signals import Routed
from ...core.tree import Flag
from ...core.urls import moved_text, moved_url
from ...core.volatile import without_address, without_tokens
from ...core.writes import WritePolicy
from ...dom.locators import resolve
from ...dom.noise import identity_less
from ...redaction.files import unpacked
from ...redaction.redactor import KEYS, field_of
from ...redaction.restore import by_token, restore
from ...redaction.secrets import HIDDEN, map_text
from ...store.recording import Episode, Step
from .traffic import recorded_handler

_PATIENCE = 2.0
"""Seconds, beyond the recorded waits, that the site has to arrive at the recorded screen."""
_UNNAMED = re.compile(r"<password:(\d+)>")


class Unrepeatable(VoloError):
    """A recorded action needs something that a recording does not keep."""


@dataclass(frozen=True)
class Move:
    """An action and the waits after it. How those fall is a matter of timing, so they are compared as one."""

    number: int
    """The step, counted from 1. The opening of the site is 0."""
    steps: Sequence[Step]
    following: ActionEvent | None = None
    """The next action. A screen's hash leaves out ids and test ids, and its selector may rest on them."""

    @property
    def screen(self) -> Screen:
        return self.steps[-1].after

    def effects(self, policy: WritePolicy) -> Counter[str]:
        effects = Counter(effect for step in self.steps for effect in _effects(step.outcome, policy.noise))
        sent = policy.counted(write for step in self.steps for write in step.outcome.writes)
        for (write, landed), count in policy.of_a_step(sent).items():
            effects[f"the write {write.describe(in_full=True)}{'' if landed else ', which failed'}"] += count
        if (value := self.steps[0].outcome.value) is not None:
            result = steady_words(repr(value), "result", policy.noise, self.steps[0].event.value)
            effects[f"the result {without_tokens(without_address(result, self.screen.origin))}"] += 1
        if self.following and finds_its_element(self.following, self.screen):
            effects[f"the element that {self.following.target} found"] += 1
        return effects

    @property
    def files(self) -> dict[str, str]:
        """A digest of each download that was kept. A packed one counts by what it holds, and not by its dates."""
        return {
            each.suggested_filename: _digest(each.content, self.screen.origin)
            for step in self.steps
            for each in step.outcome.downloads
            if each.content is not None
        }


def moves_of(episode: Episode) -> list[Move]:
    groups: list[list[Step]] = [[]]
    for index, step in enumerate(episode.steps):
        if step.event.kind != "wait" and not (index == 0 and episode.opened):
            groups.append([])
        groups[-1].append(step)
    moves, number = [], 0
    for index, steps in enumerate(groups):
        number += bool(index) and steps[0].event.is_step
        following = groups[index + 1][0].event if index + 1 < len(groups) else None
        moves.append(Move(number, steps or [Step(ActionEvent(kind="wait"), None, episode.start)], following))
    return moves


def repeat(
    recorded: Episode,
    environment: Environment,
    live: Episode,
    secrets: Mapping[str, str],
    policy: WritePolicy,
    patience: float = _PATIENCE,
) -> Iterator[tuple[Move, Move]]:
    """Each recorded move beside what came of it now. `live` is the episode that `environment` records into."""
    moves, answers, done = moves_of(recorded), deque[Dialog](), 0
    values = by_token(secrets)

    async def answer(dialog: Dialog) -> Dialog:
        given = restore(answers.popleft(), values.get) if answers else dialog
        return replace(dialog, accepted=given.accepted, text=given.text)

    environment.answer_dialogs(answer)
    environment.answer_routes(recorded_handler(routed := list[Routed](), recorded, values))
    for index, move in enumerate(moves):
        answers.clear()
        routed[:] = [each for step in move.steps for each in step.outcome.routed]
        if index and not move.steps[0].refused:
            answers.extend(dialog for step in move.steps for dialog in step.outcome.dialogs)
            action = action_of(moves[index:], recorded.origin, run_sync(environment.observe()), values)
            failure = move.steps[0].outcome.failure
            run_sync(environment.act(action, _PATIENCE) if failure and failure.timeout else environment.act(action))
        deadline = environment.now + sum(step.seconds for step in move.steps) + patience
        while True:
            standing = [replace(step, outcome=Outcome()) for step in live.steps[-1:]] or moves_of(live)[0].steps
            now = replace(move, steps=live.steps[done:] or standing)
            if move.steps[0].refused:
                now = replace(now, steps=[move.steps[0], *now.steps])
            if is_alike(move, now, policy) or (left := deadline - environment.now) <= 0:
                break
            run_sync(environment.wait(left))
        done = len(live.steps)
        yield move, now


def is_alike(one: Move, other: Move, policy: WritePolicy) -> bool:
    hashes = {identity_less(move.screen, policy.noise).hash for move in (one, other)}
    return len(hashes) == 1 and one.effects(policy) == other.effects(policy)


def _digest(content: bytes, origin: str) -> str:
    text = b"\0".join(list(unpacked(content)) or [content]).decode("latin-1")
    return screenshot_hash(without_address(text, origin))


def finds_its_element(action: ActionEvent, screen: Screen) -> bool:
    """An address with a token in it, or of masked content, is made anew for each run, and so does not count."""
    element = screen.tree.at(action.element)
    if element is None or without_tokens(action.target) != action.target:
        return False
    if any(each.has(Flag.MASKED) for each in (*element.lineage(), *element.descendants())):
        return False
    try:
        return element in resolve(screen, action.target)
    except PageError:
        return False


def _effects(outcome: Outcome, noise: Sequence[Noise]) -> Iterator[str]:
    yield from (f"the {each.type} {steady_words(each.message, 'dialog', noise)!r}" for each in outcome.dialogs)
    yield from (f"the download {download.suggested_filename}" for download in outcome.downloads)
    if outcome.failure:
        yield "a timeout" if outcome.failure.timeout else "an error"


def action_of(moves: Sequence[Move], origin: str, screen: Screen, values: Mapping[str, str]) -> ActionEvent:
    """The first move's action, aimed at the live site, with the `values` of its secrets' tokens put back."""
    event = moves[0].steps[0].event
    value = event.value
    options = map_text(event.options, lambda text: moved_text(text, origin, screen.origin))
    if event.kind == "navigate" or event.call in ("request", "release"):
        value = restore(moved_url(value, origin, screen.origin), values.get, "url")
    elif part := _UNNAMED.fullmatch(value):
        value = _typed_part(moves, int(part[1]), screen, values) or value
    else:
        value = restore(value, values.get)
    said = value + event.options_key * bool(event.call)
    if event.kind == "upload" and value:
        lacking = "the contents of an uploaded file"
    elif event.call and "needs" in options:
        lacking = str(options["needs"])
    elif any(
        each.lacks_its_body for step in moves[0].steps for routed in step.outcome.routed for each in routed.rulings
    ):
        lacking = "the body that a route's handler gave"
    elif _UNNAMED.search(said):
        lacking = "a password; list it under `secrets` and record again"
    elif HIDDEN.search(said):
        lacking = "a token that the site issued"
    else:
        return event.model_copy(update={"value": value, "options": restore(options, values.get)})
    raise Unrepeatable(
        f"nothing has drifted before step {moves[0].number}, but `{event.describe()}` cannot be repeated:"
        f" a recording does not keep {lacking}"
    )


def _typed_part(moves: Sequence[Move], length: int, screen: Screen, values: Mapping[str, str]) -> str | None:
    """A part of a named secret is stored as its length. What the field went on to hold says which part it was."""
    event = moves[0].steps[0].event
    if (field := field_of(event, screen)) is None:
        return None
    for move in moves:
        if move.steps[0].outcome.loaded or (later := move.screen.tree.at(field.path)) is None:
            break
        if not _UNNAMED.search(later.value):
            start = 0 if event.kind == "type" else len(field.value)
            text = restore(later.value, values.get)[start : start + length]
            return "Space" if text == " " and event.kind in KEYS else text
    return None
