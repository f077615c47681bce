"""The result of a sweep. Its columns are defined in docs/sweeps.md."""

from dataclasses import dataclass, field
from typing import Any

from npemu.result import SCHEMA
from npemu.rows import Cell, Row, rectangular


@dataclass(frozen=True)
class Point:
    """One run. `status` is "ok", or the kind of error that `reason` explains."""

    at: dict[str, Cell]  # its value on each axis
    status: str
    reason: str | None
    reused: bool
    row: Row = field(repr=False)


@dataclass(frozen=True)
class Sweep:
    """The points, in the order of their axes. `pandas.DataFrame(sweep.rows)` is the results file."""

    axes: list[str]
    points: list[Point]
    charts: list[str] = field(default_factory=list)

    @property
    def rows(self) -> list[Row]:
        return rectangular([point.row for point in self.points])

    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints."""
        reused = sum(point.reused for point in self.points)
        return {
            "schema": SCHEMA,
            "axes": self.axes,
            "rows": self.rows,
            "reused": reused,
            "charts": self.charts,
        }


def spelled(cell: Cell) -> str:
    """An axis's value, for a reader."""
    if isinstance(cell, bool):
        return "yes" if cell else "no"
    return "default" if cell is None else str(cell)
