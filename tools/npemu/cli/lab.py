"""`npemu lab list`, `start`, `grade`, `new` and `check`."""

import os
import shlex
import shutil
import sys
from typing import Annotated, Any

import typer

from npemu.cli.output import JsonFlag, is_stdout, print_json, stdout_kept_clean
from npemu.errors import CheckError
from npemu.labs.authoring import new_lab
from npemu.labs.catalog import HANDOUT, built_in_names, list_labs
from npemu.labs.checking import check_lab
from npemu.labs.grades import TooFewPointsError
from npemu.labs.grading import grade_lab
from npemu.labs.handing_out import start_lab
from npemu.labs.report import show_check, show_grades, show_labs
from npemu.native import microcode_path
from npemu.render.progress import step_bar
from npemu.render.terminal.page import Page
from npemu.render.terminal.sweep import show_moved_aside
from npemu.result import plain
from npemu.words import counted

command = typer.Typer(help="Hand out, grade and write the labs of a course.")

_Name = Annotated[
    str,
    typer.Argument(
        metavar="NAME", help="A lab's name or number, or a lab's folder.", autocompletion=built_in_names
    ),
]
_Folder = Annotated[str, typer.Argument(metavar="DIR", help="Where to put the files.")]


@command.command("list")
def _list(as_json: JsonFlag = False) -> None:
    """List the built-in labs."""
    if as_json:
        print_json({"labs": plain(list_labs())})
    else:
        show_labs(Page(sys.stdout), list_labs())


@command.command("start")
def _start(
    name: _Name,
    folder: _Folder,
    student: Annotated[
        str | None, typer.Option("--student", metavar="ID", help="Write this student's own version.")
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """Write a lab's handout and starter files into a folder. It replaces no file."""
    with stdout_kept_clean():
        files = start_lab(name, folder, student=student)
    if as_json:
        print_json({"files": [str(path) for path in files]})
        return
    page = Page(sys.stdout)
    page.paragraph("Wrote", ", ".join(str(path.relative_to(folder)) for path in files))
    page.row("Next", f"cd {shlex.quote(folder)}, and read {HANDOUT}")
    wrapper = microcode_path().parent / "npemu"
    if wrapper.is_file() and not shutil.which("npemu"):
        page.row("", "To use npemu from there, first type:")
        page.row("", f"alias npemu={shlex.quote(shlex.quote(str(wrapper)))}")


@command.command("grade")
def _grade(
    name: _Name,
    paths: Annotated[
        list[str], typer.Argument(metavar="PATH...", help="A submission or a class: a folder or an archive.")
    ],
    seed: Annotated[str, typer.Option("--seed", metavar="N", help="Seed of the inputs.")] = "0",
    results: Annotated[
        str | None, typer.Option("--results", metavar="FILE", help="Write a row each to a .csv or .jsonl.")
    ] = None,
    jobs: Annotated[
        int | None, typer.Option("--jobs", metavar="N", help="Submissions at once. Default: one a core.")
    ] = None,
    student: Annotated[
        str | None,
        typer.Option("--student", metavar="ID", help="Grade one submission as this student's version."),
    ] = None,
    fail_under: Annotated[
        float | None,
        typer.Option("--fail-under", metavar="N", help="End with status 1 if any has fewer points."),
    ] = None,
    gradescope: Annotated[
        str | None,
        typer.Option(
            "--gradescope", metavar="FILE", help="Write one submission's results.json for Gradescope."
        ),
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """Grade one submission or a whole class, and say what failed."""
    page = Page(sys.stderr if any(is_stdout(path, as_json) for path in (results, gradescope)) else sys.stdout)
    failure = None
    try:
        with stdout_kept_clean(), step_bar() as on_step:
            grades = grade_lab(
                name,
                paths,
                seed=seed,
                jobs=jobs,
                results=results,
                on_step=on_step,
                student=student,
                fail_under=fail_under,
                gradescope=gradescope,
            )
    except TooFewPointsError as error:
        grades, failure = error.grades, error
    if not as_json:
        show_grades(page, grades, results is None or len(grades) == 1)
        show_moved_aside(page, grades.moved_aside)
    of_the_class = {key: getattr(grades, key) for key in ("moved_aside", "notes", "similar", "failed_tasks")}
    _finish(plain({"grades": grades} | of_the_class), failure, as_json)


@command.command("new")
def _new(folder: _Folder, as_json: JsonFlag = False) -> None:
    """Write a small lab, with versions and a solution, to make your own from. It replaces no file."""
    files = new_lab(folder)
    if as_json:
        print_json({"files": [str(path) for path in files]})
        return
    page = Page(sys.stdout)
    page.paragraph("Wrote", ", ".join(str(path.relative_to(folder)) for path in files))
    page.row("Next", f"edit them, and run: npemu lab check {shlex.quote(os.path.join(os.curdir, folder))}")


@command.command("check")
def _check(
    name: _Name,
    solution: Annotated[
        str | None,
        typer.Option("--solution", metavar="DIR", help="The solution. Default: the lab's solution folder."),
    ] = None,
    versions: Annotated[int, typer.Option("--versions", metavar="N", help="Students' versions to try.")] = 3,
    as_json: JsonFlag = False,
) -> None:
    """Check that a lab's names resolve, its starter earns nothing, and its solution earns full marks."""
    with stdout_kept_clean(), step_bar() as on_step:
        check = check_lab(name, solution=solution, versions=versions, on_step=on_step)
    if not as_json:
        show_check(Page(sys.stdout), check)
    failure = CheckError(f"{check.lab} has {counted(len(check.problems), 'problem')}")
    _finish(plain(check), None if check.sound else failure, as_json)


def _finish(document: dict[str, Any], failure: CheckError | None, as_json: bool) -> None:
    """A failure comes after the report, or in the same JSON object."""
    if as_json:
        print_json(document | ({"error": {"kind": failure.kind, "message": str(failure)}} if failure else {}))
    if failure:
        raise typer.Exit(failure.exit_status) if as_json else failure
