"""A page with one of each control, at fixed places, that writes down what happens to it."""

import asyncio
import base64
import re
from concurrent.futures import ThreadPoolExecutor
from io import BytesIO

from PIL import Image

from tests.support.site import Reply
from volo_computeruse import ComputerUseReplayServer, PlaywrightDriver, Recording

PASSWORD = "prefilled-hunter2"
LAB = f"""<!doctype html><title>Lab</title><link rel=icon href="data:,">
<style>body {{ margin: 0; height: 3000px }} .at {{ position: absolute; width: 200px; height: 40px }}</style>
<button class=at id=pad style="left: 100px; top: 100px; background: #f00; border: 0">Pad</button>
<input class=at aria-label=Name style="left: 100px; top: 200px">
<input class=at aria-label=Password type=password value={PASSWORD} style="left: 100px; top: 300px">
<select class=at aria-label=Size style="left: 400px; top: 100px"><option>Small<option value=l>Large</select>
<input class=at type=checkbox aria-label=Gift style="left: 400px; top: 200px">
<button class=at style="left: 400px; top: 300px" onclick="note('sure ' + confirm('Sure?'))">Remove</button>
<a class=at href=/other target=_blank style="left: 700px; top: 100px">Other</a>
<a class=at href=/file style="left: 700px; top: 200px">Export</a>
<input class=at type=file aria-label=Photo style="left: 700px; top: 300px" onchange="note(files[0].name)">
<button class=at style="left: 100px; top: 2500px">Far below</button>
<p id=clock></p><pre id=log style="position: fixed; top: 400px"></pre>
<script>
const note = line => log.textContent += line + "\\n";
const held = e => ["ctrl", "alt", "shift"].filter(name => e[name + "Key"]).map(name => name + "+").join("");
clock.textContent = Math.random();
pad.onmouseup = e => note(`${{held(e)}}button ${{e.button}} x${{e.detail}} at ${{e.clientX}},${{e.clientY}}`);
onkeydown = e => {{ if (/^(Enter|Escape|Arrow|F2)/.test(e.key)) note(`key ${{held(e)}}${{e.key}}`) }};
oncontextmenu = e => e.preventDefault();
</script>"""
PAGES = {
    "/": LAB,
    "/other": "<title>Other</title><link rel=icon href='data:,'><body style='background: #00f'><h1>Elsewhere</h1>",
    "/file": Reply("a,b", content_type="text/csv", headers={"Content-Disposition": "attachment; filename=a.csv"}),
}


def opened(tab, serve):
    driver, site = PlaywrightDriver(tab, mask=["#clock"]), serve(PAGES)
    driver.navigate(site.url)
    return driver, site


def replaying(driver, tmp_path):
    driver.save(tmp_path / "lab.volo")
    return ComputerUseReplayServer(Recording.load(tmp_path / "lab.volo"))


def log_of(page):
    return page.inner_text("#log").splitlines()


def ref(outline, name):
    return re.search(rf"{name}\W[^\n]*?\[ref=(\w+)\]", outline)[1]


def picture(data):
    return Image.open(BytesIO(base64.b64decode(data.rpartition(",")[2]))).convert("RGB")


class Blocking:
    """An async toolset, for a script that is written once."""

    def __init__(self, toolset):
        self._toolset = toolset

    def __getattr__(self, name):
        def call(*arguments):
            with ThreadPoolExecutor(1) as thread:  # sync Playwright occupies this thread's event loop
                return thread.submit(asyncio.run, getattr(self._toolset, name)(*arguments)).result()

        return call
