"""As much of LLVM's IR as C needs."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import NamedTuple

from npemu.asm.compiled import CType
from npemu.compiler.places import Place


class Type(NamedTuple):
    """An integer or pointer has `bits`. A struct has `members` at `offsets`, and an array one member."""

    size: int
    align: int
    bits: int = 0
    pointer: bool = False
    members: tuple[Type, ...] = ()
    offsets: tuple[int, ...] = ()

    def member(self, index: int) -> tuple[Type, int]:
        """A member, and its offset."""
        if self.offsets:
            return self.members[index], self.offsets[index]
        return self.members[0], index * self.members[0].size

    @property
    def words(self) -> int:
        """The registers that a value takes."""
        return -(-self.bits // 32) + sum(member.words for member in self.members)


def round_up(size: int, unit: int) -> int:
    return -(-size // unit) * unit


def integer(bits: int) -> Type:
    align = min(8, 1 << (round_up(bits, 8) // 8 - 1).bit_length())
    return Type(round_up(round_up(bits, 8) // 8, align), align, bits)


VOID, INT, POINTER = Type(0, 1), integer(32), Type(4, 4, 32, pointer=True)


class Value(NamedTuple):
    """A number, `%local`, `@global`, string of bytes, list of members or constant expression."""

    type: Type
    what: int | str | bytes | tuple[Value, ...] | Instruction


@dataclass(eq=False, slots=True)
class Instruction:
    op: str
    type: Type = VOID
    args: list[Value] = field(default_factory=list)
    """A call's last is what it calls."""
    name: str = ""
    detail: str = ""
    """A comparison's predicate, or the text of inline microcode."""
    numbers: list[int] = field(default_factory=list)
    """An address's offset and the scale of each index; a switch's cases; the path to a member."""
    labels: list[str] = field(default_factory=list)
    """Blocks that it goes to, or that a phi comes from; the constraints of inline microcode."""
    held: Type = VOID
    """What an alloca holds."""
    by_value: dict[int, Type] = field(default_factory=dict)
    """The arguments that point to a struct which the callee must get a copy of."""
    fixed: int | None = None
    """How many of a variadic call's arguments have names."""
    align: int = 1
    volatile: bool = False
    place: Place | None = None

    @property
    def callee(self) -> str:
        """The global that a call names, if it names one."""
        target = self.args[-1].what if self.op == "call" else ""
        return target if isinstance(target, str) and target.startswith("@") else ""


@dataclass(eq=False)
class Function:
    name: str
    result: Type
    parameters: list[Value]
    variadic: bool
    place: Place
    blocks: dict[str, list[Instruction]] = field(default_factory=dict)
    variables: dict[str, str] = field(default_factory=dict)
    """The C variable that a local value is."""
    objects: dict[str, str] = field(default_factory=dict)
    """The C variable that a local value is the address of."""
    types: dict[str, CType] = field(default_factory=dict)
    """Of its C variables."""

    def instructions(self) -> list[Instruction]:
        return [instruction for block in self.blocks.values() for instruction in block]


@dataclass(eq=False)
class Global:
    name: str
    type: Type
    value: Value | None
    constant: bool = False
    per_thread: bool = False
    exported: bool = False
    align: int = 4
    qualifier: str = ""
    place: Place | None = None
    declared: tuple[str, CType] | None = None
    """Its name and type in the C."""
