"""Grading one submission or a class."""

import math
import os
import signal
from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from typing import NoReturn

from npemu.errors import NpemuError, UsageError
from npemu.experiments.executor import Executor, OnStep, Report, job_count
from npemu.files import StrPath, decode_text, write_whole
from npemu.guard import check_again, guarded, will_write
from npemu.labs.catalog import Lab, find_lab
from npemu.labs.classes import Sorter
from npemu.labs.grades import (
    GRADED,
    NEEDS_ATTENTION,
    Grade,
    Grades,
    TooFewPointsError,
    gradescope_results,
    table_row,
)
from npemu.labs.handing_out import starting_files
from npemu.labs.identity import assign_versions
from npemu.labs.marking import Mark, Marker, no_marks
from npemu.labs.similarity import Similar, alike, windows_of
from npemu.labs.submissions import Gatherer, Submission
from npemu.labs.versions import student_id
from npemu.options import parse_options
from npemu.render.tables import ResultsFile
from npemu.rows import table_format
from npemu.version import __version__

# A last resort. The cycle limit and the assembler's limits end a runaway first, and alike on every computer.
MOST_CPU_SECONDS = 30


@guarded()
def grade_lab(
    lab: StrPath | int,
    paths: Iterable[StrPath] | StrPath,
    *,
    seed: int | str = 0,
    results: StrPath | None = None,
    jobs: int | None = None,
    on_step: OnStep | None = None,
    student: str | None = None,
    fail_under: float | None = None,
    gradescope: StrPath | None = None,
) -> Grades:
    """Grade submissions, or folders or archives of them. Nothing that a submission holds raises an error."""
    found, number, workers = find_lab(lab), parse_options({"seed": seed})["seed"], job_count(jobs)
    if fail_under is not None and not (isinstance(fail_under, int | float) and math.isfinite(fail_under)):
        raise UsageError(f"--fail-under: give a number of points, not {fail_under!r}")
    for_one = "--student" if student is not None else "--gradescope" if gradescope is not None else None
    submissions, notes = find_submissions(found, paths, student, for_one)
    file = None if results is None else ResultsFile(results)
    if gradescope is not None:
        will_write(gradescope, "--gradescope")
    doubted = [each for each in submissions if each.other_version]
    again = [replace(each, version=each.other_version) for each in doubted]
    sheets = _mark_all(found, submissions + again, number, Executor(workers, on_step, isolated=True))
    for submission, sheet in zip(doubted, sheets[len(submissions) :], strict=True):
        if not isinstance(sheet, NpemuError):  # so that a mistyped ID can be forgiven without grading again
            points = sum(mark.points for mark in sheet)
            submission.concerns.append(f"as the version for {submission.other_version!r} it earns {points}")
    grades = Grades(_grade(found, number, *each) for each in zip(submissions, sheets, strict=False))
    grades.notes, grades.similar = notes, _similar(found, submissions)
    if file is not None and (grades or not file.holds_earlier_work()):
        _write_results(file, grades)
    if gradescope is not None:
        write_whole(gradescope, gradescope_results(grades[0]))
    if fail_under is not None and any(grade.points < fail_under for grade in grades):
        raise TooFewPointsError(grades, fail_under)
    return grades


def find_submissions(
    lab: Lab, paths: Iterable[StrPath] | StrPath, student: str | None = None, for_one: str | None = None
) -> tuple[list[Submission], list[str]]:
    """The submissions, and the notes for the class. `for_one` is an option that a class cannot take."""
    texts = [os.fspath(path) for path in ([paths] if isinstance(paths, str | os.PathLike) else paths)]
    with ExitStack() as stack:
        sorter = Sorter(lab.submitted_files, stack, one_student=bool(for_one))
        works = sorter.find(texts)
        if for_one and len(works) != 1:
            raise UsageError(f"{for_one} is for one submission, and {len(works):,} were found; name one")
        submissions = list(map(Gatherer(lab).gather, works))
    notes = assign_versions(submissions, None if student is None else student_id(student))
    return submissions, sorter.notes + notes


def _mark_all(
    lab: Lab, submissions: Sequence[Submission], seed: int, executor: Executor
) -> list[list[Mark] | NpemuError]:
    """One version is made ready here, so that a mistake in the lab stops us before any marking."""
    versions = [submission.version for submission in submissions]
    with executor, lab.version(versions[0] if versions and all(versions) else None).written_out() as first:
        marker = Marker.of(first, seed)
        check_again()  # the lab's own runs have read more
        return executor.map("grading", partial(_mark, marker, MOST_CPU_SECONDS), submissions)


def _grade(lab: Lab, seed: int, submission: Submission, sheet: list[Mark] | NpemuError) -> Grade:
    concerns, owner = list(submission.concerns), submission.owner
    if isinstance(sheet, NpemuError):
        concerns.append(f"not graded: {sheet}")
        sheet = no_marks(lab.version(submission.version), concerns[-1])
    return Grade(
        submission=submission.name,
        points=sum(mark.points for mark in sheet),
        out_of=sum(mark.out_of for mark in sheet),
        lab=lab.name,
        seed=seed,
        version=__version__,
        marks=sheet,
        student=owner.name if owner.ids else submission.version or owner.name,
        status=NEEDS_ATTENTION if concerns else GRADED,
        reason="; ".join(dict.fromkeys(concerns)),
        student_id=submission.version,
        files=submission.origins,
        notes=submission.notes,
    )


def _similar(lab: Lab, submissions: Sequence[Submission]) -> list[Similar]:
    found = []
    starters = {version: starting_files(lab.version(version)) for version in {s.version for s in submissions}}
    for name in dict.fromkeys(run.source for run in lab.definition.runs.values() if run.source):
        programs = {
            index: windows_of(decode_text(each.files[each.paths[name]], name))
            - windows_of(decode_text(starters[each.version].get(name, b""), name))
            for index, each in enumerate(submissions)
            if name in each.paths and len(submissions) > 1
        }
        for indices, share in alike(programs):
            group = [submissions[index] for index in indices]
            students, paths = [each.owner.name for each in group], [each.name for each in group]
            found.append(Similar(name, students, paths, round(share, 2)))
    return found


def _write_results(file: ResultsFile, grades: Grades) -> None:
    rows = [table_row(grade, table_format(file.path)) for grade in grades]
    shown = [row | {"similar": _likenesses(grade, grades)} for row, grade in zip(rows, grades, strict=True)]
    file.write(shown, identities=rows)  # a changed mark is a lost row too
    grades.moved_aside = file.moved_aside


def _likenesses(grade: Grade, grades: Grades) -> str:
    groups = (group for group in grades.similar if grade.submission in group.submissions)
    return " | ".join(f"{group.file}: {', '.join(group.students)}" for group in groups)


class _Overtime(BaseException):
    """Not an `Exception`, so that nothing on the way takes it for one run's failure."""


def _mark(marker: Marker, seconds: float, submission: Submission, _: Report) -> list[Mark]:
    """Runs in a worker process."""

    def give_up(*_signal: object) -> NoReturn:
        raise _Overtime

    with ExitStack() as stack:
        if not submission.paths:
            return no_marks(
                marker.lab.version(submission.version), "; ".join(dict.fromkeys(submission.faults.values()))
            )
        if submission.version != marker.lab.student:
            marker = Marker.of(
                stack.enter_context(marker.lab.version(submission.version).written_out()), marker.seed
            )
        signal.signal(signal.SIGPROF, give_up)
        signal.setitimer(signal.ITIMER_PROF, seconds)
        stack.callback(signal.setitimer, signal.ITIMER_PROF, 0)
        try:
            return marker.mark(submission)
        except _Overtime:
            raise NpemuError(f"it took over {seconds:g} seconds of processor time") from None
