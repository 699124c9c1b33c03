import subprocess
import sys

FOUR_METHODS = """
import sys
from volo_computeruse import *

class Fake:
    url = ""
    def screenshot(self): return self.url
    def goto(self, url): self.url = url
    def click(self, selector): self.url += selector
    def fill(self, selector, value): self.url += value

driver = PlaywrightDriver(Fake())
assert driver.navigate("http://shop.test") == screenshot_hash("http://shop.test")
after = driver.click("#buy")
server = ComputerUseReplayServer.from_recording(driver.recording)
assert server.step(driver.recording.events[1]) == {"result": {"ok": True}, "screen_after": after}
assert "playwright" not in sys.modules
"""


def test_importing_recording_and_stepping_never_import_playwright():
    subprocess.run([sys.executable, "-c", FOUR_METHODS], check=True)
