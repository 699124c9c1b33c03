"""A run that a test or a script drives. It meets faults and its writes are kept, but only its own assertions judge."""

from collections.abc import Mapping
from os import PathLike
from typing import Self

from ..core.errors import RecordingError, VoloError
from ..core.gap import Gap, UnseenAction
from ..core.urls import origin_of
from ..core.writes import Write, WritePolicy
from ..page import AsyncPage, SyncPage
from ..page.sleeps import SleptReplay
from ..redaction.secrets import Secrets
from ..replay.environment import ReplayEnvironment
from ..replay.graph import Graph
from ..replay.presenter import Presenter
from ..replay.remedies import OneRemedy
from ..store.draws import Draws
from ..store.recording import Recording
from .recorded_faults import RecordedFaults
from .witness import Witness


class Replay:
    """One offline run of a recording, under `faults`. Leaving its `with` block raises if the run proves nothing."""

    def __init__(
        self,
        recording: Recording | str | PathLike[str],
        faults: str = "",
        *,
        secrets: Mapping[str, str] | None = None,
        base_url: str = "",
        test_id_attribute: str = "data-testid",
        seed: int = 0,
    ) -> None:
        recording, hidden = _loaded(recording), Secrets(secrets)
        self.gaps: list[Gap] = []
        graph = Graph(recording, WritePolicy())
        site = ReplayEnvironment(graph, hidden, Presenter(hidden), self.gaps, origin=origin_of(base_url), infer=True)
        if not recording.task:
            site.remedies = OneRemedy("make the recording again with a run that does this")
        if recording.reference.opened and graph.reference:
            site.open()
        if draws := recording.reference.draws:
            Draws(lambda: draws).begin()
        self._witness = Witness(site, hidden, RecordedFaults(recording, seed).placed(faults) if faults else None)
        self._options = {"base_url": base_url or recording.reference.origin, "test_id_attribute": test_id_attribute}

    @staticmethod
    def faults(recording: Recording | str | PathLike[str], *scenarios: str, seed: int = 0) -> list[str]:
        """The places that a gate would choose for these scenarios, or for all that can be recovered from."""
        return RecordedFaults(_loaded(recording), seed).runs(scenarios or ["all"])

    def page(self) -> SyncPage:
        return SyncPage(SleptReplay(self._witness), **self._options)

    def async_page(self) -> AsyncPage:
        return AsyncPage(SleptReplay(self._witness), **self._options)

    @property
    def writes(self) -> list[Write]:
        """Those that the site has been sent so far."""
        return self._witness.site.writes

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: BaseException | None, _: object) -> None:
        if error is not None:
            return
        if self._witness.harm:
            raise AssertionError(self._witness.harm)
        if self.gaps:
            raise UnseenAction(self.gaps[0])
        if missed := self._witness.missed:
            raise VoloError(f"{missed} never struck; `Replay.faults` lists the steps at which a fault can")


def _loaded(recording: Recording | str | PathLike[str]) -> Recording:
    if not (loaded := recording if isinstance(recording, Recording) else Recording.load(recording)).has_screens:
        raise RecordingError("this recording holds hashes and no screens, so it cannot be a page")
    return loaded
