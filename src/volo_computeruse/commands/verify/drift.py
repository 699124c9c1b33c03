"""`volo verify`: whether the live site still does what the recording says. This runs in the worker."""

from collections.abc import Generator, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from itertools import islice, pairwise, takewhile
from pathlib import Path

from ...core.errors import VoloError
from ...core.screen import Screen
from ...core.tree import Element
from ...dom.diff import Difference, css_selector, differences
from ...dom.expect import contains
from ...dom.noise import steady
from ...dom.text import wording
from ...runner.runner import Runner
from ...store.recording import Episode
from .moves import Move, is_alike, moves_of, repeat
from .runs import changes_between, timeless

_OUTLINE = (230, 0, 120)


@dataclass(frozen=True)
class Drift:
    step: int
    action: str
    changes: list[str]
    pictures: list[Path]
    masks: list[str]
    """Selectors of what also differed between two live runs."""


@dataclass(frozen=True)
class Verification:
    steps: int
    """Of the route that has drifted, or else of all."""
    drift: Drift | None = None
    routes: int = 1
    route: str = ""
    """The label of the run that has drifted, unless it is the reference."""


def verify(runner: Runner, picture_folder: Path) -> Verification:
    """Repeat each recorded route's actions, and stop at the first that ends otherwise: the rest would act blindly."""
    routes, steps = list(_routes(runner.recorded.recording.episodes)), 0
    for episode in routes:
        found = _verify_route(runner, episode, picture_folder)
        if found.drift:
            return replace(found, route="" if episode is routes[0] else episode.label or episode.role)
        steps += found.steps
    return Verification(steps, routes=len(routes))


def _routes(episodes: Sequence[Episode]) -> Iterator[Episode]:
    """The reference, and each run that does something on a screen that none before it does. Clean runs come first.

    What the site did under a fault is not what it should do now, and a probe may have had a write held back.
    """
    known: set[tuple[str, str]] = set()
    others = sorted((each for each in episodes[1:] if each.role != "explore"), key=lambda each: each.role == "fill")
    for episode in (episodes[0], *others):
        healthy = replace(episode, steps=list(takewhile(lambda step: not step.under, episode.steps)))
        moves = moves_of(healthy)
        done = {(before.screen.hash, move.steps[0].event.describe()) for before, move in pairwise(moves)}
        if episode is episodes[0] or not done <= known:
            yield healthy
        known |= done


def _verify_route(runner: Runner, episode: Episode, picture_folder: Path) -> Verification:
    task = runner.task
    steps = moves_of(episode)[-1].number
    pairs = []
    with closing(_live_run(runner, episode)) as run:
        for recorded, live in run:
            if not is_alike(recorded, live, runner.recorded.reference.policy):
                break
            pairs.append((recorded, live))
        else:
            return Verification(steps, _changed_download(runner, episode, pairs))
    place = len(pairs)
    found = differences(*(steady(each.screen, runner.recorded.recording.noise) for each in (recorded, live)))
    changes = changes_between(recorded, live, runner.recorded.reference.policy)
    pictures = [
        _save(recorded.screen, [each.before for each in found], picture_folder / f"{task.name}-before.png"),
        _save(live.screen, [each.after for each in found], picture_folder / f"{task.name}-after.png"),
    ]
    action = recorded.steps[0].event.describe() if place else "opening the site"
    masks = _masks(_unsteady(runner, episode, place, live), task.expect.text) if found else []
    return Verification(steps, Drift(recorded.number, action, changes, list(filter(None, pictures)), masks))


def _live_run(runner: Runner, episode: Episode) -> Generator[tuple[Move, Move], None, None]:
    recorder = runner.site.recorder()
    policy, is_bare = runner.recorded.reference.policy, runner.task.is_bare
    with runner.site.open(recorder, stays_blank=is_bare and not episode.opened) as opened:
        for pair in repeat(episode, opened.environment, recorder.episode, opened.secrets, policy):
            yield (timeless(pair[0]), timeless(pair[1])) if is_bare else pair


def _changed_download(runner: Runner, episode: Episode, pairs: Sequence[tuple[Move, Move]]) -> Drift | None:
    """A file that differs between two live runs too, as by a time in it, is no sign of drift."""
    changed = [
        {name: digest for name, digest in live.files.items() if recorded.files.get(name, digest) != digest}
        for recorded, live in pairs
    ]
    if not any(changed):
        return None
    with closing(_live_run(runner, episode)) as run:
        for files, (recorded, second) in zip(changed, run, strict=True):
            if not is_alike(recorded, second, runner.recorded.reference.policy):
                raise VoloError(f"the site answered step {recorded.number} as recorded once, and then did not")
            if names := sorted(name for name, _ in files.items() & second.files.items()):
                changes = [f"the download {name} has other content" for name in names]
                return Drift(recorded.number, recorded.steps[0].event.describe(), changes, [], [])
    return None


def _unsteady(runner: Runner, episode: Episode, place: int, first: Move) -> list[Difference]:
    """How a second live run differs from the first at the same place."""
    with closing(_live_run(runner, episode)) as run:
        for reached, (recorded, second) in enumerate(run):
            if reached == place:
                return differences(first.screen, second.screen)
            if not is_alike(recorded, second, runner.recorded.reference.policy):
                return differences(recorded.screen, second.screen)  # here, the first run was like the recording
    return []


def _masks(changes: Sequence[Difference], expected: Sequence[str]) -> list[str]:
    """An element that comes and goes is masked through its parent. A whole page is never proposed, nor a field that
    an agent can fill or what `expect` names."""
    elements = [
        element if change.before and change.after else element.parent
        for change in changes
        if (element := change.after or change.before)
    ]
    maskable = [each for each in elements if each and each.tag not in ("html", "body") and each.tag[0] != "#"]
    maskable = [each for each in maskable if not _matters(each, expected)]
    outermost = (each for each in maskable if not any(above in maskable for above in islice(each.lineage(), 1, None)))
    return list(dict.fromkeys(map(css_selector, outermost)))


def _matters(element: Element, expected: Sequence[str]) -> bool:
    inside = (element, *element.descendants())
    return any(each.visible and each.tag in ("input", "textarea", "select") for each in inside) or any(
        contains(wording(element), text) for text in expected
    )


def _save(screen: Screen, elements: Sequence[Element | None], path: Path) -> Path | None:
    """The screen's picture, with a line around each element that differs."""
    from PIL.ImageDraw import Draw

    if screen.pixels is None:
        return None
    image = screen.pixels.image()
    for x, y, width, height in (element.box for element in elements if element and element.box):
        Draw(image).rectangle((x - 3, y - 3, x + abs(width) + 3, y + abs(height) + 3), outline=_OUTLINE, width=3)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        image.save(path)
    except OSError as error:
        raise VoloError(f"cannot write {path}: {error.strerror}") from error
    return path
