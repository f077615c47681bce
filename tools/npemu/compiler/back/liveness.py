"""Which of our registers hold a value that will be used."""

from collections import defaultdict
from collections.abc import Iterable

from npemu.compiler.back.code import Block, Code, Instr, Reg


def ours(regs: Iterable[Reg]) -> list[Reg]:
    return [reg for reg in regs if not reg.outside]


def live_out(code: Code) -> dict[Block, set[Reg]]:
    entering: dict[Block, set[Reg]] = {}
    written: dict[Block, set[Reg]] = {}
    for block in code.blocks:
        entering[block], written[block] = set(), set()
        for instr in block.instrs:
            entering[block].update(reg for reg in ours(instr.reads) if reg not in written[block])
            written[block].update(instr.writes)
    leaving: dict[Block, set[Reg]] = {block: set() for block in code.blocks}
    changed = True
    while changed:
        changed = False
        for block in reversed(code.blocks):
            if more := set().union(*(entering[target] for target in block.targets)) - leaving[block]:
                leaving[block] |= more
                entering[block] |= more - written[block]
                changed = True
    return leaving


class Ranges:
    """A line has a point where it reads, and then one where it writes. A range has a bit for each."""

    def __init__(self, code: Code) -> None:
        self.of: dict[Reg, int] = defaultdict(int)
        self.start: dict[Instr, int] = {}
        point = 0
        for block, live in live_out(code).items():
            first = point
            point = end = first + sum(2 * len(instr.lines) + 2 for instr in block.instrs)
            ends = dict.fromkeys(live, end)
            for instr in reversed(block.instrs):
                for line in reversed(instr.lines):
                    end -= 2
                    for reg in ours(line.writes()):
                        self._add(reg, end + 1, ends.pop(reg, end + 2))
                    for reg in ours(line.reads()):
                        ends.setdefault(reg, end + 1)
                self.start[instr] = end = end - 2
            for reg, last in ends.items():
                self._add(reg, first, last)
        self.points = point

    def _add(self, reg: Reg, first: int, end: int) -> None:
        self.of[reg] |= (1 << end - first) - 1 << first

    def last_write(self, instr: Instr) -> int:
        return 1 << self.start[instr] + 2 * len(instr.lines) + 1
