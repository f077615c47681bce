"""Numbers and users' text as they are shown."""

from collections.abc import Iterable, Sequence
from itertools import groupby
from pathlib import Path


def printable(text: str) -> str:
    """Text in which no escape sequence or direction mark can act on a terminal. Line breaks stay."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() or c in "\n\t" else ascii(c)[1:-1] for c in text)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(words: Sequence[str]) -> str:
    """Such as "a, b and c"."""
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def percent(share: float) -> str:
    """A share that is not zero never reads as 0%."""
    return "<1%" if 0 < share < 0.005 else f"{share:.0%}"


def figure(value: float) -> str:
    """Three significant digits, or more for the whole part."""
    places = 0 if value >= 100 or not value else 1 if value >= 10 else 2 if value >= 1 else 3
    return f"{value:,.{places}f}"


def size(count: int) -> str:
    """Exact when it is small or round."""
    for unit, name in ((1 << 30, "GB"), (1 << 20, "MB"), (1 << 10, "KB")):
        if count >= unit and count % unit == 0:
            return f"{count // unit:,} {name}"
        if count >= max(unit, 10_000):
            return f"{figure(count / unit)} {name}"
    return f"{count:,} B"


def duration(nanoseconds: float) -> str:
    for unit, name in ((1e9, "s"), (1e6, "ms"), (1e3, "us")):
        if nanoseconds >= unit:
            return f"{figure(nanoseconds / unit)} {name}"
    return f"{figure(nanoseconds)} ns"


def numbered(noun: str, numbers: Iterable[int]) -> str:
    """Such as "ME 3", or "MEs 0-3, 8"."""
    ordered = sorted(set(numbers))
    runs = [[n for _, n in run] for _, run in groupby(enumerate(ordered), lambda pair: pair[1] - pair[0])]
    spans = ", ".join(f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs)
    return f"{noun}{'s' if len(ordered) > 1 else ''} {spans}"


def short_name(file: str, files: set[str]) -> str:
    """The shortest end of a path that no other has, such as setup/rc6.uc beside microcode/rc6.uc."""
    parts = Path(file).parts
    for length in range(1, len(parts)):
        if not any(Path(other).parts[-length:] == parts[-length:] for other in files - {file}):
            return str(Path(*parts[-length:]))
    return file
