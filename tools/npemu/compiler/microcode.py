"""What the compiler gives: microcode as text, and the way back from each of its words to the C."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import astuple, dataclass, replace
from typing import Literal, NamedTuple, get_args

from npemu.asm import AssemblyFailedError, Diagnostic, Image, Source, Symbol
from npemu.asm.compiled import RETURN_ADDRESS, CFunction, Compiled, CWord, Variable
from npemu.asm.image import SourceMap
from npemu.compiler.places import Place, Texts

FAULT = ".word 0xffffffffff  // fault: "  # no instruction has this word, so the run stops at it
Pass = Literal[
    "clang", "optimise", "lower", "prune", "select", "constants", "fold", "coalesce", "spill", "references",
    "schedule", "banks", "delays",
]  # fmt: skip
PASSES: tuple[Pass, ...] = get_args(Pass)
Watcher = Callable[[Pass, object], None]
"""Is shown the program, or one function of it, after each pass. `str` prints it."""


def unwatched(name: Pass, program: object) -> None:
    pass


class Row(NamedTuple):
    """A line of microcode, with its line of C, and the C variables that are in registers just before it."""

    text: str
    place: Place | None = None
    variables: tuple[tuple[str, str], ...] = ()
    function: CFunction | None = None
    framed: bool = False
    stop: bool = False


class Datum(NamedTuple):
    """Where a variable, a string or the stack is. Each thread may have a copy."""

    name: str
    tier: str
    address: int
    size: int
    copies: int
    constant: bool


@dataclass(frozen=True)
class Microcode:
    rows: tuple[Row, ...]
    variables: tuple[Variable, ...]
    stack: str
    data: tuple[Datum, ...] = ()
    notes: tuple[str, ...] = ()
    warnings: tuple[Diagnostic, ...] = ()
    files: tuple[str, ...] = ()

    @property
    def text(self) -> str:
        return "".join(f"{row.text}\n" for row in self.rows)

    def assembled(self, assemble: Callable[[], Image], name: str, first_line: int = 1) -> Image:
        """The image, in the terms of the C. The text must start at that line of the source called `name`."""
        texts = Texts()

        def row_at(source: Source) -> Row:
            at = source.line - first_line
            return self.rows[at] if source.file == name and 0 <= at < len(self.rows) else Row("")

        def in_c(source: Source) -> Source:
            return texts.source(place) if (place := row_at(source).place) else source

        with _in_terms_of(in_c):
            image = assemble()
        sources = [image.source(pc) for pc in range(len(image.words))]
        rows = {pc: row for pc, row in enumerate(map(row_at, sources)) if row.place}
        labels = {text: pc for text, pc in image.labels.items() if "__" not in text.strip("_")}
        return replace(
            image,
            labels=labels,
            registers=(*_variables(image, rows), *image.registers),
            warnings=(*self.warnings, *(replace(each, source=in_c(each.source)) for each in image.warnings)),
            files=tuple(dict.fromkeys([*self.files, *(file for file in image.files if file != name)])),
            source_map=_source_map([*map(in_c, sources)]),
            compiled=Compiled(
                {pc: _word(row, rows.get(pc - 1)) for pc, row in rows.items()},
                self.variables,
                self.stack,
                self.text,
            ),
        )


def _word(row: Row, before: Row | None) -> CWord:
    enters = bool(row.function and row.function is not (before and before.function))
    returns = bool(before and before.text.lstrip().startswith(f"load_addr[{RETURN_ADDRESS}_"))
    fault = row.text.partition(FAULT)[2]
    return CWord(row.text.strip(), row.function, row.framed, row.stop, enters - returns, fault)


@contextmanager
def _in_terms_of(in_c: Callable[[Source], Source]) -> Iterator[None]:
    """Inline microcode, or an instruction that this machine lacks, is an error at its line of C."""
    try:
        yield
    except AssemblyFailedError as failure:
        errors = (replace(each, source=in_c(each.source)) for each in failure.diagnostics)
        raise AssemblyFailedError(dict.fromkeys(errors)) from None


def _variables(image: Image, rows: dict[int, Row]) -> list[Symbol]:
    """The assembler knows which real register each of our names is at each word."""
    by_name: dict[str, list[tuple[int, Symbol]]] = defaultdict(list)
    for symbol in image.registers:
        by_name[symbol.name] += [(pc, symbol) for start, end in symbol.ranges for pc in range(start, end)]
    real = {name: dict(places) for name, places in by_name.items()}
    ranges: dict[tuple[str, str, int], list[tuple[int, int]]] = defaultdict(list)
    for pc, row in rows.items():
        for variable, register in row.variables:
            if found := real.get(register, {}).get(pc):
                runs = ranges[variable, found.space, found.number]
                runs.append((runs.pop()[0] if runs and runs[-1][1] == pc else pc, pc + 1))
    return [Symbol(*key, tuple(runs)) for key, runs in ranges.items()]


def _source_map(sources: list[Source]) -> SourceMap:
    lines: dict[tuple[str, int, int, str], int] = {}
    calls: dict[tuple[str, int, int], int] = {}
    words = {}
    for source in dict.fromkeys(sources):
        call = -1
        for each in reversed(source.chain):
            call = calls.setdefault(
                (each.macro, lines.setdefault(astuple(each)[1:], len(lines)), call), len(calls)
            )
        words[source] = (
            lines.setdefault((source.file, source.line, source.column, source.text), len(lines)),
            call,
        )
    return SourceMap(tuple(lines), tuple(calls), tuple(words[source] for source in sources))
