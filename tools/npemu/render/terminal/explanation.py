"""The report of `npemu explain`."""

from collections.abc import Sequence

from npemu.experiments.advice import Suggestion
from npemu.experiments.explanation import Explanation
from npemu.experiments.finding import syncs_over_buses
from npemu.experiments.lifting import GroupEffect, LimitEffect
from npemu.experiments.limits import LIMITS
from npemu.render.terminal.columns import show_columns
from npemu.render.terminal.page import Page, Span
from npemu.render.terminal.state import show_dumps
from npemu.render.terminal.summary import show_headline
from npemu.words import percent

BAR = 10


def show_explanation(page: Page, explanation: Explanation) -> None:
    show_headline(page, explanation.run)
    show_dumps(page, explanation.run.dumps)
    page.line()
    _show_limits(page, explanation)
    page.line()
    for index, group in enumerate(explanation.groups):
        text = "every limit" if group.group == "everything" else f"{_titles(group.limits)} ({group.group})"
        page.paragraph("" if index else "Together", f" {text}", (_outcome(group), "bold"))
    page.line()
    _show_finding(page, explanation)
    _show_suggestions(page, explanation.suggestions)


def _titles(names: Sequence[str]) -> str:
    return _listed([LIMITS[name].title for name in names])


def _listed(words: Sequence[str]) -> str:
    *others, last = words
    return f"{', '.join(others)} and {last}" if others else last


def _times(speedup: float) -> str:
    return f"{speedup:.2f}x" if speedup < 10 else f"{speedup:.1f}x"


def _outcome(row: LimitEffect | GroupEffect) -> str:
    return "failed" if row.speedup is None else _times(row.speedup)


def _show_limits(page: Page, explanation: Explanation) -> None:
    def bar(share: float, style: str) -> Span:
        return "".join(span[0] for span in page.bar(BAR, [(max(0, share), "█", "")])), style

    used = [row for row in explanation.limits if row.used]
    rows: list[list[Span]] = [
        [
            (LIMITS[row.limit].title, "bold magenta" if row.limit in explanation.finding.limits else ""),
            _outcome(row),
            bar(1 - 1 / (row.speedup or 1), "green"),
            "failed" if row.alone_share is None else percent(row.alone_share),
            bar(row.alone_share or 0, "cyan"),
        ]
        for row in used
    ]
    show_columns(page, "<><><", ("Limit", "made ideal", "time saved", "left alone", "time needed"), rows)
    page.line(("Left alone: the run's time with every other limit made ideal.", "dim"))
    if unused := [row.limit for row in explanation.limits if not row.used]:
        page.paragraph("Not used", _titles(unused))
    failures = [f"{LIMITS[row.limit].title}: {row.failure}" for row in used if row.failure]
    failures += [f"{row.group}: {row.failure}" for row in explanation.groups if row.failure]
    if failures:
        page.paragraph("Failed", f"The program depends on the chip's timing. With {'; '.join(failures)}.")


def _show_finding(page: Page, explanation: Explanation) -> None:
    finding, verdict = explanation.finding, explanation.run.bottleneck
    if not finding.limits:
        page.paragraph("Finding", "No limit, or group of limits, could be shown to hold this run back.")
        return
    lead = _listed(finding.kinds or finding.limits)
    together = " together" if len(finding.limits) > 1 else ""
    text = f". With {_titles(finding.limits)} ideal{together}, the run is {_times(finding.speedup)} as fast."
    if len(finding.kinds) > 1:
        text += " They tie: lifting one only exposes the next."
    named = [verdict.kind, *verdict.tied]
    if not finding.agrees:
        text += f" This overrules the verdict of {_listed(named)}, which is estimated from counters."
    elif set(finding.kinds) <= set(named):
        text += " This bears out the verdict."
    elif set(finding.kinds) & set(named):
        text += f" The verdict named only {_listed(named)}."
    elif "latency" in finding.kinds and syncs_over_buses(explanation.run):
        text += " This bears out the verdict: threads wait for partners that wait for memory."
    else:
        text += f" The verdict, {_listed(named)}, is nearly as much of a limit."
    page.paragraph("Finding", text, (lead, "bold magenta"))


def _show_suggestions(page: Page, suggestions: Sequence[Suggestion]) -> None:
    """Each command has a line to itself, and is never wrapped, so that it can be copied."""
    page.line()
    for index, item in enumerate(suggestions):
        gain = "" if item.speedup is None else f" (measured: {_times(item.speedup)})"
        page.paragraph("" if index else "Try next", f"{item.advice}{gain}:")
        page.row("", "  ", (item.command, "bold cyan"))
