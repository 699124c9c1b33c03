"""A live run that fills a gap keeps replay's time, however slowly the page is read."""

import pytest

from volo_computeruse import ActionEvent
from volo_computeruse.core.environment import run_sync
from volo_computeruse.replay.environment import LOOK_SECONDS, STEP_SECONDS
from volo_computeruse.runner.lingering import AtReplaysPace


class Slow:
    now = 0.0

    async def observe(self, *_):
        self.now += 2

    act = wait = observe


def test_only_what_replay_would_count_passes():
    paced = AtReplaysPace(site := Slow())
    for call in (paced.observe(), paced.act(ActionEvent(kind="reload")), paced.wait(0.5), paced.wait(30)):
        run_sync(call)
    site.now += 4  # the agent's own thinking
    assert paced.now == pytest.approx(2 * LOOK_SECONDS + STEP_SECONDS + 0.5 + 2 + 4)
