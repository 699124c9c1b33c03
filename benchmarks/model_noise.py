"""Does `--no-worse` tell a worse model from an unlucky one? `python benchmarks/model_noise.py [--tapes 20]`

The task and the scripted model are those of examples/framework. Each tape is made by `volo record --offline` with a
seed of its own, and gated by `volo gate`, in this process. Then every pair of reports is compared.

With --simulate, one real tape shows which answers each run needs, and further tapes only draw which of those are wrong.
The choice of samples, the verdict and the comparison are still volo's.
"""

import argparse
import json
import os
import sys
import tempfile
import threading
from collections import Counter
from dataclasses import replace
from itertools import product
from pathlib import Path
from statistics import mean
from unittest.mock import patch

from pydantic import BaseModel

EXAMPLE = Path(__file__).resolve().parents[1] / "examples" / "framework"
KEPT_KEYS = {"goal", "base_url", "context", "expect"}
sys.path.insert(0, str(EXAMPLE))

from scripted_model import NEW, ScriptedModel  # noqa: E402

MODEL = ScriptedModel()
os.environ.update(OPENAI_BASE_URL=MODEL.url, OPENAI_API_KEY="none")  # before volo reads them

from drawn_model import DrawnModel  # noqa: E402

from volo_computeruse import Recording  # noqa: E402
from volo_computeruse.commands.gate import GateOptions, run_gate  # noqa: E402
from volo_computeruse.commands.record import gaps  # noqa: E402
from volo_computeruse.commands.record.taper import TapeOptions  # noqa: E402
from volo_computeruse.config.task import Task  # noqa: E402
from volo_computeruse.judge.results import Report  # noqa: E402
from volo_computeruse.report.baseline import compare  # noqa: E402
from volo_computeruse.runner.runner import Runner  # noqa: E402
from volo_computeruse.runner.settings import Settings  # noqa: E402


class Here:
    """A worker and a pool that need no process."""

    runner = None

    def __enter__(self):
        return self

    def __exit__(self, *_):
        pass

    def on(self, task, settings):
        self.runner = self.runner or Runner(task, settings)
        return self

    def call(self, function, *arguments, **options):
        return function(self.runner, *arguments, **options)

    def map(self, work):
        return (method(job, self, *arguments) for method, job, arguments in work)


class Taped(BaseModel):
    report: Report
    calls: int


def task_in(folder: Path, samples: int | None) -> Task:
    example = Task.load(EXAMPLE / "task.yaml").model_dump(mode="json", exclude_unset=True, include=KEPT_KEYS)
    keys = {"agent": f"{Path(__file__).with_name('plain_model_agent.py')}:agent", "recording": "task.volo"}
    keys |= {"scenarios": ["dropped_action", "slow_load"], "model": {"samples": samples} if samples else {}}
    (folder / "task.yaml").write_text(json.dumps(example | keys))
    return Task.load(folder / "task.yaml")


def tape(folder: Path, errs: float, seed: int, samples: int | None, *, blind_spot: bool) -> Taped:
    """With `blind_spot`, the model always gives up when its first action did nothing, which is one run."""
    replace(Recording.load(EXAMPLE / "task.volo"), samples=[]).save(folder / "task.volo")
    task = task_in(folder, samples)
    MODEL.errs, MODEL.calls = errs, 0
    MODEL.random.seed(f"{errs} {seed} {samples} {blind_spot}")
    usual = MODEL.answer

    def answer(messages):
        said, seen = usual(messages), messages[-1]["content"]
        is_blind = blind_spot and len(messages) == 4 and said == ("fill", {"label": "New task", "text": NEW})
        return ("give_up", {"reason": "?"}) if is_blind and NEW not in seen else said

    with patch.object(MODEL, "answer", answer):
        gaps.record_task(task, Settings(), lambda _: None, Here(), fresh=False, options=TapeOptions(offline=True))
    return Taped(report=run_gate([task], Settings(), GateOptions(), Here()), calls=MODEL.calls)


def kept_tape(folder: Path, errs: float, seed: int, samples: int | None, *, blind_spot: bool) -> Taped:
    if not (file := folder / f"{errs}-{seed}-{samples}-{blind_spot}.json").exists():
        (folder / "task.volo.journal").unlink(missing_ok=True)
        file.write_text(tape(folder, errs, seed, samples, blind_spot=blind_spot).model_dump_json())
    return Taped.model_validate_json(file.read_text())


def near_pairs(baselines: list[Taped], new: list[Taped]):
    """Each baseline with up to 20 other tapes."""
    steps = range(baselines is new, min(len(new), 20 + (baselines is new)))
    return ((old, new[(place + step) % len(new)]) for place, old in enumerate(baselines) for step in steps)


def show_tapes(name: str, tapes: list[Taped]) -> None:
    calls, runs = [each.calls for each in tapes], [len(each.report.tasks[0].runs) for each in tapes]
    verdicts = Counter(each.report.verdict for each in tapes)
    print(
        f"{name}: {len(tapes)} tapes of {mean(calls):.0f} calls ({min(calls)} to {max(calls)}) and"
        f" {mean(runs):.0f} scored runs; {dict(verdicts)}",
        flush=True,
    )


def show_pairs(name: str, pairs) -> None:
    """The worst baseline matters, since a team compares all its changes with one."""
    blocked, unshown = {}, 0
    for old, new in pairs:
        found = compare(old.report, new.report)
        blocked.setdefault(id(old), []).append(found.result != "no-worse")
        named = {run for change in found.changes for run in change.runs}
        steady = {run.key for run in old.report.tasks[0].runs if run.outcome == "unsafe"}
        unsafe = [run for run in new.report.tasks[0].runs if run.outcome == "unsafe" and run.key not in steady]
        unshown += any((",".join(run.faults) or "clean") not in named for run in unsafe)
    every, each = [one for some in blocked.values() for one in some], [sum(some) for some in blocked.values()]
    print(
        f"{name}: --no-worse fails in {sum(every)} of {len(every)} pairs ({mean(every):.1%}), and in {min(each)} to"
        f" {max(each)} of {len(every) // len(each)} for one baseline; {unshown} leave a new unsafe run unnamed",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tapes", type=int, default=20, help="for each rate of errors")
    parser.add_argument("--simulate", action="store_true")
    parser.add_argument("--keep", type=Path, help="a folder for the reports, so that a second start goes on from them")
    options = parser.parse_args()
    threading.Thread(target=MODEL.serve_forever, daemon=True).start()
    with tempfile.TemporaryDirectory() as scratch:
        (folder := options.keep or Path(scratch)).mkdir(exist_ok=True)
        faultless = kept_tape(folder, 0, 0, None, blind_spot=False).report.tasks[0]

        def one(errs: float, seed: int, samples: int | None, blind_spot: bool) -> Taped:
            if not options.simulate:
                return kept_tape(folder, errs, seed, samples, blind_spot=blind_spot)
            model = DrawnModel(task_in(folder, samples), faultless, errs, seed, blind_spot=blind_spot)
            return Taped(report=model.taped_and_gated(), calls=model.calls)

        def tapes(label: str, errs: float, count: int, samples: int | None = None, *, blind_spot: bool = False):
            show_tapes(label, found := [one(errs, seed, samples, blind_spot) for seed in range(count)])
            return found

        steady = tapes("No errors", 0, 1)
        show_pairs("A blind spot, no errors", product(steady, tapes("The same", 0, 1, blind_spot=True)))
        usual = tapes("2% errors", 0.02, options.tapes)
        show_pairs("Unchanged, 2%", near_pairs(usual, usual))
        bad = tapes("20% errors", 0.2, options.tapes)
        show_pairs("From 2% to 20%", near_pairs(usual, bad))
        show_pairs("From none to 20%", product(steady, bad))
        if options.simulate:
            show_pairs("From 2% to 5%", near_pairs(usual, tapes("5% errors", 0.05, options.tapes)))
            show_pairs("A blind spot, 2%", near_pairs(usual, tapes("The same", 0.02, options.tapes, blind_spot=True)))
            once = tapes("2% errors, `samples: 1`", 0.02, options.tapes, 1)
            show_pairs("Unchanged, 2%, `samples: 1`", near_pairs(once, once))


if __name__ == "__main__":
    main()
