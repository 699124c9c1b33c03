"""Running `volo` as a user does."""

import json
import os
import subprocess
import sys
from pathlib import Path

from tests.support import forks
from volo_computeruse.config.task import Task
from volo_computeruse.runner.runner import Runner
from volo_computeruse.runner.settings import Settings
from volo_computeruse.workers.job import Job
from volo_computeruse.workers.supervisor import Worker

ROOT = Path(__file__).resolve().parents[2]


def volo(*arguments, cwd=ROOT, env=None, stdin="", timeout=300, cold=False):
    """The finished process. Whatever went wrong, users must never see a traceback.

    It is a fork with volo already imported. With `cold`, for tests about processes or imports, it is a new Python.
    """
    words = [sys.executable, "-m", "volo_computeruse", *map(str, arguments)]
    streams = {"stdin": stdin, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    done = forks.run(words, cwd=cwd, env=os.environ | (env or {}), timeout=timeout, cold=cold, **streams)
    assert "Traceback" not in done.stderr, done.stderr
    return done


def run_offline(task_file, agent=None, faults=""):
    """The `Run` that `volo replay` would show. `agent` is a `file.py:name` beside the task file."""
    task = Task.load(task_file, agent=agent and str(task_file.parent / agent))
    job = Job(task, Settings(log=True))
    with forks.forked_workers(), Worker() as worker:
        job.prepare(worker)
        planned = worker.call(Runner.parse_faults, faults)
        return job.run_once(worker, planned, job.survey(worker).steps if faults else ())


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
