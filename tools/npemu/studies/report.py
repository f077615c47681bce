"""A study's ledger in brief, and the list of studies."""

import os
from collections.abc import Mapping, Sequence

from npemu.render.terminal.page import Page
from npemu.studies.ledger import Entry, Tally, by_finding, tally
from npemu.studies.running import StudyResult

_VERDICT_WIDTH = 9


def show_studies(page: Page, titles: Mapping[str, str]) -> None:
    for name, title in titles.items():
        page.paragraph(name, title)
    page.line()
    page.line(("Run one with: npemu study NAME", "dim"))


def show_study(page: Page, result: StudyResult) -> None:
    forms = [f"{result.kernel} kernels"] * bool(result.classic_ledger) + ["quick form"] * result.quick
    page.paragraph("Study", result.title + (f" ({', '.join(forms)})" if forms else ""))
    page.line()
    classic = {each.finding: each for each in tally(result.classic_ledger, {})}
    entries = by_finding(result.ledger)
    for each in result.findings:
        verdict = ("holds", "green") if each.holds else ("differs", "red")
        details = _details(each, classic.get(each.finding), entries[each.finding])
        page.paragraph(each.finding, " " * (_VERDICT_WIDTH - len(verdict[0])) + details, verdict)
    page.line()
    for number, sentence in enumerate(result.summary):
        page.paragraph("" if number else "Result", sentence)
    if result.folder is not None:
        page.row("Report", os.path.join(result.folder, "index.html"))


def _details(ours: Tally, classic: Tally | None, entries: Sequence[Entry]) -> str:
    topic = f"{ours.topic} (fitted)" if ours.fitted else ours.topic
    counts = []
    if classic:
        counts.append(f"{ours.holding} of {ours.rows} rows, classic {classic.holding}")
    elif 0 < ours.holding < ours.rows:
        counts.append(f"{ours.holding} of {ours.rows} rows hold")
    if nowhere := sum(entry.band.verdict == "nowhere" for entry in entries if entry.band):
        counts.append(f"{nowhere} nowhere")
    return ": ".join(filter(None, (topic.strip(), "; ".join(counts))))
