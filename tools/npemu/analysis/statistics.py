"""Statistics of the chip's parts. Every field of a part is a JSON key, defined in docs/statistics.md."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

from npemu.emulator import replies
from npemu.machine import Machine

MEMORIES = ("scratch", "sram", "dram")
STALL_CAUSES = ("command-bus", *MEMORIES, "extension", "sbox-miss")
IDLE_CAUSES = (*MEMORIES, "sync", "timer", "done")


def ratio(part: float, whole: float) -> float:
    """A quotient that is zero when there is nothing to divide by."""
    return part / whole if whole else 0.0


def _utilization(busy: float, time: float) -> float:
    # Work is booked when it starts, so the last access can reach a little past the run's end.
    return round(min(1.0, ratio(busy, time)), 6)


def _by_cause(cycles: Mapping[str, int], causes: tuple[str, ...]) -> dict[str, int]:
    return dict.fromkeys(causes, 0) | dict(cycles)


@dataclass(frozen=True)
class Engine:
    """Where one ME's cycles went."""

    id: int
    executing: int
    aborted: int
    stalled: int
    idle: int
    stalled_by: dict[str, int]
    idle_by: dict[str, int]
    polling: int
    swaps: int
    live_threads: float
    links: replies.Links

    @classmethod
    def of(cls, raw: replies.Engine) -> Self:
        ends = [cycle for cycle in raw["finished"] if cycle is not None]
        return cls(
            id=raw["id"],
            executing=raw["executing"],
            aborted=raw["aborted"],
            stalled=raw["stalled"],
            idle=raw["idle"],
            stalled_by=_by_cause(raw["stalled_by"], STALL_CAUSES),
            idle_by=_by_cause(raw["idle_by"], IDLE_CAUSES),
            polling=raw["polling"],
            swaps=raw["swaps"],
            live_threads=round(max(1.0, ratio(sum(ends), max(ends, default=0))), 3),
            links=raw["links"],
        )


@dataclass(frozen=True)
class Arbiter:
    """One command arbiter, in bus cycles."""

    name: str
    cluster: int
    cycles: int
    granted: int
    idle_empty: int
    idle_queue_full: int
    commands: int
    utilization: float

    @classmethod
    def of(cls, raw: replies.Arbiter, machine: Machine) -> Self:
        slots = raw["cycles"] * machine.bus.commands_per_cycle
        return cls(**raw, utilization=_utilization(raw["commands"] * machine.bus.command_cycles, slots))


@dataclass(frozen=True)
class DataBus:
    """One push or pull bus, in bus cycles."""

    name: str
    cycles: int
    busy: float
    words: int
    utilization: float

    @property
    def role(self) -> str:
        """S push, S pull, D push or D pull."""
        *_, side, direction = self.name.split("-")
        return f"{side.upper()} {direction}"

    @classmethod
    def of(cls, raw: replies.DataBus) -> Self:
        return cls(**raw, utilization=_utilization(raw["busy"], raw["cycles"]))


@dataclass(frozen=True)
class Latency:
    """ME cycles from a reference's issue to its signal."""

    min: int
    mean: float
    max: int

    @classmethod
    def of(cls, raw: replies.Latency) -> Self:
        return cls(raw["min"], round(ratio(raw["total"], raw["count"]), 3), raw["max"])


@dataclass(frozen=True)
class Channel:
    """One memory channel. The shares are of the whole run."""

    name: str
    accesses: int
    utilization: float
    turnaround: float
    bank_wait: float
    queue_peak: int

    @property
    def occupancy(self) -> float:
        """The share of the run in which the channel could have taken no more work."""
        return min(1.0, self.utilization + self.turnaround + self.bank_wait)

    @classmethod
    def of(cls, raw: replies.Channel, memory: str) -> Self:
        ports = (raw["read_busy"], raw["write_busy"])
        busy = max(ports) if memory == "sram" else sum(ports)  # only QDR SRAM has a port each way
        return cls(
            name=raw["name"],
            accesses=raw["accesses"],
            utilization=_utilization(busy, raw["clocks"]),
            turnaround=_utilization(raw["turnaround"], raw["clocks"]),
            bank_wait=_utilization(raw["bank_wait"], raw["clocks"]),
            queue_peak=raw["queue_peak"],
        )


@dataclass(frozen=True)
class Memory:
    """Scratch, SRAM or RDRAM."""

    reads: int
    writes: int
    read_bytes: int
    write_bytes: int
    utilization: float
    read_latency: Latency
    write_latency: Latency
    channels: list[Channel]

    @property
    def busiest(self) -> Channel:
        return max(self.channels, key=lambda channel: channel.occupancy)

    @property
    def queueing(self) -> float:
        """The share of all latency that exceeds the quickest reference's."""
        kinds = ((self.reads, self.read_latency), (self.writes, self.write_latency))
        total = sum(count * latency.mean for count, latency in kinds)
        return ratio(total - sum(count * latency.min for count, latency in kinds), total)

    @classmethod
    def of(cls, raw: replies.Memory, name: str) -> Self:
        channels = [Channel.of(channel, name) for channel in raw["channels"]]
        return cls(
            reads=raw["reads"],
            writes=raw["writes"],
            read_bytes=raw["read_bytes"],
            write_bytes=raw["write_bytes"],
            utilization=max(channel.utilization for channel in channels),
            read_latency=Latency.of(raw["read_latency"]),
            write_latency=Latency.of(raw["write_latency"]),
            channels=channels,
        )


@dataclass(frozen=True)
class Statistics:
    """The whole chip over one run."""

    cycles: int
    mes: list[Engine]
    arbiters: list[Arbiter]
    buses: list[DataBus]
    memories: dict[str, Memory]
    main_waits: dict[
        int, tuple[int, int]
    ]  # by ME: idle cycles at its idlest word, and that word's executions

    @property
    def linked(self) -> bool:
        """Whether any thread sent anything to another."""
        return any(any(engine.links.values()) for engine in self.mes)

    @classmethod
    def of(cls, counters: replies.Counters, machine: Machine) -> Self:
        return cls(
            cycles=counters["cycles"],
            mes=[Engine.of(raw) for raw in counters["mes"]],
            arbiters=[Arbiter.of(raw, machine) for raw in counters["arbiters"]],
            buses=[DataBus.of(raw) for raw in counters["buses"]],
            memories={name: Memory.of(counters["memories"][name], name) for name in MEMORIES},
            main_waits={
                raw["id"]: max(
                    zip(raw["profile"]["idle"], raw["profile"]["executing"], strict=True), default=(0, 0)
                )
                for raw in counters["mes"]
            },
        )
