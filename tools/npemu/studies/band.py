"""`study --uncertainty`: every row judged again, on chips that the real one may have been."""

import json
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from statistics import median
from typing import NamedTuple, get_args

from npemu.experiments.executor.fingerprint import emulator_digest, source_digest
from npemu.files import StrPath, write_folder
from npemu.machine.sampling import design_name, free_fields, held_fields, sample
from npemu.options import machine_of, parse_options
from npemu.rows import Row
from npemu.studies.bench import Bench, Point
from npemu.studies.ledger import Band, Claim, Entry, Reach, by_finding
from npemu.studies.parts import Section, Table

SAMPLES = 16
KEPT = "samples.json"


class Judged(NamedTuple):
    holds: bool
    measured: str
    value: float | None


Sample = list[Judged]
"""One chip's ledger."""


def on_sample(number: int, point: Point) -> Point:
    """The point on another plausible chip. The fields that it sets are the experiment, and stay."""
    settings = parse_options(point.options)
    own = settings.get("set", {})
    held = held_fields(machine_of(settings), own)
    drawn = sample(machine_of(settings | {"set": None}), number, [k for k in free_fields() if k not in held])
    return point.but(set=drawn)


def judge_samples(
    name: str, judge: Callable[[Bench], Sequence[Claim]], bench: Bench, out: StrPath | None
) -> list[Sample]:
    """`out` keeps the finished ones, for the same study by the same npemu to resume from."""
    identity = [name, bench.kernel, bench.quick, design_name(), source_digest(), emulator_digest()]
    samples = [] if out is None else _kept(Path(out, KEPT), identity)
    for number in range(len(samples), SAMPLES):
        claims = judge(bench.varied(f"Chip {number + 1} of {SAMPLES}", partial(on_sample, number)))
        samples.append([Judged(claim.holds, claim.measured, claim.value) for claim in claims])
        if out is not None:
            write_folder(out, {KEPT: json.dumps({"identity": identity, "samples": samples}).encode()})
    return samples


def _kept(path: Path, identity: object) -> list[Sample]:
    with suppress(OSError, ValueError, TypeError, KeyError):
        kept = json.loads(path.read_bytes())
        if kept["identity"] == identity:
            return [[Judged(*row) for row in rows] for rows in kept["samples"]]
    return []


def banded(ledger: Sequence[Entry], samples: Sequence[Sample]) -> list[Entry]:
    return [
        replace(entry, band=_band(entry, [row.holds for row in column]))
        for entry, *column in zip(ledger, *samples, strict=True)
    ]


def _band(entry: Entry, verdicts: Sequence[bool]) -> Band:
    every = [entry.verdict == "holds", *verdicts]  # the study's own machine is in the band too
    reach: Reach = "across" if all(every) else "part" if any(every) else "nowhere"
    return Band(reach, len(verdicts), sum(verdicts))


def describe_band(ledger: Sequence[Entry], samples: Sequence[Sample]) -> tuple[str, Section]:
    """A sentence for the summary, and a section."""
    reach = Counter(entry.band.verdict for entry in ledger if entry.band)
    holding = [sum(row.holds for row in rows) for rows in samples]
    across = "1 row holds" if reach["across"] == 1 else f"{reach['across']} rows hold"
    sentence = (
        f"On {len(samples)} other plausible chips, {across} across the band, "
        f"{reach['part']} in part of it, and {reach['nowhere']} nowhere. "
        f"Each chip meets {min(holding)} to {max(holding)} rows."
    )
    counts: list[Row] = [
        {"Finding": finding}
        | {word.capitalize(): sum(e.band.verdict == word for e in rows if e.band) for word in get_args(Reach)}
        for finding, rows in by_finding(ledger).items()
    ]
    unsteady: list[Row] = [
        {"Finding": entry.finding, "Subject": entry.subject, "Chip": n, "Holds": holds, "Measured": measured}
        for entry, *column in zip(ledger, *samples, strict=True)
        if entry.band and entry.band.verdict != "across" and column[0].value is None
        for n, (holds, measured, _) in enumerate(column, 1)
    ]
    text = (
        "Each chip keeps the printed clocks and latencies, and draws every assumed or fitted delay and queue "
        "from its plausible range. A row that holds in part of the band rests on those guesses. A row that "
        "holds nowhere needs something that they do not cover: a mechanism, or another kernel."
    )
    tables = [
        Table("band", "Rows by where they hold", counts),
        Table("band-ranges", "Each figure's range on those chips", _ranges(ledger, samples)),
        Table(
            "band-by-chip", "Each chip's figure, for other rows that do not hold across the band", unsteady
        ),
    ]
    return sentence, Section("The error band", [text], tables=[each for each in tables if each.rows])


def _ranges(ledger: Sequence[Entry], samples: Sequence[Sample]) -> list[Row]:
    return [
        {"Finding": entry.finding, "Subject": entry.subject, "On the preset": entry.measured}
        | {"Lowest": min(values), "Median": median(values), "Highest": max(values)}
        for entry, *column in zip(ledger, *samples, strict=True)
        if (values := [row.value for row in column if row.value is not None])
    ]
