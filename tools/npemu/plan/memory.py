"""Handing out addresses, and remembering them as the job's regions."""

from collections import Counter
from collections.abc import Sequence
from copy import copy
from typing import Self

from npemu.emulator.job import Region, Tier
from npemu.machine import Machine
from npemu.plan.refusals import NoRoom

DESCRIPTOR_BYTES = 64
_THREAD_NUMBERS = 256  # five bits of ME and three of context


def round_up(value: int, unit: int) -> int:
    return -(-value // unit) * unit


def thread_number(me: int, context: int) -> int:
    """The low byte of ACTIVE_CTX_STS. The hardware numbers its MEs 0x00 to 0x07 and 0x10 to 0x17."""
    return (me // 8 << 4 | me % 8) << 3 | context


class AddressSpace:
    """Scratch, the SRAM channels and RDRAM, each filled from the bottom.

    Take all the space of one name before the next, as a name's region runs from its first to its last byte.
    """

    def __init__(self, machine: Machine) -> None:
        self._dram = machine.dram
        self.channel_shift = machine.sram.channel_shift
        self._sizes: dict[Tier, int] = {
            "scratch": machine.scratch.size_kb << 10,
            "sram": machine.sram.channel_mb << 20,
            "dram": machine.dram.size_mb << 20,
        }
        self._tops: dict[Tier, list[int]] = {"scratch": [0], "sram": [0] * machine.sram.channels, "dram": [0]}
        self._spans: dict[tuple[str, Tier, int], tuple[int, int]] = {}
        self._buffers: list[Region] = []
        self._prefix = ""
        self.filled: Counter[Tier] = Counter()  # bytes that hold something, as gaps do not
        self.barrier_taken = False  # CAP has one hardware barrier
        self.crypto_locks: int | None = None  # in SRAM: all plans on a chip share the crypto units' slots
        # A thread finds its first descriptor from its own number, so every plan on a chip uses these slots.
        self.channel_mask = (1 << machine.sram.channels.bit_length() - 1) - 1
        for channel in range(self.channel_mask + 1):
            self.take("flows", "sram", _THREAD_NUMBERS * DESCRIPTOR_BYTES, channel)
        self._common_spans = dict(self._spans)
        self.filled.clear()

    def copy(self) -> Self:
        other = copy(self)
        other._tops = {tier: list(tops) for tier, tops in self._tops.items()}
        other._spans, other._buffers, other.filled = (
            dict(self._spans),
            list(self._buffers),
            Counter(self.filled),
        )
        return other

    def for_part(self, name: str) -> Self:
        """What is left, for one of several plans that share the chip. Its regions are named as in NAME:K."""
        other = self.copy()
        other._spans, other._buffers, other.filled = dict(self._common_spans), [], Counter()
        other._prefix = f"{name}:"
        return other

    def first_descriptor(self, me: int, context: int) -> int:
        return (me & self.channel_mask) << self.channel_shift | DESCRIPTOR_BYTES * thread_number(me, context)

    def capacity(self, tier: Tier) -> int:
        return self._sizes[tier] * len(self._tops[tier])

    def free(self, tier: Tier) -> int:
        return self.capacity(tier) - sum(self._tops[tier])

    def regions(self) -> tuple[Region, ...]:
        spans = (Region(name, tier, low, high - low) for (name, tier, _), (low, high) in self._spans.items())
        return tuple(region for region in (*self._buffers, *spans) if region.size)

    def take(self, name: str, tier: Tier, size: int, turn: int = 0, align: int = 1) -> int:
        """Space on the channel whose turn it is, or else on the next that has room."""
        address = self._take(name, tier, size, turn, align)
        span = self._prefix + name, tier, address >> self.channel_shift if tier == "sram" else 0
        self._spans[span] = (self._spans.get(span, (address,))[0], address + size)
        return address

    def take_on(self, channels: Sequence[int], name: str, size: int, align: int = 1) -> list[int]:
        """Space at the same offset on each of these SRAM channels, and on no other."""
        tops = self._tops["sram"]
        fullest = max(channels, key=tops.__getitem__)
        start = round_up(tops[fullest], align)
        if size > (free := max(0, self._sizes["sram"] - start)):
            raise NoRoom(
                [f"{name} on channel {fullest}"], size, "sram", free, advice="Name no channel for it."
            )
        for channel in channels:
            tops[channel] = start
        return [self.take(name, "sram", size, channel) for channel in channels]

    def take_buffer(self, name: str, size: int, turn: int) -> Region:
        """RDRAM space that starts on the channel and bank whose turn it is, as a region of its own.

        Threads advance at much the same pace, so equal buffers end to end could keep them on one bank.
        """
        block, period = self._dram.interleave_bytes, self._dram.channels * self._dram.banks
        first = round_up(self._tops["dram"][0], block) // block
        self._tops["dram"][0] = (first + (turn - first) % period) * block
        address = self._take(name, "dram", size, 0, 1)
        self._buffers.append(Region(self._prefix + name, "dram", address, size, metered=name == "input"))
        return self._buffers[-1]

    def _take(self, name: str, tier: Tier, size: int, turn: int, align: int) -> int:
        tops = self._tops[tier]
        for channel in ((turn + step) % len(tops) for step in range(len(tops))):
            start = round_up(tops[channel], align)
            if start + size <= self._sizes[tier]:
                tops[channel] = start + size
                self.filled[tier] += size
                return channel << self.channel_shift | start
        free = max(0, self._sizes[tier] - min(tops))
        raise NoRoom([f"the next part of {name!r}"], size, tier, free, advice="Use fewer or shorter flows.")
