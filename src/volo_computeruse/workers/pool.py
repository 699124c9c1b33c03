"""Spreading a gate's work over local processes."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, suppress
from queue import LifoQueue
from typing import TYPE_CHECKING, Any, Protocol, Self

from ..core.errors import VoloError
from .supervisor import Worker

if TYPE_CHECKING:
    from .job import Job, Work


class Pool(Protocol):
    def map(self, work: Sequence[Work]) -> Iterator[Any]:
        """The results, in the order of the work."""


def open_pool(jobs: int = 1, scheduler: str | None = None) -> AbstractContextManager[Pool]:
    if scheduler is None:
        return LocalPool(jobs)
    from .cluster import ClusterPool

    return ClusterPool(scheduler)


class LocalPool:
    def __init__(self, jobs: int) -> None:
        self._workers = [Worker(quiet=True) for _ in range(jobs)]
        self._idle: LifoQueue[Worker] = LifoQueue()
        for worker in self._workers:
            self._idle.put(worker)
        self._threads = ThreadPoolExecutor(jobs)
        self._cold = min(jobs, os.cpu_count() or 1)
        """Workers that are started at once, or all but one would start only after the clean run."""

    def __enter__(self) -> Self:
        for worker in self._workers[-self._cold :]:
            worker.start()
        return self

    def __exit__(self, kind: object, *_: object) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        for worker in self._workers:
            worker.close(gently=kind is None)

    def map(self, work: Sequence[Work]) -> Iterator[Any]:
        """Workers that the first work leaves idle load its task meanwhile."""
        results = self._threads.map(self._do, work)
        for _ in range(self._cold - len(work) if work and not work[0][1].settings.taping else 0):
            self._threads.submit(self._do, (_load, work[0][1], ()))
        self._cold = 0
        return results

    def _do(self, work: Work) -> Any:
        method, job, arguments = work
        worker = self._idle.get()
        try:
            return method(job, worker, *arguments)
        finally:
            self._idle.put(worker)


def _load(job: Job, worker: Worker) -> None:
    with suppress(VoloError):  # the work itself will meet it
        job.prepare(worker)
