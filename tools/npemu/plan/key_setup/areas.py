"""Where a key set-up keeps its constants and does its work, and the source that says so."""

import os
import struct
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from npemu.ciphers import Algorithm
from npemu.ciphers.algorithm import RAW_KEY, ROUND_KEYS
from npemu.ciphers.foreign import foreign_code
from npemu.emulator.job import Load, Tier
from npemu.errors import UsageError
from npemu.native import microcode_path
from npemu.plan.layout import Layout
from npemu.plan.placement import Placed
from npemu.plan.refusals import Conflict

_MOST_WORDS = 8  # that one command moves


class CopyForm(NamedTuple):
    """How one trip of a copy stores its entries."""

    tier: str
    stride: int
    entries: int


def is_keyed(algorithm: Algorithm, table: str) -> bool:
    return table == ROUND_KEYS or any(t.name == table and t.scope != "fixed" for t in algorithm.tables)


def runs_of(placed: Placed, tier: str) -> list[tuple[CopyForm, int]]:
    """The forms that copy a whole table to a tier, each with its number of trips."""
    if tier == "registers":
        return [(CopyForm(tier, placed.stride, placed.entries), 1)]
    most = _MOST_WORDS * 4 // max(4, placed.stride)
    trips, rest = divmod(placed.entries, most)
    runs = [(CopyForm(tier, placed.stride, most), trips), (CopyForm(tier, placed.stride, rest), 1)]
    return [(form, count) for form, count in runs if form.entries and count]


class Areas:
    """Takes its room after the kernel's tables have theirs, so that they lie as they do for the host."""

    def __init__(self, algorithm: Algorithm, layout: Layout) -> None:
        setup, workload = algorithm.key_setup, layout.request.workload
        self.keyed = [placed for placed in layout.placement if is_keyed(algorithm, placed.table)]
        if setup is None or not self.keyed:
            why = f"--key-setup: {algorithm.name} has no K and no table that depends on the key"
            raise Conflict("key_setup", why)
        self._algorithm, self._setup, self._workload, self._layout = algorithm, setup, workload, layout
        if workload.barrier == "hardware":
            if layout.space.barrier_taken:
                why = "the chip has one hardware barrier, and another program's key set-up uses it"
                raise Conflict("barrier", why, advice="Use --barrier software.", fix={"barrier": "software"})
            layout.space.barrier_taken = True
        threads = len(layout.buffers.queues)
        self.one_schedule = (
            workload.keys == "shared" and len({item.key for item in layout.buffers.items}) == 1
        )
        shared = self.one_schedule and workload.key_setup == "me-parallel"
        self.parts = min(setup.parts, threads) if shared else 1
        self.forms = list(dict.fromkeys(self._forms()))

        self._counter_tier = self._tier_for(4)
        self._counter = layout.space.take("setup-barrier", self._counter_tier, 4)
        self._entries = {placed.table: placed.entries for placed in self.keyed} | dict(setup.work)
        self.offsets: dict[str, int] = {}
        size = 0
        for name, entries in self._entries.items():
            self.offsets[name], size = size, size + 4 * entries
        self.work_words, count = size // 4, 1 if self.one_schedule else threads
        self.work_tier = self._tier_for(size * count)
        self.work = [layout.space.take("setup-work", self.work_tier, size, turn) for turn in range(count)]
        self._lay_out_constants()

    def source_lines(self) -> list[str]:
        """What goes between the algorithm and the flow's program."""
        return [
            *(f"#define {name} {value}" for name, value in self._defines()),
            "#macro _each_copy_form(action, argument)",
            *(
                f"    action(argument, {number}, _{form.tier.upper()}, {form.stride}, {form.entries})"
                for number, form in enumerate(self.forms)
            ),
            "#endm",
            "#include <lib/setup/entries.uc>",
            *self._include(),
            "#include <lib/setup/prologue.uc>",
        ]

    def notes(self) -> tuple[str, ...]:
        notes = []
        if self._workload.key_setup == "me-parallel" and not self.one_schedule:
            notes.append("With several keys, me-parallel is me: a thread builds a whole schedule.")
        if self._counter_tier != "scratch" and self._workload.barrier == "software":
            notes.append("The tables fill scratch, so the barrier's counter is in SRAM.")
        return tuple(notes)

    def _include(self) -> Iterator[str]:
        """The path is relative, as the folders above may have names that the assembler cannot read."""
        if self._setup.source is None:
            return
        source = Path(self._setup.source)
        if not source.is_file():
            raise UsageError(f"the key set-up of {self._algorithm.name}, {source}, is not a file")
        start = microcode_path() if source.is_relative_to(microcode_path()) else self._algorithm.source.parent
        yield f"#include <{os.path.relpath(source, start)}>"

    def _forms(self) -> Iterator[CopyForm]:
        waiting = self._layout.copied_tables()  # in SRAM, until a thread starts their flow
        for placed in self.keyed:
            for tier in (placed.tier, "sram") if placed in waiting else (placed.tier,):
                yield from (form for form, _ in runs_of(placed, tier))

    def _tier_for(self, size: int) -> Tier:
        return "scratch" if size <= self._layout.space.free("scratch") else "sram"

    def _lay_out_constants(self) -> None:
        with foreign_code(f"the key set-up of {self._algorithm.name}"):
            tables = {
                name: struct.pack(f">{len(words)}I", *words)
                for name, words in self._setup.constants().items()
            }
            self._algorithm.check_setup_names([*tables, *self._setup.work])
        self._fixed_tier = self._tier_for(sum(map(len, tables.values())))
        take = self._layout.space.take
        self.constants = {
            name: Load(self._fixed_tier, take("setup-constants", self._fixed_tier, len(data), turn), data)
            for turn, (name, data) in enumerate(tables.items())
        }

    def _defines(self) -> Iterator[tuple[str, int | str]]:
        yield "SETUP_PARTS", self.parts
        yield "_ONE_SCHEDULE", int(self.one_schedule)
        yield "_HARDWARE_BARRIER", int(self._workload.barrier == "hardware")
        yield "_SETUP_MES", len(self._layout.buffers.threads)
        yield "_COUNTER_AT", self._counter
        yield "_COUNTER_TIER", f"_{self._counter_tier.upper()}"
        yield "_WORK_TIER", f"_{self.work_tier.upper()}"
        yield "_FIXED_TIER", f"_{self._fixed_tier.upper()}"
        tables = [(RAW_KEY, "_RAW_KEY", 0, -(-self._layout.request.key_bytes // 4))]
        tables += [(name, "_FIXED", at.address, len(at.data) // 4) for name, at in self.constants.items()]
        tables += [(name, "_BUILT", self.offsets[name], entries) for name, entries in self._entries.items()]
        for name, kind, address, entries in tables:
            yield f"_SETUP_KIND_{name}", kind
            yield f"_SETUP_AT_{name}", address
            yield f"_SETUP_BITS_{name}", max(1, (entries - 1).bit_length())
