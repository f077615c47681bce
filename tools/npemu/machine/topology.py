"""The bus targets: what a command can be sent to, and by which buses.

Routing, stall and idle causes, the statistics, the diagram and `explain`'s limits all follow from this
table. `tools/generate.py` copies it to emulator/isa/targets.hpp.
"""

from dataclasses import dataclass
from typing import Literal

CommandBus = Literal["sram", "scratch-dram"]  # each cluster has one of each
DataBus = Literal["S", "D"]  # a push and a pull bus, named for the transfer registers that they reach


@dataclass(frozen=True)
class Queue:
    """The way to a target's own controllers, and the machine fields that set their pace."""

    command_bus: CommandBus
    data_bus: DataBus
    depths: tuple[str, ...]
    latencies: tuple[str, ...]
    widths: tuple[str, ...]
    overheads: tuple[str, ...] = ()  # time in which a controller moves no data


@dataclass(frozen=True)
class Target:
    name: str
    title: str
    queue: Queue | str  # its own, or the name of the target whose controller serves it too
    is_memory: bool = False  # it holds bytes that the host can load and dump
    alignment: int = 1  # in bytes: it ignores the address bits below this
    links_threads: bool = False  # a wait for it counts as a wait for other threads
    optional: bool = False  # a run has it, in its counters and its report, only if it uses it

    @property
    def served_by(self) -> str:
        """The target that a stall on a full queue is charged to."""
        return self.queue if isinstance(self.queue, str) else self.name


# The memories come first. Controllers that are due in the same cycle act in this order.
_ROWS = (
    Target(
        "scratch",
        "scratch",
        Queue(
            "scratch-dram",
            "S",
            depths=("scratch.queue_depth",),
            latencies=("scratch.latency", "scratch.pull_delay", "scratch.hash_latency"),
            widths=("scratch.words_per_cycle",),
        ),
        is_memory=True,
        alignment=4,
    ),
    Target(
        "sram",
        "SRAM",
        Queue(
            "sram",
            "S",
            depths=("sram.queue_depth",),
            latencies=("sram.latency", "sram.pull_delay"),
            widths=("sram.words_per_clock",),
        ),
        is_memory=True,
        alignment=4,
    ),
    Target(
        "dram",
        "RDRAM",
        Queue(
            "scratch-dram",
            "D",
            depths=("dram.queue_depth", "dram.bank_queue_depth"),
            latencies=("dram.latency", "dram.pull_delay"),
            widths=("dram.bytes_per_clock",),
            overheads=("dram.bank_recovery", "dram.turnaround"),
        ),
        is_memory=True,
        alignment=8,
    ),
    Target("cap", "CAP", "scratch", links_threads=True),
    Target("hash", "hash unit", "scratch"),
    Target(
        "msf",
        "MSF",
        Queue(
            "scratch-dram",
            "S",
            depths=("msf.queue_depth",),
            latencies=("msf.latency", "msf.pull_delay"),
            widths=("msf.words_per_cycle", "msf.interface_mbps", "msf.line_mbps"),
        ),
        alignment=4,
        optional=True,
    ),
    Target(
        "crypto",
        "crypto",
        Queue(
            "scratch-dram",
            "S",
            depths=("crypto.queue_depth",),
            latencies=("crypto.latency", "crypto.pull_delay"),
            widths=("crypto.aes_cores", "crypto.des_cores", "crypto.sha_cores", "crypto.clock_mhz"),
        ),
        optional=True,
    ),
)

# The place for a bus target of a C++ platform's own. No run from Python has it.
PLATFORM_TARGET = Target(
    "pci", "PCI unit", Queue("scratch-dram", "S", (), (), ()), alignment=4, optional=True
)

TARGETS = {target.name: target for target in _ROWS}
TITLES = {target.name: target.title for target in _ROWS}
MEMORIES = tuple(target.name for target in _ROWS if target.is_memory)
QUEUES = {target.name: target.queue for target in _ROWS if isinstance(target.queue, Queue)}
