"""`npemu machine`."""

from typing import Annotated

import typer

from npemu.cli import completion
from npemu.cli.output import JsonFlag, print_json
from npemu.cli.shared import with_options
from npemu.machine import format_machine, load_machine, presets
from npemu.options import parse_options

_Name = Annotated[
    str,
    typer.Argument(
        metavar="NAME",
        help=f"A TOML file, or a preset: {', '.join(presets())}.",
        autocompletion=completion.machines,
    ),
]


@with_options(["set"], grouped=False)
def command(name: _Name = "ixp2800", as_json: JsonFlag = False, **options: object) -> None:
    """Print a machine as commented TOML, ready to edit and to give to --machine."""
    machine = load_machine(name, parse_options(options).get("set"))
    if as_json:
        print_json({"machine": machine.model_dump()})
    else:
        print(format_machine(machine), end="")
