"""Integers of any width, as lists of words from the lowest. The bits above the width are always 0."""

from collections.abc import Callable

from npemu.compiler.front.syntax import UnsupportedError
from npemu.compiler.middle.builder import Builder
from npemu.compiler.middle.ir import WORD, Op, Word, ones

Words = list[Word]
Library = Callable[[str, Words, int], Words]  # calls a function of the run-time library for so many words


def words_of(value: int, bits: int) -> Words:
    return [value % (1 << bits) >> at & WORD for at in range(0, bits, 32)]


def value_of(words: Words) -> int | None:
    known = all(isinstance(word, int) for word in words)
    return sum(ones(word) << 32 * at for at, word in enumerate(words)) if known else None


class Integers:
    def __init__(self, builder: Builder, library: Library, reduce: bool) -> None:
        self.b, self.library, self.reduce = builder, library, reduce

    def resize(self, a: Words, bits: int) -> Words:
        """Cut to a width, or filled out to it with zeros."""
        masks = words_of(-1, bits)
        return [self.b.and_(word, mask) for word, mask in zip([*a, *[0] * len(masks)], masks, strict=False)]

    def extend(self, a: Words, bits: int, count: int = 0) -> Words:
        """Signed, in whole words: at least `count` of them."""
        spare = -bits % 32
        top = self.b.sar(self.b.shl(a[-1], spare), spare)
        return [*a[:-1], top, *[self.b.sar(top, 31)] * (count - len(a))] if count > len(a) else [*a[:-1], top]

    def binary(self, op: str, a: Words, b: Words, bits: int) -> Words:
        bitwise = {"and": self.b.and_, "or": self.b.or_, "xor": self.b.xor}
        if op in bitwise:
            result = list(map(bitwise[op], a, b))
        elif op in ("add", "sub"):
            result = self.add(op, a, b)
        elif op == "mul":
            result = self.multiply(a, b)
        elif op in ("shl", "lshr", "ashr"):
            result = self.shift(op, self.extend(a, bits) if op == "ashr" else a, b[0])
        else:
            result = self.divide(op, a, b, bits)
        return self.resize(result, bits)

    def add(self, op: str, a: Words, b: Words) -> Words:
        one = self.b.add if op == "add" else self.b.sub
        if len(a) == 1:
            return [one(a[0], b[0])]
        if b[0] == 0 or (op == "add" and ones(a[0]) + ones(b[0]) <= WORD):  # nothing can carry
            return [one(a[0], b[0]), *self.add(op, a[1:], b[1:])]
        return self.b.parts(self.b.pure(op + "n", *a, *b), len(a))

    def multiply(self, a: Words, b: Words) -> Words:
        total: Words = [0] * len(a)
        for i, x in enumerate(a):
            for j, y in enumerate(b[: len(a) - i]):
                if x and y:
                    low = self.b.multiply(x, y, self.reduce)
                    high = self.b.multiply_high(x, y) if i + j + 1 < len(a) else 0
                    total = self.add("add", total, [*[0] * (i + j), low, high, *[0] * len(a)][: len(a)])
        return total

    def shift(self, op: str, a: Words, amount: Word) -> Words:
        if len(a) == 1:
            return [{"shl": self.b.shl, "lshr": self.b.shr, "ashr": self.b.sar}[op](a[0], amount)]
        if isinstance(amount, Op):
            return self._wide(f"__{op}", a, [amount], len(a))
        amount %= 32 * len(a)
        fill: Words = [self.b.sar(a[-1], 31) if op == "ashr" else 0] * len(a)
        if op == "shl":
            return self.window([*fill, *a, 0], 32 * len(a) - amount, len(a))
        result = self.window([*a, *fill], amount, len(a))
        if op == "ashr":
            result[-1 - amount // 32] = self.b.sar(a[-1], amount)
        return result

    def window(self, a: Words, right: int, count: int) -> Words:
        """So many words of a, from bit `right` up."""
        first, right = divmod(right, 32)
        return [self.b.funnel(a[at + 1], a[at], right) for at in range(first, first + count)]

    def divide(self, op: str, a: Words, b: Words, bits: int) -> Words:
        divisor = value_of(b)
        if op[0] == "u" and divisor and divisor.bit_count() == 1:
            if op == "urem":
                return self.binary("and", a, words_of(divisor - 1, bits), bits)
            return self.shift("lshr", a, divisor.bit_length() - 1)
        if op[0] == "u" and divisor and len(a) == 1 and self.reduce:
            quotient = self._divide_by_constant(a[0], divisor)
            return [quotient if op == "udiv" else self.b.sub(a[0], self.b.multiply(quotient, divisor))]
        if op[0] == "s":
            a, b = self.extend(a, bits), self.extend(b, bits)
        return self._wide(f"__{op}", a, b, len(a))

    def _divide_by_constant(self, a: Word, divisor: int) -> Word:
        """Multiply by the reciprocal, which takes 33 bits: the top one is the addition."""
        places = (divisor - 1).bit_length()
        high = self.b.multiply_high(a, (((1 << places) - divisor) << 32) // divisor + 1)
        return self.b.shr(self.b.add(high, self.b.shr(self.b.sub(a, high), 1)), places - 1)

    def _wide(self, name: str, a: Words, others: Words, results: int) -> Words:
        if len(a) > 2:
            raise UnsupportedError("an integer of more than 64 bits")
        return self.library(f"{name}{32 * len(a)}", [*a, *others], results)

    def compare(self, condition: str, a: Words, b: Words, bits: int) -> Word:
        if condition[0] == "s":  # with the signs at the top of the word, the order is the same
            a, b = ([*side[:-1], self.b.shl(side[-1], -bits % 32)] for side in (a, b))
        return self.b.compare(condition, a, b)

    def select(self, condition: Word, a: Words, b: Words) -> Words:
        return [self.b.select(condition, x, y) for x, y in zip(a, b, strict=True)]

    def intrinsic(self, name: str, args: list[Words], bits: int, result_bits: int) -> Words:
        """One of LLVM's arithmetic functions, such as `fshl` or `uadd.sat`, on arguments of `bits`."""
        a, b = args[0], args[min(1, len(args) - 1)]
        zero = words_of(0, bits)
        match name.split("."):
            case ["fshl" | "fshr"]:
                return self._funnel(name == "fshl", a, b, args[2], bits)
            case ["bswap"]:
                return self._reversed([self._swap_bytes(word) for word in a], bits)
            case ["bitreverse"]:
                return self._reversed([self.library("__reverse32", [word], 1)[0] for word in a], bits)
            case ["ctpop"]:
                return self.resize(
                    [self.b.sum(*(self.b.pure("popcount", word, ones=63) for word in a))], bits
                )
            case ["cttz"]:
                below = self.binary("sub", a, words_of(1, bits), bits)
                return self.intrinsic("ctpop", [list(map(self.b.andn, below, a))], bits, bits)
            case ["ctlz"]:
                return self.resize([self.b.sub(self._wide("__clz", a, [], 1)[0], -bits % 32)], bits)
            case ["abs"]:
                return self.select(self.compare("slt", a, zero, bits), self.binary("sub", zero, a, bits), a)
            case ["umin" | "smin" | "umax" | "smax"]:
                less = self.compare(name[0] + "lt", a, b, bits)
                return self.select(less, a, b) if name.endswith("min") else self.select(less, b, a)
            case ["ucmp" | "scmp"]:
                less, more = (self.compare(name[0] + order, a, b, bits) for order in ("lt", "gt"))
                return self.resize(self.extend([self.b.sub(more, less)], 32, 2), result_bits)
            case [op, "with", "overflow"]:
                result, overflow, _ = self._checked(op, a, b, bits)
                return [*result, overflow]
            case [op, "sat"] if op[1:] in ("add", "sub"):
                result, overflow, negative = self._checked(op, a, b, bits)
                least, most = (1 << bits - 1, (1 << bits - 1) - 1) if op[0] == "s" else (0, -1)
                return self.select(
                    overflow, self.select(negative, words_of(least, bits), words_of(most, bits)), result
                )
        raise UnsupportedError(f"the built-in function {name}")

    def _checked(self, op: str, a: Words, b: Words, bits: int) -> tuple[Words, Word, Word]:
        """The result; whether it differs from the exact one; and whether that is negative."""
        count = -(-(2 * bits if op[1:] == "mul" else bits + 1) // 32)

        def widened(x: Words) -> Words:
            return self.extend(x, bits, count) if op[0] == "s" else self.resize(x, 32 * count)

        exact = self.binary(op[1:], widened(a), widened(b), 32 * count)
        result = self.resize(exact, bits)
        negative = 0 if op == "uadd" else self.b.shr(exact[-1], 31)
        return result, self.b.compare("ne", widened(result), exact), negative

    def _swap_bytes(self, word: Word) -> Word:
        return self.b.or_(self.b.field(word, 8, 0xFF00FF00), self.b.field(word, 24, 0x00FF00FF))

    def _reversed(self, words: Words, bits: int) -> Words:
        return self.window([*reversed(words), 0], -bits % 32, len(words))

    def _funnel(self, left: bool, high: Words, low: Words, amounts: Words, bits: int) -> Words:
        """The top or bottom half of high:low, shifted. With equal halves it is a rotate."""
        amount = self.divide("urem", amounts, words_of(bits, bits), bits)[0]
        if isinstance(amount, int) and bits % 32 == 0:
            return self.window([*low, *high, 0], bits - amount if left else amount, len(low))
        if high == low and bits == 32:
            return [self.b.ror(low[0], self.b.sub(0, amounts[0]) if left else amounts[0])]
        # The second part moves by 1 and then by the rest, since a shift by the whole width means nothing.
        rest = self.b.sub(bits - 1, amount)
        if left:
            parts = self.shift("shl", high, amount), self.shift("lshr", self.shift("lshr", low, 1), rest)
        else:
            parts = self.shift("lshr", low, amount), self.shift("shl", self.shift("shl", high, 1), rest)
        return self.binary("or", *parts, bits)
