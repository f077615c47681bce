"""A job: everything that the emulator needs for one run, and nothing that ties it to this host."""

from dataclasses import dataclass
from typing import Literal

from npemu.emulator.media import Media
from npemu.machine import Machine

ME_COUNT = 16

Tier = Literal["scratch", "sram", "dram"]
EngineSpace = Literal["local", "gpr_a", "gpr_b", "s_in", "s_out", "d_in", "d_out", "nn"]
Buffer = Literal["rbuf", "tbuf"]  # of the media interface
Space = Tier | EngineSpace | Buffer
"""Every space is addressed in bytes and holds big-endian words: absolute register n is at byte 4n."""


@dataclass(frozen=True)
class Program:
    """What one microengine runs. Its threads start at word 0, on the first contexts of its mode."""

    me: int
    words: tuple[int, ...]
    threads: int = 1
    contexts: int = 8
    nn_self: bool = False
    trusted: tuple[tuple[int, int], ...] = ()
    """Ranges of words, (first, end), that drop low address bits on purpose and get no warning for it."""


@dataclass(frozen=True)
class Load:
    """Bytes that are in place before the first cycle. `me` matters for an `EngineSpace` only."""

    space: Space
    address: int
    data: bytes
    me: int = 0


@dataclass(frozen=True)
class Region:
    """A named address range whose references are counted apart. Ranges may share a name."""

    name: str
    tier: Tier
    address: int
    size: int
    metered: bool = False
    """Its name counts as progress, as well as the job's `meter`."""


@dataclass(frozen=True)
class TraceWindow:
    """What to record: these MEs, in the cycles from `start` up to `end`, until `most_events` of a kind."""

    start: int
    end: int
    mes: tuple[int, ...] = tuple(range(ME_COUNT))
    most_events: int = 200_000
    only_dram: tuple[int, int] | None = None
    """Record nothing but references to these RDRAM addresses: (first, end)."""


@dataclass(frozen=True)
class Break:
    """Stops a run just before a thread executes a word. None matches any context, or any word."""

    me: int
    context: int | None = None
    pc: int | None = None


@dataclass(frozen=True)
class Watch:
    """Stops a run at the first cycle in which these bytes have a new value."""

    space: Space
    address: int
    size: int = 4
    me: int = 0


@dataclass(frozen=True)
class Job:
    """One run. Bytes read from the regions named `meter` are sampled over time, as its progress."""

    machine: Machine
    programs: tuple[Program, ...]
    loads: tuple[Load, ...] = ()
    regions: tuple[Region, ...] = ()
    meter: str = "input"
    max_cycles: int = 10_000_000
    strict: bool = False
    lockstep: bool = False
    trace: TraceWindow | None = None
    probe_values: bool = False
    media: Media | None = None
