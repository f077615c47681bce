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
        charts=charts,
        images={name: b64encode(image).decode() for name, image in images.items()},
    )
    return {
        PAGE: page.encode(),
        "ledger.csv": as_csv([_flat(entry) | _classic(result, entry) for entry in result.ledger]),
        "runs.csv": as_csv(result.runs),
        **{f"tables/{t.name}.csv": as_csv(t.rows) for section in result.sections for t in section.tables},
        **{f"charts/{chart.name}.csv": as_csv(chart.rows()) for chart in charts},
        **{f"charts/{name}.png": image for name, image in images.items()},
    }


def _flat(entry: Entry) -> Row:
    row, cause = asdict(entry), entry.cause
    band = row.pop("band") or {}
    row |= {
        "cause": cause.reason if cause else None,
        "cause_experiment": cause.experiment if cause else None,
        "cause_shown": cause.shown if cause else None,
    }
    return row | {f"band_{name}": value for name, value in band.items()}


def _classic(result: StudyResult, entry: Entry) -> Row:
    other = result.beside.get((entry.finding, entry.subject))
    return {"classic_measured": other.measured, "classic_verdict": other.verdict} if other else {}
