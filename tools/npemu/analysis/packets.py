"""The figures of a run with packets, gathered as they pass, in a fixed amount of memory."""

import heapq
from collections import Counter
from dataclasses import dataclass, field
from itertools import accumulate

from npemu.analysis.statistics import ratio
from npemu.analysis.throughput import slope_mbps

GROWTH = 0.01  # a queue is growing if it gains more than this share of the bytes offered meanwhile
FEWEST_TO_JUDGE = 100  # packets: fewer may all be in the chip at once, and then say nothing of its pace
_NOISE = 2  # frames by which a level queue may seem to grow
_PRECISION = 10  # leading bits of a latency that its bucket keeps, so percentiles are right to 0.2%
_MOST_SAMPLES, _FEWEST_STEADY = 1024, 512


@dataclass(frozen=True)
class Percentiles:
    p50: float = 0
    p99: float = 0
    max: float = 0


@dataclass(frozen=True)
class PacketStage:
    """The MEs that run one program, and the mean share of their time that is work."""

    stage: str
    mes: list[int]
    utilization: float


@dataclass(frozen=True)
class PacketLimit:
    """What binds. With the offered rate or the line, no stage does."""

    stage: str | None
    resource: str
    text: str


@dataclass(frozen=True)
class Trial:
    """One run of the search for the highest rate."""

    mbps: float
    passed: bool
    lost: int


@dataclass(frozen=True, kw_only=True)
class Packets:
    """Its fields are defined in docs/packets.md."""

    offered: int
    sent: int
    dropped: dict[str, int]
    extra: int
    reordered: int
    mpps: float
    wire_mbps: float
    offered_mpps: float
    offered_mbps: float
    carried_mbps: float
    line_mpps: float
    kept_up: bool
    latency_ns: Percentiles
    stages: list[PacketStage] = field(repr=False)
    limit: PacketLimit
    trials: list[Trial] = field(default_factory=list, repr=False)
    sha256: str = field(repr=False)


class Histogram:
    """Of cycles. Its buckets widen with their values."""

    def __init__(self) -> None:
        self._counts: Counter[int] = Counter()
        self._most = 0

    def add(self, cycles: int) -> None:
        shift = max(0, cycles.bit_length() - _PRECISION)
        self._counts[cycles >> shift << shift] += 1
        self._most = max(self._most, cycles)

    def percentiles(self, clock_mhz: int) -> Percentiles:
        values = sorted(self._counts)
        ranks = list(zip(accumulate(self._counts[value] for value in values), values, strict=True))

        def at(percent: int) -> int:
            return next((value for rank, value in ranks if 100 * rank >= percent * ranks[-1][0]), 0)

        return Percentiles(*(round(1000 * cycles / clock_mhz, 1) for cycles in (at(50), at(99), self._most)))


class Backlog:
    """How many bytes each new frame finds inside the chip. It shows an overload that buffers still hide."""

    def __init__(self, offered: int) -> None:
        self._offered = offered
        self._leaving: list[
            tuple[int, int]
        ] = []  # a heap of the frames inside: when each leaves, and its size
        self._inside = self._longest = self._total = 0
        self._found, self._arrivals = [0] * 4, [0] * 4  # by quarter of the traffic

    def add(self, index: int, size: int, arrived: int, left: int) -> None:
        """Frames must be added in order of arrival."""
        while self._leaving and self._leaving[0][0] <= arrived:
            self._inside -= heapq.heappop(self._leaving)[1]
        quarter = 4 * index // self._offered
        self._found[quarter] += self._inside
        self._arrivals[quarter] += 1
        heapq.heappush(self._leaving, (left, size))
        self._inside, self._total = self._inside + size, self._total + size
        self._longest = max(self._longest, size)

    @property
    def is_growing(self) -> bool:
        """The last quarter against the second. In the first, the stages are filling."""
        _, second, _, last = map(ratio, self._found, self._arrivals)
        return last - second > max(_NOISE * self._longest, GROWTH * self._total / 2)


class Delivery:
    """The bytes sent so far, sampled over time."""

    def __init__(self) -> None:
        self.bytes = self._count = 0
        self._samples: list[tuple[int, int]] = []
        self._every = 1

    def add(self, cycle: int, size: int) -> None:
        self.bytes += size
        self._count += 1
        if self._count % self._every == 0:
            self._samples.append((cycle, self.bytes))
        if len(self._samples) == _MOST_SAMPLES:
            self._samples, self._every = self._samples[1::2], 2 * self._every

    def steady_mbps(self, until: float, clock_mhz: int) -> float | None:
        """While packets still came. None if so few had left that the threads may have done all at once."""
        samples = [(cycle, size) for cycle, size in self._samples if cycle <= until]
        return slope_mbps(samples, clock_mhz) if len(samples) * self._every >= _FEWEST_STEADY else None
