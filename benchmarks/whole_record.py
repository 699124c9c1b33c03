"""A whole `volo record` of the Django task, and where it goes: `python benchmarks/whole_record.py [--against COMMIT]`.

With --against, that commit's volo also records that commit's task. `--scenario NAME` limits both, and may be repeated.
"""

import argparse
import os
import re
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path

import psutil
from measuring import VOLO
from recorded_flows import ROOT, copy_of_task
from sites import running_site

PARTS = {"Chromium": "chrom", "Playwright's driver": "node", "The site": r"app\.py", "volo and the agent": "python"}


def processor_seconds() -> dict[int, tuple[str, float]]:
    found = {}
    for process in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            program = " ".join(Path(word).name for word in process.cmdline()[:2])
            part = next((part for part, pattern in PARTS.items() if re.search(pattern, program)), "")
            found[process.pid] = part, sum(process.cpu_times()[:2])
    return {pid: each for pid, each in found.items() if each[0]}


def measure(title: str, root: Path, folder: Path, scenarios: list[str] | None) -> float:
    task, log = copy_of_task("django-admin", folder, root, scenarios=scenarios), folder / "volo.log"
    with running_site("django_admin") as base_url, log.open("w") as output:
        before, last, began = processor_seconds(), {}, time.perf_counter()
        words, variables = (*VOLO, "record", task, "--base-url", base_url), {"PYTHONPATH": str(root / "src")}
        with subprocess.Popen(words, env=os.environ | variables, stdout=output, stderr=output) as volo:
            while volo.poll() is None:
                last |= processor_seconds()
                time.sleep(0.5)
        seconds = time.perf_counter() - began
    if volo.returncode:
        sys.exit(f"volo record ended with status {volo.returncode}:\n{log.read_text()}")
    spent = Counter[str]()
    for pid, (part, used) in last.items():
        spent[part] += used - before.get(pid, ("", 0))[1]
    for_faults = len(re.findall(r"Recording \S+ live", log.read_text()))
    print(
        f"| {title} | {seconds:.0f} | {for_faults} | {' | '.join(f'{spent[part]:.0f}' for part in PARTS)} |", flush=True
    )
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--against", metavar="COMMIT")
    parser.add_argument("--scenario", action="append")
    arguments = parser.parse_args()
    print(f"| Version | Seconds | Live runs for faults | {' | '.join(f'{part}, CPU s' for part in PARTS)} |")
    print("|---" * (3 + len(PARTS)) + "|")
    with tempfile.TemporaryDirectory() as scratch:
        ours = measure("This", ROOT, Path(scratch, "new"), arguments.scenario)
        if commit := arguments.against:
            (root := Path(scratch, "tree")).mkdir()
            tree = subprocess.run(["git", "archive", commit], cwd=ROOT, check=True, stdout=subprocess.PIPE).stdout
            subprocess.run(["tar", "-x"], cwd=root, input=tree, check=True)
            theirs = measure(commit, root, Path(scratch, "old"), arguments.scenario)
            print(f"\nThis takes {ours / theirs:.2f}x the time of {commit}.")


if __name__ == "__main__":
    main()
