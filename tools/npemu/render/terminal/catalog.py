"""The table of `npemu list`."""

from collections.abc import Sequence
from itertools import groupby

from npemu.ciphers.catalog import AlgorithmInfo
from npemu.ciphers.forms import FORMS
from npemu.render.terminal.page import Page

_HEADINGS = ("Name", "Kind", "Block", "Key", "Modes", "Tables")


def show_algorithms(page: Page, algorithms: Sequence[AlgorithmInfo]) -> None:
    rows = [_HEADINGS, *map(_cells, algorithms)]
    widths = [max(map(len, column)) + 2 for column in zip(*rows, strict=True)]
    for row in rows:
        name, *rest = (cell.ljust(width) for cell, width in zip(row, widths, strict=True))
        page.line((name, "bold"), ("".join(rest), "bold" if row is _HEADINGS else ""))
    page.line()
    for index, form in enumerate(FORMS):
        page.paragraph("" if index else "--parallel", f": {_takers(algorithms, form)}", (form, "bold"))
    untuned = ", ".join(algorithm.name for algorithm in algorithms if "tuned" not in algorithm.kernels)
    page.paragraph("--kernel", ": all", ("classic", "bold"))
    page.paragraph("", f": all but {untuned}, which keep the classic code", ("tuned", "bold"))
    page.line()
    page.line(("Sizes are in bytes, of each table. K is the round keys. Try: npemu run aes", "dim"))


def _takers(algorithms: Sequence[AlgorithmInfo], form: str) -> str:
    """The algorithms that have a form of parallelism, or those that lack it if they are fewer."""
    have = [algorithm.name for algorithm in algorithms if form in algorithm.parallel]
    lack = [algorithm.name for algorithm in algorithms if form not in algorithm.parallel]
    if len(have) <= len(lack):
        return ", ".join(have)
    return f"all but {', '.join(lack)}" if lack else "all"


def _cells(algorithm: AlgorithmInfo) -> tuple[str, ...]:
    modes = " ".join(algorithm.modes) or "-"
    keys, tables = _keys(algorithm.key_bytes), _tables(algorithm.tables)
    return algorithm.name, algorithm.kind, str(algorithm.block_bytes), keys, modes, tables


def _keys(sizes: list[int]) -> str:
    if len(sizes) > 3 and sizes == list(range(sizes[0], sizes[-1] + 1)):
        return f"{sizes[0]} to {sizes[-1]}"
    return ", ".join(map(str, sizes)) or "-"


def _tables(tables: dict[str, int]) -> str:
    """Neighbours of one size are told together, as in "T0..T4 1024, K 176"."""
    runs = [(size, list(names)) for size, names in groupby(tables, tables.__getitem__)]
    return ", ".join(f"{_names(names)} {size}" for size, names in runs) or "-"


def _names(names: list[str]) -> str:
    return f"{names[0]}..{names[-1]}" if len(names) > 2 else " ".join(names)
