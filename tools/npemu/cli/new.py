"""`npemu new`."""

import shlex
from typing import Annotated

import typer

from npemu.api.catalog import SKELETONS, new_algorithm
from npemu.cli.output import JsonFlag, print_json
from npemu.words import printable

_Name = Annotated[
    str, typer.Argument(metavar="NAME", help="The algorithm's name, which may start with a folder.")
]
_Kind = Annotated[
    str, typer.Option("--kind", metavar="KIND", help="block (default), stream or hash.", show_default=False)
]
_Lang = Annotated[
    str, typer.Option("--lang", metavar="LANG", help="uc for microcode (default), or c.", show_default=False)
]


def command(name: _Name, kind: _Kind = "block", lang: _Lang = "uc", as_json: JsonFlag = False) -> None:
    """Start a cipher or hash of your own: write NAME.py and NAME.uc or NAME.c, which run as they are."""
    kind = kind.lower()
    module, source = map(str, new_algorithm(name, kind, lang.lower()))
    if as_json:
        print_json({"files": [module, source]})
        return
    print(printable(f"Wrote {source} (the rounds) and {module} (what the host does, and the reference)."))
    print(
        printable(f"They hold {SKELETONS[kind][1]}, for you to replace. Try: npemu run {shlex.quote(module)}")
    )
