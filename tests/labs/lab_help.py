"""What the tests of the labs share."""

import shutil
from pathlib import Path

from npemu.labs.catalog import find_lab
from npemu.labs.handing_out import start_lab

SOLUTIONS = Path(__file__).with_name("solutions")
ROOT = Path(__file__).parents[2]


def solve(lab, folder):
    """Lays the reference solution over a started lab."""
    shutil.copytree(SOLUTIONS / find_lab(lab).name, folder, dirs_exist_ok=True)


def submission(lab, folder, *, solved=True, files=None):
    start_lab(lab, folder)
    if solved:
        solve(lab, folder)
    for name, text in (files or {}).items():
        (folder / name).write_text(text)
    return folder


def failures(marks):
    return {mark.task: mark.message for mark in marks if not mark.passed}
