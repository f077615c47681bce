"""Rows of a table, as sweeps, studies and grades give them."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from npemu.errors import UsageError
from npemu.files import StrPath

Cell = str | int | float | bool | None
Row = dict[str, Cell]


def rectangular(rows: Sequence[Mapping[str, Cell]], first: Iterable[str] = ()) -> list[Row]:
    """The rows, each with every column that any of them has."""
    columns = dict.fromkeys([*first, *(name for row in rows for name in row)])
    return [{name: row.get(name) for name in columns} for row in rows]


def table_format(path: StrPath) -> str:
    """ "csv" or "jsonl", by the file's name."""
    suffix = Path(path).suffix.lower()
    if suffix not in (".csv", ".jsonl"):
        raise UsageError(f"cannot tell the format of {path}: end its name with .csv or .jsonl")
    return suffix[1:]
