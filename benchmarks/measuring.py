"""Timing commands and printing medians, for the speed benchmarks."""

import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from statistics import median

import psutil

VOLO = (sys.executable, "-m", "volo_computeruse")


def timed(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def command_seconds(*words: str | Path, cwd: Path | None = None) -> float:
    return timed(lambda: subprocess.run(words, cwd=cwd, check=True, capture_output=True))


def seconds_and_megabytes(*words: str | Path, cwd: Path | None = None) -> tuple[float, float]:
    """The memory is the peak resident size of the command and its children together, sampled every 50 ms."""
    began, peak = time.perf_counter(), 0
    with psutil.Popen(words, cwd=cwd, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        while process.poll() is None:
            with suppress(psutil.Error):
                peak = max(peak, sum(each.memory_info().rss for each in (process, *process.children(recursive=True))))
            time.sleep(0.05)
    if process.returncode:
        raise SystemExit(f"{words} ended with status {process.returncode}")
    return time.perf_counter() - began, peak / 1e6


def spread(values: Sequence[float], unit: str = "") -> str:
    low, middle, high = (f"{each:,.0f}" if each >= 100 else f"{each:.3g}" for each in _summary(values))
    return f"{middle}{unit}" if low == high else f"{middle}{unit} ({low} to {high})"


def _summary(values: Sequence[float]) -> tuple[float, float, float]:
    return min(values), median(values), max(values)
