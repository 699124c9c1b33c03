"""A page that changes by itself does so at the same look as it did, however quick the recorded looks were."""

from dataclasses import replace

from volo_computeruse import ComputerUseReplayServer, PlaywrightDriver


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
