"""Expressions over registers and memory, with C's operators and 32-bit unsigned arithmetic."""

import ast
import operator
import re
from collections.abc import Callable

from npemu.debugger.c_values import CFrame, CValue
from npemu.debugger.scope import CHIP_SPACES, ENGINE_SPACES, OWN_NAMES, SPACE, Scope
from npemu.errors import UsageError

MASK = 0xFFFFFFFF
LONGEST = 400  # characters, which also bounds the depth of the tree
NAME = re.compile(r"(?<![\w.])[$@]*[A-Za-z_][A-Za-z0-9_]*(?:#|(?:\[[0-9]+\])?(?:\.in\b|\.out\b)?)")
# Or else part of a C variable, such as a[i] or p->next.
_PART = r"(?<![\w.])(?!(?:%s)[0-9]*\[)[A-Za-z_]\w*(?:\[[^\[\]]*\]|(?:\.|->)(?!in\b|out\b)[A-Za-z_]\w*)+"
_OPERAND = re.compile(rf"{_PART % '|'.join((*CHIP_SPACES, *ENGINE_SPACES))}(?!\.(?:in|out)\b)|{NAME.pattern}")
_SIGN_TEST = "to test the sign of x, write x >> 31"

_OPERATORS: dict[type, Callable[..., int]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.floordiv,
    ast.Mod: operator.mod,
    ast.BitAnd: operator.and_,
    ast.BitOr: operator.or_,
    ast.BitXor: operator.xor,
    ast.LShift: lambda value, count: value << min(count, 32),
    ast.RShift: operator.rshift,
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
    ast.USub: operator.neg,
    ast.Invert: operator.invert,
    ast.UAdd: operator.not_,  # stands for `!`, which binds as tightly
}


class Expression:
    """Parsed once, so that a mistake in a condition shows when it is typed."""

    def __init__(self, text: str) -> None:
        self.text = text.strip()
        self._names: list[str] = []
        python = _OPERAND.sub(self._stand_in, self.text).replace("&&", " and ").replace("||", " or ")
        python = re.sub(r"(?<![\w.])0+(?=[0-9])", "", re.sub(r"!(?!=)", "+", python))
        try:
            if len(self.text) > LONGEST or "#" in python or not python.isascii():
                raise ValueError
            self._tree = ast.parse(python.strip(), mode="eval").body
        except (SyntaxError, ValueError):
            raise self._malformed() from None

    def value(self, scope: Scope) -> int:
        return self._evaluate(self._tree, scope)

    def check(self, scope: Scope) -> None:
        """Refuse a name that the program has nowhere."""
        for name in self._names:
            if not (SPACE.fullmatch(name) or scope.symbols(name) or _is_in_c(name, scope)):
                _constant(name, scope)

    def warning(self) -> str:
        """About a comparison that was written for signed values."""
        for node in ast.walk(self._tree):
            match node:
                case ast.Compare(_, [ast.Lt() | ast.GtE()], [ast.Constant(0)]) | ast.Compare(
                    ast.Constant(0), [ast.Gt() | ast.LtE()]
                ):
                    return f"an unsigned value is never below 0; {_SIGN_TEST}"
                case ast.Compare(left, [ast.Lt() | ast.LtE() | ast.Gt() | ast.GtE()], [right]) if any(
                    isinstance(side, ast.UnaryOp) and isinstance(side.op, ast.USub) for side in (left, right)
                ):
                    return f"an unsigned value is never below 0, and -1 means {MASK:#x}; {_SIGN_TEST}"
        return ""

    def _stand_in(self, match: re.Match[str]) -> str:
        name, bracket, index = match[0].partition("[")
        is_memory = SPACE.fullmatch(name)
        self._names.append(name if is_memory else match[0])
        return f"n{len(self._names) - 1}{bracket + index if is_memory else ''}"

    def _malformed(self) -> UsageError:
        hint = (
            "; the debugger changes nothing, and == compares" if re.search(r"\w\s*=[^=]", self.text) else ""
        )
        return UsageError(f"{self.text[:60]!r} is not an expression such as total + 4 or sram[0x100]{hint}")

    def _evaluate(self, node: ast.expr, scope: Scope) -> int:
        match node:
            case ast.Constant(value=int(number)):
                return number
            case ast.Name(id=stand_in):
                return _named(self._names[int(stand_in[1:])], scope)
            case ast.Subscript(value=ast.Name(id=stand_in), slice=address):
                memory = self._names[int(stand_in[1:])]
                return int.from_bytes(scope.read(memory, self._evaluate(address, scope) & MASK, 4))
            case ast.BoolOp(op=kind, values=operands):
                combine = all if isinstance(kind, ast.And) else any
                return int(combine(self._evaluate(operand, scope) for operand in operands))
            case ast.UnaryOp(op=unary, operand=operand):
                return self._apply(unary, scope, operand)
            case ast.BinOp(left, sign, right) | ast.Compare(left, [sign], [right]):
                return self._apply(sign, scope, left, right)
        raise self._malformed()

    def _apply(self, sign: ast.AST, scope: Scope, *operands: ast.expr) -> int:
        if type(sign) not in _OPERATORS:
            raise self._malformed()
        try:
            return _OPERATORS[type(sign)](*(self._evaluate(operand, scope) for operand in operands)) & MASK
        except ZeroDivisionError:
            raise UsageError(f"{self.text} divides by zero") from None


def no_value(name: str) -> UsageError:
    return UsageError(f"{name} has no value here: it is not written yet, or its register has been reused")


def _is_in_c(name: str, scope: Scope) -> bool:
    """Whether any function has such a variable: a condition is checked far from where it will be used."""
    compiled, stem = scope.image.compiled, re.split(r"\W", name)[0]
    functions = (word.function for word in compiled.words.values()) if compiled else ()
    return CFrame(scope).knows(stem) or any(each and stem in each.types for each in functions)


def c_value(text: str, scope: Scope) -> CValue | None:
    """A C variable, or part of one, if that is all that the text is."""
    return (
        CFrame(scope).find(text, lambda index: Expression(index).value(scope))
        if scope.image.compiled
        else None
    )


def _named(name: str, scope: Scope) -> int:
    if value := c_value(name, scope):
        if not value.is_number:
            raise UsageError(f"{name} is an array or a struct; name one of its members")
        if not -(1 << 31) <= value.number() <= MASK:
            raise UsageError(f"{name} needs 64 bits, and an expression has 32; print it alone")
        return value.number() & MASK
    symbols = scope.symbols(name)
    if not symbols:
        return _constant(name, scope)
    if len({symbol.name for symbol in symbols}) > 1:
        raise UsageError(f"{name} is an array; name one of its registers, such as {symbols[0].name}")
    readings = scope.readings(symbols)
    if not readings:
        raise no_value(name)
    # As a source operand does, a transfer register's name means its read side, unless only the other is live.
    return min(readings, key=lambda reading: not reading.live).value


def _constant(name: str, scope: Scope) -> int:
    if re.fullmatch(r"0x[0-9a-fA-F]{1,8}|0|[1-9][0-9]{0,9}", scope.arguments.get(name, "")):
        return int(scope.arguments[name], 0)
    known = {name: address for name, _, address, _ in reversed(scope.regions())}
    known |= {f"{label}#": pc for label, pc in scope.image.labels.items()}
    own = dict(zip(OWN_NAMES, (scope.pc, scope.timeline.cycle, *scope.thread), strict=True))
    value = known.get(scope.spelling(name), own.get(name.removeprefix("$")))
    if value is None:
        raise scope.unknown(name)
    return value
