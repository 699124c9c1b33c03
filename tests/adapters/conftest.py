import pytest

from tests.adapters.lab import opened, replaying
from tests.support.site import Site


@pytest.fixture(scope="module")
def server(chromium, tmp_path_factory):
    """A recording of the lab being opened, and nothing more."""
    with chromium.new_context() as context:
        driver, site = opened(context.new_page(), Site)
        site.stop()
        return replaying(driver, tmp_path_factory.mktemp("lab"))
