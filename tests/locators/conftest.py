import pytest

from tests.locators.oracle import Oracle


@pytest.fixture
def oracle(tab):
    """Loads some HTML into a real tab, and captures it."""
    return lambda html: Oracle(tab, html)
