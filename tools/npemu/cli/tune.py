"""`npemu tune`."""

import sys
from typing import Annotated

import typer

from npemu.api.tune import tune_with
from npemu.cli import INTERRUPTED
from npemu.cli.output import JsonFlag, print_json, print_warnings, stdout_kept_clean
from npemu.cli.shared import Target, with_options
from npemu.experiments.search.searches import USUAL_BUDGET, Interrupted
from npemu.options import OPTIONS
from npemu.render.progress import step_bar, step_log
from npemu.render.terminal.page import Page
from npemu.render.terminal.tuning import show_tuning
from npemu.runner.pictures import NAMES as PICTURES

_FILES = ("out", "tx", *PICTURES)


def _option(usage: str, help: str) -> object:
    flag, metavar = usage.split()
    return typer.Option(flag, metavar=metavar, help=help, rich_help_panel="Search", show_default=False)


_Budget = Annotated[
    int | None,
    _option("--budget RUNS", f"The most runs, beside those of the rules. Default: {USUAL_BUDGET}."),
]
_Jobs = Annotated[int | None, _option("--jobs N", "Runs at once. Default: one for each core.")]
_Scheduler = Annotated[str | None, _option("--scheduler ADDRESS", "Run on the Dask cluster at this address.")]


@with_options([name for name in OPTIONS if name not in _FILES], hidden=_FILES)  # to say why they are refused
def command(
    target: Target = None,
    budget: _Budget = None,
    jobs: _Jobs = None,
    scheduler: _Scheduler = None,
    as_json: JsonFlag = False,
    **options: object,
) -> None:
    """Search for the fastest tables, kernel, threads, burst, prefetch and switches, holding any you give."""
    try:
        with step_bar() as on_step, stdout_kept_clean():
            found = tune_with(target, options, budget, jobs, scheduler, on_step or step_log("runs"))
    except Interrupted as stop:
        found = stop.tuning
    stopped = found.ended == "interrupted"
    if as_json:
        print_json(
            found.to_dict()
            | ({"error": {"kind": "interrupted", "message": "interrupted"}} if stopped else {})
        )
    else:
        print_warnings(found.warnings)
        show_tuning(Page(sys.stdout), found)
    if stopped:
        raise typer.Exit(INTERRUPTED)
