"""Giving a student the handout and the starter files."""

import os
import re
from contextlib import suppress
from pathlib import Path

from npemu.errors import UsageError
from npemu.files import StrPath, decode_text, write_folder
from npemu.guard import guarded, will_write_outputs
from npemu.labs.answers import blank_form
from npemu.labs.cases import SAMPLE, draw_cases
from npemu.labs.catalog import ANSWERS, HANDOUT, STARTER, STUDENT, Lab, find_lab
from npemu.labs.versions import stamped, student_id
from npemu.words import printable

EXPECTED, WRITTEN = "expected.txt", "written.md"
_ROW_BYTES = 16


@guarded()
def start_lab(lab: StrPath | int, folder: StrPath, *, student: str | None = None) -> list[Path]:
    """Write a lab's files into a folder, and return them. If any is there already, none is written."""
    version = find_lab(lab).version(None if student is None else student_id(student))
    return write_new(folder, handed_out(version), "lab start")


def write_new(folder: StrPath, files: dict[str, bytes], command: str) -> list[Path]:
    if not os.fspath(folder):
        raise UsageError("name a folder for the lab's files")
    if taken := [name for name in files if os.path.lexists(Path(folder, name))]:
        raise UsageError(
            f"{os.fspath(folder)} already has {', '.join(taken)}, so nothing was written"
            "\n  hint: for a fresh copy, name a new folder"
        )
    will_write_outputs({os.path.join(folder, name): None for name in files}, command)
    with suppress(OSError, ValueError):  # write_folder then says what is wrong
        Path(folder).parent.mkdir(parents=True, exist_ok=True)
    write_folder(folder, files)
    return [Path(folder, name) for name in files]


def starting_files(lab: Lab) -> dict[str, bytes]:
    """The starter's files and the form for answers. In a student's version, those that are graded say so."""
    files = lab.files_in(lab.folder / STARTER)
    if ANSWERS in lab.submitted_files:
        files.setdefault(ANSWERS, blank_form(lab).encode())
    if lab.student:
        files[STUDENT] = b"This folder holds one student's own version of the lab. Hand this file in too.\n"
        for name in files.keys() & {STUDENT, *lab.submitted_files}:
            files[name] = stamped(name, decode_text(files[name], name), lab.student).encode()
    return files


def handed_out(lab: Lab) -> dict[str, bytes]:
    """Nothing else in the lab's folder is handed out, so an instructor may keep a solution there."""
    handout = lab.text(HANDOUT)
    files, made = {HANDOUT: handout.encode(), **starting_files(lab)}, _samples(lab)
    if questions := re.findall(r"(?m)^\*\*W[0-9]+\.\*\*.*(?:\n.+)*", handout):
        heading = f"# {printable(' '.join(lab.title.split()))}\n\nAnswer under each question."
        made[WRITTEN] = "\n\n\n".join([heading, *questions, ""]).encode()
    return files | {name: data for name, data in made.items() if name not in files}


def _samples(lab: Lab) -> dict[str, bytes]:
    """An input file for each input, and what the programs should make of them."""
    files: dict[str, bytes] = {}
    outputs: dict[str, None] = {}
    for name, run in lab.definition.runs.items():
        (case,) = draw_cases(lab, name, SAMPLE)
        files |= {f"{given}.bin": load.data for given, load in case.loads.items()}
        if case.expected is not None:
            starts = range(0, len(case.expected), _ROW_BYTES)
            rows = "".join(f"    {case.expected[at : at + _ROW_BYTES].hex(' ', -4)}\n" for at in starts)
            outputs[f"For the sample input, {run.source or run.target} leaves in {run.output}\n{rows}"] = None
    return files | ({EXPECTED: "\n".join(outputs).encode()} if outputs else {})
