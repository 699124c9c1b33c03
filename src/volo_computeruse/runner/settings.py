"""What the command line says about every run."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from .artifacts import Artifacts
from .model_spend import Spend

if TYPE_CHECKING:
    from ..live.attach.plan import Plan


@dataclass(frozen=True)
class Settings:
    seed: int = 0
    thorough: bool = False
    """Plan every look at every step, whatever the budget."""
    log: bool = False
    """Keep each run's steps."""
    film: bool = False
    """Keep each run's pictures."""
    film_passes: bool = True
    """Also of runs that pass under a fault."""
    live_pictures: bool = True
    """Whether that goes for runs on the real site too."""
    artifacts: Artifacts | None = None
    """Where runs in a browser leave their traces and videos."""
    model: str = "tape"
    """`live` sends model calls upstream."""
    max_model_calls: int | None = None
    taping: Literal["adding", "anew"] | None = None
    """Set by `volo record`, whose live model calls join the recording's tape or take its place."""
    spend: Spend | None = None
    attach: "Plan | None" = None
    by_hand: bool = False

    def __post_init__(self) -> None:
        if self.spend is None and self.model == "live" and self.max_model_calls is not None:
            object.__setattr__(self, "spend", Spend.open())
