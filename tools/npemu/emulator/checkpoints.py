"""Paused copies of a run, from which it can be taken up again without starting at cycle 0."""

from bisect import bisect_right, insort
from typing import NamedTuple

from npemu.emulator.job import Job
from npemu.emulator.process import Process, start
from npemu.emulator.replies import Stop, unstarted

CLOSEST = 10_000  # cycles: so few are simulated again about as fast as a process is forked
MOST = 24
MOST_BYTES = 1 << 30


class _Checkpoint(NamedTuple):
    process: Process
    stop: Stop


def _cycle(checkpoint: _Checkpoint) -> int:
    return checkpoint.stop["cycle"]


class Checkpoints:
    """Each is a forked emulator, which shares with the others whatever memory has not changed since."""

    def __init__(self, job: Job) -> None:
        self._kept = [_Checkpoint(start(job), unstarted())]

    def close(self) -> None:
        while self._kept:
            self._kept.pop().process.close()

    @property
    def cycles(self) -> list[int]:
        return [*map(_cycle, self._kept)]

    def restore(self, cycle: int) -> tuple[Process, Stop]:
        """A copy of the latest checkpoint that is not past this cycle."""
        process, stop = self._before(cycle)
        return process.fork(), stop.copy()

    def offer(self, process: Process, stop: Stop) -> None:
        """Keep a copy of a run that has paused, unless there is one shortly before."""
        if stop["reason"] != "paused" or stop["cycle"] - _cycle(self._before(stop["cycle"])) < CLOSEST:
            return
        copy = process.fork()
        insort(self._kept, _Checkpoint(copy, stop.copy()), key=_cycle)
        # At worst the run goes on to overwrite everything, and the copies then share nothing.
        most = min(MOST, max(3, MOST_BYTES // max(1, copy.resident_bytes)))
        while len(self._kept) > most:
            self._kept.pop(self._least_useful(stop["cycle"])).process.close()

    def _before(self, cycle: int) -> _Checkpoint:
        return self._kept[bisect_right(self._kept, max(0, cycle), key=_cycle) - 1]

    def _least_useful(self, now: int) -> int:
        """Gaps may grow with their distance from the present, so going back costs about what it skips."""
        cycles = self.cycles
        return min(
            range(1, len(cycles) - 1),
            key=lambda n: (cycles[n + 1] - cycles[n - 1]) / (abs(now - cycles[n]) + 1),
        )
