"""One run of one job, from loading it to reading its results."""

import time
from collections.abc import Callable, Sequence
from typing import Self, cast

from npemu.emulator.checkpoints import Checkpoints
from npemu.emulator.feeder import Feeder
from npemu.emulator.job import Break, Job, Space, Watch
from npemu.emulator.media import MediaEvents
from npemu.emulator.process import Process, start
from npemu.emulator.replies import Counters, EngineState, Hit, InFlight, Stop, Trace, unstarted

LAST_CYCLE = 10**13
_REGISTER_FILES = ("gpr_a", "gpr_b", "s_in", "d_in", "s_out", "d_out", "nn")
_FILE_BYTES = 512
_FIRST_STRIDE = 50_000
_STRIDE_SECONDS = 0.2
_CHECKPOINT_SECONDS = 0.04  # about the longest that a short step back then takes


class Session:
    """A chip with the job loaded, stopped before cycle 0. Use it as a context manager.

    With the job's `checkpoints`, it starts at the latest up to `cycle`, and leaves more as it runs.
    `on_media` hears once of each frame that the chip is through with, from where the session starts.
    """

    def __init__(
        self,
        job: Job,
        checkpoints: Checkpoints | None = None,
        cycle: int = 0,
        on_media: Callable[[MediaEvents], None] | None = None,
    ) -> None:
        self.job = job
        self.seconds = 0.0
        """Host time spent simulating."""
        self._checkpoints = checkpoints
        self._overran = False
        self._on_media = on_media
        self.stop = self._start_before(cycle)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._process.close()

    def run(self, until: int | None = None, on_progress: Callable[[Stop], None] | None = None) -> Stop:
        """Simulate the cycles before `until`, or to the end. Pausing changes no result."""
        self.search((), (), until, on_progress)
        return self.stop

    def search(
        self,
        breaks: Sequence[Break],
        watches: Sequence[Watch],
        until: int | None = None,
        on_progress: Callable[[Stop], None] | None = None,
        *,
        last: bool = False,
    ) -> Hit | None:
        """Run to the first hit after this cycle. With `last`, run on to `until` and give the last hit.

        `on_progress` may raise to give up: the session stays usable.
        """
        limit = min(self.job.max_cycles, LAST_CYCLE)
        conditions = {"breaks": [vars(each) for each in breaks], "watches": [vars(each) for each in watches]}
        hit: Hit | None = None
        goal = limit if until is None else min(until, limit)
        stride, seconds = _FIRST_STRIDE, _CHECKPOINT_SECONDS if self._checkpoints else _STRIDE_SECONDS
        while self.stop["reason"] == "paused" and self.stop["cycle"] < goal and (last or hit is None):
            started = time.perf_counter()
            end = min(goal, self.stop["cycle"] + stride)
            self.stop, found, events = self._stride(end, last=last, **conditions)
            hit = found or hit
            elapsed = time.perf_counter() - started
            self.seconds += elapsed
            self._overran = self.stop["reason"] == "fault"
            # Short strides keep progress moving, and bound how long the emulator can outlive us.
            if self.stop["cycle"] == end:
                stride = max(_FIRST_STRIDE, int(stride * min(4.0, seconds / max(elapsed, 1e-6))))
            if events and self._on_media:
                self._on_media(events)
            if self._checkpoints:
                self._checkpoints.offer(self._process, self.stop)
            if on_progress is not None:
                on_progress(self.stop)
        if self.stop["reason"] == "paused" and self.stop["cycle"] >= limit:
            self.stop["reason"] = "cycle-limit"
        return hit

    def read(self, space: Space, address: int, size: int, me: int = 0) -> bytes:
        process = self._exact()
        process.ask("read", space=space, me=me, address=address, size=size)
        return process.receive(size)

    def counters(self) -> Counters:
        return cast(Counters, self._exact().ask("counters"))

    def state(self, me: int) -> EngineState:
        return cast(EngineState, self._exact().ask("state", me=me))

    def registers(self, me: int) -> tuple[EngineState, dict[str, bytes]]:
        """The ME's state and each of its register files, for the price of one request."""
        process = self._exact()
        state = process.ask("registers", me=me)
        return state, {space: process.receive(_FILE_BYTES) for space in _REGISTER_FILES}

    def in_flight(self) -> list[InFlight]:
        return cast(list[InFlight], self._exact().ask("in_flight")["references"])

    def held(self) -> MediaEvents:
        """The frames that are inside the media interface."""
        return MediaEvents.of(self._exact().ask("held"))

    def trace(self) -> Trace:
        """What the job's `trace` window has recorded so far."""
        return cast(Trace, self._exact().ask("trace"))

    def _start_before(self, cycle: int) -> Stop:
        job, checkpoints = self.job, self._checkpoints
        self._process, stop = checkpoints.restore(cycle) if checkpoints else (start(job), unstarted())
        self._feeder = job.media and Feeder(job.media, job.machine.me.clock_mhz, self._process, stop)
        return stop

    def _stride(self, until: int, **search: object) -> tuple[Stop, Hit | None, MediaEvents | None]:
        """One request to run. With frames it may stop short, where the next batch begins."""
        reply = self._process.ask("run", until=self._feeder.feed(until) if self._feeder else until, **search)
        hit, frames = reply.pop("hit"), reply.pop("frames", None)
        if self._feeder:
            self._feeder.judge(reply)
        return reply, hit, MediaEvents.of(frames) if self._feeder else None

    def _exact(self) -> Process:
        """MEs may have run past a fault. A replay stops them all just before it."""
        if self._overran:
            self._process.close()
            self._overran = False
            stop = self._start_before(self.stop["cycle"])
            while stop["reason"] == "paused" and stop["cycle"] < self.stop["cycle"]:
                stop, _, _ = self._stride(self.stop["cycle"])
        return self._process
