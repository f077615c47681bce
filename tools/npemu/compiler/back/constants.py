"""Loading each constant as seldom as pays: never, from an absolute register, or else once."""

from collections import Counter

from npemu.compiler.back.code import Block, Code, Instr, Pooled, Reg
from npemu.compiler.back.operands import takes


def constants_of(code: Code) -> dict[Reg, Instr]:
    """The registers that only ever hold one constant, and the load of each. A variable is never one."""
    writes = Counter(reg for instr in code.instrs() for reg in instr.writes)
    loads = (instr for instr in code.instrs() if instr.role == "constant" and instr.writes)
    return {
        reg: load
        for load in loads
        if writes[reg := load.writes[0]] == 1 and not (reg.outside or reg.seat or reg.variable)
    }


def pool(code: Code, pooled: set[int], room: int, runs_often: bool) -> Code:
    """`pooled` holds the program's constants in absolute registers, and gains those most used here."""
    loads = constants_of(code)
    savings: Counter[int] = Counter()
    for block in code.blocks:
        for instr in block.instrs if runs_often or block.depth else ():
            for reg in instr.reads:
                if reg in loads and takes(instr, reg, Pooled(0)):
                    savings[int(loads[reg].detail)] += block.weight * loads[reg].words
    pooled.update(
        [value for value, _ in savings.most_common() if value not in pooled][: max(0, room - len(pooled))]
    )

    def use(instr: Instr) -> Instr:
        for reg in instr.reads:
            if (
                reg in loads
                and (value := int(loads[reg].detail)) in pooled
                and takes(instr, reg, Pooled(value))
            ):
                instr = instr.with_operand(reg, Pooled(value))
        return instr

    code = code.rewritten(lambda block: [*map(use, block.instrs)])
    unused = loads.keys() - {reg for instr in code.instrs() for reg in instr.reads}
    return code.rewritten(lambda block: [each for each in block.instrs if unused.isdisjoint(each.writes)])


def share(code: Code) -> Code:
    """A constant is loaded once for a block, or once for the function if a loop uses it.

    That takes registers, but the allocator gives these up first.
    """
    loads = constants_of(code)
    same: dict[Reg, Reg] = {}
    hoisted: dict[object, Instr] = {}

    def once(block: Block) -> list[Instr]:
        first = hoisted if block.depth else {}
        kept = []
        for instr in block.instrs:
            if instr.role == "constant" and instr.writes and instr.writes[0] in loads:
                same[instr.writes[0]] = first.setdefault(instr.detail, instr).writes[0]
                if block.depth or first[instr.detail] is not instr:
                    continue
            kept.append(instr)
        return kept

    def renamed(instr: Instr) -> Instr:
        if same.keys().isdisjoint(instr.reads):
            return instr
        return instr.changed(
            lambda operand: same.get(operand, operand) if isinstance(operand, Reg) else operand
        )

    code = code.rewritten(once)
    code.blocks[0].instrs[-1:-1] = hoisted.values()
    return code.rewritten(lambda block: [*map(renamed, block.instrs)])
