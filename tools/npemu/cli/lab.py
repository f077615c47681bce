"""`npemu lab list`, `start` and `grade`."""

import shlex
import shutil
import sys
from typing import Annotated

import typer

from npemu.cli.output import JsonFlag, print_json, stdout_kept_clean
from npemu.labs.catalog import HANDOUT, list_labs
from npemu.labs.grading import grade_lab
from npemu.labs.handing_out import start_lab
from npemu.labs.report import show_grades, show_labs
from npemu.native import microcode_path
from npemu.render.progress import step_bar
from npemu.render.terminal.page import Page
from npemu.render.terminal.sweep import show_moved_aside
from npemu.result import plain

command = typer.Typer(help="Hand out and grade the labs of a course.")

_Name = Annotated[str, typer.Argument(metavar="NAME", help="A lab's name or number, or a lab's folder.")]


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
    folder: Annotated[str, typer.Argument(metavar="DIR", help="Where to put the files.")],
    as_json: JsonFlag = False,
) -> None:
    """Write a lab's handout and starter files into a folder. It replaces no file."""
    with stdout_kept_clean():
        files = start_lab(name, folder)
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
        list[str], typer.Argument(metavar="PATH...", help="A submission's folder, or a folder of them.")
    ],
    seed: Annotated[str, typer.Option("--seed", metavar="N", help="Seed of the inputs.")] = "0",
    results: Annotated[
        str | None, typer.Option("--results", metavar="FILE", help="Write a row each to a .csv or .jsonl.")
    ] = None,
    jobs: Annotated[
        int | None, typer.Option("--jobs", metavar="N", help="Submissions at once. Default: one a core.")
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """Grade one submission or a whole class, and say what failed."""
    with stdout_kept_clean(), step_bar() as on_step:
        grades = grade_lab(name, paths, seed=seed, jobs=jobs, results=results, on_step=on_step)
    if as_json:
        print_json({"grades": plain(grades), "moved_aside": grades.moved_aside})
    else:
        show_grades(Page(sys.stdout), grades, results is None or len(grades) == 1)
        show_moved_aside(Page(sys.stdout), grades.moved_aside)
