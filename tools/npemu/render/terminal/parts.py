"""The report's rows on mixed work: each part of a mix, and how long the flows took."""

from npemu.analysis.statistics import ratio
from npemu.render.terminal.columns import show_columns
from npemu.render.terminal.page import Page, Span
from npemu.result import Part, Result
from npemu.words import duration, figure, numbered, percent

CHECKS = {True: "verified", False: "WRONG", None: "unchecked"}


def show_parts(page: Page, result: Result) -> None:
    rows = [_row(part, result.cycles) for part in result.parts]
    show_columns(page, "<<>>><<", ("Part", "MEs", "flows", "Mbit/s", "ends at", "output", "work"), rows)


def _row(part: Part, cycles: int) -> list[Span]:
    mes, end = numbered("ME", part.mes).partition(" ")[2], percent(ratio(part.cycles, cycles))
    if not part.flows:
        return [f"  {part.name}".ljust(10), mes, "-", "-", end, "-", "bare program"]
    check = (CHECKS[part.verified], "green" if part.verified else "bold red")
    rate = (figure(part.throughput_mbps), "bold")
    return [f"  {part.name}".ljust(10), mes, f"{part.flows:,}", rate, end, check, part.title]


def flow_times(result: Result) -> str:
    """The spread of the flows' times, from start to end. Empty for a lone flow."""
    cycles = sorted(output.end_cycle - output.start_cycle for output in result.outputs if output.end_cycle)
    if len(cycles) < 2:
        return ""
    least, median, most = (
        duration(result.time_ns * count / result.cycles)
        for count in (cycles[0], cycles[len(cycles) // 2], cycles[-1])
    )
    return f"{least} to {most} each, median {median}"
