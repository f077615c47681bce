"""Grades, and the forms in which they are stored."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass

from npemu.errors import CheckError
from npemu.labs.marking import Mark
from npemu.labs.similarity import Similar
from npemu.rows import Row
from npemu.words import counted, printable

GRADED, NEEDS_ATTENTION = "graded", "needs attention"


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
    student: str
    status: str
    reason: str
    """Why it needs attention."""
    student_id: str | None
    """Whose version it was graded against; None for the plain lab."""
    files: dict[str, str]
    """What was graded as each of the lab's files."""
    notes: list[str]

    def row(self) -> Row:
        """The flat form that `--results` holds."""
        row = {
            name: getattr(self, name) for name in ("submission", "points", "out_of", "lab", "seed", "version")
        }
        row |= {f"points.{mark.task}": mark.points for mark in self.marks}
        failed: dict[str, list[str]] = {}
        for mark in self.marks:
            if not mark.passed:
                failed.setdefault(mark.message, []).append(mark.task)
        row["feedback"] = " | ".join(f"{', '.join(tasks)}: {text}" for text, tasks in failed.items())
        row |= {name: getattr(self, name) for name in ("student", "status", "reason", "student_id")}
        return row | {"files": " | ".join(self.files.values()), "notes": " | ".join(self.notes)}


@dataclass(frozen=True)
class FailedTask:
    """Of the submissions in which any file could be graded, how many failed a task."""

    task: str
    failed: int
    of: int


class Grades(list[Grade]):
    """Each submission's grade, and what there is to say of the class."""

    moved_aside: Sequence[str] = ()
    """The new name of a results file that was in the way."""
    notes: Sequence[str] = ()
    similar: Sequence[Similar] = ()

    @property
    def failed_tasks(self) -> list[FailedTask]:
        """The task that the greatest share failed comes first."""
        verdicts: dict[str, list[bool]] = {}
        for mark in (mark for grade in self if grade.files for mark in grade.marks):
            verdicts.setdefault(mark.task, []).append(mark.passed)
        tasks = [
            FailedTask(task, each.count(False), len(each)) for task, each in verdicts.items() if not all(each)
        ]
        return sorted(tasks, key=lambda task: -task.failed / task.of)


class TooFewPointsError(CheckError):
    """Some grade is below `--fail-under`. Any files that were asked for have been written."""

    def __init__(self, grades: Grades, least: float) -> None:
        below = sum(grade.points < least for grade in grades)
        super().__init__(
            f"{below:,} of {counted(len(grades), 'submission')} earned fewer than {least:g} points"
        )
        self.grades = grades


def table_row(grade: Grade, form: str) -> Row:
    """The CSV writer disarms formulas. A name such as 007 or 3-14 needs an apostrophe too, to stay text."""
    row = grade.row()
    for column in ("submission", "student", "student_id") if form == "csv" else ():
        if re.fullmatch(r"(?i)[\d\s.,:/e%-]*\d[\s.%]*|true|false", str(row[column])):
            row[column] = f"'{row[column]}"
    return row


def gradescope_results(grade: Grade) -> bytes:
    """An autograder's results.json. Each piece of text is declared plain, so that none is shown as HTML."""
    tests = [
        {
            "name": f"{mark.task}: {mark.title}",
            "name_format": "text",
            "score": mark.points,
            "max_score": mark.out_of,
            "status": "passed" if mark.passed else "failed",
            "output": printable(mark.message),
            "output_format": "text",
        }
        for mark in grade.marks
    ]
    lines = [f"Needs attention: {grade.reason}"] * bool(grade.reason)
    lines += [f"Graded: {', '.join(grade.files.values()) or 'no file'}", *grade.notes]
    document = {
        "score": grade.points,
        "output": printable("\n".join(lines)),
        "output_format": "text",
        "tests": tests,
    }
    return f"{json.dumps(document, indent=2)}\n".encode()
