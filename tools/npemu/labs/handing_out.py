"""Giving a student the handout and the starter files."""

import os
import re
from contextlib import suppress
from pathlib import Path

from npemu.errors import UsageError
from npemu.files import StrPath, read_bytes, read_text, write_folder
from npemu.guard import guarded, will_write_outputs
from npemu.labs.answers import blank_form
from npemu.labs.cases import SAMPLE, draw_cases
from npemu.labs.catalog import ANSWERS, HANDOUT, STARTER, Lab, find_lab
from npemu.words import printable

EXPECTED, WRITTEN = "expected.txt", "written.md"
_ROW_BYTES = 16


@guarded()
def start_lab(lab: StrPath | int, folder: StrPath) -> list[Path]:
    """Write a lab's files into a folder, and return them. If any is there already, none is written."""
    if not os.fspath(folder):
        raise UsageError("name a folder for the lab's files")
    files = _files(find_lab(lab))
    if taken := [name for name in files if os.path.lexists(Path(folder, name))]:
        raise UsageError(
            f"{os.fspath(folder)} already has {', '.join(taken)}, so nothing was written"
            "\n  hint: for a fresh copy, name a new folder"
        )
    will_write_outputs({os.path.join(folder, name): None for name in files}, "lab start")
    with suppress(OSError, ValueError):  # write_folder then says what is wrong
        Path(folder).parent.mkdir(parents=True, exist_ok=True)
    write_folder(folder, files)
    return [Path(folder, name) for name in files]


def _files(lab: Lab) -> dict[str, bytes]:
    """Nothing else in the lab's folder is handed out, so an instructor may keep a solution there."""
    files = {HANDOUT: read_bytes(lab.folder / HANDOUT)}
    starter = lab.folder / STARTER
    for path in sorted(starter.rglob("*")):
        relative = path.relative_to(starter)
        if path.is_file() and not any(part.startswith((".", "__")) for part in relative.parts):
            files[relative.as_posix()] = read_bytes(path)
    made = _samples(lab)
    if ANSWERS in lab.submitted_files:
        made[ANSWERS] = blank_form(lab).encode()
    if questions := re.findall(r"(?m)^\*\*W[0-9]+\.\*\*.*(?:\n.+)*", read_text(lab.folder / HANDOUT)):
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
