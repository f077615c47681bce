"""The report of a run: one terminal screen, with the answer first."""

from collections.abc import Iterable, Sequence
from io import StringIO

from npemu.analysis.bottleneck import CROWDED
from npemu.analysis.resources import MEMORY_TITLES
from npemu.analysis.statistics import ratio
from npemu.render.bands import assumption
from npemu.render.terminal.bands import show_range
from npemu.render.terminal.chip import show_buses, show_engines, show_memories
from npemu.render.terminal.packets import show_packets, show_stages, traffic
from npemu.render.terminal.page import Page
from npemu.render.terminal.parts import flow_times, show_parts
from npemu.render.terminal.roles import show_parallelism, show_roles
from npemu.render.terminal.state import show_dumps, show_registers, show_returns
from npemu.result import KeySetupReport, Placement, Result, TierFill
from npemu.words import counted, duration, figure, listed, percent, size

SCREEN_LINES = 24
LONGEST_SHOWN = 32  # bytes of a cipher's output


def show_result(page: Page, result: Result) -> None:
    draft = StringIO()
    _show_run(Page(draft), result, crowded=False)
    _show_run(page, result, crowded=draft.getvalue().count("\n") > SCREEN_LINES)
    show_range(page, result)
    show_registers(page, result.registers)
    show_returns(page, result.returns)
    show_dumps(page, result.dumps)
    _show_outputs(page, result)


def _show_run(page: Page, result: Result, crowded: bool) -> None:
    """A report that is too `crowded` for the screen gives up its blank line and some detail."""
    show_headline(page, result)
    if not crowded:
        page.line()
    teamwork = len(result.roles) > 1 and not result.is_mix
    if result.packets:
        show_stages(page, result.packets)
    elif teamwork:
        show_roles(page, result)
    else:
        show_engines(page, result)
    if any(arbiter.commands for arbiter in result.arbiters):
        quiet = result.memories["dram"].busiest.occupancy < CROWDED  # its overheads then explain nothing
        show_memories(page, result, brief=teamwork or crowded or quiet)
        show_buses(page, result, brief=teamwork or crowded)
    _show_tables(page, result)
    notes = [" ".join(result.notes)] if crowded and result.notes else result.notes
    for index, note in enumerate(notes):
        page.paragraph("" if index else "Notes", note)


def show_headline(page: Page, result: Result) -> None:
    """What ran, how fast, and the verdict."""
    show_run_figures(page, result)
    verdict = result.bottleneck
    tie = f", tied with {' and '.join(verdict.tied)}" if verdict.tied else ""
    page.paragraph("Bottleneck", f"{tie}. {verdict.evidence}", (verdict.kind, "bold magenta"))
    if assumed := assumption(result):
        page.paragraph("Assumed", assumed)


def show_run_figures(page: Page, result: Result) -> None:
    if len(f"{result.title}: {setting(result)}") <= page.width:
        page.line((result.title, "bold"), f": {setting(result)}")
    else:
        page.line((result.title, "bold"), ":")
        page.row("", setting(result))
    if result.packets:
        _show_check(page, result)
        show_packets(page, result)
    elif result.flows:
        _show_check(page, result)
        page.paragraph("Throughput", _rates(result), (f"{figure(result.throughput_mbps)} Mbit/s", "bold"))
        if result.is_mix:
            show_parts(page, result)
            page.paragraph("Flows", flow_times(result) or "one")
        else:
            show_parallelism(page, result)
    work = f"{counted(result.instructions, 'instruction')}, {counted(result.code_words, 'code word')}"
    page.paragraph("Run", f"{counted(result.cycles, 'cycle')} ({duration(result.time_ns)}), {work}")
    if setup := key_setup_times(result):
        page.paragraph("Key set-up", setup)


def setting(result: Result) -> str:
    """Such as "128 flows of 1 KB on 16 MEs x 8 threads, ixp2800"."""
    workload = result.workload
    chip = counted(workload["mes"] if result.flows and not result.is_mix else len(result.mes), "ME")
    if len(threads := {part.workload["threads"] for part in result.parts}) == 1:
        chip += f" x {counted(threads.pop(), 'thread')}"
    if result.flows:
        sizes = {output.input_bytes for output in result.outputs}
        amount = f" of {size(sizes.pop())}" if len(sizes) == 1 else f", {size(result.bytes)} in all,"
        chip = f"{counted(result.flows, 'flow')}{amount} on {chip}"
    elif result.packets:
        chip = f"{traffic(result)} on {chip}"
    return f"{chip}, {result.machine['name']}"


def _show_check(page: Page, result: Result) -> None:
    known = result.known_answers
    if result.verified and result.packets:
        checked = f", each packet sent or dropped was checked against {result.reference}"
        page.paragraph("Verified", checked, ("yes", "bold green"))
    elif result.verified:
        total = counted(sum(output.bytes for output in result.outputs), "byte")
        page.paragraph(
            "Verified", f", {total} of output checked against {result.reference}", ("yes", "bold green")
        )
    elif result.verified is None:
        passed = f"; it gave its {counted(known.passed, 'known answer')}" if known.passed else ""
        page.paragraph(
            "Verified", f", as there is no reference to check against{passed}", ("no", "bold yellow")
        )
    elif known.passed < known.run:
        failed = f", {known.run - known.passed} of its {counted(known.run, 'known answer')} failed"
        page.paragraph("Verified", failed, ("NO", "bold red"))
    else:
        page.paragraph("Verified", f", the output differs from {result.reference}", ("NO", "bold red"))


def key_setup_times(result: Result) -> str:
    """Empty if there is no key."""
    on_chip = [part for part in result.parts if part.key_setup.where != "host"]
    on_host = [part.name for part in result.parts if part.workload.get("keys") and part not in on_chip]
    texts = [
        f"{f'{part.name}: ' * result.is_mix}{_setup_on_chip(part.key_setup, part.cycles)}" for part in on_chip
    ]
    if on_host:
        texts.append(f"{f'{listed(on_host)}: ' * bool(on_chip)}done by the host, and not timed")
    return ". ".join(texts)


def _setup_on_chip(setup: KeySetupReport, cycles: int) -> str:
    phases = {
        "set-up": setup.setup_cycles,
        f"{setup.barrier} barrier": setup.barrier_cycles,
        "bulk": setup.bulk_cycles,
    }
    times = ", ".join(f"{name} {time:,} ({percent(time / cycles)})" for name, time in phases.items())
    built = f"{counted(setup.schedules, 'schedule')} built by {counted(setup.threads, 'thread')}"
    check = "equal to the host's" if setup.verified else "NOT equal to the host's"
    return f"{built}, {check}. Cycles: {times}"


def _rates(result: Result) -> str:
    if not result.bytes:
        return ", as the input is empty"
    differs = figure(result.steady_mbps) != figure(result.throughput_mbps)
    steady = f" ({figure(result.steady_mbps)} steady)" if differs else ""
    each = f" ({figure(result.cycles_per_byte * len(result.mes))} per ME)" if len(result.mes) > 1 else ""
    return f"{steady}, {figure(result.cycles_per_byte)} cycles/byte{each}"


def _show_tables(page: Page, result: Result) -> None:
    if result.is_mix:
        placed = [
            f"{part.name}: {by_tier((row.table, row.site) for row in part.placement)}"
            for part in result.parts
            if part.placement
        ]
        for index, text in enumerate(placed):
            page.paragraph("" if index else "Tables", text)
        return
    fills = {fill.tier: fill for fill in result.tiers}
    for index, tier in enumerate(dict.fromkeys(row.tier for row in result.placement)):
        text = f"{MEMORY_TITLES.get(tier, tier)}: "
        rows = [row for row in result.placement if row.tier == tier]
        text += ", ".join(map(_table, rows))
        if fill := fills.get(tier):
            text += f"; {_fill(rows, fill)}"
        page.paragraph("" if index else "Tables" if result.flows or result.reference else "Data", text)


def by_tier(placement: Iterable[Sequence[str]]) -> str:
    """Pairs of a table and its tier, as in "T0 T1 in local, K in SRAM"."""
    tables: dict[str, list[str]] = {}
    for table, tier in placement:
        tables.setdefault(MEMORY_TITLES.get(tier, tier), []).append(table)
    return ", ".join(f"{' '.join(names)} in {tier}" for tier, names in tables.items())


def _fill(rows: list[Placement], fill: TierFill) -> str:
    """The tables' own bytes. Each ME of a pair has a local memory, and the fuller counts."""
    elsewhere = ("partner", "main") if fill.tier == "local" else (None,)
    held = max(sum(row.bytes * row.copies for row in rows if row.side != side) for side in elsewhere)
    capacity = size(fill.capacity)
    used = f"{held:,}" if capacity.endswith(" B") else size(held)
    return f"{used} of {capacity} ({percent(ratio(held, fill.capacity))})"


def _table(row: Placement) -> str:
    copies = f" x {row.copies:,}" if row.copies > 1 and row.channel != "all" else ""
    side = f" ({row.side})" if row.tier == "local" and row.side != "main" else ""
    where = "each channel" if row.channel == "all" else f"channel {row.channel}"
    channel = "" if row.channel is None else f" on {where}"
    return f"{row.table}{copies}{' packed' if row.packed else ''}{side}{channel}"


def _show_outputs(page: Page, result: Result) -> None:
    """Short outputs of the user's own files, such as digests, in the form that md5sum prints."""
    paths = [path for part in result.parts for path in part.workload.get("inputs") or [""] * part.flows]
    shown = [
        (output.hex, f"{path} ({output.part})" if result.is_mix else path)
        for output, path in zip(result.outputs, paths, strict=False)
        if path and output.hex and output.bytes <= LONGEST_SHOWN and result.verified is not False
    ]
    if shown:
        page.line()
    for digits, path in shown:
        page.line((digits, "bold"), "  ", path.replace("\n", "\\n"))
