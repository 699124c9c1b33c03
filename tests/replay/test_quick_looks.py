"""A page that changes by itself does so at the same look as it did, however quick the recorded looks were."""

from dataclasses import replace

import pytest

from volo_computeruse import ComputerUseReplayServer, PlaywrightDriver, UnseenAction


def test_a_change_does_not_come_early(tab, serve):
    driver = PlaywrightDriver(tab)
    driver.navigate(serve({"/": "<p>Open</p>"}).url)
    live = [driver.page.inner_text("p") for _ in range(8)]
    tab.evaluate("new Promise((done) => setTimeout(() => done(document.querySelector('p').textContent = 'Sold')))")
    live.append(driver.page.inner_text("p"))
    steps = driver.recording.episodes[0].steps
    assert (live, steps[-1].event.kind) == (["Open"] * 8 + ["Sold"], "wait")
    steps[-1] = replace(steps[-1], seconds=0.02)  # as on a fast machine
    page = ComputerUseReplayServer(driver.recording).page()
    assert [page.inner_text("p") for _ in live] == live


def test_a_run_that_does_not_stay_for_a_change_is_not_given_it(tab, serve):
    site = serve({"/": "<a onclick='setTimeout(() => price.append(0), 2500)'>Go</a><p id=price>1</p><button>Pay"})
    driver = PlaywrightDriver(tab)
    driver.navigate(site.url)

    def pay(page, price):
        page.click("a")
        while price and page.inner_text("p") != price:
            pass
        page.click("button")

    pay(driver.page, "10")
    server = ComputerUseReplayServer(driver.recording)
    pay(server.page(), "10")
    with pytest.raises(UnseenAction):
        pay(server.page(), None)
