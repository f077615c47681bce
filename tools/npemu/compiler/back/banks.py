"""Choosing banks. Two general registers that one instruction reads must be in different ones."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace

from npemu.compiler.back.code import NEIGHBOURS, Block, Code, Instr, Line, Reg, move
from npemu.compiler.back.constants import constants_of

_INSEPARABLE = 1 << 40
_BANK_A = Reg(outside="bank A", bank=0)  # stands for every register whose bank is given


class Sides:
    """Groups of registers in which the bank of one decides the banks of all."""

    def __init__(self) -> None:
        self._parent: dict[Reg, tuple[Reg, int]] = {}
        self._size: Counter[Reg] = Counter()

    def find(self, reg: Reg) -> tuple[Reg, int]:
        """The group's leader, and 1 if the register is in the other bank."""
        if reg.bank is not None:
            return _BANK_A, reg.bank
        side = 0
        while reg in self._parent:
            reg, flip = self._parent[reg]
            side ^= flip
        return reg, side

    def separate(self, first: Reg, second: Reg) -> bool:
        """Put two registers in different banks, if they can still be."""
        (a, a_side), (b, b_side) = self.find(first), self.find(second)
        if a is b:
            return a_side != b_side
        small, large = sorted((a, b), key=lambda leader: (leader is _BANK_A, self._size[leader]))
        self._parent[small] = large, a_side ^ b_side ^ 1
        self._size[large] += self._size[small] + 1
        return True

    def banks(self, ranges: dict[Reg, int]) -> dict[Reg, int]:
        """Turn each group, largest first, the way that evens the banks. A lone register is left out."""
        groups: dict[Reg, list[tuple[Reg, int]]] = defaultdict(list)
        for reg in ranges:
            leader, side = self.find(reg)
            if reg.bank != NEIGHBOURS and (leader is _BANK_A or self._size[leader]):
                groups[leader].append((reg, side))
        counts: tuple[list[int], list[int]] = ([], [])  # bit p of entry n: digit n of the count at point p
        banks = {}
        for leader in sorted(
            groups, key=lambda g: (g is not _BANK_A, -sum(ranges[r].bit_count() for r, _ in groups[g]))
        ):
            crowding = [
                sum(_overlap(counts[side ^ flip], ranges[reg]) for reg, side in groups[leader])
                for flip in (0, 1)
            ]
            flip = leader is not _BANK_A and crowding[1] < crowding[0]
            for reg, side in groups[leader]:
                banks[reg] = side ^ flip
                _count(counts[side ^ flip], ranges[reg])
        return banks


def _overlap(digits: list[int], points: int) -> int:
    return sum((digit & points).bit_count() << at for at, digit in enumerate(digits))


def _count(digits: list[int], points: int) -> None:
    for at, digit in enumerate(digits):
        digits[at], points = digit ^ points, digit & points
    digits += [points] * bool(points)


def _pairs(instr: Instr) -> Iterator[tuple[Line, Reg, Reg]]:
    for line in instr.lines:
        regs = [each for each in line.pair() if isinstance(each, Reg) and each.bank != NEIGHBOURS]
        if len(regs) == 2:
            yield line, regs[0], regs[1]


def separate(code: Code) -> tuple[Code, Sides]:
    """The pairs that run most often get their way. Where a pair cannot, one of the two is copied."""
    constants = constants_of(code)
    weights: Counter[tuple[Reg, Reg]] = Counter()
    for block in code.blocks:
        for instr in block.instrs:
            for a, b in dict.fromkeys((a, b) for line, a, b in _pairs(instr)):
                made_here = a not in instr.reads and b not in instr.reads
                cost = block.weight if a in constants or b in constants else 2 * block.weight
                weights[(a, b) if a.number < b.number else (b, a)] += _INSEPARABLE if made_here else cost
    sides = Sides()
    for (a, b), _ in weights.most_common():
        sides.separate(a, b)

    def with_copies(block: Block) -> list[Instr]:
        return [each for instr in block.instrs for each in _resolved(instr, sides)]

    return code.rewritten(with_copies), sides


def _resolved(instr: Instr, sides: Sides) -> list[Instr]:
    copies: dict[tuple[Reg, Reg], Reg] = {}
    lines = list(instr.lines)
    for line, a, b in _pairs(instr):
        if sides.separate(a, b):
            continue
        at = next(at for at, each in enumerate(lines) if each is line)
        written = {reg for earlier in lines[:at] for reg in earlier.writes()}
        copied, other = (a, b) if b in written else (b, a)
        copy = copies.setdefault((copied, other), Reg(copied.variable, brief=True))
        sides.separate(copy, other)
        sources = list(line.sources)
        sources[sources.index(copied)] = copy
        lines[at] = line._replace(sources=tuple(sources))
    if not copies:
        return [instr]
    before = [move(copy, copied, instr.place) for (copied, _), copy in copies.items()]
    return [*before, replace(instr, lines=tuple(lines))]
