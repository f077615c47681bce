"""Parsers for options' values. Each takes text or a Python value, and accepts its own result.

A `ValueError` says what is wrong with the value; the caller names the option.
"""

import os
import re
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import TypeVar

T = TypeVar("T")
Parser = Callable[[object], T]

IMIX = "40x7+576x4+1500x1"  # the simple Internet mix of packet sizes
MOST_IN_A_MIX = 65536
_UNITS = {"": 1, "k": 1 << 10, "m": 1 << 20, "g": 1 << 30}


def text(value: object) -> str:
    if not isinstance(value, str):
        raise ValueError(f"expected text, not {value!r}")
    return value.strip()


def path(value: object) -> str:
    if not isinstance(value, str | os.PathLike) or not os.fspath(value):
        raise ValueError(f"expected a path, not {value!r}")
    return os.fsdecode(value)


def switch(value: object) -> bool:
    if not isinstance(value, bool):
        raise ValueError(f"expected True or False, not {value!r}")
    return value


def integer(value: object) -> int:
    """Decimal or 0x hex; or a whole number in the form 1e9."""
    written = str(value).strip().lower()
    if re.fullmatch(r"0x[0-9a-f]{1,32}", written):
        return int(written, 16)
    if match := re.fullmatch(r"(-?[0-9](?:_?[0-9]){0,31})(?:e\+?([0-9]{1,2}))?", written):
        return int(match[1]) * int(10 ** int(match[2] or 0))
    raise ValueError(f"expected a whole number, not {value!r}")


def size(value: object) -> int:
    """A number of bytes, with K, M or G for powers of 1,024."""
    match = re.fullmatch(
        r"(0x[0-9a-f]+|[0-9][0-9_]*(?:e\+?[0-9]{1,2})?) ?(?:([kmg])i?)?b?", str(value).strip().lower()
    )
    if not match:
        raise ValueError(f"expected a size such as 1000, 64K or 2M, not {value!r}")
    return integer(match[1]) * _UNITS[match[2] or ""]


def mbps(value: object) -> int | float:
    """A rate in Mbit/s, which may have a unit: 2.5G and 2500 are the same."""
    number = r"([0-9][0-9_]{0,15}(?:\.[0-9]*)?(?:e[-+]?[0-9]{1,2})?|\.[0-9]+)"
    match = re.fullmatch(rf"{number} ?(?:([kmg])(?:bit/s|bit|bps|b/s)?)?", str(value).strip().lower())
    rate = match and round(float(match[1].replace("_", "")) * {"k": 1e-3, "g": 1e3}.get(match[2], 1), 6)
    if not rate:
        raise ValueError(f"expected a rate above 0 in Mbit/s, such as 2500 or 2.5G, not {value!r}")
    return int(rate) if rate.is_integer() else rate


def size_mix(value: object) -> tuple[tuple[int, int], ...]:
    """Pairs of a size and how often it comes, from `imix` or the form 40x7+576x4+1500x1."""
    written = str(value).strip().lower().replace("\N{MULTIPLICATION SIGN}", "x")
    pairs = []
    for term in (IMIX if written == "imix" else written).replace(" ", "").split("+"):
        match = re.fullmatch(r"(0x[0-9a-f]+|[^x]+)(?:x([0-9]{1,9}))?", term)
        if not match:
            raise ValueError(f"expected a size such as 64K, or imix, or a mix such as {IMIX}, not {value!r}")
        pairs.append((size(match[1]), int(match[2] or 1)))
    if not all(count for _, count in pairs) or sum(count for _, count in pairs) > MOST_IN_A_MIX:
        raise ValueError(f"each count in a mix must be 1 or more, and their sum at most {MOST_IN_A_MIX:,}")
    return tuple(pairs)


def size_or_mix(value: object) -> int | str:
    """A number of bytes; or a mix, spelt in one way."""
    with suppress(ValueError):
        return size(value)
    spelt = "+".join(f"{length or '00'}x{count}" for length, count in size_mix(value))  # 0x7 would be hex
    return "imix" if spelt == IMIX else spelt


def between(low: int, high: int, parse: Parser[int] = integer) -> Parser[int]:
    def parse_in_range(value: object) -> int:
        number = parse(value)
        if not low <= number <= high:
            raise ValueError(f"{number:,} is out of range; give {low:,} to {high:,}")
        return number

    return parse_in_range


def window(value: object) -> str:
    """A:B or a pair, for the cycles from A up to B. Either may be left out."""
    ends = value.split(":") if isinstance(value, str) else value
    if not isinstance(ends, list | tuple) or len(ends) != 2 or not any(map(_is_given, ends)):
        raise ValueError(f"expected the first cycle and the end, such as 20000:30000, not {value!r}")
    start, end = (between(0, 10**13)(each) if _is_given(each) else None for each in ends)
    if end is not None and end <= (start or 0):
        raise ValueError(f"the end, {end:,}, must come after the start, {start or 0:,}")
    return f"{start or 0}:{end or ''}"


def _is_given(value: object) -> bool:
    return value is not None and bool(str(value).strip())


def numbers(highest: int) -> Parser[list[int]]:
    """Numbers from 0 and ranges of them, as in 0,4-7. They come back in order, each once."""

    def parse_numbers(value: object) -> list[int]:
        found: set[int] = set()
        for item in ",".join(several(str)(value)).split(","):
            match = re.fullmatch(r"\s*([0-9]+)\s*(?:-\s*([0-9]+)\s*)?", item)
            if not match or int(match[2] or match[1]) < int(match[1]):
                raise ValueError(f"expected numbers or rising ranges, such as 0,4-7, not {value!r}")
            found.update(range(int(match[1]), between(0, highest)(int(match[2] or match[1])) + 1))
        return sorted(found)

    return parse_numbers


@dataclass(frozen=True)
class OneOf:
    """A parser that can tell the shell's completion what it takes."""

    choices: tuple[str, ...]

    def __call__(self, value: object) -> str:
        if (choice := text(value).lower()) not in self.choices:
            raise ValueError(f"{value!r} is not one of {', '.join(self.choices)}")
        return choice


def one_of(*choices: str) -> OneOf:
    return OneOf(choices)


def hexadecimal(value: object) -> str:
    """Bytes, or their hex digits. A leading 0x, spaces and colons are dropped."""
    if isinstance(value, bytes | bytearray):
        return value.hex()
    digits = re.sub(r"[\s:]", "", text(value).lower()).removeprefix("0x")
    if stray := re.search(r"[^0-9a-f]", digits):
        raise ValueError(f"expected hex digits, but found {stray[0]!r}")
    if len(digits) % 2:
        raise ValueError(f"expected two hex digits a byte, but found {len(digits)} digits")
    return digits


def several(parse: Parser[T]) -> Parser[list[T]]:
    """A list, or one item on its own."""

    def parse_each(value: object) -> list[T]:
        alone = isinstance(value, str | bytes) or not isinstance(value, Iterable)
        return [parse(item) for item in ([value] if alone else value)]  # type: ignore[attr-defined]

    return parse_each


def assignments(form: str, default: str | None = None) -> Parser[dict[str, str]]:
    """A mapping, or items of the form NAME=VALUE. An item with no value takes `default`, if there is one."""

    def split(item: object) -> tuple[str, str]:
        name, equals, value = text(item).partition("=")
        if not name or not (equals or default):
            raise ValueError(f"expected {form}, not {item!r}")
        return name.strip(), value if equals else str(default)

    def parse_pairs(value: object) -> dict[str, str]:
        if isinstance(value, Mapping):
            return {str(name): str(item) for name, item in value.items()}
        pairs: dict[str, str] = {}
        for name, item in several(split)(value):
            if pairs.setdefault(name, item) != item:
                raise ValueError(f"{name!r} is given twice, as {pairs[name]!r} and as {item!r}")
        return pairs

    return parse_pairs
