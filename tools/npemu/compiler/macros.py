"""Putting an algorithm's macros together: its own data, its registers and its functions."""

import re
from collections.abc import Iterator
from dataclasses import replace

from npemu.asm.compiled import CType, Variable
from npemu.ciphers.algorithm import STACK, OwnData
from npemu.compiler.back.code import NEIGHBOURS
from npemu.compiler.back.convention import label_of
from npemu.compiler.back.emit import pooled_name
from npemu.compiler.back.inline import beside
from npemu.compiler.front import clang
from npemu.compiler.front.llvm import Instruction, round_up
from npemu.compiler.front.module import Module, unsupported
from npemu.compiler.front.screen import screen
from npemu.compiler.graph import postorder
from npemu.compiler.kernel import Kernel, Needs
from npemu.compiler.microcode import Microcode, Row
from npemu.compiler.middle.data import Object, initial_words, objects_of, variable_at, variables_of
from npemu.compiler.middle.homes import MESSAGE, Home
from npemu.compiler.middle.lower import World
from npemu.compiler.middle.pointers import Pointers
from npemu.compiler.middle.runtime import runtime
from npemu.compiler.middle.whole import INTRINSICS, Whole, names_in
from npemu.compiler.passes import BackEnd
from npemu.compiler.places import Place, refusal
from npemu.compiler.setting import FEWEST_REGISTERS

_ARGUMENT = "_words"  # every macro's: the block, the IV or the state
_GIVEN = {
    "@__npemu_words": Home("registers", base=_ARGUMENT),
    "@__npemu_message": Home("local", base=MESSAGE, align=64),
}
_STATE_WORDS = 12  # of static variables that may live in registers
_SLACK_WORDS = 4  # since a stack takes registers of its own, and so may need to be larger still
_WRITTEN_OUT = clang.Appetite(inline=2000, unroll=8000)


def build(unit: clang.Unit, kernel: Kernel) -> Microcode | Needs:
    entries = [f"@__npemu_{name}" for name in kernel.macros]
    whole = _optimised(unit, kernel, entries)
    homes = _GIVEN | {f"@{name}": home for name, home in kernel.homes.items()}
    declared = {*_GIVEN, *(f"@{table.name}" for table in kernel.tables)}
    own = [datum for datum in objects_of(whole) if datum.key not in declared]
    held = _held_in_registers(whole, own)
    for datum in own:
        if datum in held:
            homes[datum.key] = Home("registers", base=f"_static_{_table_name(datum)}")
        elif _table_name(datum) in kernel.homes:
            homes[datum.key] = kernel.homes[_table_name(datum)]
    if missing := [datum for datum in own if datum.key not in homes]:
        return Needs(
            tuple(OwnData(_table_name(each), _words(each), not each.constant, each.tier) for each in missing)
        )
    setting = beside(kernel.setting, whole.inline_microcode())
    setting = replace(
        setting, registers=max(FEWEST_REGISTERS, setting.registers - sum(len(_words(each)) for each in held))
    )
    stack = kernel.homes.get(STACK, Home("local"))
    back_end = BackEnd(World(whole, Pointers(whole), homes, stack.tier, setting), kernel.level, entries)
    back_end.compile(entries)
    if (needed := max(back_end.functions[entry].stack_bytes for entry in entries)) > kernel.stack_bytes:
        return Needs((OwnData(STACK, (0,) * (needed // 4 + _SLACK_WORDS), private=True),))
    macros = [row for entry in entries for row in _macro(entry, back_end, stack, kernel)]
    return Microcode(
        (*map(Row, _declarations(back_end, macros, held, homes)), *macros),
        (*variables_of(own, homes), *_tables(kernel)),
        stack.tier,
    )


def _tables(kernel: Kernel) -> Iterator[Variable]:
    """For the debugger, which cannot show one whose entries have been spread out."""
    for name, entries, entry_bytes, _ in kernel.tables:
        if not kernel.homes[name].stride:
            entry = CType("unsigned", 8 * entry_bytes)
            yield variable_at(
                name, CType("array", entries * entry.bits, [("", 0, entry)]), kernel.homes[name]
            )


def _optimised(unit: clang.Unit, kernel: Kernel, entries: list[str]) -> Whole:
    module = Module(unit.text)
    for macro in kernel.macros:
        if f"@{macro}" not in module.bodies:
            raise refusal(
                "undefined", f"there is no function {macro}", Place(kernel.path, 1), "see docs/c.md"
            )
    screen(
        module,
        entries,
        [*runtime().bodies, *INTRINSICS, *_GIVEN, *(f"@{each.name}" for each in kernel.tables)],
    )
    if kernel.level:
        text = unit.text if kernel.setting.reduce else _with_real_multiplies(unit.text)
        module = Module(clang.optimise(text, _appetite(kernel), tuple(entries)))
    whole = Whole(module, runtime(), entries)
    for name in sorted(whole.address_taken | whole.recursive()):
        raise unsupported(
            "in an algorithm, recursion or a pointer to a function", whole.functions[name].place
        )
    return whole


def _appetite(kernel: Kernel) -> clang.Appetite:
    if kernel.level == 1:
        return clang.SMALL
    if kernel.unroll is None:
        return _WRITTEN_OUT
    return clang.FAST._replace(copies=kernel.unroll) if kernel.unroll > 1 else clang.FAST._replace(unroll=0)


def _with_real_multiplies(text: str) -> str:
    """The optimiser would make shifts of multiplies by powers of two, unless it cannot tell what they are."""

    def hidden(match: re.Match[str]) -> str:
        is_power = any(factor.isdigit() and int(factor).bit_count() == 1 for factor in match.groups())
        return f"= call i32 @__npemu_multiply(i32 {match[1]}, i32 {match[2]})" if is_power else match[0]

    declaration = "\ndeclare i32 @__npemu_multiply(i32, i32) nounwind willreturn memory(none)\n"
    return re.sub(r"= mul (?:n[us]w )*i32 ([^ ,]+), ([^ ,\n]+)", hidden, text) + declaration


def _table_name(datum: Object) -> str:
    name = re.sub(r"\W", "_", datum.key[1:], flags=re.ASCII).strip("_")
    return f"{name}_" if name == STACK else name


def _words(datum: Object) -> tuple[int, ...]:
    def no_pointer(name: str) -> int:
        raise unsupported("in an algorithm, a pointer as an initial value", datum.place)

    words = initial_words(datum, no_pointer)
    return tuple(int(words.get(offset, 0)) for offset in range(0, round_up(datum.size, 4), 4))


def _held_in_registers(whole: Whole, own: list[Object]) -> list[Object]:
    """The small variables that are only ever read and written at fixed places."""
    indexed: set[str] = set()
    for instruction in (each for function in whole.functions.values() for each in function.instructions()):
        args = instruction.args
        if instruction.op in ("load", "store"):
            address = args[-1].what
            fixed = isinstance(address, str) or (isinstance(address, Instruction) and address.op == "address")
            args = args[:-1] if fixed else args
        indexed.update(names_in(args))
    held: list[Object] = []
    for datum in sorted(own, key=lambda datum: datum.size):
        fits = sum(round_up(each.size, 4) for each in (*held, datum)) <= 4 * _STATE_WORDS
        if (
            fits
            and datum.key in whole.data
            and datum.key not in indexed
            and not (datum.constant or datum.tier)
        ):
            held.append(datum)
    return held


def _declarations(
    back_end: BackEnd, macros: list[Row], held: list[Object], homes: dict[str, Home]
) -> Iterator[str]:
    for datum in held:
        name, words = homes[datum.key].base, _words(datum)
        yield from (f".reg {name}[{len(words)}]", f".init {name} {', '.join(map(hex, words))}")
    for value, bank in back_end.emitter.pooled:
        yield from (
            f".reg global volatile {pooled_name(value, bank)}",
            f".init {pooled_name(value, bank)} {value:#x}",
        )
    if any(seat.bank == NEIGHBOURS for seat in back_end.emitter.seats):
        yield ".init_nn_mode self"
    yield from back_end.emitter.transfer_declarations(macros)


def _macro(entry: str, back_end: BackEnd, stack: Home, kernel: Kernel) -> Iterator[Row]:
    """The functions that it calls are written after it, and jumped over."""
    *called, main = (back_end.functions[name] for name in postorder([entry], back_end.calls.__getitem__))
    yield Row(f"#macro {entry.removeprefix('@__npemu_')}({_ARGUMENT})")
    yield Row(".begin")
    yield Row(f"    .reg sp {' '.join(map(str, sorted(back_end.emitter.seats)))}")
    if main.stack_bytes:
        yield Row(f"    load_constant(sp, {kernel.stack_bytes})")
        yield Row(f"    alu[sp, sp, +, {stack.base}]")
    if kernel.keeps_pointer:
        yield from map(Row, ("    .reg _kept", "    local_csr_rd[ACTIVE_LM_ADDR_0]", "    immed[_kept, 0]"))
    yield from main.rows
    if called:
        past = label_of(entry + "__past")
        yield Row(f"    br[{past}]")
        yield from (row for function in called for row in function.rows)
        yield Row(f"{past}:")
    if kernel.keeps_pointer:
        yield from map(Row, ("    local_csr_wr[ACTIVE_LM_ADDR_0, _kept]", "    _nops(_CSR_DELAY)"))
    yield from map(Row, (".end", "#endm"))
