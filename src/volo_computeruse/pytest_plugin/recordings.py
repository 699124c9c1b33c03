"""Where each test's recording lives, and the commands that make it."""

import os
import re
import shlex
from pathlib import Path
from typing import Any

import pytest

from ..core.hashes import screenshot_hash

FOLDER = "__recordings__"


def recording_name(item: pytest.Item) -> str:
    """The same with and without pytest-playwright, which adds `chromium` to every test's id."""
    name, _, ids = item.name.removesuffix("]").partition("[")
    parts = ids.split("-") if ids else []
    if hasattr(item, "callspec") and item.callspec.params.get("browser_name") == "chromium" and "chromium" in parts:
        parts.remove("chromium")
    classes = [node.name for node in item.listchain() if isinstance(node, pytest.Class)]
    return ".".join([*classes, name]) + (f"[{'-'.join(parts)}]" if parts else "")


def recording_path(item: pytest.Item) -> Path:
    name = recording_name(item)
    plain, bracket, ids = name.partition("[")
    # Small letters only, since some file systems take [A] and [a] for the same name.
    safe = (plain + bracket + re.sub(r"[^a-z0-9_.\]-]", "_", ids.lower())).encode()[:120].decode(errors="ignore")
    stem = name if safe == name else f"{safe}-{screenshot_hash(name)[:8]}"
    return item.path.parent / FOLDER / item.path.stem / f"{stem}.volo"


def command(item: pytest.Item, mode: str = "", faults: str = "") -> str:
    test = f"{os.path.relpath(item.path, item.config.invocation_params.dir)}::{item.nodeid.partition('::')[2]}"
    options = [f"--volo-record={mode}"] * bool(mode) + [f"--volo-faults={faults}"] * bool(faults)
    return shlex.join(["pytest", "--volo", *options, test])


def note(report: pytest.TestReport, **facts: Any) -> None:
    """For the summary. They travel on the report, since xdist hands that to its controller."""
    vars(report).setdefault("volo", {}).update(facts)
