"""What a user's type checker makes of the page."""

import re
import subprocess
import sys

from scripts.page_types import STUB, stub
from tests.support.commands import ROOT

PROGRAM = """
from typing import Any, assert_type

from volo_computeruse import AsyncLocator, AsyncPage, ComputerUseReplayServer, PlaywrightDriver, Recording


def sync(page: SyncPage, driver: PlaywrightDriver, recording: Recording, unannotated: Any) -> None:
    server = ComputerUseReplayServer.from_recording(recording, infer=False)
    assert_type(driver.page, SyncPage)
    assert_type(server.page(), SyncPage)
    assert_type(server.async_page(), AsyncPage)
    assert_type(page.url, str)
    assert_type(page.inner_text("h1", strict=True), str)
    assert_type(page.get_by_role("row").first.all(), list[SyncLocator])
    assert_type(page.context.pages, list[SyncPage])
    with page.expect_download() as download:
        page.keyboard.press("Enter")
    assert_type(download.value.suggested_filename, str)
    expect(page).to_have_url("/done")
    expect(unannotated).to_be_anything()
    page.get_by_role("button").clik()  # attr-defined
    driver.page.get_by_rol("button")  # attr-defined
    page.pdf()  # attr-defined
    page.click("a", timeot=1)  # call-arg
    page.get_by_label("Coupon").fill(10)  # arg-type
    expect(page.locator("a")).to_be_visibel()  # attr-defined
    expect(page).to_be_visible()  # attr-defined
    ComputerUseReplayServer.from_recording(recording, infr=False)  # call-arg


async def not_sync(page: AsyncPage) -> None:
    assert_type(page.get_by_role("button"), AsyncLocator)
    async with page.expect_popup() as popup:
        await page.get_by_role("link").click()
    assert_type(await popup.value, AsyncPage)
    await expect(page.locator("a")).not_to_have_text("Sold out")
    await page.get_by_role("button").clik()  # attr-defined
    await expect(page).not_to_have_titel("Cart")  # attr-defined
    await expect(page).not_to_have_title(1)  # arg-type
"""


def test_the_generated_types_are_current():
    assert STUB.read_text() == stub(), "run `python scripts/page_types.py`"


def test_mypy_accepts_the_manuals_example_and_finds_each_mistake(tmp_path, monkeypatch):
    manual = (ROOT / "docs/playwright.md").read_text()
    source = re.search(r"## Types.*?```python\n(.*?)```", manual, re.S)[1] + PROGRAM
    (program := tmp_path / "program.py").write_text(source)
    monkeypatch.chdir(ROOT)  # for the project's settings, and the cache that linting has filled
    monkeypatch.setenv("MYPYPATH", "src")
    # In this process, mypy would raise the recursion limit for every later test.
    done = subprocess.run([sys.executable, "-m", "mypy", program], capture_output=True, text=True)
    output, errors = done.stdout, done.stderr
    found = {(int(line), code) for line, code in re.findall(r"program\.py:(\d+): error: .*\[([\w-]+)\]", output)}
    lines = enumerate(source.splitlines(), 1)
    assert found == {(n, mark[1]) for n, line in lines if (mark := re.search(r"# ([a-z-]+)$", line))}, output + errors
