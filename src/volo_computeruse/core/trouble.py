"""What can be done to the requests of one step. Only the site can say what its page then does."""

from typing import NamedTuple

HELD = "slow_reply"
RELEASED = "slow_reply:answered"
QUEUED = "slow_reply:queued"
ERROR_STATUS = "failed_request:error"
DROPPED = "failed_request:dropped"
LOST = "failed_request:lost"


class Trouble(NamedTuple):
    name: str = ""
    """One of the above. A recorded step has it as `under`."""
    seconds: float = 0
    """For how long replies are `HELD`."""
