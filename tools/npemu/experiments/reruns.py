"""Many simulations at once. Each is a child process, so a thread for each core is enough.

Unlike the workers of `batch.pool`, threads share one assembled job, and can tell how far a run has got.
"""

import os
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor, wait
from functools import partial
from pathlib import Path
from threading import Event, Lock
from typing import Self, TypeVar

from npemu.emulator import Session
from npemu.emulator.replies import Stop
from npemu.errors import NpemuError
from npemu.experiments.pool import OnStep, job_count
from npemu.files import StrPath
from npemu.options import Settings, parse_options
from npemu.result import Result
from npemu.runner import OnProgress, Prepared, conclude, prepare
from npemu.runner.pictures import NAMES as PICTURES

Outcome = TypeVar("Outcome")

Report = Callable[[float], None]  # a task says what share of it is done; this raises if it should stop
_REFRESH_SECONDS = 0.2
_WRITERS = ("out", *PICTURES)


class Reruns:
    """A pool of simulations. Leaving it, as on Ctrl-C, stops and reaps every one."""

    def __init__(self, jobs: int | None = None, on_step: OnStep | None = None) -> None:
        self._pool = ThreadPoolExecutor(job_count(jobs))
        self._on_step = on_step
        self._leaving = Event()
        self._host = Lock()  # a user's key schedule and reference need not be safe in threads

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._leaving.set()
        self._pool.shutdown(cancel_futures=True)

    def each(self, title: str, tasks: Sequence[Callable[[Report], Outcome]]) -> list[Outcome]:
        """The tasks' outcomes, in their order."""
        done = [0.0] * len(tasks)

        def report(index: int, share: float) -> None:
            if self._leaving.is_set():
                raise CancelledError
            done[index] = min(1.0, share)

        futures = [self._pool.submit(task, partial(report, index)) for index, task in enumerate(tasks)]
        while wait(futures, _REFRESH_SECONDS).not_done:
            if self._on_step is not None:
                shares = (
                    1.0 if future.done() else share for future, share in zip(futures, done, strict=True)
                )
                self._on_step(title, sum(shares), len(tasks))
        return [future.result() for future in futures]

    def simulate(self, prepared: Prepared) -> Result:
        """One run, which fails as `npemu.run` would."""
        return self.each("Running", [partial(self._simulate, prepared)])[0]

    def variants(self, title: str, target: StrPath | None, each: Sequence[Settings]) -> list[Result | str]:
        """For each set of options the result, or why there is none to trust."""
        return self.each(title, [partial(self._variant, target, settings) for settings in each])

    def _variant(self, target: StrPath | None, settings: Settings, report: Report) -> Result | str:
        if stream := _first_stream(target, settings):
            return f"{stream} is not a file, and cannot be read again"
        try:
            with self._host:
                report(0)
                prepared = prepare(target, settings)
            result = self._simulate(prepared, report)
        except NpemuError as error:
            if error.kind == NpemuError.kind:  # the emulator's own trouble says nothing of the variant
                raise
            return str(error).splitlines()[0]
        return f"the output is wrong: {result.mismatch}" if result.verified is False else result

    def _simulate(self, prepared: Prepared, report: Report) -> Result:
        with Session(prepared.job) as session:
            stop = session.run(on_progress=following(prepared, report))
            with self._host:
                return conclude(prepared, session, stop)


def following(prepared: Prepared, report: Report) -> OnProgress:
    """A session's progress as a share of its input."""

    def on_progress(stop: Stop) -> None:
        report(stop["metered_bytes"] / prepared.padded_bytes if prepared.padded_bytes else 0)

    return on_progress


def _first_stream(target: StrPath | None, settings: Settings) -> str | None:
    """A pipe that the first run has drained would now be empty, or would block."""
    paths = [
        target,
        settings.get("machine"),
        *settings.get("inputs", ()),
        *settings.get("programs", {}).values(),
    ]
    paths += [text.partition("=")[2] for text in settings.get("load", ())]
    named = (Path(path) for path in paths if isinstance(path, str | os.PathLike))
    return next(
        (str(path) for path in named if path.is_fifo() or path.is_char_device() or path.is_socket()), None
    )


def repeatable(options: Mapping[str, object]) -> Settings:
    """The checked options, less those that write files: a variant must not replace the run's."""
    return {name: value for name, value in parse_options(options).items() if name not in _WRITERS}
