"""The word IR: each value is one 32-bit word, and is assigned once.

add sub and andn or xor      as the ALU has them; andn is a & ~b
field                        a, rotated right by `number`, AND `mask`. Every constant shift is one.
shl shr sar ror              by the low five bits of b
funnel                       the low word of a:b, shifted right by `number`
mul mulhi                    the low or high word of a product. A mul takes `number` bits of b.
addn subn                    on numbers of several words: a's words from the lowest, then b's
part                         result `number` of an addn, subn, call, asm or entry
compare select               compare gives 1 or 0, by the condition `name`, and takes words as addn does
register label status        a register that others own, a function's address, ACTIVE_CTX_STS
get set                      read and write the register or variable `name`
load store                   the word at a + `number`, less the bits of `mask`, in the tier `name`
popcount call asm entry phi
jump branch return fault     the end of a block
"""

from __future__ import annotations

from dataclasses import dataclass, field

from npemu.compiler.places import Place

WORD = 0xFFFFFFFF
EFFECTS = {"set", "store", "call", "entry", "jump", "branch", "return", "fault"}


@dataclass(eq=False, slots=True)
class Op:
    kind: str
    args: tuple[Word, ...] = ()
    number: int = 0
    mask: int = 0
    name: str = ""
    ones: int = WORD
    """The bits that may be 1."""
    place: Place | None = None
    objects: frozenset[str] = frozenset()
    """What a load or store may touch."""
    volatile: bool = False
    blocks: tuple[Block, ...] = ()
    """Where a jump or branch goes, or where a phi's arguments come from."""
    variable: str = ""
    """The C variable that has this value."""
    needed: int = 0
    """The bits that something uses."""


Word = Op | int


@dataclass(eq=False)
class Block:
    name: str
    ops: list[Op] = field(default_factory=list)

    @property
    def successors(self) -> tuple[Block, ...]:
        return self.ops[-1].blocks


@dataclass(eq=False)
class Routine:
    name: str
    place: Place
    blocks: list[Block] = field(default_factory=list)
    frame_bytes: int = 0
    in_frame: dict[str, int] = field(default_factory=dict)
    """Where C's variables are, of those that have a place there."""

    def __str__(self) -> str:
        numbers = {op: f"v{n}" for n, op in enumerate(op for block in self.blocks for op in block.ops)}
        lines = [f"{self.name}:"]
        for block in self.blocks:
            lines.append(f"  {block.name}:")
            for op in block.ops:
                words = [op.name, *(numbers[arg] if isinstance(arg, Op) else hex(arg) for arg in op.args)]
                words += [f"#{op.number}"] * bool(op.number) + [f"&{op.mask:#x}"] * bool(op.mask)
                words += [target.name for target in op.blocks]
                note = f"  // {op.variable}" * bool(op.variable)
                lines.append(f"    {numbers[op]} = {op.kind} {' '.join(filter(None, words))}{note}")
        return "\n".join(lines)


def rotated(value: int, right: int) -> int:
    right %= 32
    return (value >> right | value << 32 - right) & WORD


def ones(word: Word) -> int:
    return word if isinstance(word, int) else word.ones


def low_zeros(value: int) -> int:
    """How many of the lowest bits are 0."""
    return (value & -value).bit_length() - 1 if value else 32


def signed(value: int, bits: int = 32) -> int:
    return value - (value >> bits - 1 << bits)
