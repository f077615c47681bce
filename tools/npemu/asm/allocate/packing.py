"""Fitting live ranges into numbered cells, so that no two share a cell at the same point."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from random import Random

from npemu.asm.parse.model import Web


@dataclass(eq=False, slots=True)
class Piece:
    """Webs that are placed together, such as the transfer registers of one command."""

    parts: dict[int, int]
    """For each offset from its first cell, the points at which it needs that cell."""
    choices: Sequence[int]
    """The first cells that it may have."""
    webs: list[tuple[Web, int]]
    """Each with its offset."""
    pinned: bool = False
    cell: int = -1
    evictions: int = 0


def _order(piece: Piece) -> tuple[bool, int, bool, int]:
    """Pinned pieces go first, then wide ones, then those with gaps in their live range.

    The rest go in order of their start, which is optimal for unbroken ranges.
    """
    points = max(piece.parts.values())
    lowest = points & -points
    return not piece.pinned, -len(piece.parts), not (points + lowest) & points, lowest.bit_length()


def pack(pieces: list[Piece], effort: int, random: Random) -> Piece | None:
    """Give each piece a cell, moving others aside at most `effort` times. Returns one that did not fit."""
    busy: dict[int, int] = defaultdict(int)
    occupants: dict[int, dict[Piece, int]] = defaultdict(dict)
    pending = sorted(pieces, key=_order)[::-1]
    first_misfit = None
    while pending:
        piece = pending.pop()
        cell = piece.choices[0] if piece.pinned else _tightest_gap(piece, busy)
        if cell is None:
            first_misfit = first_misfit or piece
            effort -= 1
            options = [(cell, _in_the_way(piece, cell, busy, occupants)) for cell in piece.choices]
            options = [option for option in options if not any(other.pinned for other in option[1])]
            if effort < 0 or not options:
                return first_misfit
            cell, others = min(options, key=lambda o: sum(1 + p.evictions for p in o[1]) + random.random())
            for other in others:
                other.evictions += 1
                for offset, points in other.parts.items():
                    busy[other.cell + offset] &= ~points
                    del occupants[other.cell + offset][other]
            pending += others
        piece.cell = cell
        for offset, points in piece.parts.items():
            busy[cell + offset] |= points
            occupants[cell + offset][piece] = points
    return None


def _tightest_gap(piece: Piece, busy: dict[int, int]) -> int | None:
    """Of the free cells, the one that is needed again soonest, which leaves the longer gaps for others."""
    if len(piece.parts) > 1:
        parts = piece.parts.items()
        return next(
            (c for c in piece.choices if not any(busy[c + at] & points for at, points in parts)), None
        )
    ((offset, points),) = piece.parts.items()
    end, best, shortest = points.bit_length(), None, 1 << 40
    for cell in piece.choices:
        taken = busy[cell + offset]
        if not taken & points:
            later = taken >> end
            gap = (later & -later).bit_length() or 1 << 30
            if gap < shortest:
                best, shortest = cell, gap
    return best


def _in_the_way(
    piece: Piece, cell: int, busy: dict[int, int], occupants: dict[int, dict[Piece, int]]
) -> list[Piece]:
    found = {
        other: None
        for offset, points in piece.parts.items()
        if busy[cell + offset] & points
        for other, held in occupants[cell + offset].items()
        if held & points
    }
    return list(found)
