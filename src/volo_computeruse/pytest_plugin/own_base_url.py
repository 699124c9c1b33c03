"""For when neither pytest-playwright nor pytest-base-url is there to provide it."""

import os

import pytest


@pytest.fixture(scope="session")
def base_url() -> str | None:
    return os.environ.get("PYTEST_BASE_URL")
