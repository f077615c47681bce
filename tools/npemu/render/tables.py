"""Rows as CSV or JSON Lines."""

import csv
import io
import json
from collections.abc import Mapping, Sequence

from npemu.files import StrPath, write_whole
from npemu.rows import Cell, rectangular, table_format
from npemu.words import printable

_FORMULA_STARTS = ("=", "+", "-", "@")


def as_csv(rows: Sequence[Mapping[str, Cell]]) -> bytes:
    """Text that a spreadsheet would take for a formula gets an apostrophe before it."""
    table = rectangular(rows)
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerows(map(_inert, row) for row in table[:1])
    writer.writerows(map(_inert, row.values()) for row in table)
    return text.getvalue().encode(errors="backslashreplace")


def as_jsonl(rows: Sequence[Mapping[str, Cell]]) -> bytes:
    return "".join(json.dumps(row, allow_nan=False) + "\n" for row in rectangular(rows)).encode()


def write_rows(path: StrPath, rows: Sequence[Mapping[str, Cell]]) -> None:
    """Replace a .csv or .jsonl file, whole or not at all."""
    write_whole(path, as_csv(rows) if table_format(path) == "csv" else as_jsonl(rows))


def _inert(cell: Cell) -> Cell:
    if not isinstance(cell, str):
        return cell
    text = printable(" ".join(cell.splitlines()).replace("\t", " "))
    return f"'{text}" if text.lstrip().startswith(_FORMULA_STARTS) else text
