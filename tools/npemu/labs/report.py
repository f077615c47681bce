"""Labs and grades in the terminal."""

import textwrap
from collections.abc import Sequence

from npemu.labs.catalog import Lab
from npemu.labs.grading import Grade
from npemu.render.terminal.columns import show_columns
from npemu.render.terminal.page import LABEL_WIDTH, Page
from npemu.words import counted


def show_labs(page: Page, labs: Sequence[Lab]) -> None:
    rows = [[str(lab.number), lab.name, lab.title] for lab in labs]
    show_columns(page, "><<", ["Lab", "Name", "Subject"], rows)
    page.line()
    page.line("Begin with: npemu lab start 1 lab1")


def show_grades(page: Page, grades: Sequence[Grade], in_full: bool) -> None:
    """Each submission's marks, if they are wanted; and for a class, one line each."""
    if in_full:
        for grade in grades:
            _show_marks(page, grade)
            page.line()
    if len(grades) > 1 or not in_full:
        show_columns(page, "<><", ["Submission", "Points", "Failed"], [_summary(grade) for grade in grades])
        page.line()
    first = grades[0]
    stamp = f"{counted(len(grades), 'submission')} of {first.lab}, seed {first.seed}, npemu {first.version}"
    page.line((f"{stamp}. written.md is not graded.", "dim"))


def _show_marks(page: Page, grade: Grade) -> None:
    name = "This folder" if grade.submission == "." else grade.submission.replace("\n", "\\n")
    page.line((f"{name}: {grade.points} of {grade.out_of} points", "bold"))
    told: dict[str, str] = {}
    for mark in grade.marks:
        verdict = ("  ok  ", "green") if mark.passed else ("  FAIL", "bold red")
        title, *rest = textwrap.wrap(f"{mark.task}: {mark.title}", page.width - LABEL_WIDTH)
        points = f" {mark.points}/{mark.out_of} ".ljust(LABEL_WIDTH - len(verdict[0]))
        page.line(verdict, points, (title[: len(mark.task)], "bold"), title[len(mark.task) :])
        for line in rest:
            page.row("", line)
        first = mark.task if mark.passed else told.setdefault(mark.message, mark.task)
        for line in mark.message.splitlines() if first == mark.task else [f"as for {first}"]:
            page.row("", (line, "dim" if mark.passed else ""))


def _summary(grade: Grade) -> list[str]:
    failed = [mark.task for mark in grade.marks if not mark.passed]
    listed = "all" if len(failed) == len(grade.marks) else ", ".join(failed)
    return [grade.submission, f"{grade.points}/{grade.out_of}", listed]
