"""A study's folder: one page, the charts as images, and every figure as CSV."""

from base64 import b64encode
from dataclasses import asdict

from npemu.experiments.executor import OnStep
from npemu.render.html import render
from npemu.render.tables import as_csv
from npemu.rows import Row
from npemu.studies.ledger import Entry, by_finding
from npemu.studies.parts import Study
from npemu.studies.running import StudyResult

PAGE = "index.html"


def report_files(definition: Study, result: StudyResult, on_step: OnStep | None = None) -> dict[str, bytes]:
    charts = [chart for section in result.sections for chart in section.charts]
    images: dict[str, bytes] = {}
    for chart in charts:
        if on_step:
            on_step("Charts", len(images), len(charts))
        images[chart.name] = chart.draw("png")
    page = render(
        "study.html",
        title=result.title,
        subtitle=definition.source,
        study=definition,
        result=result,
        ledger=by_finding(result.ledger),
        images={name: b64encode(image).decode() for name, image in images.items()},
    )
    return {
        PAGE: page.encode(),
        "ledger.csv": as_csv([_flat(entry) for entry in result.ledger]),
        "runs.csv": as_csv(result.runs),
        **{f"tables/{t.name}.csv": as_csv(t.rows) for section in result.sections for t in section.tables},
        **{f"charts/{chart.name}.csv": as_csv(chart.rows()) for chart in charts},
        **{f"charts/{name}.png": image for name, image in images.items()},
    }


def _flat(entry: Entry) -> Row:
    cause = entry.cause
    return asdict(entry) | {
        "cause": cause.reason if cause else None,
        "cause_experiment": cause.experiment if cause else None,
        "cause_shown": cause.shown if cause else None,
    }
