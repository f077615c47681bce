"""The manual's pages, cut into passages: a section under each heading, and each row of a table."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path

FOLDER = (Path(__file__).resolve().parent.parent / "docs").resolve()
INDEX = "README.md"
LINK = re.compile(r"\[((?:`[^`]*`|[^][`])*)\]\(([^)\s]+)\)")
_MARKUP = re.compile(r"`([^`]*)`|\*\*|<!--.*?-->")
_CELL_EDGE = re.compile(r"(?<!\\)\|")
_HEADING = re.compile(r"(#+) (.+)")


@dataclass(frozen=True)
class Section:
    """A heading, and the Markdown up to the next one. Level 1 is the page's title."""

    page: str
    title: str
    level: int
    markdown: str

    @property
    def anchor(self) -> str:
        return slug(self.title)


@dataclass(frozen=True)
class Row:
    """A row of a table, as Markdown. `line` counts from 1."""

    section: Section
    line: int
    columns: tuple[str, ...]
    cells: tuple[str, ...]

    @property
    def anchor(self) -> str:
        return f"row-{self.line}"


def read(page: str) -> str:
    return (FOLDER / page).read_text(encoding="utf-8")


def contents() -> dict[str, list[str]]:
    """The parts of the manual and their pages, in the index's order. A page is listed only once."""
    parts: dict[str, list[str]] = {}
    seen = set()
    for part in sections(INDEX)[1:]:
        linked = (target for _, target in LINK.findall(part.markdown) if target.endswith(".md"))
        parts[part.title] = [page for page in dict.fromkeys(linked) if page not in seen]
        seen.update(parts[part.title])
    return parts


def sections(page: str) -> list[Section]:
    return [section for section, _ in _cut(page)]


def rows(page: str) -> Iterator[Row]:
    for section, first_line in _cut(page):
        columns: tuple[str, ...] = ()
        for number, (line, is_code) in enumerate(_lines(section.markdown), first_line):
            if is_code or not line.startswith("|"):
                columns = ()
                continue
            cells = tuple(cell.strip().replace("\\|", "|") for cell in _CELL_EDGE.split(line.rstrip())[1:-1])
            if not columns:
                columns = cells
            elif line.strip("|-: "):
                yield Row(section, number, columns, cells)


def plain(markdown: str) -> str:
    """Inline Markdown without its links and marks."""
    return _MARKUP.sub(lambda mark: mark[1] or "", LINK.sub(r"\1", markdown))


def slug(title: str, separator: str = "-") -> str:
    """A heading's anchor, by GitHub's rule, so that one link serves there and on the site."""
    return re.sub(r"[^\w\- ]", "", title.lower()).replace(" ", separator)


@cache
def _cut(page: str) -> list[tuple[Section, int]]:
    """Each section, and the number of the line after its heading."""
    lines = list(_lines(read(page)))
    headings = [
        (at, found)
        for at, (line, is_code) in enumerate(lines)
        if not is_code and (found := _HEADING.match(line))
    ]
    ends = [at for at, _ in headings[1:]] + [len(lines)]
    return [
        (
            Section(page, plain(found[2]), len(found[1]), "\n".join(line for line, _ in lines[at + 1 : end])),
            at + 2,
        )
        for (at, found), end in zip(headings, ends, strict=True)
    ]


def _lines(markdown: str) -> Iterator[tuple[str, bool]]:
    """Each line, and whether it lies in a fenced block of code."""
    fenced = False
    for line in markdown.split("\n"):
        fenced ^= line.lstrip().startswith("```")
        yield line, fenced
