"""Why a run cannot be planned. Each refusal is a value: code reads its fields, and only users its message."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from npemu.asm import AssemblyFailedError
from npemu.ciphers.algorithm import OwnData
from npemu.ciphers.forms import Role
from npemu.errors import UsageError

TIER_NAMES = {"local": "local memory", "scratch": "scratch", "sram": "SRAM", "dram": "RDRAM"}


def flag(option: str) -> str:
    return "--" + option.replace("_", "-")


@dataclass(eq=False, kw_only=True)
class Refusal(UsageError):
    """`reason` says what is wrong. `advice` says what to do, and `fix` gives that as options, if it can."""

    advice: str = ""
    fix: Mapping[str, object] = field(default_factory=dict)

    @property
    def reason(self) -> str:
        raise NotImplementedError

    def __str__(self) -> str:
        return f"{self.reason}. {self.advice}" if self.advice else self.reason


@dataclass(eq=False)
class BadValue(Refusal):
    option: str
    value: object
    allowed: str

    @property
    def reason(self) -> str:
        return f"{flag(self.option)} must be {self.allowed}, not {self.value!r}"


@dataclass(eq=False)
class BadLength(Refusal):
    """A key, an IV or an input has a length that breaks a rule."""

    what: str
    length: int
    rule: str

    @property
    def reason(self) -> str:
        return f"{self.what} has {self.length:,} byte{'s' * (self.length != 1)}, but {self.rule}"


@dataclass(eq=False)
class Conflict(Refusal):
    """An option's value is sound, but cannot go with the algorithm, the machine or the other options."""

    option: str
    why: str

    @property
    def reason(self) -> str:
        return self.why


@dataclass(eq=False)
class NoRoom(Refusal):
    contents: Sequence[str]
    needed: int
    tier: str
    free: int

    @property
    def reason(self) -> str:
        verb = "needs" if len(self.contents) == 1 else "need"
        room = f"{self.needed:,} B of {TIER_NAMES[self.tier]}, and {self.free:,} B are free"
        return f"{', '.join(self.contents)} {verb} {room}"


@dataclass(eq=False)
class TablesDoNotFit(Refusal):
    """What `--tables` asks for. The fix keeps as much of it as fits."""

    cause: Refusal

    @property
    def reason(self) -> str:
        return self.cause.reason

    def __str__(self) -> str:
        return f"--tables: {self.reason}. This fits: --tables {self.fix['tables']}"


@dataclass(eq=False)
class UnknownTable(Refusal):
    tables: str  # the value of --tables
    name: str
    known: Sequence[str]

    @property
    def reason(self) -> str:
        known = f"its tables are {', '.join(self.known)}" if self.known else "it has no tables"
        return f"--tables {self.tables}: this algorithm has no table {self.name!r}; {known}"


@dataclass(eq=False)
class NeedsData(Refusal):
    """With these choices, the C has data that the kernel does not list."""

    data: Sequence[OwnData]

    @property
    def reason(self) -> str:
        return f"the C needs room for {', '.join(each.name for each in self.data)}"


@dataclass(eq=False)
class Unassembled(Refusal):
    """The program of one role does not assemble with these choices."""

    role: Role
    failure: AssemblyFailedError

    @property
    def codes(self) -> list[str]:
        return [item.code for item in self.failure.diagnostics if item.severity == "error"]

    @property
    def too_long(self) -> bool:
        return "control-store-full" in self.codes

    @property
    def short_of_registers(self) -> bool:
        return "out-of-registers" in self.codes or "bank-conflict" in self.codes

    @property
    def only_too_large(self) -> bool:
        """Whether a smaller budget could mend all that is wrong."""
        return set(self.codes) <= {"control-store-full", "out-of-registers", "bank-conflict"}

    @property
    def reason(self) -> str:
        if self.only_too_large:
            return "it does not fit in the control store" if self.too_long else "registers run short"
        return next(item.message for item in self.failure.diagnostics if item.severity == "error")
