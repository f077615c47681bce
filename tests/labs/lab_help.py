"""What the tests of the labs share."""

import io
import tarfile
import zipfile
from pathlib import Path

from npemu.labs.catalog import find_lab
from npemu.labs.handing_out import start_lab

SOLUTIONS = Path(__file__).with_name("solutions")
ROOT = Path(__file__).parents[2]


def solution(lab, student=None):
    """The reference solution's files, as text."""
    version = find_lab(lab).version(student)
    return {name: data.decode() for name, data in version.files_in(SOLUTIONS / version.name).items()}


def write(folder, files):
    for name, data in files.items():
        (path := Path(folder, name)).parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(as_bytes(data))
    return Path(folder)


def submission(lab, folder, *, solved=True, files=None, student=None):
    start_lab(lab, folder, student=student)
    return write(folder, (solution(lab, student) if solved else {}) | (files or {}))


def as_bytes(data):
    return data.encode() if isinstance(data, str) else data


def zipped(files):
    with zipfile.ZipFile(data := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, contents in files.items():
            archive.writestr(name, contents)
    return data.getvalue()


def tarred(files, compression="gz"):
    with tarfile.open(fileobj=(data := io.BytesIO()), mode=f"w:{compression}") as archive:
        for name, contents in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(as_bytes(contents))
            archive.addfile(member, io.BytesIO(as_bytes(contents)))
    return data.getvalue()


def under(prefix, files):
    return {prefix + name: data for name, data in files.items()}


def failures(marks):
    return {mark.task: mark.message for mark in marks if not mark.passed}
