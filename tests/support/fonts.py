"""A Chromium that draws text another way."""

import os
from pathlib import Path

from volo_computeruse.live.launch import launch_options


def with_other_fonts():
    """Launch options. Chromium heeds the switches on some systems, and only fontconfig on others."""
    options = launch_options()
    options["args"] += ["--font-render-hinting=none", "--enable-font-subpixel-positioning", "--disable-lcd-text"]
    return options | {"env": os.environ | {"FONTCONFIG_FILE": str(Path(__file__).with_name("other_fonts.conf"))}}
