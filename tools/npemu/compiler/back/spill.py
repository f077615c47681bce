"""The stack frame, and other places for the values that got no register."""

from collections.abc import Iterable
from dataclasses import replace

from npemu.compiler.back.code import (
    LARGEST_IMMEDIATE,
    NEIGHBOURS,
    Block,
    Cell,
    Code,
    Instr,
    Line,
    Operand,
    Reg,
    constant,
)
from npemu.compiler.back.constants import constants_of
from npemu.compiler.back.convention import STACK, STACK_LIMIT
from npemu.compiler.back.operands import replaced
from npemu.compiler.front.llvm import round_up
from npemu.compiler.microcode import FAULT
from npemu.compiler.places import Place

OVERFLOW = "stack overflow"


def spill(code: Code, regs: Iterable[Reg], stack: str, has_neighbours: bool) -> Code:
    """A constant is loaded again. Anything else tries a next-neighbour register, and then the frame."""
    constants, frame = constants_of(code), code.frame_bytes
    homes: dict[Reg, Operand] = {}
    for reg in regs:
        if reg in constants:
            homes[reg] = int(constants[reg].detail)
        elif has_neighbours and reg.bank != NEIGHBOURS:
            homes[reg] = Reg(reg.variable, bank=NEIGHBOURS)
        else:
            homes[reg] = Cell(stack, STACK, frame, frozenset([f"spill {frame}"]))
            frame += 4

    def rewrite(instr: Instr) -> list[Instr]:
        reg = next((reg for reg in instr.reads + instr.writes if reg in homes), None)
        if reg is None:
            return [instr]
        if constants.get(reg) is instr:
            return []
        return [each for step in replaced(instr, reg, homes[reg]) for each in rewrite(step)]

    spilt = code.rewritten(lambda block: [each for instr in block.instrs for each in rewrite(instr)])
    named = [
        (reg.variable, home.offset) for reg, home in homes.items() if reg.variable and isinstance(home, Cell)
    ]
    return replace(spilt, frame_bytes=frame, spilled=(*code.spilled, *named))


def frame_bytes(code: Code) -> int:
    return round_up(code.frame_bytes, 8)


def with_frame(code: Code, checked: bool) -> Code:
    """The stack grows down. If `checked`, a function that would pass its end stops the run."""
    size = frame_bytes(code)

    def moved(operator: str, place: Place | None, *then: Line) -> list[Instr]:
        amount = size if size <= LARGEST_IMMEDIATE else Reg(brief=True)
        load = [] if isinstance(amount, int) else [constant(amount, size, place)]
        line = Line(f"alu[{{d}}, {{0}}, {operator}, {{1}}]", STACK, (STACK, amount))
        return [*load, Instr((line, *then), place, "barrier")]

    def rewrite(block: Block) -> list[Instr]:
        *instrs, last = block.instrs
        if block is code.blocks[0]:
            check = [
                Line("alu[--, {0}, -, {1}]", None, (STACK, STACK_LIMIT)),
                Line(f"bge[{{L}}#]\n{FAULT}{OVERFLOW}\n{{L}}#:", words=2),
            ]
            instrs[1:1] = moved("-", code.place, *check * checked)
        if block.targets or last.detail == "fault":
            return [*instrs, last]
        return [*instrs, *moved("+", last.place), last]

    return code.rewritten(rewrite) if size else code
