"""Choosing a sweep's charts."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple, cast

from npemu.analysis.statistics import ratio
from npemu.experiments.sweeps.outcome import Point, Sweep, spelled
from npemu.experiments.sweeps.tasks import CAUSES, PARTS
from npemu.files import StrPath, read_bytes, write_folder
from npemu.machine.topology import TITLES
from npemu.render.charts import (
    Banded,
    Ceiling,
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
_NAMES = ("throughput", "time", "packets", "loss", "latency", "energy", "cycles", "utilization")
_PACKET_AXES = {"rate": "offered rate, Mbit/s on the wire", "bytes": "IP length, bytes"}

_Reading = Callable[[Point], float]


class _Quantity(NamedTuple):
    """What one chart shows against the sweep's axes."""

    name: str
    title: str
    unit: str
    readings: Mapping[str, _Reading]  # each gives a line
    ceiling: _Reading | None = None  # the most that the wire allows


def _file(name: str, page: int) -> str:
    return f"{name}-{page + 1}.png" if page else f"{name}.png"


CHART_FILES = [_file(name, page) for name in _NAMES for page in range(_MOST_CHARTS)]
"""Every name that a chart may have."""


def write_charts(folder: StrPath, sweep: Sweep) -> Sweep:
    """The sweep, with its charts' paths. They replace an earlier sweep's, if there is anything to draw."""
    good = [point for point in sweep.points if point.status == "ok"]
    if not good:
        return sweep
    charts = {
        file: png for each in _quantities(sweep, good) for file, png in _curves(sweep, good, each).items()
    }
    charts |= _details(sweep, good)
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


def _value(point: Point, column: str) -> float:
    return cast(float, point.row[column])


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


def _quantities(sweep: Sweep, good: Sequence[Point]) -> list[_Quantity]:
    """Throughput; or time, if there are bare programs, which have no input to measure it by."""
    metered = all(point.row["total_bytes"] for point in good)
    spent, unit = ("nj_per_byte", "nJ a byte") if metered else ("energy_nj", "nJ")
    energy = _Quantity(
        "energy", "Energy, estimated", unit, {"": _column(spent, spent.removeprefix("energy_"))}
    )
    throughput = _Quantity("throughput", "Throughput", "Mbit/s", {"": _column("throughput_mbps", "mbps")})
    if not all("packets.sent" in point.row for point in good):
        return [
            throughput if metered else _Quantity("time", "Time", "ns", {"": _column("time_ns", "ns")}),
            energy,
        ]

    def most_mbps(point: Point) -> float:
        return _value(point, "throughput_mbps") * ratio(
            _value(point, "packets.line_mpps"), _value(point, "packets.mpps")
        )

    by_size = "bytes" in sweep.axes
    waits = {
        "median": _scaled("packets.latency_ns.p50", 1e-3),
        "99%": _scaled("packets.latency_ns.p99", 1e-3),
    }
    return [
        throughput._replace(unit="Mbit/s of plain IP", ceiling=most_mbps if by_size else None),
        _Quantity(
            "packets",
            "Packets sent",
            "million a second",
            {"": _column("packets.mpps")},
            _column("packets.line_mpps") if by_size else None,
        ),
        _Quantity("loss", "Packets dropped", "% of those offered", {"": _scaled("packets.loss", 100)}),
        _Quantity("latency", "Latency", "microseconds", waits),
        energy,
    ]


def _column(name: str, band: str = "") -> _Reading:
    """With its range, if the point has the columns low_`band` and high_`band`."""

    def read(point: Point) -> float:
        if point.row.get(f"low_{band}") is None:
            return _value(point, name)
        return Banded(*(_value(point, column) for column in (name, f"low_{band}", f"high_{band}")))

    return read


def _scaled(name: str, factor: float) -> _Reading:
    return lambda point: factor * _value(point, name)


def _curves(sweep: Sweep, good: Sequence[Point], quantity: _Quantity) -> dict[str, bytes]:
    """One axis runs across, the next gives the lines, and the others give the panels."""
    across, *others = _groups(sweep) or [[]]
    within, between = others[:1] and others[0], [axis for group in others[1:] for axis in group]
    numeric = _is_numeric(sweep, across)

    def place(point: Point) -> str:
        return ", ".join(spelled(point.row[axis]) for axis in across) or spelled(point.row["target"])

    places = {place(point): point for point in (good if numeric else sweep.points)}
    found: dict[str, dict[str, dict[str, Point]]] = {}
    for point in good:
        lines = found.setdefault(_label(point, between), {})
        lines.setdefault(_label(point, within or []), {})[place(point)] = point
    panels = [
        (title, _series(quantity, {name: [*map(points.get, places)] for name, points in lines.items()}))
        for title, lines in found.items()
    ]
    name = ", ".join(across)
    packets = "packets.sent" in good[0].row
    labels = Labels(
        _title(quantity.title, good), _PACKET_AXES.get(name, name) if packets else name, quantity.unit
    )
    pages = {_file(quantity.name, n): dict(panels[part]) for n, part in _pages(len(panels), _PANELS_A_CHART)}
    if not numeric:
        return {file: bar_chart(labels, list(places), page) for file, page in pages.items()}
    xs = [cast(float, point.at[across[0]]) for point in places.values()]
    return {file: line_chart(labels, xs, page) for file, page in pages.items()}


def _series(quantity: _Quantity, lines: Mapping[str, list[Point | None]]) -> Series:
    """Lines with nearly the same ceiling share one."""

    def along(points: list[Point | None], read: _Reading) -> list[float | None]:
        return [None if point is None else read(point) for point in points]

    series = {
        ", ".join(filter(None, [line, name])): along(points, read)
        for line, points in lines.items()
        for name, read in quantity.readings.items()
    }
    ceilings: dict[str, list[float | None]] = {}
    for line, points in lines.items():
        values = along(points, quantity.ceiling) if quantity.ceiling else []
        if values and not any(_alike(values, other) for other in ceilings.values()):
            ceilings[line] = values
    named = {
        Ceiling(f"line rate{f', {line}' * (len(ceilings) > 1)}"): values for line, values in ceilings.items()
    }
    return {name or "measured" * bool(named): values for name, values in series.items()} | named


def _alike(one: Sequence[float | None], other: Sequence[float | None]) -> bool:
    return all(math.isclose(a or 0, b or 0, rel_tol=0.005) for a, b in zip(one, other, strict=True))


def _title(text: str, points: Sequence[Point]) -> str:
    targets = {point.row["target"] for point in points}
    return f"{text}: {targets.pop()}" if len(targets) == 1 and None not in targets else text


def _details(sweep: Sweep, good: Sequence[Point]) -> dict[str, bytes]:
    charts = {}
    columns = {"MEs": "executing"} | {
        TITLES.get(part, part.replace("_", " ")): f"{part}_utilization" for part in PARTS
    }
    # The media interface and the crypto units have figures only in runs that use them.
    columns = {
        title: name for title, name in columns.items() if any(p.row.get(name) is not None for p in good)
    }
    for page, part in _pages(len(good), _ROWS_A_CHART):
        points = good[part]
        rows = [_label(point, sweep.axes) for point in points]
        causes = {cause: [_value(point, cause) for point in points] for cause in CAUSES}
        busy = {title: [_value(point, column) or 0 for point in points] for title, column in columns.items()}
        labels = Labels(_title("Where the MEs' cycles went", good), "share of cycles")
        charts[_file("cycles", page)] = share_chart(labels, rows, causes)
        charts[_file("utilization", page)] = heat_chart(Labels(_title("Utilization", good)), rows, busy)
    return charts
