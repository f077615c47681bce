"""A study's ledger in brief, and the list of studies."""

import os
from collections.abc import Mapping

from npemu.render.terminal.page import Page
from npemu.studies.ledger import Tally
from npemu.studies.running import StudyResult

_VERDICT_WIDTH = 9


def show_studies(page: Page, titles: Mapping[str, str]) -> None:
    for name, title in titles.items():
        page.paragraph(name, title)
    page.line()
    page.line(("Run one with: npemu study NAME", "dim"))


def show_study(page: Page, result: StudyResult) -> None:
    page.paragraph("Study", result.title + (" (quick form)" if result.quick else ""))
    page.line()
    for each in result.findings:
        verdict = ("holds", "green") if each.holds else ("differs", "red")
        page.paragraph(each.finding, " " * (_VERDICT_WIDTH - len(verdict[0])) + _details(each), verdict)
    page.line()
    for number, sentence in enumerate(result.summary):
        page.paragraph("" if number else "Result", sentence)
    if result.folder is not None:
        page.row("Report", os.path.join(result.folder, "index.html"))


def _details(tally: Tally) -> str:
    topic = f"{tally.topic} (fitted)" if tally.fitted else tally.topic
    partly = 0 < tally.holding < tally.rows
    count = f"{tally.holding} of {tally.rows} rows hold" if partly else ""
    return ": ".join(filter(None, (topic.strip(), count)))
