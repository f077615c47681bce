"""`npemu new`."""

import shlex
from typing import Annotated

import typer

from npemu.api.catalog import new_algorithm
from npemu.cli.output import JsonFlag, print_json
from npemu.words import printable

_Name = Annotated[
    str, typer.Argument(metavar="NAME", help="The cipher's name, which may start with a folder.")
]


def command(name: _Name, as_json: JsonFlag = False) -> None:
    """Start a cipher of your own: write NAME.py and NAME.uc, which run as they are."""
    module, source = map(str, new_algorithm(name))
    if as_json:
        print_json({"files": [module, source]})
        return
    print(printable(f"Wrote {source} (the rounds) and {module} (the key schedule and reference)."))
    print(printable(f"They hold XTEA, for you to replace. Try: npemu run {shlex.quote(module)}"))
