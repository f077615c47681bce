"""`npemu docs`."""

import sys
import webbrowser
from pathlib import Path
from typing import Annotated

import typer

from npemu.asm.cache import cache_folder
from npemu.cli.help import Topic
from npemu.cli.output import JsonFlag, print_json
from npemu.errors import UsageError
from npemu.files import check_writable
from npemu.manual import site, topics
from npemu.render.terminal.page import Page

_Out = Annotated[
    str | None,
    typer.Option("--out", metavar="FOLDER", help="Write the site here, to copy or serve, and open nothing."),
]


def command(words: Topic = None, out: _Out = None, as_json: JsonFlag = False) -> None:
    """Open the manual in a browser, as a site that can be searched and needs no network."""
    start = site.address(topics.look_up(" ".join(words))[0]) if words else "index.html"
    folder = _cached_site() if out is None else _site_in(out)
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


def _site_in(folder: str) -> Path:
    check_writable(folder, folder=True)
    if not site.may_replace(Path(folder)):
        raise UsageError(f"--out: {folder} holds other files; name a new or empty folder")
    site.write_site(Path(folder))
    return Path(folder)


def _cached_site() -> Path:
    advice = "name a folder for the site with --out"
    if (cache := cache_folder()) is None:
        raise UsageError(f"there is no home folder; {advice}")
    try:
        (cache / "manual").mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise UsageError(f"cannot write {cache}: {error.strerror}; {advice}") from None
    site.write_site(cache / "manual")
    return cache / "manual"
