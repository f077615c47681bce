"""Finding the command, and turning every way that it can end into an exit status."""

import os
import signal
import sys
from collections.abc import Callable, Collection, Sequence
from importlib import import_module
from typing import Annotated, Any

import typer

from npemu.cli import INTERRUPTED
from npemu.cli.output import begin_output, report_failure
from npemu.cli.parsing import Command, Group
from npemu.errors import NpemuError, UsageError
from npemu.guard import guarded
from npemu.version import __version__

# Each is `command` in the module of that name: a function, or a Typer that has commands of its own.
GROUPS = {
    "Run and measure": ("run", "profile", "explain", "tune", "sweep", "compare", "list", "machine"),
    "Write programs": ("new", "debug", "cc", "asm", "disasm"),
    "Learn and teach": ("help", "docs", "study", "lab"),
}
COMMANDS = {name: group for group, names in GROUPS.items() for name in names}
COMPLETING = "_NPEMU_COMPLETE"  # the shell sets this variable when Tab is pressed


class Interrupted(NpemuError):
    """Ctrl-C. The emulator is stopped, and no output is written."""

    kind = "interrupted"
    exit_status = INTERRUPTED


def execute(arguments: Sequence[str], ready: Callable[[], None] = lambda: None) -> int:
    """Run one command line. Nothing that a user can cause leaves a traceback.

    `ready` is called once the command has been imported.
    """
    _prepare_streams()
    try:
        status = _reporting_failure(arguments, ready)
        sys.stdout.flush()
    except OSError as error:
        return _output_failed(error)
    return status


def _prepare_streams() -> None:
    """Printing must not fail on a closed stream, or on a file name that the terminal cannot spell."""
    for name in ("stdout", "stderr"):
        if getattr(sys, name) is None:
            setattr(sys, name, open(os.devnull, "w"))  # noqa: SIM115
        if reconfigure := getattr(getattr(sys, name), "reconfigure", None):
            reconfigure(errors="backslashreplace")


def _reporting_failure(arguments: Sequence[str], ready: Callable[[], None]) -> int:
    # The parser may fail before it reaches --json, so look for it here.
    as_json = "--json" in arguments
    begin_output(as_json)
    try:
        return _invoke(arguments, ready)
    except NpemuError as error:
        failure = error
    except KeyboardInterrupt:
        failure = Interrupted("interrupted")
    except MemoryError:
        failure = UsageError("there is not enough memory on this computer for that; try a smaller input")
    report_failure(failure, as_json)
    return failure.exit_status


def _invoke(arguments: Sequence[str], ready: Callable[[], None]) -> int:
    # Only the named command is imported, so that none pays for the others.
    names = [name for name in COMMANDS if name in arguments[:1]] or list(COMMANDS)
    group = command_line(names)
    ready()
    if instruction := os.environ.get(COMPLETING):
        from typer.completion import shell_complete

        return shell_complete(group, {}, "npemu", COMPLETING, instruction)
    try:
        with guarded(), group.make_context("npemu", list(arguments) or ["--help"]) as context:
            group.invoke(context)
    except typer.Exit as leave:
        return leave.exit_code
    except typer.TyperException as error:
        command = f"npemu {names[0]}" if len(names) == 1 else "npemu"
        raise UsageError(f"{error.format_message()}\n  hint: see `{command} --help`") from None
    return 0


def command_line(names: Collection[str]) -> Any:
    """Typer's tree of these commands and their options."""
    application = typer.Typer(
        cls=Group, add_completion=len(names) > 1, context_settings={"help_option_names": ["-h", "--help"]}
    )
    application.callback()(_top)
    for name in names:
        command = import_module(f"npemu.cli.{name}").command
        if isinstance(command, typer.Typer):
            for inner in command.registered_commands:
                inner.cls = Command
            application.add_typer(command, name=name, cls=Group, rich_help_panel=COMMANDS[name])
        else:
            settings = {"ignore_unknown_options": name == "help"}  # as in `npemu help --tables`
            application.command(name, cls=Command, rich_help_panel=COMMANDS[name], context_settings=settings)(
                command
            )
    return typer.main.get_command(application)


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"npemu {__version__}")
        raise typer.Exit


def _top(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """Run cipher microcode on a cycle-exact model of a network processor. Start with: npemu run aes"""


def _output_failed(error: OSError) -> int:
    """The reader has gone, as with `| head`, or the disk is full. Python must not try to flush again."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    if isinstance(error, BrokenPipeError):
        return 128 + signal.SIGPIPE
    place = f"{error.filename}: " if error.filename else "cannot write to stdout: "
    report_failure(UsageError(f"{place}{error.strerror or error}"), as_json=False)
    return UsageError.exit_status
