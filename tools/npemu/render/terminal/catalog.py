"""The table of `npemu list`."""

from collections.abc import Callable, Sequence
from itertools import groupby

from npemu.ciphers.catalog import AlgorithmInfo
from npemu.ciphers.forms import FORMS
from npemu.ciphers.kinds import KINDS
from npemu.ciphers.modes import MODE_NAMES
from npemu.render.terminal.page import Page
from npemu.runner.packets import APPLICATIONS

_HEADINGS = ("Name", "Kind", "Block", "Key", "Tables")


def show_algorithms(page: Page, algorithms: Sequence[AlgorithmInfo]) -> None:
    rows = [_HEADINGS, *map(_cells, algorithms)]
    widths = [max(map(len, column)) + 2 for column in zip(*rows, strict=True)]
    for row in rows:
        name, *rest = (cell.ljust(width) for cell, width in zip(row, widths, strict=True))
        page.line((name, "bold"), ("".join(rest), "bold" if row is _HEADINGS else ""))
    page.line()
    modes: dict[str, list[str]] = {}  # by the algorithms that take them
    for mode in MODE_NAMES:
        modes.setdefault(_takers(algorithms, lambda each: each.modes, mode), []).append(mode)
    for index, (takers, names) in enumerate(modes.items()):
        page.paragraph("" if index else "--mode", f": {takers}", (", ".join(names), "bold"))
    for index, form in enumerate(FORMS):
        takers = _takers(algorithms, lambda each: each.parallel, form)
        page.paragraph("" if index else "--parallel", f": {takers}", (form, "bold"))
    untuned = ", ".join(algorithm.name for algorithm in algorithms if "tuned" not in algorithm.kernels)
    page.paragraph("--kernel", ": all", ("classic", "bold"))
    page.paragraph("", f": all but {untuned}, which keep the classic code", ("tuned", "bold"))
    for kernel in ("compiled", "offload"):
        page.paragraph("", f": {_takers(algorithms, lambda each: each.kernels, kernel)}", (kernel, "bold"))
    for index, (name, what) in enumerate(APPLICATIONS.items()):
        page.paragraph("" if index else "Packets", f": {what}", (name, "bold"))
    page.line()
    page.line(("Sizes are in bytes. K is one key's round keys. Try: npemu run aes", "dim"))


def _takers(
    algorithms: Sequence[AlgorithmInfo], offers: Callable[[AlgorithmInfo], list[str]], value: str
) -> str:
    """The algorithms that take an option's value: as a kind, or as all but a few, where that is shorter."""
    have = [algorithm.name for algorithm in algorithms if value in offers(algorithm)]
    lack = [algorithm.name for algorithm in algorithms if value not in offers(algorithm)]
    ways = [", ".join(have), f"all but {', '.join(lack)}" if lack else "all"]
    for kind in KINDS.values():
        members = [algorithm.name for algorithm in algorithms if algorithm.kind == kind.name]
        if set(members) <= set(have):
            others = [name for name in have if name not in members]
            ways.append(", ".join([f"each {kind.title.partition(' ')[2]}", *others]))
    return min(ways, key=len)


def _cells(algorithm: AlgorithmInfo) -> tuple[str, ...]:
    keys, tables = _keys(algorithm.key_bytes), _tables(algorithm.tables)
    return algorithm.name, algorithm.kind, str(algorithm.block_bytes), keys, tables


def _keys(sizes: list[int]) -> str:
    if len(sizes) > 3 and sizes == list(range(sizes[0], sizes[-1] + 1)):
        return f"{sizes[0]} to {sizes[-1]}"
    return ", ".join(map(str, sizes)) or "-"


def _tables(tables: dict[str, int]) -> str:
    """Neighbours of one size are told together, as in "T0..T4 1024 each, K 176"."""
    runs = [(size, list(names)) for size, names in groupby(tables, tables.__getitem__)]
    return ", ".join(f"{_names(names)} {size}{' each' * (len(names) > 1)}" for size, names in runs) or "-"


def _names(names: list[str]) -> str:
    return f"{names[0]}..{names[-1]}" if len(names) > 2 else " ".join(names)
