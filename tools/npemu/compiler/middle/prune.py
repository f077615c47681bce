"""Finding the bits of each value that are used, and dropping the masks and operations that change none."""

from npemu.compiler.graph import loop_depths, postorder
from npemu.compiler.middle.ir import EFFECTS, WORD, Block, Op, Routine, Word, low_zeros, ones, rotated


def prune(routine: Routine) -> None:
    _order_blocks(routine)
    ops = [op for block in routine.blocks for op in block.ops]
    pending = [op for op in ops if op.kind in EFFECTS or op.volatile]
    for op in pending:
        op.needed = WORD
    while pending:
        op = pending.pop()
        for at, arg in enumerate(op.args):
            if isinstance(arg, Op) and (more := _needs(op, at) & ~arg.needed):
                arg.needed |= more
                pending.append(arg)
    for op in ops:
        op.args = tuple(map(_bare, op.args))
    for block in routine.blocks:
        block.ops = [op for op in block.ops if _bare(op) is op]


def _order_blocks(routine: Routine) -> None:
    """Drop what nothing reaches, put each loop's blocks together, and let the likelier way fall through."""
    depths = loop_depths(routine.blocks[0], lambda block: block.successors)

    def exits_first(block: Block) -> list[Block]:
        test = block.ops[-1].args[0] if block.ops[-1].kind == "branch" else 0
        seldom = isinstance(test, Op) and test.kind == "compare" and test.name == "eq"
        likelier_first = block.successors[:: -1 if seldom else 1]
        by_warmth = sorted(likelier_first, key=lambda each: (each.ops[-1].kind == "fault", -depths[each]))
        return by_warmth[::-1]

    routine.blocks = postorder(routine.blocks[:1], exits_first)[::-1]
    reached = set(routine.blocks)
    for phi in (op for block in routine.blocks for op in block.ops if op.kind == "phi"):
        phi.args = tuple(arg for arg, source in zip(phi.args, phi.blocks, strict=True) if source in reached)
        phi.blocks = tuple(source for source in phi.blocks if source in reached)


def _bare(word: Word) -> Word:
    """What may stand for a word, given the bits of it that are used."""
    if isinstance(word, int):
        return word
    if not word.needed or (word.kind == "field" and not word.needed & word.mask):
        return 0
    if word.kind == "field" and not word.number and not word.needed & ~word.mask:
        return _bare(word.args[0])
    return word


def _needs(op: Op, at: int) -> int:
    """The bits of an argument on which the used bits of the result depend."""
    needed, and_below = op.needed, (1 << op.needed.bit_length()) - 1
    match op.kind:
        case "field":
            return rotated(needed & op.mask, -op.number)
        case "andn" if at and isinstance(op.args[0], int):
            return needed & op.args[0]
        case "and" | "andn" | "or" | "xor" | "phi":
            return needed
        case "select":
            return needed if at else WORD
        case "add":
            other = op.args[1 - at]
            exact = isinstance(other, int) or other.kind == "register"  # its low zeros are really there
            no_carry = (1 << low_zeros(ones(other))) - 1 if exact else 0
            return and_below & (needed | ~no_carry)
        case "sub":
            return and_below
        case "mul":
            return and_below & {8: (0xFFFFFF, 0xFF), 16: (0xFFFF, 0xFFFF), 32: (WORD, WORD)}[op.number][at]
        case "shl" | "shr" | "sar" | "ror" if at:
            return 31
        case "funnel":
            return needed << op.number >> 32 * (1 - at) & WORD
        case "load" | "store" if not at and not op.number % 4:
            return WORD & ~op.mask
    return WORD
