"""The parts that MEs share, each with how close it came to its limit."""

from dataclasses import dataclass
from typing import Literal

from npemu.analysis.statistics import Arbiter, DataBus, Memory, Statistics

Kind = Literal["compute", "latency", "command-bus", "data-bus", "scratch", "sram", "dram", "sync"]
MEMORY_KINDS: tuple[Kind, ...] = ("scratch", "sram", "dram")
MEMORY_TITLES = {"scratch": "scratch", "sram": "SRAM", "dram": "RDRAM"}
NOTICEABLE = 0.05


@dataclass(frozen=True)
class Resource:
    """A memory's busiest channel, a command bus or a data bus."""

    kind: Kind
    title: str
    load: float
    serves: tuple[str, ...]  # the memories whose references pass through it
    detail: str = ""

    def __str__(self) -> str:
        return f"{self.title} is {self.load:.0%} busy{self.detail}"


def shared_resources(statistics: Statistics) -> list[Resource]:
    """Busiest first. Of equal loads a memory comes first, then a command bus, then a data bus."""
    resources = [
        *(_memory(kind, statistics.memories[kind]) for kind in MEMORY_KINDS),
        *map(_command_bus, statistics.arbiters),
        *map(_data_bus, statistics.buses),
    ]
    return sorted(resources, key=lambda resource: (-round(resource.load, 2), not resource.load))


def _memory(kind: Kind, memory: Memory) -> Resource:
    channel = memory.busiest
    title = MEMORY_TITLES[kind]
    if len(memory.channels) > 1:
        title += f" channel {memory.channels.index(channel)}"
    overheads = {"waiting for banks": channel.bank_wait, "turning round": channel.turnaround}
    parts = [f"{share:.0%} {cause}" for cause, share in overheads.items() if share >= NOTICEABLE]
    detail = f" ({channel.utilization:.0%} moving data, {', '.join(parts)})" if parts else ""
    return Resource(kind, title, channel.occupancy, (kind,), detail)


def served_by(arbiter: Arbiter) -> tuple[str, ...]:
    return ("sram",) if "sram" in arbiter.name else ("scratch", "dram")


def _command_bus(arbiter: Arbiter) -> Resource:
    serves = served_by(arbiter)
    title = f"cluster {arbiter.cluster}'s {'/'.join(MEMORY_TITLES[name] for name in serves)} command bus"
    return Resource("command-bus", title, arbiter.utilization, serves)


def _data_bus(bus: DataBus) -> Resource:
    cluster = "".join(filter(str.isdigit, bus.name))
    owner = f"cluster {cluster}'s" if cluster else "the"
    serves = ("dram",) if bus.role.startswith("D") else ("scratch", "sram")
    return Resource("data-bus", f"{owner} {bus.role} bus", bus.utilization, serves)
