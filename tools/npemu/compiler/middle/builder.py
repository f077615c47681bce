"""Making word operations. Each is simplified as it is made, and made only once in a block."""

import operator
from collections.abc import Sequence
from typing import Any

from npemu.compiler.middle.ir import WORD, Block, Op, Word, low_zeros, ones, rotated, signed
from npemu.compiler.places import Place

OPPOSITE = {"eq": "ne", "ne": "eq", "ult": "uge", "uge": "ult", "slt": "sge", "sge": "slt"}
_MIRRORED = {"ugt": "ult", "ule": "uge", "sgt": "slt", "sle": "sge"}
_TESTS = {"eq": operator.eq, "ne": operator.ne, "lt": operator.lt, "ge": operator.ge}


def _up_to(largest: int, zeros: int) -> int:
    """The bits that may be 1 in a number of at most `largest`, which ends in so many zeros."""
    return (1 << largest.bit_length()) - 1 >> zeros << zeros & WORD


class Builder:
    def __init__(self, has_rotates: bool) -> None:
        self.has_rotates = has_rotates
        self.place: Place | None = None
        self.enter(Block(""))

    def enter(self, block: Block) -> None:
        self.block = block
        self._made: dict[object, Op] = {}

    def effect(self, kind: str, *args: Word, **details: Any) -> Op:
        """An operation that is made even if the same has been."""
        self.block.ops.append(op := Op(kind, args, place=self.place, **details))
        return op

    def pure(self, kind: str, *args: Word, **details: Any) -> Op:
        key = (kind, args, *details.items())
        if key not in self._made:
            self._made[key] = self.effect(kind, *args, **details)
        return self._made[key]

    def parts(self, op: Op, count: int) -> list[Word]:
        return [self.pure("part", op, number=number) for number in range(count)]

    def field(self, word: Word, right: int, mask: int) -> Word:
        right, mask = right % 32, mask & WORD
        if isinstance(word, int):
            return rotated(word, right) & mask
        if word.kind == "field":
            return self.field(word.args[0], word.number + right, mask & rotated(word.mask, right))
        kept = rotated(word.ones, right) & mask
        if not kept or (not right and kept == word.ones):
            return word if kept else 0
        return self.pure("field", word, number=right, mask=mask, ones=kept)

    def shl(self, word: Word, amount: Word) -> Word:
        if isinstance(amount, int):
            return self.field(word, -amount, WORD << amount % 32)
        return self.pure("shl", word, amount) if word else 0

    def shr(self, word: Word, amount: Word) -> Word:
        if isinstance(amount, int):
            return self.field(word, amount, WORD >> amount % 32)
        return self.pure("shr", word, amount, ones=_up_to(ones(word), 0)) if word else 0

    def sar(self, word: Word, amount: Word) -> Word:
        if not ones(word) >> 31 or (isinstance(amount, int) and not amount % 32):
            return self.shr(word, amount)
        if isinstance(word, int) and isinstance(amount, int):
            return signed(word) >> amount % 32 & WORD
        return self.pure("sar", word, amount % 32 if isinstance(amount, int) else amount)

    def ror(self, word: Word, amount: Word) -> Word:
        return self.field(word, amount, WORD) if isinstance(amount, int) else self.pure("ror", word, amount)

    def funnel(self, high: Word, low: Word, right: int) -> Word:
        if not right or high is low:
            return self.field(low, right, WORD)
        if isinstance(high, int) or isinstance(low, int) or not self.has_rotates:
            return self.or_(self.shl(high, 32 - right), self.shr(low, right))
        kept = (high.ones << 32 | low.ones) >> right & WORD
        return self.pure("funnel", high, low, number=right, ones=kept)

    def and_(self, a: Word, b: Word) -> Word:
        if isinstance(b, int):
            return self.field(a, 0, b)
        if isinstance(a, int):
            return self.field(b, 0, a)
        for kept, other in ((a, b), (b, a)):
            if other.kind == "xor" and other.args[1] == WORD:
                return self.andn(kept, other.args[0])
        return a if a is b else self.pure("and", a, b, ones=a.ones & b.ones)

    def andn(self, a: Word, b: Word) -> Word:
        if isinstance(b, int):
            return self.field(a, 0, ~b)
        return self.pure("andn", a, b, ones=ones(a)) if a else 0

    def or_(self, a: Word, b: Word) -> Word:
        if isinstance(a, int):
            return a | b if isinstance(b, int) else self.or_(b, a)
        if a is b or not b:
            return a
        if isinstance(b, Op) and a.kind == b.kind == "field" and (a.args, a.number) == (b.args, b.number):
            return self.field(a.args[0], a.number, a.mask | b.mask)
        return self.pure("or", a, b, ones=a.ones | ones(b))

    def xor(self, a: Word, b: Word) -> Word:
        if isinstance(a, int):
            return a ^ b if isinstance(b, int) else self.xor(b, a)
        if not a.ones & ones(b):  # the shifter can feed an OR, but not an XOR
            return self.or_(a, b)
        if a.kind == "compare" and b == 1:
            return self.pure("compare", *a.args, name=OPPOSITE[a.name], ones=1)
        return 0 if a is b else self.pure("xor", a, b, ones=a.ones | ones(b))

    def add(self, a: Word, b: Word) -> Word:
        if isinstance(a, int):
            return a + b & WORD if isinstance(b, int) else self.add(b, a)
        if isinstance(b, int):
            rest, offset = self.split(a)
            if offset or not b & WORD:
                return self.add(rest, offset + b & WORD) if b & WORD else a
            b &= WORD
        elif not a.ones & b.ones and "field" in (a.kind, b.kind):
            return self.or_(a, b)
        return self.pure("add", a, b, ones=_up_to(a.ones + ones(b), low_zeros(a.ones | ones(b))))

    def split(self, word: Word) -> tuple[Word, int]:
        """A word as something plus a constant."""
        if isinstance(word, int):
            return 0, word
        if word.kind == "add" and isinstance(word.args[1], int):
            return word.args[0], word.args[1]
        return word, 0

    def sum(self, *terms: Word) -> Word:
        """With the constants gathered and added last, where an address can take them for nothing."""
        total: Word = 0
        for term in terms:
            total = self.add(total, self.split(term)[0])
        return self.add(total, sum(self.split(term)[1] for term in terms) & WORD)

    def sub(self, a: Word, b: Word) -> Word:
        if isinstance(b, int):
            return self.add(a, -b & WORD)
        if isinstance(a, Op) and a.kind in ("add", "or") and b in a.args:
            other = a.args[a.args[0] is b]
            if a.kind == "add" or not ones(other) & b.ones:
                return other
        return 0 if a is b else self.pure("sub", a, b)

    def multiply(self, a: Word, b: Word, reduce: bool = True) -> Word:
        """With `reduce`, by shifts or by fewer of the multiplier's steps where that can be done."""
        if isinstance(a, int):
            return a * b & WORD if isinstance(b, int) else self.multiply(b, a, reduce)
        bounds = _up_to(a.ones * ones(b), min(32, low_zeros(a.ones) + low_zeros(ones(b))))
        if not reduce:
            return self.pure("mul", a, b, number=32, ones=bounds)
        if isinstance(b, int):
            lowest = b & -b
            if b.bit_count() <= 2:
                return self.sum(*(self.shl(a, low_zeros(part)) for part in (lowest, b - lowest) if part))
            if (b + lowest).bit_count() == 1:  # one run of ones
                above = self.shl(a, low_zeros(b + lowest)) if b + lowest <= WORD else 0
                return self.sub(above, self.shl(a, low_zeros(b)))
        wide, narrow = (a, b) if a.ones >= ones(b) else (b, a)
        bits = 8 if ones(narrow) < 1 << 8 and ones(wide) < 1 << 24 else 16 if ones(wide) < 1 << 16 else 32
        return self.pure("mul", wide, narrow, number=bits, ones=bounds)

    def multiply_high(self, a: Word, b: Word) -> Word:
        if (isinstance(a, int) and isinstance(b, int)) or ones(a) * ones(b) <= WORD:
            return ones(a) * ones(b) >> 32
        return self.pure("mulhi", a, b)

    def compare(self, condition: str, a: Sequence[Word], b: Sequence[Word]) -> Word:
        """Of two numbers, each as its words from the lowest."""
        if condition in _MIRRORED:
            return self.compare(_MIRRORED[condition], b, a)
        if all(isinstance(word, int) for word in (*a, *b)):
            left, right = (sum(ones(word) << 32 * at for at, word in enumerate(side)) for side in (a, b))
            if condition[0] == "s":
                left, right = signed(left, 32 * len(a)), signed(right, 32 * len(a))
            return int(_TESTS[condition[-2:]](left, right))
        if condition in ("eq", "ne") and len(a) > 1:
            difference: Word = 0
            for x, y in zip(a, b, strict=True):
                difference = self.or_(difference, self.xor(x, y))
            return self.compare(condition, [difference], [0])
        if condition in ("eq", "ne") and ones(a[0]) == 1 and b[0] == 0:
            return self.xor(a[0], int(condition == "eq"))
        return self.pure("compare", *a, *b, name=condition, ones=1)

    def select(self, condition: Word, a: Word, b: Word) -> Word:
        """The condition is 1 or 0."""
        if isinstance(condition, int) or a == b:
            return a if condition else b
        if ones(a) <= 1 and b == 0:
            return self.and_(condition, a)
        if a == 1 and ones(b) <= 1:
            return self.or_(condition, b)
        return self.pure("select", condition, a, b, ones=ones(a) | ones(b))
