"""Microcode that does not yet have its registers, its order or its addresses."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import count
from typing import Literal, NamedTuple

from npemu.compiler.middle.ir import WORD
from npemu.compiler.places import Place

BANK_A, BANK_B, NEIGHBOURS = range(3)
LARGEST_IMMEDIATE = 255
_numbers = count()


class Seat(NamedTuple):
    """A real register."""

    bank: int
    number: int

    def __str__(self) -> str:
        return f"{('a', 'b', 'n$spill')[self.bank]}{self.number}"


@dataclass(eq=False, slots=True)
class Reg:
    variable: str = ""
    """Its name in C."""
    seat: Seat | None = None
    """Where calls require it to be."""
    outside: str = ""
    """Its name in the microcode, if it is not ours to allocate."""
    bank: int | None = None
    """Where it must be. NEIGHBOURS is for a value that did not get a general register."""
    brief: bool = False
    """It only carries a value to or from the next instruction, so nothing is gained by spilling it."""
    number: int = field(default_factory=_numbers.__next__)

    def __hash__(self) -> int:
        return self.number  # so that sets of registers have the same order in every run

    def __str__(self) -> str:
        return self.outside or str(self.seat or f"{self.variable or 't'}.{self.number}")


@dataclass(frozen=True, slots=True)
class Cell:
    """The word of memory at `base` + `index` + `offset`."""

    tier: str
    base: Reg | None
    offset: int
    objects: frozenset[str]
    """What it may be part of; empty for anything."""
    index: Reg | None = None
    aligned: bool = False
    """The base is a multiple of 64, so that a local-memory pointer on it reaches 16 words."""
    volatile: bool = False
    ragged: bool = False
    """The address's low two bits may hold anything."""
    place: Place | None = None
    """The line that asks for it, which answers for the wait even if another line uses the word."""

    def may_be(self, other: Cell) -> bool:
        if self.volatile and other.volatile:
            return True
        if self.tier != other.tier or (self.objects and other.objects and not self.objects & other.objects):
            return False
        steady = (
            self.base is other.base
            and not (self.index or other.index)
            and (not self.base or self.base.outside)
        )
        return not steady or abs(self.offset - other.offset) < 4

    def __str__(self) -> str:
        return f"{self.tier}({' + '.join(map(str, filter(None, [self.base, self.index, hex(self.offset)])))})"


@dataclass(frozen=True, slots=True)
class Pooled:
    """A constant in an absolute register."""

    value: int


@dataclass(frozen=True, slots=True)
class Pointed:
    """Local memory, through a pointer. The suffix is `[k]`, `++`, `--` or nothing."""

    pointer: int
    suffix: str = ""

    def __str__(self) -> str:
        return f"*l$index{self.pointer}{self.suffix}"


@dataclass(eq=False, slots=True)
class Reading:
    """The transfer registers that one command fills. The scheduler numbers them."""

    words: int
    burst: bool
    paired: bool
    """Its signal is a pair, as RDRAM's are."""
    place: Place | None
    first: int = 0
    signal: str = ""


@dataclass(frozen=True, slots=True)
class Fetched:
    reading: Reading
    word: int

    def __str__(self) -> str:
        return f"${'burst' if self.reading.burst else 'read'}[{self.reading.first + self.word}]"


Operand = Reg | int | str | Cell | Pooled | Pointed | Fetched


class Line(NamedTuple):
    """Text in which {d} is the destination, {0} and {1} are the sources, and {L} is a label of its own."""

    text: str
    dest: Operand | None = None
    sources: tuple[Operand, ...] = ()
    narrow: bool = False
    """It takes no absolute or next-neighbour register, and no ++."""
    merges: bool = False
    """It keeps some or all of the destination's old value."""
    words: int = 1
    also_reads: tuple[Reg, ...] = ()
    also_writes: tuple[Reg, ...] = ()

    def reads(self) -> Iterator[Reg]:
        for operand in (*self.sources, self.dest):
            if isinstance(operand, Cell):
                yield from filter(None, (operand.base, operand.index))
        read = (*self.sources, self.dest) if self.merges else self.sources
        yield from (operand for operand in read if isinstance(operand, Reg))
        yield from self.also_reads

    def writes(self) -> tuple[Reg, ...]:
        return (self.dest, *self.also_writes) if isinstance(self.dest, Reg) else self.also_writes

    def pair(self) -> tuple[Operand | None, ...]:
        """The operands that take the A and B fields."""
        return (
            (self.dest, *self.sources) if self.text.startswith(("ld_field", "rolx", "rorx")) else self.sources
        )

    def changed(self, change: Callable[[Operand], Operand]) -> Line:
        def within(operand: Operand) -> Operand:
            if isinstance(operand := change(operand), Cell):
                base, index = (each and register(each) for each in (operand.base, operand.index))
                return replace(operand, base=base, index=index)
            return operand

        def register(reg: Reg) -> Reg:
            new = change(reg)
            assert isinstance(new, Reg)
            return new

        return self._replace(
            dest=None if self.dest is None else within(self.dest),
            sources=tuple(map(within, self.sources)),
            also_reads=tuple(map(register, self.also_reads)),
            also_writes=tuple(map(register, self.also_writes)),
        )


# plain, copy and constant only compute; choice branches within itself; point loads a local-memory pointer;
# read and write are commands; nothing passes a barrier or a call; exit ends a block.
Role = Literal[
    "plain", "copy", "constant", "choice", "point", "read", "write", "wait", "barrier", "call", "exit"
]


@dataclass(frozen=True, eq=False)
class Instr:
    """Lines that must stay together, because each may use what the one before leaves in the ALU."""

    lines: tuple[Line, ...]
    place: Place | None
    role: Role = "plain"
    detail: int | str = 0
    """A constant's value, the pointer that is loaded, or the function that is called."""
    cell: Cell | None = None
    """The memory that it reads or writes, once its operand no longer says."""
    stores: bool = False
    ragged: bool = False
    """It gives memory an address whose low bits are to be ignored."""

    @cached_property
    def operands(self) -> list[Operand]:
        return [each for line in self.lines for each in (line.dest, *line.sources) if each is not None]

    @cached_property
    def writes(self) -> tuple[Reg, ...]:
        return tuple(dict.fromkeys(reg for line in self.lines for reg in line.writes()))

    @cached_property
    def reads(self) -> tuple[Reg, ...]:
        """Those whose value comes from before."""
        read: dict[Reg, None] = {}
        written: set[Reg] = set()
        for line in self.lines:
            read.update((reg, None) for reg in line.reads() if reg not in written)
            written.update(line.writes())
        return tuple(read)

    @cached_property
    def access(self) -> tuple[Cell, bool] | None:
        """The memory that it touches, and whether it writes there."""
        cell = next((each for each in self.operands if isinstance(each, Cell)), None)
        if cell:
            return cell, self.lines[-1].dest is cell
        return (self.cell, self.stores) if self.cell else None

    @property
    def words(self) -> int:
        return sum(line.words for line in self.lines)

    @property
    def is_fence(self) -> bool:
        return self.role in ("barrier", "call", "exit")

    def changed(self, change: Callable[[Operand], Operand]) -> Instr:
        return replace(self, lines=tuple(line.changed(change) for line in self.lines))

    def with_operand(self, old: Operand, new: Operand) -> Instr:
        return self.changed(lambda operand: new if operand is old else operand)

    def __str__(self) -> str:
        return "; ".join(line.text.format(*line.sources, d=line.dest, L="L") for line in self.lines).replace(
            "\n", "; "
        )


def collide(first: tuple[Cell, bool], second: tuple[Cell, bool]) -> bool:
    """Whether two accesses must keep their order."""
    return (first[1] or second[1] or (first[0].volatile and second[0].volatile)) and first[0].may_be(
        second[0]
    )


def move(dest: Operand, source: Operand, place: Place | None) -> Instr:
    if isinstance(source, int):
        return constant(dest, source, place)
    return Instr((Line("alu[{d}, --, B, {0}]", dest, (source,)),), place, "copy")


def constant(dest: Operand, value: int, place: Place | None) -> Instr:
    """An `immed` holds 16 bits, which it can shift or fill out with ones. Any other word takes two."""
    value &= WORD
    for shift in (0, 8, 16):
        if value == value & 0xFFFF << shift or (not shift and value >= 0xFFFF0000):
            text = f"immed[{{d}}, {number(value >> shift)}{f', <<{shift}' * bool(shift)}]"
            return Instr((Line(text, dest),), place, "constant", value)
    text = f"immed[{{d}}, {number(value & 0xFFFF)}]\nimmed_w1[{{d}}, {number(value >> 16)}]"
    return Instr((Line(text, dest, narrow=True, words=2),), place, "constant", value)


def number(value: int) -> str:
    return str(value) if value < 128 else hex(value)


@dataclass(eq=False)
class Block:
    """It ends with an `exit`, which sets the flags for `condition` if there are two targets."""

    name: str
    depth: int
    instrs: list[Instr] = field(default_factory=list)
    targets: tuple[Block, ...] = ()
    condition: str = ""

    @property
    def weight(self) -> int:
        """A guess at how often it runs."""
        return int(8 ** min(self.depth, 4))


@dataclass(eq=False)
class Code:
    name: str
    place: Place
    blocks: list[Block]
    frame_bytes: int
    spilled: tuple[tuple[str, int], ...] = ()
    """The variables that got no register, and their places in the frame."""

    def instrs(self) -> Iterator[Instr]:
        return (instr for block in self.blocks for instr in block.instrs)

    def rewritten(self, rewrite: Callable[[Block], list[Instr]]) -> Code:
        """A copy, with other instructions in each block."""
        blocks = {block: replace(block, instrs=rewrite(block)) for block in self.blocks}
        for block in blocks.values():
            block.targets = tuple(blocks[target] for target in block.targets)
        return replace(self, blocks=list(blocks.values()))

    def __str__(self) -> str:
        lines = [f"{self.name}:"]
        for block in self.blocks:
            lines += [f"  {block.name}:", *(f"    {instr}" for instr in block.instrs if instr.words)]
            lines += [
                f"    {block.condition or 'to'} {' else '.join(each.name for each in block.targets)}"
            ] * bool(block.targets)
        return "\n".join(lines)
