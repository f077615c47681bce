"""A program as its author sees it: lines, labels and macro calls, and the words that they became."""

import os
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from npemu.asm import Image, disassemble_word
from npemu.asm.spelling import in_any_case
from npemu.errors import UsageError
from npemu.files import read_text
from npemu.native import microcode_path
from npemu.words import short_name


class Frame(NamedTuple):
    """One line on the way to a word: a macro call, or the instruction itself."""

    file: str
    line: int  # 0 for a word with no source
    text: str
    macro: str | None  # the macro whose body holds the line
    use: tuple[str, int]  # tells apart the expansions of one line
    name: str  # of the file, as short as tells it from the program's others

    @property
    def place(self) -> str:
        return f"{self.name}:{self.line}" if self.line else self.name


_MICROCODE = "<compiled>"  # the file of the innermost frame of a word that was compiled

Sites = dict[int, int]
"""Words, each with the depth of the frame to show on stopping there."""


class Code:
    def __init__(self, image: Image) -> None:
        self.image = image
        self._frames: dict[int, tuple[Frame, ...]] = {}
        self._c_lines: dict[tuple[str, int, int], int] = {}
        self._arguments: dict[tuple[int, int], dict[str, str]] = {}
        self._lines: dict[str, dict[int, str]] = {}
        for file, line, _, text in image.source_map.lines:
            self._lines.setdefault(file, {})[line] = text
        self.names = {file: short_name(file, {*self._lines}) for file in self._lines}
        library = {microcode_path() / "lib", microcode_path() / "include", microcode_path() / "c/include"}
        self._library = {file for file in self._lines if not library.isdisjoint(Path(file).resolve().parents)}
        self._library |= {file for file in self._lines if file.startswith("<")}  # the planner's own text
        self._library |= {_MICROCODE, str(microcode_path() / "c" / "runtime.c")}
        for file, assembled in self._lines.items():
            self._lines[file] = _whole_file(file, assembled)

    @cached_property
    def macros(self) -> set[str]:
        return {macro for macro, _, _ in self.image.source_map.calls}

    @cached_property
    def _functions(self) -> dict[str, int]:
        """Where each C function that was not inlined begins. In an algorithm they have no visible label."""
        words = sorted(self.image.compiled.words.items(), reverse=True) if self.image.compiled else []
        return {word.function.name: pc for pc, word in words if word.function}

    def lines(self, file: str) -> dict[int, str]:
        return self._lines.get(file, {})

    def frames(self, pc: int) -> tuple[Frame, ...]:
        """Outermost first, so that a frame's index is its depth."""
        if pc not in self._frames:
            self._frames[pc] = self._unwind(pc)
        return self._frames[pc]

    def own_depth(self, pc: int) -> int:
        """The innermost frame outside the microcode library, or else the instruction."""
        frames = self.frames(pc)
        own = [depth for depth, frame in enumerate(frames) if frame.file not in self._library]
        return own[-1] if own else len(frames) - 1

    def in_library(self, pc: int) -> bool:
        return all(frame.file in self._library for frame in self.frames(pc))

    def arguments(self, pc: int, depth: int) -> dict[str, str]:
        """What the parameters of a frame's macro stand for, as far as the calls' own lines tell."""
        if self.image.compiled_word(pc):
            return {}
        if (pc, depth) not in self._arguments:
            bound: dict[str, str] = {}
            for call, body in pairwise(self.frames(pc)[: depth + 1]):
                given = [substitute(argument, bound) for argument in _listed(r"\s*\w+", call.text)]
                names = self._parameters(body)
                bound = dict(zip(names, given, strict=True)) if len(names) == len(given) else {}
            self._arguments[pc, depth] = bound
        return self._arguments[pc, depth]

    def _parameters(self, body: Frame) -> list[str]:
        above = (self.lines(body.file).get(line, "") for line in range(body.line, 0, -1))
        return next(filter(None, (_listed(rf"\s*#macro\s+{body.macro}", text) for text in above)), [])

    def main_file(self, pc: int) -> str:
        """The file that a bare line number means: the one at `pc`, unless that is the library's."""
        here = self.frames(pc)[self.own_depth(pc)].file
        return next((file for file in (here, *self._lines) if file not in self._library), here)

    def find_file(self, name: str) -> str | None:
        same = [file for file in self._lines if os.path.abspath(file) == os.path.abspath(name)]
        found = same or [file for file in self._lines if f"/{file}".endswith(f"/{name}")]
        if len(found) > 1:
            raise UsageError(f"{name} could be {' or '.join(self.names[file] for file in found)}")
        return found[0] if found else None

    def locate(self, text: str, default_file: str) -> Sites:
        """Where LINE, FILE:LINE, LABEL, MACRO or *PC begins. It is empty if this program has none."""
        if match := re.fullmatch(r"\*\s*(0x[0-9a-fA-F]{1,8}|[0-9]{1,9})", text):
            pc = int(match[1], 16 if "x" in match[1] else 10)
            return {pc: len(self.frames(pc)) - 1} if pc < len(self.image.words) else {}
        if match := re.fullmatch(r"(?:(.+):)?([0-9]{1,9})", text):
            file = self.find_file(match[1] or default_file)
            return {} if file is None else self._line(file, int(match[2]))
        if (entry := self._functions.get(text)) is not None:
            pc = self._past_prologue(entry)
            return {pc: self.own_depth(pc)}
        label = text.removesuffix("#")
        if text not in self.macros:
            label = declared_spelling(label, self.image.labels)
        pc = self.image.labels.get(label, len(self.image.words))
        if pc < len(self.image.words):
            pc = self._past_prologue(pc)
            return {pc: self.own_depth(pc)}
        return self._macro(text)

    def _past_prologue(self, start: int) -> int:
        """A C function's parameters have their places once the words of its first line have run."""
        first, pc = self.image.compiled_word(start), start
        while first and (word := self.image.compiled_word(pc)) and word.function is first.function:
            if self._c_line(pc) != self._c_line(start):
                return pc
            guards_stack = (following := self.image.compiled_word(pc + 1)) and following.fault
            if word.text.startswith(("b", "rtn")) and not guards_stack:  # what follows may not run
                break
            pc += 1
        # A function of one line: as soon as it has a variable.
        names = {*first.function.types} if first and first.function else set()
        named = (
            at for at in range(start, pc + 1) if names & {each.name for each in self.image.registers_at(at)}
        )
        return next(named, start)

    def _c_line(self, pc: int) -> int:
        """In the function itself, and not in one that was inlined there or the macro that holds it."""
        return next((each.line for each in self.frames(pc) if not each.file.endswith((".uc", ">"))), 0)

    def _line(self, file: str, line: int) -> Sites:
        """Each expansion's first word. A line without code stands for the next that has some."""
        firsts: dict[int, dict[tuple[str, int], tuple[int, int]]] = {}
        for pc in range(len(self.image.words)):
            word = self.image.compiled_word(pc)
            for depth, frame in enumerate(self.frames(pc)):
                if frame.file == file and frame.line >= line:
                    use = ("word", pc) if word and word.stop and frame.use[0] == "line" else frame.use
                    sites = firsts.setdefault(frame.line, {})
                    if use[0] != "line":
                        sites.setdefault(use, (pc, depth))
        return dict(firsts[min(firsts)].values()) if firsts else {}

    def _macro(self, name: str) -> Sites:
        firsts: dict[tuple[str, int], tuple[int, int]] = {}
        for pc in range(len(self.image.words)):
            frames = self.frames(pc)
            for depth in range(1, len(frames)):
                if frames[depth].macro == name:
                    firsts.setdefault(frames[depth - 1].use, (pc, depth))
        return dict(firsts.values())

    def _unwind(self, pc: int) -> tuple[Frame, ...]:
        lines, calls, words = self.image.source_map
        if not 0 <= pc < len(words):
            inside = 0 <= pc < len(self.image.words)
            text = disassemble_word(self.image.words[pc]) if inside else "(past the end of the program)"
            return (Frame(self.image.name, 0, text, None, ("word", pc), Path(self.image.name).name),)
        frames = []
        (row, call), use = words[pc], ("word", pc)
        function = None
        if word := self.image.compiled_word(pc):  # a line of C is many words, as a macro call is
            file, line, *_ = lines[row]
            function = word.function.name if word.function else None
            frames.append(Frame(_MICROCODE, 0, word.text, None, use, f"{self.names[file]}:{line}"))
            use = ("line", self._c_lines.setdefault((file, line, call), len(self._c_lines)))
        while True:
            file, line, _, text = lines[row]
            macro = calls[call][0] if call >= 0 else function
            frames.append(Frame(file, line, text, macro, use, self.names[file]))
            if call < 0:
                return tuple(reversed(frames))
            use = ("call", call)
            _, row, call = calls[call]


def declared_spelling(name: str, known: Iterable[str]) -> str:
    """As in the source, a name that is not declared as spelt means the one in another case."""
    found = in_any_case(name, known)
    if len(found) > 1:
        raise UsageError(f"{name} could be {' or '.join(found)}")
    return found[0] if found else name


def substitute(name: str, arguments: Mapping[str, str]) -> str:
    """`block[0]` as `state[0]`, where `state` was passed for `block`."""
    return re.sub(r"^\w+", lambda word: arguments.get(word[0], word[0]), name)


def _listed(head: str, line: str) -> list[str]:
    """The items of a line that is only `head(a, b)`."""
    match = re.fullmatch(rf"{head}\s*\((.*)\)\s*", re.split(r"//|;|/\*(?!\*/)", line)[0])
    if not match:
        return []
    items, depth = [""], 0
    for character in match[1]:
        depth += (character in "([") - (character in ")]")
        if depth < 0:  # two calls on one line
            return []
        if character == "," and not depth:
            items.append("")
        else:
            items[-1] += character
    return [item.strip() for item in items]


def _whole_file(file: str, assembled: dict[int, str]) -> dict[int, str]:
    """The file, if it still is what was assembled; or else the lines that the image remembers."""
    with suppress(UsageError):
        if os.path.isfile(file):
            lines = dict(enumerate(read_text(file).removesuffix("\n").split("\n"), 1))
            if all(lines.get(number, "").strip() == text.strip() for number, text in assembled.items()):
                return lines
    return assembled
