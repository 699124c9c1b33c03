"""Where another machine can get this very volo. Its name will not do: that is not on PyPI."""

import json
import re
import subprocess
from functools import partial
from importlib.metadata import distribution
from pathlib import Path
from urllib.parse import quote, urlsplit
from urllib.request import url2pathname


def own_source() -> str:
    """A URL for pip, from the installer's record (PEP 610). It is empty if only this machine has the source."""
    record = json.loads(distribution("volo-computeruse").read_text("direct_url.json") or "{}")
    url, commit = record.get("url", ""), record.get("vcs_info", {}).get("commit_id")
    if "archive_info" in record:
        digest = record["archive_info"].get("hashes", {}).get("sha256")
        return (address := _public(url)) and address + f"#sha256={digest}" * bool(digest)
    if url.startswith("file:"):
        clone = url2pathname(urlsplit(url).path)
        # With the folder named, git does not climb to a repository that merely holds a copy of ours.
        ask = partial(git, Path(), f"--git-dir={clone}/.git")
        url, commit = ask("config", "remote.origin.url"), commit or ask("rev-parse", "HEAD")
    return f"git+{address}@{commit}" if commit and (address := _public(url)) else ""


def git(folder: Path, *words: str) -> str:
    """What it prints, or nothing if it fails or is not installed."""
    try:
        done = subprocess.run(["git", *words], cwd=folder, capture_output=True, text=True, errors="replace")
    except OSError:
        return ""
    return done.stdout.strip() if done.returncode == 0 else ""


def _public(url: str) -> str:
    """Without credentials, and over https in place of ssh, for which a runner has no key."""
    parts = urlsplit(re.sub(r"^[\w.-]+@([\w.-]+):/?", r"ssh://\1/", url))
    host = parts.hostname if parts.scheme == "ssh" else parts.netloc.rpartition("@")[2]
    if parts.scheme not in ("https", "ssh") or not host:
        return ""
    return "https://" + quote(host + parts.path, safe="/:%+")
