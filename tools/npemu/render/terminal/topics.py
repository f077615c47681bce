"""Passages of the manual, for `npemu help`."""

import textwrap
from collections.abc import Sequence
from itertools import takewhile
from typing import IO

from npemu.manual import pages
from npemu.manual.pages import Row, Section
from npemu.render.terminal.page import Page

MOST_ROWS = 3


def show_passages(stream: IO[str], passages: Sequence[Row | Section]) -> None:
    """The first few rows, or else the first section, and then where the rest are."""
    page = Page(stream)
    shown: Sequence[Row | Section] = [each for each in passages if isinstance(each, Row)][:MOST_ROWS]
    shown = shown or passages[:1]
    for number, passage in enumerate(shown):
        if number:
            page.line()
        if isinstance(passage, Row):
            _show_row(page, passage)
        else:
            _show_markdown(stream, markdown_of(passage), page.width)
    if rest := dict.fromkeys(place_of(each) for each in passages if each not in shown):
        page.line()
        page.paragraph("Also in", "; ".join(rest))


def show_contents(page: Page) -> None:
    page.paragraph("Usage", "npemu help TOPIC explains one thing. npemu docs opens the whole manual.")
    for label, examples in (
        ("A term", "scratch, arbiter, flow, defer slot"),
        ("Microcode", "alu_shf, ctx_arb, .reg, lookup"),
        ("A message", "early-read, bank-conflict, deadlock"),
        ("A setting", "--tables, sram.clock_mhz"),
        ("A figure", "steady_mbps, aborted"),
    ):
        page.paragraph(label, examples)
    page.line()
    page.line(("Or a whole page:", "bold"))
    for part, names in pages.contents().items():
        page.paragraph(part, ", ".join(names))


def place_of(passage: Row | Section) -> str:
    section = passage.section if isinstance(passage, Row) else passage
    return section.page + (f": {section.title}" if section.level > 1 else "")


def markdown_of(passage: Row | Section) -> str:
    """A row has a line for each cell. A section has the sections within it."""
    if isinstance(passage, Row):
        return "\n".join(f"{column}: {cell}" for column, cell in _filled(passage))
    following = pages.sections(passage.page)
    following = following[following.index(passage) + 1 :]
    whole = [passage, *takewhile(lambda inner: inner.level > passage.level, following)]
    return "\n".join(f"{'#' * each.level} {each.title}\n{each.markdown}" for each in whole)


def _show_row(page: Page, row: Row) -> None:
    (_, name), *cells = _filled(row)
    page.line((pages.plain(name), "bold"), (f"   ({place_of(row)})", "dim"))
    for column, cell in cells:
        label = "" if len(cells) == 1 or not column else f"{pages.plain(column)}: "
        for line in textwrap.wrap(label + pages.plain(cell), page.width - 4, break_on_hyphens=False):
            page.line(f"    {line}")
    linked = (target.partition("#")[0] for _, target in pages.LINK.findall(" ".join(row.cells)))
    if more := [f"npemu help {name}" for name in dict.fromkeys(linked) if name.endswith(".md")]:
        page.line((f"    More: {'; '.join(more)}", "dim"))


def _show_markdown(stream: IO[str], markdown: str, width: int) -> None:
    from rich.console import Console
    from rich.markdown import Markdown

    Console(file=stream, width=width).print(Markdown(pages.LINK.sub(r"\1", markdown.replace("![", "["))))


def _filled(row: Row) -> list[tuple[str, str]]:
    pairs = enumerate(zip(row.columns, row.cells, strict=False))
    return [(column, cell) for at, (column, cell) in pairs if cell or not at]
