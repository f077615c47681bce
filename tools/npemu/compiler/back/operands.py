"""Putting memory, a constant or a next-neighbour register in the place of a general register."""

from collections import Counter

from npemu.compiler.back.code import NEIGHBOURS, Block, Cell, Code, Instr, Operand, Pooled, Reg, collide, move

_FURTHEST_SINK = 64  # instructions by which a load may be put off to join its user


def _is_neighbour(operand: Operand | None) -> bool:
    return isinstance(operand, Reg) and operand.bank == NEIGHBOURS


def _is_absolute(operand: Operand | None) -> bool:
    return isinstance(operand, Pooled) or (isinstance(operand, Reg) and operand.outside.startswith("@"))


def takes(instr: Instr, reg: Reg, operand: Operand) -> bool:
    """Whether the instruction can have this operand wherever it has the register."""
    lines = [line for line in instr.lines if reg in line.writes() or reg in line.reads()]
    if isinstance(operand, int):  # only a copy between registers can become an `immed`
        return instr.role == "copy" and not instr.access and isinstance(instr.lines[0].dest, Reg)
    if len(lines) > 1 or instr.role in ("barrier", "call") or instr.detail == "asm":
        return False
    line, access = lines[0], instr.access
    addresses = (access[0].base, access[0].index) if access else ()
    if reg in (*addresses, *line.also_reads) or line.sources.count(reg) > 1:
        return False
    if line.dest is reg and (line.merges or line.words > 1):
        return False
    if isinstance(operand, Cell):
        if line.dest is reg:
            return not access and line is instr.lines[-1] and reg not in line.sources
        return not access and not line.text.startswith("rtn")
    rival = _is_neighbour if _is_neighbour(operand) else _is_absolute
    return not line.narrow and not (reg in line.sources and any(map(rival, line.sources)))


def replaced(instr: Instr, reg: Reg, operand: Operand) -> list[Instr]:
    """The instruction with the operand for the register, by way of another register if need be."""
    if takes(instr, reg, operand):
        if isinstance(operand, int):
            return [move(instr.writes[0], operand, instr.place)]
        return [instr.with_operand(reg, operand)]
    carrier = Reg(reg.variable, brief=True)
    before = [move(carrier, operand, instr.place)] * (reg in instr.reads)
    after = [move(operand, carrier, instr.place)] * (reg in instr.writes)
    return [*before, instr.with_operand(reg, carrier), *after]


def fold(code: Code) -> Code:
    """Let a value that is used once go straight from memory to its user, or from its maker to memory."""
    uses = Counter(reg for instr in code.instrs() for reg in instr.reads)
    writes = Counter(reg for instr in code.instrs() for reg in instr.writes)
    once = {reg for reg in uses if uses[reg] == writes[reg] == 1 and not (reg.outside or reg.seat)}
    return code.rewritten(lambda block: _fold_stores(_fold_loads(block, once), once))


def _fold_loads(block: Block, once: set[Reg]) -> list[Instr]:
    instrs: list[Instr | None] = [*block.instrs]
    loads: dict[Reg, int] = {}
    for at, instr in enumerate(block.instrs):
        for reg in instr.reads:
            if reg in loads and at - loads[reg] <= _FURTHEST_SINK:
                source = block.instrs[loads[reg]].lines[0].sources[0]
                if takes(instr, reg, source) and _may_sink(source, instrs[loads[reg] + 1 : at], instr, reg):
                    instrs[loads[reg]] = None
                    instrs[at] = instr = instr.with_operand(reg, source)
        copied = instr.lines[0].sources[0] if instr is block.instrs[at] and instr.role == "copy" else None
        if (isinstance(copied, Cell) or _is_absolute(copied)) and instr.lines[0].dest in once:
            loads[instr.writes[0]] = at
    return [instr for instr in instrs if instr]


def _may_sink(source: Operand, between: list[Instr | None], user: Instr, reg: Reg) -> bool:
    if not isinstance(source, Cell):
        return True
    narrow = any(line.narrow for line in user.lines if reg in line.sources)
    if narrow and source.tier == "local" and source.offset % 64 >= 32 * source.aligned + 1:
        return False  # it could not step the pointer on, or reach so far from it
    passed = filter(None, between)
    return not any(
        each.is_fence or (each.access and collide(each.access, (source, False))) for each in passed
    )


def _fold_stores(instrs: list[Instr], once: set[Reg]) -> list[Instr]:
    folded: list[Instr] = []
    for instr in instrs:
        if instr.role == "copy" and folded and isinstance(cell := instr.lines[0].dest, Cell):
            value = instr.lines[0].sources[0]
            if (
                isinstance(value, Reg)
                and value in once
                and value in folded[-1].writes
                and takes(folded[-1], value, cell)
            ):
                folded[-1] = folded[-1].with_operand(value, cell)
                continue
        folded.append(instr)
    return folded
