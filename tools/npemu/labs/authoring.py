"""Starting a lab of one's own."""

import os
from pathlib import Path

from npemu.files import StrPath, read_bytes
from npemu.guard import guarded
from npemu.labs.handing_out import write_new

_EXAMPLE = Path(__file__).with_name("example")


@guarded()
def new_lab(folder: StrPath) -> list[Path]:
    """Write a small, sound lab to edit, and return its files. If any is there already, none is written."""
    paths = sorted(path for path in _EXAMPLE.rglob("*") if path.is_file())
    return write_new(folder, {os.path.relpath(path, _EXAMPLE): read_bytes(path) for path in paths}, "lab new")
