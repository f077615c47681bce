"""Compiling the bare programs that are written in C, and saying where their data went."""

import os
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import cast

from npemu.asm import Image
from npemu.emulator.job import Space
from npemu.errors import UsageError
from npemu.machine import Machine
from npemu.options import Settings
from npemu.result import Placement, Register, Returned, TierFill
from npemu.runner.memory import Extent, capacity, is_name, parse_dump, parse_load

DEFAULT_LEVEL = 2


def is_c(path: str) -> bool:
    return os.path.splitext(path)[1].lower() == ".c"


def returned(register: Register) -> Returned:
    """`main` gives an int, which has a sign."""
    return Returned(register.me, register.thread or 0, register.value - (register.value >> 31 << 32))


class CPrograms:
    def __init__(
        self, target: str | None, paths: Mapping[int, str], settings: Settings, machine: Machine
    ) -> None:
        self.paths = [path for path in dict.fromkeys(paths.values()) if is_c(path)]
        self.defaults: Settings = {"sources": [], "optimize": DEFAULT_LEVEL} if self.paths else {}
        self.placement: list[Placement] = []
        self.named: list[Extent] = []
        self.notes: list[str] = []
        self._mes, self._settings, self._machine = paths, settings, machine
        for name, flag in (("sources", "a second source file"), ("optimize", "-O")):
            if name in settings and not self.paths:
                raise UsageError(f"{flag} is for C, and {target or 'what --program runs'} is microcode")

    def image(self, path: str, peers: Sequence[Image]) -> Image:
        """The memory of its `peers` is taken."""
        from npemu.compiler import Request, compile_program

        settings, machine = self._settings, self._machine
        mes = tuple(me for me, its in self._mes.items() if its == path)
        loads, dumps = settings.get("load", ()), settings.get("dump", ())
        request = Request(
            paths=(path, *settings.get("sources", ())),
            level=settings.get("optimize", DEFAULT_LEVEL),
            defines=settings.get("defines", {}),
            include_dirs=tuple(settings.get("include_dirs", ())),
            threads=settings.get("threads", 1),
            mes=mes,
            kept=tuple(text.partition("=")[0].strip() for text in (*loads, *dumps) if is_name(text)),
            addressed=(
                *(
                    (load.space, load.address + len(load.data))
                    for load in (parse_load(t, machine) for t in loads if not is_name(t))
                ),
                *(
                    (dump.space, dump.address + dump.size)
                    for dump in (parse_dump(t, machine) for t in dumps if not is_name(t))
                ),
            ),
        )
        program, image = compile_program(request, machine, peers)
        self.notes += program.notes
        for datum in program.data:
            if datum.constant and any(text.partition("=")[0].strip() == datum.name for text in loads):
                raise UsageError(
                    f"--load {datum.name}: it is const, so its values may be built into the code"
                )
            placed = Placement(datum.name, datum.tier, datum.size, datum.copies, False)
            self.placement += [placed] * (placed not in self.placement)
            for me in mes if datum.tier == "local" else [0]:
                extent = Extent(
                    cast(Space, datum.tier), me, datum.address, datum.size * datum.copies, datum.name
                )
                self.named += [extent] * (extent not in self.named)
        return image

    def tiers(self) -> list[TierFill]:
        used: Counter[str] = Counter()
        for row in self.placement:
            used[row.tier] += row.bytes * row.copies
        tiers: tuple[Space, ...] = ("local", "scratch", "sram", "dram") if self.paths else ()
        return [TierFill(tier, used[tier], capacity(tier, self._machine)) for tier in tiers]
