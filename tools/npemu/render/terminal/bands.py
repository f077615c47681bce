"""The report's rows on `--uncertainty`."""

from npemu.render.bands import band, bars, span
from npemu.render.terminal.columns import show_columns
from npemu.render.terminal.page import Page, Span
from npemu.result import Result
from npemu.words import counted

BAR = 16
MOST_FIELDS = 5


def show_range(page: Page, result: Result) -> None:
    if (found := result.uncertainty) is None:
        return
    page.line()
    page.paragraph("Range", band(result, found), (span(result, found), "bold"))
    rows: list[list[Span]] = []
    for bar in (weighty := bars(result, found))[:MOST_FIELDS]:
        shape = page.bar(BAR, [(min(bar.left, 1 - 1 / BAR), "·", ""), (max(bar.width, 1 / BAR), "█", "")])
        rows.append([bar.label, bar.text, ("".join(span[0] for span in shape), "cyan")])
    if rows:
        show_columns(page, "<><", ("One field alone", "gives", "within the range"), rows)
    if more := len(weighty) - len(rows):
        page.line((f"{counted(more, 'lesser field')} left out; --json and --html have them.", "dim"))
