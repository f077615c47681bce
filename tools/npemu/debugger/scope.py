"""What one thread can see at this cycle: its registers by their source names, and the memories."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple, cast

from npemu.asm import Image
from npemu.asm.image import Symbol
from npemu.asm.spelling import closest
from npemu.debugger.code import declared_spelling, substitute
from npemu.debugger.timeline import Thread, Timeline
from npemu.emulator import ME_COUNT, Space
from npemu.errors import UsageError

TIERS = ("scratch", "sram", "dram")
CHIP_SPACES = (*TIERS, "rbuf", "tbuf")
ENGINE_SPACES = ("local", "gpr_a", "gpr_b", "s_in", "s_out", "d_in", "d_out", "nn")
SPACE = re.compile(rf"({'|'.join(CHIP_SPACES)})|({'|'.join(ENGINE_SPACES)})([0-9]{{0,2}})")
OWN_NAMES = ("pc", "cycle", "me", "thread")
"""What an expression may name beside the program's own names."""

_FILES = {"gpr_a": "A", "gpr_b": "B", "nn": "next-neighbour "}
_FILES |= {"s_in": "S read ", "s_out": "S write ", "d_in": "D read ", "d_out": "D write "}


class Reading(NamedTuple):
    """A name's value. One that is not `live` is what was left in its last register."""

    name: str
    value: int
    place: str
    live: bool


def side(symbol: Symbol) -> str:
    """A transfer register's name stands for two registers: `.in` and `.out`."""
    half = symbol.space.rpartition("_")[2]
    return f".{half}" if half in ("in", "out") else ""


def nearest(word: str, choices: Iterable[str]) -> str:
    close = closest(word, choices, cutoff=0.6)
    return f"; did you mean {close}?" if close else ""


@dataclass(frozen=True)
class Scope:
    timeline: Timeline
    image: Image
    thread: Thread
    arguments: Mapping[str, str] = field(default_factory=dict)
    """What the parameters of the macro at hand stand for."""

    @property
    def pc(self) -> int:
        """The next word that the thread will execute."""
        return self.timeline.context(self.thread)["pc"]

    def spelling(self, name: str) -> str:
        """A register, region or label as the program declares it. The exact spelling wins."""
        stem, bracket, index = name.partition("[")
        if stem.removeprefix("$") in OWN_NAMES:
            return name
        known = [symbol.name.partition("[")[0] for symbol in self.image.registers]
        known += [region for region, *_ in self.regions()] + [f"{label}#" for label in self.image.labels]
        return declared_spelling(stem, known) + bracket + index

    def symbols(self, name: str) -> list[Symbol]:
        """Every place that a register, one side of it, or a whole array ever has."""
        half = next((half for half in (".in", ".out") if name.endswith(half)), "")
        base = self.spelling(substitute(name.removesuffix(half), self.arguments))
        return [
            symbol
            for symbol in self.image.registers
            if base in (symbol.name, symbol.name.partition("[")[0]) and half in ("", side(symbol))
        ]

    def unknown(self, name: str) -> UsageError:
        if (meant := substitute(name, self.arguments)) != name:
            return UsageError(f"{name} stands for {meant} here, which is not the name of a register")
        hint = nearest(name, {symbol.name for symbol in self.image.registers})
        return UsageError(f"the program on ME {self.thread.me} uses no register named {name}{hint}")

    def live(self) -> list[Symbol]:
        ended = not self.timeline.is_alive(self.thread)
        return self.image.final_registers(self.pc) if ended else self.image.registers_at(self.pc)

    def readings(self, symbols: Iterable[Symbol]) -> list[Reading]:
        """The values that can be known here, in order of name."""
        live = self.live()
        by_name: dict[tuple[str, str], list[Symbol]] = {}
        for symbol in symbols:
            by_name.setdefault((symbol.name, side(symbol)), []).append(symbol)
        readings = []
        for (name, half), places in sorted(by_name.items(), key=lambda item: _natural(item[0])):
            current = [symbol for symbol in places if symbol in live]
            for symbol in current or self._left_behind(places, live):
                cell = symbol.cell(self.thread.context)
                value = int.from_bytes(self.read(symbol.space, 4 * cell, 4))
                readings.append(Reading(name + half, value, f"{_FILES[symbol.space]}{cell}", bool(current)))
        return readings

    def _left_behind(self, places: list[Symbol], live: list[Symbol]) -> list[Symbol]:
        """The place that a dead name had last, unless another name has had it since."""
        pc, context = self.pc, self.thread.context

        def last_held(symbol: Symbol) -> int:
            return max((end for start, end in symbol.ranges if start <= pc), default=-1)

        last = max(places, key=last_held)
        cell = (last.space, last.cell(context))
        rivals = [s for s in self.image.registers if s != last and (s.space, s.cell(context)) == cell]
        taken = any(rival in live or last_held(rival) > last_held(last) for rival in rivals)
        return [] if taken else [last]

    def read(self, space: str, address: int, size: int) -> bytes:
        name, me = self.space(space)
        return self.timeline.session.read(name, address, size, me=me)

    def space(self, text: str) -> tuple[Space, int]:
        """A memory and its ME: `local3` is ME 3's, and `local` this thread's."""
        match = SPACE.fullmatch(text.lower())
        if not match or int(match[3] or 0) >= ME_COUNT:
            raise UsageError(
                f"{text} is not a memory; use scratch, sram, dram, local, or local0 to local{ME_COUNT - 1}"
            )
        return cast(Space, match[1] or match[2]), int(match[3] or self.thread.me)

    def regions(self) -> list[tuple[str, str, int, int]]:
        """(name, memory, address, bytes) of an algorithm's tables and buffers, and of reserved memory."""
        return [*_planned_regions(self.timeline), *self.image.blocks]


@lru_cache(maxsize=1)  # a breakpoint's condition asks at every hit
def _planned_regions(timeline: Timeline) -> list[tuple[str, str, int, int]]:
    """Ranges of one name, such as the flows' inputs, count as one in each memory or SRAM channel."""
    extents: dict[tuple[str, str, int], tuple[int, int]] = {}
    shift = timeline.job.machine.sram.channel_shift
    for each in timeline.job.regions:
        name = re.sub(r"\W|^(?=[0-9])", "_", each.name)  # as an expression can spell it: aes:K is aes_K
        key = name, each.tier, each.address >> shift if each.tier == "sram" else 0
        start, end = extents.get(key, (each.address, 0))
        extents[key] = min(start, each.address), max(end, each.address + each.size)
    return [(name, tier, start, end - start) for (name, tier, _), (start, end) in extents.items()]


def _natural(key: tuple[str, str]) -> tuple[str, str]:
    return re.sub(r"[0-9]+", lambda digits: digits[0].zfill(4), key[0]), key[1]
