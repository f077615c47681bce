"""`npemu debug`."""

import sys
from collections.abc import Iterator
from contextlib import closing
from typing import Annotated

import typer

from npemu.api.run import deliver, tracing_a_stop
from npemu.cli.output import JsonFlag, print_json, stdout_kept_clean, writes_stdout
from npemu.cli.shared import MoreSources, Target, with_options, with_sources
from npemu.debugger.control import Control
from npemu.debugger.shell import Interpreter, Terminal
from npemu.errors import UsageError
from npemu.experiments.settling import prepare_settled
from npemu.files import read_text
from npemu.guard import note_read
from npemu.render.terminal.page import Page
from npemu.runner import conclude

LONGEST_LINE = 4096

_Script = Annotated[
    str | None, typer.Option("--script", metavar="FILE", help="Run the commands in this file, and leave.")
]


@with_options()
def command(
    target: Target = None,
    more: MoreSources = None,
    script: _Script = None,
    as_json: JsonFlag = False,
    **options: object,
) -> None:
    """Step through a run, forwards and backwards, with gdb's commands."""
    options = with_sources(options, more)
    if options["uncertainty"]:
        raise UsageError("--uncertainty makes many runs, and debug follows one; use `npemu run` for it")
    lines = None if script is None else read_text(script).split("\n")
    if script is None:
        note_read("/dev/stdin")  # a script too, if the shell has put one there
    interactive = lines is None and sys.stdin is not None and sys.stdin.isatty()
    if interactive and as_json:
        raise UsageError(
            "--json needs stdout to itself, so give the commands with --script or through a pipe"
        )
    with stdout_kept_clean():
        _, prepared = prepare_settled(target, options)
    page = Page(sys.stderr if writes_stdout(options, as_json) or as_json else sys.stdout)
    control = Control(prepared)
    with closing(control.timeline):
        interpreter = Interpreter(control, page)
        interpreter.greet()
        if interactive:
            Terminal(interpreter).converse()
        else:
            interpreter.run_script(script or "<stdin>", _piped_lines() if lines is None else lines)
        if as_json:
            session = control.timeline.session
            with stdout_kept_clean(), tracing_a_stop(prepared):
                result = conclude(prepared, session, session.run())
            deliver(prepared, result)
            print_json(result.to_dict())


def _piped_lines() -> Iterator[str]:
    while sys.stdin is not None and (line := sys.stdin.buffer.readline(LONGEST_LINE)):
        yield line.decode("utf-8-sig", errors="replace")
