"""Structured control: .if, .while and .repeat, written out as ALU instructions and branches."""

from dataclasses import dataclass

from npemu.asm import limits
from npemu.asm.isa import INDEXED
from npemu.asm.parse.program import Program
from npemu.asm.preprocess.expression import MASK, constant, is_constant, number
from npemu.asm.preprocess.lexer import CLOSERS, OPENERS, Tokens, spell, split
from npemu.asm.report import Site, SourceError, limit

WORDS = frozenset(
    [".else", ".endif", ".endw", ".repeat", ".break", ".continue"]
    + [word + sign for word in (".if", ".elif", ".while", ".until") for sign in ("", "_unsigned")]
)
_OPENER = {".elif": ".if", ".else": ".if", ".endif": ".if", ".endw": ".while", ".until": ".repeat"}
_CLOSER = {".if": ".endif", ".while": ".endw", ".repeat": ".until"}
_OPPOSITE = {"==": "!=", "!=": "==", "<": ">=", ">=": "<", ">": "<=", "<=": ">"}
_MIRROR = {"==": "==", "!=": "!=", "<": ">", ">": "<", "<=": ">=", ">=": "<="}
_SIGNED = {"==": "beq", "!=": "bne", "<": "blt", ">=": "bge", ">": "bgt", "<=": "ble"}
_UNSIGNED = {"==": "beq", "!=": "bne", "<": "blo", ">=": "bhs"}
_OPERATORS = (("|", "OR"), ("^", "XOR"), ("&", "AND"), ("+", "+"), ("-", "-"))
# A test's arguments, its branch when true, and its branch when false.
_TESTS = {
    "bit": (2, "br_bset", "br_bclr"),
    "signal": (1, "br_signal", "br_!signal"),
    "inp_state": (1, "br_inp_state", "br_!inp_state"),
    "cout": (0, "bcs", "bcc"),
}
_EQUALITIES = {"ctx": (0, "br=ctx", "br!=ctx"), "byte": (2, "br=byte", "br!=byte")}
_HINT = "compare a register with a register or a constant; compute anything else into a register first"


@dataclass
class _Frame:
    opener: str
    site: Site
    top: str
    again: str  # the next arm of an .if, or where .continue goes
    end: str


class Structure:
    """The constructs that are open."""

    def __init__(self, program: Program) -> None:
        self._program = program
        self._frames: list[_Frame] = []
        self._labels = 0

    def directive(self, tokens: Tokens, site: Site) -> None:
        word, unsigned, _ = tokens[0].lower().partition("_unsigned")
        self._site, self._unsigned = site, bool(unsigned)
        condition = tokens[1:]
        if word in _CLOSER:
            self._open(word, condition)
        elif word in (".break", ".continue"):
            loop = next((frame for frame in reversed(self._frames) if frame.opener != ".if"), None)
            if loop is None:
                raise SourceError("unbalanced", f"{word} is outside any loop", "use it in .while or .repeat")
            self._emit("br", [loop.end if word == ".break" else loop.again])
        elif not self._frames or self._frames[-1].opener != _OPENER[word]:
            inner = self._frames[-1] if self._frames else None
            hint = (
                f"first close the {inner.opener} at {inner.site.where()}"
                if inner
                else "remove it, or add one"
            )
            raise SourceError("unbalanced", f"this {word} has no {_OPENER[word]}", hint)
        elif word in (".elif", ".else"):
            self._arm(self._frames[-1], condition if word == ".elif" else None)
        else:
            self._close(self._frames.pop(), condition)
        if condition and word not in (".if", ".elif", ".while", ".until"):
            raise SourceError("syntax", f"{word} takes no condition", "is .elif or .if meant?", condition[0])

    def finish(self) -> None:
        for frame in self._frames:
            closer = _CLOSER[frame.opener]
            problem = SourceError("unbalanced", f"this {frame.opener} has no {closer}", f"add {closer}")
            self._program.report.error(frame.site, problem)
            self._site = frame.site
            self._place(frame.again if frame.opener != ".while" else "", frame.end)

    def _open(self, word: str, condition: Tokens) -> None:
        if len(self._frames) > limits.NESTING:
            raise limit(f".if and loops nest more than {limits.NESTING} deep", "is an .endif missing?")
        top = self._label()
        frame = _Frame(word, self._site, top, top if word == ".while" else self._label(), self._label())
        self._frames.append(frame)
        if word != ".if":
            self._place(top)
        if word != ".repeat":
            self._branch(condition, False, frame.again if word == ".if" else frame.end)

    def _arm(self, frame: _Frame, condition: Tokens | None) -> None:
        if not frame.again:
            raise SourceError("unbalanced", "this arm comes after .else", ".else must be the last arm")
        self._emit("br", [frame.end])
        self._place(frame.again)
        frame.again = "" if condition is None else self._label()
        if condition is not None:
            self._branch(condition, False, frame.again)

    def _close(self, frame: _Frame, condition: Tokens) -> None:
        try:
            if frame.opener == ".while":
                self._emit("br", [frame.top])
            else:
                self._place(frame.again)
            if frame.opener == ".repeat":
                self._branch(condition, False, frame.top)
        finally:
            self._place(frame.end)

    def _label(self) -> str:
        self._labels += 1
        return f"@{self._labels}#0"

    def _place(self, *labels: str) -> None:
        for label in filter(None, labels):
            self._program.label([label, ":"], self._site)

    def _emit(self, mnemonic: str, *operands: Tokens) -> None:
        tokens = [token for operand in operands for token in (",", *operand)]
        self._program.instruction([mnemonic, "[", *tokens[1:], "]"], self._site)

    def _set_flags(self, a: Tokens, operator: str, b: Tokens) -> None:
        """One ALU operation. A constant too wide for an operand goes through a register of its own."""
        symbols = self._program.symbols
        symbols.open("a condition", self._site, len(self._program.statements))
        try:
            self._emit("alu", ["--"], self._operand(a, ".left"), [operator], self._operand(b, ".right"))
        finally:
            symbols.close(len(self._program.statements))

    def _operand(self, tokens: Tokens, spare: str) -> Tokens:
        """`spare` starts with a dot, so that it can hide none of the program's own registers."""
        try:
            value = number(tokens, self._program.symbols)
        except SourceError:  # a register, or a mistake that the instruction will report
            return tokens
        if not isinstance(value, int) or 0 <= value <= 255:
            return tokens
        self._program.symbols.declare(spare, None, False, set(), self._site)
        high, low = divmod(value & MASK, 1 << 16)
        if high in (0, 0xFFFF):
            self._emit("immed", [spare], [str(value & MASK)])
        else:
            self._emit("immed", [spare], [str(high)], ["<<", "16"])
            if low:
                self._emit("immed_w0", [spare], [str(low)])
        return [spare]

    def _branch(self, tokens: Tokens, when: bool, label: str, depth: int = 0) -> None:
        """Go to `label` if the condition's truth is `when`, and otherwise fall through."""
        if depth > limits.EXPRESSION_NESTING or len(tokens) > limits.EXPRESSION_TOKENS:
            raise limit("this condition is too long", "split it into several .if")
        tokens = _bare(tokens)
        if not tokens:
            raise SourceError("condition", "a condition is missing", "write one such as (x != 0)")
        if is_constant(tokens):
            if bool(constant(tokens, self._program.symbols)) == when:
                self._emit("br", [label])
        elif parts := _divide(tokens, ("||",)) or _divide(tokens, ("&&",)):
            left, operator, right = parts
            decisive = operator == "||"  # the truth of the left half that settles the whole
            skip = "" if decisive == when else self._label()
            try:
                self._branch(left, decisive, skip or label, depth + 1)
                self._branch(right, when, label, depth + 1)
            finally:
                self._place(skip)
        elif parts := _divide(tokens, tuple(_OPPOSITE)):
            left, operator, right = parts
            self._compare(_bare(left), operator if when else _OPPOSITE[operator], _bare(right), label)
        elif tokens[0] == "!":
            self._branch(tokens[1:], not when, label, depth + 1)
        else:
            self._compare(tokens, "!=" if when else "==", ["0"], label)

    def _compare(self, left: Tokens, operator: str, right: Tokens, label: str) -> None:
        if not left or not right:
            raise SourceError("condition", f"{operator} needs something on each side", _HINT)
        if is_constant(left):
            left, operator, right = right, _MIRROR[operator], left
        value = constant(right, self._program.symbols) if is_constant(right) else None
        if left[1:2] == ["("] and left[0].lower() in (*_TESTS, *_EQUALITIES):
            self._test(left, operator, right, value, label)
        elif value == 0 and operator in ("==", "!="):
            self._nonzero(left, operator == "!=", label)
        else:
            if self._unsigned and operator in (">", "<="):  # there are no bhi and bls
                left, operator, right, value = right, _MIRROR[operator], left, None
            if value is not None and value & MASK > MASK - 255:
                self._set_flags(left, "+", [str(-value & MASK)])
            else:
                self._set_flags(left, "-", right)
            self._emit((_UNSIGNED if self._unsigned else _SIGNED)[operator], [label])

    def _test(self, call: Tokens, operator: str, right: Tokens, value: int | None, label: str) -> None:
        name = call[0].lower()
        count, if_true, if_false = {**_TESTS, **_EQUALITIES}[name]
        arguments, end = split(call, 1)
        if len(arguments) != count or end != len(call) or operator not in ("==", "!="):
            hint = "write ctx() == n, byte(reg, n) == v, bit(reg, n), signal(s), inp_state(name) or cout()"
            raise SourceError("condition", f"cannot test {spell(call)} like this", hint, call[0])
        if name in _EQUALITIES:
            self._emit(if_true if operator == "==" else if_false, *arguments, right, [label])
        elif value in (0, 1):
            self._emit(if_true if (operator == "==") == value else if_false, *arguments, [label])
        else:
            raise SourceError("condition", f"{name}() is 0 or 1", "compare it with one of those", call[0])

    def _nonzero(self, tokens: Tokens, when: bool, label: str) -> None:
        a, operator, b = ["--"], "B", tokens
        for symbol, name in _OPERATORS:
            if parts := _divide(tokens, (symbol,)):
                a, operator, b = _bare(parts[0]), name, _bare(parts[2])
                self._check_grouping(*parts)
                break
        if operator == "AND" and is_constant(a):
            a, b = b, a
        masked = operator == "AND" and is_constant(b) and _fits_narrow_field(a)
        mask = constant(b, self._program.symbols) & MASK if masked else 0
        shift = (mask & -mask).bit_length() - 1
        if mask > 255 and mask >> shift == 1:
            self._emit("br_bset" if when else "br_bclr", a, [str(shift)], [label])
            return
        if mask > 255 and mask >> shift <= 255:
            self._emit("alu_shf", ["--"], a, ["AND"], [str(mask >> shift)], ["<<", str(shift)])
        else:
            self._set_flags(a, operator, b)
        self._emit("bne" if when else "beq", [label])

    def _check_grouping(self, left: Tokens, symbol: str, right: Tokens) -> None:
        """One instruction computes `x - 3 - 2` as `x - (3 - 2)`, which is not how C reads it."""
        if _divide(right, {"+": ("<<", ">>"), "-": ("<<", ">>", "-")}.get(symbol, ())):
            message = f"this condition is read as {spell(left)} {symbol} ({spell(right)})"
            hint = "put the constant in parentheses, or compute the value into a register first"
            self._program.report.warning(self._site, SourceError("grouping", message, hint, symbol))


def _fits_narrow_field(register: Tokens) -> bool:
    """Whether alu_shf and br_bset can read it."""
    text = spell(register).lower()
    return not text.startswith(("@", "n$")) and (text not in INDEXED or INDEXED[text][1] is not None)


def _bare(tokens: Tokens) -> Tokens:
    while tokens[:1] == ["("] and split(tokens, 0)[1] == len(tokens):
        tokens = tokens[1:-1]
    return tokens


def _divide(tokens: Tokens, operators: tuple[str, ...]) -> tuple[Tokens, str, Tokens] | None:
    """Split at the first of these operators that is outside brackets."""
    depth = 0
    for at, token in enumerate(tokens):
        depth += (token in OPENERS) - (token in CLOSERS)
        if at and not depth and token in operators:
            return tokens[:at], token, tokens[at + 1 :]
    return None
