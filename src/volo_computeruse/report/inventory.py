"""What a reviewer asks of a recording: what do its runs send, and what does its file store?"""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from ..core.events import Outcome
from ..core.messages import READ_METHODS
from ..core.writes import Fate, Write
from ..redaction.redactor import TEXT_ENTRY
from ..store.recording import Recording
from ..tape.storage import decode
from ..writes.reader import writes_of
from .text import count

FATES = {"landed": "landed", "refused": "did not land", "cut": "may have landed", "held": "held back"}
_IN_THE_BROWSER = ("storage", "cookie")


class Sending(NamedTuple):
    """One message, however many episodes have it."""

    text: str
    fate: Fate | None
    """None if it is no write."""
    remarks: tuple[str, ...]
    stays_in_browser: bool
    episodes: list[int]
    """Numbered from 1."""
    step: int
    """In the first of them."""

    @property
    def where(self) -> str:
        more = f", and {count(len(self.episodes) - 1, 'other episode')}" * (len(self.episodes) > 1)
        return f"episode {self.episodes[0]}, step {self.step}{more}"


class Holding(NamedTuple):
    what: str
    detail: str


def writes_made(recording: Recording) -> list[Sending]:
    return _distinct(recording, lambda outcome: outcome.writes, are_writes=True)


def other_messages(recording: Recording) -> list[Sending]:
    """Those that are taken to change nothing, less the plain loads from the site itself."""

    def others(outcome: Outcome) -> Iterator[Write]:
        written = {(write.method, write.path) for write in outcome.writes}
        for each in outcome.messages:
            is_plain_load = each.method in READ_METHODS and not each.path.startswith("//")
            if not (is_plain_load or ((each.method, each.path) in written and writes_of(each))):
                fields = tuple((field.name, field.value) for field in each.fields)
                yield Write(each.method, each.path, fields, channel=each.channel, cause=each.cause)
        yield from (Write("GET", address) for address in outcome.fetched if not address.startswith("/"))

    return _distinct(recording, others, are_writes=False)


def _distinct(recording: Recording, pick: Callable[[Outcome], Iterable[Write]], *, are_writes: bool) -> list[Sending]:
    found: dict[object, Sending] = {}
    for number, episode in enumerate(recording.runs, 1):
        at = -episode.opened
        for step in episode.steps:
            at += step.event.is_step
            for write in pick(step.outcome):
                key = write.describe(in_full=True), write.fate if are_writes else None, write.remarks
                sending = found.setdefault(key, Sending(*key, write.channel in _IN_THE_BROWSER, [number], at))
                sending.episodes.extend({number} - {sending.episodes[-1]})
    return list(found.values())


def stored(recording: Recording) -> list[Holding]:
    """Each kind of data that the file has."""
    steps = [step for episode in recording.runs for step in episode.steps]
    outcomes = [step.outcome for step in steps]
    resting = [screen for episode in recording.episodes for screen in episode.screens()]
    passing = [frame.screen for episode in recording.episodes for step in episode.steps for frame in step.passing]
    network, calls = recording.network, [call for sample in recording.samples for call in decode(sample)]
    kinds = [
        (
            len({screen.identity.detail for screen in (*resting, *passing)}),
            "element tree",
            "Every element of a page, with its text, attributes and value. That includes what no picture shows: hidden"
            " fields, closed menus and all that is scrolled out of view.",
        ),
        (len({screen.hash for screen in resting if screen.pixels}), "picture", "The viewport, as the page showed it."),
        (len(steps), "action", "With its selector or script, and the addresses that it made the page load."),
        (
            len({step.event.value for step in steps if step.event.kind in TEXT_ENTRY}),
            "typed text",
            "As the agent entered it.",
        ),
        (
            len({message for outcome in outcomes for message in outcome.messages}),
            "message",
            "Requests, cookies and changes to the browser's storage, with their values and an outline of each reply.",
        ),
        (sum(bool(each.headers) for each in outcomes), "header list", "Those of a page's reply."),
        (sum(each.value is not None for each in outcomes), "script result", "What `evaluate` returned."),
        (sum(bool(each.image) for each in outcomes), "screenshot", "Of an element or a whole page, for the agent."),
        (sum(bool(file.content) for each in outcomes for file in each.downloads), "download", "The whole file."),
        (len(network.bodies), "network file", "The site's pages, scripts, images and data, whole, with their headers."),
        (sum(bool(visit.storage) for visit in network.visits), "storage state", "The task's cookies and storage."),
        (len(recording.replies), "kept response", "The site's whole reply to a write that may not be sent again."),
        (len(calls), "model call", "The prompt, the conversation so far and the model's answer."),
    ]
    names = ", ".join(recording.secret_lengths)
    secrets = Holding(
        count(len(recording.secret_lengths), "named secret"),
        f"Only the name and length of {names}. " * bool(names)
        + "Passwords and the tokens that volo recognises are replaced. All other data, personal or not, is as it was.",
    )
    return [*(Holding(count(number, noun), detail) for number, noun, detail in kinds if number), secrets]
