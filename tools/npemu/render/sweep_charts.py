"""Choosing a sweep's charts."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import cast

from npemu.experiments.sweeps.outcome import Point, Sweep, spelled
from npemu.experiments.sweeps.tasks import CAUSES, PARTS
from npemu.files import StrPath, read_bytes, write_folder
from npemu.machine.topology import TITLES
from npemu.render.charts import (
    Banded,
    Labels,
    Series,
    bar_chart,
    heat_chart,
    is_ours,
    line_chart,
    share_chart,
)
from npemu.render.tables import copy_aside

_ROWS_A_CHART, _PANELS_A_CHART, _MOST_CHARTS = 48, 9, 10
_NAMES = ("throughput", "time", "cycles", "utilization")


def _file(name: str, page: int) -> str:
    return f"{name}-{page + 1}.png" if page else f"{name}.png"


CHART_FILES = [_file(name, page) for name in _NAMES for page in range(_MOST_CHARTS)]
"""Every name that a chart may have."""


def write_charts(folder: StrPath, sweep: Sweep) -> Sweep:
    """The sweep, with its charts' paths. They replace an earlier sweep's, if there is anything to draw."""
    good = [point for point in sweep.points if point.status == "ok"]
    if not good:
        return sweep
    charts = _headline(sweep, good) | _details(sweep, good)
    paths = [Path(folder, name) for name in CHART_FILES]
    ours = {path: is_ours(read_bytes(path)) for path in paths if path.is_file()}
    moved = [copy_aside(path) for path in ours if path.name in charts and not ours[path]]
    write_folder(folder, charts)
    for path in ours:
        if ours[path] and path.name not in charts:
            path.unlink()
    written = [str(Path(folder, name)) for name in charts]
    return replace(sweep, charts=written, moved_aside=[*sweep.moved_aside, *moved])


def _pages(count: int, size: int) -> Iterable[tuple[int, slice]]:
    return ((n, slice(n * size, (n + 1) * size)) for n in range(min(_MOST_CHARTS, math.ceil(count / size))))


def _label(point: Point, axes: Sequence[str]) -> str:
    def term(axis: str) -> str:
        value = point.row[axis]
        return f"no {axis}" if value is None else ("" if axis == "target" else f"{axis}=") + spelled(value)

    return ", ".join(map(term, axes))


def _value(point: Point, column: str) -> float | None:
    return cast(float, point.row[column]) if point.status == "ok" else None


def _groups(sweep: Sweep) -> list[list[str]]:
    """The axes, with those that move together, as under --zip, as one. The best for x comes first."""
    groups: list[list[str]] = []

    def count(axes: Sequence[str]) -> int:
        return len({_label(point, axes) for point in sweep.points})

    for axis in sweep.axes:
        twins = [group for group in groups if count([*group, axis]) == count(group) == count([axis])]
        if twins:
            twins[0].append(axis)
        else:
            groups.append([axis])
    return sorted(groups, key=lambda group: (not _is_numeric(sweep, group), -count(group)))


def _is_numeric(sweep: Sweep, axes: Sequence[str]) -> bool:
    good = (point for point in sweep.points if point.status == "ok")
    return len(axes) == 1 and all(type(point.at[axes[0]]) in (int, float) for point in good)


def _headline(sweep: Sweep, good: Sequence[Point]) -> dict[str, bytes]:
    """Throughput; or time, if there are bare programs, which have no input to measure it by."""
    metered = all(point.row["total_bytes"] for point in good)
    name, column, unit = ("throughput", "throughput_mbps", "Mbit/s") if metered else ("time", "time_ns", "ns")
    across, *others = _groups(sweep) or [[]]
    within, between = others[:1] and others[0], [axis for group in others[1:] for axis in group]
    numeric = _is_numeric(sweep, across)

    def place(point: Point) -> str:
        return ", ".join(spelled(point.row[axis]) for axis in across) or spelled(point.row["target"])

    places = {place(point): point for point in (good if numeric else sweep.points)}
    found: dict[str, dict[str, dict[str, float | None]]] = {}
    for point in good:
        series = found.setdefault(_label(point, between), {}).setdefault(_label(point, within or []), {})
        series[place(point)] = _with_band(point, column, "mbps" if metered else "ns")
    panels: list[tuple[str, Series]] = [
        (title, {line: [values.get(x) for x in places] for line, values in lines.items()})
        for title, lines in found.items()
    ]
    labels = Labels(_title(name.capitalize(), good), ", ".join(across), unit)
    pages = {_file(name, n): dict(panels[part]) for n, part in _pages(len(panels), _PANELS_A_CHART)}
    if not numeric:
        return {file: bar_chart(labels, list(places), page) for file, page in pages.items()}
    xs = [cast(float, point.at[across[0]]) for point in places.values()]
    return {file: line_chart(labels, xs, page) for file, page in pages.items()}


def _with_band(point: Point, column: str, unit: str) -> float | None:
    value, low, high = (point.row.get(name) for name in (column, f"low_{unit}", f"high_{unit}"))
    return (
        _value(point, column)
        if low is None
        else Banded(*cast(tuple[float, float, float], (value, low, high)))
    )


def _title(text: str, points: Sequence[Point]) -> str:
    targets = {point.row["target"] for point in points}
    return f"{text}: {targets.pop()}" if len(targets) == 1 and None not in targets else text


def _details(sweep: Sweep, good: Sequence[Point]) -> dict[str, bytes]:
    charts = {}
    columns = {"MEs": "executing"} | {
        TITLES.get(part, part.replace("_", " ")): f"{part}_utilization" for part in PARTS
    }
    for page, part in _pages(len(good), _ROWS_A_CHART):
        points = good[part]
        rows = [_label(point, sweep.axes) for point in points]
        causes = {cause: [_value(point, cause) for point in points] for cause in CAUSES}
        busy = {title: [_value(point, column) for point in points] for title, column in columns.items()}
        labels = Labels(_title("Where the MEs' cycles went", good), "share of cycles")
        charts[_file("cycles", page)] = share_chart(labels, rows, causes)
        charts[_file("utilization", page)] = heat_chart(Labels(_title("Utilization", good)), rows, busy)
    return charts
