"""What the assembler produces: the words, and all that is needed to load and explain them."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import NamedTuple

from npemu.asm.compiled import Compiled, CWord
from npemu.asm.diagnostics import Diagnostic, Expansion, Source

_CTX_ARB = 0b11100
UNALIGNED = "// unaligned"  # ends a line that drops an address's low bits on purpose


class Symbol(NamedTuple):
    """A name and one place given to it. A name has an entry for each place that it ever occupies."""

    name: str
    space: str
    """`gpr_a`, `gpr_b`, `s_in`, `s_out`, `d_in`, `d_out`, `nn` or `signal`."""
    number: int
    """Relative to the context, unless `absolute`."""
    ranges: tuple[tuple[int, int], ...]
    """Half-open pc ranges: the place is the name's just before each of those words executes."""
    absolute: bool = False
    visible: bool = False

    def live_at(self, pc: int) -> bool:
        """Whether the place belongs to this name just before word `pc` executes."""
        return any(start <= pc < end for start, end in self.ranges)

    def cell(self, context: int) -> int:
        """The register's absolute number in its file, as seen from a context."""
        return self.number if self.absolute else 16 * context + self.number


class Block(NamedTuple):
    """Memory reserved by `.local_mem` or `.global_mem`."""

    name: str
    space: str
    address: int
    size: int


class Data(NamedTuple):
    """Words that `.init` puts at a byte address before the program starts."""

    space: str
    address: int
    words: tuple[int, ...]


class SourceMap(NamedTuple):
    """Where each word came from, as tables that share their rows. A call index of -1 is no call."""

    lines: tuple[tuple[str, int, int, str], ...] = ()
    """File, line, column and text."""
    calls: tuple[tuple[str, int, int], ...] = ()
    """Macro name, index into `lines`, and index of the enclosing call."""
    words: tuple[tuple[int, int], ...] = ()
    """Index into `lines` and index into `calls`, for each word."""


@dataclass(frozen=True)
class Image:
    """One assembled program."""

    words: tuple[int, ...]
    name: str = "<image>"
    contexts: int = 8
    nn_self: bool = False
    labels: dict[str, int] = field(default_factory=dict)
    """Addresses of the labels outside macros, by name without the `#`."""
    registers: tuple[Symbol, ...] = field(default=(), repr=False)
    signals: tuple[Symbol, ...] = field(default=(), repr=False)
    blocks: tuple[Block, ...] = ()
    data: tuple[Data, ...] = field(default=(), repr=False)
    warnings: tuple[Diagnostic, ...] = ()
    files: tuple[str, ...] = ()
    """Every file that was read."""
    source_map: SourceMap = field(default=SourceMap(), repr=False)
    compiled: Compiled | None = field(default=None, repr=False)
    """Set if the sources and registers above are those of C. It is not stored."""

    def source(self, pc: int) -> Source:
        """Where a word came from. A word without a source gets line 0 of the image itself."""
        lines, calls, words = self.source_map
        if not 0 <= pc < len(words):
            return Source(self.name, 0, 0, "")
        line, call = words[pc]
        chain = []
        while call >= 0:
            macro, call_line, call = calls[call]
            chain.append(Expansion(macro, *lines[call_line]))
        return Source(*lines[line], tuple(chain))

    def instruction_text(self, pc: int) -> str:
        """The line of microcode that a word came from, even if a compiler wrote it."""
        lines, _, words = self.source_map
        return word.text if (word := self.compiled_word(pc)) else lines[words[pc][0]][3]

    def compiled_word(self, pc: int) -> CWord | None:
        return self.compiled.words.get(pc) if self.compiled else None

    def registers_at(self, pc: int) -> list[Symbol]:
        """The named registers that hold a value just before word `pc` executes."""
        return [symbol for symbol in self.registers if symbol.live_at(pc)]

    def final_registers(self, pc: int) -> list[Symbol]:
        """The named registers of a thread that has ended, given a pc at or just after its last word."""
        for at in (pc - 1, pc, pc - 2, pc - 3):
            if 0 <= at < len(self.words) and _ends_thread(self.words[at]):
                return self.registers_at(at)
        return self.registers_at(pc)

    def register_name(self, space: str, number: int, pc: int) -> str | None:
        """The name that a context-relative register has at `pc`, or had last before it."""
        found = [s for s in self.registers if (s.space, s.number, s.absolute) == (space, number, False)]
        return _nearest(found, pc)

    def signal_name(self, number: int, pc: int) -> str | None:
        """The name that a signal has at `pc`, or had last before it. A pair's second half is `name+1`."""
        return _nearest([s for s in self.signals if s.number == number], pc)


def _ends_thread(word: int) -> bool:
    return word >> 35 == _CTX_ARB and (word & 0xBFFFF == 0x10000 or bool(word & 0x20000))


def _nearest(symbols: list[Symbol], pc: int) -> str | None:
    before = [(max(0, pc + 1 - end), s.name) for s in symbols for start, end in s.ranges if start <= pc]
    return min(before)[1] if before else None
