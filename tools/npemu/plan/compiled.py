"""An algorithm whose source is C. The compiler turns it into the macros that a `.uc` file would define.

Its own arrays and its stack are placed as tables are. Which of them there are depends on what the compiler
makes of the C, so a first try may come back asking for room.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, cast

from npemu.asm import AssemblyFailedError, Image
from npemu.ciphers import Algorithm, builtin_names
from npemu.ciphers.algorithm import ROUND_KEYS, STACK, OwnData
from npemu.native import microcode_path
from npemu.plan.choices import UNLIMITED, Choices
from npemu.plan.layout import Layout
from npemu.plan.placement import Placed, TableTier
from npemu.plan.refusals import Conflict, NeedsData, Unassembled
from npemu.plan.workload import DRAM_UNIT, MAX_BURST
from npemu.words import listed

if TYPE_CHECKING:
    from npemu.compiler.kernel import Kernel
    from npemu.compiler.middle.homes import Home

_TRIES = 3


def compiled_variant(algorithm: Algorithm, parallel: str | None) -> Algorithm:
    """What `--kernel compiled` runs."""
    if algorithm.is_c:
        return algorithm
    folder = microcode_path() / "c" / "kernels"
    if (
        not (source := folder / f"{algorithm.name}.c").is_file()
        or algorithm.source.parent != microcode_path()
    ):
        names = listed([name for name in builtin_names() if (folder / f"{name}.c").is_file()])
        why = f"--kernel compiled: {algorithm.name} is written only in microcode"
        raise Conflict("kernel", why, advice=f"There is C for {names}.", fix={"kernel": "classic"})
    if parallel and parallel == algorithm.pair_mode:
        why = (
            f"--parallel {parallel} needs code for each ME of a pair, and the C of {algorithm.name} has none"
        )
        raise Conflict("parallel", why, fix={"kernel": "classic"})
    return replace(algorithm, source=source, pair_mode=None, switches=None)


def in_halves(algorithm: Algorithm) -> Algorithm:
    """To the library, a hash's block is what the transfer registers hold. The C joins two of them."""
    return replace(algorithm, block_bytes=min(algorithm.block_bytes, MAX_BURST))


def with_data(algorithm: Algorithm, data: Sequence[OwnData]) -> Algorithm:
    merged = {each.name: each for each in (*algorithm.hints.data, *data)}
    return replace(algorithm, hints=replace(algorithm.hints, data=tuple(merged.values())))


def own_tiers(algorithm: Algorithm, asked: Mapping[str, TableTier]) -> dict[str, TableTier]:
    """A qualifier counts unless `--tables` says otherwise. RDRAM is too coarse to write words to."""
    tiers = {each.name: cast(TableTier, each.tier) for each in algorithm.hints.data if each.tier} | dict(
        asked
    )
    written = (each.name for each in algorithm.hints.data if each.private and not each.tier)
    return tiers | {name: "sram" for name in written if tiers.get(name) == "dram"}


def assemble_c(
    choices: Choices,
    layout: Layout,
    signals: int,
    head: str,
    tail: str,
    name: str,
    assemble: Callable[[str], Image],
) -> Image:
    """Assemble the C's macros between a head and a tail of the library's.

    The assembler must also share the registers between two banks, so the C gets fewer until all fits.
    """
    from npemu.compiler.kernel import Needs, compile_kernel
    from npemu.compiler.setting import FEWEST_REGISTERS

    head += ".final_values off\n"  # they would look like registers in use
    kernel, first_line = _kernel(choices, layout, signals), head.count("\n") + 1

    def attempt(registers: int) -> Image:
        made = compile_kernel(replace(kernel, setting=replace(kernel.setting, registers=registers)))
        if isinstance(made, Needs):
            raise NeedsData(made.data)
        return made.assembled(lambda: assemble(head + made.text + tail), name, first_line)

    empty = assemble(head + _empty_macros(kernel) + tail)
    free = _free_registers(empty, name, first_line + 1) - bool(kernel.stack_bytes)
    for registers in range(free, FEWEST_REGISTERS, -2)[:_TRIES]:
        try:
            return attempt(registers)
        except AssemblyFailedError as failure:
            if (refusal := Unassembled("worker", failure)).too_long or not refusal.short_of_registers:
                raise
    return attempt(max(FEWEST_REGISTERS, free - 2 * _TRIES))


def _empty_macros(kernel: "Kernel") -> str:
    """The one for each block comes first. Its nop sees just what the library keeps in registers meanwhile."""
    bases = [f".use {home.base}" for home in kernel.homes.values() if home.base and home.tier != "registers"]
    lines = [f"#macro {kernel.macros[-1]}(_words)", "nop", *bases, ".set _words", "#endm"]
    lines += [f"#macro {name}(_words)\n#endm" for name in kernel.macros[:-1]]
    return "\n".join([*lines, ""])


def _free_registers(image: Image, file: str, line: int) -> int:
    pc = next(
        pc for pc in range(len(image.words)) if (at := image.source(pc)).line == line and at.file == file
    )
    per_bank = 128 // image.contexts
    general = (each for each in image.registers_at(pc) if each.space in ("gpr_a", "gpr_b"))
    return 2 * per_bank - len({(each.space, each.number % per_bank) for each in general})


def _kernel(choices: Choices, layout: Layout, signals: int) -> "Kernel":
    from npemu.compiler.kernel import Declared, Kernel
    from npemu.compiler.setting import chip_defines, for_debugging, setting_for

    request, algorithm, switches = layout.request, choices.kernel, choices.switches
    mode, budget = request.mode, choices.budgets["main"]
    level = 2 if request.workload.optimize is None else request.workload.optimize
    placed = {each.table: each for each in layout.placement}
    tables = [
        Declared(each.name, each.entries, each.entry_bytes, each.scope == "flow") for each in algorithm.tables
    ]
    tables += [Declared(ROUND_KEYS, keys.entries, 4, False)] if (keys := placed.get(ROUND_KEYS)) else []
    entry_bytes = {each.name: each.entry_bytes for each in tables} | {
        each.name: 4 for each in algorithm.hints.data
    }
    unroll = budget.unroll if "unroll" in switches else 1
    macros = [macro.partition("(")[0] for macro in algorithm.traits.macros]
    setting = replace(
        setting_for(request.machine),
        contexts=choices.contexts,
        neighbours=0
        if mode.table
        else 128 // choices.contexts,  # the modes that authenticate keep their own there
        reads=budget.lookups if "async" in switches else 1,
        signals=signals,
        pointers=2 if algorithm.traits.is_cipher else 1,
        pooled=min(budget.preloads, 64) * ("preload" in switches),
        share_constants="preload" in switches,
        reduce="reduce" in switches,
        burst="burst" in switches,
    )
    return Kernel(
        path=str(algorithm.source),
        level=level,
        macros=(macros[mode.inverse],) if algorithm.kind == "block" else tuple(macros),
        defines=chip_defines(request.machine)
        | {
            "ROUNDS": mode.rounds,
            "KEY_BYTES": request.key_bytes,
            "BLOCK_BYTES": mode.algorithm.block_bytes,
            "DECRYPT": int(mode.inverse),
            "__NPEMU_IV_WORDS": min(4, len(layout.buffers.items[0].iv) // 4),
            "__NPEMU_STATE_WORDS": algorithm.digest_bytes // 4,
        },
        tables=tuple(tables),
        homes={name: _home(placed[name], layout, size) for name, size in entry_bytes.items()},
        stack_bytes=placed[STACK].entries * 4 if STACK in placed else 0,
        keeps_pointer=algorithm.kind == "aead",
        unroll=None if unroll == UNLIMITED else unroll,
        setting=setting if level else for_debugging(setting),
    )


def _home(placed: Placed, layout: Layout, entry_bytes: int) -> "Home":
    from npemu.compiler.middle.homes import Home

    if placed.tier == "registers":
        return Home("registers", base="@_round_key")
    stride = placed.stride * (placed.stride != entry_bytes)
    addresses = layout.bases["main"][placed.table]
    if not (placed.private or placed.mirrored):
        return Home(placed.tier, addresses[0], entry_bytes=entry_bytes, stride=stride)
    align = DRAM_UNIT if placed.tier == "dram" else 4
    if placed.tier == "local":  # every copy's address is known, so an OR can often stand for an add
        align = math.gcd(placed.bytes & -placed.bytes, *addresses)
    return Home(
        placed.tier, base=f"_base_{placed.table}", align=align, entry_bytes=entry_bytes, stride=stride
    )
