"""When a worker collects its garbage.

A recording's trees are many objects that live long, and a run leaves many that form cycles. Left alone, Python walks
the first again and again, and lets the second pile up among them.
"""

import gc
import sys
import time

_FULL_SHARE = 0.1
"""Of the processor's time, the most that goes on walking everything."""
_GROWTH = 1.25
"""Of the live objects since everything was last walked. With less, there is little to find."""


class Collector:
    def __init__(self) -> None:
        # What outlives a young collection in mid-run stays in the middle generation, where `after_a_call` finds it.
        gc.set_threshold(20_000, 100)
        self._full_is_due, self._blocks = 0.0, 0

    def after_a_call(self) -> None:
        if (began := time.process_time()) < self._full_is_due or sys.getallocatedblocks() < _GROWTH * self._blocks:
            gc.collect(1)
            return
        gc.collect()  # the agent's modules of earlier runs, and recordings that are done with
        self._blocks = sys.getallocatedblocks()
        self._full_is_due = began + (time.process_time() - began) / _FULL_SHARE
