"""The report of `npemu tune`."""

from npemu.experiments.search.tuning import Configuration, Contribution, Tuning
from npemu.options import OPTIONS
from npemu.render.bands import robustness
from npemu.render.findings import times
from npemu.render.terminal.page import Page
from npemu.words import counted, figure, listed, percent

_ENDINGS = {
    "converged": "It ended when no single change gained any more.",
    "budget": "The budget cut it short, so a larger --budget may find more.",
    "interrupted": "It was interrupted, so this is the best so far.",
}


def show_tuning(page: Page, found: Tuning) -> None:
    best, bound = found.best, found.bound
    page.line((found.title, "bold"))
    gain = f", {times(best.speedup)} the default's {figure(found.default.throughput_mbps)}"
    rate = f"{figure(best.throughput_mbps)} Mbit/s"
    page.paragraph("Best", gain if best.changes else ": nothing beat the default", (rate, "bold green"))
    page.row("", (found.command, "bold cyan"))  # never wrapped, so that it can be copied
    checked = "yes, every figure is from a full run whose output was checked"
    page.paragraph("Verified", checked if best.verified else "no reference; every output is the default's")
    page.paragraph("Bottleneck", f". {best.bottleneck.evidence}", (best.bottleneck.kind, "bold magenta"))
    limit = f"{figure(bound.throughput_mbps)} Mbit/s if {bound.resource} never rested"
    page.paragraph("Bound", f"{limit}; the winner reaches {percent(bound.share)} of that.")
    if found.uncertainty:
        page.paragraph("Range", f"The winner is {robustness(found.uncertainty)}.")
    _show_ranking(page, found)
    _show_decisions(page, found)
    page.line()
    page.paragraph("Searched", _effort(found))
    if found.wrong:
        page.paragraph("Wrong", f"{counted(len(found.wrong), 'configuration')} gave wrong output, such as:")
        page.row("", (found.wrong[0], "bold red"))


def _show_ranking(page: Page, found: Tuning) -> None:
    rows: list[Configuration] = found.ranking + [found.default] * (found.default not in found.ranking)
    page.line()
    page.line((f"{'Mbit/s':>8}  {'speed-up':>8}  {'limit':<11}  options added", "dim"))
    for row in rows:
        figures = f"{figure(row.throughput_mbps):>8}  {_gain(row.speedup):>8}  {row.bottleneck.kind:<11}  "
        page.line((figures + (row.changes or "(the default)"), "bold" * (row == found.best)))


def _show_decisions(page: Page, found: Tuning) -> None:
    if not found.decisions:
        return
    page.line()
    page.line((f"{'without':>8}  {'worth':>8}  decision", "dim"))
    for each in sorted(found.decisions, key=lambda each: -(each.speedup or 0)):
        rate = "-" if each.without_mbps is None else figure(each.without_mbps)
        worth = "-" if each.speedup is None else _gain(each.speedup)
        page.line(f"{rate:>8}  {worth:>8}  {_decision(each, found)}")


def _decision(each: Contribution, found: Tuning) -> str:
    part = f"{each.part}: " * ("programs" in found.best.options)
    needed = " (the others need it)" * (each.speedup is None and found.ended == "converged")
    return f"{part}{OPTIONS[each.option].flag} {each.value}{needed}"


def _gain(speedup: float) -> str:
    return f"{speedup:.3f}x"


def _effort(found: Tuning) -> str:
    if not found.searched:
        return "Nothing: every option that could be searched was given."
    short = f", {found.short_runs:,} of them short" * bool(found.short_runs)
    pruned = f" Bandwidth ruled out {counted(found.pruned, 'placement')} unrun." * bool(found.pruned)
    options = listed([OPTIONS[option].flag for option in found.searched])
    return f"{options}, in {counted(found.tried, 'run')}{short}.{pruned} {_ENDINGS[found.ended]}"
