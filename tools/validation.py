"""Regenerates the manual's pages of each study named, or of every study, with their main charts.

validation.py [NAME ...]                 a page for each of a study's kernels
validation.py --uncertainty [NAME ...]   the page of its error band, which takes far longer
"""

import io
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from PIL import Image

from npemu.errors import NpemuError
from npemu.experiments.executor import OnStep
from npemu.files import write_folder
from npemu.render.progress import step_bar
from npemu.studies.bench import CLASSIC
from npemu.studies.ledger import Cause, Entry, by_finding
from npemu.studies.parts import Chart, Section, Table
from npemu.studies.running import StudyResult, find_study, list_studies, study
from page_table import markdown

DOCS = Path(__file__).parent.parent / "docs"
BANDS = DOCS.parent / ".build"  # where an interrupted band resumes from
TERMS = (
    "A finding is one of the paper's results, and a row is one claim of it that we test. A finding holds in "
    "full if all its rows do."
)
WIDEST, COLOURS = 1300, 48  # of an image


def page_name(name: str, form: str = CLASSIC) -> str:
    if form != CLASSIC:
        return f"study-{name}-{form}.md"
    return "validation.md" if name == "ixp2800" else f"study-{name}.md"


def manual_files(name: str, on_step: OnStep | None = None) -> dict[str, bytes]:
    result, *others = (study(name, kernel=each, on_step=on_step) for each in find_study(name).kernels)
    charts = [chart for section in result.sections for chart in section.charts if chart.main]
    files = {_image_path(name, chart): _small(chart.draw("png")) for chart in charts}
    files |= {page_name(name, other.kernel): _page(_side_by_side(other)) for other in others}
    return files | {page_name(name): _page(_blocks(result, others))}


def band_files(name: str, on_step: OnStep | None = None) -> dict[str, bytes]:
    """The quick form will do: it has every row, and the page has no causes or charts."""
    result = study(name, out=BANDS / name, quick=True, uncertainty=True, on_step=on_step)
    return {page_name(name, "band"): _page(_band(result))}


def _page(blocks: Iterable[str]) -> bytes:
    return ("\n\n".join(blocks) + "\n").encode()


def _blocks(result: StudyResult, others: Sequence[StudyResult]) -> Iterator[str]:
    definition = find_study(result.name)
    yield f"# {result.title}"
    yield (
        f"`tools/validation {result.name}` writes this page from {len(result.runs):,} runs. "
        f"[`npemu study {result.name}`](studies.md) writes the full report, with every chart and its data."
    )
    yield f"The source is {definition.source}. {TERMS}"
    yield _summary(result.summary)
    for other in others:
        link = f"[With the {other.kernel} kernels]({page_name(other.name, other.kernel)})"
        yield f"This page is about the classic kernels. {link}, {' '.join(other.summary[:2])}"
    yield "## What has not been validated"
    yield "\n".join(f"- {text}" for text in definition.limits)
    yield "## Method"
    yield from definition.about
    yield from _ledger(result)
    for section in result.sections:
        yield from _section(result.name, section)


def _side_by_side(result: StudyResult) -> Iterator[str]:
    name, kernel = result.name, result.kernel
    yield f"# The study {name} with {kernel} kernels"
    yield (
        f"`tools/validation {name}` writes this page from {len(result.runs):,} runs, and "
        f"[`npemu study {name} --kernel {kernel}`](studies.md) the full report with its charts. "
        f"The [classic kernels' page]({page_name(name)}) has the method, the limits and their causes."
    )
    yield _summary(result.summary)
    for section in result.sections:
        if not section.charts:  # the manual has those for the classic kernels only
            yield from _section(name, section)
    yield from _ledger(result)


def _band(result: StudyResult) -> Iterator[str]:
    name = result.name
    yield f"# The study {name} across the error band"
    yield (
        f"`tools/validation --uncertainty {name}` writes this page from "
        f"[`npemu study {name} --uncertainty --quick`](studies.md#the-error-band), which judges every row of "
        f"the [{result.kernel} kernels' ledger]({page_name(name, result.kernel)})."
    )
    yield _summary(result.summary[1:2])
    yield from result.sections[0].text
    for reach, heading in (("nowhere", "nowhere"), ("part", "in part of the band")):
        rows = [
            [e.finding, e.subject, e.published, e.measured, e.verdict, str(e.band.holding)]
            for e in result.ledger
            if e.band and e.band.verdict == reach
        ]
        yield f"## Rows that hold {heading}"
        columns = [
            "Finding",
            "Subject",
            "Published",
            "On the preset",
            "Verdict there",
            "Chips on which it holds",
        ]
        yield markdown(columns, rows) if rows else "None."


def _summary(sentences: Sequence[str]) -> str:
    return " ".join([f"**{sentences[0]}**", *sentences[1:]])


def _ledger(result: StudyResult) -> Iterator[str]:
    yield "## Ledger"
    for each, entries in zip(result.findings, by_finding(result.ledger).values(), strict=True):
        yield f"### {': '.join(filter(None, (each.finding, each.topic)))}"
        yield _rows(entries, result.beside, result.kernel)
        subjects: dict[Cause, list[str]] = {}
        for entry in entries:
            if entry.cause and entry.cause.shown:
                subjects.setdefault(entry.cause, []).append(entry.subject)
        if subjects:
            yield "\n".join(
                f"- **{'; '.join(who)}.** {c.reason} {c.experiment}" for c, who in subjects.items()
            )


def _rows(entries: Sequence[Entry], beside: Mapping[tuple[str, str], Entry], kernel: str) -> str:
    if not beside:
        rows = [[e.subject, e.published, e.criterion, *_judged(e)] for e in entries]
        return markdown(["Subject", "Published", "Criterion", "Measured", "Verdict"], rows)
    rows = [[e.subject, e.published, *_judged(beside[e.finding, e.subject]), *_judged(e)] for e in entries]
    return markdown(["Subject", "Published", "Classic", "Verdict", kernel.capitalize(), "Verdict"], rows)


def _judged(entry: Entry) -> list[str]:
    return [
        entry.measured,
        ", ".join(["holds" if entry.verdict == "holds" else "**differs**", *entry.remarks]),
    ]


def _section(name: str, section: Section) -> Iterator[str]:
    charts = [f"![{chart.title}]({_image_path(name, chart)})" for chart in section.charts if chart.main]
    tables = [_table(table) for table in section.tables if table.main]
    if charts or tables:
        yield from (f"## {section.title}", *section.text, *charts, *tables)


def _table(table: Table) -> str:
    return f"**{table.title}**\n\n{markdown(table.columns, table.shown(), table.numeric_columns)}"


def _image_path(name: str, chart: Chart) -> str:
    return f"images/{name}-{chart.name}.png"


def _small(png: bytes) -> bytes:
    image = Image.open(io.BytesIO(png)).convert("RGB")
    image.thumbnail((WIDEST, WIDEST))
    small = io.BytesIO()
    image.quantize(COLOURS, Image.Quantize.MAXCOVERAGE).save(small, "png", optimize=True)
    return small.getvalue()


def main(arguments: Sequence[str]) -> int:
    names = [each.lower() for each in arguments if each != "--uncertainty"]
    bands = len(names) < len(arguments)
    try:
        for name in names or [each for each in list_studies() if find_study(each).judge or not bands]:
            with step_bar() as on_step:
                files = (band_files if bands else manual_files)(name, on_step)
            write_folder(DOCS, files)
            print(*(f"docs/{page}" for page in files if page.endswith(".md")), sep="\n")
    except NpemuError as error:
        print(f"error: {error}", file=sys.stderr)
        return error.exit_status
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
