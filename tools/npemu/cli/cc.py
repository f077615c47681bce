"""`npemu cc`."""

import sys
from contextlib import nullcontext
from typing import Annotated, Any

import typer

from npemu.api.cc import OPTIONS, Compilation, cc
from npemu.cli.output import JsonFlag, is_stdout, point_to_help, print_json, stdout_kept_clean
from npemu.cli.shared import with_options
from npemu.options import machine_of, parse_options
from npemu.result import plain
from npemu.words import counted, percent, printable, size


@with_options(OPTIONS, grouped=False)
def command(
    files: Annotated[
        list[str], typer.Argument(metavar="FILE...", help="The C files of one program; or an algorithm in C.")
    ],
    output: Annotated[
        str | None,
        typer.Option("-o", "--out", metavar="FILE", help="Write the microcode here, and not to stdout."),
    ] = None,
    after: Annotated[
        str | None,
        typer.Option(
            "--after", metavar="PASS", help="Give the program as this pass leaves it, such as select."
        ),
    ] = None,
    as_json: JsonFlag = False,
    **options: Any,
) -> None:
    """Compile C to microcode, with each line of the C beside its instructions."""
    piped = is_stdout(output, as_json)
    with nullcontext() if piped else stdout_kept_clean():  # an algorithm's module may print
        made = cc(*files, out=output, after=after, **options)
    if as_json:
        data = [datum._asdict() for datum in made.data]
        print_json(plain(made) | {"microcode": None if output else made.microcode, "data": data})
        return
    if output is None:
        print(made.microcode, end="")
    for warning in made.warnings:
        print(warning, file=sys.stderr)
    point_to_help(warning.code for warning in made.warnings)
    summary = _summary(files[0], made, machine_of(parse_options(options)).me.control_store_words)
    print(summary, file=sys.stderr if piped or not output else sys.stdout)


def _summary(name: str, made: Compilation, store_words: int) -> str:
    share = percent(made.code_words / store_words)
    lines = [f"{name}: {counted(made.code_words, 'word')}, {share} of the control store"]
    lines[0] += f"; wrote {made.out}" if made.out else ""
    for datum in made.data:
        copies = f" x {datum.copies}" * (datum.copies > 1)
        lines.append(f"  {datum.name}: {size(datum.size)}{copies} in {datum.tier}, at {datum.address:#x}")
    return printable("\n".join([*lines, *made.notes]))
