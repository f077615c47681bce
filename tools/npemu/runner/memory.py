"""`--load` and `--dump`: ranges of the chip's memories, as users write them."""

import difflib
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import cast

from npemu import values
from npemu.emulator import Load, Session
from npemu.emulator.job import ME_COUNT, Space
from npemu.errors import UsageError
from npemu.files import read_bytes
from npemu.machine import Machine
from npemu.result import Dump, NamedDump

LARGEST_DUMP = 16 << 20
_NAMES_SHOWN = 4


@dataclass(frozen=True)
class Extent:
    """Bytes that lie wholly inside one memory."""

    space: Space
    me: int
    address: int
    size: int
    name: str | None = None

    def dump(self, session: Session) -> Dump:
        tier = f"local{self.me}" if self.space == "local" else self.space
        data = session.read(self.space, self.address, self.size, me=self.me)
        found = tier, self.address, data.hex()
        return NamedDump(*found, self.name) if self.name else Dump(*found)


def is_name(text: str) -> bool:
    """Whether a `--dump`, or the part of a `--load` before its =, names data and gives no address."""
    return ":" not in text.partition("=")[0]


def named_dumps(name: str, named: Sequence[Extent], option: str = "--dump") -> list[Extent]:
    """Local memory has a copy on each ME."""
    if found := [extent for extent in named if extent.name == name.strip()]:
        return found
    names = sorted({extent.name for extent in named if extent.name})
    near = difflib.get_close_matches(name, names, n=_NAMES_SHOWN, cutoff=0)
    expected = (
        "TIER:ADDR:BYTES, such as sram:0x100:64"
        if option == "--dump"
        else "TIER:ADDR=FILE, such as sram:0x100=table.bin"
    )
    raise UsageError(
        f"{option} {name}: expected {expected}" + f", or a name such as {', '.join(near)}" * bool(near)
    )


def named_loads(text: str, named: Sequence[Extent]) -> list[Load]:
    name, _, path = text.partition("=")
    extents = named_dumps(name if path else "", named, "--load")
    data = read_bytes(path, most=min(extent.size for extent in extents))
    return [Load(extent.space, extent.address, data, extent.me) for extent in extents]


def parse_load(text: str, machine: Machine) -> Load:
    try:
        match = re.fullmatch(r"([^:=]+):([^:=]+)=(.+)", text, re.DOTALL)
        if not match:
            raise ValueError("expected TIER:ADDR=FILE, such as sram:0x100=table.bin")
        space = _extent(match[1], match[2], 0, machine).space
        data = read_bytes(match[3], most=len(_spans(space, machine)[0]))
        extent = _extent(match[1], match[2], len(data), machine)
    except ValueError as error:
        raise UsageError(f"--load {text}: {error}") from None
    return Load(extent.space, extent.address, data, extent.me)


def parse_dump(text: str, machine: Machine) -> Extent:
    try:
        return parse_extent(text, machine)
    except ValueError as error:
        raise UsageError(f"--dump {text}: {error}") from None


def parse_extent(text: str, machine: Machine) -> Extent:
    """TIER:ADDR:BYTES. Raises ValueError."""
    if text.count(":") != 2:
        raise ValueError("expected TIER:ADDR:BYTES, such as sram:0x100:64")
    tier, address, size = text.split(":")
    extent = _extent(tier, address, values.size(size), machine)
    if extent.size > LARGEST_DUMP:
        raise ValueError(f"one dump holds at most {LARGEST_DUMP >> 20} MB")
    return extent


def _extent(tier: str, address: str, size: int, machine: Machine) -> Extent:
    match = re.fullmatch(r"(scratch|sram|dram)|local([0-9]{1,2})", tier.strip().lower())
    if not match or int(match[2] or 0) >= ME_COUNT:
        raise ValueError(f"{tier!r} is not a tier; use scratch, sram, dram, or local0 to local{ME_COUNT - 1}")
    space, start = cast(Space, match[1] or "local"), values.size(address)
    spans = _spans(space, machine)
    if not any(start in span and start + size <= span.stop for span in spans):
        held = ", ".join(f"{span.start:#x} to {span.stop - 1:#x}" for span in spans)
        if not any(start in span for span in spans):
            raise ValueError(f"{tier} has no address {start:#x}; it holds addresses {held}")
        raise ValueError(f"{size:,} bytes at {start:#x} do not fit {tier}, which holds addresses {held}")
    return Extent(space, int(match[2] or 0), start, size)


def _spans(space: Space, machine: Machine) -> list[range]:
    if space == "sram":
        starts = (channel << machine.sram.channel_shift for channel in range(machine.sram.channels))
        return [range(start, start + (machine.sram.channel_mb << 20)) for start in starts]
    sizes = {
        "local": 4 * machine.me.local_memory_words,
        "scratch": machine.scratch.size_kb << 10,
        "dram": machine.dram.size_mb << 20,
    }
    return [range(sizes[space])]


def capacity(space: Space, machine: Machine) -> int:
    return sum(map(len, _spans(space, machine)))
