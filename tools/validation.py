"""Regenerates the manual's page of each study named, or of every study, with its main charts."""

import io
import sys
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from PIL import Image

from npemu.errors import NpemuError
from npemu.files import write_folder
from npemu.render.progress import step_bar
from npemu.studies.ledger import Entry, by_finding
from npemu.studies.parts import Chart, Section, Table
from npemu.studies.running import StudyResult, find_study, list_studies, study

DOCS = Path(__file__).parent.parent / "docs"
WIDEST, COLOURS = 1300, 48  # of an image


def page_name(name: str) -> str:
    return "validation.md" if name == "ixp2800" else f"study-{name}.md"


def manual_files(result: StudyResult) -> dict[str, bytes]:
    charts = [chart for section in result.sections for chart in section.charts if chart.main]
    images = {_image_path(result.name, chart): _small(chart.draw("png")) for chart in charts}
    return images | {page_name(result.name): ("\n\n".join(_blocks(result)) + "\n").encode()}


def _blocks(result: StudyResult) -> Iterator[str]:
    definition = find_study(result.name)
    yield f"# {result.title}"
    yield (
        f"`tools/validation {result.name}` writes this page from {len(result.runs):,} runs. "
        f"[`npemu study {result.name}`](studies.md) writes the full report, with every chart and its data."
    )
    yield f"The source is {definition.source}."
    yield " ".join([f"**{result.summary[0]}**", *result.summary[1:]])
    yield "## What has not been validated"
    yield "\n".join(f"- {text}" for text in definition.limits)
    yield "## Method"
    yield from definition.about
    yield "## Ledger"
    for each, entries in zip(result.findings, by_finding(result.ledger).values(), strict=True):
        yield from _finding(": ".join(filter(None, (each.finding, each.topic))), entries)
    for section in result.sections:
        yield from _section(result.name, section)


def _finding(heading: str, entries: Sequence[Entry]) -> Iterator[str]:
    yield f"### {heading}"
    rows = [[e.subject, e.published, e.criterion, e.measured, _verdict(e)] for e in entries]
    yield _grid(["Subject", "Published", "Criterion", "Measured", "Verdict"], rows)
    causes = [
        f"- **{entry.subject}.** {'' if cause.shown else 'Suspected, but not shown: '}"
        f"{cause.reason} {cause.experiment}"
        for entry in entries
        if (cause := entry.cause)
    ]
    if causes:
        yield "\n".join(causes)


def _verdict(entry: Entry) -> str:
    word = "holds" if entry.verdict == "holds" else "**differs**"
    return f"{word}, fitted" if entry.basis == "fitted" else word


def _section(name: str, section: Section) -> Iterator[str]:
    charts = [f"![{chart.title}]({_image_path(name, chart)})" for chart in section.charts if chart.main]
    tables = [_table(table) for table in section.tables if table.main]
    if charts or tables:
        yield from (f"## {section.title}", *section.text, *charts, *tables)


def _table(table: Table) -> str:
    return f"**{table.title}**\n\n{_grid(table.columns, table.shown(), table.numeric_columns)}"


def _grid(headings: Sequence[str], rows: Iterable[Sequence[str]], numeric: Iterable[str] = ()) -> str:
    rule = ["--:" if heading in numeric else "---" for heading in headings]
    lines = (" | ".join(cell.replace("|", "\\|") for cell in row) for row in (headings, rule, *rows))
    return "\n".join(f"| {line} |" for line in lines)


def _image_path(name: str, chart: Chart) -> str:
    return f"images/{name}-{chart.name}.png"


def _small(png: bytes) -> bytes:
    image = Image.open(io.BytesIO(png)).convert("RGB")
    image.thumbnail((WIDEST, WIDEST))
    small = io.BytesIO()
    image.quantize(COLOURS, Image.Quantize.MAXCOVERAGE).save(small, "png", optimize=True)
    return small.getvalue()


def main(names: Sequence[str]) -> int:
    try:
        for name in names or list_studies():
            with step_bar() as on_step:
                result = study(name, on_step=on_step)
            write_folder(DOCS, manual_files(result))
            print(f"docs/{page_name(result.name)}: {result.summary[0]}")
    except NpemuError as error:
        print(f"error: {error}", file=sys.stderr)
        return error.exit_status
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
