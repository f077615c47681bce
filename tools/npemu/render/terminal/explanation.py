"""The report of `npemu explain`."""

from collections.abc import Sequence

from npemu.experiments.advice import Suggestion
from npemu.experiments.explanation import Explanation
from npemu.experiments.limits import LIMITS
from npemu.render.bands import robustness
from npemu.render.findings import (
    proof,
    slowdowns,
    telling_groups,
    telling_limits,
    times,
    titles,
    without_gain,
)
from npemu.render.terminal.bands import show_range
from npemu.render.terminal.columns import show_columns
from npemu.render.terminal.packets import show_stages
from npemu.render.terminal.page import Page, Span
from npemu.render.terminal.state import show_dumps
from npemu.render.terminal.summary import show_run_figures
from npemu.words import listed, percent

BAR = 10


def show_explanation(page: Page, explanation: Explanation) -> None:
    """The proof leads. The verdict from the counters, which `run` would give, comes second."""
    finding = explanation.finding
    show_run_figures(page, explanation.run)
    lead = listed(finding.kinds or finding.limits)
    page.paragraph("Bottleneck", f"{'. ' if lead else ''}{proof(explanation)}", (lead, "bold magenta"))
    page.paragraph("Counters", explanation.run.bottleneck.evidence)
    for index, sentence in enumerate(slowdowns(explanation)):
        page.paragraph("" if index else "Contention", sentence)
    show_range(page, explanation.run)
    show_dumps(page, explanation.run.dumps)
    if explanation.run.packets:
        show_stages(page, explanation.run.packets)
    if explanation.limits:
        page.line()
        _show_limits(page, explanation)
        page.line()
        _show_groups(page, explanation)
    _show_suggestions(page, explanation.suggestions)


def _show_groups(page: Page, explanation: Explanation) -> None:
    for index, group in enumerate(telling_groups(explanation)):
        text = "every limit" if group.group == "everything" else f"{titles(group.limits)} ({group.group})"
        page.paragraph("" if index else "Together", f" {text}", (times(group.speedup), "bold"))


def _show_limits(page: Page, explanation: Explanation) -> None:
    def bar(share: float, style: str) -> Span:
        return "".join(span[0] for span in page.bar(BAR, [(max(0, share), "█", "")])), style

    used = telling_limits(explanation)
    rows: list[list[Span]] = [
        [
            (LIMITS[row.limit].title, "bold magenta" if row.limit in explanation.finding.limits else ""),
            times(row.speedup),
            bar(1 - 1 / (row.speedup or 1), "green"),
            "failed" if row.alone_share is None else percent(row.alone_share),
            bar(row.alone_share or 0, "cyan"),
        ]
        for row in used
    ]
    show_columns(page, "<><><", ("Limit", "made ideal", "time saved", "left alone", "time needed"), rows)
    page.line(("Left alone: the run's time with every other limit made ideal.", "dim"))
    if rest := without_gain(explanation):
        page.paragraph("No gain", rest)
    if unused := [row.limit for row in explanation.limits if not row.used]:
        page.paragraph("Not used", titles(unused))
    failures = [f"{LIMITS[row.limit].title}: {row.failure}" for row in used if row.failure]
    failures += [f"{row.group}: {row.failure}" for row in explanation.groups if row.failure]
    if failures:
        page.paragraph("Failed", f"The program depends on the chip's timing. With {'; '.join(failures)}.")


def _show_suggestions(page: Page, suggestions: Sequence[Suggestion]) -> None:
    """Each command has a line to itself, and is never wrapped, so that it can be copied."""
    page.line()
    for index, item in enumerate(suggestions):
        holds = f"; {robustness(item.uncertainty)}" if item.uncertainty else ""
        gain = "" if item.speedup is None else f" (measured: {times(item.speedup)}{holds})"
        page.paragraph("" if index else "Try next", f"{item.advice}{gain}:")
        page.row("", "  ", (item.command, "bold cyan"))
