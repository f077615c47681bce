"""`npemu list`."""

import sys

from npemu.ciphers.catalog import algorithms
from npemu.cli.output import JsonFlag, print_json
from npemu.render.terminal.catalog import show_algorithms
from npemu.render.terminal.page import Page
from npemu.result import plain
from npemu.runner.packets import APPLICATIONS


def command(as_json: JsonFlag = False) -> None:
    """List the built-in algorithms, with their keys, modes and tables."""
    if as_json:
        applications = [{"name": name, "description": what} for name, what in APPLICATIONS.items()]
        print_json({"algorithms": plain(algorithms()), "applications": applications})
    else:
        show_algorithms(Page(sys.stdout), algorithms())
