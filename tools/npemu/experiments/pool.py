"""Calling a function on many items, on all the local cores.

Unlike `multiprocessing`, the workers need no `__main__` guard in the caller's script, end when the caller
is killed, and may crash at the cost of one item only.
"""

import os
import pickle
import queue
import subprocess
import sys
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import closing, suppress
from typing import TypeVar, cast

from npemu.errors import NpemuError, UsageError

Item = TypeVar("Item")
Answer = TypeVar("Answer")
OnStep = Callable[[str, float, int], None]
"""Told a title, how many are done, and how many there are."""

_START = "import sys; sys.path[:] = sys.argv[1:]; from npemu.experiments.worker import serve; serve()"


class Worker:
    """One process, started when it is first needed, and again after a crash."""

    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None
        self._dismissed = False

    def call(self, function: Callable[[Item], Answer], item: Item) -> Answer | NpemuError:
        request = pickle.dumps((function, item))
        process = self._process = self._process or _start()
        assert process.stdin and process.stdout
        if self._dismissed:
            self.dismiss()
        try:
            pickle.dump(request, process.stdin)
            process.stdin.flush()
            reply = pickle.load(process.stdout)
        except (OSError, ValueError, EOFError, pickle.UnpicklingError):  # ValueError: stdin was closed
            status = self.reap()
            how = f"was killed by signal {-status}" if status < 0 else f"ended with status {status}"
            return NpemuError(f"the worker process {how}")
        return cast(Answer | NpemuError, pickle.loads(reply))

    def dismiss(self) -> None:
        """Make the process end. Any thread may call this."""
        self._dismissed = True
        _hang_up(self._process)

    def reap(self) -> int:
        process, self._process = self._process, None
        if process is None:
            return 0
        _hang_up(process)
        with process:
            return process.wait()


def _start() -> "subprocess.Popen[bytes]":
    # In its own session, Ctrl-C reaches it only through us, and so is never taken for a crash.
    return subprocess.Popen(
        [sys.executable, "-c", _START, *map(os.path.abspath, sys.path)],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        start_new_session=True,
    )


def _hang_up(process: "subprocess.Popen[bytes] | None") -> None:
    if process and process.stdin:
        with suppress(OSError):
            process.stdin.close()


def job_count(jobs: int | None) -> int:
    """`--jobs`, checked; by default, the cores that this process may use."""
    if jobs is None:
        return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    if not isinstance(jobs, int) or jobs < 1:
        raise UsageError(f"--jobs: give 1 or more, not {jobs!r}")
    return jobs


def as_finished(
    function: Callable[[Item], Answer], items: Sequence[Item], jobs: int | None = None
) -> Generator[tuple[int, Answer | NpemuError], None, None]:
    """Each item's index and its answer or error, as they finish. Closing the generator ends the workers.

    The function must be importable, and items and answers picklable.
    """
    workers = [Worker() for _ in range(min(job_count(jobs), len(items)))]
    free: queue.SimpleQueue[Worker] = queue.SimpleQueue()
    for worker in workers:
        free.put(worker)

    def call(index: int) -> tuple[int, Answer | NpemuError]:
        worker = free.get()
        try:
            return index, worker.call(function, items[index])
        finally:
            free.put(worker)

    threads = ThreadPoolExecutor(max(1, len(workers)))
    try:
        for future in as_completed([threads.submit(call, index) for index in range(len(items))]):
            yield future.result()
    finally:
        threads.shutdown(wait=False, cancel_futures=True)
        for worker in workers:
            worker.dismiss()
        threads.shutdown()
        for worker in workers:
            worker.reap()


def run_all(
    function: Callable[[Item], Answer],
    items: Sequence[Item],
    jobs: int | None = None,
    on_step: OnStep | None = None,
    title: str = "running",
) -> list[Answer | NpemuError]:
    """Each item's answer or error, in the items' order."""
    answers: dict[int, Answer | NpemuError] = {}
    with closing(as_finished(function, items, jobs)) as finished:
        for index, answer in finished:
            answers[index] = answer
            if on_step:
                on_step(title, len(answers), len(items))
    return [answers[index] for index in range(len(items))]
