"""One test's page: on its recording, or on a real browser and into its recording."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any
from urllib.parse import urlsplit

import pytest

from ..core.environment import Environment
from ..core.errors import VoloError
from ..core.urls import origin_of
from ..core.writes import WritePolicy
from ..live.environment import LiveEnvironment
from ..live.playwright_calls import done, ping
from ..page import AsyncPage, SyncPage
from ..page.sleeps import SleptLive, SleptReplay
from ..redaction.secrets import Secrets
from ..replay.environment import ReplayEnvironment
from ..replay.graph import Graph
from ..replay.presenter import Presenter
from ..replay.remedies import OneRemedy, Remedies
from ..runner.recorded_faults import PlacedFaults, RecordedFaults
from ..runner.witness import Witness
from ..store.parts import PytestSetup
from ..store.recorder import ScreenRecorder
from ..store.recording import Recording
from ..store.secrets import require_named
from .attempt import ATTEMPT, DRAFT, DRAWN, is_async
from .browsers import RealContext
from .context_args import asked_by_fixtures
from .recordings import command, recording_name, recording_path
from .request_trouble import request_trouble
from .settings import Settings

_SHAPING = ("viewport", "locale", "timezone_id", "color_scheme", "is_mobile", "has_touch", "user_agent")
_ALSO_SHAPING = (
    *("device", "screen", "no_viewport", "device_scale_factor", "reduced_motion", "forced_colors", "contrast"),
    *("java_script_enabled", "geolocation", "permissions", "offline"),
)


def replayed_page(item: pytest.Item, base_url: str) -> Any:
    settings, attempt = Settings.of(item), item.stash[ATTEMPT]
    recording, secrets = load(item), Secrets(settings.secrets(live=False))
    require_named(recording, secrets.named, recording_path(item), f"`{command(item, 'all')}`")
    graph, setup = Graph(recording, WritePolicy()), recording.pytest or PytestSetup()
    site = ReplayEnvironment(graph, secrets, Presenter(secrets), attempt.gaps, origin=origin_of(base_url), infer=True)
    add, start_over = (command(item, mode, attempt.faults) for mode in ("new", "all"))
    site.remedies = OneRemedy("see below") if setup.ending else Remedies(add, start_over, for_scripts="")
    attempt.replayed, attempt.witness = recording, Witness(site, secrets, _placed_faults(item, recording))
    base_url = base_url or setup.base_url
    return _page(item, SleptReplay(attempt.witness), base_url)


@contextmanager
def recorded_page(item: pytest.Item, real: RealContext) -> Iterator[Any]:
    settings, attempt, origin = Settings.of(item), item.stash[ATTEMPT], origin_of(real.base_url)
    recorder = ScreenRecorder(recording_name(item), secrets=settings.secrets(live=True))
    faults = _placed_faults(item, load(item)) if attempt.faults else None
    ours_to_close = []

    async def make_context(options: dict[str, Any], inherits: bool) -> Any:
        if inherits and attempt.real_contexts:
            return await done(attempt.real_contexts(**options))
        ours_to_close.append(await done(real.context.browser.new_context(**options)))
        return ours_to_close[-1]

    with request_trouble(real, origin, is_needed=bool(faults and faults.troubles_requests)) as trouble:
        first = real.run(real.context.new_page())
        site = LiveEnvironment(first, recorder, masks=settings.masks, origin=origin, trouble=trouble)
        site.calls.make_context = make_context
        real.run(site.observe())
        attempt.witness = Witness(site, recorder.redactor.secrets, faults)
        yield _page(item, SleptLive(attempt.witness, partial(ping, first), is_async=is_async(item)), real.base_url)
    for context in ours_to_close:
        real.run(context.close())
    if attempt.draws:
        recorder.episode.draws = attempt.draws.kept(recorder.episode, recorder.redactor, every=True)
        item.stash.setdefault(DRAWN, []).extend(attempt.draws.texts)
    attempt.recorded = recorder.recording
    attempt.recorded.pytest = PytestSetup(
        base_url=origin and origin + urlsplit(real.base_url).path,
        context=_asked_context(item),
        context_fixture=_asked_by_fixtures(item),
        masks=settings.masks,
    )


def _page(item: pytest.Item, environment: Environment, base_url: str) -> Any:
    kind = AsyncPage if is_async(item) else SyncPage
    return kind(environment, base_url=base_url, test_id_attribute=Settings.of(item).test_id_attribute)


def load(item: pytest.Item) -> Recording:
    if DRAFT in item.stash:
        return item.stash[DRAFT]
    if not (path := recording_path(item)).exists():
        raise VoloError(f"there is no recording at {path}; make it with `{command(item, 'once')}`")
    try:
        recording = Recording.load(path)
        if not recording.has_screens:
            raise VoloError(f"{path} holds no screens")
        recorded, asked = recording.pytest and recording.pytest.context, _asked_context(item)
        if recorded and recorded != asked:
            raise VoloError(f"{path} was recorded with {recorded}, and the test now asks for {asked}")
        recorded = recording.pytest and recording.pytest.context_fixture
        if recorded and recorded != (asked := _asked_by_fixtures(item)):
            raise VoloError(f"{path} was recorded with {recorded}, and `browser_context_args` now gives {asked}")
    except VoloError as error:
        raise VoloError(f"{error}; record it again with `{command(item, 'all')}`") from error
    return recording


def _placed_faults(item: pytest.Item, recording: Recording) -> PlacedFaults | None:
    faults = item.stash[ATTEMPT].faults
    return RecordedFaults(recording).placed(faults) if faults else None


def _asked_context(item: pytest.Item) -> str:
    """What is known without the `browser_context_args` fixture, which would start Playwright."""
    marker = item.get_closest_marker("browser_context_args")
    options = {key: marker.kwargs.get(key) for key in _SHAPING} if marker else {}
    options["device"] = item.config.getoption("device", None)
    return ", ".join(f"{key}={value}" for key, value in options.items() if value) or "the default context"


def _asked_by_fixtures(item: pytest.Item) -> str:
    assert isinstance(item, pytest.Function)
    return asked_by_fixtures(item._request, (*_SHAPING, *_ALSO_SHAPING))
