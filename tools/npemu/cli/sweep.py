"""`npemu sweep`."""

import sys
from typing import Annotated

import typer

from npemu.api.sweep import sweep
from npemu.cli import completion
from npemu.cli.output import JsonFlag, print_json, print_warnings, report_failure, stdout_kept_clean
from npemu.cli.shared import with_options
from npemu.errors import CheckError, NpemuError, UsageError
from npemu.experiments.sweeps.axes import NAMES
from npemu.experiments.sweeps.outcome import Sweep
from npemu.options import OPTIONS
from npemu.render.progress import step_bar, step_log
from npemu.render.terminal.page import Page
from npemu.render.terminal.sweep import show_sweep
from npemu.words import printable

_SWITCHES = {OPTIONS[name].flag.lstrip("-"): name for name in NAMES if OPTIONS[name].metavar is None}


def _option(usage: str, help: str) -> object:
    flag, _, metavar = usage.partition(" ")
    return typer.Option(flag, metavar=metavar, help=help, rich_help_panel="Sweep", show_default=False)


_Targets = Annotated[
    list[str] | None,
    typer.Argument(
        metavar="TARGET",
        help="Algorithms or programs, as for run.",
        show_default=False,
        autocompletion=completion.targets,
    ),
]
_Zip = Annotated[bool, _option("--zip", "Pair the lists' values by position, instead of combining them all.")]
_Both = Annotated[
    list[str] | None,
    _option("--both SWITCH", f"Try a switch off and on: {', '.join(_SWITCHES)}. Repeatable."),
]
_Results = Annotated[str | None, _option("--results FILE", "Write a row for each point, as .csv or .jsonl.")]
_Charts = Annotated[str | None, _option("--charts FOLDER", "Draw charts here. Default: beside --results.")]
_NoCharts = Annotated[bool, _option("--no-charts", "Draw no charts.")]
_Jobs = Annotated[int | None, _option("--jobs N", "Points at once. Default: one for each core.")]
_Scheduler = Annotated[str | None, _option("--scheduler ADDRESS", "Run on the Dask cluster at this address.")]


@with_options(NAMES, hidden=[name for name in OPTIONS if name not in NAMES])  # to say why they are refused
def command(
    targets: _Targets = None,
    paired: _Zip = False,
    both: _Both = None,
    results: _Results = None,
    charts: _Charts = None,
    no_charts: _NoCharts = False,
    jobs: _Jobs = None,
    scheduler: _Scheduler = None,
    as_json: JsonFlag = False,
    **options: object,
) -> None:
    """Run every combination of comma lists, as in: sweep aes md5 --mes 1,4,16 --set sram.clock_mhz=200,233"""
    for switch in both or ():
        if switch not in _SWITCHES:
            raise UsageError(f"--both: {switch!r} is not one of {', '.join(_SWITCHES)}")
        options[_SWITCHES[switch]] = [False, True]
    if no_charts and charts is not None:
        raise UsageError("--charts and --no-charts contradict each other")
    try:
        with step_bar() as on_step, stdout_kept_clean():
            outcome = sweep(
                targets,
                zip=paired,
                jobs=jobs,
                results=results,
                charts=charts or not no_charts,
                scheduler=scheduler,
                on_step=on_step or step_log("points"),
                **options,
            )
    except KeyboardInterrupt as stop:
        for note in (
            *getattr(stop, "__notes__", ()),
            "The finished points are kept: the same command resumes.",
        ):
            print(printable(note), file=sys.stderr)
        raise
    error = _failure(outcome)
    if as_json:
        print_json(
            outcome.to_dict() | ({"error": {"kind": error.kind, "message": str(error)}} if error else {})
        )
    else:
        show_sweep(Page(sys.stdout), outcome, results)
        print_warnings(outcome.warnings)
        if error:
            report_failure(error, as_json=False)
    if error:
        raise typer.Exit(error.exit_status)


def _failure(outcome: Sweep) -> NpemuError | None:
    """An impossible point is an answer. Wrong output, a crash, or no result at all is a failure."""
    statuses = [point.status for point in outcome.points]
    for kind, what in ((CheckError, "gave wrong output"), (NpemuError, "crashed")):
        if kind.kind in statuses:
            return kind(f"{statuses.count(kind.kind):,} of {len(statuses):,} points {what}")
    if "ok" in statuses:
        return None
    kinds = {kind.kind: kind for kind in NpemuError.__subclasses__()}
    return kinds[statuses[0]](f"no point ran to its end; the first: {outcome.points[0].reason}")
