"""Reaching each word of memory: a pointer for local memory, and a command for the other tiers."""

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
    return code.rewritten(lambda block: _References(block, setting).run())


@dataclass
class _Pointer:
    number: int
    base: Reg | None = None
    offset: int | None = None  # None if where it points is not known
    last_use: int = -1  # in the output
    may_step: bool = False  # that use could take ++ or --

    def reach(self, cell: Cell, narrow: bool) -> str | None:
        """The suffix that gets from here to the cell. It is ORed into the address."""
        if self.offset is None or cell.base is not self.base:
            return None
        gap = cell.offset - self.offset
        in_window = cell.aligned and 0 < gap < (32 if narrow else 64) and not gap & (self.offset | 3)
        return f"[{gap // 4}]" if in_window else None if gap else ""

    def step(self, cell: Cell) -> str | None:
        known = self.offset is not None and cell.base is self.base and self.may_step
        return {4: "++", -4: "--"}.get(cell.offset - (self.offset or 0)) if known else None


class _References:
    def __init__(self, block: Block, setting: Setting) -> None:
        self.instrs, self.setting = block.instrs, setting
        self.out: list[Instr] = []
        self.pointers = [_Pointer(at) for at in range(setting.pointers)]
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
            for pointer in self.pointers:
                if instr.is_fence or pointer.base in instr.writes:
                    pointer.offset = None
        return self.out

    def _later(self, at: int, cell: Cell) -> list[tuple[int, Cell, bool]]:
        """The accesses that follow, for as long as the cell's base stays as it is."""
        found = []
        for later in range(at + 1, min(len(self.instrs), at + _LOOK_AHEAD)):
            previous, instr = self.instrs[later - 1 : later + 1]
            if previous.is_fence or cell.base in previous.writes:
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
        pointer = next((each for each in self.pointers if each.reach(cell, narrow) is not None), None)
        if not pointer and (pointer := next((each for each in self.pointers if each.step(cell)), None)):
            stepping = Pointed(pointer.number, pointer.step(cell) or "")
            self.out[pointer.last_use] = self.out[pointer.last_use].changed(
                lambda x: stepping if isinstance(x, Pointed) else x
            )
            pointer.offset = cell.offset
        if not pointer:
            pointer = max(self.pointers, key=lambda each: (self._next_use(at, each), -each.last_use))
            self._point(pointer, cell, narrow, instr)
        suffix = pointer.reach(cell, narrow) or ""
        pointer.last_use, pointer.may_step = len(self.out), not (narrow or suffix or instr.role == "choice")
        self._use(instr, cell, stores, Pointed(pointer.number, suffix))

    def _use(self, instr: Instr, cell: Cell, stores: bool, operand: Operand) -> None:
        self.out.append(replace(instr.with_operand(cell, operand), cell=cell, stores=stores))

    def _next_use(self, at: int, pointer: _Pointer) -> int:
        """When the pointer will next be wanted where it is."""
        if pointer.offset is not None:
            for later, cell, _ in self._later(at, Cell("local", pointer.base, 0, frozenset())):
                if cell.tier == "local" and (pointer.reach(cell, False) is not None or pointer.step(cell)):
                    return later
        return len(self.instrs)

    def _point(self, pointer: _Pointer, cell: Cell, narrow: bool, user: Instr) -> None:
        window = 32 if narrow and cell.offset & 32 else 64
        offset = cell.offset & -window if cell.aligned and not cell.offset % 4 else cell.offset
        address: Operand = cell.base or offset
        if (cell.base and offset) or (not cell.base and offset > 255):
            address = self._sum(cell.base, offset, user)
        line = Line(f"local_csr_wr[ACTIVE_LM_ADDR_{pointer.number}, {{0}}]", None, (address,))
        self.out.append(Instr((line,), user.place, "point", pointer.number, ragged=cell.ragged))
        pointer.base, pointer.offset = cell.base, offset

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
            reading = Reading(words, len(members) > 1, cell.tier == "dram")
            text, address = self._command("read", cell, first, words, instr)
            whole = cell if len(members) == 1 else replace(cell, index=Reg(), objects=frozenset())
            self.out.append(
                Instr(
                    (Line(text, Fetched(reading, 0), address, narrow=True),),
                    instr.place,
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
        for later, other, stores in self._later(at, cell):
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
