"""Telling submissions from classes, and reading a submission without leaving it."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from npemu.errors import UsageError
from npemu.files import StrPath
from npemu.labs.catalog import Lab

MOST_BYTES = 256 << 10
_ARCHIVES = {".zip", ".tar", ".gz", ".tgz", ".7z", ".rar"}
_DEEPEST_WRAPPING = 3


@dataclass(frozen=True)
class Submission:
    """`root` is all that may be read: a real folder, or one real file that stands for the lab's `alone`."""

    name: str
    root: Path
    alone: str | None = None
    refusal: str | None = None

    def file(self, name: str) -> Path:
        """One of the lab's files, in any letter case."""
        if self.refusal:
            raise UsageError(self.refusal)
        path = self.root if name == self.alone else None if self.alone else _named(self.root, name)
        if path is None:
            raise UsageError(f"{name} is missing")
        if not Path(os.path.realpath(path)).is_relative_to(self.root):
            raise UsageError(f"{name} is a link to something outside the submission")
        if not os.path.isfile(path):
            raise UsageError(f"{name} is not an ordinary file")
        if path.stat().st_size > MOST_BYTES:
            raise UsageError(f"{name} is larger than the limit of {MOST_BYTES:,} bytes")
        return path

    def local(self, message: str) -> str:
        """A message that reads the same wherever the submission is kept."""
        return message.replace(os.path.join(self.root.parent if self.alone else self.root, ""), "")


def find_submissions(lab: Lab, paths: Iterable[StrPath]) -> list[Submission]:
    """Each path is a submission, or a class: a folder of them with none of the lab's files of its own."""
    wanted, found = lab.submitted_files, list[Submission]()
    for text in (os.fspath(path) for path in paths):
        if not os.path.lexists(text):
            raise UsageError(f"there is no file or folder {text!r} to grade")
        path = Path(text)
        if os.path.isdir(path):
            members = [] if _holds_work(path, wanted) else _members(path, wanted)
            found += members or [Submission(str(path), _real(path))]
        elif path.name in wanted:
            found.append(Submission(str(path), _real(path.parent)))
        else:
            found.append(_single_file(path, wanted))
    return list(dict.fromkeys(found))


def _members(folder: Path, wanted: list[str]) -> list[Submission]:
    suffixes = _ARCHIVES | {".uc"}
    members = []
    for path in _visible(folder):
        if path.is_symlink():  # it may be a student's, and lead to another's work
            members.append(Submission(str(path), path, refusal="it is a link; name it by itself to grade it"))
        elif os.path.isdir(path):
            members.append(Submission(str(path), _real(_unwrapped(path, wanted))))
        elif path.suffix.lower() in suffixes:
            members.append(_single_file(path, wanted))
    return members


def _single_file(path: Path, wanted: list[str]) -> Submission:
    """A file such as ada.uc stands for the lab's one file of that kind. Its neighbours are not its own."""
    alike = [name for name in wanted if Path(name).suffix == path.suffix.lower()]
    if len(alike) == 1:
        return Submission(str(path), _real(path.parent) / path.name, alone=alike[0])
    advice = "unpack it into" if path.suffix.lower() in _ARCHIVES else "a submission is"
    return Submission(str(path), path, refusal=f"{advice} a folder with {', '.join(wanted)}")


def _unwrapped(folder: Path, wanted: list[str]) -> Path:
    """Unpacking an archive often leaves the work inside a folder or two."""
    inner = folder
    for _ in range(_DEEPEST_WRAPPING):
        if _holds_work(inner, wanted):
            return inner
        below = [path for path in _visible(inner) if os.path.isdir(path) and not path.is_symlink()]
        if len(below) != 1:
            break
        (inner,) = below
    return folder


def _holds_work(folder: Path, wanted: list[str]) -> bool:
    return any(_named(folder, name) for name in wanted)


def _named(folder: Path, name: str) -> Path | None:
    if os.path.lexists(folder / name):
        return folder / name
    return next((path for path in _visible(folder) if path.name.lower() == name.lower()), None)


def _visible(folder: Path) -> list[Path]:
    try:
        return sorted(path for path in folder.iterdir() if not path.name.startswith((".", "__MACOSX")))
    except OSError:
        return []


def _real(path: Path) -> Path:
    return Path(os.path.realpath(path))
