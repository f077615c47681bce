"""`npemu docs`."""

import sys
import webbrowser
from typing import Annotated

import typer

from npemu.api.manual import docs
from npemu.cli.help import Topic
from npemu.cli.output import JsonFlag, print_json
from npemu.manual import site, topics
from npemu.render.terminal.page import Page

_Out = Annotated[
    str | None,
    typer.Option("--out", metavar="FOLDER", help="Write the site here, to copy or serve, and open nothing."),
]


def command(words: Topic = None, out: _Out = None, as_json: JsonFlag = False) -> None:
    """Open the manual in a browser, as a site that can be searched and needs no network."""
    start = site.address(topics.look_up(" ".join(words))[0]) if words else "index.html"
    folder = docs(out)
    url = f"{folder.absolute().as_uri()}/{start}"
    if as_json:
        print_json({"folder": str(folder), "url": url})
        return
    page = Page(sys.stdout)
    page.row("Manual", url)
    sys.stdout.flush()
    if out is None and not webbrowser.open(url):
        page.paragraph(
            "",
            "No browser could be started here. Open that address yourself, copy its folder to a computer "
            "that has one, or read in the terminal with `npemu help`.",
        )
