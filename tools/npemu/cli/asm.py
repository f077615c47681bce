"""`npemu asm`."""

import sys
from typing import Annotated

import typer

from npemu.asm import Diagnostic, Source, assemble_file
from npemu.cli.output import JsonFlag, held_warnings, is_stdout, point_to_help, print_json
from npemu.cli.shared import with_options
from npemu.options import machine_of, parse_options
from npemu.result import plain
from npemu.words import counted, percent, printable


@with_options(["defines", "include_dirs", "machine", "set"], grouped=False)
def command(
    source: Annotated[str, typer.Argument(metavar="FILE", help="The source.")],
    output: Annotated[
        str | None,
        typer.Option("-o", "--out", metavar="IMAGE", help="Write the image here. Without it, only check."),
    ] = None,
    listing: Annotated[
        str | None,
        typer.Option("-l", "--listing", metavar="FILE", help="Write a listing here; - is stdout."),
    ] = None,
    raw: Annotated[
        bool, typer.Option("--raw", metavar="", help="Write bare words of five bytes each.")
    ] = False,
    as_json: JsonFlag = False,
    **options: object,
) -> None:
    """Assemble a source into an image, with a listing if you ask for one."""
    settings = parse_options(options)
    machine = machine_of(settings)
    listing = "/dev/stdout" if listing == "-" else listing
    piped = is_stdout(output, as_json) or is_stdout(listing, as_json)
    image = assemble_file(
        source,
        output=output,
        raw=raw,
        listing_path=listing,
        defines=settings.get("defines", {}),
        include_dirs=settings.get("include_dirs", []),
        machine=machine,
    )
    words = len(image.words)
    if as_json:
        nowhere = Source(source, 0, 0, "")
        warnings = [Diagnostic("warning", each.kind, each.message, nowhere, "") for each in held_warnings()]
        warnings += image.warnings
        print_json({"code_words": words, "image": output, "listing": listing, "warnings": plain(warnings)})
        return
    for warning in image.warnings:
        print(warning, file=sys.stderr)
    point_to_help(warning.code for warning in image.warnings)
    summary = f"{source}: {counted(words, 'word')}, {percent(words / machine.me.control_store_words)}"
    written = " and ".join(filter(None, [output, listing]))
    summary += f" of the control store; {f'wrote {written}' if written else 'add -o IMAGE to keep it'}"
    print(printable(summary), file=sys.stderr if piped else sys.stdout)
