"""What the passes need to know of the chip, and how much of it they may use."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from npemu.machine import Machine

FEWEST_REGISTERS = 10  # a call's arguments and its return address


@dataclass(frozen=True)
class Setting:
    pointer_delay: int
    neighbour_delay: int
    """The instructions between a write to a pointer, or to a next-neighbour register, and its use."""
    has_rotates: bool
    has_ror: bool
    contexts: int = 8
    registers: int = 29
    """General registers for C's values."""
    neighbours: int = 16
    """Next-neighbour registers for values that do not fit those."""
    reads: int = 8
    """References that may be in flight together."""
    signals: int = 15
    pointers: int = 2
    """Local memory's pointers that are ours to move."""
    pooled: int = 8
    """Constants that may have absolute registers."""
    shares_local: bool = False
    """Whether several threads may write the same objects in local memory."""
    share_constants: bool = True
    reduce: bool = True
    burst: bool = True
    reorder: bool = True
    """Whether instructions may move into pointer delays and defer slots."""


def setting_for(machine: Machine) -> Setting:
    extensions = machine.extensions
    return Setting(
        machine.me.csr_delay, machine.links.nn_latency - 1, extensions.stock_rotates, extensions.rotate
    )


def for_debugging(setting: Setting) -> Setting:
    """At `-O 0` each line's instructions stay together, and in order."""
    return replace(setting, share_constants=False, burst=False, reorder=False, reads=1)


def chip_defines(machine: Machine) -> dict[str, object]:
    """The names that tell C which optional instructions there are."""
    names = ("rotate", "rotate_xor", "mulmod", "xbox", "sbox", "stock_rotates")
    return {f"HAS_{name.upper()}": int(getattr(machine.extensions, name)) for name in names}


@dataclass(frozen=True)
class Request:
    """A bare program, and the run that it is for."""

    paths: tuple[str, ...]
    level: int = 2
    defines: Mapping[str, object] = field(default_factory=dict)
    include_dirs: tuple[str, ...] = ()
    threads: int = 1
    mes: tuple[int, ...] = (0,)
    kept: tuple[str, ...] = ()
    """Variables that must be in memory, whatever the optimiser finds."""
    addressed: tuple[tuple[str, int], ...] = ()
    """Tiers, and the ends of the ranges in them that the run loads or dumps by address."""
