"""Rates in Mbit/s: over a whole run, and without its start-up and drain."""

from collections.abc import Sequence
from statistics import linear_regression

from npemu.analysis.statistics import ratio
from npemu.emulator.replies import Counters

# The part of the input read before the drain that counts as steady. It starts late because reads run fast
# until every prefetch buffer is full.
WINDOW = (0.5, 0.95)
FEWEST_SAMPLES = 4
# Threads that read only a few times do so in waves, and a slope through those says nothing.
FEWEST_READS_PER_THREAD = 8


def mbps(size: float, cycles: float, clock_mhz: int) -> float:
    return round(ratio(8 * size * clock_mhz, cycles), 3)


def can_be_steady(counters: Counters, meter: str, threads: int) -> bool:
    """Whether the threads read their input often enough to settle into a rhythm."""
    metered = counters["regions"].get(meter)
    return metered is not None and metered["reads"] >= FEWEST_READS_PER_THREAD * threads


def steady_mbps(progress: Sequence[tuple[int, int]], size: int, drain: int, clock_mhz: int) -> float | None:
    """The slope of input read against time, in the middle of the run. None if the run is too short.

    `progress` holds (cycle, bytes read so far), and `size` is what the flows hold, padding included.
    `drain` is the cycle at which the first ME ran out of work.
    """
    total = progress[-1][1] if progress else 0
    early = [(read, cycle) for cycle, read in progress if cycle <= drain]
    low, high = (share * early[-1][0] if early else 0 for share in WINDOW)
    samples = [(read, cycle) for read, cycle in early if low < read <= high]
    if not size or len({read for read, _ in samples}) < FEWEST_SAMPLES:
        return None
    cycles_per_byte = linear_regression(*zip(*samples, strict=True)).slope
    passes = max(1, total // size)  # a kernel that takes a byte from each 8-byte read sees it all 8 times
    return mbps(1, cycles_per_byte * passes, clock_mhz) or None
