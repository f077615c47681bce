"""The parts that MEs share, each with how close it came to its limit."""

from dataclasses import dataclass

from npemu.analysis.statistics import Arbiter, DataBus, Memory, Statistics
from npemu.machine.topology import QUEUES, TITLES

Kind = str
"""A verdict: compute, latency, command-bus, data-bus, sync, or the name of a target that has a queue."""
MEMORY_TITLES = {name: TITLES[name] for name in QUEUES}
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
        *(_memory(name, memory) for name, memory in statistics.memories.items()),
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


def _command_bus(arbiter: Arbiter) -> Resource:
    title = f"cluster {arbiter.cluster}'s {'/'.join(TITLES[name] for name in arbiter.serves)} command bus"
    return Resource("command-bus", title, arbiter.utilization, tuple(arbiter.serves))


def _data_bus(bus: DataBus) -> Resource:
    owner = "the" if bus.cluster is None else f"cluster {bus.cluster}'s"
    return Resource("data-bus", f"{owner} {bus.role} bus", bus.utilization, tuple(bus.serves))
