"""Reaching each word of memory: a pointer for local memory, and a command for the other tiers."""

from collections import defaultdict
from dataclasses import dataclass, replace

from npemu.compiler.back.code import (
    Block,
    Cell,
    Code,
    Fetched,
    Instr,
    Line,
    Operand,
    Pointed,
    Reading,
    Reg,
    collide,
    constant,
    number,
)
from npemu.compiler.middle.homes import MESSAGE
from npemu.compiler.middle.ir import WORD, signed
from npemu.compiler.setting import Setting

LONGEST_BURST = 8
_LARGEST_OFFSET = 127
_LOOK_AHEAD = 200  # instructions


def refer(code: Code, setting: Setting) -> Code:
    """A block knows where a pointer is, if all the blocks before it leave it in the same place."""
    leaving: dict[Block, list[_Aim]] = {}
    before = defaultdict(list)
    for block in code.blocks:
        for target in block.targets:
            before[target].append(block)

    def rewrite(block: Block) -> list[Instr]:
        aims = [_Aim(number) for number in range(setting.pointers)]
        if before[block] and all(each in leaving for each in before[block]):
            arriving = zip(*(leaving[each] for each in before[block]), strict=True)
            aims = [
                first if all(aim is first for aim in rest) else _Aim(first.pointer)
                for first, *rest in arriving
            ]
        leaving[block] = aims
        return _References(block, aims, setting).run()

    return code.rewritten(rewrite)


@dataclass(eq=False)
class _Aim:
    """Where a local-memory pointer is."""

    pointer: int
    base: Reg | None = None
    offset: int | None = None  # None if that is not known
    stepper: tuple[list[Instr], int] | None = None  # the use that left it there, if that could take ++ or --

    def reach(self, cell: Cell, narrow: bool) -> str | None:
        """The suffix that gets from here to the cell. It is ORed into the address."""
        if self.offset is None or cell.base is not self.base:
            return None
        gap = cell.offset - self.offset
        in_window = cell.aligned and 0 < gap < (32 if narrow else 64) and not gap & (self.offset | 3)
        return f"[{gap // 4}]" if in_window else None if gap else ""

    def can_step_to(self, cell: Cell) -> bool:
        return bool(self.stepper) and cell.base is self.base and abs(cell.offset - (self.offset or 0)) == 4

    def step_to(self, cell: Cell) -> None:
        assert self.stepper and self.offset is not None
        stepping = Pointed(self.pointer, "++" if cell.offset > self.offset else "--")
        instrs, at = self.stepper
        instrs[at] = instrs[at].changed(lambda operand: stepping if isinstance(operand, Pointed) else operand)
        self.offset = cell.offset


class _References:
    def __init__(self, block: Block, aims: list[_Aim], setting: Setting) -> None:
        self.instrs, self.aims, self.setting = block.instrs, aims, setting
        self.out: list[Instr] = []
        self.last_used = [-1] * len(aims)
        self.fetched: dict[int, Fetched] = {}  # for later instructions, by the burst that is under way

    def run(self) -> list[Instr]:
        for at, instr in enumerate(self.instrs):
            if not instr.access:
                self.out.append(instr)
            elif instr.access[0].tier == "local":
                self._local(at, instr, *instr.access)
            elif instr.access[1]:
                self._write(instr, instr.access[0])
            else:
                self._read(at, instr, instr.access[0])
            for aim in self.aims:
                if instr.role in ("barrier", "call") or aim.base in instr.writes:
                    self.aims[aim.pointer] = _Aim(aim.pointer)
        return self.out

    def _later(self, at: int, base: Reg | None) -> list[tuple[int, Cell, bool]]:
        """The accesses that follow, for as long as the base stays as it is."""
        found = []
        for later in range(at + 1, min(len(self.instrs), at + _LOOK_AHEAD)):
            previous, instr = self.instrs[later - 1 : later + 1]
            if previous.is_fence or base in previous.writes:
                break
            if instr.access:
                found.append((later, *instr.access))
        return found

    # ---- Local memory

    def _local(self, at: int, instr: Instr, cell: Cell, stores: bool) -> None:
        narrow = any(line.narrow for line in instr.lines if cell is line.dest or cell in line.sources)
        if cell.base and cell.base.outside == MESSAGE:
            self._use(instr, cell, stores, Pointed(1, f"[{cell.offset // 4}]"))
            return
        aim = next((each for each in self.aims if each.reach(cell, narrow) is not None), None)
        if not aim and (aim := next((each for each in self.aims if each.can_step_to(cell)), None)):
            aim.step_to(cell)
        if not aim:
            idlest = max(
                self.aims, key=lambda each: (self._next_use(at, each), -self.last_used[each.pointer])
            )
            aim = self._point(idlest.pointer, cell, narrow, instr)
        suffix = aim.reach(cell, narrow) or ""
        aim.stepper = None  # this use counts on where it is now, even if it is on another path
        may_step = not (narrow or suffix or instr.role in ("choice", "exit"))
        self.aims[aim.pointer] = replace(aim, stepper=(self.out, len(self.out)) if may_step else None)
        self.last_used[aim.pointer] = at
        self._use(instr, cell, stores, Pointed(aim.pointer, suffix))

    def _use(self, instr: Instr, cell: Cell, stores: bool, operand: Operand) -> None:
        self.out.append(replace(instr.with_operand(cell, operand), cell=cell, stores=stores))

    def _next_use(self, at: int, aim: _Aim) -> int:
        """When the pointer will next be wanted where it is."""
        if aim.offset is not None:
            for later, cell, _ in self._later(at, aim.base):
                if cell.tier == "local" and (aim.reach(cell, False) is not None or aim.can_step_to(cell)):
                    return later
        return len(self.instrs)

    def _point(self, pointer: int, cell: Cell, narrow: bool, user: Instr) -> _Aim:
        window = 32 if narrow and cell.offset & 32 else 64
        offset = cell.offset & -window if cell.aligned and not cell.offset % 4 else cell.offset
        address: Operand = cell.base or offset
        if (cell.base and offset) or (not cell.base and offset > 255):
            address = self._sum(cell.base, offset, user)
        line = Line(f"local_csr_wr[ACTIVE_LM_ADDR_{pointer}, {{0}}]", None, (address,))
        self.out.append(Instr((line,), user.place, "point", pointer, ragged=cell.ragged))
        return _Aim(pointer, cell.base, offset)

    def _sum(self, base: Reg | None, offset: int, user: Instr) -> Reg:
        operator, term = ("-", -signed(offset)) if -256 < signed(offset) < 0 else ("+", offset)
        addend: Reg | int = term
        if not base or term > 255:
            self.out.append(constant(addend := Reg(brief=True), term, user.place))
            if not base:
                return addend
        line = Line(f"alu[{{d}}, {{0}}, {operator}, {{1}}]", total := Reg(brief=True), (base, addend))
        self.out.append(Instr((line,), user.place))
        return total

    # ---- Scratch, SRAM and RDRAM

    def _command(
        self, operation: str, cell: Cell, offset: int, words: int, user: Instr
    ) -> tuple[str, tuple[Operand, ...]]:
        count = words // 2 if cell.tier == "dram" else words
        if cell.base and (cell.index or offset <= _LARGEST_OFFSET):
            address: tuple[Operand, ...] = (cell.base, cell.index or offset)
        else:
            address = (self._sum(None, offset & WORD, user), cell.base or 0)
        return f"{cell.tier}[{operation}, {{d}}, {{0}}, {{1}}, {number(count)}]", address

    def _write(self, instr: Instr, cell: Cell) -> None:
        text, address = self._command("write", cell, cell.offset, 2 if cell.tier == "dram" else 1, instr)
        if cell.tier == "dram":  # only an entry that has the pair of words to itself comes here
            text = f"immed[$write[1], 0]\n{text}, sig_done[written_pair]\nctx_arb[written_pair]"
        else:
            text += ", ctx_swap[written]"
        command = Line(text, "$write[0]", address, narrow=True, words=text.count("\n") + 1)
        lines = (*instr.with_operand(cell, "$write[0]").lines, command)
        self.out.append(Instr(lines, instr.place, "write", cell=cell, stores=True, ragged=cell.ragged))

    def _read(self, at: int, instr: Instr, cell: Cell) -> None:
        if at not in self.fetched:
            members = self._burst(at, cell)
            unit = 8 if cell.tier == "dram" else 4
            lowest, highest = min(members.values()), max(members.values())
            first = lowest - (lowest % 8 if unit == 8 else 0)
            words = ((highest - first) // unit + 1) * unit // 4
            reading = Reading(words, len(members) > 1, cell.tier == "dram", cell.place or instr.place)
            text, address = self._command("read", cell, first, words, instr)
            whole = cell if len(members) == 1 else replace(cell, index=Reg(), objects=frozenset())
            self.out.append(
                Instr(
                    (Line(text, Fetched(reading, 0), address, narrow=True),),
                    reading.place,
                    "read",
                    cell=whole,
                    ragged=cell.ragged,
                )
            )
            self.fetched |= {
                later: Fetched(reading, (offset - first) // 4) for later, offset in members.items()
            }
        self.out.append(instr.with_operand(cell, self.fetched.pop(at)))

    def _burst(self, at: int, cell: Cell) -> dict[int, int]:
        """The reads that one command can serve, with their offsets. One burst is used up before the next."""
        members = {at: cell.offset}
        if self.fetched or cell.index or cell.volatile or cell.offset % 4:
            return members
        unit = 8 if cell.tier == "dram" else 4
        span = 4 * LONGEST_BURST if self.setting.burst else unit
        stored: list[Cell] = []
        for later, other, stores in self._later(at, cell.base):
            if stores or other.volatile:
                stored.append(other)
            elif (other.tier, other.base, other.index) == (
                cell.tier,
                cell.base,
                None,
            ) and not other.offset % 4:
                offsets = [*members.values(), other.offset]
                changed = any(each.volatile or collide((each, True), (other, False)) for each in stored)
                if changed or max(offsets) // unit - min(offsets) // unit >= span // unit:
                    break
                members[later] = other.offset
        return members
