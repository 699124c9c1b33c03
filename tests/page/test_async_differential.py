import asyncio

import pytest
from playwright.async_api import async_playwright
from playwright.async_api import expect as playwrights_expect

from tests.page import scripts  # noqa: F401
from tests.page.differential import SCRIPTS, differences, transcript
from volo_computeruse import AsyncPlaywrightDriver, ComputerUseReplayServer
from volo_computeruse.live.launch import launch_options
from volo_computeruse.page import expect

# The sync page runs this same code, so these are the scripts whose handlers and blocks are written differently.
NAMES = ("events", "handles_and_frames")


@pytest.mark.browser
def test_scripts_give_playwrights_results_live_and_offline(serve, tmp_path):
    async def compare(browser, function, url):
        async def run(page, label, **options):
            return await transcript(function, sync=False, page=page, url=url, folder=tmp_path / label, **options)

        async def opened():
            tab = await (await browser.new_context(viewport={"width": 640, "height": 600})).new_page()
            await tab.goto(url)
            return tab

        expected = await run(await opened(), "plain", expect=playwrights_expect, check_marks=True)
        driver = AsyncPlaywrightDriver(await opened())
        assert differences(expected, await run(driver.page, "live", expect=expect)) == []
        server = ComputerUseReplayServer.from_recording(driver.recording)
        assert differences(expected, await run(server.async_page(), "offline", expect=expect)) == []
        assert not server.gaps

    async def main():
        async with async_playwright() as playwright, await playwright.chromium.launch(**launch_options()) as browser:
            for name in NAMES:
                function, pages = SCRIPTS[name]
                await compare(browser, function, serve(pages).url)

    asyncio.run(main())
