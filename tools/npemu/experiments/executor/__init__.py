"""Calling one function on many items: in threads, in worker processes, or on a Dask cluster.

with Executor(jobs) as executor:
    answers = executor.map("Timing", partial(time_on, job), machines)
"""

import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, CancelledError, Future, ThreadPoolExecutor, wait
from contextvars import copy_context
from functools import partial
from itertools import islice
from threading import Event
from typing import Self, TypeVar

from npemu.errors import NpemuError, UsageError

Item = TypeVar("Item")
Answer = TypeVar("Answer")
OnStep = Callable[[str, float, int], None]
"""Told a title, how many are done, and how many there are."""
Report = Callable[[float], None]
"""Told what share of one item is done. It raises once the item is no longer wanted."""

POLL_SECONDS = 0.1


class Threads:
    """The simplest backend. The emulator is a process of its own, so threads are enough to fill the cores."""

    def __init__(self, jobs: int | None) -> None:
        self.threads = job_count(jobs)

    def capacity(self) -> int:
        """How many calls to hand over now. Some wait in line, so that no thread is ever idle."""
        return 2 * self.threads

    def call(self, function: Callable[[Item, Report], Answer], item: Item, report: Report) -> Answer:
        """Each call under way has a thread, which waits in here."""
        return function(item, report)

    def close(self) -> None:
        """Called when no call is under way."""


class Executor:
    """An `NpemuError` of one item, even a crash, is that item's answer. Leaving the executor stops all work.

    By default the calls share this process. They start at once, can share an assembled job, and must
    `report` now and then so that Ctrl-C can stop them. If they are `isolated`, or on a `scheduler`'s
    cluster, each has a process to itself and may change folder or crash; the function, the items and the
    answers must then be picklable.
    """

    def __init__(
        self,
        jobs: int | None = None,
        on_step: OnStep | None = None,
        *,
        isolated: bool = False,
        scheduler: str | None = None,
    ) -> None:
        self._backend = _backend(jobs, isolated, scheduler)
        self._on_step = on_step
        self._threads = ThreadPoolExecutor(self._backend.threads)
        self._leaving = Event()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._leaving.set()
        self._threads.shutdown(cancel_futures=True)
        self._backend.close()

    def map(
        self, title: str, function: Callable[[Item, Report], Answer], items: Sequence[Item]
    ) -> list[Answer | NpemuError]:
        """The answers, in the items' order."""
        answers = dict(self.as_finished(title, function, items))
        return [answers[index] for index in range(len(items))]

    def as_finished(
        self, title: str, function: Callable[[Item, Report], Answer], items: Sequence[Item]
    ) -> Iterator[tuple[int, Answer | NpemuError]]:
        """Each item's index and its answer, as soon as there is one."""
        waiting, finished = enumerate(items), 0
        running: dict[Future[Answer | NpemuError], int] = {}
        shares: dict[int, float] = {}

        def report(index: int, share: float) -> None:
            if self._leaving.is_set():
                raise CancelledError
            shares[index] = min(share, 1)

        def answer(index: int, item: Item) -> Answer | NpemuError:
            try:
                return self._backend.call(function, item, partial(report, index))
            except NpemuError as error:
                return error

        while finished < len(items):
            capacity = self._backend.capacity()
            for index, item in islice(waiting, max(0, capacity - len(running))):
                running[self._threads.submit(partial(copy_context().run, answer, index, item))] = index
            if not running:
                self._leaving.wait(POLL_SECONDS)
            for future in wait(running, POLL_SECONDS, FIRST_COMPLETED).done:
                finished += 1
                yield running.pop(future), future.result()
            if self._on_step:
                done = finished + sum(shares.get(index, 0) for index in running.values())
                self._on_step(title if capacity else "waiting for a Dask worker", done, len(items))


def job_count(jobs: int | None) -> int:
    """`--jobs`, checked; by default, the cores that this process may use."""
    if jobs is None:
        return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    if not isinstance(jobs, int) or jobs < 1:
        raise UsageError(f"--jobs: give 1 or more, not {jobs!r}")
    return jobs


def _backend(jobs: int | None, isolated: bool, scheduler: str | None) -> Threads:
    if scheduler is not None:
        from npemu.experiments.executor.cluster import Cluster

        return Cluster(jobs, scheduler)
    if isolated:
        from npemu.experiments.executor.processes import Processes

        return Processes(jobs)
    return Threads(jobs)
