"""Collecting diagnostics while a program is assembled."""

from collections.abc import Callable, Iterable
from typing import Literal, NamedTuple

from npemu.asm import limits
from npemu.asm.diagnostics import AssemblyFailedError, Diagnostic, Expansion, Source
from npemu.asm.preprocess.lexer import Line, Tokens, split, untagged
from npemu.asm.spelling import closest, in_any_case

_LONGEST_MESSAGE = 600

Hint = str | Callable[[], str]
"""One that needs a search is a function, so that a line that fails in every pass of a loop searches once."""


class Call(NamedTuple):
    """One expansion of a macro."""

    macro: str
    site: "Site"
    number: int
    arguments: dict[str, Tokens]


class Site:
    """A statement as written, and the expansion that reached it."""

    __slots__ = ("call", "line")

    def __init__(self, line: Line, call: Call | None = None) -> None:
        self.line, self.call = line, call

    def source(self, focus: str = "") -> Source:
        """The position of the token `focus`, or of the parameter that brought it, or of the statement."""
        chain, call = [], self.call
        while call:
            line = call.site.line
            chain.append(Expansion(call.macro, *line.file.place(line.offsets[0])))
            call = call.site.call
        return Source(*self.line.file.place(self.line.offsets[self._find(focus)]), tuple(chain))

    def _find(self, focus: str) -> int:
        tokens = self.line.tokens
        arguments = self.call.arguments if self.call else {}
        candidates = [untagged(focus), focus + " ", focus.partition("[")[0]] if focus else []
        candidates += [f"'{focus}'", f'"{focus}"']
        candidates += [name for name, value in arguments.items() if focus in value]
        candidates += [token for token in tokens if token.lower() == f"rot{focus}"]
        return next((tokens.index(token) for token in candidates if token in tokens), 0)

    def where(self) -> str:
        source = self.source()
        return f"{source.file}:{source.line}"


class SourceError(Exception):
    """A fault in one statement. Whoever knows the site reports it, and assembly goes on."""

    def __init__(self, code: str, message: str, hint: Hint, focus: str = "") -> None:
        super().__init__(message)
        self.code, self.message, self.hint, self.focus = code, message, hint, focus


class FatalError(SourceError):
    """A fault after which going on would only waste time or mislead."""


class Report:
    """The diagnostics so far. A line that fails alike in every expansion is reported once."""

    def __init__(self) -> None:
        self.diagnostics: list[Diagnostic] = []
        self.errors = 0
        self._seen: set[tuple[Line, str]] = set()

    def error(self, site: Site, problem: SourceError) -> None:
        if self._add("error", site, problem):
            self.errors += 1
        if self.errors == limits.ERRORS:
            hint = "fix the first ones: the later ones often follow from them"
            self._add("error", site, SourceError("too-many-errors", "too many errors; stopping here", hint))
            self.check()
        if isinstance(problem, FatalError):
            self.check()

    def warning(self, site: Site, problem: SourceError) -> None:
        if len(self.diagnostics) - self.errors < limits.ERRORS:
            self._add("warning", site, problem)

    def warn_of_file(self, file: str, code: str, message: str, hint: str) -> None:
        """A warning that belongs to no line."""
        self.diagnostics.append(Diagnostic("warning", code, _clipped(message), Source(file, 0, 0, ""), hint))

    def check(self) -> None:
        """Fail if there has been an error."""
        if self.errors:
            raise AssemblyFailedError(self.ordered())

    def ordered(self) -> list[Diagnostic]:
        """In the order of the lines that led to them, whichever stage found them."""
        files: dict[str, int] = {}

        def key(diagnostic: Diagnostic) -> tuple[bool, int, int]:
            outer = diagnostic.source.chain[-1] if diagnostic.source.chain else diagnostic.source
            return diagnostic.code == "too-many-errors", files.setdefault(outer.file, len(files)), outer.line

        return sorted(self.diagnostics, key=key)

    def _add(self, severity: Literal["error", "warning"], site: Site, problem: SourceError) -> bool:
        if (site.line, problem.message) in self._seen:
            return False
        self._seen.add((site.line, problem.message))
        message = _clipped(problem.message)
        hint = _clipped(problem.hint if isinstance(problem.hint, str) else problem.hint())
        self.diagnostics.append(Diagnostic(severity, problem.code, message, site.source(problem.focus), hint))
        return True


def _clipped(text: str) -> str:
    return text if len(text) <= _LONGEST_MESSAGE else text[:_LONGEST_MESSAGE] + "..."


def limit(what: str, hint: str) -> FatalError:
    return FatalError("limit", what, hint)


def suggest(word: str, choices: Iterable[str], otherwise: str) -> Callable[[], str]:
    """A hint that names the nearest choice, if one is near."""

    def hint() -> str:
        near = closest(word, choices)
        return f"did you mean {near}? If not, {otherwise}" if near else otherwise

    return hint


def declared_spelling(name: str, known: Iterable[str]) -> str:
    """The one of `known` that a name means, whatever its case. If there is none, the name itself."""
    found = in_any_case(name, known)
    if len(found) > 1:
        hint = "these differ only in case, so spell it exactly as one of them is declared"
        raise SourceError("ambiguous", f"{name} could be {' or '.join(found)}", hint, name)
    return found[0] if found else name


def bracketed(tokens: Tokens, start: int) -> tuple[list[Tokens], int]:
    """The items in the bracket at `start`, and the index after it."""
    items, end = split(tokens, start)
    if end < 0:
        opener = tokens[start]
        hint = (
            f"close it with {']' if opener == '[' else ')'}; a line that ends in a comma goes on to the next"
        )
        raise SourceError("syntax", f"this {opener} is not closed", hint, opener)
    return items, end
