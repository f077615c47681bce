"""The page's charts, as shares of their plots. The templates give them their size."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from npemu.analysis.resources import MEMORY_TITLES
from npemu.analysis.statistics import Memory, ratio
from npemu.emulator import replies
from npemu.result import Result
from npemu.runner.recording import STAGES

FEWEST_BINS = 12

Ticks = list[tuple[float, str]]


@dataclass(frozen=True)
class Bar:
    x: float
    width: float
    height: float
    kind: str  # read or write
    detail: str


@dataclass(frozen=True)
class Histogram:
    bars: list[Bar]
    x_ticks: Ticks
    y_ticks: Ticks


@dataclass(frozen=True)
class Depths:
    lines: dict[str, list[tuple[float, float]]]  # by channel
    x_ticks: Ticks
    y_ticks: Ticks


@dataclass(frozen=True)
class MemoryCharts:
    name: str
    title: str
    memory: Memory
    histogram: Histogram
    stages: dict[str, float]  # mean cycles
    depths: Depths


def memory_charts(result: Result) -> list[MemoryCharts]:
    """Charts for each memory that was used."""
    charts = []
    for name, memory in result.memories.items():
        if count := memory.reads + memory.writes:
            raw = result.counters["memories"][name]
            spent = raw["stages"]
            totals = (spent["fifo"], spent["arbiter"], spent["queue"], spent["service"], spent["transfer"])
            stages = {stage: total / count for stage, total in zip(STAGES, totals, strict=True)}
            depths = _depths([queue for queue in result.queues if queue["target"] == name], result.cycles)
            charts.append(MemoryCharts(name, MEMORY_TITLES[name], memory, histogram(raw), stages, depths))
    return charts


def _bin_start(index: int) -> int:
    """The emulator's bins are 8 cycles wide up to 128, and an eighth of an octave from there on."""
    octave = max(0, index // 8 - 1)
    return (index - 8 * octave) << (3 + octave)


def _bin_of(latency: int) -> int:
    octave = max(0, latency.bit_length() - 7)
    return (latency >> (3 + octave)) + 8 * octave


def histogram(traffic: replies.Traffic) -> Histogram:
    """Bins are drawn equally wide. Reads and writes are each a share of their own kind."""
    latencies = {"read": traffic["read_latency"], "write": traffic["write_latency"]}
    kinds = {kind: latency for kind, latency in latencies.items() if latency["count"]}
    used = [_bin_of(low) for latency in kinds.values() for low, _ in latency["histogram"]]
    lowest, highest = min(used, default=0), max(used, default=0)
    first = max(0, lowest - max(1, (FEWEST_BINS - highest + lowest) // 2))
    bins = max(FEWEST_BINS, highest + 2 - first)
    shares = [count / latency["count"] for latency in kinds.values() for _, count in latency["histogram"]]
    top, y_ticks = _axis(100 * max(shares, default=1), "%")
    bars = []
    for order, (kind, latency) in enumerate(kinds.items()):
        for low, count in latency["histogram"]:
            index = _bin_of(low)
            detail = (
                f"{low:,} to {_bin_start(index + 1) - 1:,} cycles: {count:,} of {latency['count']:,} {kind}s"
            )
            x, height = (index - first + order / len(kinds)) / bins, 100 * count / latency["count"] / top
            bars.append(Bar(x, 1 / bins / len(kinds), height, kind, detail))
    stride = 2 ** math.ceil(math.log2(bins / 7))
    marked = [index for index in range(first, first + bins) if index % stride == 0]
    return Histogram(bars, [((index - first) / bins, f"{_bin_start(index):,}") for index in marked], y_ticks)


def _depths(queues: Sequence[replies.QueueDepth], cycles: int) -> Depths:
    top, y_ticks = _axis(max((mean for queue in queues for mean in queue["means"]), default=0) or 1)
    lines = {
        queue["name"]: [
            (min(1.0, ratio((n + 0.5) * queue["step"], cycles)), mean / top)
            for n, mean in enumerate(queue["means"])
        ]
        for queue in queues
    }
    step = max(1, round(_round_step(max(cycles, 1) / 5)))
    return Depths(lines, [(ratio(at, cycles), _short(at)) for at in range(0, cycles + 1, step)], y_ticks)


def _round_step(least: float) -> float:
    """The next of 1, 2, 5, 10, 20..."""
    decade = 10.0 ** math.floor(math.log10(least))
    return next(decade * factor for factor in (1, 2, 5, 10) if decade * factor >= least)


def _axis(highest: float, unit: str = "") -> tuple[float, Ticks]:
    step = _round_step(highest / 5)
    count = math.ceil(round(highest / step, 6))
    return count * step, [(n / count, f"{n * step:g}{unit}") for n in range(count + 1)]


def _short(cycles: int) -> str:
    for unit, suffix in ((10**9, "G"), (10**6, "M"), (10**3, "k")):
        if cycles >= unit:
            return f"{cycles / unit:g}{suffix}"
    return str(cycles)
