"""Text to statements: lists of tokens, with comments dropped and continued lines joined."""

import re
from bisect import bisect_right
from functools import cached_property

Tokens = list[str]

PASTE = "/**/"
OPENERS = frozenset("([")
CLOSERS = frozenset(")]")

_TOKEN = re.compile(
    r"""[^\S\n]*
    (?: ( (?i:br!?=(?:byte|ctx)\b|br_!(?=[si])[a-z_]+) | \.?[A-Za-z0-9_$@]+\#? | [][(),:]
        | <<|>>|<=|>=|==|!=|&&|\|\||\+\+|--|[-+*%&|^~!<>=?] | '[^'\n]*' | "[^"\n]*" )
      | ( \n | /\*(?s:.*?)(?:\*/|\Z) | //.* | ;.* | \\[^\S\n]*(?://.*|;.*)?\n
        | \#(?:[ \t]*[A-Za-z_]+)? | \S | \Z )
    )""",
    re.VERBOSE,
)
# What word processors put in place of plain characters, where the meaning is not in doubt.
_PLAIN = str.maketrans("\u2018\u2019\u201c\u201d\u200b\u2060\ufeff\x1a", "''\"\"    ")
# Inside an open bracket, a line that ends or begins with one of these is part of a longer statement.
_JOINERS = frozenset(["|", "||", "&", "&&", "+", "^", "<<", ">>", "==", "!=", "?"])
_ALU_LETTERS = frozenset("ABab")


class SourceFile:
    """A file's name and text."""

    def __init__(self, name: str, text: str) -> None:
        self.name = name
        self.text = text

    @cached_property
    def _starts(self) -> list[int]:
        return [0, *(match.end() for match in re.finditer("\n", self.text))]

    def place(self, offset: int) -> tuple[str, int, int, str]:
        """The file name, line number, column and line of text at an offset."""
        number = bisect_right(self._starts, offset)
        start = self._starts[number - 1]
        end = self.text.find("\n", start)
        return self.name, number, offset - start + 1, self.text[start : end if end >= 0 else None]


class Line:
    """One statement as written. `stray` is a token that the language has no use for."""

    __slots__ = ("comment", "file", "offsets", "special", "stray", "tokens")

    def __init__(self, file: SourceFile) -> None:
        self.file = file
        self.tokens: Tokens = []
        self.offsets: list[int] = []
        self.stray = ""
        self.comment = ""  # a `;` comment after it, with any space before the `;`
        self.special = False  # has a label, a string or a paste, so it needs the slow expansion

    def part(self, start: int, end: int | None = None) -> "Line":
        line = Line(self.file)
        line.tokens, line.offsets = self.tokens[start:end], self.offsets[start:end]
        line.special = self.special
        line.comment = self.comment if end is None else ""
        line.stray = self.stray if self.stray in line.tokens else ""
        return line


def lex(file: SourceFile) -> list[Line]:
    """Split a file into statements. Labels become statements of their own."""
    text = file.text if file.text.isascii() and "\x1a" not in file.text else file.text.translate(_PLAIN)
    lines = [line := Line(file)]
    for match in _TOKEN.finditer(text):
        token = match[1]
        if token is not None:
            line.tokens.append(token)
            line.offsets.append(match.start(1))
        elif _rare_token(line, match, text) and line.tokens and not _continues(line.tokens):
            lines.append(line := Line(file))
    return [_finish(part) for line in _join_brackets(lines) for part in _split_labels(line)]


def _rare_token(line: Line, match: re.Match[str], text: str) -> bool:
    """Take a token of the uncommon kinds, and say whether it ends a line."""
    token, start, end = match[2], match.start(2), match.end()
    if token == "\n":
        return True
    if token == PASTE:
        if not line.tokens or start != match.start() or not text[end : end + 1].strip():
            return False
    elif token.startswith("/*"):
        if len(token) >= 4 and token.endswith("*/"):
            return "\n" in token and not (line.tokens and line.tokens[0][0] == "#")
        token = line.stray = "/*"
    elif token.startswith(";"):
        line.comment = match[0] if line.tokens else ""
        return False
    elif not token or token.startswith("//") or token[-1] == "\n":
        return False
    elif token[0] == "#":
        if line.tokens and line.tokens[-1] != ":":
            token = "#"
        token = "#" + token[1:].strip().lower()
    elif token != "/" and not line.stray:
        line.stray = token
    line.tokens.append(token)
    line.offsets.append(start)
    return False


def _continues(tokens: Tokens) -> bool:
    return tokens[-1] == "," and tokens[0] not in ("#define", "#error", "#warning", "#pragma")


def _join_brackets(lines: list[Line]) -> list[Line]:
    """Join an expression that is broken at an operator, but not a line that only lacks its bracket."""
    joined: list[Line] = []
    unclosed = 0
    for line in lines:
        tokens = line.tokens
        if not tokens:
            continue
        if unclosed > 0 and _broken_between(joined[-1].tokens, tokens[0]):
            joined[-1].tokens += tokens
            joined[-1].offsets += line.offsets
            joined[-1].comment = line.comment
            joined[-1].stray = joined[-1].stray or line.stray
        else:
            joined.append(line)
            unclosed = 0
        unclosed += tokens.count("(") + tokens.count("[") - tokens.count(")") - tokens.count("]")
    return joined


def _broken_between(tokens: Tokens, following: str) -> bool:
    if tokens[0] in ("#define", "#error", "#warning"):
        return False
    last = tokens[-1]
    return last in _JOINERS or last in OPENERS or following in _JOINERS or following in (")", "]", ",")


def _split_labels(line: Line) -> list[Line]:
    tokens = line.tokens
    if ":" not in tokens or tokens[0][0] == "#":
        return [line]
    parts, start = [], 0
    for at, token in enumerate(tokens):
        if token in OPENERS:
            break
        if token == ":":
            parts.append(line.part(start, at + 1))
            start = at + 1
    return [*parts, line.part(start)] if start < len(tokens) else parts


def _finish(line: Line) -> Line:
    tokens = line.tokens
    text = "".join(tokens[1:] if tokens[0][0] == "#" else tokens)
    line.special = "#" in text or "'" in text or PASTE in text
    if tokens[0].lower() in ("alu", "alu_shf") and tokens.count(",") >= 3:
        _protect_operator(tokens)
    return line


def _protect_operator(tokens: Tokens) -> None:
    """Keep a macro parameter or #define called A or B from replacing the ALU operators B, ~B and B-A.

    A space is added to the letter, so that it matches no name. The encoder drops it.
    """
    start = tokens.index(",", tokens.index(",") + 1) + 1
    operator = tokens[start : tokens.index(",", start)]
    if "".join(operator).upper() in ("B", "~B", "B-A"):
        tokens[start : start + len(operator)] = [t + " " if t in _ALU_LETTERS else t for t in operator]


def tokenize(text: str) -> Tokens:
    """The tokens of a fragment, such as a -D value or the inside of a string."""
    tokens = []
    for common, rare in _TOKEN.findall(text):
        if common or rare == PASTE or (rare.strip() and not rare.startswith(("/*", "//", ";"))):
            tokens.append(common or rare)
    return tokens


def is_word(token: str) -> bool:
    return token[0].isalnum() or token[0] in "_$@"


def is_name(token: str) -> bool:
    return is_word(token) and not token[0].isdigit() and "#" not in token


def untagged(token: str) -> str:
    """A token without the expansion number that the preprocessor puts after a label."""
    return token[: token.index("#") + 1] if "#" in token and is_word(token) else token


def spell(tokens: Tokens) -> str:
    """Tokens as text, with a space only where two words meet."""
    parts: list[str] = []
    for token in tokens:
        if parts and is_word(token) and (parts[-1][-1].isalnum() or parts[-1][-1] in "_#"):
            parts.append(" ")
        parts.append(untagged(token))
    return "".join(parts)


def split(tokens: Tokens, start: int) -> tuple[list[Tokens], int]:
    """The comma-separated items in the bracket at `start`, and the index after it (-1 if unclosed)."""
    item: Tokens = []
    items, depth = [item], 0
    for at in range(start + 1, len(tokens)):
        token = tokens[at]
        if token == "," and not depth:
            items.append(item := [])
            continue
        if token in OPENERS:
            depth += 1
        elif token in CLOSERS:
            if not depth:
                matched = tokens[start] + token in ("()", "[]")
                return (items if item or len(items) > 1 else []), (at + 1 if matched else -1)
            depth -= 1
        item.append(token)
    return items, -1
