"""Making calls on a Dask cluster, on workers that were found to have this very npemu."""

import logging
import pickle
import time
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager
from importlib import import_module
from threading import Event
from typing import Any, cast

from npemu.errors import NpemuError, UsageError
from npemu.experiments.executor import POLL_SECONDS, Answer, Item, Report, Threads, job_count
from npemu.experiments.executor.fingerprint import emulator_digest, source_digest
from npemu.experiments.executor.processes import Processes

_CONNECT_SECONDS = 10
_MOST_AT_ONCE = 4096  # threads are started only as they are needed
Fingerprint = tuple[str, str]  # of the Python and microcode, and of the emulator

# These two matter on a Dask worker, which may outlive many sweeps, and an upgrade of npemu.
_SOURCES_AT_IMPORT = source_digest()
_PROCESSES = Processes()


class Cluster(Threads):
    """Trouble with the cluster itself is no item's answer: `capacity` raises it."""

    def __init__(self, jobs: int | None, address: str) -> None:
        super().__init__(_MOST_AT_ONCE)
        self._at_most, self._address = jobs and job_count(jobs), address
        self._fingerprint = source_digest(), emulator_digest()
        self._client: Any = None
        self._workers: frozenset[str] = frozenset()  # alive, and checked
        self._trouble: UsageError | None = None
        self._cleanup = ExitStack()

    def capacity(self) -> int:
        if self._trouble:
            raise self._trouble
        with self._explained():
            self._client = self._client or self._connect()
            threads = self._client.nthreads()
            new = sorted(threads.keys() - self._workers)
            self._workers = self._workers.intersection(threads) | (self._admitted(new) if new else set())
        # Submitting only a few ahead bounds the copies of users' files that the scheduler holds.
        return (self._at_most or 2 * sum(threads.values()) + 1) if self._workers else 0

    def call(self, function: Callable[[Item, Report], Answer], item: Item, report: Report) -> Answer:
        request = pickle.dumps((function, item))  # as bytes, Dask leaves it alone
        while True:
            try:
                with self._explained():
                    reply = self._attempt(request, report)
            except UsageError as trouble:
                self._trouble, reply = trouble, None
            if reply is not None:
                answer = pickle.loads(reply)
                if isinstance(answer, NpemuError):
                    raise answer
                return cast(Answer, answer)
            time.sleep(POLL_SECONDS)
            report(0)

    def close(self) -> None:
        self._cleanup.close()

    def _attempt(self, request: bytes, report: Report) -> bytes | None:
        """Dask gives a lost worker's task to another that it may use. None if none of those is left."""
        allowed, finished = self._workers, Event()
        if self._trouble or not allowed:
            return None
        future = self._client.submit(_serve, request, self._fingerprint, workers=[*allowed], pure=False)
        future.add_done_callback(lambda _: finished.set())
        try:
            while not finished.wait(POLL_SECONDS):
                report(0)
                if allowed.isdisjoint(self._workers):
                    return None
            return cast(bytes, future.result())
        except _dask().KilledWorker:
            return pickle.dumps(NpemuError("each Dask worker that tried this point died"))
        finally:
            future.release()

    def _connect(self) -> Any:
        log = logging.getLogger("distributed")
        dask = _dask()
        self._cleanup.callback(log.setLevel, log.level)
        log.setLevel(logging.CRITICAL + 1)  # it logs tracebacks for what `_explained` reports
        client = dask.Client(self._address, timeout=_CONNECT_SECONDS, set_as_default=False)
        self._cleanup.callback(client.close)
        try:
            client.run_on_scheduler(source_digest)
        except Exception as error:  # Dask does not pass on its class
            raise _lacks_npemu("the scheduler", error) from None
        return client

    def _admitted(self, addresses: list[str]) -> set[str]:
        """A worker that cannot import a task exits, so each is asked before it is given any."""
        replies = self._client.run(_difference, self._fingerprint, workers=addresses, on_error="return")
        for address, reply in replies.items():
            if isinstance(reply, str):
                raise UsageError(f"the worker {address} cannot be used: {reply}")
            if reply and not isinstance(reply, OSError):  # which means that it has just left
                raise _lacks_npemu(f"the worker {address}", reply)
        return {address for address, reply in replies.items() if reply is None}

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except UsageError as error:
            raise UsageError(f"--scheduler {self._address}: {error}") from None
        except Exception as error:
            cause = str(error).strip().partition("\n")[0] or type(error).__name__
            hint = "the scheduler and its workers must be up, each with this npemu installed"
            raise UsageError(f"--scheduler {self._address}: {cause}\n  hint: {hint}") from None


def _lacks_npemu(who: str, error: Exception) -> UsageError:
    return UsageError(f"{who} does not have this npemu ({error}); install it there, and restart Dask")


def _dask() -> Any:
    try:
        return import_module("distributed")
    except ImportError:
        raise UsageError(
            "this needs Dask: install npemu with its `cluster` extra, "
            "or in a checkout run .venv/bin/pip install distributed"
        ) from None


def _difference(expected: Fingerprint) -> str | None:
    """On a worker: how its npemu differs from the client's, if it does."""
    if source_digest() != expected[0]:
        return "its npemu has other Python or microcode than this one"
    if expected[0] != _SOURCES_AT_IMPORT:
        return "it still runs the npemu that it had before its files changed; restart it"
    if emulator_digest() != expected[1]:
        return "its emulator was built from other sources than this one"
    return None


def _serve(request: bytes, expected: Fingerprint) -> bytes:
    """On a worker: one call, in a process that can be ended. Dask itself never interrupts a task."""
    worker = _dask().get_worker()
    task = worker.state.tasks[worker.get_current_task()]

    def end_if_cancelled(_share: float) -> None:
        if task.state == "cancelled":  # as when its client has gone, for whatever reason
            raise CancelledError

    function, item = pickle.loads(request)
    try:
        answer = _PROCESSES.call(function, item, end_if_cancelled)
    except NpemuError as error:
        answer = error
    if difference := _difference(expected):
        _PROCESSES.close()
        raise UsageError(f"the worker {worker.address} cannot be used: {difference}")
    return pickle.dumps(answer)
