"""Errors and warnings, and how they are shown."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from npemu.errors import AssemblyError

_CHAIN_SHOWN = 8
_LINE_SHOWN = 160


@dataclass(frozen=True)
class Expansion:
    """One macro call on the way to a source line."""

    macro: str
    file: str
    line: int
    column: int
    text: str


@dataclass(frozen=True)
class Source:
    """A place in the source. Lines and columns count from 1; `chain` has the innermost call first."""

    file: str
    line: int
    column: int
    text: str
    chain: tuple[Expansion, ...] = ()

    def __str__(self) -> str:
        return f"{self.file}:{self.line}:{self.column}"


@dataclass(frozen=True)
class Diagnostic:
    """One finding. `code` is for programs; `str()` gives the text for people."""

    severity: Literal["error", "warning"]
    code: str
    message: str
    source: Source
    hint: str = ""

    def __str__(self) -> str:
        place = self.source if self.source.line else self.source.file
        lines = [f"{place}: {self.severity}: {self.message} [{self.code}]", *_excerpt(self.source)]
        chain = self.source.chain
        calls = [f"  in macro {c.macro}, called at {c.file}:{c.line}:{c.column}" for c in chain]
        if len(calls) > _CHAIN_SHOWN:
            calls[_CHAIN_SHOWN - 2 : -1] = [f"  ... and {len(calls) - _CHAIN_SHOWN + 1} more calls"]
        lines += calls
        if self.hint:
            lines.append(f"  hint: {self.hint}")
        return "\n".join(map(printable, lines))


class AssemblyFailedError(AssemblyError):
    """The source has errors. `diagnostics` holds all of them, and any warnings."""

    def __init__(self, diagnostics: Iterable[Diagnostic]) -> None:
        self.diagnostics = tuple(diagnostics)
        errors = sum(d.severity == "error" for d in self.diagnostics)
        super().__init__("\n".join([*map(str, self.diagnostics), f"{errors} error{'s' * (errors != 1)}"]))


def printable(text: str) -> str:
    """Replace what a terminal would obey or hide, one character for one."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else " " if c.isspace() else "?" for c in text)


def _excerpt(source: Source) -> list[str]:
    if not source.text.strip():
        return []
    column = len(source.text[: source.column - 1].expandtabs(4))
    start = max(0, column - _LINE_SHOWN + 40)
    text = source.text.expandtabs(4)[start : start + _LINE_SHOWN].rstrip()
    return [f"{source.line:5} | {text}", f"{'':5} | {' ' * (column - start)}^"]
