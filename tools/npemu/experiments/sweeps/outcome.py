"""The result of a sweep. Its columns are defined in docs/sweep-results.md."""

from dataclasses import dataclass, field
from typing import Any

from npemu.errors import AssemblyError, NpemuError, UsageError
from npemu.result import SCHEMA, Incident, plain
from npemu.rows import Cell, Row, rectangular


@dataclass(frozen=True)
class Point:
    """One run. `status` is "ok", or the kind of error that `reason` explains."""

    at: dict[str, Cell]  # its value on each axis; None where it has no use for the option
    status: str
    reason: str | None
    reused: bool
    row: Row = field(repr=False)
    warnings: list[Incident] = field(default_factory=list, repr=False)

    @property
    def ran(self) -> bool:
        """Whether it was simulated, to its end or not."""
        return self.status not in (UsageError.kind, AssemblyError.kind, NpemuError.kind)


@dataclass(frozen=True)
class Sweep:
    """The points, in the order of their axes. `pandas.DataFrame(sweep.rows)` is the results file."""

    axes: list[str]
    points: list[Point]
    charts: list[str] = field(default_factory=list)
    results: str | None = None  # the file, if it was written
    moved_aside: list[str] = field(default_factory=list)  # the new names of files that were in the way

    @property
    def warnings(self) -> list[Incident]:
        """Those of all the points, each once."""
        return list({repr(each): each for point in self.points for each in point.warnings}.values())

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
            "results": self.results,
            "moved_aside": self.moved_aside,
            "warnings": plain(self.warnings),
        }


def spelled(cell: Cell) -> str:
    """An axis's value, for a reader."""
    if isinstance(cell, bool):
        return "yes" if cell else "no"
    return "-" if cell is None else str(cell)
