"""A task's `model` key."""

from pydantic import BaseModel, ConfigDict


class ModelSettings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)
