"""A program between parsing and encoding: named variables, and statements that refer to them."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

from npemu.asm.preprocess.expression import Number
from npemu.asm.report import Site

# The kinds of variable. A transfer register is two variables, one for each side.
GPR, ABSOLUTE, S_IN, S_OUT, D_IN, D_OUT, NN, SIGNAL = (
    "gpr", "absolute", "s_in", "s_out", "d_in", "d_out", "nn", "signal",
)  # fmt: skip
BANK_A, BANK_B = 0, 1
ALL_BYTES = 0b1111


@dataclass(eq=False, slots=True)
class Scope:
    """The statements from `start` up to `end`, and the outer meanings of the names declared there."""

    opener: str
    site: Site | None
    start: int = 0
    end: int = 1 << 30
    hidden: dict[str, "Name | list[Name] | None"] = field(default_factory=dict)


@dataclass(eq=False, slots=True)
class Name:
    """A declared register or signal, or one element of an array."""

    text: str
    site: Site
    scope: Scope
    read: "Variable | None" = None
    write: "Variable | None" = None
    """The same variable as `read`, except in a transfer register."""
    volatile: bool = False
    exposed: bool = False
    """Its number is used by `&name`, `.addr` or another ME, so all of its webs must share one."""
    always_held: bool = False
    """Another thread may reach it at any time, so it keeps its number even outside its scope."""
    visible: bool = False
    remote: bool = False
    number: int | None = None
    """Set by `.addr`, or by the linker."""
    bank: int | None = None
    paired: bool = False
    before: "Name | None" = None
    after: "Name | None" = None
    """Its neighbours in an `.xfer_order`."""

    @property
    def sides(self) -> list["Variable"]:
        if self.read and self.write and self.read is not self.write:
            return [self.read, self.write]
        return [side] if (side := self.read or self.write) else []

    @property
    def kind(self) -> str:
        side = self.read or self.write
        assert side
        return side.kind

    def xfer_order(self) -> list["Name"]:
        """Every name in its `.xfer_order`, from the first."""
        first = self
        while first.before:
            first = first.before
        names = [first]
        while following := names[-1].after:
            names.append(following)
        return names


@dataclass(eq=False, slots=True)
class Variable:
    name: Name
    kind: str
    only_web: "Web | None" = None
    """Set if it must keep one number throughout."""


class Web:
    """The definitions and uses of a variable that must share one place. A union-find node."""

    __slots__ = ("bank", "number", "paired", "parent", "points", "site", "variable")

    def __init__(self, variable: Variable, site: Site) -> None:
        self.variable, self.site = variable, site
        self.parent: Web | None = None
        self.points = 0  # a bit for each program point at which it occupies its place
        self.number = 0
        self.bank = BANK_A
        self.paired = False

    def root(self) -> "Web":
        web = self
        while web.parent:
            web = web.parent
        if self.parent:
            self.parent = web
        return web

    def join(self, other: "Web") -> "Web":
        kept, merged = self.root(), other.root()
        if kept is not merged:
            merged.parent = kept
            kept.points |= merged.points
        return kept


class Ref:
    """One mention of a variable. One that `may_be_unset` gets no read-before-write warning."""

    __slots__ = ("may_be_unset", "variable", "web")
    web: Web

    def __init__(self, variable: Variable, may_be_unset: bool = False) -> None:
        self.variable, self.may_be_unset = variable, may_be_unset


class SignalRef(NamedTuple):
    """A named signal and which half of its pair (None: as the commands in flight need), or a bare number."""

    ref: Ref | None
    half: int | None = None
    number: int = 0


@dataclass(eq=False, slots=True)
class Transfer:
    """What a command holds until it completes."""

    unit: str
    pulled: list[Ref]
    pushed: list[Ref]
    signal: SignalRef | None
    paired: bool


@dataclass(eq=False, slots=True)
class Control:
    """Where execution goes once an instruction and its defer slots have run."""

    targets: list[Number] = field(default_factory=list)
    falls: bool = True
    defer: int = 0
    kind: int | None = None
    """The kind of branch, or None for a context swap."""
    register: Ref | None = None
    """The register of an `rtn`."""
    returns: bool = False
    table: Number | None = None
    """The base of a `jump`."""
    waits: list[SignalRef] = field(default_factory=list)
    consumes: str = "always"
    """When the waited signals are known to have come: "always", "taken", "fallen" or "never"."""
    pairs: set[Ref] = field(default_factory=set)
    """Those of `waits` that turn out to stand for both halves of a pair."""
    ends: bool = False
    scopes: tuple[Scope, ...] = ()
    """Those that are open where the thread ends."""
    slot_has_label: bool = False
    """A defer slot has a label, so the slots may also run without the branch."""


class Statement:
    """An instruction, or (without `encode`) something that only takes part in the analysis.

    An instruction's `control` is repeated on such a statement after its defer slots, where it takes effect.
    """

    __slots__ = (
        "gpr_pair", "completes", "control", "copies", "defs", "encode", "label", "loads", "pc", "pointers",
        "site", "step", "transfer", "uses", "written_bytes",
    )  # fmt: skip

    def __init__(self, site: Site) -> None:
        self.site = site
        self.pc = 0
        self.step = ""  # its mnemonic, or the token of a mul_step
        self.uses: list[Ref] = []
        self.defs: list[Ref] = []
        self.encode: Callable[[], int] | None = None
        self.gpr_pair: tuple[Ref, Ref] | None = None  # two GPRs that must be in different banks
        self.written_bytes = ALL_BYTES  # if fewer, defs[0] keeps its other bytes
        self.control: Control | None = None
        self.transfer: Transfer | None = None
        self.completes: list[Name] | None = None  # the names that an .io_completed gives
        self.label: Number | None = None  # the code address that it loads
        self.copies = False  # it moves uses[0] to defs[0] unchanged
        self.pointers = 0  # a mask of the pointers (LM0, LM1, T_INDEX) that it goes through
        self.loads = 0  # a mask of those that it writes
