"""Places in C sources, and the errors that name them."""

from __future__ import annotations

from typing import NamedTuple

from npemu.asm import AssemblyFailedError, Diagnostic, Expansion, Source
from npemu.compiler.confinement import may_read
from npemu.errors import UsageError
from npemu.files import read_text


class Place(NamedTuple):
    """A line of a function. If the function was inlined, `caller` is the line that called it."""

    file: str
    line: int
    column: int = 1
    function: str = ""
    caller: Place | None = None


class Texts:
    """The lines of the sources, each file read once."""

    def __init__(self) -> None:
        self._files: dict[str, list[str]] = {}

    def line(self, place: Place) -> str:
        if place.file not in self._files:
            try:
                text = read_text(place.file) if may_read(place.file) else ""  # #line can name any file
                self._files[place.file] = text.split("\n")
            except UsageError:  # text of our own making, or a name from #line
                self._files[place.file] = []
        return "".join(self._files[place.file][place.line - 1 : place.line])

    def source(self, place: Place) -> Source:
        """The place as the assembler would give it, with inlined calls as its macro calls."""
        chain, inner = [], place
        while caller := inner.caller:
            chain.append(
                Expansion(inner.function, caller.file, caller.line, caller.column, self.line(caller))
            )
            inner = caller
        return Source(place.file, place.line, place.column, self.line(place), tuple(chain))


def refusal(code: str, message: str, place: Place, hint: str = "") -> AssemblyFailedError:
    """The error for C that the microengine cannot run."""
    return AssemblyFailedError([Diagnostic("error", code, message, Texts().source(place), hint)])
