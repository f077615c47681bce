"""D1: how the time divides into read, encrypt and write."""

from npemu.result import Result
from npemu.rows import Row
from npemu.studies import Bench, Chart, Claim, Findings, Point, Section, Table
from npemu.studies.catalog.pipeline.forms import (
    ONE_WORKER,
    PIPELINE,
    largest,
    lighter,
    sizes,
)
from npemu.studies.criteria import TOLERANCE, close
from npemu.words import percent, size

_PUBLISHED = {"read": 0.26, "encrypt": 0.50, "write": 0.22}
_PUBLISHED_IO = _PUBLISHED["read"] + _PUBLISHED["write"]


def evaluate(bench: Bench) -> Findings:
    bench.run("Shares of the time", _points(bench).values())
    shares = _shares(bench, largest(bench, ONE_WORKER))
    claims = [
        Claim(
            "D1",
            "Order of the shares",
            _listed(_PUBLISHED),
            "With one worker, encrypt is the largest share and write the smallest",
            _listed(shares),
            shares["encrypt"] > shares["read"] > shares["write"],
        ),
        Claim(
            "D1",
            "Share of I/O",
            f"Read and write take {percent(_PUBLISHED_IO)}",
            f"With one worker, within {percent(TOLERANCE)} of that",
            percent(1 - shares["encrypt"]),
            close(1 - shares["encrypt"], _PUBLISHED_IO),
        ),
    ]
    return Findings(claims, [_section(bench)])


def _points(bench: Bench) -> dict[str, Point]:
    points = {f"AES-CBC, one worker, {size(n)}": ONE_WORKER.but(bytes=n) for n in sizes(bench)}
    points[f"AES-ICBC, 14 workers, {size(sizes(bench)[-1])}"] = largest(bench, PIPELINE)
    if not bench.quick:
        light = lighter(ONE_WORKER)
        points[f"RC5-CBC, one worker, {size(light.options['bytes'])}"] = light
    return points


def _shares(bench: Bench, point: Point) -> dict[str, float]:
    return {stage.stage: stage.share for stage in bench[point].result.stages}


def _listed(shares: dict[str, float]) -> str:
    return ", ".join(f"{stage} {percent(share)}" for stage, share in shares.items()).capitalize()


def _row(name: str, result: Result) -> Row:
    stages = {stage.stage.capitalize(): stage.cycles / result.bytes for stage in result.stages}
    return {"Run": name, **stages, "Elapsed": result.cycles / result.bytes}


def _section(bench: Bench) -> Section:
    points = _points(bench)
    shares = {"The paper, serial": _PUBLISHED} | {name: _shares(bench, p) for name, p in points.items()}
    series = {stage: [row[stage] for row in shares.values()] for stage in _PUBLISHED}
    rows = [_row(name, bench[point].result) for name, point in points.items()]
    return Section(
        "Read, encrypt and write",
        [
            "Each stage's time is what it would take if the stages ran one after another. For the reader and "
            "the writer, that is their own work and the whole of every wait for RDRAM. For the workers, it "
            "is their work and their waits for memory. The paper's shares add up to 98%."
        ],
        [
            Chart(
                "shares",
                "share",
                "Shares of the time",
                list(shares),
                {"": series},
                main=True,
                findings=["D1"],
            )
        ],
        [Table("stages", "ME cycles for each byte", rows)],
    )
