"""A run's range over plausible chips, and whether one run's gain on another holds on them all."""

from collections.abc import Sequence
from dataclasses import dataclass, field


@dataclass(frozen=True)
class FieldEffect:
    """The run with one field at each end of its range. The last two are values of the field."""

    field: str
    low_mbps: float
    high_mbps: float
    low_ns: float
    high_ns: float
    slowest_at: int
    fastest_at: int


@dataclass(frozen=True)
class EnergyRange:
    """The estimate on the same chips, with its coefficients drawn too."""

    low_nj: float
    high_nj: float
    low_nj_per_byte: float
    high_nj_per_byte: float
    sample_nj: list[float | None] = field(repr=False)


@dataclass(frozen=True)
class PacketRange:
    """What the same chips made of the same traffic."""

    kept_up: int
    low_dropped: int
    high_dropped: int
    low_p99_ns: float
    high_p99_ns: float


@dataclass(frozen=True, kw_only=True)
class Uncertainty:
    """Its fields are defined in docs/uncertainty.md."""

    samples: int
    failed: int
    low_mbps: float
    high_mbps: float
    median_mbps: float
    low_ns: float
    high_ns: float
    median_ns: float
    bottlenecks: dict[str, float]
    fields: list[FieldEffect] = field(repr=False)
    held: list[str]
    design: str = field(repr=False)
    sample_ns: list[float | None] = field(repr=False)
    energy: EnergyRange = field(repr=False)
    packets: PacketRange | None = None


@dataclass(frozen=True)
class Gain:
    """One run's speed-up over another, on each of the same chips."""

    samples: int
    faster: int
    low: float
    high: float
    slower: int = 0


def paired_gain(
    before: Sequence[float | None], after: Sequence[float | None], work: float = 1
) -> Gain | None:
    """From the times on each chip. The second run does `work` times as much. None if no chip ran both."""
    speedups = [round(work * old / new, 4) for old, new in zip(before, after, strict=True) if old and new]
    if not speedups:
        return None
    faster, slower = sum(each > 1 for each in speedups), sum(each < 1 for each in speedups)
    return Gain(len(speedups), faster, min(speedups), max(speedups), slower)
