import pytest

from tests.support.model import Model


@pytest.fixture
def model():
    """It numbers its answers, until a test gives it another script."""
    with Model(lambda ask: f"answer {len(scripted.requests)}") as scripted:
        yield scripted


@pytest.fixture
def bench(model):
    from tests.tape.bench import Bench

    return Bench(model.env)
