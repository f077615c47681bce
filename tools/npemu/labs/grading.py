"""Grading one submission or a class."""

import os
import re
import signal
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NoReturn

from npemu.errors import NpemuError
from npemu.experiments.executor import Executor, OnStep, Report, job_count
from npemu.files import StrPath
from npemu.guard import check_again, guarded
from npemu.labs.catalog import Lab, find_lab
from npemu.labs.marking import Mark, Marker
from npemu.labs.runs import note_workers_files
from npemu.labs.submissions import Submission, find_submissions
from npemu.options import parse_options
from npemu.render.tables import ResultsFile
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


class Grades(list[Grade]):
    """Each submission's grade. `moved_aside` has the new name of a results file that was in the way."""

    moved_aside: Sequence[str] = ()


@guarded()
def grade_lab(
    lab: StrPath | int,
    paths: Iterable[StrPath] | StrPath,
    *,
    seed: int | str = 0,
    results: StrPath | None = None,
    jobs: int | None = None,
    on_step: OnStep | None = None,
) -> Grades:
    """Grade submissions, or folders of them. Nothing that a submission holds raises an error."""
    found, number, workers = find_lab(lab), parse_options({"seed": seed})["seed"], job_count(jobs)
    submissions = find_submissions(found, [paths] if isinstance(paths, str | os.PathLike) else paths)
    file = None if results is None else _results_file(results, found, submissions)
    marker = Marker.of(found, number)
    check_again()  # the lab's own runs have read more
    with Executor(workers, on_step, isolated=True) as executor:
        sheets = executor.map("grading", partial(_mark, marker, MOST_CPU_SECONDS), submissions)
    grades = Grades()
    for submission, sheet in zip(submissions, sheets, strict=True):
        marks = marker.nothing(f"not graded: {sheet}") if isinstance(sheet, NpemuError) else sheet
        points = sum(mark.points for mark in marks)
        grades.append(Grade(submission.name, points, found.points, found.name, number, __version__, marks))
    if file is not None and (grades or not file.holds_earlier_work()):
        rows = [_row(grade, table_format(file.path)) for grade in grades]
        file.write(rows, identities=rows)  # a changed mark is a lost row too
        grades.moved_aside = file.moved_aside
    return grades


def _results_file(path: StrPath, lab: Lab, submissions: Sequence[Submission]) -> ResultsFile:
    if os.path.isfile(path):  # only then is there anything to lose
        note_workers_files(lab, submissions)
    return ResultsFile(path)


def _row(grade: Grade, form: str) -> Row:
    """The CSV writer disarms formulas. A name such as 007 or 3-14 needs an apostrophe too, to stay text."""
    numeric = re.fullmatch(r"(?i)[\d\s.,:/e%-]*\d[\s.%]*|true|false", grade.submission)
    return grade.row() | ({"submission": f"'{grade.submission}"} if numeric and form == "csv" else {})


class _Overtime(BaseException):
    """Not an `Exception`, so that nothing on the way takes it for one run's failure."""


def _mark(marker: Marker, seconds: float, submission: Submission, _: Report) -> list[Mark]:
    """Runs in a worker process."""

    def give_up(*_signal: object) -> NoReturn:
        raise _Overtime

    signal.signal(signal.SIGPROF, give_up)
    signal.setitimer(signal.ITIMER_PROF, seconds)
    try:
        return marker.mark(submission)
    except _Overtime:
        raise NpemuError(f"it took over {seconds:g} seconds of processor time") from None
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
