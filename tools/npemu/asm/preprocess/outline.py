"""A file's preprocessor structure, found once so that macro bodies and loops need no second scan."""

from collections.abc import Iterator
from typing import NamedTuple

from npemu.asm.preprocess.lexer import Line, SourceFile, lex
from npemu.asm.report import Call, Report, Site, SourceError

_CLOSER = {
    "#if": "#endif",
    "#ifdef": "#endif",
    "#ifndef": "#endif",
    "#macro": "#endm",
    "#for": "#endloop",
    "#while": "#endloop",
    "#repeat": "#endloop",
}
_CONTINUERS = {
    "#elif": "#endif",
    "#else": "#endif",
    "#endif": "#endif",
    "#endm": "#endm",
    "#endloop": "#endloop",
}


class Arm(NamedTuple):
    """A directive, and the lines that it governs."""

    head: Line
    body: "Body"


Body = list[Line | list[Arm]]


def lines_of(body: Body) -> Iterator[Line]:
    """Every line, at any depth, in no particular order."""
    pending = [*body]
    while pending:
        item = pending.pop()
        if isinstance(item, Line):
            yield item
        else:
            pending += [each for head, inner in item for each in (head, *inner)]


def outline(file: SourceFile, report: Report, call: Call | None) -> Body:
    top: Body = []
    unclosed: list[list[Arm]] = []

    def complain(line: Line, message: str, hint: str) -> None:
        report.error(Site(line, call), SourceError("unbalanced", message, hint))

    def abandon() -> None:
        head = unclosed.pop()[0].head
        opener = head.tokens[0]
        complain(head, f"this {opener} has no {_CLOSER[opener]}", f"add {_CLOSER[opener]} where it ends")

    for line in lex(file):
        word = line.tokens[0]
        body = unclosed[-1][-1].body if unclosed else top
        if word in _CLOSER:
            unclosed.append([Arm(line, [])])
            body.append(unclosed[-1])
        elif word not in _CONTINUERS:
            body.append(line)
        elif all(_CLOSER[arms[0].head.tokens[0]] != _CONTINUERS[word] for arms in reversed(unclosed)):
            complain(line, f"this {word} belongs to nothing", "remove it, or add the line that opens it")
        else:
            while _CLOSER[unclosed[-1][0].head.tokens[0]] != _CONTINUERS[word]:
                abandon()
            if word == _CONTINUERS[word]:
                unclosed.pop()
            elif unclosed[-1][-1].head.tokens[0] == "#else":
                complain(line, f"{word} after #else", "#else must be the last arm of its #if")
            else:
                unclosed[-1].append(Arm(line, []))
    while unclosed:
        abandon()
    return top
