"""The report of `npemu profile`."""

from collections.abc import Sequence

from npemu.analysis.attribution import CAUSES, LineCycles, MacroCycles
from npemu.analysis.resources import MEMORY_TITLES
from npemu.analysis.statistics import ratio
from npemu.analysis.traffic import Traffic
from npemu.experiments.profiling import Profile
from npemu.experiments.tiers import TierRun
from npemu.render.terminal.bands import show_range
from npemu.render.terminal.columns import show_columns
from npemu.render.terminal.page import Page, Span
from npemu.render.terminal.state import show_dumps
from npemu.render.terminal.summary import by_tier, show_headline
from npemu.words import counted, figure, percent, short_name, size

_CAUSE_HEADINGS = ("exec", "abort", "stall", "idle")
_TIER_TITLES = MEMORY_TITLES | {"cap": "CAP", "hash": "hash unit"}


def show_profile(page: Page, profile: Profile, top: int, library: bool) -> None:
    """`top` is the most lines and macros shown, and 0 shows all."""
    show_headline(page, profile.run)
    show_range(page, profile.run)
    _show_lines(page, profile, top)
    # The library's private macros only repeat, level by level, the figures of those that call them.
    public = [row for row in profile.macros if library or not (row.library and row.macro.startswith("_"))]
    _show_macros(page, [row for row in public if row.cycles][: top or None], profile)
    _show_mix(page, profile)
    _show_traffic(page, profile)
    if profile.tiers:
        _show_tiers(page, profile.tiers)
    show_dumps(page, profile.run.dumps)


def _tenths(share: float) -> str:
    return "-" if not share else "<0.1" if share < 0.0005 else f"{100 * share:.1f}"


def _shares(row: LineCycles | MacroCycles, total: int) -> list[Span]:
    return [(_tenths(row.share), "bold"), *(_tenths(ratio(getattr(row, cause), total)) for cause in CAUSES)]


def _show_lines(page: Page, profile: Profile, top: int) -> None:
    charged = [row for row in profile.lines if row.cycles]
    shown, rest = (charged[:top], charged[top:]) if top else (charged, [])
    files = {row.file for row in shown}
    rows: list[list[Span]] = [
        [
            f"{short_name(row.file, files)}:{row.line}",
            *_shares(row, profile.charged_cycles),
            (" ".join(row.text.split()), "cyan"),
        ]
        for row in shown
    ]
    page.line()
    show_columns(page, "<>>>>><", ("Line", "%", *_CAUSE_HEADINGS, "source"), rows)
    note = f"Percent of {counted(profile.charged_cycles, 'ME cycle')}."
    if profile.blocks:
        note = f"{note[:-1]}: {figure(profile.charged_cycles / profile.blocks)} a block."
    if rest:
        note += f" {counted(len(rest), 'more line')}: {_tenths(sum(row.share for row in rest))}% (--top 0)."
    page.line((note, "dim"))


def _show_macros(page: Page, macros: Sequence[MacroCycles], profile: Profile) -> None:
    """An algorithm's are also in cycles a block, which is what its author counts."""
    if not macros:
        return
    in_c = all(macro.file.lower().endswith((".c", ".h")) for macro in macros)
    total, headings = (
        profile.charged_cycles,
        ["Function" if in_c else "Macro", "%", *_CAUSE_HEADINGS, "own", "words"],
    )
    rows = [[m.macro, *_shares(m, total), _tenths(ratio(m.own, total)), f"{m.words:,}"] for m in macros]
    if profile.blocks:
        headings.append("a block")
        for row, macro in zip(rows, macros, strict=True):
            row.append(f"{macro.cycles / profile.blocks:,.1f}")
    page.line()
    show_columns(page, "<".ljust(len(headings), ">"), headings, rows)


def _show_mix(page: Page, profile: Profile) -> None:
    rows = [
        [
            row.name.replace("_", " ").replace("alu", "ALU"),
            *(f"{row.static:,}", _tenths(row.static_share), f"{row.dynamic:,}", _tenths(row.dynamic_share)),
        ]
        for row in profile.mix
    ]
    page.line()
    show_columns(page, "<>>>>", ("Instruction mix", "static", "%", "dynamic", "%"), rows)


def _show_traffic(page: Page, profile: Profile) -> None:
    rows: list[list[Span]] = []
    for tier in ("registers", "local"):
        if names := [row.name for row in profile.tables if row.tier == tier]:
            rows.append([tier, (f"{', '.join(names)}: on the ME, so no references", "dim")])
    for memory in profile.memories:
        tables = [row for row in profile.tables if memory.tier in row.tier.split("+")]
        if memory.references or tables:
            rows.append(_traffic_cells(_TIER_TITLES.get(memory.name, memory.name), memory))
            rows += [_traffic_cells(f"  {row.name}", row) for row in tables]
    if rows:
        stages = ("FIFO", "arb", "queue", "serve", "return")
        page.line()
        show_columns(page, "<" + ">" * 9, ("Tier", "refs", "bytes", "latency", *stages, "exposed"), rows)
        page.line(("Mean cycles a reference. Exposed latency left an ME idle; the rest was hidden.", "dim"))


def _traffic_cells(label: str, row: Traffic) -> list[Span]:
    stages = (row.fifo, row.arbiter, row.queue, row.service, row.returning)
    return [
        label,
        f"{row.references:,}",
        size(row.bytes),
        (f"{row.latency:,.0f}", "bold"),
        *(f"{cycles:,.0f}" for cycles in stages),
        percent(ratio(row.exposed, row.exposed + row.hidden)),
    ]


def _show_tiers(page: Page, tiers: Sequence[TierRun]) -> None:
    best = max(row.speedup or 0 for row in tiers)
    rows: list[list[Span]] = [
        [row.tables, (row.reason, "dim")]
        if row.reason
        else [
            row.tables,
            (figure(row.throughput_mbps or 0), "bold green" if row.speedup == best else ""),
            f"{row.speedup:.2f}x",
            f"{row.code_words:,}",
            f"{row.references:,}",
            f"{row.latency:,.0f}" if row.references else "-",
            str(row.bottleneck),
        ]
        for row in tiers
    ]
    page.line()
    headings = ("--tables", "Mbit/s", "speed-up", "words", "table refs", "latency", "bottleneck")
    show_columns(page, "<>>>>><", headings, rows)
    if len(tiers) == 1:
        page.line(("This algorithm has no table to move.", "dim"))
        return
    page.line()
    placed = [
        [row.tables, by_tier(term.split("=") for term in row.placement.split("+"))]
        for row in tiers
        if row.placement
    ]
    show_columns(page, "<<", ("--tables", "placement"), placed)
