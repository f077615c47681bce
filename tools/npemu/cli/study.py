"""`npemu study`."""

import sys
from typing import Annotated

import typer

from npemu.cli.output import JsonFlag, print_json
from npemu.errors import UsageError
from npemu.render.progress import step_bar
from npemu.render.terminal.page import Page
from npemu.studies.report import show_studies, show_study
from npemu.studies.running import list_studies, study

_Name = Annotated[
    str | None,
    typer.Argument(
        metavar="NAME",
        help="Leave it out to list the studies.",
        show_default=False,
        autocompletion=lambda: list(list_studies()),
    ),
]
_Out = Annotated[
    str | None, typer.Option("--out", metavar="FOLDER", help="For the report and data. Default: study-NAME.")
]
_Quick = Annotated[
    bool, typer.Option("--quick", metavar="", help="Fewer and shorter runs: the verdicts, without causes.")
]
_Kernel = Annotated[
    str | None,
    typer.Option(
        "--kernel", metavar="NAME", help="classic (default), or compiled: both ledgers, side by side."
    ),
]
_Uncertainty = Annotated[
    bool,
    typer.Option(
        "--uncertainty", metavar="", help="Judge each row on 16 plausible chips too. Slow; it resumes."
    ),
]
_Jobs = Annotated[
    int | None, typer.Option("--jobs", metavar="N", help="Runs at once. Default: one for each core.")
]


def command(
    name: _Name = None,
    out: _Out = None,
    quick: _Quick = False,
    kernel: _Kernel = None,
    uncertainty: _Uncertainty = False,
    jobs: _Jobs = None,
    as_json: JsonFlag = False,
) -> None:
    """Rerun a paper's experiments, and write a report of which findings hold."""
    if name is None:
        if out is not None or quick or kernel is not None or uncertainty or jobs is not None:
            raise UsageError(f"name the study to run: {', '.join(list_studies())}")
        _list(as_json)
        return
    forms = [kernel, "uncertainty" * uncertainty, "quick" * quick]  # each has a report of its own
    folder = "-".join(["study", name, *filter(None, forms)]).lower() if out is None else out
    with step_bar() as on_step:
        result = study(
            name, out=folder, quick=quick, kernel=kernel, uncertainty=uncertainty, jobs=jobs, on_step=on_step
        )
    if as_json:
        print_json(result.to_dict())
    else:
        show_study(Page(sys.stdout), result)


def _list(as_json: bool) -> None:
    titles = list_studies()
    if as_json:
        print_json({"studies": [{"name": name, "title": title} for name, title in titles.items()]})
    else:
        show_studies(Page(sys.stdout), titles)
