"""`npemu help`."""

import sys
from typing import Annotated

import typer

from npemu.cli.output import JsonFlag, print_json
from npemu.manual import pages, topics
from npemu.render.terminal.page import Page
from npemu.render.terminal.topics import markdown_of, place_of, show_contents, show_passages

Topic = Annotated[
    list[str] | None,
    typer.Argument(
        metavar="TOPIC",
        help="Such as arbiter, alu_shf, early-read, --tables or sram.clock_mhz; or a page's name.",
        show_default=False,
        autocompletion=topics.spellings,
    ),
]


def command(words: Topic = None, as_json: JsonFlag = False) -> None:
    """Explain a term, instruction, option, machine field, figure or warning."""
    if not words:
        if as_json:
            print_json({"contents": pages.contents()})
        else:
            show_contents(Page(sys.stdout))
        return
    passages = topics.look_up(" ".join(words))
    if as_json:
        print_json({"passages": [{"place": place_of(each), "text": markdown_of(each)} for each in passages]})
    else:
        show_passages(sys.stdout, passages)
