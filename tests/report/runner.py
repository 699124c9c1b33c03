"""As much of a GitHub runner as our steps need: they run under `bash -e`, with expressions filled in."""

import json
import os
import re
import subprocess
import sys
from dataclasses import dataclass, field
from pathlib import Path

from ruamel.yaml import YAML

from tests.support import forks
from tests.support.commands import ROOT

ACTION = YAML(typ="safe").load(ROOT / "action.yml")
TOKEN = "made-up-token"


@dataclass
class Job:
    status: int = 0
    last_step: str = ""
    log: str = ""
    summary: str = ""
    uploaded: list = field(default_factory=list)
    outputs: dict = field(default_factory=dict)


def runner_variables(temp, api=""):
    (temp / "event.json").write_text(json.dumps({"pull_request": {"number": 7, "head": {"sha": "abc1234def"}}}))
    (temp / "summary.md").write_text("")
    return {
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        "no_proxy": "*",
        "RUNNER_TEMP": str(temp),
        "GITHUB_ACTION_PATH": str(ROOT),
        "GITHUB_API_URL": api,
        "GITHUB_SERVER_URL": "https://github.invalid",
        "GITHUB_REPOSITORY": "owner/repo",
        "GITHUB_WORKFLOW": "CI",
        "GITHUB_JOB": "gate",
        "GITHUB_RUN_ID": "1",
        "GITHUB_SHA": "0" * 40,
        "GITHUB_EVENT_PATH": str(temp / "event.json"),
        "GITHUB_OUTPUT": str(temp / "output"),
        "GITHUB_STEP_SUMMARY": str(temp / "summary.md"),
    }


def run_action(
    folder,
    temp,
    inputs,
    api="",
    *,
    steps=ACTION["runs"]["steps"],
    skip=("install", "dependencies"),
    env=None,
    matrix=None,
    event=None,
    cold=False,
):
    """The package is installed already, so the steps that would install it again are skipped.

    Unless `cold`, a step that only starts one of volo's modules is a fork, with no shell.
    """
    assert inputs.keys() <= ACTION["inputs"].keys()
    known = {f"inputs.{name}": inputs.get(name, spec["default"]) for name, spec in ACTION["inputs"].items()}
    known |= {"github.token": TOKEN, "strategy.job-index": "0"}
    job, variables = Job(), os.environ | runner_variables(temp, api) | (env or {})
    if event:
        (temp / "event.json").write_text(json.dumps(event))

    def filled(text):
        return re.sub(
            r"\$\{\{ (.+?) \}\}", lambda name: known.get(name[1], "") if "outputs" in name[1] else known[name[1]], text
        )

    known["inputs.comment_key"] = known["inputs.comment_key"].replace("${{ toJSON(matrix) }}", json.dumps(matrix))
    for step in steps:
        if job.status and step.get("if") != "always()":
            continue
        if step.get("id") == "upload":
            job.uploaded = sorted(path.name for path in Path(filled(step["with"]["path"])).iterdir())
            known["steps.upload.outputs.artifact-url"] = "https://github.invalid/artifact"
        if "run" not in step or step["id"] in skip:
            continue
        assert "${{" not in step["run"]
        (temp / "output").write_text("")
        own = {name: filled(value) for name, value in step.get("env", {}).items()}
        is_fork = not cold and re.fullmatch(r"python -P -m volo_computeruse[\w. ]+", step["run"])
        shell = ["bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", step["run"]]
        done = forks.run(
            [sys.executable, *step["run"].split()[1:]] if is_fork else shell,
            cold=not is_fork,
            cwd=folder,
            env=variables | own,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
        )
        assert "Traceback" not in done.stdout, done.stdout
        job.log += done.stdout
        if not job.status:
            job.status, job.last_step = done.returncode, step["id"]
        for name, _, value in re.findall(r"(?ms)^(\w+)<<(\w+)\n(.*?)\n\2$", (temp / "output").read_text()):
            known[f"steps.{step['id']}.outputs.{name}"] = value
    job.summary = (temp / "summary.md").read_text()
    job.outputs = {name: filled(spec["value"]) for name, spec in ACTION["outputs"].items()}
    return job
