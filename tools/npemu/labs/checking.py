"""Proving a lab sound: its names resolve, its starter earns nothing, and its solution everything."""

import re
from dataclasses import dataclass
from pathlib import Path

from npemu.errors import UsageError
from npemu.experiments.executor import OnStep
from npemu.files import StrPath, decode_text
from npemu.labs import figures
from npemu.labs.answers import parse_answers, questions
from npemu.labs.catalog import ANSWERS, HANDOUT, SOLUTION, Lab, find_lab
from npemu.labs.handing_out import handed_out, starting_files
from npemu.labs.marking import Mark, Marker
from npemu.labs.sites import Owner
from npemu.labs.submissions import Submission
from npemu.words import figure

_SEED = 1


@dataclass(frozen=True)
class VersionCheck:
    """The points that one version gives. `copied` is for the solution of the version before it."""

    student: str | None
    out_of: int
    starter: int
    solution: int | None
    copied: int | None
    figures: dict[str, float]
    """The value of each task's first limit, for the solution."""


@dataclass(frozen=True)
class LabCheck:
    lab: str
    sound: bool
    problems: list[str]
    versions: list[VersionCheck]


def check_lab(
    lab: StrPath | int, *, solution: StrPath | None = None, versions: int = 3, on_step: OnStep | None = None
) -> LabCheck:
    """Try the plain lab, and so many students' versions if it has any. A lab that cannot be read raises."""
    plain = find_lab(lab)
    if not isinstance(versions, int) or versions < 0:
        raise UsageError(f"--versions: give 0 or more, not {versions!r}")
    if solution is not None and not Path(solution).is_dir():
        raise UsageError(f"--solution: there is no folder {solution}")
    folder = plain.folder / SOLUTION if solution is None else Path(solution)
    students = [None, *(f"student{n + 1}" for n in range(versions if plain.varies else 0))]
    checker = _Checker(folder if folder.is_dir() else None)
    checked = []
    for done, student in enumerate(students):
        if on_step:
            on_step("checking", done, len(students))
        with plain.version(student).written_out() as version:
            checked.append(checker.check(version, plain))
    problems = [f"{text} ({_where(found, students)})" for text, found in checker.problems.items()]
    return LabCheck(plain.name, not problems, problems, checked)


def _where(found: list[str | None], students: list[str | None]) -> str:
    return "every version" if found == students else ", ".join(each or "the plain lab" for each in found)


class _Checker:
    def __init__(self, solution: Path | None) -> None:
        self.problems: dict[str, list[str | None]] = {}
        self._solution = solution
        self._friends: dict[str, bytes] | None = None

    def check(self, lab: Lab, plain: Lab) -> VersionCheck:
        problems = _loose_ends(lab, plain)
        marker, starter = Marker.of(lab, _SEED), starting_files(lab)
        unearned = marker.mark(_submission(lab, starter))
        problems += [f"the starter passes {mark.task}" for mark in unearned if mark.points]
        earned = copied = None
        if self._solution:
            files, earned = solved(marker, starter | lab.files_in(self._solution))
            problems += [f"the solution fails {m.task}: {m.message}" for m in earned if not m.passed]
            copied = self._friends and marker.mark(_submission(lab, self._friends))
            self._friends = {n: files[n] for n in lab.submitted_files if n in files} if lab.student else None
        for problem in problems:
            self.problems.setdefault(problem, []).append(lab.student)
        limits = {mark.task: mark.figure for mark in earned or () if mark.figure is not None}
        points = (_points(marks) if marks else None for marks in (earned, copied))
        return VersionCheck(lab.student, lab.points, _points(unearned), next(points), next(points), limits)


def solved(marker: Marker, files: dict[str, bytes]) -> tuple[dict[str, bytes], list[Mark]]:
    """A solution and its marks. A figure that it leaves out is read to three digits, as from a report."""
    with marker.runner(_submission(marker.lab, files)) as runner:
        results, failures = marker.measure(runner)
    text = decode_text(files.get(ANSWERS, b""), ANSWERS)
    given = parse_answers(text)
    for name, task in marker.lab.definition.tasks.items():
        if task.answer and name not in given and failures.keys().isdisjoint(task.all_runs):
            try:
                value = figures.evaluate(task.answer, results)
            except ValueError as error:
                raise marker.lab.mistake(f"tasks.{name}.answer", error) from None
            text += f"\n{name} = {value if isinstance(value, str) else figure(value)}\n"
    files = files | {ANSWERS: text.encode()}
    with marker.runner(_submission(marker.lab, files)) as runner:
        return files, marker.judge(runner, results, failures)


def _loose_ends(lab: Lab, plain: Lab) -> list[str]:
    definition, files = lab.definition, handed_out(lab)
    used = {run for task in definition.tasks.values() for run in task.all_runs}
    loaded = {name for run in definition.runs.values() for name in run.inputs}
    words = set(re.findall(r"\w+", files[HANDOUT].decode()))
    problems = [f"no task uses the run {name}" for name in definition.runs if name not in used]
    problems += [f"no run loads the input {name}" for name in definition.inputs if name not in loaded]
    problems += [f"the handout does not ask for {name}" for name in questions(lab) if name not in words]
    problems += [
        f"{name} is graded, but is neither in the starter nor named in the handout"
        for name in lab.submitted_files
        if name not in files and name.encode() not in files[HANDOUT]
    ]
    if (lab.points, lab.submitted_files) != (plain.points, plain.submitted_files):
        problems.append("the points or the graded files are not those of the plain lab")
    return problems


def _submission(lab: Lab, files: dict[str, bytes]) -> Submission:
    paths = {name: name for name in lab.submitted_files if name in files}
    return Submission("", Owner(""), [], [], files, paths)


def _points(marks: list[Mark]) -> int:
    return sum(mark.points for mark in marks)
