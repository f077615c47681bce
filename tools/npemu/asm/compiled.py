"""What the C compiler adds to an image, so that the tools above can speak in the C's terms."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

RETURNED = "returned"  # the register in which a C program leaves what its main gave
RETURN_ADDRESS = "return"  # a function's, as a variable
BY_VALUE = "by value"  # names the member of a pointer that stands for a struct parameter


@dataclass(eq=False)
class CType:
    """An array or a pointer has one member, with no name. Sizes and offsets are in bits, for bit-fields."""

    kind: Literal["signed", "unsigned", "pointer", "array", "struct"]
    bits: int
    members: list[tuple[str, int, CType]] = field(default_factory=list, repr=False)


class Variable(NamedTuple):
    name: str
    type: CType
    space: str
    """A tier; `frame`, for an address from its function's stack pointer; or an array of registers."""
    address: int = 0
    thread_bytes: int = 0
    """From one thread's copy to the next, if each has its own."""
    base: str = ""
    """The register to add to `address`, in an algorithm."""


class CFunction(NamedTuple):
    name: str
    frame_bytes: int
    types: dict[str, CType]
    """Of its variables. Those in registers are among the image's symbols, by the same names."""
    in_frame: tuple[Variable, ...]
    spilled: dict[str, int]
    """Words that would be in registers if there were room, with their places in the frame."""


class CWord(NamedTuple):
    """One word of compiled code."""

    text: str
    function: CFunction | None
    framed: bool
    """Whether the stack pointer is on its function's frame just before it."""
    stop: bool
    """Whether a breakpoint on its line stops here."""
    calls: int
    """1 if to reach it is to enter a function, and -1 if it is to come back from one."""
    fault: str
    """What it means to reach it, if the compiler made it illegal."""


class Compiled(NamedTuple):
    words: dict[int, CWord]
    variables: tuple[Variable, ...]
    """Those that last for the whole run."""
    stack: str
    """Its tier."""
    text: str
    """All that the compiler wrote."""
