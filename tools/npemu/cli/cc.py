"""`npemu cc`."""

import sys
from typing import Annotated

import typer

from npemu.cli.output import JsonFlag, is_stdout, point_to_help, print_json, stdout_kept_clean
from npemu.cli.shared import with_options
from npemu.errors import UsageError
from npemu.files import write_whole
from npemu.guard import guarded, will_write
from npemu.options import machine_of, parse_options
from npemu.result import plain
from npemu.runner import prepare
from npemu.runner.parts import is_algorithm
from npemu.words import counted, listed, percent, printable, size


@with_options(["optimize", "defines", "include_dirs", "threads", "mes", "machine", "set"], grouped=False)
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
    **options: object,
) -> None:
    """Compile C to microcode, with each line of the C beside its instructions."""
    from npemu.compiler import PASSES, Request, compile_program

    if after is not None and after not in PASSES:
        raise UsageError(f"--after {after}: the passes are {listed(PASSES)}")
    settings = parse_options(options)
    machine, piped = machine_of(settings), is_stdout(output, as_json)
    if is_algorithm(files[0]):
        if len(files) > 1 or after:
            raise UsageError(f"{files[0]} is an algorithm, so it takes neither more files nor --after")
        _show_algorithm(files[0], options, output, as_json)
        return
    mes = tuple(range(settings.get("mes", 1)))
    defines, folders = settings.get("defines", {}), tuple(settings.get("include_dirs", ()))
    request = Request(
        tuple(files), settings.get("optimize", 2), defines, folders, settings.get("threads", 1), mes
    )
    seen: dict[object, str] = {}

    def watch(name: str, program: object) -> None:
        if name == after:  # a function may be compiled again, and then the last counts
            seen[getattr(program, "name", None)] = str(program)

    with guarded():
        microcode, image = compile_program(request, machine, watch=watch if after else None)
        text = "\n\n".join(seen.values()) + "\n" if after else microcode.text
        if output is not None:
            will_write(output, "-o")
            write_whole(output, text.encode())
    words = len(image.words)
    if as_json:
        data = [datum._asdict() for datum in microcode.data]
        found = {"code_words": words, "out": output, "microcode": None if output else text, "data": data}
        print_json(found | {"notes": list(microcode.notes), "warnings": plain(image.warnings)})
        return
    if output is None:
        print(text, end="")
    for warning in image.warnings:
        print(warning, file=sys.stderr)
    point_to_help(warning.code for warning in image.warnings)
    share = percent(words / machine.me.control_store_words)
    lines = [f"{files[0]}: {counted(words, 'word')}, {share} of the control store"]
    lines[0] += f"; wrote {output}" if output else ""
    for datum in microcode.data:
        copies = f" x {datum.copies}" * (datum.copies > 1)
        lines.append(f"  {datum.name}: {size(datum.size)}{copies} in {datum.tier}, at {datum.address:#x}")
    summary = printable("\n".join([*lines, *microcode.notes]))
    print(summary, file=sys.stderr if piped or not output else sys.stdout)


def _show_algorithm(name: str, options: dict[str, object], output: str | None, as_json: bool) -> None:
    """The macros that its C becomes in a run with these options, and otherwise the default ones."""
    with guarded(), stdout_kept_clean():
        image = next(iter(prepare(name, options | {"kernel": "compiled"}).images.values()))
        text = image.compiled.text if image.compiled else ""
        if output is not None:
            will_write(output, "-o")
    if output is not None:
        write_whole(output, text.encode())
    if as_json:
        print_json({"code_words": len(image.words), "out": output, "microcode": None if output else text})
    elif output is None:
        print(text, end="")
