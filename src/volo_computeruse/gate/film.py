"""A run's pictures, for the viewer."""

from .running import Trial


def make_film(trial: Trial) -> object:
    raise NotImplementedError
