"""The cheapest way to get a field: some bits of a rotated word, with 0 in the rest.

Everything here takes the rotation to the right, the bits that must come through (`keep`), and the bits
that must be 0 (`clear`). Nothing uses the others, and that freedom often saves an instruction.
"""

from collections.abc import Iterator
from functools import lru_cache

from npemu.compiler.back.code import LARGEST_IMMEDIATE, number
from npemu.compiler.middle.ir import WORD, low_zeros


def shifts(right: int, keep: int, has_rotates: bool) -> Iterator[tuple[str, int]]:
    """The shifter's settings that bring the kept bits into place, each with the bits that it passes."""
    right %= 32
    found = (
        [(f">>{right}", WORD >> right), (f"<<{32 - right}", WORD << 32 - right & WORD)]
        if right
        else [("", WORD)]
    )
    if right and has_rotates:
        found.append((f">>rot{right}" if right < 16 else f"<<rot{32 - right}", WORD))
    return ((shift, passed) for shift, passed in found if not keep & ~passed)


def by_shifter(right: int, keep: int, clear: int, has_rotates: bool) -> str | None:
    """The shift that is enough by itself."""
    return next((shift for shift, passed in shifts(right, keep, has_rotates) if not clear & passed), None)


def lanes(keep: int) -> int:
    """The whole bytes that hold these bits."""
    return sum(0xFF << at for at in range(0, 32, 8) if keep >> at & 0xFF)


def by_lanes(right: int, keep: int, clear: int, has_rotates: bool) -> str | None:
    """The operands of an `ld_field` that is enough, after its destination."""
    for shift, passed in shifts(right, keep, has_rotates):
        if not clear & passed & lanes(keep):
            mask = "".join(str(lanes(keep) >> at & 1) for at in (24, 16, 8, 0))
            return f"{mask}, {{0}}{', ' * bool(shift)}{shift}"
    return None


def alu(a: str, op: str, b: str, shift: str = "") -> str:
    return f"alu_shf[{{d}}, {a}, {op}, {b}, {shift}]" if shift else f"alu[{{d}}, {a}, {op}, {b}]"


@lru_cache(maxsize=4096)
def in_one(right: int, keep: int, clear: int, has_rotates: bool) -> str | None:
    """The one instruction that is enough."""
    if (shift := by_shifter(right, keep, clear, has_rotates)) is not None:
        return alu("--", "B", "{0}", shift)
    for shift, passed in shifts(right, keep, has_rotates):
        if keep <= LARGEST_IMMEDIATE:
            return alu(number(keep), "AND", "{0}", shift)
        if clear & passed <= LARGEST_IMMEDIATE:
            return alu(number(clear & passed), "~AND", "{0}", shift)
    operands = by_lanes(right, keep, clear, has_rotates)
    return operands and f"ld_field_w_clr[{{d}}, {operands}]"


@lru_cache(maxsize=4096)
def in_one_and_a_shift(right: int, keep: int, clear: int, has_rotates: bool) -> tuple[str, str] | None:
    """An instruction, and the shift that finishes its work."""
    for up in range(low_zeros(keep), 0, -1):
        if text := in_one(right + up, keep >> up, clear >> up, has_rotates):
            return text, f"<<{up}"
    for down in range(32 - keep.bit_length(), 0, -1):
        if text := in_one(right - down, keep << down, clear << down & WORD, has_rotates):
            return text, f">>{down}"
    return None
