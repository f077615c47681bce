"""C-like constant expressions, in 32 bits.

A value lies in -2**31 .. 2**32 - 1 and wraps when it leaves that range, so `0x80000000 >> 4` shifts in
zeros and `-8 >> 1` is -4. One that depends on a label or on `&name` is a function, called after allocation.
"""

import operator
from collections.abc import Callable
from functools import lru_cache
from typing import NoReturn, cast

from npemu.asm import limits
from npemu.asm.preprocess.lexer import Tokens, is_word, spell, split, untagged
from npemu.asm.report import SourceError, bracketed, limit

MASK = 0xFFFFFFFF
Number = int | Callable[[], int]
Value = Number | str


def _divide(a: int, b: int) -> int:
    if not b:
        raise SourceError("expression", "division by zero", "check the divisor's value")
    return abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)


def _distance(count: int) -> int:
    if count < 0:
        raise SourceError("expression", f"a shift by {count}", "a shift count cannot be negative")
    return min(count, 32)


_BINARY: dict[str, tuple[int, Callable[[int, int], int]]] = {
    "||": (1, lambda a, b: bool(a or b)),
    "&&": (2, lambda a, b: bool(a and b)),
    "|": (3, operator.or_),
    "^": (4, operator.xor),
    "&": (5, operator.and_),
    "==": (6, lambda a, b: not (a ^ b) & MASK),
    "!=": (6, lambda a, b: bool((a ^ b) & MASK)),
    "<": (7, operator.lt),
    "<=": (7, operator.le),
    ">": (7, operator.gt),
    ">=": (7, operator.ge),
    "<<": (8, lambda a, b: a << _distance(b)),
    ">>": (8, lambda a, b: a >> _distance(b)),
    "+": (9, operator.add),
    "-": (9, operator.sub),
    "--": (9, operator.add),
    "*": (10, operator.mul),
    "/": (10, _divide),
    "%": (10, lambda a, b: a - _divide(a, b) * b),
}
_UNARY: dict[str, Callable[[int, int], int]] = {
    "-": lambda a, _: -a,
    "+": lambda a, _: a,
    "~": lambda a, _: ~a,
    "!": lambda a, _: not a,
}
CHIP_TYPES = {
    "__IXP1200": 1,
    "__IXP2400": 2,
    "__IXP2800": 4,
    "__IXP2850": 8,
    "__IXP28XX": 12,
    "__IXP2XXX": 14,
}


def _log2(value: int, rounding: int = 0) -> int:
    if value <= 0 or (value & (value - 1) and not rounding):
        hint = "log2(x, 1) rounds up, and log2(x, -1) rounds down"
        raise SourceError("expression", f"log2 of {value}, which is not a power of two", hint, "log2")
    return (value - 1).bit_length() if rounding > 0 else value.bit_length() - 1


# The kind of each argument (s: text, n: number, ?: the last may be left out), and the function.
_FUNCTIONS: dict[str, tuple[str, Callable[..., int | str]]] = {
    "streq": ("ss", lambda a, b: int(a == b)),
    "strstr": ("ss", lambda text, part: text.find(part) + 1),
    "strlen": ("s", len),
    "strleft": ("sn", lambda text, n: text[:n]),
    "strright": ("sn", lambda text, n: text[-n:] if n else ""),
    "log2": ("nn?", _log2),
    "is_ixptype": ("n", lambda types: int(bool(types & CHIP_TYPES["__IXP2800"]))),
}


class Names:
    """What names mean in an expression. Here a name stands for its own text, as in #define_eval."""

    def value(self, name: str) -> Value:
        return untagged(name)

    def number_of(self, name: Tokens) -> Number:
        raise _too_early("&" + spell(name))

    def mask_of(self, name: Tokens) -> Number:
        raise _too_early(f"mask({spell(name)})")

    def is_load_time(self, name: str) -> bool:
        return False

    def is_register(self, tokens: Tokens) -> bool:
        return False


class _NameNeededError(Exception):
    pass


class _NoNames:
    """Stands for `Names`, and gives up at any question."""

    def __getattr__(self, _: str) -> NoReturn:
        raise _NameNeededError


def _too_early(what: str) -> SourceError:
    hint = "use it in an operand, or give it a name with #define"
    return SourceError("expression", f"{what} is not known until registers have been allocated", hint)


def literal(token: str, bits: int = 32) -> int:
    """A number token. A leading zero does not make it octal."""
    try:
        value = int(token) if token.isdigit() else int(token, 0)
    except ValueError:
        hint = "write numbers in decimal or as 0x1f; a name cannot start with a digit"
        raise SourceError("syntax", f"{untagged(token)} is not a number", hint, token) from None
    if value >> bits:
        hint = "split it into words"
        raise SourceError("out-of-range", f"{token} does not fit in {bits} bits", hint, token)
    return value


def resolve(number: Number) -> int:
    return number if isinstance(number, int) else number()


def evaluate(tokens: Tokens, names: Names, depth: int = 0) -> Value:
    if len(tokens) > limits.EXPRESSION_TOKENS:
        raise limit(f"an expression of more than {limits.EXPRESSION_TOKENS} tokens", "use #define_eval")
    value = None if depth else _value_alone(tuple(tokens))
    return _parse(tokens, names, depth) if value is None else value


@lru_cache(maxsize=8192)
def _value_alone(tokens: tuple[str, ...]) -> Value | None:
    """The value, if it does not depend on what names mean. Macros compute the same few again and again."""
    try:
        return _parse(list(tokens), cast(Names, _NoNames()), 0)
    except (_NameNeededError, SourceError):
        return None


def _parse(tokens: Tokens, names: Names, depth: int) -> Value:
    parser = _Parser(tokens, names, depth)
    value = parser.conditional()
    if parser.at < len(tokens):
        token = tokens[parser.at]
        hint = "is a comma or an operator missing before it?"
        raise SourceError("syntax", f"unexpected {untagged(token)} in {spell(tokens)}", hint, token)
    return value


def number(tokens: Tokens, names: Names) -> Number:
    return _numeric(evaluate(tokens, names))


def constant(tokens: Tokens, names: Names) -> int:
    """A number that is needed now, so it cannot depend on a label or on allocation."""
    value = number(tokens, names)
    if not isinstance(value, int):
        hint = "labels and & are not known early enough to be used here"
        raise SourceError("expression", f"{spell(tokens)} must be a plain constant", hint, tokens[0])
    return value


def is_constant(tokens: Tokens, depth: int = 0) -> bool:
    try:
        return isinstance(evaluate(tokens, Names(), depth), int)
    except SourceError:
        return False


def _numeric(value: Value) -> Number:
    if isinstance(value, str):
        hint = "is it misspelt, or is its #define missing? Compare text with streq(a, b)"
        raise SourceError("expression", f"a number is needed, not '{value}'", hint, value)
    return value


def _apply(function: Callable[[int, int], int], left: Value, right: Value) -> Number:
    if isinstance(left, int) and isinstance(right, int):
        value = int(function(left, right))
        return value if -0x80000000 <= value <= MASK else value & MASK
    a, b = _numeric(left), _numeric(right)
    return lambda: resolve(_apply(function, resolve(a), resolve(b)))


class _Parser:
    def __init__(self, tokens: Tokens, names: Names, depth: int) -> None:
        self.tokens, self.names, self.depth = [*tokens, ""], names, depth
        self.at = 0
        self.skipping = False  # in the half of && || ?: that does not count, where nothing can fail

    def conditional(self) -> Value:
        test = self._binary(1)
        if self.tokens[self.at] != "?":
            return test
        self.at += 1
        self._descend()
        test = _numeric(test)
        yes = self._unless(test == 0, self.conditional)
        self._expect(":")
        no = self._unless(isinstance(test, int) and test != 0, self.conditional)
        self.depth -= 1
        if isinstance(test, int):
            return yes if test else no
        return lambda: resolve(_numeric(yes if test() else no))

    def _unless(self, skip: bool, parse: Callable[[], Value]) -> Value:
        before, self.skipping = self.skipping, self.skipping or skip
        value = parse()
        self.skipping = before
        return value

    def _binary(self, lowest: int) -> Value:
        left = self._unary()
        while (entry := _BINARY.get(self.tokens[self.at])) and entry[0] >= lowest:
            level, function = entry
            self.at += 1
            before = self.skipping
            if level <= 2 and isinstance(left, int) and bool(left) == (level == 1):
                self.skipping = True
            right = self._binary(level + 1)
            self.skipping = before
            left = 0 if before else _apply(function, left, right)
        return left

    def _unary(self) -> Value:
        token = self.tokens[self.at]
        if not token:
            raise SourceError("syntax", "a value is missing", "look for a stray comma or operator")
        self.at += 1
        if token[0].isdigit() and "#" not in token:
            return literal(token)
        if token == "(" or token in _UNARY:
            self._descend()
            value = self.conditional() if token == "(" else _apply(_UNARY[token], self._unary(), 0)
            if token == "(":
                self._expect(")")
            self.depth -= 1
            return value
        value = self._named(token)
        return 0 if self.skipping else value

    def _named(self, token: str) -> Value:
        if token[0] in "'\"" and len(token) > 1:
            return token[1:-1]
        if token == "&":
            start, self.at = self.at, min(self.at + 1, len(self.tokens) - 1)
            if self.tokens[self.at] == "[":
                self.at = bracketed(self.tokens, self.at)[1]
            return self.names.number_of([t for t in self.tokens[start : self.at] if t])
        if not is_word(token):
            raise SourceError("syntax", f"unexpected {token}", "a number or a name belongs here", token)
        if self.tokens[self.at] == "(":
            arguments, self.at = bracketed(self.tokens, self.at)
            return 0 if self.skipping else self._call(token, arguments)
        if token in CHIP_TYPES:
            return CHIP_TYPES[token]
        return 0 if self.skipping else self.names.value(token)

    def _call(self, token: str, arguments: list[Tokens]) -> Value:
        name = token.lower()
        self._descend()
        self.depth -= 1
        only = arguments[0] if len(arguments) == 1 else []
        if name in ("isnum", "is_ct_const"):
            return int(is_constant(only, self.depth + 1))
        if name == "is_rt_const":
            return int(any(token == "&" or self.names.is_load_time(token) for token in only[:2]))
        if name == "is_register":
            return int(bool(only) and self.names.is_register(only))
        if name == "mask":
            return self.names.mask_of(only)
        if name not in _FUNCTIONS:
            hint = "the functions are defined, isnum, is_ct_const, is_rt_const, is_register, mask, "
            hint += ", ".join(_FUNCTIONS)
            raise SourceError("expression", f"there is no function {token}", hint, token)
        kinds, function = _FUNCTIONS[name]
        arguments = arguments or [[]]
        most = len(kinds.rstrip("?"))
        if not most - kinds.count("?") <= len(arguments) <= most:
            message = f"{name} takes {most} argument{'s' * (most > 1)}, not {len(arguments)}"
            raise SourceError("expression", message, "put text that holds a comma in 'quotes'", token)
        return function(*map(self._argument, kinds, arguments))

    def _argument(self, kind: str, tokens: Tokens) -> int | str:
        if kind == "n":
            value = _numeric(evaluate(tokens, self.names, self.depth + 1))
            if not isinstance(value, int):
                raise _too_early(spell(tokens))
            return value
        if len(tokens) == 1 and tokens[0][0] in "'\"":
            return tokens[0][1:-1]
        if tokens[1:2] == ["("] and tokens[0].lower() in _FUNCTIONS and split(tokens, 1)[1] == len(tokens):
            return str(evaluate(tokens, self.names, self.depth + 1))
        return spell(tokens)

    def _descend(self) -> None:
        self.depth += 1
        if self.depth > limits.EXPRESSION_NESTING:
            raise limit(
                f"an expression nested more than {limits.EXPRESSION_NESTING} deep", "use #define_eval"
            )

    def _expect(self, token: str) -> None:
        found = self.tokens[self.at]
        if found != token:
            message = f"expected {token}" + (f", not {untagged(found)}" if found else " before the end")
            raise SourceError("syntax", message, "check that brackets balance", found)
        self.at += 1
