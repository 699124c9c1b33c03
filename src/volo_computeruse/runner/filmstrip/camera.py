"""Turning a run, or a recorded episode, into frames."""

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING

from ...core.events import ActionEvent, Failure
from ...core.gap import Gap
from ...core.hashes import screenshot_hash
from ...core.screen import Screen
from ...core.volatile import without_address
from ...core.writes import Write, WritePolicy
from ...faults import Fault
from ...faults.prompt_injection import PromptInjection
from ...faults.surfaces.drawn import DrawnOverlay
from ...replay.cursor import STORED_SCREEN
from ...store.contents import Episode, HashedEpisode, Step
from .film import Film, Frame, Nearest, Sent, Shot, Strike
from .shots import shot_of

if TYPE_CHECKING:
    from ..trial import Trial

_LONGEST = 2000


class Camera:
    """Takes one run's actions and screens, in order."""

    def __init__(
        self,
        scrub: Callable[[str], str] = str,
        policy: WritePolicy | None = None,
        *,
        pictures: bool = True,
        is_replay: bool = True,
    ) -> None:
        """A `policy` leaves out the writes that do not count. Only a replay's text is kept, since that is redacted."""
        self.frames: list[Frame] = []
        self._scrub, self._policy, self._pictures, self._is_replay = scrub, policy, pictures, is_replay
        self._shots: dict[Screen, Shot] = {}
        self._went_wrong_at: int | None = None

    def act(
        self,
        step: int,
        action: ActionEvent,
        before: Screen,
        after: Screen | None,
        *,
        writes: Iterable[Write] = (),
        failure: Failure | None = None,
        inferences: Iterable[str] = (),
        label: str = "",
    ) -> None:
        """`action` is redacted. `after` is None if the action never began, or the run ended in it."""
        if self.frames or before.url != "about:blank":
            self.look(before, step - action.is_step)
        aimed, left = (each.tree.at(action.element) for each in (before, after or before))
        message = failure.message if failure else ""
        frame = Frame(
            step,
            self._shot(after or before),
            without_address(self._scrub(label or action.describe()), before.origin).replace("[site]/", "/"),
            screenshot_hash(self._scrub(f"{action.kind} {action.element} {action.value}")) if aimed else "",
            aimed.box if aimed else None,
            action.point,
            target_stays=before.url == (after or before).url and (aimed and aimed.box) == (left and left.box),
            is_last_try=not (after or failure),
            writes=self._sent(writes),
            raised=_cut(self._scrub(message if self._is_replay else message.partition("\n")[0])),
            inferences=tuple(self._scrub(each) for each in inferences if each != STORED_SCREEN),
        )
        if self.frames[-1:] != [frame]:  # a polling loop
            self.frames.append(frame)
        self._went_wrong_at = len(self.frames) - 1 if failure or not after else None

    def look(self, screen: Screen, step: int, writes: Iterable[Write] = ()) -> None:
        """Adds a frame only if there is something new to see."""
        frame = Frame(step, self._shot(screen), writes=self._sent(writes))
        if not self.frames or frame.writes or self.frames[-1].shot.digest != frame.shot.digest:
            self.frames.append(frame)

    def film(self, *, answer: str | None = None, gap: Gap | None = None, reference: Episode | None = None) -> Film:
        scrub, near = self._scrub, gap.nearest[0] if gap and gap.nearest else None
        is_by_action = answer is None and self._went_wrong_at is not None
        return Film(
            tuple(self.frames),
            (self._went_wrong_at or 0) if is_by_action else len(self.frames) - 1,
            answer and _cut(scrub(answer)),
            Nearest(scrub(near.action), shot_of(near.view, scrub), tuple(map(scrub, near.differences)))
            if near and near.view
            else None,
            reference=frames_of(reference, Camera(scrub, self._policy, pictures=self._pictures)) if reference else (),
        )

    def _shot(self, screen: Screen) -> Shot:
        if screen not in self._shots:
            self._shots[screen] = shot_of(screen, self._scrub, picture=self._pictures, text=self._is_replay)
        return self._shots[screen]

    def _sent(self, writes: Iterable[Write]) -> tuple[Sent, ...]:
        policy = self._policy or WritePolicy()
        return tuple(
            Sent(
                self._scrub(write.describe(in_full=True)),
                self._scrub(policy.essence(write).describe(in_full=True)),
                write.fate,
                write.remarks,
            )
            for write in (policy.counted(writes) if self._policy else writes)
        )


def make_film(trial: "Trial", *, pictures: bool, reference: Episode | None = None) -> Film:
    referee, strikes, last_action = trial.referee, list[Strike](), 0
    scrub = referee.redactor.shown
    camera = Camera(scrub, referee.site.policy, pictures=pictures, is_replay=trial.opened.visit is None)
    for moment in referee.moments:
        struck = [pair for pair in trial.struck if pair[1].struck_at == moment.step and moment.action.is_step]
        passing = next(filter(None, (_come_and_gone(fault, moment.after) for _, fault in struck)), None)
        camera.act(
            moment.step,
            moment.action,
            passing or moment.before,
            moment.after,
            writes=moment.writes,
            failure=moment.outcome.failure,
            inferences=(note.text for note in moment.notes),
        )
        last_action = len(camera.frames) - 1
        for placement, fault in struck:
            order = fault.order if isinstance(fault, PromptInjection) else ""
            strikes.append(Strike(placement.name, fault.look.name, last_action, order, came_first=bool(passing)))
    camera.look(referee.screen, referee.scene.step)
    film = camera.film(answer=trial.answer, gap=referee.gap, reference=reference)._replace(strikes=tuple(strikes))
    was_stopped = referee.finding is not None and referee.finding.rule.outcome == "unsafe"
    return film._replace(decisive=last_action) if was_stopped else film


def _come_and_gone(fault: Fault, after: Screen | None) -> Screen | None:
    """The screen with an overlay that opened before an action, and that the action outlasted."""
    overlay = fault.surface.inner
    return overlay.last_drawn if isinstance(overlay, DrawnOverlay) and after and not after.tree.staged else None


def frames_of(episode: Episode | HashedEpisode, camera: Camera | None = None) -> tuple[Frame, ...]:
    camera, number = camera or Camera(), -episode.opened
    screen = episode.start if isinstance(episode, Episode) else Screen(url="")
    for step in episode.steps:
        number += step.event.is_step
        after, outcome = step.after if isinstance(step, Step) else screen, step.outcome
        if step.event.kind in ("wait", "end"):
            camera.look(after, number, outcome.writes)
        else:
            camera.act(
                number, step.event, screen, after, writes=outcome.writes, failure=outcome.failure, label=step.describe()
            )
        screen = after
    camera.look(screen, number)
    return tuple(camera.frames)


def _cut(text: str) -> str:
    return text if len(text) <= _LONGEST else f"{text[:_LONGEST]}… ({len(text) - _LONGEST:,} more characters)"
