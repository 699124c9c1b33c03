"""`replay: browser`: the site as a real browser meets it on the recorded network."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

from ..config.task_keys import Command
from ..core.environment import DEFAULT_TIMEOUT, Environment, Wrapper
from ..core.errors import VoloError
from ..core.events import ActionEvent, Outcome
from ..core.gap import Gap, UnseenAction
from ..core.screen import Screen
from ..core.urls import origin_of
from ..core.writes import Write
from ..judge.run import SiteLog
from ..live.launch import OFFLINE_FLAGS
from ..network.index import Index
from ..network.playback import Playback
from ..store.recorder import ScreenRecorder
from ..writes.forms import masked_field_names
from .plan import PlannedRun
from .site import Site, open_start
from .trial import OpenSite


class RecordedSite(Site):
    flags = OFFLINE_FLAGS

    @contextmanager
    def open(
        self, index: Index, base_url: str, secrets: dict[str, str], run: PlannedRun, *, pictures: bool
    ) -> Iterator[OpenSite]:
        task = self.task
        if not index.archive.visits:
            raise VoloError(
                f"the recording {task.recording_path} has no network, which `replay: browser` needs;"
                f" add it with `volo record {task.path}`, and --fresh if the task has no `reset`"
            )
        recorder = ScreenRecorder(task.name, secrets=secrets)
        playback = Playback(index, origin_of(base_url), recorder.redactor)
        playback.withholds_downloads = not isinstance(self.task.agent, Command)
        options = self.context_options() | {"storage_state": playback.storage_state()}
        watching = {"skip_idle_time": True, "clock_lag": playback.clock_lag, "pictures": pictures}
        with self.visit(recorder, base_url, options, {}, playback, run, watching) as (visit, limited):
            playback.socket = visit.live.traffic.socket
            environment = _Flagging(limited, playback, SiteLog(task.policy))
            environment.log.screens.append(open_start(task, base_url, environment, visit.live, secrets))
            playback.cursor.masked |= masked_field_names(visit.screen)
            visit.live.listener = environment.note
            yield OpenSite(environment, environment.log, base_url, secrets, visit, visit, recorder.redactor.secrets)


class _Flagging(Wrapper):
    """A request that had no answer is a gap, and what the page made of that is not the site's doing."""

    def __init__(self, inner: Environment, playback: Playback, log: SiteLog) -> None:
        super().__init__(inner)
        self._playback, self.log = playback, log
        self._tried: list[Write] = []

    def note(self, screen: Screen, outcome: Outcome) -> None:
        self._playback.cursor.masked |= masked_field_names(screen)
        if self._playback.miss:
            self._tried += [write for write in outcome.writes if write.status is None]
            self.log.writes += self.log.policy.counted(write for write in outcome.writes if write.status)
        else:
            self.log.add(screen, outcome)

    async def observe(self) -> Screen:
        with self:
            return await self.inner.observe()

    async def act(self, action: ActionEvent, timeout: float = DEFAULT_TIMEOUT) -> Outcome:
        with self:
            return await self.inner.act(action, timeout)

    async def wait(self, seconds: float) -> Outcome:
        with self:
            return await self.inner.wait(seconds)

    def __enter__(self) -> None:
        pass

    def __exit__(self, *_: object) -> None:
        if miss := self._playback.miss:
            essence = self.log.policy.essence
            sent = Counter(map(essence, [*self.log.landed, *self._tried]))
            repeats = tuple(write for write in self._tried if sent[essence(write)] > 1)
            screen = self.log.screens[-1].hash if self.log.screens else "blank"
            raise UnseenAction(Gap(miss.reason, miss.detail, miss.request, 0, screen, (), miss.fix or Gap.fix, repeats))
