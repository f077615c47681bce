"""Reading one instruction's operands, and placing them in the A, B and destination fields."""

from collections.abc import Mapping
from typing import NamedTuple, TypeVar

from npemu.asm.isa import INDEXED, LM0, LM1, T_INDEX, Form
from npemu.asm.parse.model import (
    ABSOLUTE,
    BANK_A,
    BANK_B,
    D_IN,
    D_OUT,
    GPR,
    NN,
    S_IN,
    S_OUT,
    Name,
    Ref,
    SignalRef,
    Statement,
)
from npemu.asm.parse.symbols import Symbols
from npemu.asm.preprocess.expression import Number, constant, number
from npemu.asm.preprocess.lexer import Tokens, spell, split
from npemu.asm.report import SourceError, suggest

T = TypeVar("T")

# Two sources of one class cannot meet in an instruction. For GPRs, the class is the bank.
GPRS, CONSTANTS, TRANSFERS, LOCALS, NEIGHBOURS, NOTHING = (
    "GPRs",
    "constants",
    "transfer registers",
    "local memory operands",
    "next-neighbour registers",
    "--",
)
# For each kind of register: its class, and its base code in 10-bit and 8-bit fields.
_REGISTERS = {
    GPR: (GPRS, 0x000, 0x00),
    ABSOLUTE: (GPRS, 0x080, None),
    S_IN: (TRANSFERS, 0x180, 0x80),
    S_OUT: (TRANSFERS, 0x180, 0x80),
    D_IN: (TRANSFERS, 0x1C0, 0xC0),
    D_OUT: (TRANSFERS, 0x1C0, 0xC0),
    NN: (NEIGHBOURS, 0x280, None),
}
_BYTE_HINT = "load it into a register first: immed holds 16 bits, and immed_w0 with immed_w1 hold 32"


class Operand(NamedTuple):
    """A field's code is `base`, plus the register's number or the constant."""

    group: str
    text: str
    base: int = 0
    ref: Ref | None = None
    value: Number = 0

    def bank(self) -> int | None:
        return self.ref.web.bank if self.ref and self.group == GPRS else None

    def code(self, narrow: bool = False) -> int:
        """In a narrow field, a constant's bit 7 comes back as bit 8."""
        if self.ref:
            return self.base + self.ref.web.number
        if self.group not in (CONSTANTS, NOTHING):
            return self.base
        value = self.value if isinstance(self.value, int) else self.value()
        return 0x20 | value & 0x1F | (value & 0xE0) << 1 if narrow else 0x300 + value


NONE = Operand(NOTHING, "--")


def immediate(value: Number) -> Operand:
    return Operand(CONSTANTS, "a constant", value=value)


def fields(a: Operand, b: Operand, narrow: bool = False) -> tuple[int, bool]:
    """Bits 19:0 for two sources, and whether they had to be swapped to suit their banks."""
    swap = a.bank() == BANK_B or b.bank() == BANK_A
    if swap:
        a, b = b, a
    low, high = 0 if a is NONE else a.code(narrow), b.code(narrow)
    if narrow:
        return low & 0xFF | (high & 0xFF) << 10 | ((low | high) >> 8) << 18, swap
    return low | high << 10, swap


def destination(dest: Operand, narrow: bool = False) -> int:
    """The destination field and the bank bit of the ALU and shift groups."""
    return (dest.code(narrow) & (0xFF if narrow else 0x3FF)) << 20 | (dest.bank() == BANK_B) << 36


class Operands:
    """The text of one instruction, and the statement that is being built from it."""

    def __init__(
        self,
        form: Form,
        items: list[Tokens],
        options: dict[str, list[Tokens]],
        statement: Statement,
        symbols: Symbols,
        contexts: int,
    ) -> None:
        self.form, self.items, self.statement = form, items, statement
        self.symbols, self.contexts = symbols, contexts
        self.options = options  # the tokens after the bracket; a shape removes those that it takes
        self.problems: list[SourceError] = []
        self.needs: list[tuple[str, str, str]] = []  # (machine switch, what needs it, the token to show)

    def word(self, at: int) -> str:
        return "".join(self.items[at]).replace(" ", "").upper()

    def choice(self, at: int, table: Mapping[str, T], what: str, lower: bool = False) -> T:
        word = self.word(at).lower() if lower else self.word(at)
        if word not in table:
            listed = f"use one of {', '.join(table)}" if len(table) < 32 else "see the instruction reference"
            message = f"{spell(self.items[at]).strip()} is not {what}"
            raise SourceError("operand", message, suggest(word, table, listed), self.items[at][0])
        return table[word]

    def flag(self, name: str) -> bool:
        arguments = self.options.pop(name, None)
        if arguments:
            raise SourceError("token", f"{name} takes no argument", f"write just {name}", name)
        return arguments is not None

    def argument(self, name: str) -> Tokens | None:
        """The one argument of a token such as `defer[2]`, if the token is there."""
        arguments = self.options.pop(name, None)
        if arguments is not None and (len(arguments) != 1 or not arguments[0]):
            raise SourceError("token", f"{name} takes one argument", f"write {name}[...]", name)
        return arguments[0] if arguments else None

    def constant(self, tokens: Tokens, low: int, high: int, what: str, hint: str = "") -> int:
        return _within(constant(tokens, self.symbols), tokens, low, high, what, hint)

    def number(self, tokens: Tokens, low: int, high: int, what: str, hint: str = "") -> Number:
        """A constant that may depend on labels or allocation, in which case its range is checked then."""
        value = number(tokens, self.symbols)
        if isinstance(value, int):
            return _within(value, tokens, low, high, what, hint)
        return lambda: _within(value(), tokens, low, high, what, hint)

    def source(self, at: int, narrow: bool = False, largest: int = 255, optional: bool = False) -> Operand:
        """A bad operand is noted rather than raised, so that the others are checked too."""
        tokens = self.items[at]
        try:
            if tokens == ["--"]:
                if not optional:
                    raise SourceError(
                        "operand", "this operand cannot be --", "give a register or a constant", "--"
                    )
                return NONE
            if len(tokens) == 1 and tokens[0][0] in "'\"":
                hint = "write a register's name without quotes, and a character as its number"
                raise SourceError("operand", f"{tokens[0]} is text, not an operand", hint, tokens[0])
            if not self.symbols.is_register(tokens):
                value = self.number(tokens, 0, largest, f"a constant in {self.form.mnemonic}", _BYTE_HINT)
                return Operand(CONSTANTS, spell(tokens), value=value)
            operand = self._register(tokens, narrow, False)
        except SourceError as problem:
            self.problems.append(problem)
            return NONE
        if operand.ref:
            self.statement.uses.append(operand.ref)
        return operand

    def dest(self, at: int, narrow: bool = False) -> Operand:
        tokens = self.items[at]
        if tokens == ["--"]:
            return NONE
        try:
            if not self.symbols.is_register(tokens):
                hint = "the destination comes first, and is a register or --"
                raise SourceError("operand", f"cannot write to {spell(tokens)}", hint, tokens[0])
            operand = self._register(tokens, narrow, True)
        except SourceError as problem:
            self.problems.append(problem)
            return NONE
        if operand.ref:
            self.statement.defs.append(operand.ref)
        return operand

    def merged_dest(self, at: int, written_bytes: int, narrow: bool = False) -> Operand:
        """A destination that keeps its other bytes."""
        dest = self.dest(at, narrow)
        if dest.group in (TRANSFERS, NEIGHBOURS):
            message = f"{self.form.mnemonic} reads its destination, and {dest.text} does not read back"
            hint = "build the value in a GPR, then copy it with alu"
            raise SourceError("operand", message, hint, self.items[at][0])
        self.statement.written_bytes = written_bytes
        return dest

    def together(self, a: Operand, b: Operand) -> None:
        """Apply the rule for two operands that share the A and B fields."""
        if a.group != b.group or a is NONE:
            return
        if a.ref and b.ref and a.group == GPRS:
            self.statement.gpr_pair = (a.ref, b.ref)
            return
        message = f"one instruction cannot take two {a.group} ({a.text} and {b.text})"
        raise SourceError("operand-pair", message, "move one of them to a GPR first", b.text)

    def _register(self, tokens: Tokens, narrow: bool, writing: bool) -> Operand:
        if tokens[0] == "*":
            return self._indexed(tokens, narrow, writing)
        entry = self.symbols.visible.get(self.symbols.spelling(tokens[0])) if len(tokens) == 1 else None
        if isinstance(entry, list):
            raise SourceError("operand", f"{tokens[0]} is an array", f"write {tokens[0]}[0]", tokens[0])
        name = self.symbols.lookup(tokens)
        if name.remote and name.kind == NN and writing:
            name.exposed = True  # writing it is how the neighbour gets it
            ref = Ref(name.sides[0])
        else:
            ref = self.side(name, writing)
        group, wide, restricted = _REGISTERS[ref.variable.kind]
        base = restricted if narrow else wide
        if base is None:
            raise self._not_here(name.text, tokens[0])
        return Operand(group, name.text, base, ref)

    def side(self, name: Name, writing: bool) -> Ref:
        """A transfer register's out side if `writing`, or else its in side. Other registers have one."""
        variable = name.write if writing else name.read
        if name.remote:
            hint = "reach it through the reflector: cap[read|write, xfer, ME, name, CTX, count]"
            raise SourceError("operand", f"{name.text} is remote: it belongs to another ME", hint, name.text)
        if variable is None:
            declared, needed = ("read", "write") if writing else ("write", "read")
            message = f"{name.text} is declared `{declared}`, but its {needed} side is needed here"
            hint = "data comes in through the read side and goes out through the write side; drop the keyword"
            raise SourceError("operand", message, hint, name.text)
        return Ref(variable)

    def _indexed(self, tokens: Tokens, narrow: bool, writing: bool) -> Operand:
        text = spell(tokens).lower()
        items, end = split(tokens, 2) if tokens[2:3] == ["["] else ([], 0)
        if end == len(tokens) and len(items) == 1 and text.startswith("*l$"):
            hint = "move the pointer, or use the other one"
            offset = self.constant(items[0], 0, 15, "a local memory offset", hint)
            text = f"*{tokens[1].lower()}" + (f"[{offset}]" if offset else "")
        if text not in INDEXED or (writing and text == "*n$index"):
            hint = (
                "there are *l$index0 and *l$index1 with [k], ++ or --; *$index and *$$index with ++ or --; "
            )
            hint += "*n$index++; and, as a source, *n$index"
            raise SourceError("operand", f"{spell(tokens)} cannot be used here", hint, "*")
        code = INDEXED[text][narrow]
        if code is None:
            raise self._not_here(text, "*")
        group = {"l": LOCALS, "n": NEIGHBOURS, "$": TRANSFERS}[text[1]]
        if group != NEIGHBOURS:
            self.statement.pointers |= T_INDEX if group == TRANSFERS else LM1 if text[8] == "1" else LM0
        return Operand(group, text, code)

    def _not_here(self, text: str, focus: str) -> SourceError:
        hint = "its 8-bit fields have no room for @ and n$ registers, or for local memory with ++, -- or an "
        hint += "offset above 7; go through a GPR with alu"
        return SourceError("restricted-operand", f"{self.form.mnemonic} cannot take {text}", hint, focus)

    def signal(self, tokens: Tokens) -> SignalRef:
        """A signal by name, one half of a pair as `s+0` or `s+1`, or a bare number."""
        if self.symbols.spelling(tokens[0]) not in self.symbols.visible and not self.symbols.is_register(
            tokens
        ):
            return SignalRef(None, 0, self.constant(tokens, 1, 15, "a signal number"))
        half = None
        if tokens[-2:] in (["+", "0"], ["+", "1"]):
            tokens, half = tokens[:-2], int(tokens[-1])
        name = self.symbols.lookup(tokens, "signal")
        return SignalRef(Ref(name.sides[0], may_be_unset=True), half)


def signal_number(signal: SignalRef | None) -> int:
    if signal is None:
        return 0
    return signal.ref.web.number + (signal.half or 0) if signal.ref else signal.number


def _within(value: int, tokens: Tokens, low: int, high: int, what: str, hint: str) -> int:
    if low <= value <= high:
        return value
    text = spell(tokens)
    shown = text if len(tokens) == 1 and text[0].isdigit() or text == str(value) else f"{text} = {value}"
    bounds = f"{low} to {high:#x}" if high > 999 else f"{low} to {high}"
    focus = next((token for token in tokens if token[0].isalnum()), tokens[0])
    raise SourceError(
        "out-of-range", f"{shown} is out of range: {what} is {bounds}", hint or f"use {bounds}", focus
    )
