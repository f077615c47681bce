"""Rates in Mbit/s: over a whole run, and without its start-up and drain."""

from collections.abc import Sequence
from statistics import fmean, linear_regression

from npemu.analysis.statistics import Statistics, ratio
from npemu.emulator.replies import Counters

# The part of the input read before the drain that counts as steady. It starts late because reads run fast
# until every prefetch buffer is full.
WINDOW = (0.5, 0.95)
FEWEST_SAMPLES = 4
# Threads that read only a few times do so in waves, and a slope through those says nothing.
FEWEST_READS_PER_THREAD = 8
SLACK = 1.01  # a true slope may pass the whole run's bound by this much, as start-up is work too


def mbps(size: float, cycles: float, clock_mhz: int) -> float:
    return round(ratio(8 * size * clock_mhz, cycles), 3)


def reading_mbps(counters: Counters, meter: str, threads: int, clock_mhz: int) -> float | None:
    """How fast the input was read in the middle of the run. None if the threads never fell into a rhythm.

    By then every buffer is full, so a thread reads only as fast as it finishes what it has read.
    """
    drain = counters["cycles"] - max(engine["idle_by"].get("done", 0) for engine in counters["mes"])
    early = [(cycle, read) for cycle, read in counters["progress"] if cycle <= drain]
    if not early:
        return None
    traffic = counters["regions"][meter]
    if early[-1][1] * traffic["reads"] < FEWEST_READS_PER_THREAD * threads * traffic["read_bytes"]:
        return None
    return slope_mbps(early, clock_mhz)


def slope_mbps(progress: Sequence[tuple[int, int]], clock_mhz: int) -> float | None:
    """The rate over the `WINDOW` of a series of (cycle, bytes so far)."""
    low, high = (share * progress[-1][1] for share in WINDOW)
    samples = [(read, cycle) for cycle, read in progress if low < read <= high]
    if len({read for read, _ in samples}) < FEWEST_SAMPLES:
        return None
    return mbps(1, linear_regression(*zip(*samples, strict=True)).slope, clock_mhz) or None


def steady_mbps(mid_run: float, overall: float, statistics: Statistics) -> float | None:
    """The rate of payload in mid-run, if that part of the run can stand for the whole.

    It cannot if it is slower than the `overall` rate, or faster than the busiest sort of part could go on.
    """
    issue = ratio(
        sum(me.executing + me.aborted for me in statistics.mes), statistics.cycles * len(statistics.mes)
    )
    memories = (
        fmean(each.utilization for each in memory.channels) for memory in statistics.memories.values()
    )
    bound = overall / max(issue, *memories)
    return round(min(mid_run, bound), 3) if overall < mid_run <= SLACK * bound else None
