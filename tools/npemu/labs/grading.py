"""Grading one submission or a class."""

import os
import re
import signal
from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial
from typing import NoReturn

from npemu.errors import NpemuError
from npemu.experiments.pool import OnStep, job_count, run_all
from npemu.files import StrPath, check_writable
from npemu.labs.catalog import find_lab
from npemu.labs.marking import Mark, Marker
from npemu.labs.submissions import Submission, find_submissions
from npemu.options import parse_options
from npemu.render.tables import write_rows
from npemu.rows import Row, table_format
from npemu.version import __version__

# A last resort. The cycle limit and the assembler's limits end a runaway first, and alike on every computer.
MOST_CPU_SECONDS = 30


@dataclass(frozen=True)
class Grade:
    """One submission's marks, and what is needed to get them again."""

    submission: str
    points: int
    out_of: int
    lab: str
    seed: int
    version: str
    marks: list[Mark]

    def row(self) -> Row:
        """The flat form that `--results` holds."""
        row = {name: value for name, value in vars(self).items() if name != "marks"}
        row |= {f"points.{mark.task}": mark.points for mark in self.marks}
        failed: dict[str, list[str]] = {}
        for mark in self.marks:
            if not mark.passed:
                failed.setdefault(mark.message, []).append(mark.task)
        return row | {"feedback": " | ".join(f"{', '.join(tasks)}: {text}" for text, tasks in failed.items())}


def grade_lab(
    lab: StrPath | int,
    paths: Iterable[StrPath] | StrPath,
    *,
    seed: int | str = 0,
    results: StrPath | None = None,
    jobs: int | None = None,
    on_step: OnStep | None = None,
) -> list[Grade]:
    """Grade submissions, or folders of them. Nothing that a submission holds raises an error."""
    found, number, workers = find_lab(lab), parse_options({"seed": seed})["seed"], job_count(jobs)
    submissions = find_submissions(found, [paths] if isinstance(paths, str | os.PathLike) else paths)
    if results is not None:
        table_format(results)
        check_writable(results)
    marker = Marker.of(found, number)
    sheets = run_all(partial(_mark, marker, MOST_CPU_SECONDS), submissions, workers, on_step, "grading")
    grades = []
    for submission, sheet in zip(submissions, sheets, strict=True):
        marks = marker.nothing(f"not graded: {sheet}") if isinstance(sheet, NpemuError) else sheet
        points = sum(mark.points for mark in marks)
        grades.append(Grade(submission.name, points, found.points, found.name, number, __version__, marks))
    if results is not None:
        _write(results, grades)
    return grades


def _write(path: StrPath, grades: list[Grade]) -> None:
    """The writer disarms formulas. A name such as 007 or 3-14 needs that guard too, to stay text."""
    rows = [grade.row() for grade in grades]
    if table_format(path) == "csv":
        for row, grade in zip(rows, grades, strict=True):
            if re.fullmatch(r"(?i)[\d\s.,:/e%-]*\d[\s.%]*|true|false", grade.submission):
                row["submission"] = f"'{grade.submission}"
    write_rows(path, rows)


class _Overtime(BaseException):
    """Not an `Exception`, so that nothing on the way takes it for one run's failure."""


def _mark(marker: Marker, seconds: float, submission: Submission) -> list[Mark]:
    """Runs in a worker process."""

    def give_up(*_: object) -> NoReturn:
        raise _Overtime

    signal.signal(signal.SIGPROF, give_up)
    signal.setitimer(signal.ITIMER_PROF, seconds)
    try:
        return marker.mark(submission)
    except _Overtime:
        raise NpemuError(f"it took over {seconds:g} seconds of processor time") from None
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
