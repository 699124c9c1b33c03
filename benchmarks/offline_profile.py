"""Where the processor's time goes offline: `python benchmarks/offline_profile.py [django-admin | todo]`.

A first run through the library is split by stage, on the task's reference run alone. A gate's runs, made in this
process, are sampled by the part of volo that is at work.
"""

import signal
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from types import FrameType

from measuring import spread
from recorded_flows import FLOWS, ROOT

from volo_computeruse import ComputerUseReplayServer, Recording
from volo_computeruse.config.task import Task
from volo_computeruse.runner import clock
from volo_computeruse.runner.runner import Runner
from volo_computeruse.runner.settings import Settings
from volo_computeruse.runner.user_code import compile_once
from volo_computeruse.store import limits
from volo_computeruse.store.decode import decode
from volo_computeruse.store.unpack import decompress, uncollected, unpack
from volo_computeruse.workers.garbage import Collector

PARTS = {
    "page": "Playwright's API: arguments, waits and checks",
    "dom": "Locators, roles and text",
    "core": "Trees, screens and the layers of an environment",
    "replay": "Replay's graph",
    "faults": "Faults",
    **dict.fromkeys(("runner", "judge", "writes"), "The referee and the judge"),
    "redaction": "Keeping secrets out of the log",
    "workers": "Collecting garbage",
}
AGENT, REST = "The agent, which is imported anew for each run", "The rest"


def first_run(runner: Runner, name: str, rounds: int = 9) -> None:
    recording, secrets, stages = runner.recorded.recording, runner.recorded.secrets, dict[str, list[float]]()
    with tempfile.TemporaryDirectory() as folder:
        replace(recording, episodes=[recording.reference], noise=()).save(path := Path(folder, "reference.volo"))
        data = path.read_bytes()

    @contextmanager
    def stage(title: str) -> Iterator[None]:
        began = time.process_time()
        yield
        stages.setdefault(title, []).append(1000 * (time.process_time() - began))

    for _ in range(rounds):
        with stage("Unpacking the file"):
            plain = unpack(decompress(data, limits.MAX_UNPACKED_BYTES))
        with stage("Checking it, and working out its writes"), uncollected():
            loaded = Recording(**vars(decode(plain)))
        server = ComputerUseReplayServer(loaded, secrets=secrets)
        for title in ("The run, which reads each screen for the first time", "The same run again"):
            with stage(title):
                (page := server.page()).goto(loaded.reference.origin + FLOWS[name].start)
                runner.agent(page, "")
    print("| A first run | ms |\n|---|---|")
    for title, values in stages.items():
        print(f"| {title} | {spread(values)} |")


def part_of(frame: FrameType | None) -> str:
    while frame:
        package, _, inside = frame.f_globals.get("__name__", "").partition(".")
        if package == "volo_computeruse":
            return AGENT if inside == "runner.user_code" else PARTS.get(inside.partition(".")[0], REST)
        if frame.f_code.co_filename.startswith(str(ROOT / "examples")):
            return AGENT
        frame = frame.f_back
    return REST


def gate_runs(runner: Runner) -> None:
    collector, survey, samples = Collector(), runner.survey(), Counter[str]()
    last = began = time.process_time()

    def sample(_: int, frame: FrameType | None) -> None:
        nonlocal last
        samples[part_of(frame)] -= last - (last := time.process_time())

    signal.signal(signal.SIGPROF, sample)
    signal.setitimer(signal.ITIMER_PROF, 0.004, 0.004)
    for planned in survey.planned:
        runner.run(planned, survey.steps)
        collector.after_a_call()
    signal.setitimer(signal.ITIMER_PROF, 0)
    print(f"\n| {len(survey.planned)} runs, in {last - began:.1f} s | Share |\n|---|---|")
    for part, seconds in samples.most_common():
        print(f"| {part} | {seconds / samples.total():.0%} |")


if __name__ == "__main__":
    name = sys.argv[1] if sys.argv[1:] else "django-admin"
    clock.install()
    compile_once()
    (runner := Runner(Task.load(ROOT / "scenarios" / f"{name}.yaml"), Settings())).prepare()
    first_run(runner, name)
    gate_runs(runner)
