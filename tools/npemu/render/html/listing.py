"""The annotated source: the files that code came from, with the cycles of each line."""

import os
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from npemu.analysis.attribution import LineCycles, attribute, in_library
from npemu.asm import Image
from npemu.emulator.replies import Engine
from npemu.errors import UsageError
from npemu.files import read_text
from npemu.runner.recording import file_title
from npemu.words import short_name

MOST_LINES = 10_000  # of a longer file, only the lines that made code are shown
HOTTEST = 6


@dataclass(frozen=True)
class Line:
    number: int
    text: str
    cycles: LineCycles | None


@dataclass(frozen=True)
class File:
    path: str
    title: str
    name: str  # as short as tells it from the others
    library: bool
    lines: list[Line]


@dataclass(frozen=True)
class Listing:
    """The user's files come first. `peak` is the most cycles on any one line."""

    files: list[File]
    hottest: list[LineCycles]
    cycles: int
    peak: int

    @property
    def costliest(self) -> str:
        """The id of the line at which the page opens."""
        if not self.hottest:
            return f"f0-{self.files[0].lines[0].number}"
        return f"f{[file.path for file in self.files].index(self.hottest[0].file)}-{self.hottest[0].line}"

    def name_of(self, row: LineCycles) -> str:
        return next(f"{file.name}:{row.line}" for file in self.files if file.path == row.file)


def listing(images: Mapping[int, Image], engines: Sequence[Engine]) -> Listing:
    """A line that calls the library carries the call's cycles. The library's own lines show them again."""
    charged = attribute(images, engines)
    rows = [row for row in charged.lines if not row.library]
    rows += [row for row in attribute(images, engines, library=True).lines if row.library]
    by_file: defaultdict[str, dict[int, LineCycles]] = defaultdict(dict)
    for row in rows:
        by_file[row.file][row.line] = row
    files = [
        File(
            path,
            file_title(path),
            short_name(path, {*by_file}),
            in_library(path),
            _lines(path, by_file[path]),
        )
        for path in by_file
    ]
    return Listing(
        files=sorted(files, key=lambda file: file.library),
        hottest=[row for row in charged.lines[:HOTTEST] if row.cycles],
        cycles=charged.cycles,
        peak=max(row.cycles for row in rows),
    )


def _lines(path: str, rows: Mapping[int, LineCycles]) -> list[Line]:
    """The whole file, if it is still what was assembled. An image keeps only the lines that made code."""
    try:
        texts = dict(enumerate(read_text(path).rstrip().split("\n"), 1)) if os.path.isfile(path) else {}
    except UsageError:
        texts = {}
    if len(texts) > MOST_LINES or any(texts.get(n, "").strip() != row.text for n, row in rows.items()):
        texts = {n: rows[n].text for n in sorted(rows)}
    return [Line(n, text.rstrip().expandtabs(4), rows.get(n)) for n, text in texts.items()]
