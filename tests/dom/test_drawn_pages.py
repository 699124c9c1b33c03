import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.dom import drawing
from tests.dom.oracle import Oracle

randoms = st.randoms(use_true_random=False)


@pytest.fixture(scope="module")
def shared_tab(chromium):
    tab = chromium.new_page()
    yield tab
    tab.close()


@settings(max_examples=20)
@given(random=randoms)
def test_drawn_selectors_find_what_playwright_finds(shared_tab, random):
    page = Oracle(shared_tab, drawing.page(random))
    assert page.selector_differences([drawing.selector(random) for _ in range(12)]) == []


@settings(max_examples=30)
@given(random=randoms)
def test_drawn_pages_read_as_in_chromium(shared_tab, random):
    assert Oracle(shared_tab, drawing.page(random, generated_content=True)).read_differences() == []


@settings(max_examples=30)
@given(random=randoms, mode=st.sampled_from(["default", "ai"]), depth=st.sampled_from([None, None, 2]))
def test_drawn_pages_have_playwrights_snapshot(shared_tab, random, mode, depth):
    live, offline = Oracle(shared_tab, drawing.page(random)).snapshots(mode=mode, depth=depth)
    assert offline == live


def test_text_with_no_box_of_its_own_in_closed_details(shared_tab):
    page = "<details role=heading><slot style=display:inline-block><slot role=combobox>Save</slot></slot></details>"
    live, offline = Oracle(shared_tab, page).snapshots(mode="ai")
    assert offline == live
