"""Running points on a Dask cluster. The workers need npemu, and none of the user's files."""

import logging
import threading
import time
from collections.abc import Callable, Generator, Sequence
from contextlib import contextmanager
from importlib import import_module
from itertools import islice
from typing import Any

from npemu.errors import NpemuError, UsageError
from npemu.experiments.pool import Worker
from npemu.experiments.sweeps.tasks import Task, perform
from npemu.rows import Row

_CONNECT_SECONDS = 10
_POLL_SECONDS = 0.05
_own = threading.local()


def perform_apart(task: Task) -> Row | NpemuError:
    """A point changes folder and runs users' code, so each of Dask's threads has a process for it."""
    if not hasattr(_own, "worker"):
        _own.worker = Worker()
    worker: Worker = _own.worker
    return worker.call(perform, task)


def on_cluster(
    address: str, tasks: Sequence[Task], jobs: int | None, on_wait: Callable[[str], None]
) -> Generator[tuple[int, Row | NpemuError], None, None]:
    """Like `as_finished`. Dask gives a lost worker's points to another."""
    if not tasks:
        return
    waiting = iter(enumerate(tasks))
    running: dict[int, Any] = {}
    with _connected(address) as client:
        while True:
            threads = sum(_ask(client.nthreads, address).values())
            if not threads:
                on_wait("waiting for a Dask worker")
            # Submitting only a few ahead bounds the copies of users' files that the scheduler holds.
            for index, task in islice(waiting, max(0, (jobs or 2 * threads + 1) - len(running))):
                running[index] = client.submit(perform_apart, task, pure=False)
            if not running:
                return
            finished = [index for index, future in running.items() if future.done()]
            for index in finished:
                yield index, _answer(running.pop(index), address)
            if not finished:
                time.sleep(_POLL_SECONDS)


def _answer(future: Any, address: str) -> Row | NpemuError:
    try:
        answer: Row | NpemuError = future.result()
    except import_module("distributed").KilledWorker:
        return NpemuError("each Dask worker that tried this point died")
    except Exception as error:
        raise _trouble(address, error) from None
    return answer


def _ask(question: Callable[[], Any], address: str) -> Any:
    try:
        return question()
    except Exception as error:
        raise _trouble(address, error) from None


def _trouble(address: str, error: Exception) -> UsageError:
    cause = str(error).strip().partition("\n")[0] or type(error).__name__
    hint = "the scheduler and its workers must be up, each with this npemu installed"
    return UsageError(f"--scheduler {address}: {cause}\n  hint: {hint}")


@contextmanager
def _connected(address: str) -> Generator[Any, None, None]:
    try:
        distributed = import_module("distributed")
    except ImportError:
        raise UsageError(
            "--scheduler needs Dask: install npemu with its `cluster` extra, "
            "or in a checkout run .venv/bin/pip install distributed"
        ) from None
    log = logging.getLogger("distributed")
    level = log.level
    log.setLevel(logging.CRITICAL + 1)  # it logs tracebacks for what `_trouble` reports
    try:
        client = _ask(
            lambda: distributed.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False), address
        )
        try:
            yield client
        finally:
            client.close()
    finally:
        log.setLevel(level)
