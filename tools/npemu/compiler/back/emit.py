"""Microcode as text, with the C beside it."""

import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import count
from pathlib import Path

from npemu.asm.compiled import CFunction
from npemu.asm.image import UNALIGNED
from npemu.compiler.back.code import Block, Code, Instr, Line, Operand, Pooled, Reg, Seat, number
from npemu.compiler.back.convention import STACK, label_of
from npemu.compiler.back.delays import block_label
from npemu.compiler.back.inline import DECLARATION
from npemu.compiler.back.liveness import Ranges
from npemu.compiler.front.clang import c_name
from npemu.compiler.microcode import Row
from npemu.compiler.places import Texts
from npemu.words import printable

_QUOTED = 100  # characters of a line of C


def comment(text: str) -> str:
    """Users' text must not carry on into the next line."""
    return "// " + printable(text.strip()).rstrip("\\ ")


def pooled_name(value: int, bank: int) -> str:
    return f"@{'ab'[bank]}_{value:08x}"


class Emitter:
    """Writes functions one by one, and collects what the program must then declare."""

    def __init__(self) -> None:
        self.texts = Texts()
        self.pooled: dict[tuple[int, int], None] = {}  # each constant, and a bank in which it is needed
        self.declarations: dict[str, None] = {}  # of inline microcode
        self.seats: set[Seat] = set()
        self._labels = count(1)

    def function(
        self, code: Code, seats: Mapping[Reg, Seat], described: CFunction, every_block: bool
    ) -> list[Row]:
        """A breakpoint stops where its line first comes: in the function, or in `every_block` of it."""
        self.seats.update(seats.values())
        aliases = sorted({(self._name(reg, seats), str(seats[reg])) for reg in seats if reg.variable})
        rows = [Row(""), Row(comment(f"---- {c_name(code.name)}"))]
        rows += [Row(f"#define {alias} {seat}") for alias, seat in aliases]
        rows.append(Row(f"{label_of(code.name)}:"))
        mentioned = set(
            re.findall(r"\w+#", " ".join(line.text for each in code.instrs() for line in each.lines))
        )

        def labelled(block: Block | None) -> list[Row]:
            return [Row(f"{block_label(code, block)}:")] * (block_label(code, block) in mentioned)

        ranges = Ranges(code)
        named = sorted(
            (reg for reg in ranges.of if reg.variable and reg in seats), key=lambda reg: reg.number
        )
        met: set[object] = set()
        for block in code.blocks:
            rows += labelled(block)
            framed = block is not code.blocks[0]
            for instr in block.instrs:
                for row in self._rows(instr, seats, ranges, named):
                    line = row.place and (row.place._replace(column=0), every_block and block)
                    rows.append(row._replace(function=described, framed=framed, stop=line not in met))
                    met.add(line)
                framed ^= STACK in instr.writes
        return list(self._with_source(rows + labelled(None)))

    def _with_source(self, rows: Iterable[Row]) -> Iterator[Row]:
        shown = None
        for row in rows:
            if row.place and row.place[:2] != shown:
                shown = row.place[:2]
                quoted = self.texts.line(row.place).strip()[:_QUOTED]
                yield Row("    " + comment(f"{Path(row.place.file).name}:{row.place.line}  {quoted}"))
            yield row

    def _rows(self, instr: Instr, seats: Mapping[Reg, Seat], ranges: Ranges, named: list[Reg]) -> list[Row]:
        point = 1 << ranges.start[instr]
        variables = tuple({reg.variable: str(seats[reg]) for reg in named if ranges.of[reg] & point}.items())
        label = f"at__{next(self._labels)}" if any("{L}" in line.text for line in instr.lines) else ""
        rows = []
        for line in instr.lines:
            dest, *sources = (self._operand(each, line, seats) for each in (line.dest, *line.sources))
            for text in filter(None, line.text.format(*sources, d=dest, L=label).split("\n")):
                if DECLARATION.match(text):
                    self.declarations[text] = None
                elif text.endswith("#:"):
                    rows.append(Row(text))
                else:
                    excused = instr.ragged and text.startswith(("local_csr_wr", "scratch[", "sram[", "dram["))
                    rows.append(Row(f"    {text}{f'  {UNALIGNED}' * excused}", instr.place, variables))
        return rows

    def _name(self, reg: Reg, seats: Mapping[Reg, Seat]) -> str:
        if reg.outside or not reg.variable:
            return reg.outside or str(seats[reg])
        return re.sub(r"\W", "_", f"{reg.variable}_{str(seats[reg]).removeprefix('n$')}", flags=re.ASCII)

    def _operand(self, operand: Operand | None, line: Line, seats: Mapping[Reg, Seat]) -> str:
        if isinstance(operand, Pooled):  # it has a copy in each bank that needs one
            banks = [
                seats[each].bank if each in seats else each.bank
                for each in line.sources
                if isinstance(each, Reg)
            ]
            bank = 1 if banks == [0] or (banks != [1] and (operand.value, 1) in self.pooled) else 0
            self.pooled[operand.value, bank] = None
            return pooled_name(operand.value, bank)
        if isinstance(operand, Reg):
            return self._name(operand, seats)
        return number(operand) if isinstance(operand, int) else str(operand)

    def transfer_declarations(self, rows: Iterable[Row]) -> list[str]:
        """The transfer registers and signals that these rows use."""
        text = "\n".join(row.text for row in rows if row.place)
        arrays = {"$read": "read $read[8]", "$burst": "read $burst[8]", "$write": "write $write[2]"}
        lines = [f".reg {declared}" for name, declared in arrays.items() if f" {name}[" in text]
        signals = sorted(
            set(re.findall(r"(?:sig_done|ctx_swap)\[(arrived\d+|pair\d+|written(?:_pair)?)\]", text))
        )
        return lines + [f".sig {' '.join(signals)}"] * bool(signals) + _longest(self.declarations)


def _longest(declarations: Iterable[str]) -> list[str]:
    """Of the declarations of one array, only the longest."""
    lengths = {
        text: int(found[1]) if (found := re.search(r"\[(\d+)\]$", text)) else 0 for text in declarations
    }
    kept = {re.sub(r"\[\d+\]$", "", text): text for text in sorted(lengths, key=lengths.__getitem__)}
    return sorted(kept.values(), key=lambda text: text.startswith((".addr", ".xfer_order")))
