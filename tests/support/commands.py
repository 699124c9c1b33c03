"""Running `volo` as a user does."""

import json
import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


def volo(*arguments, cwd=ROOT, env=None, stdin=None, timeout=300):
    """The finished process. Whatever went wrong, users must never see a traceback."""
    done = subprocess.run(
        [sys.executable, "-m", "volo_computeruse", *map(str, arguments)],
        cwd=cwd,
        env=os.environ | (env or {}),
        input=stdin,
        capture_output=True,
        text=True,
        timeout=timeout,
    )
    assert "Traceback" not in done.stderr, done.stderr
    return done


def gate(folder, *arguments, **options):
    """The exit status and JSON report of a gate. The report is written in `folder`."""
    path = folder / "report.json"
    path.unlink(missing_ok=True)
    done = volo("gate", *arguments, "--json", path, **options)
    assert path.exists(), done.stderr
    return done.returncode, json.loads(path.read_text())


def runs_of(report, scenario):
    return [
        run
        for task in report["tasks"]
        for each in task["scenarios"]
        if each["name"] == scenario
        for run in each["runs"]
    ]
