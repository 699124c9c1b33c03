"""Taking out of a recording what was learned or named only after it had been kept."""

from collections.abc import Callable, Mapping
from dataclasses import fields, replace
from typing import Any, TypeVar

from pydantic import BaseModel

from ..core.errors import VoloError
from ..core.events import ActionEvent
from ..core.hashes import screenshot_hash
from ..core.messages import Field, Message
from ..core.pixels import Pixels
from ..core.screen import Screen
from ..core.signals import is_binary, unpacked
from ..core.tree import TEXT, Box
from ..core.volatile import without_tokens
from ..redaction.files import file_holds
from ..redaction.redactor import Redactor, field_of, hidden_key, last_keys
from ..redaction.screens import black_out, black_out_shot, scrub_screen
from ..redaction.secrets import Secrets, is_stand_in, length_token, map_text
from ..redaction.spellings import literals
from .contents import Contents, Episode, HashedEpisode, HashedStep, Step

C = TypeVar("C", bound=Contents)
_TEXTS = ("target", "value", "options")
_OWN_RULES = ("episodes", "samples", "secret_lengths")
"""The tape knows how a reply spells its text, and cleans its own samples."""


def require_named(recording: Contents, given: Mapping[str, str], home: object, remedy: str) -> None:
    """Without a secret's value, nobody can tell where a recording that was made before it had a name holds it."""

    def may_hold(name: str) -> bool:
        if not given[name] or is_stand_in(given[name]):
            return True
        secrets = Secrets({name: given[name]})
        is_taped = _walked(recording.samples, secrets.scrub, {}) != recording.samples
        return is_taped or without_learned(recording, secrets) != recording

    if late := [name for name in given if name not in recording.secret_lengths and may_hold(name)]:
        raise VoloError(
            f"{home} was recorded before {', '.join(late)} was named a secret, and may hold its value."
            f" With that variable set, run {remedy}, which takes it out"
        )


def without_learned(recording: C, secrets: Secrets) -> C:
    """Hashes stay as they were, since a new run too sees these values before it knows them."""
    return _rebuilt(recording, [withdrawn(each, secrets) for each in recording.episodes], secrets)


def without_named(recording: C, secrets: Secrets) -> C:
    """As it would have been recorded had these secrets had their names from the start."""
    lengths = recording.secret_lengths | {name: len(value) for name, value in secrets.named.items()}
    episodes = [_redacted(each, Redactor(Secrets(secrets.named))) for each in recording.episodes]
    return replace(_rebuilt(recording, episodes, secrets), secret_lengths=lengths)


def withdrawn(episode: Episode, secrets: Secrets) -> Episode:
    """The same object if it holds none of them."""
    start, steps = _scrubbed(episode.start, secrets)[0], []
    for step in episode.steps:
        after, boxes = _scrubbed(step.after, secrets)
        steps.append(_step_without(step, without_secrets(step.event, secrets), after, boxes, secrets))
    label = secrets.scrub(episode.label)  # a probe's holds the page's words
    is_same = start is episode.start and steps == episode.steps and label == episode.label
    is_same &= all(new.outcome.headers == old.outcome.headers for new, old in zip(steps, episode.steps, strict=True))
    return episode if is_same else replace(episode, start=start, steps=steps, label=label).with_writes()


def without_secrets(event: ActionEvent, secrets: Secrets) -> ActionEvent:
    clean: ActionEvent = _walked(event, secrets.scrub, {})
    return clean


def hide_last_keys(steps: list[Step], count: int) -> None:
    """These keys have turned out to begin a secret."""
    places = last_keys([step.event for step in steps], count)
    for index in range(min(places, default=len(steps)), len(steps)):
        step = steps[index]
        step = replace(step, event=hidden_key(step.event)) if index in places else step
        if (field := field_of(steps[places[0]].event, step.after)) and field.value:
            typed, token = Secrets(), Secrets().token_for(field.value)
            typed.learn_credentials({field.value: length_token(field.value)} if len(field.value) > 2 else {})
            after = _painted(step.after, *scrub_screen(step.after, typed, typed.scrub, {field.index: token}))
            step = _step_without(step, step.event, after, [], typed)
        steps[index] = step


def _redacted(episode: Episode, redactor: Redactor) -> Episode:
    def screen(stored: Screen) -> tuple[Screen, list[Box]]:
        clean, boxes = redactor.screen(stored)
        painted = _painted(stored, clean, boxes)
        return stored if painted is stored else painted.changed(), boxes

    start, before, steps = screen(episode.start)[0], episode.start, list[Step]()
    for step in episode.steps:
        event = redactor.action(step.event, before)
        hide_last_keys(steps, redactor.take_earlier_keys())
        if step.outcome.loaded:
            redactor.new_document()
        after, boxes = screen(step.after)
        earlier = steps[-1].after if steps else start
        event = event.model_copy(update={"screen": earlier.hash, "screen_after": after.hash})
        messages = tuple(_by_digest(each, redactor.secrets) for each in step.outcome.messages)
        clean = replace(step, outcome=redactor.outcome(replace(step.outcome, messages=messages)))
        steps.append(_step_without(clean, event, after, boxes, redactor.secrets))
        before = step.after
    return replace(episode, start=start, steps=steps, label=redactor.secrets.scrub(episode.label)).with_writes()


def _by_digest(message: Message, secrets: Secrets) -> Message:
    """A header or cookie that looked random was kept as a digest, which a new run would no longer match."""

    def respelled(each: Field) -> Field:
        steady, _, digest = each.value.rpartition(" ")
        for secret in secrets.named.values() if each.part in ("header", "cookie") else ():
            for spelled in literals(secret):
                if screenshot_hash(value := steady.replace(without_tokens(spelled), spelled))[:8] == digest:
                    return replace(each, value=value)
        return each

    return replace(message, fields=tuple(map(respelled, message.fields)))


def _step_without(step: Step, event: ActionEvent, after: Screen, boxes: list[Box], secrets: Secrets) -> Step:
    def clean(text: str) -> Any:
        """A compressed body cannot be mended, so it is dropped."""
        return None if is_binary(text) and file_holds(unpacked(text), secrets.are_in) else secrets.scrub(text)

    outcome, result = map_text((step.outcome, step.result), clean) if secrets else (step.outcome, step.result)
    downloads = tuple(
        replace(each, content=None) if each.content and file_holds(each.content, secrets.are_in) else each
        for each in outcome.downloads
    )
    image = black_out_shot(outcome.image, step.after, event, boxes) if outcome.image else None
    outcome = replace(outcome, downloads=downloads, image=image)
    passing = tuple(replace(frame, screen=_scrubbed(frame.screen, secrets)[0]) for frame in step.passing)
    return replace(step, event=event, result=result, after=after, outcome=outcome, passing=passing)


def _scrubbed(screen: Screen, secrets: Secrets) -> tuple[Screen, list[Box]]:
    if not any(map(secrets.are_in, screen.cached("texts", lambda: _texts(screen)))):
        return screen, []
    clean, boxes = scrub_screen(screen, secrets, secrets.scrub)
    return _painted(screen, clean, boxes), boxes


def _texts(screen: Screen) -> set[str]:
    """Most screens hold no secret, and this is the quick way to know."""
    texts = {screen.url, screen.title, *(text for tab in screen.tabs for text in (tab.url, tab.title))}
    texts.add("".join(node.text for node in screen.nodes if node.tag == TEXT))
    for node in set(screen.nodes):
        texts.update((node.text, *(text for _, text in node.attrs + node.state)))
        texts.update(text for _, text in node.style if '"' in text)
    return texts


def _painted(screen: Screen, clean: Screen, boxes: list[Box]) -> Screen:
    if (clean.url, clean.title, clean.tabs, clean.nodes) == (screen.url, screen.title, screen.tabs, (*screen.nodes,)):
        return screen
    pixels: Pixels | None = screen.pixels.painted(black_out(boxes)) if boxes and screen.pixels else screen.pixels
    return replace(clean, known_identity=screen.identity, pixels=pixels)


def _rebuilt(recording: C, episodes: list[Episode], secrets: Secrets) -> C:
    """Every other part is walked whatever its type, so that a new one is covered."""
    rest = {each.name: getattr(recording, each.name) for each in fields(recording) if each.name not in _OWN_RULES}
    names: dict[str, str | None] = {}
    bodies = {}
    for name, body in recording.network.bodies.items():
        clean = _walked(body, secrets.scrub, {})
        is_packed = file_holds(clean, secrets.are_in) or (clean != body and b"\0" in body)
        if is_packed or clean != body:
            names[name] = None if is_packed else screenshot_hash(clean)
        if not is_packed:
            bodies[names.get(name) or name] = clean
    rest["network"] = recording.network.model_copy(update={"bodies": {}})
    rest = {name: _walked(part, secrets.scrub, names) for name, part in rest.items()}
    rest["network"] = rest["network"].model_copy(update={"bodies": bodies})
    if recording.noise:  # an episode's id is made from what it holds
        ids = {old.id: new.id for old, new in zip(recording.episodes, episodes, strict=True)}
        rest["noise"] = tuple(
            replace(clean, episodes=tuple(ids[name] for name in each.episodes))
            for each, clean in zip(recording.noise, rest["noise"], strict=True)
        )
    return replace(recording, episodes=episodes, **rest)


def _walked(value: Any, scrub: Callable[[str], str], renamed: dict[str, str | None]) -> Any:
    if isinstance(value, ActionEvent):
        return value.model_copy(update=map_text({name: getattr(value, name) for name in _TEXTS}, scrub))
    if isinstance(value, BaseModel):
        return value.model_copy(update={name: _walked(each, scrub, renamed) for name, each in value})
    if isinstance(value, HashedEpisode | HashedStep):
        return replace(value, **{name: _walked(each, scrub, renamed) for name, each in vars(value).items()})
    if isinstance(value, bytes):
        return scrub(value.decode("utf-8", "surrogateescape")).encode("utf-8", "surrogateescape")
    if isinstance(value, dict):
        return {map_text(key, scrub): _walked(each, scrub, renamed) for key, each in value.items()}
    if type(value) in (list, tuple):
        return type(value)(_walked(each, scrub, renamed) for each in value)
    return renamed[value] if isinstance(value, str) and value in renamed else map_text(value, scrub)
