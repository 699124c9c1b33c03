import pytest
from playwright.sync_api import expect as playwrights_expect

from tests.page import network_scripts, scripts  # noqa: F401
from tests.page.differential import SCRIPTS, differences, sync_transcript
from volo_computeruse import ComputerUseReplayServer, PlaywrightDriver
from volo_computeruse.page import expect

VIEWPORT = {"width": 640, "height": 600}


@pytest.mark.parametrize("name", SCRIPTS)
def test_script_gives_playwrights_results_live_and_offline(name, new_tab, serve, tmp_path):
    function, pages = SCRIPTS[name]
    url = serve(pages).url

    def run(page, label, **options):
        return sync_transcript(function, page=page, url=url, folder=tmp_path / label, **options)

    def opened():
        tab = new_tab(viewport=VIEWPORT)
        tab.goto(url)
        return tab

    expected = run(opened(), "plain", expect=playwrights_expect, check_marks=True)
    driver = PlaywrightDriver(opened())
    assert differences(expected, run(driver.page, "live", expect=expect)) == []
    server = ComputerUseReplayServer.from_recording(driver.recording)
    assert differences(expected, run(server.page(), "offline", expect=expect)) == []
    assert not server.gaps


def test_expect_hands_playwrights_objects_to_playwright(tab):
    tab.set_content("<p>Hello")
    expect(tab.locator("p")).to_have_text("Hello")
    expect.set_options(timeout=30)
    try:
        with pytest.raises(AssertionError, match="30ms"):
            expect(tab).to_have_title("None")
    finally:
        expect.set_options(timeout=None)
