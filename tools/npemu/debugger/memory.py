"""Addresses as users write them, and the `x` command's view of memory."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from npemu.debugger.expressions import MASK, Expression, c_value
from npemu.debugger.scope import CHIP_SPACES, SPACE, Scope
from npemu.errors import UsageError

MOST_BYTES = 1 << 16
_UNITS = {"b": 1, "h": 2, "w": 4, "g": 8}
_UNIT_NAMES = {2: "16-bit halves", 4: "32-bit words", 8: "64-bit words"}


def is_address(text: str, scope: Scope) -> bool:
    start = re.split(r"[\s:\[+]", text)[0]
    named = SPACE.fullmatch(start.lower()) or any(
        scope.spelling(start) == name for name, *_ in scope.regions()
    )
    return ":" in text or bool(named and not scope.symbols(start))


def parse_address(text: str, scope: Scope) -> tuple[str, int]:
    """`sram:EXPR`, `sram EXPR`, `sram[EXPR]`, or an expression that starts with a region's name.

    A C variable means its own place, and a pointer what it points to.
    """
    if value := c_value(text, scope):
        return in_space(*(value.target() if value.type.kind == "pointer" else value.address()), scope)
    start = re.split(r"[\s:\[+]", text)[0]
    rest = text[len(start) :].strip()
    regions = {name: space for name, space, _, _ in reversed(scope.regions())}
    region = start if SPACE.fullmatch(start.lower()) else scope.spelling(start)
    if region in regions and not rest.startswith(":"):
        start, rest = regions[region], text
    elif not rest or not (rest.startswith(":") or SPACE.fullmatch(start.lower())):
        raise UsageError("give a memory and a byte address, such as sram:0x100 or local:0")
    elif rest.startswith("[") and rest.endswith("]"):
        rest = rest[1:-1]
    address = Expression(rest.removeprefix(":")).value(scope)
    if address > MASK:
        raise UsageError(f"{address:#x} is not a 32-bit address")
    return in_space(start, address, scope)


def in_space(memory: str, address: int, scope: Scope) -> tuple[str, int]:
    """An ME's own memory gets its number."""
    space, me = scope.space(memory)
    return space if space in CHIP_SPACES else f"{space}{me}", address


def formatted(value: int, style: str, size: int = 4) -> str:
    """gdb's formats: hex, signed, unsigned, binary and character."""
    if style == "d":
        return str(value - (1 << 8 * size) if value >> 8 * size - 1 == 1 else value)
    if style == "c":
        return _characters((value % (1 << 8 * size)).to_bytes(size))
    return {"x": f"0x{value:0{2 * size}x}", "u": str(value), "t": f"{value:0{8 * size}b}"}[style]


@dataclass(frozen=True)
class Examination:
    """One `x` command. The next goes on from it."""

    space: str = ""
    address: int = 0
    count: int = 4
    style: str = "x"
    unit: int = 4

    def with_format(self, text: str) -> "Examination":
        match = re.fullmatch(r"([0-9]{0,9})([xdutcbhwg]{0,2})", text)
        if not match or (match[1] and not int(match[1])):
            raise UsageError(f"/{text} is not a count, a format (x d u t c) and a size (b h w g), as in /8xw")
        style = next((letter for letter in match[2] if letter not in _UNITS), self.style)
        sizes = (_UNITS[letter] for letter in match[2] if letter in _UNITS)
        unit = next(sizes, 1 if "c" in match[2] else self.unit)
        count = int(match[1] or self.count)
        if count * unit > MOST_BYTES:
            raise UsageError(f"x shows at most {MOST_BYTES:,} bytes at a time")
        return replace(self, count=count, style=style, unit=unit)

    def following(self) -> "Examination":
        return replace(self, address=self.address + self.count * self.unit)

    def lines(self, scope: Scope) -> Iterator[str]:
        unit = self.unit
        data = scope.read(self.space, self.address, self.count * unit)
        if unit == 1:
            yield f"{self.space}: bytes in address order; a word's most significant byte comes first"
        else:
            yield f"{self.space}: {_UNIT_NAMES[unit]}, big-endian, at byte addresses"
        values = [int.from_bytes(data[at : at + unit]) for at in range(0, len(data), unit)]
        cells = [formatted(value, self.style, unit) for value in values]
        width = max(map(len, cells))
        row = max(1, (8 if unit == 1 or self.style == "t" else 16) // unit)
        for first in range(0, len(cells), row):
            text = " ".join(cell.rjust(width) for cell in cells[first : first + row])
            yield f"0x{self.address + first * unit:08x}:  {text}"


def _characters(data: bytes) -> str:
    return "".join(chr(byte) if 32 <= byte < 127 else "." for byte in data)
