"""Gate other people's apps with no settings: `python benchmarks/real_apps.py [APP ...] [STAGE ...]`.

plain   runs a good agent, a liar and one that submits twice in plain Playwright, and counts writes in the app's data
record  records on the first try, and then again, which must change nothing
gate    must ship the good agent and stop the other two
parity  makes the good agent's runs both offline and live

Apps are installed on first use into .real-apps/, or the folder that VOLO_REAL_APPS names. Some need Node.js and npm.
"""

import argparse
import importlib
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

from benchmarks.apps import NAMES
from benchmarks.apps.app import cache_folder, running
from benchmarks.apps.results import COLUMNS, Results
from benchmarks.apps.stages import Bench

AGREEMENT = 0.98


def read_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("names", nargs="*", help=f"stages, and apps: {', '.join(NAMES)}. The default is all of each")
    parser.add_argument("--busy", action="store_true", help="keep one core busy throughout")
    parser.add_argument("--scenario", action="append", help="limit every stage to this scenario, such as clean")
    parser.add_argument("--budget", type=int, metavar="N", help="give each task this `budget` of runs")
    parser.add_argument("--in-browser", action="store_true", help="give each task `replay: browser`")
    parser.add_argument("--sample", type=int, metavar="N", help="measure parity with a `budget` of N runs")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="keep tasks, recordings, pictures and volo's output")
    parser.add_argument(
        "--results", type=Path, default=cache_folder() / "results.json", metavar="FILE", help="where results add up"
    )
    parser.add_argument("--table", action="store_true", help="run nothing, and print the results that were kept")
    options = parser.parse_args()
    if unknown := set(options.names) - {*NAMES, *COLUMNS}:
        parser.error(f"{min(unknown)} is neither an app nor a stage")
    if options.sample is not None and options.sample < 2:
        parser.error("--sample must be at least 2")
    return options


def measure(name: str, stages: list[str], folder: Path, options: argparse.Namespace, results: Results) -> None:
    module = importlib.import_module(f"benchmarks.apps.{name}")
    title = f"{module.APP.package} {module.APP.version}"
    folder.mkdir(parents=True, exist_ok=True)
    with running(module.APP) as base_url:
        bench = Bench(module, base_url, folder, options.scenario, options.budget, options.in_browser, options.sample)
        for stage in stages:
            results.keep(name, title, stage, result := replace(getattr(bench, stage)(), scope=bench.scope))
            print(f"{title}, {stage}: {'; '.join(result.cells)}", file=sys.stderr, flush=True)


def main() -> int:
    options = read_options()
    apps, stages = ([each for each in known if each in options.names] or list(known) for known in (NAMES, COLUMNS))
    results = Results(options.results)
    with ExitStack() as stack:
        output = options.keep or Path(stack.enter_context(tempfile.TemporaryDirectory()))
        if options.busy:
            stack.callback(stack.enter_context(subprocess.Popen([sys.executable, "-c", "while True: pass"])).kill)
        for name in () if options.table else apps:
            measure(name, stages, output.resolve() / name, options, results)
    print(*results.table(apps, stages), sep="\n")
    found = [each for name in apps for stage, each in results.of(name).items() if stage in stages]
    pairs, agreed = sum(each.pairs for each in found), sum(each.agreed for each in found)
    if pairs:
        print(f"\nOffline and live agree on {agreed} of {pairs} runs ({agreed / pairs:.1%}).")
    return 0 if found and all(each.met for each in found) and agreed >= AGREEMENT * pairs else 1


if __name__ == "__main__":
    sys.exit(main())
