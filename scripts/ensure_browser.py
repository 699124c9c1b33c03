"""Make sure that the tests have a Chromium (the user's, Playwright's or the system's), and a screen to click on."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from playwright.sync_api import sync_playwright

from volo_computeruse.live.launch import find_chromium

DEBIAN_PACKAGES = ("chromium", "chromium-headless-shell", "fonts-dejavu-core", "fonts-liberation")


def has_chromium() -> bool:
    if find_chromium(with_window=True):
        return True
    with sync_playwright() as playwright:
        return Path(playwright.chromium.executable_path).exists()


def succeeds(*command: str) -> bool:
    try:
        return subprocess.run(command, timeout=420).returncode == 0
    except subprocess.TimeoutExpired:
        return False


def download() -> bool:
    tool = (sys.executable, "-m", "playwright")
    # The download lacks the system's libraries, which only root can add.
    return succeeds(*tool, "install", "chromium") and (not is_root() or succeeds(*tool, "install-deps", "chromium"))


def install(*packages: str) -> bool:
    apt = ("apt-get", "-qq") if is_root() else ("sudo", "apt-get", "-qq")
    return (
        bool(shutil.which("apt-get") and shutil.which(apt[0]))
        and succeeds(*apt, "update")
        and succeeds(*apt, "install", "-y", "--no-install-recommends", *packages)
    )


def is_root() -> bool:
    return hasattr(os, "geteuid") and os.geteuid() == 0


if __name__ == "__main__":
    os.environ.setdefault("DEBIAN_FRONTEND", "noninteractive")
    if not (has_chromium() or download() or install(*DEBIAN_PACKAGES)):
        sys.exit("The tests need Chromium. Install it, and put it on PATH or name it in VOLO_CHROMIUM.")
    if not ((shutil.which("Xvfb") and shutil.which("xdotool")) or install("xvfb", "xdotool")):
        print("Without Xvfb and xdotool, recording by hand is not tested.", file=sys.stderr)
