"""Cycles by source line and by macro, from the emulator's cycles by control-store word."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import NamedTuple

from npemu.analysis.statistics import ratio
from npemu.asm import Image, disassemble_word
from npemu.emulator.replies import Engine
from npemu.native import microcode_path

CAUSES = ("executing", "aborted", "stalled", "idle")


class Frame(NamedTuple):
    """A line on the way to a word: the instruction itself, or a call of a macro that holds it."""

    file: str
    line: int
    text: str
    macro: str | None  # the macro in whose body the line is


@dataclass(frozen=True)
class LineCycles:
    """One source line. Each cycle is charged to one line, and is `inclusive` to all on the way there."""

    file: str
    line: int
    text: str
    macro: str | None
    library: bool
    words: int
    executing: int
    aborted: int
    stalled: int
    idle: int
    cycles: int
    share: float
    inclusive: int


@dataclass(frozen=True)
class MacroCycles:
    """One macro, with all that it calls. `own` is what is charged to the lines of its body."""

    macro: str
    file: str
    library: bool
    words: int
    executing: int
    aborted: int
    stalled: int
    idle: int
    cycles: int
    share: float
    own: int


@dataclass(frozen=True)
class Attribution:
    """Lines and macros, most cycles first. `cycles` is the sum over the lines, and the base of shares."""

    cycles: int
    lines: list[LineCycles]
    macros: list[MacroCycles]


@dataclass
class _Account:
    words: int = 0
    by_cause: list[int] = field(default_factory=lambda: [0] * len(CAUSES))
    other: int = 0  # a line's inclusive cycles, or a macro's own

    def charge(self, cycles: list[int]) -> None:
        self.words += 1
        self.by_cause = [held + more for held, more in zip(self.by_cause, cycles, strict=True)]

    def figures(self, total: int) -> tuple[int, int, int, int, int, int, float, int]:
        executing, aborted, stalled, idle = self.by_cause
        cycles = sum(self.by_cause)
        return (
            self.words,
            executing,
            aborted,
            stalled,
            idle,
            cycles,
            round(ratio(cycles, total), 6),
            self.other,
        )


@cache
def in_library(file: str) -> bool:
    """Whether a file is part of the microcode library, which a kernel's author calls but does not edit."""
    written_by_planner = file.startswith("<") and file.endswith(" settings>")
    return written_by_planner or any(
        Path(file).is_relative_to(microcode_path() / each) for each in ("lib", "c/include")
    )


def frames(image: Image, pc: int) -> list[Frame]:
    """The lines that led to a word, innermost first. A word with no source is its own line, from 1."""
    source = image.source(pc)
    if not source.line:
        return [Frame(source.file, pc + 1, disassemble_word(image.words[pc]), None)]
    places = [(source.file, source.line, source.text.strip())]
    places += [(call.file, call.line, call.text.strip()) for call in source.chain]
    function = word.function if (word := image.compiled_word(pc)) else None  # it counts as a macro does
    macros = [*(call.macro for call in source.chain), function.name if function else None]
    return [Frame(*place, macro) for place, macro in zip(places, macros, strict=True)]


def charged_line(chain: list[Frame], library: bool = False) -> Frame:
    """The innermost line outside the library, if there is one. With `library`, the instruction itself."""
    return next((frame for frame in chain if library or not in_library(frame.file)), chain[0])


def attribute(images: Mapping[int, Image], engines: Iterable[Engine], library: bool = False) -> Attribution:
    """Sum the MEs' cycles over their sources. Idle time after an ME's last thread belongs to no line."""
    lines: dict[tuple[str, int], tuple[Frame, _Account]] = {}
    macros: dict[tuple[str, str], _Account] = {}
    total = 0
    for chain, cycles in _words(images, engines):
        spent = sum(cycles)
        total += spent
        for place, frame in {frame[:2]: frame for frame in chain}.items():
            lines.setdefault(place, (frame, _Account()))[1].other += spent
        charged = charged_line(chain, library)
        lines[charged.file, charged.line][1].charge(cycles)
        # A macro that calls itself, as one does to fill in an argument, still counts each word once.
        for key in dict.fromkeys((frame.macro, frame.file) for frame in chain if frame.macro):
            macros.setdefault(key, _Account()).charge(cycles)
        if charged.macro:
            macros[charged.macro, charged.file].other += spent
    by_line = [
        LineCycles(
            frame.file, frame.line, frame.text, frame.macro, in_library(frame.file), *account.figures(total)
        )
        for frame, account in lines.values()
    ]
    by_macro = [
        MacroCycles(name, file, in_library(file), *account.figures(total))
        for (name, file), account in macros.items()
    ]
    return Attribution(
        total,
        sorted(by_line, key=lambda row: (-row.cycles, row.file, row.line)),
        sorted(by_macro, key=lambda row: (-row.cycles, row.macro)),
    )


def _words(images: Mapping[int, Image], engines: Iterable[Engine]) -> Iterator[tuple[list[Frame], list[int]]]:
    """Each word of each distinct image, with its cycles by cause over the MEs that run it."""
    sharing: dict[int, list[Engine]] = {}
    for engine in engines:
        sharing.setdefault(id(images[engine["id"]]), []).append(engine)
    for alike in sharing.values():
        image = images[alike[0]["id"]]
        profiles = (engine["profile"] for engine in alike)
        counts = [(p["executing"], p["aborted"], p["stalled"], p["idle"]) for p in profiles]
        for pc in range(len(image.words)):
            yield frames(image, pc), [sum(me[cause][pc] for me in counts) for cause in range(len(CAUSES))]
