"""A study's ledger in brief, and the list of studies."""

import os
from collections.abc import Mapping

from npemu.report.page import Page
from npemu.studies.conduct import StudyResult


def show_studies(page: Page, titles: Mapping[str, str]) -> None:
    for name, title in titles.items():
        page.paragraph(name, title)
    page.line()
    page.line(("Run one with: npemu study NAME", "dim"))


def show_study(page: Page, result: StudyResult) -> None:
    page.paragraph("Study", result.title + (" (quick form)" if result.quick else ""))
    page.line()
    for each in result.findings:
        text = ", fitted" if each.fitted else ""
        if not each.holds and each.rows > 1:
            text += f" in {len(each.differing)} of {each.rows} rows: {'; '.join(each.differing)}"
        page.paragraph(each.finding, text, ("holds", "green") if each.holds else ("differs", "red"))
    page.line()
    for number, sentence in enumerate(result.summary):
        page.paragraph("" if number else "Result", sentence)
    if result.folder is not None:
        page.row("Report", os.path.join(result.folder, "index.html"))
