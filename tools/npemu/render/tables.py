"""Rows as CSV or JSON Lines, and the results file that holds them."""

import csv
import io
import json
import os
import shutil
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from hashlib import sha256
from itertools import count
from pathlib import Path

from npemu.files import StrPath, read_bytes, write_whole
from npemu.guard import will_write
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


class ResultsFile:
    """The .csv or .jsonl file of `--results`. Writing it loses nothing that it holds.

    A hidden file beside it records what npemu wrote last: the file's digest, and which rows it had. A file
    that differs from that, or that has a row which the new one lacks, is first moved aside.
    """

    def __init__(self, path: StrPath) -> None:
        """Claims the path from the guard, so make it once the command has read its files."""
        self.path = path
        self.written = False
        self.moved_aside: list[str] = []
        self._encode = as_csv if table_format(path) == "csv" else as_jsonl
        will_write(path, "--results")
        real = Path(os.path.realpath(path))
        self._record = real.with_name(f".{real.name}.written")
        self._is_stream = real.exists() and not real.is_file()
        if not self._is_stream:
            will_write(self._record, "--results")

    def holds_earlier_work(self) -> bool:
        return not self.written and bool(self._contents())

    def write(self, rows: Sequence[Mapping[str, Cell]], identities: Iterable[object]) -> None:
        """An old row may be replaced by one with the same identity."""
        old, new = self._contents(), self._encode(rows)
        kept = {_digest(ascii(identity).encode()) for identity in identities}
        if not self._is_stream:
            held = self._recorded().get(_digest(old))
            if old and old != new and (held is None or not kept.issuperset(held)):
                self.moved_aside.append(copy_aside(self.path))
            # The old file stays on record, in case we are killed before it is replaced.
            write_whole(self._record, json.dumps({_digest(old): held, _digest(new): sorted(kept)}).encode())
        write_whole(self.path, new)
        self.written = True

    def _contents(self) -> bytes:
        return read_bytes(self.path) if os.path.isfile(self.path) else b""

    def _recorded(self) -> dict[str, list[str] | None]:
        try:
            return dict(json.loads(self._record.read_bytes()))
        except (OSError, ValueError, TypeError):
            return {}


def copy_aside(path: StrPath) -> str:
    """Keep a file that is about to be replaced as NAME.1.EXT, or the next free number, which is returned."""
    file = Path(os.path.realpath(path) if os.path.islink(path) else path)
    names = (file.with_suffix(f".{number}{file.suffix}") for number in count(1))
    aside = next(name for name in names if not os.path.lexists(name))
    write_whole(aside, read_bytes(file))
    with suppress(OSError):  # some file systems have no modes
        shutil.copystat(file, aside)
    return str(aside)


def _digest(data: bytes) -> str:
    return sha256(data).hexdigest()[:24]


def _inert(cell: Cell) -> Cell:
    if not isinstance(cell, str):
        return cell
    text = printable(" ".join(cell.splitlines()).replace("\t", " "))
    return f"'{text}" if text.lstrip().startswith(_FORMULA_STARTS) else text
