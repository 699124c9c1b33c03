"""`attach`, for Python."""

from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from functools import partial
from os import PathLike
from typing import Any

from ...core.environment import Environment
from ...page import SyncPage
from ...store.draws import Draws
from ...store.recorder import ScreenRecorder
from ..driver import PlaywrightDriver, listed
from ..environment import LiveEnvironment
from .guest import GuestLimits, guest_browser
from .plan import DEADLINE, Plan


class _AttachedDriver(PlaywrightDriver):
    def __init__(self, environment: Environment, recorder: ScreenRecorder, test_id_attribute: str) -> None:
        self._live, self._recorder, self._draws = environment, recorder, Draws()
        self._draws.begin()
        self._page = SyncPage(environment, test_id_attribute=test_id_attribute)


class attach:
    """Record in a Chrome that is already running. Entering it gives a `PlaywrightDriver` for a tab of its own.

    Until then nothing is touched, and `plan` says what will be done. `identity` must show in the title or URL of a
    tab on one of `hosts`, or of the tab that has `probe` in its title or URL. `deadline` is in seconds, for each
    operation. The rest is as for `PlaywrightDriver`.
    """

    def __init__(
        self,
        cdp_url: str,
        *,
        identity: str,
        hosts: Sequence[str],
        probe: str | None = None,
        deadline: float = DEADLINE,
        session_name: str = "session",
        secrets: Mapping[str, str] | None = None,
        mask: Sequence[str] = (),
        test_id_attribute: str = "data-testid",
        journal: str | PathLike[str] | None = None,
    ) -> None:
        self._plan = Plan(cdp_url, identity, listed(hosts), probe, deadline)
        self._new_recorder = partial(ScreenRecorder, session_name, secrets=secrets, journal=journal)
        self._masks, self._test_id_attribute = listed(mask), test_id_attribute

    @property
    def plan(self) -> str:
        return "\n".join(self._plan.lines(["Record what the driver does."]))

    def __enter__(self) -> PlaywrightDriver:
        limit = GuestLimits(self._plan)
        with ExitStack() as stack:
            browser = stack.enter_context(guest_browser(self._plan, limit))
            watch = partial(LiveEnvironment, recorder=(recorder := self._new_recorder()), masks=self._masks)
            visit = stack.enter_context(browser.visit({}, watch, [limit]))
            stack.callback(limit.check)
            driver = _AttachedDriver(limit.guarding(visit), recorder, self._test_id_attribute)
            self._stack = stack.pop_all()
        return driver

    def __exit__(self, *error: Any) -> None:
        self._stack.__exit__(*error)
