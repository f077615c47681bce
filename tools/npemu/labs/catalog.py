"""Finding a lab, built in or an instructor's own, and reading its definition and files."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from pydantic import ValidationError

from npemu.errors import UsageError
from npemu.files import StrPath, read_bytes, read_text
from npemu.labs.schema import FORMAT, VARIABLES, Definition
from npemu.labs.versions import TEMPLATE_SUFFIX, draw_values, render
from npemu.machine.fields import suggestion
from npemu.machine.toml import parse_toml
from npemu.native import microcode_path

DEFINITION, VERSIONS, HANDOUT, MODEL = "lab.toml", "versions.toml", "handout.md", "model.py"
STARTER, SOLUTION, ANSWERS, STUDENT = "starter", "solution", "answers.txt", "student.txt"
_HIDDEN = {"json": False}


@dataclass(frozen=True)
class Lab:
    """One lab, plain or in one student's version. Only the built-in ones have numbers."""

    number: int | None
    name: str
    title: str
    points: int
    folder: Path = field(repr=False, metadata=_HIDDEN)
    definition: Definition = field(repr=False, metadata=_HIDDEN)
    student: str | None = field(default=None, repr=False, metadata=_HIDDEN)
    values: Mapping[str, Any] = field(default_factory=dict, repr=False, metadata=_HIDDEN)
    copy: Path | None = field(default=None, repr=False, metadata=_HIDDEN)
    """Where its files are, with the templates filled in, while it is `written_out`."""

    @property
    def submitted_files(self) -> list[str]:
        """The files of a submission that are graded."""
        runs, tasks = self.definition.runs.values(), self.definition.tasks.values()
        names = [name for run in runs for name in (run.source, run.machine) if name]
        asks = any(run.choose for run in runs) or any(task.answer for task in tasks)
        return list(dict.fromkeys([*names, ANSWERS] if asks else names))

    @property
    def varies(self) -> bool:
        return (self.folder / VERSIONS).exists()

    def version(self, student: str | None) -> "Lab":
        return self if student == self.student else _read(self.folder, self.number, self.name, student)

    def text(self, name: str) -> str:
        return _text(self.folder / name, self.values)

    def files_in(self, folder: Path) -> dict[str, bytes]:
        """By relative name, with templates filled in. One that comes out blank is not in this version."""
        files = {}
        for path in sorted(folder.rglob("*")):
            relative = path.relative_to(folder)
            if not path.is_file() or any(part.startswith((".", "__")) for part in relative.parts):
                continue
            if path.suffix != TEMPLATE_SUFFIX:
                files[relative.as_posix()] = read_bytes(path)
            elif (text := render(path, read_text(path), self.values)).strip():
                files[relative.with_suffix("").as_posix()] = text.encode()
        return files

    @contextmanager
    def written_out(self) -> Iterator["Lab"]:
        """The lab with files that can be run."""
        if not any(self.folder.rglob(f"*{TEMPLATE_SUFFIX}")):
            yield self
            return
        with temporary_folder(self.files_in(self.folder)) as copy:
            yield replace(self, copy=copy)

    def path(self, name: str) -> str:
        return str((self.copy or self.folder.absolute()) / name)

    def mistake(self, place: str, problem: object) -> UsageError:
        """The error for a fault of the lab's own."""
        told = str(problem).replace(str(self.copy), str(self.folder)) if self.copy else problem
        whose = f", in the version for {self.student}" if self.student else ""
        return UsageError(f"{_source(self.folder / DEFINITION)}{whose}: {place}: {told}")


@contextmanager
def temporary_folder(files: Mapping[str, bytes]) -> Iterator[Path]:
    with TemporaryDirectory(prefix="npemu-lab-") as name:
        folder = Path(name).resolve()
        for relative, data in files.items():
            (folder / relative).parent.mkdir(parents=True, exist_ok=True)
            (folder / relative).write_bytes(data)
        yield folder


def list_labs() -> list[Lab]:
    """The built-in labs, in order."""
    return [_read(folder, number, name) for (number, name), folder in _built_in().items()]


def built_in_names() -> list[str]:
    return [name for _, name in _built_in()]


def find_lab(lab: StrPath | int) -> Lab:
    """A built-in lab's name or number means that lab, even beside a folder so named. Else it is a folder."""
    text = str(lab) if isinstance(lab, int) else os.fspath(lab)
    known = _built_in()
    for (number, name), folder in known.items():
        spellings = (name, folder.name, str(number), f"0{number}", f"lab{number}")
        if isinstance(lab, str | int) and text.lower() in spellings:
            return _read(folder, number, name)
    if text and os.path.isdir(text):
        if not os.path.isfile(_source(Path(text, DEFINITION))):
            raise UsageError(f"{text} has no {DEFINITION}, so it is not a lab; the lab's name comes first")
        return _read(Path(text), None, Path(os.path.abspath(text)).name)
    hint = suggestion(text, built_in_names()) or "; `npemu lab list` shows the labs"
    raise UsageError(f"no lab or folder is named {text!r}{hint}")


def _built_in() -> dict[tuple[int, str], Path]:
    named = ((folder.name.partition("-"), folder) for folder in microcode_path().glob("labs/[0-9]*-*"))
    return dict(sorted(((int(number), name), folder) for (number, _, name), folder in named))


def _source(path: Path) -> Path:
    """A file, or the template that stands for it."""
    template = path.with_name(path.name + TEMPLATE_SUFFIX)
    return template if template.exists() else path


def _text(path: Path, values: Mapping[str, Any]) -> str:
    source = _source(path)
    return read_text(path) if source == path else render(source, read_text(source), values)


def _read(folder: Path, number: int | None, name: str, student: str | None = None) -> Lab:
    values = _values(folder / VERSIONS, student)
    path = _source(folder / DEFINITION)
    document = parse_toml(path, _text(folder / DEFINITION, values))
    if (version := document.pop("format", None)) != FORMAT:
        found = "it has no format line" if version is None else f"this one is of format {version!r}"
        raise UsageError(f"{path}: this npemu reads labs with `format = {FORMAT}`, and {found}")
    try:
        definition = Definition.model_validate(document)
    except ValidationError as error:
        raise UsageError(_complaints(path, error)) from None
    points = sum(task.points for task in definition.tasks.values())
    return Lab(number, name, definition.title, points, folder, definition, student, values)


def _values(path: Path, student: str | None) -> dict[str, Any]:
    document = parse_toml(path, read_text(path)) if path.exists() else {}
    try:
        return draw_values(VARIABLES.validate_python(document), student)
    except ValidationError as error:
        raise UsageError(_complaints(path, error)) from None
    except ValueError as error:
        raise UsageError(f"{path}: {error}") from None


def _complaints(path: Path, error: ValidationError) -> str:
    plainer = {"extra_forbidden": "there is no such key", "missing": "it is missing"}
    lines = []
    for problem in error.errors():
        message = plainer.get(problem["type"]) or str(problem.get("ctx", {}).get("error", problem["msg"]))
        lines.append(": ".join(filter(None, [str(path), ".".join(map(str, problem["loc"])), message])))
    return "\n".join(lines)
