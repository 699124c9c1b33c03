import pytest

from tests.replay.differential import Bench


@pytest.fixture
def bench_for(chromium, new_tab, serve, tmp_path):
    def make(pages, reset=lambda: None):
        return Bench(chromium, new_tab(viewport={"width": 480, "height": 480}), serve(pages), tmp_path, reset)

    return make
