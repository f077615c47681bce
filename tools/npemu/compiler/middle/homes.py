"""Where objects live, and what a pointer to one is.

A pointer is a byte address with its tier's number added in bits 29:28, which no address that we use sets.
Local memory is tier 0, so its pointers need no conversion.
"""

from dataclasses import dataclass
from typing import Literal

Tier = Literal["local", "scratch", "sram", "dram", "registers"]
TIERS: tuple[Tier, ...] = ("local", "scratch", "sram", "dram")  # fastest first
TAG_SHIFT = 28
MESSAGE = "*l$index1"  # the base of a hash's block, on which the library leaves that pointer


def tag(tier: Tier) -> int:
    return 0 if tier == "registers" else TIERS.index(tier) << TAG_SHIFT


@dataclass(frozen=True)
class Home:
    tier: Tier
    address: int = 0
    base: str = ""
    """A register that holds the address. In the tier `registers`, the array that the object is."""
    align: int = 4
    """Of the address in `base`."""
    thread_bytes: int = 0
    """From one thread's copy to the next, if each has its own."""
    entry_bytes: int = 0
    stride: int = 0
    """Where a table's entries are further apart than C thinks, each at the start of so many bytes."""
