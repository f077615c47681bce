"""`npemu explain`."""

import sys
from typing import Annotated

import typer

from npemu.api.diagnosis import explain_with
from npemu.cli.output import JsonFlag, print_json, print_warnings, stdout_kept_clean, writes_stdout
from npemu.cli.shared import MoreSources, Target, with_options, with_sources
from npemu.render.progress import step_bar
from npemu.render.terminal.explanation import show_explanation
from npemu.render.terminal.page import Page

_Jobs = Annotated[
    int | None, typer.Option("--jobs", metavar="N", help="Reruns at once. Default: one for each core.")
]


@with_options()
def command(
    target: Target = None,
    more: MoreSources = None,
    jobs: _Jobs = None,
    as_json: JsonFlag = False,
    **options: object,
) -> None:
    """Prove what holds a run back, by rerunning it with each limit lifted, and say what to try next."""
    options = with_sources(options, more)
    piped = writes_stdout(options, as_json)
    with step_bar() as on_step, stdout_kept_clean():
        explanation = explain_with(target, options, jobs, on_step)
    if as_json:
        print_json(explanation.to_dict())
        return
    print_warnings(explanation.run.warnings)
    show_explanation(Page(sys.stderr if piped else sys.stdout), explanation)
