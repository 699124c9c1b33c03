"""Make docs/viewer.png: `python docs/viewer_picture.py`."""

import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from playwright.sync_api import sync_playwright

from volo_computeruse.live.launch import launch_options

ROOT = Path(__file__).resolve().parent.parent

if __name__ == "__main__":
    with TemporaryDirectory() as scratch, sync_playwright() as playwright:
        viewer = Path(scratch, "report.html")
        gate = ["gate", "scenarios/checkout.yaml", "--agent", "examples/shop/agents.py:blind", "--html", str(viewer)]
        subprocess.run([sys.executable, "-m", "volo_computeruse", *gate], cwd=ROOT)
        page = playwright.chromium.launch(**launch_options()).new_page(viewport={"width": 1440, "height": 900})
        page.goto(viewer.as_uri())
        page.screenshot(path=ROOT / "docs/viewer.png")
