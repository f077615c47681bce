"""Rows of cells in aligned columns."""

from collections.abc import Sequence

from npemu.render.terminal.page import Page, Span
from npemu.words import printable

GAP = "  "
SHORTEST_CUT = 24


def show_columns(page: Page, align: str, headings: Sequence[str], rows: Sequence[Sequence[Span]]) -> None:
    """`align` has < or > for each column. A last column of text is cut to the page.

    A row with too few cells has a remark as its last, which runs across the other columns.
    """
    head: list[Span] = [(text, "dim" if index else "bold") for index, text in enumerate(headings)]
    table = [[_styled(cell) for cell in row] for row in (head, *rows)]
    aligned = [row if len(row) == len(align) else row[:-1] for row in table]
    widths = [max(_width(row[n][0]) for row in aligned if n < len(row)) for n in range(len(align))]
    room = max(SHORTEST_CUT, page.width - sum(widths[:-1]) - len(GAP) * (len(align) - 1))
    for row, cells in zip(table, aligned, strict=True):
        spans: list[Span] = []
        for (text, style), side, width in zip(cells, align, widths, strict=False):
            last = len(spans) == 2 * (len(align) - 1)
            spans += [(_cut(text, room) if last and side == "<" else _pad(text, side, width), style), GAP]
        page.line(*spans, *row[len(cells) :])


def _styled(cell: Span) -> tuple[str, str]:
    text, style = (cell, "") if isinstance(cell, str) else cell
    return printable(text).replace("\t", " ").replace("\n", "\\n"), style


def _width(text: str) -> int:
    """In the terminal's cells: a Chinese character takes two, and a combining accent none."""
    if text.isascii():  # most reports then never wait for rich to load
        return len(text)
    from rich.cells import cell_len

    return cell_len(text)


def _pad(text: str, side: str, width: int) -> str:
    spaces = " " * (width - _width(text))
    return text + spaces if side == "<" else spaces + text


def _cut(text: str, room: int) -> str:
    if _width(text) <= room:
        return text
    from rich.cells import set_cell_size

    return f"{set_cell_size(text, room - 3)}..."
