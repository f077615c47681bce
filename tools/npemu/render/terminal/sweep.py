"""A sweep in the terminal."""

import os
from collections.abc import Iterable, Sequence
from typing import cast

from npemu.experiments.sweeps.outcome import Point, Sweep, spelled
from npemu.render.terminal.columns import show_columns
from npemu.render.terminal.page import Page, Span
from npemu.words import counted, duration, figure, percent

_FAILURES = {
    "usage": "impossible",
    "assembly": "does not assemble",
    "check": "WRONG OUTPUT",
    "fault": "fault",
    "cycle-limit": "cycle limit",
}


def show_sweep(page: Page, sweep: Sweep, results: str | None) -> None:
    axes = sweep.axes or ["target" if sweep.points[0].row["target"] else "title"]
    metered = any(point.row["total_bytes"] for point in sweep.points)
    rates = {"Mbit/s": "throughput_mbps"} if metered else {}
    if any(map(_is_steady, sweep.points)):
        rates["steady"] = "steady_mbps"
    if metered and "parallel" in axes:  # what the forms of parallelism are for
        rates["a flow"] = "flow_mbps"
    if metered and any("low_mbps" in point.row for point in sweep.points):
        rates |= {"lowest": "low_mbps", "highest": "high_mbps"}
    columns = (name for point in sweep.points for name in point.row if name.startswith("part."))
    rates |= {name.removeprefix("part.").removesuffix(".mbps"): name for name in columns}
    packets = all("packets.sent" in point.row for point in sweep.points if point.status == "ok") and metered
    if packets:
        rates.pop("steady", None)
    details = ["offered", "Mpacket/s", "dropped", "99% within"] if packets else ["cycles", "ME busy"]
    headings = [*axes, *(rates or ["time"]), *details, "limit"]
    failed = [point for point in sweep.points if point.status != "ok"]
    reasons = {reason: n for n, reason in enumerate(dict.fromkeys(point.reason for point in failed), 1)}
    rows: list[list[Span]] = []
    for point in sweep.points:
        remark = (f"{_FAILURES.get(point.status, 'crashed')} [{reasons.get(point.reason)}]", "yellow")
        place: list[Span] = [spelled(point.row[axis]) for axis in axes]
        rows.append(
            [*place, *(_figures(point, rates.values(), packets) if point.status == "ok" else [remark])]
        )
    sides = "".join(
        ">" if any(type(p.row[axis]) in (int, float) for p in sweep.points) else "<" for axis in axes
    )
    show_columns(page, sides.ljust(len(headings) - 1, ">") + "<", headings, rows)
    page.line()
    for reason, number in reasons.items():
        page.paragraph(f"[{number}]", str(reason).partition("\n")[0])
    page.row("Points", _tally(sweep, len(failed)))
    if results is not None:
        page.row("Results", sweep.results or f"{results} was left as it was, as no point ran")
    show_moved_aside(page, sweep.moved_aside)
    if sweep.charts:
        names = ", ".join(map(os.path.basename, sweep.charts))
        page.paragraph("Charts", f"{os.path.dirname(sweep.charts[0]) or os.curdir}: {names}")


def show_moved_aside(page: Page, paths: Sequence[str]) -> None:
    for path in paths:
        page.paragraph("Moved aside", f"the earlier file is now {path}")


def _is_steady(point: Point) -> bool:
    """A run too short for a steady window has its throughput in that column."""
    return point.row["steady_mbps"] != point.row["throughput_mbps"]


def _figures(point: Point, rates: Iterable[str], packets: bool) -> list[Span]:
    row = cast(dict[str, float], point.row)
    known = {name: _is_steady(point) if name == "steady_mbps" else row["total_bytes"] for name in rates}
    speed = [figure(row[name]) if known[name] and name in row else "-" for name in known] or [
        duration(row["time_ns"])
    ]
    limit = "+".join(str(point.row[name]) for name in ("bottleneck", "tied") if point.row[name])
    if not packets:
        return [*speed, f"{row['cycles']:,}", percent(row["executing"]), limit]
    stage = point.row["packets.stage"]
    return [
        *speed,
        figure(row["packets.offered_mbps"]),
        figure(row["packets.mpps"]),
        percent(row["packets.loss"]),
        duration(row["packets.latency_ns.p99"]),
        f"{stage}: {limit}" if stage else limit,
    ]


def _tally(sweep: Sweep, failed: int) -> str:
    counts = {
        "verified": sum(point.row["verified"] is True for point in sweep.points),
        "failed": failed,
        "with warnings": sum(bool(point.row["warnings"]) for point in sweep.points),
        "reused from an earlier run": sum(point.reused for point in sweep.points),
    }
    parts = [f"{count:,} {what}" for what, count in counts.items() if count]
    return ", ".join([counted(len(sweep.points), "point"), *parts])
