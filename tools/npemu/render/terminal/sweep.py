"""A sweep in the terminal."""

import os
from collections.abc import Iterable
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
    axes = sweep.axes or ["target"]
    metered = any(point.row["total_bytes"] for point in sweep.points)
    rates = {"Mbit/s": "throughput_mbps", "steady": "steady_mbps"} if metered else {}
    if metered and "parallel" in axes:  # what the forms of parallelism are for
        rates["a flow"] = "flow_mbps"
    headings = [*axes, *(rates or ["time"]), "cycles", "ME busy", "limit"]
    failed = [point for point in sweep.points if point.status != "ok"]
    reasons = {reason: n for n, reason in enumerate(dict.fromkeys(point.reason for point in failed), 1)}
    rows: list[list[Span]] = []
    for point in sweep.points:
        remark = (f"{_FAILURES.get(point.status, 'crashed')} [{reasons.get(point.reason)}]", "yellow")
        place: list[Span] = [spelled(point.row[axis]) for axis in axes]
        rows.append([*place, *(_figures(point, rates.values()) if point.status == "ok" else [remark])])
    sides = "".join(">" if type(sweep.points[0].row[axis]) is int else "<" for axis in axes)
    show_columns(page, sides.ljust(len(headings) - 1, ">") + "<", headings, rows)
    page.line()
    for reason, number in reasons.items():
        page.paragraph(f"[{number}]", str(reason).partition("\n")[0])
    page.row("Points", _tally(sweep, len(failed)))
    if results is not None:
        page.row("Results", results)
    if sweep.charts:
        names = ", ".join(map(os.path.basename, sweep.charts))
        page.paragraph("Charts", f"{os.path.dirname(sweep.charts[0]) or os.curdir}: {names}")


def _figures(point: Point, rates: Iterable[str]) -> list[Span]:
    row = cast(dict[str, float], point.row)
    speed = [figure(row[name]) if row["total_bytes"] else "-" for name in rates] or [duration(row["time_ns"])]
    limit = "+".join(str(point.row[name]) for name in ("bottleneck", "tied") if point.row[name])
    return [*speed, f"{row['cycles']:,}", percent(row["executing"]), limit]


def _tally(sweep: Sweep, failed: int) -> str:
    counts = {
        "verified": sum(point.row["verified"] is True for point in sweep.points),
        "failed": failed,
        "with warnings": sum(bool(point.row["warnings"]) for point in sweep.points),
        "reused from an earlier run": sum(point.reused for point in sweep.points),
    }
    parts = [f"{count:,} {what}" for what, count in counts.items() if count]
    return ", ".join([counted(len(sweep.points), "point"), *parts])
