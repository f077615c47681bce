"""`npemu compare`."""

import sys
from typing import Annotated

import typer

from npemu.cli.output import JsonFlag, print_json, stdout_kept_clean
from npemu.experiments.comparison import compare
from npemu.render.progress import step_bar
from npemu.render.terminal.comparison import show_comparison
from npemu.render.terminal.page import Page


def command(
    a: Annotated[str, typer.Argument(metavar="A.json", help="The --json of run, profile or explain.")],
    b: Annotated[str, typer.Argument(metavar="B.json", help="Another, to be measured against it.")],
    everything: Annotated[
        bool, typer.Option("--all", metavar="", help="List every value that changed.")
    ] = False,
    uncertainty: Annotated[
        bool, typer.Option("--uncertainty", metavar="", help="Repeat both on plausible chips, in pairs.")
    ] = False,
    as_json: JsonFlag = False,
) -> None:
    """Show what differed in the set-up of two runs, and what changed in the result."""
    with step_bar() as on_step, stdout_kept_clean():
        comparison = compare(a, b, uncertainty=uncertainty, on_step=on_step)
    if as_json:
        print_json(comparison.to_dict())
    else:
        show_comparison(Page(sys.stdout), comparison, (a, b), everything)
