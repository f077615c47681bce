"""Giving a command the options of `npemu.options`."""

import inspect
from collections.abc import Callable, Collection, Iterable, Mapping
from typing import Annotated, Any, TypeVar

import typer

from npemu.cli import completion
from npemu.errors import UsageError
from npemu.options import OPTIONS, Option

Command = TypeVar("Command", bound=Callable[..., None])

# The help shows these first, under a heading of their own.
COMMON = ("mes", "threads", "kernel", "tables", "mode", "bytes", "inputs", "out", "machine", "set", "html")

Target = Annotated[
    str | None,
    typer.Argument(
        metavar="TARGET",
        help="A built-in algorithm (see npemu list), a packet application (forward or esp), your own "
        "algorithm's .py file, or a program: microcode, C or an image.",
        show_default=False,
        autocompletion=completion.targets,
    ),
]


MoreSources = Annotated[
    list[str] | None,
    typer.Argument(metavar="FILE.c", help="More C files of the program.", show_default=False),
]


def with_sources(options: Mapping[str, Any], files: list[str] | None) -> dict[str, object]:
    """The options, with the C files that followed the target."""
    if stray := [file for file in files or () if not file.lower().endswith(".c")]:
        raise UsageError(
            f"unexpected argument {stray[0]!r}: there is one target, and only C files may follow it"
        )
    return {**options, "sources": [*(files or ()), *(options["sources"] or ())]}


def with_options(
    names: Collection[str] = OPTIONS, *, grouped: bool = True, hidden: Iterable[str] = ()
) -> Callable[[Command], Command]:
    """Add these options to a command that ends in `**options`.

    They arrive as text, unchecked, so that a command may split it first, and every command reports a
    bad value in the words of `parse_options`. The `hidden` ones are left out of the help.
    """

    def decorate(command: Command) -> Command:
        own = [p for p in inspect.signature(command).parameters.values() if p.kind != p.VAR_KEYWORD]
        ordered = dict.fromkeys([*(name for name in COMMON if name in names), *names])
        parameters = [*own, *(_parameter(name, OPTIONS[name], grouped) for name in ordered)]
        parameters += [_parameter(name, OPTIONS[name], grouped, hidden=True) for name in hidden]
        command.__dict__["__signature__"] = inspect.Signature(parameters)
        command.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        return command

    return decorate


def _parameter(name: str, option: Option, grouped: bool, hidden: bool = False) -> inspect.Parameter:
    kind: Any = bool if option.metavar is None else (list[str] if option.repeatable else str) | None
    group = "Common" if name in COMMON else option.group
    declaration = typer.Option(
        option.flag,
        metavar=option.metavar or "",
        help=option.help + (" Repeatable." if option.repeatable else ""),
        rich_help_panel=group if grouped else None,
        show_default=False,
        hidden=hidden,
        autocompletion=completion.values_of(name),
    )
    return inspect.Parameter(
        name,
        inspect.Parameter.KEYWORD_ONLY,
        default=False if option.metavar is None else None,
        annotation=Annotated[kind, declaration],
    )
