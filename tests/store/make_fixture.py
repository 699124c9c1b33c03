"""Makes the frozen recording of the current format version: `python -m tests.store.make_fixture`."""

from pathlib import Path

from playwright.sync_api import sync_playwright

from tests.support.site import Reply, Site
from volo_computeruse import PlaywrightDriver
from volo_computeruse.live.launch import launch_options
from volo_computeruse.store.schema import VERSION

FIXTURES = Path(__file__).parent / "fixtures"
SECRETS = {"PIN": "open-sesame"}
PAGES = {
    "/": "<form method=post onsubmit=\"alert('Sent')\"><input type=password name=pin><button>Open</button></form>",
    "POST /": """<h1 id=state>Opening</h1><iframe src=/inner></iframe><a href=/note download=note.txt>Note</a>
        <div style="position: fixed; left: 0; top: 0; width: 5px; height: 5px; background: #0a6"></div>
        <script>setTimeout(() => state.textContent = "Open", 1500)</script>""",
    "/inner": "<p>Inside",
    "/note": Reply("Hello", content_type="text/plain"),
}


def walk(page):
    page.fill("input", SECRETS["PIN"])
    page.click("button")
    page.wait_for_selector("h1:text-is('Open')")
    with page.expect_download() as download:
        page.click("a")
    inside, date = page.frame_locator("iframe").locator("p").inner_text(), page.evaluate("new Date(0)")
    return inside, download.value.path(), date, page.screenshot(full_page=True)


def agent(page):
    inside, note, date, picture = walk(page)
    return inside, note.read_text(), date.year, picture[1:4]


def main():
    if (path := FIXTURES / f"v{VERSION}.volo").exists():
        raise SystemExit(f"{path} is frozen: a change to the format needs a new version")
    site = Site(PAGES)
    with sync_playwright() as playwright, playwright.chromium.launch(**launch_options()) as browser:
        driver = PlaywrightDriver(browser.new_page(viewport={"width": 320, "height": 240}), "frozen", secrets=SECRETS)
        driver.navigate(site.url)
        agent(driver.page)
        driver.save(path)
    site.stop()


if __name__ == "__main__":
    main()
