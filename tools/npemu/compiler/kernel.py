"""Compiling an algorithm's C to the macros that the library asks of a `.uc` file."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

from npemu.ciphers.algorithm import OwnData
from npemu.compiler.cache import cached
from npemu.compiler.front import clang
from npemu.compiler.microcode import Microcode
from npemu.compiler.middle.homes import Home
from npemu.compiler.setting import Setting


class Declared(NamedTuple):
    """A table of the Python module, or the round keys."""

    name: str
    entries: int
    entry_bytes: int
    writable: bool


@dataclass(frozen=True)
class Kernel:
    """An algorithm's C, in one run."""

    path: str
    level: int
    macros: tuple[str, ...]
    """Those that the run calls, by name. The last runs for every block."""
    defines: Mapping[str, object]
    tables: tuple[Declared, ...]
    homes: Mapping[str, Home]
    """Of those tables, and of the C's own data."""
    stack_bytes: int
    keeps_pointer: bool
    """Whether the library expects local memory's pointer 0 to stay where it is."""
    unroll: int | None
    """The most copies of a loop's body, or None for all."""
    setting: Setting


class Needs(NamedTuple):
    """Data that the C has, and the run does not yet have a place for."""

    data: tuple[OwnData, ...]


def compile_kernel(kernel: Kernel) -> Microcode | Needs:
    declarations = [
        f"extern {'const ' * (not writable)}uint{8 * entry_bytes}_t {name}[{entries}];"
        for name, entries, entry_bytes, writable in kernel.tables
    ]
    before = "\n".join(["#include <npemu/algorithm.h>", *declarations])
    defines = {**kernel.defines, **{f"__NPEMU_RUNS_{macro}": 1 for macro in kernel.macros}}
    unit = clang.translate([kernel.path], kernel.level, defines, (), before, "#include <npemu/entries.h>")

    def build() -> Microcode | Needs:
        from npemu.compiler.macros import build

        return build(unit, kernel)

    made = cached(kernel, build, unit)
    return made if isinstance(made, Needs) else replace(made, warnings=unit.warnings, files=unit.files)
