"""Statistics of the chip's parts. Every field of a part is a JSON key, defined in docs/statistics.md."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Self

from npemu.emulator import replies
from npemu.machine import Machine
from npemu.machine.topology import MEMORIES, QUEUES, CommandBus

__all__ = ["MEMORIES", "Arbiter", "Channel", "DataBus", "Engine", "Latency", "Memory", "Statistics", "ratio"]

# The order in which causes are shown. The emulator's reply decides which there are.
STALL_CAUSES = ("command-bus", *QUEUES, "extension", "sbox-miss")
IDLE_CAUSES = (*QUEUES, "sync", "timer", "done")
STARVING = 100  # grants to others while one command asks. Taking turns, 15 other MEs get one each.


def ratio(part: float, whole: float) -> float:
    """A quotient that is zero when there is nothing to divide by."""
    return part / whole if whole else 0.0


def _utilization(busy: float, time: float) -> float:
    # Work is booked when it starts, so the last access can reach a little past the run's end.
    return round(min(1.0, ratio(busy, time)), 6)


def _by_cause(cycles: Mapping[str, int], causes: tuple[str, ...]) -> dict[str, int]:
    return {cause: cycles[cause] for cause in causes if cause in cycles}


def _counters(raw: Mapping[str, Any], meanings: Iterable[replies.Meaning]) -> dict[str, float]:
    """Every counter that a unit declares, as counted. docs/counters.md lists them."""
    return {meaning["name"]: raw[meaning["name"]] for meaning in meanings}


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
    counters: dict[str, float]
    command_share: float = 0.0
    starved: bool = False

    @classmethod
    def of(cls, raw: replies.Engine, glossary: replies.Glossary, all_commands: int) -> Self:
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
            counters=_counters(raw, glossary["me"]),
            command_share=round(ratio(raw["commands"], all_commands), 6),
            starved=raw["most_overtaken"] >= STARVING,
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
    serves: list[str]
    counters: dict[str, float]

    @property
    def bus(self) -> CommandBus:
        """Which of its cluster's command buses it is."""
        return QUEUES[self.serves[0]].command_bus

    @classmethod
    def of(cls, raw: replies.Arbiter, glossary: replies.Glossary, machine: Machine) -> Self:
        slots = raw["cycles"] * machine.bus.commands_per_cycle
        return cls(
            name=raw["name"],
            cluster=raw["cluster"],
            cycles=raw["cycles"],
            granted=raw["granted"],
            idle_empty=raw["idle_empty"],
            idle_queue_full=raw["idle_queue_full"],
            commands=raw["commands"],
            utilization=_utilization(raw["commands"] * machine.bus.command_cycles, slots),
            serves=raw["serves"],
            counters=_counters(raw, glossary["arbiter"]),
        )


@dataclass(frozen=True)
class DataBus:
    """One push or pull bus, in bus cycles."""

    name: str
    cycles: int
    busy: float
    words: int
    utilization: float
    cluster: int | None
    side: str
    direction: str
    serves: list[str]
    counters: dict[str, float]

    @property
    def role(self) -> str:
        """S push, S pull, D push or D pull."""
        return f"{self.side} {self.direction}"

    @classmethod
    def of(cls, raw: replies.DataBus, glossary: replies.Glossary) -> Self:
        return cls(
            name=raw["name"],
            cycles=raw["cycles"],
            busy=raw["busy"],
            words=raw["words"],
            utilization=_utilization(raw["busy"], raw["cycles"]),
            cluster=raw["cluster"],
            side=raw["side"],
            direction=raw["direction"],
            serves=raw["serves"],
            counters=_counters(raw, glossary["bus"]),
        )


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
    counters: dict[str, float]

    @property
    def occupancy(self) -> float:
        """The share of the run in which the channel could have taken no more work."""
        return min(1.0, self.utilization + self.turnaround + self.bank_wait)

    @classmethod
    def of(cls, raw: replies.Channel, meanings: list[replies.Meaning]) -> Self:
        ports = (raw["read_busy"], raw["write_busy"])
        busy = max(ports) if raw["duplex"] else sum(ports)
        return cls(
            name=raw["name"],
            accesses=raw["accesses"],
            utilization=_utilization(busy, raw["clocks"]),
            turnaround=_utilization(raw["turnaround"], raw["clocks"]),
            bank_wait=_utilization(raw["bank_wait"], raw["clocks"]),
            queue_peak=raw["queue_peak"],
            counters=_counters(raw, meanings),
        )


@dataclass(frozen=True)
class Memory:
    """A bus target that has controllers of its own, such as SRAM."""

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
    def total_latency(self) -> float:
        return self.reads * self.read_latency.mean + self.writes * self.write_latency.mean

    @property
    def queueing(self) -> float:
        """The share of all latency that exceeds the quickest reference's."""
        unloaded = self.reads * self.read_latency.min + self.writes * self.write_latency.min
        return ratio(self.total_latency - unloaded, self.total_latency)

    @classmethod
    def of(cls, raw: replies.Memory, meanings: list[replies.Meaning]) -> Self:
        channels = [Channel.of(channel, meanings) for channel in raw["channels"]]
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
    # By ME: the idle cycles at its idlest word, and that word's executions.
    main_waits: dict[int, tuple[int, int]]

    @property
    def linked(self) -> bool:
        """Whether any thread sent anything to another."""
        return any(any(engine.links.values()) for engine in self.mes)

    @property
    def drain(self) -> int:
        """The cycles at the end, when every thread has ended and what they sent is still under way."""
        return min(engine.idle_by["done"] for engine in self.mes)

    @classmethod
    def of(cls, counters: replies.Counters, machine: Machine) -> Self:
        glossary = counters["glossary"]
        commands = sum(raw["commands"] for raw in counters["mes"])
        return cls(
            cycles=counters["cycles"],
            mes=[Engine.of(raw, glossary, commands) for raw in counters["mes"]],
            arbiters=[Arbiter.of(raw, glossary, machine) for raw in counters["arbiters"]],
            buses=[DataBus.of(raw, glossary) for raw in counters["buses"]],
            memories={
                name: Memory.of(counters["memories"][name], glossary["channel"] + glossary[name])
                for name in QUEUES
                if name in counters["memories"]
            },
            main_waits={
                raw["id"]: max(
                    zip(raw["profile"]["idle"], raw["profile"]["executing"], strict=True), default=(0, 0)
                )
                for raw in counters["mes"]
            },
        )
