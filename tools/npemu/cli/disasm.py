"""`npemu disasm`."""

from typing import Annotated

import typer

from npemu.asm import disassemble_file
from npemu.cli.output import JsonFlag, print_json


def command(
    image: Annotated[str, typer.Argument(metavar="IMAGE", help="An image from `npemu asm`.")],
    raw: Annotated[
        bool, typer.Option("--raw", metavar="", help="Read bare words of five bytes each.")
    ] = False,
    as_json: JsonFlag = False,
) -> None:
    """Print source that assembles to an image's words."""
    source = disassemble_file(image, raw=raw)
    if as_json:
        print_json({"source": source})
    else:
        print(source, end="")
