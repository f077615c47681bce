"""A page of labelled rows, drawn for a terminal or as plain text."""

import textwrap
from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import IO

from npemu.words import printable

LABEL_WIDTH = 12
NARROWEST, WIDEST = 60, 110
_ASCII = str.maketrans("█▓▒░·", "#%+-.")

Span = str | tuple[str, str]  # text, or text and its style


class Page:
    """Prints rows at once. Text is never read as markup, and control characters are spelled out."""

    def __init__(self, stream: IO[str]) -> None:
        self._stream = stream
        self._unicode = (getattr(stream, "encoding", None) or "utf-8").lower().startswith("utf")
        self._console = None
        self.width = 80
        if stream.isatty():
            from rich.console import Console

            self._console = Console(file=stream, highlight=False)
            self.width = min(max(self._console.width, NARROWEST), WIDEST)

    def line(self, *spans: Span) -> None:
        """One line, which is never wrapped."""
        pairs = [(span, "") if isinstance(span, str) else span for span in spans]
        if self._console is None:
            print(printable("".join(text for text, _ in pairs)).rstrip(), file=self._stream)
            return
        from rich.text import Text

        line = Text.assemble(*((printable(text), style) for text, style in pairs))
        line.rstrip()
        self._console.print(line, soft_wrap=True)

    def row(self, label: str, *spans: Span) -> None:
        """A label and a line. An indented label belongs to the heading above it."""
        self.line((label.ljust(LABEL_WIDTH), "" if label.startswith(" ") else "bold"), *spans)

    def paragraph(self, label: str, text: str, lead: tuple[str, str] = ("", "")) -> None:
        """A label and wrapped text, which may start with a few words in another style."""
        width = self.width - LABEL_WIDTH
        whole = printable(lead[0] + text)
        first, *rest = textwrap.wrap(whole, width, break_long_words=False, break_on_hyphens=False) or [""]
        self.row(label, (first[: len(lead[0])], lead[1]), first[len(lead[0]) :])
        for line in rest:
            self.row("", line)

    def glyphs(self, text: str) -> str:
        """Block characters, or ASCII where the terminal has none."""
        return text if self._unicode else text.translate(_ASCII)

    def bar(self, width: int, parts: Sequence[tuple[float, str, str]]) -> list[Span]:
        """A stacked bar of (share, glyph, style) parts, dotted to its full width."""
        edges = [min(width, round(width * total)) for total in accumulate((p[0] for p in parts), initial=0.0)]
        spans: list[Span] = [
            (self.glyphs(glyph * (end - start)), style)
            for (start, end), (_, glyph, style) in zip(pairwise(edges), parts, strict=True)
        ]
        return [*spans, (self.glyphs("·" * (width - edges[-1])), "dim")]
