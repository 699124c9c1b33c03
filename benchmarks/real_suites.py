"""Move other projects' browser tests over, unchanged: `python benchmarks/real_suites.py [PROJECT ...] [STAGE ...]`.

plain    runs them in plain Playwright, and notes which reach the app other than through the browser
record   runs them with `--volo --volo-record=all`
offline  runs them with `--volo`

Each project is installed on first use into .real-apps/, or the folder that VOLO_REAL_APPS names. Results are kept
there, and a stage runs only the tests that it has no result for.
"""

import argparse
import json
import os
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path
from typing import Any

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

from benchmarks.apps.app import ROOT
from benchmarks.suites.projects import PROJECTS, Project

STAGES = {"plain": (), "record": ("--volo", "--volo-record=all"), "offline": ("--volo",)}
TARGET = 0.9
_IN_MEMORY = Path("/dev/shm")
_TOLD = ("cannot move offline", "failed when it was recorded")
Results = dict[str, dict[str, Any]]


def run_pytest(project: Project, stage: str, *arguments: str) -> str:
    orders = {"stage": stage, "results": str(project.home / f"{stage}.jsonl"), "own_code": project.own_code}
    fixed = ("-pbenchmarks.suites.watching", "-pno:cacheprovider", "-c", os.devnull, "--rootdir=.", "--tb=short", "-q")
    variables = {"REAL_SUITE": json.dumps(orders), "PYTHONPATH": f"{ROOT / 'src'}{os.pathsep}{ROOT}"}
    if _IN_MEMORY.is_dir():  # or waiting for the disk is most of the time that a test with a database takes
        variables["TMPDIR"] = str(_IN_MEMORY)
    done = subprocess.run(
        [project.python, "-m", "pytest", *fixed, *project.arguments, *arguments],
        cwd=project.folder,
        env=os.environ | variables,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
    )
    if done.returncode > 1:
        raise SystemExit(f"pytest ended with status {done.returncode}:\n{done.stdout}{done.stderr}")
    return done.stdout


def tests_of(project: Project) -> list[str]:
    if not (listed := project.home / "tests.json").exists():
        lines = run_pytest(project, "collect", "--collect-only", *project.paths).splitlines()
        listed.write_text(json.dumps([line for line in lines if "::" in line and "chromium" in line]))
    return project.chosen(json.loads(listed.read_text()))


def results_of(project: Project, stage: str) -> Results:
    path = project.home / f"{stage}.jsonl"
    lines = map(json.loads, path.read_text().splitlines()) if path.exists() else ()
    return {line["test"]: line for line in lines}


def measure(project: Project, stage: str, options: argparse.Namespace) -> None:
    done = () if options.again else results_of(project, stage)
    ready = results_of(project, "record") if stage == "offline" else tests_of(project)
    tests = [test for test in ready if test not in done and any(word in test for word in options.only or [""])]
    if tests := tests[: options.limit]:
        began = time.perf_counter()
        output = run_pytest(project, stage, *STAGES[stage], *tests)
        with (project.home / f"{stage}.log").open("a") as log:
            log.write(output)
        print(f"{project.package}, {stage}: {output.splitlines()[-1]}; {time.perf_counter() - began:.0f} s in all")


def report(projects: list[Project]) -> bool:
    """Whether the targets are met."""
    total = Counter[str]()
    for project in projects:
        plain, record, offline = (results_of(project, stage) for stage in STAGES)
        tests = [test for test in tests_of(project) if test in plain and test in record and test in offline]
        passing = [test for test in tests if plain[test]["outcome"] == "passed"]
        in_browser = [test for test in passing if "beyond_the_browser" not in plain[test]]
        green = [test for test in tests if offline[test]["outcome"] == "passed"]
        replayed = [test for test in green if not offline[test]["had_browser"]]
        false = [test for test in green if {plain[test]["outcome"], record[test]["outcome"]} != {"passed"}]
        rest = [test for test in tests if offline[test]["outcome"] == "failed"]
        untold = [test for test in rest if not any(words in offline[test]["said"] for words in _TOLD)]
        counts = {
            "tests": len(tests),
            "pass in plain Playwright": len(passing),
            "of those, touch only the browser": len(in_browser),
            "of those, replay": len(set(in_browser) & set(replayed)),
            "others that replay": len(set(replayed) - set(in_browser)),
            "fail live and pass offline": len(false),
            "fail offline": len(rest),
            "of those, not told why": len(untold),
        }
        total.update(counts)
        print(f"\n{project.package} {project.version}")
        for name, count in counts.items():
            print(f"  {count:4} {name}")
        for stage, results in zip(STAGES, (plain, record, offline), strict=True):
            print(f"  {sum(results[test]['seconds'] for test in replayed):6.1f} s {stage}, for those that replay")
        missed = [test for test in in_browser if test not in replayed]
        for heading, listed in (("does not replay", missed), ("false pass", false), ("not told", untold)):
            for test in listed:
                print(f"  {heading}: {test}")
    share = total["of those, replay"] / max(total["of those, touch only the browser"], 1)
    print(f"\nOf {total['tests']} tests, {share:.0%} of those that pass and touch only the browser replay.")
    faults = total["fail live and pass offline"] + total["of those, not told why"]
    return total["tests"] >= 100 and share >= TARGET and not faults


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("names", nargs="*", help=f"stages, and projects: {', '.join(PROJECTS)}. The default is all")
    parser.add_argument("--limit", type=int, metavar="N", help="run at most N tests in each stage")
    parser.add_argument("--only", action="append", metavar="TEXT", help="run only tests whose id holds this")
    parser.add_argument("--again", action="store_true", help="also run the tests that have a result")
    options = parser.parse_args()
    if unknown := set(options.names) - {*PROJECTS, *STAGES}:
        parser.error(f"{min(unknown)} is neither a project nor a stage")
    projects = [PROJECTS[name] for name in [name for name in PROJECTS if name in options.names] or PROJECTS]
    for project in projects:
        project.install()
        for stage in [stage for stage in STAGES if stage in options.names] or STAGES:
            measure(project, stage, options)
    return not report(projects)


if __name__ == "__main__":
    sys.exit(main())
