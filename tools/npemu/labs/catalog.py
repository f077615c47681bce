"""Finding a lab, built in or an instructor's own, and reading its definition."""

import os
import tomllib
from dataclasses import dataclass, field
from pathlib import Path

from pydantic import ValidationError

from npemu.errors import UsageError
from npemu.files import StrPath, read_text
from npemu.labs.schema import FORMAT, Definition
from npemu.machine.fields import suggestion
from npemu.native import microcode_path

DEFINITION, HANDOUT, STARTER, MODEL, ANSWERS = "lab.toml", "handout.md", "starter", "model.py", "answers.txt"


@dataclass(frozen=True)
class Lab:
    """One lab. Only the built-in ones have numbers."""

    number: int | None
    name: str
    title: str
    points: int
    folder: Path = field(repr=False, metadata={"json": False})
    definition: Definition = field(repr=False, metadata={"json": False})

    @property
    def submitted_files(self) -> list[str]:
        """The files of a submission that are graded."""
        runs, tasks = self.definition.runs.values(), self.definition.tasks.values()
        names = [name for run in runs for name in (run.source, run.machine) if name]
        asks = any(run.choose for run in runs) or any(task.answer for task in tasks)
        return list(dict.fromkeys([*names, ANSWERS] if asks else names))

    def mistake(self, place: str, problem: object) -> UsageError:
        """The error for a fault of the lab's own."""
        return UsageError(f"{self.folder / DEFINITION}: {place}: {problem}")


def list_labs() -> list[Lab]:
    """The built-in labs, in order."""
    return [_read(folder, number, name) for (number, name), folder in _built_in().items()]


def find_lab(lab: StrPath | int) -> Lab:
    """A built-in lab's name or number means that lab, even beside a folder so named. Else it is a folder."""
    text = str(lab) if isinstance(lab, int) else os.fspath(lab)
    known = _built_in()
    for (number, name), folder in known.items():
        spellings = (name, folder.name, str(number), f"0{number}", f"lab{number}")
        if isinstance(lab, str | int) and text.lower() in spellings:
            return _read(folder, number, name)
    if text and os.path.isdir(text):
        if not os.path.isfile(Path(text, DEFINITION)):
            raise UsageError(f"{text} has no {DEFINITION}, so it is not a lab; the lab's name comes first")
        return _read(Path(text), None, Path(os.path.abspath(text)).name)
    hint = suggestion(text, [name for _, name in known]) or "; `npemu lab list` shows the labs"
    raise UsageError(f"no lab or folder is named {text!r}{hint}")


def _built_in() -> dict[tuple[int, str], Path]:
    folders = [path.parent for path in microcode_path().glob(f"labs/*/{DEFINITION}")]
    named = ((folder.name.partition("-"), folder) for folder in folders)
    return dict(sorted(((int(number), name), folder) for (number, _, name), folder in named))


def _read(folder: Path, number: int | None, name: str) -> Lab:
    path = folder / DEFINITION
    try:
        document = tomllib.loads(read_text(path))
    except tomllib.TOMLDecodeError as error:
        raise UsageError(f"{path} is not valid TOML: {error}") from None
    if (version := document.pop("format", None)) != FORMAT:
        found = "it has no format line" if version is None else f"this one is of format {version!r}"
        raise UsageError(f"{path}: this npemu reads labs with `format = {FORMAT}`, and {found}")
    try:
        definition = Definition.model_validate(document)
    except ValidationError as error:
        raise UsageError(_complaints(path, error)) from None
    points = sum(task.points for task in definition.tasks.values())
    return Lab(number, name, definition.title, points, folder, definition)


def _complaints(path: Path, error: ValidationError) -> str:
    plainer = {"extra_forbidden": "there is no such key", "missing": "it is missing"}
    lines = []
    for problem in error.errors():
        message = plainer.get(problem["type"]) or str(problem.get("ctx", {}).get("error", problem["msg"]))
        lines.append(": ".join(filter(None, [str(path), ".".join(map(str, problem["loc"])), message])))
    return "\n".join(lines)
