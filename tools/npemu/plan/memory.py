"""Handing out addresses, and remembering them as the job's regions."""

from collections import Counter

from npemu.emulator.job import Region, Tier
from npemu.errors import UsageError
from npemu.machine import Machine
from npemu.plan.placement import TIER_NAMES

_CHANNEL_SHIFT = 30


def round_up(value: int, unit: int) -> int:
    return -(-value // unit) * unit


class AddressSpace:
    """Scratch, the SRAM channels and RDRAM, each filled from the bottom.

    Take all the space of one name before the next, as a name's region runs from its first to its last byte.
    """

    def __init__(self, machine: Machine) -> None:
        self._dram = machine.dram
        self._sizes: dict[Tier, int] = {
            "scratch": machine.scratch.size_kb << 10,
            "sram": machine.sram.channel_mb << 20,
            "dram": machine.dram.size_mb << 20,
        }
        self._tops: dict[Tier, list[int]] = {"scratch": [0], "sram": [0] * machine.sram.channels, "dram": [0]}
        self.filled: Counter[Tier] = Counter()  # bytes that hold something, as gaps do not
        self._spans: dict[tuple[str, Tier, int], tuple[int, int]] = {}

    def capacity(self, tier: Tier) -> int:
        return self._sizes[tier] * len(self._tops[tier])

    def used(self, tier: Tier) -> int:
        return sum(self._tops[tier])

    def regions(self) -> tuple[Region, ...]:
        spans = self._spans.items()
        return tuple(
            Region(name, tier, low, high - low) for (name, tier, _), (low, high) in spans if high > low
        )

    def take(self, name: str, tier: Tier, size: int, turn: int = 0, align: int = 1) -> int:
        """Space on the channel whose turn it is, or else on the next that has room."""
        tops = self._tops[tier]
        for channel in ((turn + step) % len(tops) for step in range(len(tops))):
            start = round_up(tops[channel], align)
            if start + size <= self._sizes[tier]:
                address = channel << _CHANNEL_SHIFT | start
                tops[channel] = start + size
                self.filled[tier] += size
                low, _ = self._spans.get((name, tier, channel), (address, 0))
                self._spans[name, tier, channel] = (low, address + size)
                return address
        raise UsageError(
            f"{TIER_NAMES[tier]} is full: {name} needs another {size:,} B, and "
            f"{max(0, self._sizes[tier] - min(tops)):,} B are free. Use fewer or shorter flows."
        )

    def take_buffer(self, name: str, size: int, turn: int) -> int:
        """RDRAM space that starts on the channel and bank whose turn it is.

        Threads advance at much the same pace, so equal buffers end to end could keep them on one bank.
        """
        block, period = self._dram.interleave_bytes, self._dram.channels * self._dram.banks
        first = round_up(self._tops["dram"][0], block) // block
        self._tops["dram"][0] = (first + (turn - first) % period) * block
        return self.take(name, "dram", size)
