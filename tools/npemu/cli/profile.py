"""`npemu profile`."""

import sys
from typing import Annotated

import typer

from npemu.api.diagnosis import profile_with
from npemu.cli.output import JsonFlag, print_json, print_warnings, stdout_kept_clean, writes_stdout
from npemu.cli.shared import MoreSources, Target, with_options, with_sources
from npemu.render.progress import step_bar
from npemu.render.terminal.page import Page
from npemu.render.terminal.profile import show_profile

_Tiers = Annotated[bool, typer.Option("--tiers", metavar="", help="Also run with the tables in each tier.")]
_Library = Annotated[
    bool, typer.Option("--library", metavar="", help="Charge the library's own lines, not their callers.")
]
_Top = Annotated[int, typer.Option("--top", metavar="N", min=0, help="Lines and macros to show; 0 for all.")]


@with_options()
def command(
    target: Target = None,
    more: MoreSources = None,
    tiers: _Tiers = False,
    library: _Library = False,
    top: _Top = 10,
    as_json: JsonFlag = False,
    **options: object,
) -> None:
    """Show where the cycles went: by line, by macro, by class of instruction, and by table."""
    options = with_sources(options, more)
    piped = writes_stdout(options, as_json)
    with step_bar() as on_step, stdout_kept_clean():
        profile = profile_with(target, options, tiers, library, on_step)
    if as_json:
        print_json(profile.to_dict())
        return
    show_profile(Page(sys.stderr if piped else sys.stdout), profile, top, library)
    print_warnings(profile.run.warnings)
