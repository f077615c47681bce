"""A job: everything that the emulator needs for one run, and nothing that ties it to this host."""

from dataclasses import dataclass
from typing import Literal

from npemu.machine import Machine

ME_COUNT = 16

Tier = Literal["scratch", "sram", "dram"]
EngineSpace = Literal["local", "gpr_a", "gpr_b", "s_in", "s_out", "d_in", "d_out", "nn"]
Space = Tier | EngineSpace
"""Every space is addressed in bytes and holds big-endian words: absolute register n is at byte 4n."""


@dataclass(frozen=True)
class Program:
    """What one microengine runs. Its threads start at word 0, on the first contexts of its mode."""

    me: int
    words: tuple[int, ...]
    threads: int = 1
    contexts: int = 8
    nn_self: bool = False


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
