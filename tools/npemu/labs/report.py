"""Labs and grades in the terminal."""

import textwrap
from collections.abc import Sequence

from npemu.labs.catalog import Lab
from npemu.labs.checking import LabCheck
from npemu.labs.grades import Grade, Grades
from npemu.render.terminal.columns import show_columns
from npemu.render.terminal.page import LABEL_WIDTH, Page, Span
from npemu.words import counted, figure, listed

_MOST_TASKS = 5


def show_labs(page: Page, labs: Sequence[Lab]) -> None:
    rows = [[str(lab.number), lab.name, lab.title] for lab in labs]
    show_columns(page, "><<", ["Lab", "Name", "Subject"], rows)
    page.line()
    page.line("Begin with: npemu lab start 1 lab1")


def show_grades(page: Page, grades: Grades, in_full: bool) -> None:
    """Each submission's marks, if they are wanted; and for a class, one line each and what stands out."""
    if in_full:
        for grade in grades:
            _show_marks(page, grade)
            page.line()
    if len(grades) > 1 or not in_full:
        show_columns(page, "<><<", ["Student", "Points", "Status", "Failed"], list(map(_summary, grades)))
        page.line()
        _show_class(page, grades)
    _show_list(page, "Note", grades.notes)
    first = grades[0]
    stamp = f"{counted(len(grades), 'submission')} of {first.lab}, seed {first.seed}, npemu {first.version}"
    page.line((f"{stamp}. written.md is not graded.", "dim"))


def _show_class(page: Page, grades: Grades) -> None:
    _show_list(page, "Attention", [f"{grade.student}: {grade.reason}" for grade in grades if grade.reason])
    _show_list(
        page, "Remarks", [f"{grade.student}: {'; '.join(grade.notes)}" for grade in grades if grade.notes]
    )
    similar = [
        f"{each.file} of {listed(each.students)}: up to {each.share:.0%} alike" for each in grades.similar
    ]
    caution = "Read these before you judge: short programs can agree by chance."
    _show_list(page, "Look at", similar and [*similar, caution])
    failed = [f"{each.task}: {each.failed} of {each.of}" for each in grades.failed_tasks[:_MOST_TASKS]]
    _show_list(page, "Most failed", failed)


def _show_list(page: Page, label: str, texts: Sequence[str]) -> None:
    for index, text in enumerate(texts):
        page.paragraph("" if index else label, text)
    if texts:
        page.line()


def show_check(page: Page, check: LabCheck) -> None:
    rows = [
        [
            each.student or "plain",
            *("-" if n is None else f"{n}/{each.out_of}" for n in (each.starter, each.solution, each.copied)),
            ", ".join(f"{task} {figure(value)}" for task, value in each.figures.items()),
        ]
        for each in check.versions
    ]
    show_columns(page, "<>>><", ["Version", "Starter", "Solution", "Copied", "The solution's figures"], rows)
    page.line()
    _show_list(page, "Problems", check.problems)
    if any(each.copied is not None for each in check.versions):
        page.line(("Copied is what the solution of the version above earns on this one.", "dim"))
    if check.sound:
        untried = check.versions[0].solution is None
        page.line(
            f"{check.lab} is sound{', but with no solution nothing shows that it can be passed' * untried}."
        )


def _show_marks(page: Page, grade: Grade) -> None:
    name = "This folder" if grade.submission == "." else grade.submission.replace("\n", "\\n")
    page.line((f"{name}: {grade.points} of {grade.out_of} points", "bold"))
    if grade.student_id:
        page.paragraph("  Version", f"for {grade.student_id}")
    if grade.files:
        page.paragraph("  Graded", "; ".join([", ".join(grade.files.values()), *grade.notes]))
    if grade.reason:
        page.paragraph("  Status", f": {grade.reason}", lead=(grade.status, "bold yellow"))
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


def _summary(grade: Grade) -> list[Span]:
    failed = [mark.task for mark in grade.marks if not mark.passed]
    tasks = "all" if len(failed) == len(grade.marks) else ", ".join(failed)
    status = (grade.status, "bold yellow" if grade.reason else "")
    return [grade.student, f"{grade.points}/{grade.out_of}", status, tasks]
