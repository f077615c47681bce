"""Making one register of the two ends of a copy, unless they ever need to hold different values."""

from collections import defaultdict

from npemu.compiler.back.code import Block, Code, Instr, Operand, Reg
from npemu.compiler.back.constants import constants_of
from npemu.compiler.back.liveness import live_out


def ends_of(instr: Instr) -> tuple[Reg, Reg] | None:
    """The destination and source of a copy between registers."""
    if instr.role == "copy":
        dest, source = instr.lines[0].dest, instr.lines[0].sources[0]
        if isinstance(dest, Reg) and isinstance(source, Reg):
            return dest, source
    return None


def coalesce(code: Code, keep_variables: bool) -> Code:
    """With `keep_variables`, two of C's variables never become one."""
    constants = constants_of(code)
    copies = [
        ends
        for block in sorted(code.blocks, key=lambda block: -block.depth)
        for ends in filter(None, map(ends_of, block.instrs))
        if not any(reg.outside or reg.seat or reg in constants for reg in ends)
    ]
    clashes = _clashes(code, {reg for ends in copies for reg in ends})
    merged: dict[Reg, Reg] = {}

    def find(reg: Reg) -> Reg:
        while reg in merged:
            reg = merged[reg]
        return reg

    for ends in copies:
        kept, gone = sorted(map(find, ends), key=lambda reg: not reg.variable)
        if kept is not gone and gone not in clashes[kept] and not (keep_variables and gone.variable):
            merged[gone] = kept
            clashes[kept] |= clashes[gone]
            for other in clashes.pop(gone):
                clashes[other].add(kept)

    def rename(operand: Operand) -> Operand:
        return find(operand) if isinstance(operand, Reg) else operand

    def rewrite(block: Block) -> list[Instr]:
        instrs = (
            each if merged.keys().isdisjoint(each.reads + each.writes) else each.changed(rename)
            for each in block.instrs
        )
        return [instr for instr in instrs if not (ends := ends_of(instr)) or ends[0] is not ends[1]]

    return code.rewritten(rewrite)


def _clashes(code: Code, regs: set[Reg]) -> dict[Reg, set[Reg]]:
    clashes: dict[Reg, set[Reg]] = defaultdict(set)
    for block, leaving in live_out(code).items():
        live = leaving & regs
        for instr in reversed(block.instrs):
            equal = set(ends_of(instr) or ())
            for line in reversed(instr.lines):
                for written in regs.intersection(line.writes()):
                    live.discard(written)
                    for other in live - equal:
                        clashes[written].add(other)
                        clashes[other].add(written)
                live.update(regs.intersection(line.reads()))
    return clashes
